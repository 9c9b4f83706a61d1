//! Turns each block's models and textures into its parts and its own range of the shared buffers.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::block::{Piece, Variant};
use super::looks::BlockLooks;
use super::{Block, BlockId, Class, Geometry, Look, Looks, Part, TextureId};
use crate::atlas::{Opacity, Tile};
use crate::colour;
use crate::error::Result;
use crate::geom::Face;
use crate::layout::*;
use crate::model::{Cover, Model, Rectangle, Surface, Vertex, to_units};

/// How far a rectangle is moved off an earlier one that it overlaps, in model units.
const OVERLAY_LIFT: i32 = 4;
/// As many texture repeats as a face's 16-bit coordinates hold.
const MAX_FACE_UV: f32 = 7.0;

/// A rectangle of the variant being baked.
struct Painted {
    rectangle: Rectangle,
    cull: Option<Face>,
    opacity: Opacity,
    paint: Paint,
}

/// The triangles of the variant being baked that share an opacity and a side that hides them.
#[derive(Default)]
struct Triangles {
    vertices: Vec<ModelVertex>,
    indices: Vec<u32>,
    reach: u32,
}

pub struct Baker<'a> {
    textures: &'a [RgbaImage],
    tiles: &'a [Tile],
    models: &'a [Model],
    cube: Model,
    region_opacities: FxHashMap<(TextureId, [IVec2; 2]), Opacity>,
    families: FxHashMap<&'a str, u32>,
    looks: Looks,
    geometry: Geometry,
}

impl<'a> Baker<'a> {
    pub fn new(textures: &'a [RgbaImage], tiles: &'a [Tile], models: &'a [Model]) -> Self {
        let (region_opacities, families, looks, geometry) = Default::default();
        Self { textures, tiles, models, cube: Model::cube(), region_opacities, families, looks, geometry }
    }

    pub fn finish(self) -> (Looks, Geometry) {
        (self.looks, self.geometry)
    }

    pub fn add(&mut self, id: BlockId, block: &'a Block) -> Result<()> {
        // A family is numbered by its first member, and a block without one by itself.
        let family =
            block.family.as_deref().map_or(id.0.into(), |name| *self.families.entry(name).or_insert(id.0.into()));
        let first = self.looks.looks.len();
        let (mut weight_so_far, mut bounding_box) = (0, None);
        for variant in &block.variants {
            weight_so_far += u64::from(variant.weight);
            let look = self.bake(id, variant, block.family.is_some(), &mut bounding_box)?;
            self.looks.looks.push(Look { family, weight_so_far, ..look });
        }
        let is_cube = |look: &Look| {
            let plain = |face: Face| look.sheets[face.index()].is_some_and(|sheet| sheet.cull == Some(face));
            look.parts.is_empty() && look.opaque == [Cover::FULL; 6] && Face::ALL.into_iter().all(plain)
        };
        let class = match bounding_box {
            None => Class::Empty,
            Some(_) if self.looks.looks[first..].iter().all(is_cube) => Class::Cube,
            Some(_) => Class::Other,
        };
        self.looks.blocks.push(BlockLooks { class, variants: first..self.looks.looks.len(), bounding_box });
        Ok(())
    }

