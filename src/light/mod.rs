//! Sky light and coloured block light, as a pure function of the blocks around a chunk.
//!
//! Light has 15 levels and loses one with each step, so only the 26 neighbours can light a chunk, given where the
//! sun ends in their columns. Nothing is stored between chunks or frames: after any edits, and in any order of
//! loading, the light is what a fresh world would have. It is fast enough because a level spreads along a whole row
//! of 48 cells in a few operations on one word.

mod heights;
mod spread;
#[cfg(test)]
mod tests;

pub use heights::Heights;

use std::sync::Arc;

use glam::IVec3;

use crate::geom::Face;
use crate::registry::{Glow, Looks, MAX_LIGHT};
use crate::world::{Chunk, ChunkOptics, Rows, set_bits};
use spread::{SPAN, Spreader};

/// A chunk with one more cell on every side.
const PADDED: usize = 18;

/// The 27 chunks around one, `None` for air, in the order of [`Bounds::cells`](crate::Bounds::cells).
pub type Neighbourhood = [Option<Arc<Chunk>>; 27];

/// A hash of the light near each side of a chunk. While it stays the same, so does the light beyond that side.
pub type Seams = [u32; 6];

/// What a cell is: bits of [`Volume::kind`].
pub const SOLID: u8 = 1;
pub const OCCLUDES: u8 = 2;

/// The light in a chunk and the cells around it.
#[derive(Default)]
pub struct Volume {
    /// By y, z and x, each from -1.
    cells: [[[u32; PADDED]; PADDED]; PADDED],
    kinds: [[[u8; PADDED]; PADDED]; PADDED],
    spreader: Spreader,
}

impl Volume {
    /// `heights` are of the nine columns, x varying fastest.
    pub fn compute(&mut self, looks: &Looks, at: IVec3, chunks: &Neighbourhood, heights: &[Arc<Heights>; 9]) {
        let optics = chunks.each_ref().map(|chunk| chunk.as_ref().map(|chunk| chunk.optics(looks)));
        let row = |rows: fn(&ChunkOptics) -> &Rows, y: usize, z: usize| {
            let part = |x: usize| {
                optics[x + z / 16 * 3 + y / 16 * 9].map_or(0, |chunk| u64::from(rows(chunk)[y % 16 * 16 + z % 16]))
            };
            part(0) | part(1) << 16 | part(2) << 32
        };
        for (index, kinds) in self.kinds.as_flattened_mut().iter_mut().enumerate() {
            let (y, z) = (index / PADDED + 15, index % PADDED + 15);
            let (solid, occluding) = (row(|chunk| &chunk.solid, y, z) >> 15, row(|chunk| &chunk.occluding, y, z) >> 15);
            for (start, kinds) in (0..).step_by(6).zip(kinds.as_chunks_mut::<6>().0) {
                let bytes = spread_bits(solid >> start) * u64::from(SOLID)
                    + spread_bits(occluding >> start) * u64::from(OCCLUDES);
                kinds.copy_from_slice(&bytes.to_le_bytes()[..6]);
            }
        }
        self.cells = Default::default();
        let Self { cells, spreader, .. } = self;
        let mut is_prepared = false;
        let mut prepare = |spreader: &mut Spreader| {
            if !std::mem::replace(&mut is_prepared, true) {
                spreader.set_stopping(|y, z| row(|chunk| &chunk.stopping, y, z));
            }
        };

        let bottom = (i64::from(at.y) - 1) * 16;
        if heights.iter().any(|column| i64::from(column.lowest) < bottom + SPAN as i64) {
            prepare(spreader);
            spreader.spread_sun(heights, bottom, |level, y, z, bits| {
                paint(cells, y, z, bits, |cell| cell | (17 * u32::from(level)) << 24)
            });
        }

        let mut lamps: Vec<(Glow, usize, &Rows)> = Vec::new();
        for (index, chunk) in optics.iter().enumerate().filter_map(|(index, chunk)| Some((index, (*chunk)?))) {
            lamps.extend(chunk.glowing.iter().map(|(glow, rows)| (*glow, index, rows)));
        }
        lamps.sort_unstable_by_key(|(glow, ..)| glow.colour);
        for alike in lamps.chunk_by(|a, b| a.0.colour == b.0.colour) {
            prepare(spreader);
            spreader.spread_lamps(alike, |level, y, z, bits| {
                let light =
                    alike[0].0.colour.map(|root| (u32::from(root) * u32::from(level) / u32::from(MAX_LIGHT)) as u8);
                paint(cells, y, z, bits, |cell| brightest(cell, light));
            });
        }
    }

    /// What a step along each axis adds to a place.
    pub const STRIDES: IVec3 = IVec3::new(1, (PADDED * PADDED) as i32, PADDED as i32);

    /// The place of a cell from -1 to 16 on each axis.
    pub fn place(cell: IVec3) -> i32 {
        (cell + 1).dot(Self::STRIDES)
    }

    /// Bytes: the square roots of red, green and blue block light, then of sky light.
    #[inline]
    pub fn light(&self, place: i32) -> u32 {
        self.cells.as_flattened().as_flattened()[place as usize]
    }

    #[inline]
    pub fn kind(&self, place: i32) -> u8 {
        self.kinds.as_flattened().as_flattened()[place as usize]
    }

    pub fn seams(&self) -> Seams {
        let mix = |hash: u32, value: u32| (hash ^ value).wrapping_mul(0x9e37_79b1).rotate_left(13);
        Face::ALL.map(|face| {
            let layers = if face.is_positive() { [PADDED - 2, PADDED - 1] } else { [0, 1] };
            // A hash for each row, so that the multiplications do not wait for each other.
            let mut hashes = [0; PADDED];
            for (a, b) in (0..PADDED).flat_map(|a| layers.map(|layer| (a, layer))) {
                let row = match face.axis() {
                    0 => std::array::from_fn(|z| self.cells[a][z][b]),
                    1 => self.cells[b][a],
                    _ => self.cells[a][b],
                };
                hashes = std::array::from_fn(|index| mix(hashes[index], row[index]));
            }
            hashes.into_iter().fold(0, mix)
        })
    }
}

/// The low six bits, each as a byte.
fn spread_bits(bits: u64) -> u64 {
    ((bits & 0x3f) * 0x0008_1020_4081) & 0x0101_0101_0101
}

/// Each channel of block light at the greater of a cell's and another.
pub fn brightest(cell: u32, [red, green, blue]: [u8; 3]) -> u32 {
    let [r, g, b, sky] = cell.to_le_bytes();
    u32::from_le_bytes([r.max(red), g.max(green), b.max(blue), sky])
}

/// Changes the cells of a row of the neighbourhood that lie in the padded chunk.
#[inline]
fn paint(cells: &mut [[[u32; PADDED]; PADDED]; PADDED], y: usize, z: usize, bits: u64, change: impl Fn(u32) -> u32) {
    const ALL: u64 = (1 << PADDED) - 1;
    let row = &mut cells[y - 15][z - 15];
    match bits >> 15 & ALL {
        ALL => *row = row.map(change),
        some => set_bits(some).for_each(|x| row[x] = change(row[x])),
    }
}
