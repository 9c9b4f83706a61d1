//! Axis-aligned quads: the ones that can merge, hide a neighbour's faces and be drawn with exact edges.

use glam::{IVec2, IVec3, Vec2, Vec3};

use super::Quad;
use crate::geom::Face;
use crate::layout::UNITS_PER_BLOCK;

/// Part of a cell's side, as an 8 by 8 grid of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cover(u64);

impl Cover {
    pub const FULL: Self = Self(u64::MAX);
    const STEP: i32 = UNITS_PER_BLOCK / 8;

    fn of_squares(min: IVec2, end: IVec2) -> Self {
        let (min, end) = (min.max(IVec2::ZERO), end.min(IVec2::splat(8)));
        let row = (min.x..end.x).fold(0, |row, x| row | 1 << x);
        Self((min.y..end.y).fold(0, |grid, y| grid | row << (8 * y)))
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// From 0 to 1.
    pub fn share(self) -> f32 {
        self.0.count_ones() as f32 / u64::BITS as f32
    }

    pub fn hides(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

/// A quad that lies along the axes, with its texture along them too. Lengths are in model units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rectangle {
    pub face: Face,
    /// Its position along the face's axis.
    pub plane: i32,
    /// Its least and greatest corner along [`Face::tangents`].
    pub min: IVec2,
    pub max: IVec2,
    /// The texture coordinates at those corners.
    pub uv: [Vec2; 2],
    /// Whether the texture's u runs along the second tangent.
    pub transposed: bool,
}

impl Rectangle {
    pub fn of(quad: &Quad) -> Option<Self> {
        let points = quad.corners.map(|corner| to_units(corner.position));
        let normal = (points[1] - points[0]).as_vec3().cross((points[2] - points[0]).as_vec3());
        let face = Face::nearest(normal);
        let plane = points[0][face.axis()];
        if normal == Vec3::ZERO || points.iter().any(|point| point[face.axis()] != plane) {
            return None;
        }
        let flat = points.map(|point| IVec2::from(face.tangents().map(|axis| point[axis])));
        let (min, max) = (flat[0].min(flat[2]), flat[0].max(flat[2]));
        let uv_at = |x, y| Some(quad.corners[flat.iter().position(|&point| point == IVec2::new(x, y))?].uv);
        let (least, greatest) = (uv_at(min.x, min.y)?, uv_at(max.x, max.y)?);
        let between = [uv_at(max.x, min.y)?, uv_at(min.x, max.y)?];
        let (u_first, v_first) = (Vec2::new(greatest.x, least.y), Vec2::new(least.x, greatest.y));
        let is = |expected: [Vec2; 2]| between.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1e-5));
        let transposed = !is([u_first, v_first]);
        let aligned = min.cmplt(max).all() && (!transposed || is([v_first, u_first]));
        aligned.then_some(Self { face, plane, min, max, uv: [least, greatest], transposed })
    }

    /// Whether it lies on the side of the cell that it faces.
    pub fn is_flush(&self) -> bool {
        self.plane == i32::from(self.face.is_positive()) * UNITS_PER_BLOCK
    }

    /// Whether it leaves its cell, or lies on the side that it turns its back to, where the neighbour's own face is.
    pub fn overhangs(&self) -> bool {
        let depth = if self.face.is_positive() { self.plane } else { UNITS_PER_BLOCK - self.plane };
        !(1..=UNITS_PER_BLOCK).contains(&depth)
            || self.min.min_element() < 0
            || self.max.max_element() > UNITS_PER_BLOCK
    }

    /// Whether copies in neighbouring cells join into one rectangle with a repeating texture.
    pub fn tiles(&self) -> bool {
        let spans_cell = self.min == IVec2::ZERO && self.max == IVec2::splat(UNITS_PER_BLOCK);
        spans_cell && (self.uv[1] - self.uv[0]).abs() == Vec2::ONE
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.face, self.plane) == (other.face, other.plane)
            && self.min.max(other.min).cmplt(self.max.min(other.max)).all()
    }

    /// The squares that it fills whole.
    pub fn inner_cover(&self) -> Cover {
        let step = IVec2::splat(Cover::STEP);
        Cover::of_squares((self.min + step - 1).div_euclid(step), self.max.div_euclid(step))
    }

    /// The squares that it touches.
    pub fn outer_cover(&self) -> Cover {
        let step = IVec2::splat(Cover::STEP);
        Cover::of_squares(self.min.div_euclid(step), (self.max + step - 1).div_euclid(step))
    }
}

pub(crate) fn to_units(position: Vec3) -> IVec3 {
    // `round` is a call into libm for each coordinate, unless the target is known to have SSE4.1.
    let units = position.as_dvec3() * f64::from(UNITS_PER_BLOCK);
    (units + glam::DVec3::splat(0.5).copysign(units)).as_ivec3()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    fn rectangles(model: &Model) -> Vec<Rectangle> {
        model.quads.iter().filter_map(Rectangle::of).collect()
    }

    #[test]
    fn a_cubes_sides_tile_and_cover() {
        let sides = rectangles(&Model::cube());
        assert_eq!(sides.iter().map(|side| side.face).collect::<Vec<_>>(), Face::ALL);
        assert!(sides.iter().all(|side| side.is_flush() && side.tiles() && side.inner_cover() == Cover::FULL));
    }

    #[test]
    fn a_slabs_side_hides_a_carpets_but_not_the_reverse() {
        let side = |height| rectangles(&Model::new().cuboid([0.0; 3], [1.0, height, 1.0]))[0];
        let (slab, carpet) = (side(0.5), side(1.0 / 16.0));
        assert!(slab.inner_cover().hides(carpet.outer_cover()));
        assert!(!carpet.inner_cover().hides(slab.outer_cover()));
        assert!(!carpet.inner_cover().hides(carpet.outer_cover()), "half a square hides nothing");
    }

    #[test]
    fn slanted_quads_and_slanted_textures_are_not_rectangles() {
        assert!(rectangles(&Model::cross()).is_empty());
        let mut quad = Model::cube().quads.remove(0);
        quad.corners[1].uv.x = 0.25;
        assert_eq!(Rectangle::of(&quad), None);
    }
}
