//! What a saved chunk holds that the registry had no id for.

use glam::IVec3;

use super::Chunk;

/// It travels with its chunk, which has air and no biome in those places, and is saved with it again.
#[derive(Clone, Debug, Default)]
pub struct Unknown {
    pub blocks: Named,
    pub biomes: Named,
}

#[derive(Clone, Debug, Default)]
pub struct Named {
    pub names: Vec<String>,
    /// The index of a cell, and that of its name.
    pub cells: Vec<[u16; 2]>,
}

impl Unknown {
    pub fn has_block(&self, cell: IVec3) -> bool {
        self.blocks.cells.iter().any(|&[index, _]| usize::from(index) == Chunk::index(cell))
    }
}
