//! Where a world has something to see, for aiming a camera.

use glam::IVec3;
use rayon::prelude::*;

use crate::geom::Bounds;
use crate::registry::BlockId;
use crate::world::{Chunk, World};

/// The blocks of one chunk, or of one chunk column, that can be seen. Air, barriers and the like cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// A box around them. Its top is exact.
    pub bounds: Bounds,
    /// How many there are. A save's column counts for no more than 1,024.
    pub blocks: u32,
}

impl Patch {
    pub(super) const COUNTED_IN_A_COLUMN: u32 = 1024;
    pub(super) const EMPTY: Self = Self { bounds: Bounds::EMPTY, blocks: 0 };

    /// All that is not air in the chunk at a chunk position.
    pub(super) fn of_chunk(at: IVec3, chunk: &Chunk) -> Self {
        let blocks = chunk.blocks().iter().filter(|&&block| block != BlockId::AIR).count() as u32;
        Self { bounds: chunk.bounds_at(at), blocks }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), blocks: self.blocks + other.blocks }
    }
}

/// A patch for each loaded chunk that draws anything.
pub fn of_world(world: &World) -> Vec<Patch> {
    let registry = world.registry();
    let is_drawn = |block| registry.block_box(block).is_some() || registry.fluid_height(block).is_some();
    let patch = |(at, chunk): (IVec3, &Chunk)| {
        if chunk.palette().iter().all(|&block| block == BlockId::AIR || is_drawn(block)) {
            return Patch::of_chunk(at, chunk);
        }
        let drawn = chunk.blocks().map(|block| if is_drawn(block) { block } else { BlockId::AIR });
        Patch::of_chunk(at, &Chunk::from_blocks(&drawn))
    };
    Vec::from_iter(world.chunks()).into_par_iter().map(patch).filter(|patch| patch.blocks > 0).collect()
}
