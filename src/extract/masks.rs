//! A bit for each cell, so that sixteen faces are tested at a time.

use super::{Surroundings, uniform_class};
use crate::geom::Face;
use crate::registry::{Class, Looks};
use crate::world::{Chunk, Rows};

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
        let [cubes, others] = around.centre.rows(&classes(looks, &around.centre));
        let borders = Face::ALL.map(|face| match around.neighbour(face) {
            Some(chunk) => border(looks, chunk, face),
            None => [[0; 16]; 2],
        });
        Self { cubes, others, borders }
    }

    /// The cubes with no cube on this side, and the cubes with another model there, which may yet hide the face.
    pub fn exposed_cubes(&self, face: Face) -> [Rows; 2] {
        let [cube_border, other_border] = &self.borders[face.index()];
        let (mut exposed, mut by_a_model) =
            (beside(&self.cubes, cube_border, face), beside(&self.others, other_border, face));
        for row in 0..256 {
            exposed[row] = self.cubes[row] & !exposed[row];
            by_a_model[row] &= self.cubes[row];
        }
        [exposed, by_a_model]
    }
}

/// The class of each palette entry.
fn classes(looks: &Looks, chunk: &Chunk) -> Vec<u8> {
    chunk.palette().iter().map(|&block| looks.class(block) as u8).collect()
}

/// The cubes and others in the layer that touches us of the neighbour on this side.
fn border(looks: &Looks, chunk: &Chunk, face: Face) -> [Border; 2] {
    if let Some(only) = uniform_class(looks, chunk) {
        return [Class::Cube, Class::Other].map(|class| [if class == only { u16::MAX } else { 0 }; 16]);
    }
    const STRIDES: [usize; 3] = [1, 256, 16];
    let start = if face.is_positive() { 0 } else { 15 * STRIDES[face.axis()] };
    let [across, up] = face.tangents().map(|axis| STRIDES[axis]);
    let classes = classes(looks, chunk);
    let (mut cubes, mut others) = ([0; 16], [0; 16]);
    for (v, (cubes, others)) in cubes.iter_mut().zip(&mut others).enumerate() {
        for u in 0..16 {
            let class = classes[chunk.entry(start + u * across + v * up)];
            *cubes |= u16::from(class == Class::Cube as u8) << u;
            *others |= u16::from(class == Class::Other as u8) << u;
        }
    }
    [cubes, others]
}

/// For each cell, the bit of its neighbour on one side.
fn beside(rows: &Rows, border: &Border, face: Face) -> Rows {
    let mut moved = [0; 256];
    let (layers, moved_layers) = (rows.as_chunks::<16>().0, moved.as_chunks_mut::<16>().0);
    for (y, (layer, moved)) in layers.iter().zip(moved_layers).enumerate() {
        match face {
            Face::West => (0..16).for_each(|z| moved[z] = layer[z] << 1 | border[y] >> z & 1),
            Face::East => (0..16).for_each(|z| moved[z] = layer[z] >> 1 | border[y] >> z << 15),
            Face::Down => *moved = *layers.get(y.wrapping_sub(1)).unwrap_or(border),
            Face::Up => *moved = *layers.get(y + 1).unwrap_or(border),
            Face::North => {
                moved[1..].copy_from_slice(&layer[..15]);
                moved[0] = border[y];
            }
            Face::South => {
                moved[..15].copy_from_slice(&layer[1..]);
                moved[15] = border[y];
            }
        }
    }
    moved
}
