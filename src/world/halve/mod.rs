//! Makes a column of a level of detail from four of the level below.
//!
//! Each coarse cell takes one of the 2x2 cells that it stands for. All the cells above one another start from the
//! same one of the four, so grass stays on its soil and water at its height.
//! Three rules then mend what sampling loses: walls stay closed, surfaces win over insides, and lamps over air.

mod canopy;
mod caves;
mod choice;
mod slab;
#[cfg(test)]
mod tests;

use super::{Chunk, Column};
use crate::geom::{CHUNK_SIDE, Node};
use crate::registry::{BlockId, Bulk};
use choice::Choice;
use slab::Slab;

/// Caches of halved columns are keyed on this. It must change whenever [`halve`] gives other blocks or biomes.
#[cfg(any(test, feature = "import"))]
pub const HALVE_VERSION: u32 = 4;

/// The cells of a layer of the four children: for each z, a bit for each x.
type Fine = [u32; 32];
/// The cells of a layer of the parent: for each z, bit `2 x` for each x.
type Coarse = [u32; 16];

const EVEN: u32 = 0x5555_5555;
const SIDE: usize = CHUNK_SIDE as usize;
const LAYER: usize = SIDE * SIDE;

/// `children` are in the order of [`Node::children`], and `bulks` has an entry for each block id in them.
pub fn halve(parent: Node, children: [&Column; 4], bulks: &[Bulk]) -> Column {
    let mut heights: Vec<_> = children.iter().flat_map(|child| child.chunks().map(|(y, _)| y)).collect();
    heights.sort_unstable_by(|a, b| b.cmp(a));
    heights.dedup();
    let slabs: Vec<_> = heights
        .iter()
        .map(|&y| Slab::new(y, children.map(|child| child.chunk(y).map(|chunk| &**chunk)), bulks))
        .collect();
    let choice = Choice::new(parent, &slabs, bulks);

    let mut chunks = Vec::with_capacity(slabs.len());
    for stack in slabs.chunk_by(|upper, lower| upper.y == lower.y + 1) {
        let (mut cells, mut solid) =
            (vec![[BlockId::AIR; LAYER]; SIDE * stack.len()], vec![[0; 16]; SIDE * stack.len()]);
        let mut above = [0; 32];
        for ((slab, cells), solid) in stack.iter().zip(cells.rchunks_mut(SIDE)).zip(solid.rchunks_mut(SIDE)) {
            slab.sample(&choice, bulks, &mut above, cells, solid);
        }
        let bottom = i64::from(CHUNK_SIDE * stack[stack.len() - 1].y);
        for (index, heights) in choice.canopies.iter().filter(|_| parent.level >= canopy::FIRST_LEVEL) {
            let [ground, top] = heights.map(|y| (i64::from(y) - bottom).clamp(0, cells.len() as i64 - 1) as usize);
            canopy::close(&mut cells[ground..=top], *index, bulks);
        }
        caves::fill(&mut cells, &solid);
        for (slab, blocks) in stack.iter().zip(cells.as_flattened().as_chunks().0.iter().rev()) {
            let chunk = Chunk::from_blocks(blocks);
            chunks.push((slab.y, if let Some(biomes) = slab.biomes() { chunk.with_biomes(biomes) } else { chunk }));
        }
    }
    chunks.into_iter().collect()
}

/// One of the 2x2 cells of a parent's cell, by a number whose low bit is x.
fn child_cell(x: usize, z: usize, child: u8) -> (usize, usize) {
    (2 * x + usize::from(child & 1), 2 * z + usize::from(child >> 1))
}
