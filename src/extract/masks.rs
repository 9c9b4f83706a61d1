//! A bit for each cell, so that sixteen faces are tested at a time.

use super::{Surroundings, uniform_class};
use crate::geom::Face;
use crate::registry::{Class, Looks};
use crate::world::{Chunk, Rows, pack_row};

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
        let [cubes, others] = with_classes(looks, &around.centre, |table| around.centre.rows(table));
        let borders = Face::ALL.map(|face| match around.neighbour(face) {
            Some(chunk) => border(looks, chunk, face),
            None => [[0; 16]; 2],
        });
        Self { cubes, others, borders }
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

/// Calls `read` with the class of each palette entry.
fn with_classes<T>(looks: &Looks, chunk: &Chunk, read: impl FnOnce(&[u8]) -> T) -> T {
    read(&chunk.palette().iter().map(|&block| looks.class(block) as u8).collect::<Vec<_>>())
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
    [0, 1].map(|bit| layer.each_ref().map(|row| pack_row(row, bit)))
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
