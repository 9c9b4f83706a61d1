//! Closes the low gaps under leaves, once a cell is as wide as a tree.
//!
//! A real wood is dark there, and hidden by the trees in front. Wide cells have fewer sides to hide it with, so the
//! gaps would make a wood paler with distance. They also hold nearly half of its faces.

use super::LAYER;
use crate::registry::{BlockId, Bulk};

pub const FIRST_LEVEL: u32 = 2;
/// In blocks. A higher gap, as under a giant tree, stays open.
const HIGHEST_GAP: usize = 6;

/// For one stack of cells in some layers, which ascend from its ground to its top.
pub fn close(layers: &mut [[BlockId; LAYER]], stack: usize, bulks: &[Bulk]) {
    let mut below = None;
    for y in 0..layers.len() {
        let block = layers[y][stack];
        let gap = match bulks[block.index()] {
            Bulk::None => continue,
            Bulk::Loose => below.map_or(0..0, |below| below + 1..y),
            _ => 0..0,
        };
        if gap.len() <= HIGHEST_GAP {
            layers[gap].iter_mut().for_each(|layer| layer[stack] = block);
        }
        below = (bulks[block.index()] != Bulk::Fluid).then_some(y);
    }
}
