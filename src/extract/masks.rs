//! A bit for each cell, so that sixteen faces are tested at a time.

use super::Surroundings;
use crate::geom::Face;
use crate::registry::Looks;
use crate::world::{Chunk, Rows};

/// A neighbour's nearest layer: a row for each step along the face's second tangent, a bit for each along its first.
type Border = [u16; 16];

pub struct Masks<'a> {
    cubes: &'a Rows,
    /// Blocks that are neither plain cubes nor empty.
    pub others: &'a Rows,
    /// The neighbours' cubes and others.
    borders: [[Border; 2]; 6],
}

impl<'a> Masks<'a> {
    pub fn new(looks: &Looks, around: &'a Surroundings) -> Self {
        let [cubes, others] = around.centre.classes(looks).each();
        let borders = Face::ALL.map(|face| match around.neighbour(face) {
            Some(chunk) => border(looks, chunk, face),
            None => [[0; 16]; 2],
        });
        Self { cubes, others, borders }
    }

    pub fn has_others(&self) -> bool {
        *self.others != [0; 256]
    }

    /// The cubes with no cube on this side.
    pub fn exposed_cubes(&self, face: Face) -> Rows {
        let mut exposed = beside(self.cubes, &self.borders[face.index()][0], face);
        exposed.iter_mut().zip(self.cubes).for_each(|(covered, cubes)| *covered = cubes & !*covered);
        exposed
    }

    /// The cubes with another model on this side, which may yet hide their face.
    pub fn cubes_beside_others(&self, face: Face) -> Option<Rows> {
        let border = &self.borders[face.index()][1];
        (self.has_others() || *border != [0; 16]).then(|| {
            let mut found = beside(self.others, border, face);
            found.iter_mut().zip(self.cubes).for_each(|(others, cubes)| *others &= cubes);
            found
        })
    }
}

/// The cubes and others in the layer that touches us of the neighbour on this side.
fn border(looks: &Looks, chunk: &Chunk, face: Face) -> [Border; 2] {
    let mut layer = [[0; 16]; 2];
    let at = if face.is_positive() { 0 } else { 15 };
    for (layer, rows) in layer.iter_mut().zip(chunk.classes(looks).each()) {
        for (v, row) in layer.iter_mut().enumerate() {
            *row = match face.axis() {
                0 => rows[16 * v..][..16].iter().rev().fold(0, |bits, row| bits << 1 | row >> at & 1),
                1 => rows[16 * at + v],
                _ => rows[16 * v + at],
            };
        }
    }
    layer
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
