//! Sky light and coloured block light, as a pure function of the blocks around a chunk.
//!
//! Light has 15 levels and loses one with each step, so only the 26 neighbours can light a chunk, given where the
//! sun ends in their columns. Nothing is stored between chunks or frames: after any edits, and in any order of
//! loading, the light is what a fresh world would have. It is fast enough because a level spreads along a whole row
//! of 48 cells in a few operations on one word.

mod heights;
mod query;
mod spread;
#[cfg(test)]
mod tests;

pub use heights::Heights;
pub use query::{Light, columns_around, neighbourhood};

use std::sync::Arc;

use glam::IVec3;

use crate::geom::Face;
use crate::registry::{Glow, Looks, MAX_LIGHT};
use crate::world::{Chunk, ChunkOptics, Rows, set_bits};
use spread::{SPAN, Spreader};

/// A chunk with one more cell on every side.
const PADDED: usize = 18;

/// In a cell that is wider than this many blocks, a lamp is dimmed, or it would light more ground than it does nearby.
const LAMP_WIDTH: f32 = 8.0;

/// The 27 chunks around one, `None` for air, in the order of [`Bounds::cells`](crate::Bounds::cells).
pub type Neighbourhood = [Option<Arc<Chunk>>; 27];

/// A hash of the light near each side of a chunk. While it stays the same, so does the light beyond that side.
pub type Seams = [u64; 6];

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
    /// `heights` are of the nine columns, x varying fastest, and cells are `width` blocks wide.
    ///
    /// Sky light takes no notice of that width: the gaps that let it under a wood are as near in a coarse level.
    pub fn compute(
        &mut self,
        looks: &Looks,
        at: IVec3,
        width: u32,
        chunks: &Neighbourhood,
        heights: &[Arc<Heights>; 9],
    ) {
        let optics = chunks.each_ref().map(|chunk| chunk.as_ref().map(|chunk| chunk.optics(looks)));
        for (y, layer) in (15..).zip(&mut self.kinds) {
            let (solid, occluding) =
                (join(&optics, |chunk| &chunk.solid, y), join(&optics, |chunk| &chunk.occluding, y));
            for (z, kinds) in (15..).zip(layer) {
                for (x, kinds) in (15..).step_by(6).zip(kinds.as_chunks_mut::<6>().0) {
                    let bytes = spread_bits(solid[z] >> x) * u64::from(SOLID)
                        + spread_bits(occluding[z] >> x) * u64::from(OCCLUDES);
                    kinds.copy_from_slice(&bytes.to_le_bytes()[..6]);
                }
            }
        }
        self.cells.as_flattened_mut().as_flattened_mut().fill(0);
        let Self { cells, spreader, .. } = self;
        let mut is_prepared = false;
        let mut prepare = |spreader: &mut Spreader| {
            if !std::mem::replace(&mut is_prepared, true) {
                (0..SPAN).for_each(|y| spreader.stopping[y] = join(&optics, |chunk| &chunk.stopping, y));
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
            let share = (LAMP_WIDTH / width as f32).min(1.0).sqrt();
            let colour = alike[0].0.colour.map(|root| (f32::from(root) * share) as usize);
            let dimmed = |level: usize| colour.map(|root| (root * level / usize::from(MAX_LIGHT)) as u8);
            let by_level: [_; MAX_LIGHT as usize + 1] = std::array::from_fn(dimmed);
            spreader.spread_lamps(alike, width, |level, y, z, bits| {
                paint(cells, y, z, bits, |cell| brightest(cell, by_level[usize::from(level)]))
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
        // Two cells at a time, and a row apart from the next, so that few multiplications wait for another.
        let mix = |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let pair = |cells: &[u32]| u64::from(cells[0]) | u64::from(cells[1]) << 32;
        let hash = |row: &[u32; PADDED]| row.as_chunks::<2>().0.iter().map(|cells| pair(cells)).fold(0, mix);
        let mut seams = Seams::default();
        for (y, layer) in self.cells.iter().enumerate() {
            for (z, row) in layer.iter().enumerate() {
                let mut add = |face: Face, value| seams[face.index()] = mix(seams[face.index()], value);
                add(Face::West, pair(row));
                add(Face::East, pair(&row[PADDED - 2..]));
                for (at, [low, high]) in [(y, [Face::Down, Face::Up]), (z, [Face::North, Face::South])] {
                    if !(2..PADDED - 2).contains(&at) {
                        add(if at < 2 { low } else { high }, hash(row));
                    }
                }
            }
        }
        seams
    }
}

/// One layer of a mask over the whole neighbourhood: for each z, a bit for each x.
#[inline]
fn join(optics: &[Option<&ChunkOptics>; 27], rows: impl Fn(&ChunkOptics) -> &Rows, y: usize) -> [u64; SPAN] {
    let mut layer = [0; SPAN];
    for (index, chunk) in optics[y / 16 * 9..][..9].iter().enumerate() {
        if let Some(chunk) = chunk {
            for (row, &bits) in layer[index / 3 * 16..][..16].iter_mut().zip(&rows(chunk)[y % 16 * 16..][..16]) {
                *row |= u64::from(bits) << (index % 3 * 16);
            }
        }
    }
    layer
}

/// The low six bits, each as a byte.
fn spread_bits(bits: u64) -> u64 {
    ((bits & 0x3f) * 0x0008_1020_4081) & 0x0101_0101_0101
}

/// Each channel of block light at the greater of a cell's and another.
fn brightest(cell: u32, [red, green, blue]: [u8; 3]) -> u32 {
    let [r, g, b, sky] = cell.to_le_bytes();
    u32::from_le_bytes([r.max(red), g.max(green), b.max(blue), sky])
}

/// Changes the cells of a row of the neighbourhood that lie in the padded chunk.
#[inline]
fn paint(cells: &mut [[[u32; PADDED]; PADDED]; PADDED], y: usize, z: usize, bits: u64, change: impl Fn(u32) -> u32) {
    const ALL: u64 = (1 << PADDED) - 1;
    let row = &mut cells[y - 15][z - 15];
    match bits >> 15 & ALL {
        ALL => row.iter_mut().for_each(|cell| *cell = change(*cell)),
        some => set_bits(some).for_each(|x| row[x] = change(row[x])),
    }
}
