//! Textured triangles with clip rectangles, as user interface libraries make them.

use std::ops::Range;

use glam::{UVec2, Vec2};

use crate::atlas::ImageId;
use crate::error::{Result, ensure};
use crate::layout::sprites::{ShapeVertex, WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT};

/// Every device can index so many.
const MOST_VERTICES: usize = 1 << 24;

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex2d {
    /// In pixels from the picture's top left.
    pub position: Vec2,
    /// From (0, 0) at the image's top left to (1, 1) at its bottom right.
    pub uv: Vec2,
    /// Multiplies the image. These are sRGB values that have been multiplied by their alpha, as in egui's `Color32`.
    pub colour: [u8; 4],
}

/// What a mesh shows beyond the edges of its image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Wrap {
    /// The texels at the edge.
    #[default]
    Clamp = WRAP_CLAMP,
    /// The image again.
    Repeat = WRAP_REPEAT,
    /// The image again, mirrored every other time.
    Mirror = WRAP_MIRROR,
}

/// What a mesh shows, and where it may. Start from [`Self::new`]: `Paint { clip, ..Paint::new(image) }`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// Its texture, with straight alpha like every image.
    pub image: ImageId,
    /// The top left and the bottom right of all that is drawn, which are rounded to whole pixels.
    pub clip: [Vec2; 2],
    /// Whether the four nearest texels are blended.
    pub smooth: bool,
    /// What lies beyond the image.
    pub wrap: Wrap,
}

impl Paint {
    /// An image that is smooth, and neither repeated nor clipped.
    pub fn new(image: ImageId) -> Self {
        Self { image, clip: [Vec2::NEG_INFINITY, Vec2::INFINITY], smooth: true, wrap: Wrap::Clamp }
    }
}

#[derive(Clone, Debug)]
pub struct Mesh {
    /// Its clip rectangle has shrunk to the vertices.
    pub paint: Paint,
    pub indices: Range<u32>,
}

impl Mesh {
    /// The least pixel that it may touch in a picture, and how many in each direction. `None` if there are none.
    pub fn area(&self, picture: UVec2) -> Option<[UVec2; 2]> {
        let [min, max] = self.paint.clip.map(|corner| corner.round().as_uvec2().min(picture));
        min.cmplt(max).all().then(|| [min, max - min])
    }
}

/// Meshes for [`Layer::triangles`](super::Layer::triangles), which are drawn in the order given, whichever way they
/// wind. They stay until [`Self::clear`], which keeps the memory.
///
/// Unlike sprites, they are filtered, tinted and blended with each other in sRGB values, as egui and its like expect.
#[derive(Clone, Debug, Default)]
pub struct Triangles {
    pub(crate) vertices: Vec<ShapeVertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) meshes: Vec<Mesh>,
}

impl Triangles {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes every mesh.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.meshes.clear();
    }

    /// Adds a mesh, of which each three indices are a triangle.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if the indices are not in threes or pass the vertices, a vertex is not finite
    /// or the clip rectangle is not a number. [`Limit`](crate::Error::Limit) past 2^24 vertices in all. An error adds
    /// nothing.
    pub fn add(&mut self, paint: Paint, vertices: impl IntoIterator<Item = Vertex2d>, indices: &[u32]) -> Result<()> {
        let first = self.vertices.len();
        self.vertices.extend(vertices.into_iter().map(ShapeVertex::from));
        self.add_indices(paint, first, indices).inspect_err(|_| self.vertices.truncate(first))
    }

    /// The mesh has the vertices from `first` on.
    fn add_indices(&mut self, paint: Paint, first: usize, indices: &[u32]) -> Result<()> {
        let (vertices, start) = (&self.vertices[first..], self.indices.len());
        let fits = self.vertices.len() <= MOST_VERTICES && u32::try_from(start + indices.len()).is_ok();
        ensure!(fits, Limit, "a layer has at most {MOST_VERTICES} vertices and {} indices", u32::MAX);
        ensure!(indices.len().is_multiple_of(3), Invalid, "{} indices are not whole triangles", indices.len());
        let Some(&greatest) = indices.iter().max() else {
            self.vertices.truncate(first);
            return Ok(());
        };
        let count = vertices.len();
        ensure!((greatest as usize) < count, Invalid, "the index {greatest} is past the mesh's {count} vertices");
        ensure!(!paint.clip.iter().any(|corner| corner.is_nan()), Invalid, "a clip rectangle is not a number");
        let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for vertex in vertices {
            let (position, uv) = (Vec2::from_slice(&vertex.position), Vec2::from(vertex.uv));
            ensure!(position.is_finite() && uv.is_finite(), Invalid, "a vertex is not finite: {position}, {uv}");
            (min, max) = (min.min(position), max.max(position));
        }
        let clip = [paint.clip[0].max(min.floor()), paint.clip[1].min(max.ceil())];
        self.indices.extend(indices.iter().map(|index| first as u32 + index));
        self.meshes.push(Mesh { paint: Paint { clip, ..paint }, indices: start as u32..self.indices.len() as u32 });
        Ok(())
    }
}

impl From<Vertex2d> for ShapeVertex {
    fn from(Vertex2d { position: Vec2 { x, y }, uv, colour }: Vertex2d) -> Self {
        Self { position: [x, y, 0.0, 1.0], uv: uv.into(), colour: u32::from_le_bytes(colour), padding: 0 }
    }
}
