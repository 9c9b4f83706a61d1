//! The textured surfaces of one variant of a block, sorted into rectangles and triangles.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::TextureId;
use super::block::Piece;
use super::geometry::MAX_MESH_VERTICES;
use crate::atlas::{Opacity, Texture, Tile};
use crate::colour;
use crate::geom::Face;
use crate::layout::*;
use crate::model::{Cover, Model, Rectangle, Surface, Vertex, to_units};

/// How far a rectangle is moved off an earlier one that it overlaps, in model units.
const OVERLAY_LIFT: i32 = 4;
/// Any more overlays than this share a plane.
const MAX_OVERLAYS: usize = 64;
/// A model of so few rectangles is searched faster without an index.
const SEARCHED: usize = 48;
/// As many texture repeats as a face's 16-bit coordinates hold.
const MAX_FACE_UV: f32 = 7.0;

/// A cutout with at least this share of texels that are not holes looks closed from afar.
const DENSE: f32 = 0.4;
/// How much darker than a leaf the things are that show through the holes in a crown's side. The value is fitted to
/// pictures of woods at full detail.
const SHADOW_IN_HOLES: f32 = 0.5;

/// What a surface's instances have in common besides their geometry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traits {
    pub opacity: Opacity,
    pub cull: Option<Face>,
    /// Bits of `Instance::shape`.
    pub flags: u32,
}

#[derive(Clone, Copy)]
pub struct Painted {
    pub rectangle: Rectangle,
    pub traits: Traits,
    /// Whether it can share a plane and a facing with a face of another block.
    pub overhangs: bool,
    paint: Paint,
    /// The share of its texture that is not holes.
    coverage: f32,
}

#[derive(Default)]
pub struct Triangles {
    pub vertices: Vec<ModelVertex>,
    pub indices: Vec<u32>,
    pub reach: u32,
    pub overhangs: bool,
}

impl Triangles {
    /// In parts that each fit a batch, and none if it is empty.
    pub fn split(self) -> impl Iterator<Item = Self> {
        if self.vertices.len() <= MAX_MESH_VERTICES {
            return Vec::from_iter((!self.indices.is_empty()).then_some(self)).into_iter();
        }
        let part = |indices: &[u32]| {
            let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
            let renumber = |&index: &u32| {
                *numbers.entry(index).or_insert_with(|| {
                    vertices.push(self.vertices[index as usize]);
                    vertices.len() as u32 - 1
                })
            };
            let indices = indices.iter().map(renumber).collect();
            Self { vertices, indices, ..self }
        };
        Vec::from_iter(self.indices.chunks(MAX_MESH_VERTICES / 3 * 3).map(part)).into_iter()
    }

    /// Of those that face up, in blocks.
    fn area_from_above(&self) -> f32 {
        let spot = |index: u32| {
            let ModelVertex { x, z, .. } = self.vertices[index as usize];
            IVec2::new(z, x).as_vec2() / UNITS_PER_BLOCK as f32
        };
        let triangles = self.indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(spot));
        triangles.map(|[a, b, c]| (b - a).perp_dot(c - a).max(0.0) / 2.0).sum()
    }
}

#[derive(Default)]
pub struct Surfaces {
    pub rectangles: Vec<Painted>,
    pub meshes: BTreeMap<Traits, Triangles>,
    /// The rectangles after the first [`SEARCHED`], by face and plane.
    planes: FxHashMap<(Face, i32), Vec<Rectangle>>,
    /// How far its models were moved off-centre. That alone makes no mesh an overhang: spots keep sheets apart.
    shift: IVec3,
}

impl Surfaces {
    pub fn shifted_by(shift: IVec3) -> Self {
        Self { shift, ..Self::default() }
    }

    /// About how much of its cell it covers, seen from above.
    pub fn cover_from_above(&self) -> f32 {
        let mut tops = Cover::default();
        for Painted { rectangle, .. } in self.rectangles.iter().filter(|painted| painted.rectangle.face == Face::Up) {
            tops.add(rectangle.outer_cover());
        }
        tops.share() + self.meshes.values().map(Triangles::area_from_above).sum::<f32>()
    }

    /// Only translucent surfaces can be.
    pub fn mark_as_water(&mut self) {
        let water = |traits: &Traits| STYLE_WATER.put((traits.opacity == Opacity::Translucent).into());
        self.rectangles.iter_mut().for_each(|painted| painted.paint.style |= water(&painted.traits));
        for (traits, mesh) in &mut self.meshes {
            mesh.vertices.iter_mut().for_each(|vertex| vertex.paint.style |= water(traits));
        }
    }

