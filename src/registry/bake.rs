//! Turns each block's surfaces into its parts and its own range of the shared buffers.

use std::sync::LazyLock;

use glam::{IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::block::Piece;
use super::coarse::Silhouette;
use super::collider::Colliders;
use super::geometry::Patterns;
use super::looks::{BakedFluid, BlockLooks};
use super::scatter::Spots;
use super::surfaces::{Painted, Painter, Surfaces, Traits};
use super::{
    Block, BlockId, Class, Fluid, FluidLevel, FluidParts, Geometry, Look, Looks, ModelId, Optics, Part, Pass,
    SOURCE_HEIGHT, Shape, Tables,
};
use crate::atlas::Opacity;
use crate::error::Result;
use crate::geom::Face;
use crate::layout::*;
use crate::model::{Cover, Model, Surface, Vertex};

/// What gives this much light is drawn at full brightness.
pub const GLOWS_FROM: u8 = 7;

/// The block whose surfaces are being baked.
#[derive(Clone, Copy)]
struct Owner {
    id: BlockId,
    has_family: bool,
    glows: bool,
}

impl Owner {
    fn part(self, traits: Traits, pass: Pass, shape: u32, part: u32, cover: Cover) -> Part {
        let Traits { opacity, cull, flags } = traits;
        let shape = shape
            | flags
            | SHAPE_TRANSLUCENT.put((opacity == Opacity::Translucent).into())
            | SHAPE_NEVER_A_POINT.put((!pass.can_be_points()).into())
            | SHAPE_GLOWS.put(self.glows.into());
        let joins = opacity == Opacity::Translucent || self.has_family && opacity == Opacity::Cutout;
        Part { instance: Instance { shape, part }, cull, cover, joins }
    }
}

/// What later blocks share with those that are baked.
#[derive(Default)]
pub struct Shared {
    /// A family is numbered by its first member.
    families: FxHashMap<String, u32>,
    patterns: Patterns,
    colliders: Colliders,
}

impl Shared {
    /// Forgets what only blocks that did not get into the tables have added.
    pub(super) fn roll_back(&mut self, tables: &Tables) {
        self.families.retain(|_, &mut first| (first as usize) < tables.names.len());
        self.patterns.retain(|_, &mut first| (first as usize) < tables.geometry.indices.len());
    }
}

pub struct Baker<'a> {
    painter: Painter<'a>,
    models: &'a [Model],
    fluids: &'a [Fluid],
    shared: &'a mut Shared,
    /// By fluid, the block that its geometry is to be filed under, if it has none yet and a new block holds it.
    fluid_owners: Vec<Option<BlockId>>,
    pub looks: &'a mut Looks,
    /// By new block.
    pub silhouettes: Vec<Vec<Silhouette>>,
    pub geometry: &'a mut Geometry,
}

impl<'a> Baker<'a> {
    /// For adding `blocks` to the tables, in their order.
    pub(super) fn new(
        painter: Painter<'a>,
        models: &'a [Model],
        fluids: &'a [Fluid],
        blocks: &[Block],
        shared: &'a mut Shared,
        Tables { looks, geometry, .. }: &'a mut Tables,
    ) -> Result<Self> {
        looks.fluids.extend(fluids[looks.fluids.len()..].iter().map(BakedFluid::without_parts));
        let owner = |(fluid, baked): (u32, &BakedFluid)| {
            baked.batches.is_empty().then(|| fluid_owner(fluid, looks.blocks.len(), blocks))?
        };
        let (fluid_owners, silhouettes) = ((0..).zip(&looks.fluids).map(owner).collect(), Vec::new());
        let mut baker = Self { painter, models, fluids, shared, fluid_owners, looks, silhouettes, geometry };
        baker.bake_fluids_of(Owner { id: BlockId::AIR, has_family: false, glows: false })?;
        Ok(baker)
    }

