//! The surface of a union of boxes.
//!
//! The planes of all the boxes' sides cut space into a grid, each of whose cells is wholly inside or outside. Faces and
//! edges are read from that grid, so nothing is left where boxes touch or overlap.

use glam::{IVec3, Vec3};

use crate::error::{Result, ensure};
use crate::geom::Bounds;

const MOST_CELLS: u64 = 1 << 20;
/// A flat box is made so thick, in blocks, so that it has an inside.
const LEAST_THICKNESS: f32 = 1.0 / 8192.0;

/// Its lists are kept, so that like shapes allocate nothing.
#[derive(Clone, Debug, Default)]
pub struct Union {
    /// For each axis, ascending.
    planes: [Vec<f32>; 3],
    size: IVec3,
    inside: Vec<bool>,
}

/// A rectangle of the surface.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub axis: usize,
    /// Whether it faces along its axis, and not against it.
    pub positive: bool,
    /// The least and the greatest.
    pub corners: [Vec3; 2],
}

impl Union {
    pub fn set(&mut self, boxes: &[[Vec3; 2]]) -> Result<()> {
        for &[min, max] in boxes {
            let sound = min.is_finite() && max.is_finite() && min.cmple(max).all();
            ensure!(sound, Invalid, "a box is its least corner and then its greatest, both finite: {min}, {max}");
        }
        let thickened = boxes.iter().map(|&[min, max]| [min, max.max(min + LEAST_THICKNESS)]);
        for (axis, planes) in self.planes.iter_mut().enumerate() {
            planes.clear();
            planes.extend(thickened.clone().flatten().map(|corner| corner[axis]));
            planes.sort_unstable_by(f32::total_cmp);
            planes.dedup();
        }
        let size = self.planes.each_ref().map(|planes| planes.len().saturating_sub(1) as u64);
        let cells = size.into_iter().fold(1, u64::saturating_mul);
        ensure!(
            cells <= MOST_CELLS,
            Limit,
            "{} boxes are too intricate for one shape: give fewer at once",
            boxes.len()
        );
        self.size = size.map(|cells| cells as i32).into();
        self.inside.clear();
        self.inside.resize(cells as usize, false);
        for corners in thickened {
            let [from, to] = corners.map(|corner| {
                IVec3::from([0, 1, 2].map(|axis| self.planes[axis].partition_point(|&at| at < corner[axis]) as i32))
            });
            for cell in cells_between(from, to) {
                let index = self.index(cell);
                self.inside[index] = true;
            }
        }
        Ok(())
    }

    /// The two ends of each straight crease, convex or concave.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        (0..3).flat_map(move |axis| {
            let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            // The surface is flat, or absent, where the four cells around a line are two equal pairs side by side.
            let is_crease = move |at: IVec3| {
                let [a, b, c, d] = [at, at - u, at - v, at - u - v].map(|cell| self.has(cell));
                [a, c] != [b, d] && [a, b] != [c, d]
            };
            let starts = cells_between(IVec3::ZERO, self.size + u + v);
            starts.filter(move |&at| is_crease(at) && !is_crease(at - along)).map(move |start| {
                let length = (0..).take_while(|&step| is_crease(start + along * step)).count();
                [self.point(start), self.point(start + along * length as i32)]
            })
        })
    }

    /// They do not overlap, and meet corner to corner.
    pub fn sides(&self) -> impl Iterator<Item = Side> {
        (0..3).flat_map(move |axis| {
            let normal = IVec3::AXES[axis];
            let places = cells_between(IVec3::ZERO, self.size + normal);
            places.filter(move |&at| self.has(at) != self.has(at - normal)).map(move |at| Side {
                axis,
                positive: !self.has(at),
                corners: [self.point(at), self.point(at + 1 - normal)],
            })
        })
    }

    fn index(&self, IVec3 { x, y, z }: IVec3) -> usize {
        (x + self.size.x * (y + self.size.y * z)) as usize
    }

    fn has(&self, cell: IVec3) -> bool {
        cell.min_element() >= 0 && cell.cmplt(self.size).all() && self.inside[self.index(cell)]
    }

    /// A cell's least corner.
    fn point(&self, cell: IVec3) -> Vec3 {
        [0, 1, 2].map(|axis| self.planes[axis][cell[axis] as usize]).into()
    }
}

/// `to` is left out.
fn cells_between(from: IVec3, to: IVec3) -> impl Iterator<Item = IVec3> {
    Bounds { min: from, max: to - 1 }.cells()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn union(boxes: &[[[f32; 3]; 2]]) -> Union {
        let mut union = Union::default();
        union.set(&boxes.iter().map(|corners| corners.map(Vec3::from)).collect::<Vec<_>>()).unwrap();
        union
    }

    #[test]
    fn a_stair_has_the_same_edges_and_area_however_it_is_cut() {
        let slab = [[0.0; 3], [1.0, 0.5, 1.0]];
        let stacked = [slab, [[0.0, 0.5, 0.0], [1.0, 1.0, 0.5]]];
        let overlapping = [slab, [[0.0; 3], [1.0, 1.0, 0.5]]];
        let in_three = [slab, [[0.0, 0.25, 0.0], [0.3, 1.0, 0.5]], [[0.3, 0.5, 0.0], [1.0, 1.0, 0.5]]];
        for boxes in [&stacked[..], &overlapping, &in_three] {
            let union = union(boxes);
            // An L of six sides and a perimeter of four at each end, and six edges between them.
            let lengths: Vec<_> = union.edges().map(|[from, to]| from.distance(to)).collect();
            assert_eq!((lengths.len(), lengths.iter().sum()), (18, 14.0));
            let area = |Side { axis, corners: [min, max], .. }| (max - min + Vec3::AXES[axis]).element_product();
            assert!((union.sides().map(area).sum::<f32>() - 5.5).abs() < 1e-5);
        }
    }

    #[test]
    fn boxes_that_cross_have_creases_that_neither_has_alone() {
        let cross = union(&[[[0.0, 0.0, 1.0], [3.0, 1.0, 2.0]], [[1.0, 0.0, 0.0], [2.0, 1.0, 3.0]]]);
        assert_eq!(cross.edges().count(), 3 * 12);
    }

    #[test]
    fn a_flat_box_has_two_faces_and_no_boxes_have_none() {
        assert_eq!(union(&[[[0.0; 3], [1.0, 0.0, 1.0]]]).sides().filter(|side| side.axis == 1).count(), 2);
        assert_eq!((union(&[]).edges().count(), union(&[]).sides().count()), (0, 0));
    }
}
