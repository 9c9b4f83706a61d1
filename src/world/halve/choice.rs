//! Which of its 2x2 stacks of cells each of a parent's stacks starts from.
//!
//! A vote would wipe out whatever covers less than half of the ground, and so change the colour of the distance. A
//! random choice keeps every block's share, but only on average, and looks like noise. So this diffuses the error, as
//! dithering does: a block that was passed over is owed a share, and wins a stack nearby.

use glam::IVec2;

use super::slab::{DRAWN, Slab, WALL};
use super::{Fine, LAYER, SIDE, child_cell};
use crate::geom::{CHUNK_SIDE, Node};
use crate::registry::{BlockId, Bulk};
use crate::world::set_bits;

pub struct Choice {
    /// By z and x, as for [`child_cell`].
    pub children: [[u8; SIDE]; SIDE],
    pub cells: Fine,
    /// By stack, the y above which nothing is closed: that of a sea's floor, so that shores do not creep outwards.
    pub closes_up_to: [[i32; SIDE]; SIDE],
    /// The stacks that have something loose on top, each with the y of its ground and of that top.
    pub canopies: Vec<(usize, [i32; 2])>,
}

impl Choice {
    /// `slabs` descend.
    pub fn new(parent: Node, slabs: &[Slab], bulks: &[Bulk]) -> Self {
        let (mut grounds, mut tops) =
            ([[i32::MIN; 2 * SIDE]; 2 * SIDE], [[(BlockId::AIR, i32::MIN); 2 * SIDE]; 2 * SIDE]);
        visit_highest(slabs, WALL, |_, x, y, z| grounds[z][x] = y);
        visit_highest(slabs, DRAWN, |slab, x, y, z| tops[z][x] = (slab.block(x, y, z), y));

        let (children, cells, canopies) = Default::default();
        let mut choice = Self { children, cells, canopies, closes_up_to: [[i32::MAX; SIDE]; SIDE] };
        let mut debts = Debts::default();
        for (x, z) in (0..LAYER).map(along_hilbert_curve) {
            let cells = [0, 1, 2, 3].map(|child| child_cell(x, z, child));
            let (heights @ [a, b, c, d], blocks) =
                (cells.map(|(x, z)| grounds[z][x]), cells.map(|(x, z)| tops[z][x].0));
            let second_highest = a.min(b).max(c.min(d)).max(a.max(b).min(c.max(d)));
            let is_flooded = |child: usize| bulks[blocks[child].index()] == Bulk::Fluid;
            let may_stand = |&child: &usize| {
                let (x, z) = cells[child];
                // Closing raises the ground to the second highest, and would bury a top that is lower.
                let is_buried = tops[z][x].1 < second_highest && !is_flooded(child);
                // Its crown hides a trunk, but not one that is as wide as a cell.
                let is_trunk = bulks[blocks[child].index()] == Bulk::Loose
                    && heights[child] > second_highest.saturating_add(2.max(parent.scale() / 4));
                !is_buried && !is_trunk
            };
            let first = usize::from(scattered_child(parent, x, z));
            let child = debts.settle(blocks, (0..4).map(|step| first ^ step).filter(may_stand));
            choice.children[z][x] = child as u8;
            let (fine_x, fine_z) = cells[child];
            choice.cells[fine_z] |= 1 << fine_x;
            match bulks[blocks[child].index()] {
                Bulk::Fluid => choice.closes_up_to[z][x] = heights[child],
                Bulk::Loose => {
                    choice.canopies.push((x + SIDE * z, [heights[child].min(second_highest), tops[fine_z][fine_x].1]))
                }
                _ => {}
            }
        }
        choice
    }
}

/// The blocks that are owed a share of the ground, in quarters of a stack. It is negative for one that has had too
/// much.
#[derive(Default)]
struct Debts(Vec<(BlockId, i32)>);

impl Debts {
    /// The first of the candidates whose block is owed most, of four stacks with these blocks on top.
    fn settle(&mut self, blocks: [BlockId; 4], mut candidates: impl DoubleEndedIterator<Item = usize>) -> usize {
        /// An older debt is forgiven, or a block that could not be chosen would take over far from where it was.
        const MOST: i32 = 6;
        if blocks == [blocks[0]; 4] {
            return candidates.next().unwrap_or(0);
        }
        let entries = blocks.map(|block| {
            self.0.iter().position(|&(owed, _)| owed == block).unwrap_or_else(|| {
                self.0.push((block, 0));
                self.0.len() - 1
            })
        });
        entries.iter().for_each(|&entry| self.0[entry].1 += 1);
        let child = candidates.rev().max_by_key(|&child| self.0[entries[child]].1).unwrap_or(0);
        self.0[entries[child]].1 -= 4;
        entries.iter().for_each(|&entry| self.0[entry].1 = self.0[entry].1.clamp(-MOST, MOST));
        child
    }
}

/// Calls `found` with the highest cell of a mask in each of the children's stacks, and with its slab.
fn visit_highest(slabs: &[Slab], mask: usize, mut found: impl FnMut(&Slab, usize, i32, usize)) {
    let mut open = [u32::MAX; 2 * SIDE];
    for (slab, y) in slabs.iter().flat_map(|slab| (0..SIDE).rev().map(move |y| (slab, y))) {
        for (z, cells) in slab.layer(mask, y).into_iter().enumerate() {
            set_bits(cells & open[z]).for_each(|x| found(slab, x, CHUNK_SIDE * slab.y + y as i32, z));
            open[z] &= !cells;
        }
        if open.iter().all(|&row| row == 0) {
            return;
        }
    }
}

/// The x and z of a step on a path through all stacks, on which near steps are near stacks.
fn along_hilbert_curve(step: usize) -> (usize, usize) {
    (0..SIDE.ilog2()).fold((0, 0), |(x, z), order| {
        let (side, quarter) = (1 << order, step >> (2 * order) & 3);
        [(z, x), (x, z + side), (x + side, z + side), (2 * side - 1 - z, side - 1 - x)][quarter]
    })
}

/// The child to take where nothing else decides. At the parent's border it is an outer one, since what lies beyond is
/// not known and may be air.
fn scattered_child(parent: Node, x: usize, z: usize) -> u8 {
    let cell = (parent.place * CHUNK_SIDE + IVec2::new(x as i32, z as i32)).as_uvec2();
    let mixed = cell.x.wrapping_mul(0x9e37_79b9) ^ cell.y.wrapping_mul(0x85eb_ca6b) ^ parent.level;
    let bits = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 30;
    let along = |cell: usize, bit: u32| if cell == 0 || cell == SIDE - 1 { u8::from(cell > 0) } else { bit as u8 };
    along(x, bits & 1) | along(z, bits >> 1) << 1
}
