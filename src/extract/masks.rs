//! A bit for each cell, so that sixteen faces are tested at a time.

use super::{Surroundings, uniform_class};
use crate::geom::Face;
use crate::registry::{Class, Looks};
use crate::world::Chunk;

/// Row `16 y + z` has a bit for each x.
pub type Rows = [u16; 256];
/// A neighbour's nearest layer: a row for each step along the face's second tangent, a bit for each along its first.
type Border = [u16; 16];

pub struct Masks {
    cubes: Rows,
    /// Blocks that are neither plain cubes nor empty.
    pub others: Rows,
    /// The neighbours' cubes and others.
    borders: [[Border; 2]; 6],
}

impl Masks {
    pub fn new(looks: &Looks, around: &Surroundings) -> Self {
        let mut classes = [0; Chunk::VOLUME];
        with_classes(looks, &around.centre, |table| around.centre.unpack(table, &mut classes));
        let rows = |class| std::array::from_fn(|row| pack_row(&classes.as_chunks().0[row], class));
        let borders = Face::ALL.map(|face| match &around.neighbours[face.index()] {
            Some(chunk) => border(looks, chunk, face),
            None => [[0; 16]; 2],
        });
        Self { cubes: rows(Class::Cube), others: rows(Class::Other), borders }
    }

    /// The cubes with no cube on this side, and the cubes with another model there, which may yet hide the face.
    pub fn exposed_cubes(&self, face: Face) -> [Rows; 2] {
        let [cube_border, other_border] = &self.borders[face.index()];
        let (cubes, others) = (beside(&self.cubes, cube_border, face), beside(&self.others, other_border, face));
        [
            std::array::from_fn(|row| self.cubes[row] & !cubes[row]),
            std::array::from_fn(|row| self.cubes[row] & others[row]),
        ]
    }
}

pub fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Calls `read` with the class of each palette entry.
fn with_classes<T>(looks: &Looks, chunk: &Chunk, read: impl FnOnce(&[u8]) -> T) -> T {
    read(&chunk.palette().iter().map(|&block| looks.class(block) as u8).collect::<Vec<_>>())
}

/// A bit for each of sixteen cells that is of the class.
#[inline]
fn pack_row(classes: &[u8; 16], class: Class) -> u16 {
    // The multiplication gathers the low bit of each byte into the top byte.
    let pack = |half: &[u8; 8]| {
        let bits = u64::from_le_bytes(*half) >> (class as u8).ilog2() & 0x0101_0101_0101_0101;
        (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
    };
    let halves = classes.as_chunks().0;
    pack(&halves[0]) | pack(&halves[1]) << 8
}

/// The cubes and others in the layer that touches us of the neighbour on this side.
fn border(looks: &Looks, chunk: &Chunk, face: Face) -> [Border; 2] {
    if let Some(only) = uniform_class(looks, chunk) {
        return [Class::Cube, Class::Other].map(|class| [if class == only { u16::MAX } else { 0 }; 16]);
    }
    const STRIDES: [usize; 3] = [1, 256, 16];
    let start = if face.is_positive() { 0 } else { 15 * STRIDES[face.axis()] };
    let [across, up] = face.tangents().map(|axis| STRIDES[axis]);
    let layer: [[u8; 16]; 16] = with_classes(looks, chunk, |table| {
        std::array::from_fn(|v| std::array::from_fn(|u| table[chunk.entry(start + u * across + v * up)]))
    });
    [Class::Cube, Class::Other].map(|class| layer.each_ref().map(|row| pack_row(row, class)))
}

/// For each cell, the bit of its neighbour on one side.
fn beside(rows: &Rows, border: &Border, face: Face) -> Rows {
    let edge = |row: usize| border[row / 16] >> (row % 16) & 1;
    match face {
        Face::West => std::array::from_fn(|row| rows[row] << 1 | edge(row)),
        Face::East => std::array::from_fn(|row| rows[row] >> 1 | edge(row) << 15),
        Face::Down => std::array::from_fn(|row| if row < 16 { border[row] } else { rows[row - 16] }),
        Face::Up => std::array::from_fn(|row| if row >= 240 { border[row - 240] } else { rows[row + 16] }),
        Face::North => std::array::from_fn(|row| if row % 16 == 0 { border[row / 16] } else { rows[row - 1] }),
        Face::South => std::array::from_fn(|row| if row % 16 == 15 { border[row / 16] } else { rows[row + 1] }),
    }
}