    fn bake(
        &mut self,
        id: BlockId,
        variant: &Variant,
        has_family: bool,
        around: &mut Option<[Vec3; 2]>,
    ) -> Result<Look> {
        let mut rectangles: Vec<Painted> = Vec::new();
        let mut meshes: BTreeMap<_, Triangles> = BTreeMap::new();
        let cube = std::mem::take(&mut self.cube);
        for piece in &variant.pieces {
            let model = piece.model.map_or(&cube, |model| &self.models[model.index as usize]);
            let corners = model.quads.iter().flat_map(|quad| &quad.corners);
            for Vertex { position, .. } in corners.chain(model.meshes.iter().flat_map(|mesh| &mesh.vertices)) {
                let [min, max] = around.unwrap_or([*position; 2]);
                *around = Some([min.min(*position), max.max(*position)]);
            }
            let mut add_triangles =
                |baker: &mut Self, vertices: &[Vertex], triangles: &[[u32; 3]], surface: Surface| {
                    let opacity = baker.opacity(piece.texture(surface.slot), vertices);
                    let into = meshes.entry((opacity, surface.cull)).or_default();
                    into.add(vertices, triangles, |normal| baker.paint(piece, surface, normal));
                };
            for quad in &model.quads {
                match Rectangle::of(quad)
                    .filter(|found| found.uv.iter().all(|uv| uv.abs().max_element() <= MAX_FACE_UV))
                {
                    Some(mut rectangle) => {
                        while rectangles.iter().any(|earlier| earlier.rectangle.overlaps(&rectangle)) {
                            rectangle.plane += rectangle.face.normal().element_sum() * OVERLAY_LIFT;
                        }
                        let opacity = self.opacity(piece.texture(quad.surface.slot), &quad.corners);
                        let paint = self.paint(piece, quad.surface, rectangle.face.normal().as_vec3());
                        rectangles.push(Painted { rectangle, cull: quad.surface.cull, opacity, paint });
                    }
                    None => add_triangles(self, &quad.corners, &[[0, 1, 2], [2, 3, 0]], quad.surface),
                }
            }
            for mesh in &model.meshes {
                add_triangles(self, &mesh.vertices, &mesh.triangles, mesh.surface);
            }
        }
        self.cube = cube;

        let joins = |opacity| opacity == Opacity::Translucent || has_family && opacity == Opacity::Cutout;
        let mut look = Look::default();
        let first_part = self.looks.parts.len();
        rectangles.sort_by_key(|painted| painted.opacity);
        let alike = rectangles.chunk_by(|a, b| a.opacity == b.opacity);
        for group in alike.flat_map(|group| group.chunks(PART_FACE.limit() as usize)) {
            let faces: Vec<_> = group.iter().map(Painted::to_face).collect();
            let batch = self.geometry.add_faces(id, group[0].opacity, &faces)?;
            for (number, painted) in (0..).zip(group) {
                let part = painted.to_part(PART_BATCH.put(batch) | PART_FACE.put(number), joins(painted.opacity));
                self.looks.parts.extend(painted.place(part, &mut look));
            }
        }
        for ((opacity, cull), mesh) in meshes.into_iter().filter(|(_, mesh)| !mesh.indices.is_empty()) {
            let batch = self.geometry.add_mesh(id, opacity, &mesh.vertices, mesh.indices)?;
            let shape = SHAPE_RUN.put(MESH_RUN) | SHAPE_SLACK.put(1 + mesh.reach);
            let instance = Instance { shape, part: PART_BATCH.put(batch) };
            self.looks.parts.push(Part { instance, cull, cover: Cover::FULL, joins: joins(opacity) });
        }
        Ok(Look { parts: first_part..self.looks.parts.len(), ..look })
    }

    /// The opacity of the texels within the vertices' texture coordinates.
    fn opacity(&mut self, texture: TextureId, vertices: &[Vertex]) -> Opacity {
        let tile = self.tiles[texture.index as usize];
        let uvs = || vertices.iter().map(|vertex| vertex.uv);
        let (min, max) = (uvs().fold(Vec2::ONE, Vec2::min), uvs().fold(Vec2::ZERO, Vec2::max));
        if tile.opacity == Opacity::Opaque || min.min_element() < 0.0 || max.max_element() > 1.0 {
            return tile.opacity;
        }
        // The margin keeps a rounding error from drawing in the next texel.
        let first = (min * tile.size.as_vec2() + 1e-3).as_ivec2().min(tile.size.as_ivec2() - 1);
        let last = (max * tile.size.as_vec2() - 1e-3).as_ivec2().max(first);
        let image = &self.textures[texture.index as usize];
        *self.region_opacities.entry((texture, [first, last])).or_insert_with(|| {
            let row = |y| (first.x..=last.x).map(move |x| image.get_pixel(x as u32, y as u32)[3]);
            Opacity::of((first.y..=last.y).flat_map(row))
        })
    }

