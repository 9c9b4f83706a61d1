//! Finds the boxes that a model's rectangles are the sides of.
//!
//! Models lack the faces that are hidden, so the rectangles' planes cut space into a grid, and a cell of that is solid
//! if they shut it in, or if it lies between the backs of two of them.

use glam::{IVec2, IVec3};

use crate::geom::{Bounds, Face};
use crate::model::Rectangle;

/// A model whose grid would be larger is rounded to a coarser one.
const MAX_CELLS: usize = 1 << 18;

/// A rectangle's facing, and its least and greatest corner.
type Side = (Face, [IVec3; 2]);

/// Each box is its least and greatest corner, in model units. A rectangle that is the side of none is a flat box.
pub fn enclosed(rectangles: &[Rectangle]) -> Vec<[IVec3; 2]> {
    let (mut grid, sides) = (0..).find_map(|shift| Grid::new(rectangles, 1 << shift)).expect("one cell fits");
    sides.iter().for_each(|&(face, corners)| grid.add_wall(face, corners));
    let mut solid = grid.shut_in();
    (0..3).for_each(|axis| grid.fill_between_backs(axis, &mut solid));

    let is_solid = |cell| solid[grid.index(cell)];
    let is_bare = |&(face, corners): &Side| {
        grid.cells_above(face, corners)
            .cells()
            .any(|cell| !is_solid(cell) && !is_solid(cell - IVec3::AXES[face.axis()]))
    };
    let mut sheets: Vec<_> = sides.iter().copied().filter(is_bare).map(|(_, corners)| corners).collect();
    sheets.sort_unstable_by_key(|corners| corners.map(|corner| corner.to_array()));
    sheets.dedup();
    let mut boxes = grid.merge(solid);
    boxes.extend(sheets);
    boxes
}

/// Along each axis, cell `n` lies between the planes `n - 1` and `n`. The first and the last are outside the model.
struct Grid {
    planes: [Vec<i32>; 3],
    cells: Bounds,
    /// For each cell, a bit for the facing of each rectangle on its three lower sides.
    walls: Vec<u8>,
}

impl Grid {
    /// With the rectangles, rounded to a step. `None` if it would be too large.
    fn new(rectangles: &[Rectangle], step: i32) -> Option<(Self, Vec<Side>)> {
        let side = |&Rectangle { face, plane, min, max, .. }: &Rectangle| {
            let corner = |flat: IVec2| {
                let (mut corner, [first, second]) = (IVec3::splat(plane), face.tangents());
                (corner[first], corner[second]) = flat.into();
                (corner + step / 2) & !(step - 1)
            };
            (face, [min, max].map(corner))
        };
        let sides: Vec<_> = rectangles.iter().map(side).collect();
        let planes = [0, 1, 2].map(|axis| {
            let mut planes: Vec<_> = sides.iter().flat_map(|(_, ends)| ends.map(|corner| corner[axis])).collect();
            planes.sort_unstable();
            planes.dedup();
            planes
        });
        let cells = Bounds::new(IVec3::ZERO, planes.each_ref().map(|planes| planes.len() as i32));
        let count = usize::try_from(cells.volume()).ok().filter(|&count| count <= MAX_CELLS)?;
        Some((Self { planes, cells, walls: vec![0; count] }, sides))
    }

    fn index(&self, cell: IVec3) -> usize {
        let size = self.cells.max + 1;
        (cell.x + size.x * (cell.z + size.z * cell.y)) as usize
    }

    /// The cells that have a rectangle on their lower side.
    fn cells_above(&self, face: Face, corners: [IVec3; 2]) -> Bounds {
        let cell_below = |corner: IVec3| {
            IVec3::from([0, 1, 2].map(|axis| self.planes[axis].partition_point(|&plane| plane < corner[axis]) as i32))
        };
        let [min, max] = corners.map(cell_below);
        Bounds { min: min + 1, max: max + IVec3::AXES[face.axis()] }
    }

    fn add_wall(&mut self, face: Face, corners: [IVec3; 2]) {
        for cell in self.cells_above(face, corners).cells() {
            let index = self.index(cell);
            self.walls[index] |= 1 << face.index();
        }
    }

    /// Whether a cell's lower side on an axis has a rectangle that faces down the axis, and one that faces up it.
    fn wall(&self, cell: IVec3, axis: usize) -> [bool; 2] {
        [0, 1].map(|side| self.walls[self.index(cell)] >> (2 * axis + side) & 1 != 0)
    }

    /// For each cell, whether no path leads to it from outside.
    fn shut_in(&self) -> Vec<bool> {
        let (mut shut, mut reached) = (vec![true; self.walls.len()], vec![IVec3::ZERO]);
        shut[0] = false;
        while let Some(cell) = reached.pop() {
            for face in Face::ALL {
                let next = cell + face.normal();
                if self.cells.contains(next)
                    && self.wall(cell.max(next), face.axis()) == [false; 2]
                    && std::mem::take(&mut shut[self.index(next)])
                {
                    reached.push(next);
                }
            }
        }
        shut
    }

    /// A two-sided sheet has no back.
    fn fill_between_backs(&self, axis: usize, solid: &mut [bool]) {
        let step = IVec3::AXES[axis];
        for start in self.cells.cells().filter(|&cell| self.wall(cell, axis) == [true, false]) {
            let onwards = (1..).map(|count| start + count * step).take_while(|&cell| self.cells.contains(cell));
            let next = onwards.map(|cell| (cell, self.wall(cell, axis))).find(|&(_, wall)| wall != [false; 2]);
            if let Some((end, [false, true])) = next {
                Bounds::new(start, end - step).cells().for_each(|cell| solid[self.index(cell)] = true);
            }
        }
    }

    /// Grows each box along x, then z, then y.
    fn merge(&self, mut left: Vec<bool>) -> Vec<[IVec3; 2]> {
        let mut boxes = Vec::new();
        for start in self.cells.cells() {
            if !left[self.index(start)] {
                continue;
            }
            let mut grown = Bounds::new(start, start);
            for axis in [0, 2, 1] {
                loop {
                    let mut next = grown;
                    next.max[axis] += 1;
                    next.min[axis] = next.max[axis];
                    if !next.cells().all(|cell| left[self.index(cell)]) {
                        break;
                    }
                    grown.max = next.max;
                }
            }
            grown.cells().for_each(|cell| left[self.index(cell)] = false);
            let upper_corner = |cell: IVec3| IVec3::from([0, 1, 2].map(|axis| self.planes[axis][cell[axis] as usize]));
            boxes.push([grown.min - 1, grown.max].map(upper_corner));
        }
        boxes
    }
}
