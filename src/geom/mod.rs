//! Positions, faces, boxes and the camera. The axes are right-handed: x east, y up, z south.

mod bounds;
mod camera;
mod chunk_set;
mod face;
mod node;
mod ray;

pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub(crate) use chunk_set::ChunkSet;
pub use face::Face;
pub use node::MAX_LEVEL;
pub(crate) use node::Node;
pub(crate) use ray::{cross_box, cross_triangle};

use glam::{DVec3, IVec3};

/// The length of a chunk's side, in blocks.
pub const CHUNK_SIDE: i32 = crate::layout::CHUNK_SIDE;

/// The chunk that holds a block. Chunk `c` spans the blocks from `16 c` to `16 c + 15`.
pub fn chunk_of(block: IVec3) -> IVec3 {
    block >> CHUNK_SIDE.ilog2()
}

/// The chunk that holds a point.
pub(crate) fn chunk_at(point: DVec3) -> IVec3 {
    chunk_of(point.floor().as_ivec3())
}

/// The least chunk render distance at which a camera in one chunk draws the other.
pub(crate) fn chunk_distance(a: IVec3, b: IVec3) -> u32 {
    a.chebyshev_distance(b)
}