    fn paint(&self, piece: &Piece, surface: Surface, normal: Vec3) -> Paint {
        let tile = self.tiles[piece.texture(surface.slot).index as usize];
        let tint = if surface.tinted { piece.tint } else { [255; 3] };
        let [r, g, b] = tint.map(|byte| (colour::to_linear(byte).sqrt() * 255.0).round() as u8);
        let by_axis = Vec3::new(0.6, if normal.y > 0.0 { 1.0 } else { 0.5 }, 0.8);
        let shade = if surface.shaded { by_axis.dot(normal * normal) } else { 1.0 };
        Paint {
            tile: TILE_X.put(tile.corner.x) | TILE_Y.put(tile.corner.y) | TILE_PAGE.put(tile.page),
            size: TILE_X.put(tile.size.x - 1) | TILE_Y.put(tile.size.y - 1) | TILE_LAST_LEVEL.put(tile.last_level),
            colour: u32::from_le_bytes([r, g, b, (shade * FULL_SHADE as f32).round() as u8]),
        }
    }
}

/// How many blocks a coordinate in model units lies outside the cell.
fn reach(coordinate: i32) -> u32 {
    ((-coordinate).max(coordinate - UNITS_PER_BLOCK).max(0) as u32)
        .div_ceil(UNITS_PER_BLOCK as u32)
        .min(MAX_REACH as u32)
}

impl Painted {
    fn to_face(&self) -> ModelFace {
        let Rectangle { face, plane, min, max, uv, transposed } = self.rectangle;
        let [least_uv, greatest_uv] = uv.map(|uv| pair((uv * UNITS_PER_BLOCK as f32).round().as_ivec2()));
        let size = self.paint.size | TILE_FACE.put(face.index() as u32) | TILE_TRANSPOSED.put(transposed.into());
        ModelFace {
            least: pair(min),
            greatest: pair(max),
            plane,
            least_uv,
            greatest_uv,
            paint: Paint { size, ..self.paint },
        }
    }

    fn to_part(&self, part: u32, joins: bool) -> Part {
        let Rectangle { face, plane, min, max, .. } = self.rectangle;
        let reach = [plane, min.x, min.y, max.x, max.y].map(reach).into_iter().max().unwrap_or(0);
        let slack = if self.rectangle.is_flush() && reach == 0 { 0 } else { 1 + reach };
        let shape = SHAPE_RUN.put(face.index() as u32) | SHAPE_SLACK.put(slack);
        let cover = if self.cull == Some(face) && slack == 0 { self.rectangle.outer_cover() } else { Cover::FULL };
        Part { instance: Instance { shape, part }, cull: self.cull, cover, joins }
    }

    /// Notes what the rectangle covers, and makes it the sheet of its facing or else gives the part back.
    fn place(&self, part: Part, look: &mut Look) -> Option<Part> {
        let side = self.rectangle.face.index();
        if self.rectangle.is_flush() {
            look.filled[side].add(if part.joins { self.rectangle.outer_cover() } else { self.rectangle.inner_cover() });
            if self.opacity == Opacity::Opaque {
                look.opaque[side].add(self.rectangle.inner_cover());
            }
        }
        if self.rectangle.tiles() && look.sheets[side].is_none() {
            look.sheets[side] = Some(part);
            return None;
        }
        Some(part)
    }
}

impl Triangles {
    fn add(&mut self, vertices: &[Vertex], triangles: &[[u32; 3]], paint: impl Fn(Vec3) -> Paint) {
        // Shading is flat, so triangles share a vertex only where their shades agree.
        let mut numbers = FxHashMap::default();
        let repeats = vertices.iter().any(|vertex| (vertex.uv - 0.5).abs().max_element() > 0.501);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            let mut paint = paint(normal);
            paint.size |= TILE_REPEATS.put(repeats.into());
            for &index in triangle {
                let number = *numbers.entry((index, paint.colour)).or_insert_with(|| {
                    let Vertex { position, uv } = vertices[index as usize];
                    let [x, y, z] = to_units(position).to_array();
                    self.reach = [x, y, z].map(reach).into_iter().fold(self.reach, u32::max);
                    self.vertices.push(ModelVertex { x, y, z, u: uv.x, v: uv.y, paint });
                    self.vertices.len() as u32 - 1
                });
                self.indices.push(number);
            }
        }
    }
}
