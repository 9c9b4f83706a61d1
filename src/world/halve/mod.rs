//! Makes a column of a level of detail from four of the level below.
//!
//! Each coarse cell takes one of the 2x2 cells that it stands for. All the cells above one another start from the
//! same one of the four, so grass stays on its soil and water at its height. That choice is scattered, not a vote:
//! a vote would wipe out whatever covers less than half of the ground, and so change the colour of the distance.
//! Three rules then mend what sampling loses: walls stay closed, surfaces win over insides, and lamps over air.

mod caves;
#[cfg(test)]
mod tests;

use glam::{IVec2, IVec3};

use super::{Chunk, Column, Rows, set_bits};
use crate::geom::{CHUNK_SIDE, Node};
use crate::registry::{BiomeId, BlockId, Bulk};

/// Caches of halved columns are keyed on this. It must change whenever [`halve`] gives other blocks or biomes.
#[cfg(any(test, feature = "import"))]
pub const HALVE_VERSION: u32 = 1;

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

/// Which of its four each of the parent's 16x16 stacks of cells starts from.
struct Choice {
    children: [[u8; SIDE]; SIDE],
    cells: Fine,
    /// By stack, the y above which nothing is closed: that of a sea's floor, so that shores do not creep outwards.
    closes_up_to: [[i32; SIDE]; SIDE],
}

impl Choice {
    fn new(parent: Node, slabs: &[Slab], bulks: &[Bulk]) -> Self {
        let (mut ground, mut open) = ([[i32::MIN; 32]; 32], [u32::MAX; 32]);
        for (slab, y) in slabs.iter().flat_map(|slab| (0..SIDE).rev().map(move |y| (slab, y))) {
            for (z, walls) in slab.layer(WALL, y).into_iter().enumerate() {
                set_bits(walls & open[z]).for_each(|x| ground[z][x] = CHUNK_SIDE * slab.y + y as i32);
                open[z] &= !walls;
            }
            if open == [0; 32] {
                break;
            }
        }
        let is_flooded = |(x, z): (usize, usize)| {
            let y = ground[z][x].saturating_add(1);
            let slab = slabs.binary_search_by(|slab| y.div_euclid(CHUNK_SIDE).cmp(&slab.y));
            slab.is_ok_and(|index| bulks[slabs[index].block(x, y, z).index()] == Bulk::Fluid)
        };

        let mut choice = Self { children: [[0; SIDE]; SIDE], cells: [0; 32], closes_up_to: [[i32::MAX; SIDE]; SIDE] };
        for (x, z) in (0..LAYER).map(|index| (index % SIDE, index / SIDE)) {
            let height = |child| {
                let (x, z) = child_cell(x, z, child);
                ground[z][x]
            };
            let mut child = scattered_child(parent, x, z);
            if is_flooded(child_cell(x, z, child)) {
                choice.closes_up_to[z][x] = height(child);
            } else {
                // Closing would bury whatever lies on lower ground than this, such as snow.
                let [a, b, c, d] = [0, 1, 2, 3].map(height);
                let second_highest = a.min(b).max(c.min(d)).max(a.max(b).min(c.max(d)));
                child = (0..4).map(|step| child ^ step).find(|&child| height(child) >= second_highest).unwrap_or(child);
            }
            let (fine_x, fine_z) = child_cell(x, z, child);
            choice.children[z][x] = child;
            choice.cells[fine_z] |= 1 << fine_x;
        }
        choice
    }
}

/// At the parent's border it is an outer one, since what lies beyond is not known and may be air.
fn scattered_child(parent: Node, x: usize, z: usize) -> u8 {
    let cell = (parent.place * CHUNK_SIDE + IVec2::new(x as i32, z as i32)).as_uvec2();
    let mixed = cell.x.wrapping_mul(0x9e37_79b9) ^ cell.y.wrapping_mul(0x85eb_ca6b) ^ parent.level;
    let bits = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 30;
    let along = |cell: usize, bit: u32| if cell == 0 || cell == SIDE - 1 { u8::from(cell > 0) } else { bit as u8 };
    along(x, bits & 1) | along(z, bits >> 1) << 1
}

// The masks of a slab.
const SOLID: usize = 0;
const WALL: usize = 1;
const LAMP: usize = 2;

/// The four children's chunks at one height.
struct Slab<'a> {
    y: i32,
    chunks: [Option<&'a Chunk>; 4],
    masks: [[Rows; 3]; 4],
}