    /// For a cube of dense cutouts, as leaves are: the same cube, opaque.
    pub fn closed(&self) -> Option<Self> {
        let is_dense_side = |&Painted { rectangle, traits, coverage, .. }: &Painted| {
            traits.opacity == Opacity::Cutout && coverage >= DENSE && rectangle.is_flush() && rectangle.tiles()
        };
        let close = |mut side: Painted| {
            let ([r, g, b, shade], is_top) = (side.paint.colour.to_le_bytes(), side.rectangle.face == Face::Up);
            let shadow = if is_top { 0.0 } else { SHADOW_IN_HOLES * (1.0 - side.coverage) };
            side.paint.colour = u32::from_le_bytes([r, g, b, (f32::from(shade) * (1.0 - shadow)).round() as u8]);
            side.paint.style |= STYLE_CANOPY.put(1);
            Painted {
                traits: Traits { opacity: Opacity::Opaque, cull: Some(side.rectangle.face), ..side.traits },
                ..side
            }
        };
        let is_dense_cube = self.rectangles.len() == Face::ALL.len() && self.rectangles.iter().all(is_dense_side);
        is_dense_cube
            .then(|| Self { rectangles: self.rectangles.iter().copied().map(close).collect(), ..Self::default() })
    }

    fn overlap(&self, rectangle: &Rectangle) -> bool {
        let first = self.rectangles.iter().take(SEARCHED).map(|painted| &painted.rectangle);
        let later = self.planes.get(&(rectangle.face, rectangle.plane)).into_iter().flatten();
        later.chain(first).any(|earlier| earlier.overlaps(rectangle))
    }

    fn push(&mut self, painted @ Painted { rectangle, .. }: Painted) {
        if self.rectangles.len() >= SEARCHED {
            self.planes.entry((rectangle.face, rectangle.plane)).or_default().push(rectangle);
        }
        self.rectangles.push(painted);
    }
}

pub struct Painter<'a> {
    textures: &'a [Arc<Texture>],
    /// By texture.
    tiles: &'a [Option<Tile>],
    region_opacities: FxHashMap<(TextureId, [IVec2; 2]), Opacity>,
}

impl<'a> Painter<'a> {
    pub fn new(textures: &'a [Arc<Texture>], tiles: &'a [Option<Tile>]) -> Self {
        Self { textures, tiles, region_opacities: FxHashMap::default() }
    }

    pub fn add(&mut self, surfaces: &mut Surfaces, model: &Model, piece: &Piece) {
        for quad in &model.quads {
            let fits = |found: &Rectangle| found.uv.iter().all(|uv| uv.abs().max_element() <= MAX_FACE_UV);
            let Some(mut rectangle) = Rectangle::of(quad).filter(fits) else {
                self.add_triangles(surfaces, piece, quad.surface, &quad.corners, &[[0, 1, 2], [2, 3, 0]], &[]);
                continue;
            };
            let overhangs = rectangle.overhangs();
            for _ in 0..MAX_OVERLAYS {
                if !surfaces.overlap(&rectangle) {
                    break;
                }
                rectangle.plane += rectangle.face.normal().element_sum() * OVERLAY_LIFT;
            }
            let paint = self.paint(piece, quad.surface, None, rectangle.face.normal().as_vec3());
            surfaces.push(Painted {
                rectangle,
                traits: self.traits(piece, quad.surface, &quad.corners),
                overhangs,
                paint,
                coverage: self.tile(piece.texture(quad.surface.slot)).coverage,
            });
        }
        for mesh in &model.meshes {
            self.add_triangles(surfaces, piece, mesh.surface, &mesh.vertices, &mesh.triangles, &mesh.colours);
        }
    }

    fn tile(&self, texture: TextureId) -> Tile {
        self.tiles[texture.index as usize].expect("the textures of new blocks are stitched first")
    }

    fn add_triangles(
        &mut self,
        surfaces: &mut Surfaces,
        piece: &Piece,
        surface: Surface,
        vertices: &[Vertex],
        triangles: &[[u32; 3]],
        colours: &[[u8; 3]],
    ) {
        let into = surfaces.meshes.entry(self.traits(piece, surface, vertices)).or_default();
        let repeats = vertices.iter().any(|vertex| (vertex.uv - 0.5).abs().max_element() > 0.501);
        // Shading is flat, so triangles share a vertex only where their shades agree.
        let mut numbers = FxHashMap::default();
        for (number, triangle) in triangles.iter().enumerate() {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            let mut paint = self.paint(piece, surface, colours.get(number).copied(), normal);
            paint.style |= STYLE_REPEATS.put(repeats.into());
            for &index in triangle {
                let number = *numbers.entry((index, paint.colour)).or_insert_with(|| {
                    let Vertex { position, uv } = vertices[index as usize];
                    let [x, y, z] = to_units(position).to_array();
                    into.reach = [x, y, z].map(reach).into_iter().fold(into.reach, u32::max);
                    let centred = (IVec3::new(x, y, z) - surfaces.shift).to_array();
                    into.overhangs |= centred.iter().any(|units| !(0..=UNITS_PER_BLOCK).contains(units));
                    into.vertices.push(ModelVertex { x, y, z, u: uv.x, v: uv.y, paint });
                    into.vertices.len() as u32 - 1
                });
                into.indices.push(number);
            }
        }
    }