    pub fn add(&mut self, id: BlockId, block: &Block) -> Result<()> {
        // A block without a family is one by itself.
        let family = block.family.as_ref().map_or(id.0.into(), |name| {
            let known = self.shared.families.get(name).copied();
            known.unwrap_or_else(|| *self.shared.families.entry(name.clone()).or_insert(id.0.into()))
        });
        let first_batch = self.geometry.batches.len();
        let owner = Owner {
            id,
            has_family: block.family.is_some(),
            glows: block.glow.is_some_and(|glow| glow.level >= GLOWS_FROM),
        };
        let first = self.looks.looks.len();
        let (mut bounding_box, mut is_foliage) = (None::<[Vec3; 2]>, false);
        let (mut silhouettes, varies_in_colour) = (Vec::new(), block.varies_in_colour());
        let pieces = block.variants.iter().flat_map(|variant| &variant.pieces);
        let faces = pieces.map(|piece| model_of(piece.model, self.models).faces());
        let spots = block.scatter.and_then(|scatter| Spots::new(scatter, faces.sum()));
        let shifts = spots.into_iter().flat_map(|spots| (0..spots.count()).map(move |spot| spots.shift(spot)));
        for shift in [IVec3::ZERO].into_iter().chain(shifts) {
            let (mut weight_so_far, models) = (0, self.models);
            let shifted = |model| model_of(model, models).shifted(shift);
            for variant in &block.variants {
                let mut surfaces = Surfaces::shifted_by(shift);
                for piece in &variant.pieces {
                    let model = shifted(piece.model);
                    for Vertex { position, .. } in model.vertices() {
                        let [min, max] = bounding_box.unwrap_or([*position; 2]);
                        bounding_box = Some([min.min(*position), max.max(*position)]);
                    }
                    self.painter.add(&mut surfaces, &model, piece);
                }
                if shift == IVec3::ZERO && (weight_so_far == 0 || varies_in_colour) {
                    let closed = (!owner.has_family).then(|| surfaces.closed()).flatten();
                    let closed = closed.map(|surfaces| self.bake(owner, surfaces)).transpose()?;
                    silhouettes.push(Silhouette { cover: surfaces.cover_from_above(), closed });
                }
                let look = self.bake(owner, surfaces)?;
                is_foliage |= look.filled == [Cover::FULL; 6] && look.sheets.iter().flatten().any(|sheet| !sheet.joins);
                weight_so_far += u64::from(variant.weight);
                let collider = self.shared.colliders.of(variant.pieces.iter().map(|piece| piece.model), shift, shifted);
                self.looks.looks.push(Look { family, weight_so_far, collider, ..look });
            }
        }
        self.silhouettes.push(silhouettes);
        self.geometry.batches_by_block.push(first_batch..self.geometry.batches.len());
        self.bake_fluids_of(owner)?;
        let fluid = block.fluid.map(|(fluid, height)| FluidLevel { fluid: fluid.index as usize, height });

        let looks = &self.looks.looks[first..self.looks.looks.len()];
        let class = match (bounding_box, fluid) {
            (None, None) => Class::Empty,
            (_, None) if looks.iter().all(Look::is_cube) => Class::Cube,
            _ => Class::Other,
        };
        let optics = match looks[0].opaque.map(|cover| cover == Cover::FULL) {
            [true, true, true, true, true, true] => Optics::Solid,
            [_, _, down, up, _, _] if down || up => Optics::Stopping,
            _ if is_foliage => Optics::Foliage,
            _ if fluid.is_some() => Optics::Shading,
            _ => Optics::Clear,
        };
        let (variants, chooser) = (first..first + block.variants.len(), block.chooser);
        self.looks.blocks.push(BlockLooks {
            class,
            variants,
            spots,
            chooser,
            bounding_box,
            optics,
            glow: block.glow,
            is_dry: block
                .variants
                .iter()
                .flat_map(|it| &it.pieces)
                .any(|it| it.biome_tint == Some(super::BiomeTint::DryFoliage)),
            fluid,
        });
        Ok(())
    }

    fn bake(&mut self, owner: Owner, Surfaces { mut rectangles, meshes, .. }: Surfaces) -> Result<Look> {
        let mut look = Look::default();
        let first_part = self.looks.parts.len();
        let pass_of = |painted: &Painted| Pass {
            opacity: painted.traits.opacity,
            shape: Shape::Faces,
            overhangs: painted.overhangs,
        };
        rectangles.sort_by_key(pass_of);
        let alike = rectangles.chunk_by(|a, b| pass_of(a) == pass_of(b));
        for group in alike.flat_map(|group| group.chunks(PART_FACE.limit() as usize)) {
            let faces: Vec<_> = group.iter().copied().map(Painted::to_face).collect();
            let pass = pass_of(&group[0]);
            let batch = self.geometry.add_faces(&mut self.shared.patterns, owner.id, pass, &faces)?;
            for (number, painted @ Painted { rectangle, traits, .. }) in (0..).zip(group) {
                let (side, padding) = (rectangle.face.index(), painted.padding());
                let cover = if traits.cull == Some(rectangle.face) && padding == 0 {
                    rectangle.outer_cover()
                } else {
                    Cover::FULL
                };
                let shape = SHAPE_RUN.put(side as u32) | SHAPE_PADDING.put(padding);
                let part = owner.part(*traits, pass, shape, PART_BATCH.put(batch) | PART_FACE.put(number), cover);
                if rectangle.is_flush() {
                    look.filled[side].add(if part.joins { rectangle.outer_cover() } else { rectangle.inner_cover() });
                    look.opaque[side].add(if traits.opacity == Opacity::Opaque {
                        rectangle.inner_cover()
                    } else {
                        Cover::default()
                    });
                }
                match &mut look.sheets[side] {
                    sheet @ None if rectangle.tiles() => *sheet = Some(part),
                    _ => self.looks.parts.push(part),
                }
            }
        }
        for (traits, mesh) in meshes.into_iter().flat_map(|(traits, mesh)| mesh.split().map(move |mesh| (traits, mesh)))
        {
            let pass = Pass { opacity: traits.opacity, shape: Shape::Mesh, overhangs: mesh.overhangs };
            let batch =
                self.geometry.add_mesh(&mut self.shared.patterns, owner.id, pass, &mesh.vertices, mesh.indices)?;
            let shape = SHAPE_RUN.put(MESH_RUN) | SHAPE_PADDING.put(1 + mesh.reach);
            self.looks.parts.push(owner.part(traits, pass, shape, PART_BATCH.put(batch), Cover::FULL));
        }
        Ok(Look { parts: first_part..self.looks.parts.len(), ..look })
    }

