//! Greedy merging of the like faces that look one way.

use glam::IVec3;

use super::{Placed, join_rows, pack_cell};
use crate::geom::Face;
use crate::layout::{Instance, SHAPE_HEIGHT, SHAPE_WIDTH};
use crate::world::{Chunk, Rows, set_bits};

/// Faces that differ by more than their block, each at its cell's index.
pub struct Sheets {
    present: Rows,
    /// Stale wherever `present` is clear.
    faces: [Placed; Chunk::VOLUME],
}

impl Default for Sheets {
    fn default() -> Self {
        Self { present: [0; 256], faces: [Placed::default(); Chunk::VOLUME] }
    }
}

impl Sheets {
    #[inline]
    pub fn add(&mut self, cell: IVec3, placed: Placed) {
        let index = Chunk::index(cell);
        self.present[index / 16] |= 1 << (index % 16);
        self.faces[index] = placed;
    }

    /// Merges and forgets the faces.
    pub fn merge_into(&mut self, face: Face, instances: &mut Vec<Placed>) {
        merge(face, &self.present, &self.faces, |placed| placed, instances);
        self.present = [0; 256];
    }
}

/// Merges the faces of the `present` cells, wherever their keys are equal.
///
/// Faces are only seen from in front, so one order of the planes is front to back for every eye.
pub fn merge<Key: Copy + PartialEq>(
    face: Face,
    present: &Rows,
    keys: &[Key; Chunk::VOLUME],
    place: impl Fn(Key) -> Placed,
    instances: &mut Vec<Placed>,
) {
    let axes = [face.axis(), face.tangents()[0], face.tangents()[1]];
    let [normal, across, up] = axes.map(|axis| pack_cell(IVec3::AXES[axis]));
    let [normal_step, across_step, up_step] = axes.map(|axis| Chunk::index(IVec3::AXES[axis]));
    let key = |index: usize| keys[index % Chunk::VOLUME];
    let mut planes = planes(face, present);
    for plane in (0..16).map(|step| if face.is_positive() { 15 - step } else { step }) {
        let rows = &mut planes[plane];
        let mut rows_left = rows.iter().rev().fold(0u32, |bits, &row| bits << 1 | u32::from(row != 0));
        while rows_left != 0 {
            let v = rows_left.trailing_zeros() as usize % 16;
            let u = rows[v].trailing_zeros() as usize;
            let index = plane * normal_step + u * across_step + v * up_step;
            let first = key(index);
            let unbroken = (rows[v] >> u).trailing_ones() as usize;
            let width = 1 + (1..unbroken).take_while(|step| key(index + step * across_step) == first).count();
            let span = u16::MAX >> (16 - width) << u;
            let mut height = 0;
            loop {
                let row = (v + height) % 16;
                rows[row] &= !span;
                rows_left &= !(u32::from(rows[row] == 0) << row);
                height += 1;
                let is_alike = |step| key(index + step * across_step + height * up_step) == first;
                if rows.get(row + 1).is_none_or(|next| next & span != span) || !(0..width).all(is_alike) {
                    break;
                }
            }

            let placed = place(first);
            let cell = plane as u32 * normal + u as u32 * across + v as u32 * up;
            let size = SHAPE_WIDTH.put(width as u32 - 1) | SHAPE_HEIGHT.put(height as u32 - 1);
            let instance = Instance { shape: placed.instance.shape | cell | size, ..placed.instance };
            instances.push(Placed { instance, ..placed });
        }
    }
}

/// The cells by plane, then along the face's second tangent, with a bit for each along its first.
fn planes(face: Face, cells: &Rows) -> [[u16; 16]; 16] {
    let mut planes = [[0; 16]; 16];
    for (y, layer) in cells.as_chunks::<16>().0.iter().enumerate().filter(|(_, layer)| **layer != [0; 16]) {
        match face.axis() {
            0 => {
                for (quarter, rows) in layer.as_chunks::<4>().0.iter().enumerate() {
                    set_bits(join_rows(rows)).for_each(|bit| planes[bit % 16][y] |= 1 << (4 * quarter + bit / 16));
                }
            }
            1 => planes[y] = *layer,
            _ => (0..16).for_each(|z| planes[z][y] = layer[z]),
        }
    }
    planes
}
