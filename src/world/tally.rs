//! Counts blocks.

use crate::registry::BlockId;

/// Whether all are the same. It has no early exit, so that it is vectorised.
#[inline]
pub fn is_uniform<const CELLS: usize>(blocks: &[BlockId; CELLS]) -> bool {
    blocks.iter().fold(0, |differences, block| differences | (block.0 ^ blocks[0].0)) == 0
}

/// How many there are of each block.
#[derive(Default)]
pub struct Tally {
    /// By id. Neighbouring cells are mostly alike, and each would wait for the last if they shared one counter.
    lanes: Vec<[u64; 4]>,
}

impl Tally {
    /// Makes room for so many ids, air's included.
    pub fn grow(&mut self, ids: usize) {
        self.lanes.resize(ids, [0; 4]);
    }

    pub fn add_many(&mut self, block: BlockId, count: u64) {
        self.lanes[block.index()][0] += count;
    }

    pub fn add(&mut self, blocks: &[BlockId; super::Chunk::VOLUME]) {
        for row in blocks.as_chunks::<16>().0 {
            if is_uniform(row) {
                self.add_many(row[0], 16);
            } else {
                row.iter().enumerate().for_each(|(x, block)| self.lanes[block.index()][x % 4] += 1);
            }
        }
    }

    pub fn count(&self, block: BlockId) -> u64 {
        self.lanes.get(block.index()).map_or(0, |lanes| lanes.iter().sum())
    }
}