    fn bake_fluids_of(&mut self, owner: Owner) -> Result<()> {
        for fluid in 0..self.fluids.len() {
            if self.fluid_owners[fluid].take_if(|id| *id == owner.id).is_some() {
                self.bake_fluid(owner, fluid)?;
            }
        }
        Ok(())
    }

    /// A fluid's geometry is baked once, so that it merges across all the blocks that hold it.
    fn bake_fluid(&mut self, owner: Owner, index: usize) -> Result<()> {
        let (fluid, first_batch) = (self.fluids[index], self.geometry.batches.len());
        let piece = Piece {
            model: None,
            textures: vec![fluid.still, fluid.flowing],
            tint: fluid.tint,
            biome_tint: fluid.biome_tint,
        };
        let owner = Owner { glows: fluid.glows, ..owner };
        let corners = |face: Face, low: f32, high: f32| {
            face.corners(Vec3::Y * low, Vec3::ONE.with_y(high))
                .map(|position| Vertex { position, uv: face.project(position).clamp(Vec2::ZERO, Vec2::ONE) })
        };
        let surface =
            |face: Face| Surface { slot: usize::from(face.axis() != 1), occluded: false, ..Surface::default() };
        let mut bake = |model: Model| {
            let mut surfaces = Surfaces::default();
            self.painter.add(&mut surfaces, &model, &piece);
            surfaces
                .meshes
                .values_mut()
                .flat_map(|mesh| &mut mesh.vertices)
                .for_each(|vertex| vertex.paint.style |= STYLE_SLOPES.put(1));
            if !fluid.glows {
                surfaces.mark_as_water();
            }
            let look = self.bake(owner, surfaces)?;
            let only = look.sheets.into_iter().flatten().chain(self.looks.parts[look.parts].iter().copied()).next();
            Ok::<_, crate::Error>(only.expect("the model has one surface").instance)
        };

        let level = f32::from(SOURCE_HEIGHT) / 16.0;
        let mut parts = FluidParts {
            top: bake(Model::new().quad(corners(Face::Up, level, level), surface(Face::Up)))?,
            underside: bake(
                Model::new().quad(corners(Face::Down, level, level), Surface { shaded: false, ..surface(Face::Up) }),
            )?,
            ..FluidParts::default()
        };
        for face in Face::ALL {
            let whole = corners(face, 0.0, 1.0);
            parts.full[face.index()] = bake(Model::new().quad(whole, surface(face)))?;
            let both_sides = [[0, 1, 2], [2, 3, 0], [2, 1, 0], [0, 3, 2]];
            let triangles = both_sides[..if face == Face::Up { 4 } else { 2 }].to_vec();
            parts.sloping[face.index()] = bake(Model::new().mesh(whole.to_vec(), triangles, surface(face)))?;
        }
        let baked = &mut self.looks.fluids[index];
        (baked.parts, baked.batches) = (parts, first_batch..self.geometry.batches.len());
        Ok(())
    }
}

/// `None` is the unit cube.
fn model_of(id: Option<ModelId>, models: &[Model]) -> &Model {
    static CUBE: LazyLock<Model> = LazyLock::new(Model::cube);
    id.map_or(&CUBE, |id| &models[id.index as usize])
}

/// The block that is the fluid and nothing else, a still one before any other. Air if all its holders have a model.
fn fluid_owner(fluid: u32, first_id: usize, blocks: &[Block]) -> Option<BlockId> {
    let holders = (first_id..).zip(blocks).filter_map(|(id, block)| {
        let (_, height) = block.fluid.filter(|(held, _)| held.index == fluid)?;
        let has_model = block.variants.iter().any(|variant| !variant.pieces.is_empty());
        Some((has_model, height != SOURCE_HEIGHT, BlockId(id as u16)))
    });
    holders.min().map(|(has_model, _, id)| if has_model { BlockId::AIR } else { id })
}