impl<'a> Slab<'a> {
    fn new(y: i32, chunks: [Option<&'a Chunk>; 4], bulks: &[Bulk]) -> Self {
        let flags = |block: &BlockId| match bulks[block.index()] {
            Bulk::Solid => 1 << SOLID | 1 << WALL,
            Bulk::Wall => 1 << WALL,
            Bulk::Lamp => 1 << LAMP,
            Bulk::None | Bulk::Loose | Bulk::Fluid => 0,
        };
        let masks =
            chunks.map(|chunk| match chunk.map_or(vec![0], |chunk| chunk.palette().iter().map(flags).collect()) {
                table if table.iter().all(|&flags| flags == table[0]) => {
                    [SOLID, WALL, LAMP].map(|mask| [u16::from(table[0] >> mask & 1).wrapping_neg(); LAYER])
                }
                table => chunk.map_or([[0; LAYER]; 3], |chunk| chunk.rows(&table)),
            });
        Self { y, chunks, masks }
    }

    fn layer(&self, mask: usize, y: usize) -> Fine {
        let mut layer = [0; 32];
        for (rows, [west, east]) in layer.as_chunks_mut::<SIDE>().0.iter_mut().zip(self.masks.as_chunks().0) {
            let [west, east] = [west, east].map(|masks| &masks[mask].as_chunks::<SIDE>().0[y]);
            *rows = std::array::from_fn(|z| u32::from(west[z]) | u32::from(east[z]) << SIDE);
        }
        layer
    }

    fn block(&self, x: usize, y: i32, z: usize) -> BlockId {
        self.chunks[x / SIDE + z / SIDE * 2].map_or(BlockId::AIR, |chunk| chunk.get(IVec3::new(x as i32, y, z as i32)))
    }

    /// Fills the parent's 16 layers, and marks their solid cells. `above` has the children's solid cells in the layer
    /// over the top one, and gets those of the bottom one.
    fn sample(
        &self,
        choice: &Choice,
        bulks: &[Bulk],
        above: &mut Fine,
        cells: &mut [[BlockId; LAYER]],
        solid: &mut [Coarse],
    ) {
        self.copy_chosen(choice, cells);
        let chosen = |layer: &Fine| any(&std::array::from_fn(|z| layer[z] & choice.cells[z]));
        for y in (0..SIDE).rev() {
            let ([solids, walls, lamps], height) =
                ([SOLID, WALL, LAMP].map(|mask| self.layer(mask, y)), CHUNK_SIDE * self.y + y as i32);
            let surfaces = exposed(&solids, &std::mem::replace(above, solids));
            let (solid, cells) = (&mut solid[y], &mut cells[y]);
            *solid = chosen(&solids);
            let (is_surface, is_wall) = (chosen(&surfaces), chosen(&walls));
            let (has_surface, has_walls, has_lamp) = (any(&surfaces), at_least_two(&walls), any(&lamps));
            for z in 0..SIDE {
                let from = |layer: &Fine, x: usize| {
                    let mut children = (0..4).map(|step| child_cell(x, z, choice.children[z][x] ^ step));
                    children.find(|&(x, z)| layer[z] >> x & 1 == 1).map(|(x, z)| self.block(x, height, z))
                };
                let (hidden, open) = (solid[z] & !is_surface[z] & has_surface[z], has_walls[z] & !is_wall[z]);
                for x in set_bits(hidden | open).map(|bit| bit / 2).filter(|&x| height <= choice.closes_up_to[z][x]) {
                    let block = from(&surfaces, x).or_else(|| from(&walls, x)).unwrap_or_default();
                    solid[z] |= u32::from(bulks[block.index()] == Bulk::Solid) << (2 * x);
                    cells[SIDE * z + x] = block;
                }
                for x in set_bits(has_lamp[z]).map(|bit| bit / 2) {
                    let cell = &mut cells[SIDE * z + x];
                    *cell = from(&lamps, x).filter(|_| bulks[cell.index()] == Bulk::None).unwrap_or(*cell);
                }
            }
        }
    }

    fn copy_chosen(&self, choice: &Choice, cells: &mut [[BlockId; LAYER]]) {
        const HALF: usize = SIDE / 2;
        for (quarter, chunk) in self.chunks.iter().enumerate().filter_map(|(quarter, chunk)| Some((quarter, (*chunk)?)))
        {
            let (blocks, west, north) = (chunk.blocks(), quarter % 2 * HALF, quarter / 2 * HALF);
            let sources: [[u8; HALF]; HALF] = std::array::from_fn(|z| {
                std::array::from_fn(|x| child_cell(x, z, choice.children[north + z][west + x]))
                    .map(|(x, z)| (x + SIDE * z) as u8)
            });
            for (cells, blocks) in cells.iter_mut().zip(blocks.as_chunks::<LAYER>().0) {
                for (z, sources) in sources.iter().enumerate() {
                    cells[SIDE * (north + z) + west..][..HALF]
                        .copy_from_slice(&sources.map(|source| blocks[usize::from(source)]));
                }
            }
        }
    }

    /// A child of air has no biomes, and takes a sibling's.
    fn biomes(&self) -> Option<[BiomeId; 64]> {
        let chunks = self.chunks.map(|chunk| chunk.filter(|chunk| chunk.has_biomes()));
        let any = chunks.into_iter().flatten().next()?;
        Some(std::array::from_fn(|index| {
            let (x, y, z) = (index % 4, index / 16, index / 4 % 4);
            let cube = IVec3::new(2 * x as i32 + z as i32 % 2, y as i32, 2 * z as i32 + x as i32 % 2);
            chunks[x / 2 + z / 2 * 2].unwrap_or(any).biome(cube * Chunk::BIOME_SIDE)
        }))
    }
}

/// The solid cells that are open above, or on a side that is known.
fn exposed(solid: &Fine, above: &Fine) -> Fine {
    std::array::from_fn(|z| {
        let beside =
            (solid[z] << 1 | 1) & (solid[z] >> 1 | 1 << 31) & solid[z.saturating_sub(1)] & solid[(z + 1).min(31)];
        solid[z] & !(beside & above[z])
    })
}

fn any(layer: &Fine) -> Coarse {
    std::array::from_fn(|z| layer[2 * z] | layer[2 * z + 1]).map(|row| (row | row >> 1) & EVEN)
}

fn at_least_two(layer: &Fine) -> Coarse {
    std::array::from_fn(|z| {
        let (either, both) = (layer[2 * z] | layer[2 * z + 1], layer[2 * z] & layer[2 * z + 1]);
        (both | both >> 1 | either & either >> 1) & EVEN
    })
}
