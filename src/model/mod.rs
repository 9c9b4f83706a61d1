//! Block shapes, without textures: cuboids, quads and triangle meshes.

mod motion;
mod rectangle;

pub(crate) use rectangle::{Cover, Rectangle, to_units};

use glam::{Vec2, Vec3};

use crate::error::{Result, ensure};
use crate::geom::Face;
use crate::layout::MAX_REACH;

/// A corner of a quad or triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// In blocks; the block's own cell runs from 0 to 1. Kept to 1/4096, at most 6 outside the cell.
    pub position: Vec3,
    /// From (0, 0) at the texture's top left to (1, 1) at its bottom right. The texture repeats beyond.
    pub uv: Vec2,
}

/// How a quad or mesh is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// Which of the block's textures it shows.
    pub slot: usize,
    /// The side whose neighbour can hide it.
    pub cull: Option<Face>,
    /// Whether lighting darkens it by the direction that it faces.
    pub shaded: bool,
    /// A direction that stands for its own in that.
    pub shaded_as: Option<Face>,
    /// Whether it is drawn at full brightness, however dark its surroundings. It lights nothing else.
    pub glows: bool,
    /// Whether smooth lighting darkens it near solid blocks.
    pub occluded: bool,
    /// Whether the block's tint colours it.
    pub tinted: bool,
}

impl Default for Surface {
    fn default() -> Self {
        Self { slot: 0, cull: None, shaded: true, shaded_as: None, glows: false, occluded: true, tinted: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quad {
    pub corners: [Vertex; 4],
    pub surface: Surface,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// An sRGB colour for each triangle, in place of the block's tint. Or none.
    pub colours: Vec<[u8; 3]>,
    pub surface: Surface,
}

/// A shape that any number of blocks can share, each with its own textures.
///
/// Surfaces are seen from the side on which their corners run anticlockwise.
///
/// ```
/// # use ashvox::Model;
/// let stairs = Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0]).cuboid([0.0, 0.5, 0.0], [1.0, 1.0, 0.5]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Model {
    pub(crate) quads: Vec<Quad>,
    pub(crate) meshes: Vec<Mesh>,
}

impl Model {
    /// A model with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The unit cube.
    pub fn cube() -> Self {
        Self::new().cuboid(Vec3::ZERO, Vec3::ONE)
    }

    /// Two crossed, two-sided, unshaded quads, as for a plant.
    pub fn cross() -> Self {
        let (low, high) = (0.05, 0.95);
        let ends = [Vec3::new(low, 0.0, low), Vec3::new(high, 0.0, high)];
        let others = [Vec3::new(low, 0.0, high), Vec3::new(high, 0.0, low)];
        let sides = [ends, others].into_iter().flat_map(|[a, b]| [[a, b], [b, a]]);
        sides.fold(Self::new(), |model, [left, right]| {
            let corners =
                [(left + Vec3::Y, Vec2::ZERO), (left, Vec2::Y), (right, Vec2::ONE), (right + Vec3::Y, Vec2::X)];
            let surface = Surface { shaded: false, occluded: false, ..Surface::default() };
            model.quad(corners.map(|(position, uv)| Vertex { position, uv }), surface)
        })
    }

    /// Adds a box. Each side takes the texture slot of its [`Face::index`], projected upright, and a side that
    /// lies on the cell's boundary can be hidden by the neighbour there.
    pub fn cuboid(self, min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let (min, max) = (min.into(), max.into());
        Face::ALL.into_iter().fold(self, |model, face| {
            let corners = face.corners(min, max).map(|position| Vertex { position, uv: face.project(position) });
            let on_boundary = corners[0].position[face.axis()] == f32::from(face.is_positive());
            model.quad(corners, Surface { slot: face.index(), cull: on_boundary.then_some(face), ..Surface::default() })
        })
    }

    /// Adds a flat quad. Where quads overlap in one axis-aligned plane, the later one is in front.
    pub fn quad(mut self, corners: [Vertex; 4], surface: Surface) -> Self {
        self.quads.push(Quad { corners, surface });
        self
    }

    /// Adds triangles, each three indices into `vertices`.
    pub fn mesh(mut self, vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>, surface: Surface) -> Self {
        self.meshes.push(Mesh { vertices, triangles, colours: Vec::new(), surface });
        self
    }

    /// Of quads and triangles.
    pub(crate) fn faces(&self) -> usize {
        self.quads.len() + self.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>()
    }

    pub(crate) fn vertices(&self) -> impl Iterator<Item = &Vertex> {
        let corners = self.quads.iter().flat_map(|quad| &quad.corners);
        corners.chain(self.meshes.iter().flat_map(|mesh| &mesh.vertices))
    }

    pub(crate) fn check(&self) -> Result<()> {
        for mesh in &self.meshes {
            let count = mesh.vertices.len();
            let in_range = mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < count);
            ensure!(in_range, Invalid, "a triangle names a vertex past the mesh's {count}");
        }
        for Vertex { position, uv } in self.vertices() {
            let near = (*position - 0.5).abs().cmple(Vec3::splat(MAX_REACH as f32 + 0.5)).all();
            ensure!(near, Limit, "the vertex at {position} is more than {MAX_REACH} blocks outside its cell");
            ensure!(uv.is_finite(), Invalid, "the vertex at {position} has the texture coordinates {uv}");
        }
        Ok(())
    }
}
