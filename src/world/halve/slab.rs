//! Halves the chunks at one height: copies the chosen cells, and mends what that loses.

use glam::IVec3;

use super::choice::Choice;
use super::{Coarse, EVEN, Fine, LAYER, SIDE, child_cell};
use crate::geom::CHUNK_SIDE;
use crate::registry::{BiomeId, BlockId, Bulk};
use crate::world::{Chunk, Rows, set_bits};

// The masks of a slab.
const SOLID: usize = 0;
pub const WALL: usize = 1;
const LAMP: usize = 2;
pub const DRAWN: usize = 3;

/// The four children's chunks at one height.
pub struct Slab<'a> {
    pub y: i32,
    chunks: [Option<&'a Chunk>; 4],
    masks: [[Rows; 4]; 4],
}

impl<'a> Slab<'a> {
    pub fn new(y: i32, chunks: [Option<&'a Chunk>; 4], bulks: &[Bulk]) -> Self {
        let flags = |block: &BlockId| match bulks[block.index()] {
            Bulk::Solid => 1 << SOLID | 1 << WALL | 1 << DRAWN,
            Bulk::Wall => 1 << WALL | 1 << DRAWN,
            Bulk::Lamp => 1 << LAMP,
            Bulk::Loose | Bulk::Fluid => 1 << DRAWN,
            Bulk::None => 0,
        };
        let masks =
            chunks.map(|chunk| match chunk.map_or(vec![0], |chunk| chunk.palette().iter().map(flags).collect()) {
                table if table.iter().all(|&flags| flags == table[0]) => {
                    [SOLID, WALL, LAMP, DRAWN].map(|mask| [u16::from(table[0] >> mask & 1).wrapping_neg(); LAYER])
                }
                table => chunk.map_or([[0; LAYER]; 4], |chunk| chunk.rows(&table)),
            });
        Self { y, chunks, masks }
    }

    pub fn layer(&self, mask: usize, y: usize) -> Fine {
        let mut layer = [0; 32];
        for (rows, [west, east]) in layer.as_chunks_mut::<SIDE>().0.iter_mut().zip(self.masks.as_chunks().0) {
            let [west, east] = [west, east].map(|masks| &masks[mask].as_chunks::<SIDE>().0[y]);
            *rows = std::array::from_fn(|z| u32::from(west[z]) | u32::from(east[z]) << SIDE);
        }
        layer
    }

    pub fn block(&self, x: usize, y: i32, z: usize) -> BlockId {
        self.chunks[x / SIDE + z / SIDE * 2].map_or(BlockId::AIR, |chunk| chunk.get(IVec3::new(x as i32, y, z as i32)))
    }

    /// Fills the parent's 16 layers, and marks their solid cells. `above` has the children's solid cells in the layer
    /// over the top one, and gets those of the bottom one.
    pub fn sample(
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
    pub fn biomes(&self) -> Option<[BiomeId; 64]> {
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