    fn traits(&mut self, piece: &Piece, surface: Surface, vertices: &[Vertex]) -> Traits {
        let tint = piece.biome_tint.filter(|_| surface.tinted).map_or(0, |kind| kind.in_instances() as u32 + 1);
        let flags = SHAPE_UNOCCLUDED.put((!surface.occluded).into())
            | SHAPE_GLOWS.put(surface.glows.into())
            | SHAPE_TINT.put(tint);
        Traits { opacity: self.opacity(piece.texture(surface.slot), vertices), cull: surface.cull, flags }
    }

    /// The opacity of the texels within the vertices' texture coordinates.
    fn opacity(&mut self, texture: TextureId, vertices: &[Vertex]) -> Opacity {
        let tile = self.tile(texture);
        let uvs = || vertices.iter().map(|vertex| vertex.uv);
        let (min, max) = (uvs().fold(Vec2::ONE, Vec2::min), uvs().fold(Vec2::ZERO, Vec2::max));
        if tile.opacity == Opacity::Opaque || min.min_element() < 0.0 || max.max_element() > 1.0 {
            return tile.opacity;
        }
        // The margin keeps a rounding error from drawing in the next texel.
        let first = (min * tile.size.as_vec2() + 1e-3).as_ivec2().min(tile.size.as_ivec2() - 1);
        let last = (max * tile.size.as_vec2() - 1e-3).as_ivec2().max(first);
        let shown = &self.textures[texture.index as usize];
        *self.region_opacities.entry((texture, [first, last])).or_insert_with(|| {
            let texels = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x as u32, y as u32)));
            shown.drawn_as(Opacity::of(texels.flat_map(|texel| shown.frames.iter().map(move |frame| frame[texel][3]))))
        })
    }

    fn paint(&self, piece: &Piece, surface: Surface, colour: Option<[u8; 3]>, normal: Vec3) -> Paint {
        let tile = self.tile(piece.texture(surface.slot));
        let [r, g, b] = colour.or(surface.tinted.then_some(piece.tint)).map_or([255; 3], |it| it.map(colour::to_root));
        let normal = surface.shaded_as.map_or(normal, |face| face.normal().as_vec3());
        let by_axis = Vec3::new(SHADE_X, if normal.y > 0.0 { 1.0 } else { SHADE_DOWN }, SHADE_Z);
        let shade = if surface.shaded { by_axis.dot(normal * normal) } else { 1.0 };
        Paint {
            tile: TILE_X.put(tile.corner.x) | TILE_Y.put(tile.corner.y) | TILE_PAGE.put(tile.page),
            style: STYLE_WIDTH.put(tile.size.x - 1)
                | STYLE_HEIGHT.put(tile.size.y - 1)
                | STYLE_SHADED.put(surface.shaded.into())
                | STYLE_LAST_LEVEL.put(tile.last_level),
            colour: u32::from_le_bytes([r, g, b, (shade * FULL_SHADE as f32).round() as u8]),
        }
    }
}

/// How many blocks a coordinate in model units lies outside the cell, beyond the margin of culling's boxes.
fn reach(coordinate: i32) -> u32 {
    const MARGIN: i32 = (BOX_MARGIN * UNITS_PER_BLOCK as f32) as i32;
    let outside = ((-coordinate).max(coordinate - UNITS_PER_BLOCK) - MARGIN).max(0) as u32;
    outside.div_ceil(UNITS_PER_BLOCK as u32).min(MAX_REACH as u32)
}

impl Painted {
    pub fn to_face(self) -> ModelFace {
        let Rectangle { face, plane, min, max, uv, transposed } = self.rectangle;
        let [least_uv, greatest_uv] = uv.map(|uv| pair(to_units(uv.extend(0.0)).truncate()));
        let style = self.paint.style | STYLE_FACE.put(face.index() as u32) | STYLE_TRANSPOSED.put(transposed.into());
        ModelFace {
            least: pair(min),
            greatest: pair(max),
            plane,
            least_uv,
            greatest_uv,
            paint: Paint { style, ..self.paint },
        }
    }

    /// As for `SHAPE_PADDING`.
    pub fn padding(&self) -> u32 {
        let Rectangle { plane, min, max, .. } = self.rectangle;
        let reach = [plane, min.x, min.y, max.x, max.y].map(reach).into_iter().max().unwrap_or(0);
        if self.rectangle.is_flush() && !self.overhangs { 0 } else { 1 + reach }
    }
}
