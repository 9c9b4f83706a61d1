//! Greedy merging of the like faces that look one way.

use glam::IVec3;

use super::{Placed, pack_cell};
use crate::geom::Face;
use crate::layout::{Instance, SHAPE_HEIGHT, SHAPE_WIDTH};

/// Sixteen planes of faces, indexed by plane, then along the second tangent, then along the first.
#[derive(Default)]
pub struct Sheets {
    planes_in_use: u16,
    present: [[u16; 16]; 16],
    /// Stale wherever `present` is clear.
    faces: [[[Placed; 16]; 16]; 16],
}

impl Sheets {
    #[inline]
    pub fn add(&mut self, face: Face, cell: IVec3, placed: Placed) {
        let [u, v] = face.tangents();
        let [plane, u, v] = [face.axis(), u, v].map(|axis| cell[axis] as usize % 16);
        self.planes_in_use |= 1 << plane;
        self.present[plane][v] |= 1 << u;
        self.faces[plane][v][u] = placed;
    }

    /// Empties the planes. Faces are only seen from in front, so one order is front to back for every eye.
    pub fn merge_into(&mut self, face: Face, instances: &mut Vec<Placed>) {
        let in_use = std::mem::take(&mut self.planes_in_use);
        let [normal, across, up] =
            [face.axis(), face.tangents()[0], face.tangents()[1]].map(|axis| pack_cell(IVec3::AXES[axis]));
        let planes = (0..16).map(|step| if face.is_positive() { 15 - step } else { step });
        for plane in planes.filter(|plane| in_use >> plane & 1 == 1) {
            let (present, faces) = (&mut self.present[plane], &self.faces[plane]);
            for v in 0..16 {
                while present[v] != 0 {
                    let u = present[v].trailing_zeros() as usize;
                    let first = faces[v][u];
                    let unbroken = (present[v] >> u).trailing_ones() as usize;
                    let width = faces[v][u..u + unbroken].iter().take_while(|&&next| next == first).count();
                    let span = u16::MAX >> (16 - width) << u;
                    let continues = |&row: &usize| {
                        present[row] & span == span && faces[row][u..u + width].iter().all(|&next| next == first)
                    };
                    let height = 1 + (v + 1..16).take_while(continues).count();
                    present[v..v + height].iter_mut().for_each(|row| *row &= !span);

                    let cell = plane as u32 * normal + u as u32 * across + v as u32 * up;
                    let size = SHAPE_WIDTH.put(width as u32 - 1) | SHAPE_HEIGHT.put(height as u32 - 1);
                    let instance = Instance { shape: first.instance.shape | cell | size, ..first.instance };
                    instances.push(Placed { instance, ..first });
                }
            }
        }
    }
}
