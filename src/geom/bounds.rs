//! Boxes of blocks or of chunks.

use glam::{I64Vec3, IVec2, IVec3, Vec3Swizzles};

use super::{CHUNK_SIDE, chunk_of};

/// The cells from `min` to `max`, both included. It is empty if `max` is below `min` on any axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Bounds {
    /// The least cell.
    pub min: IVec3,
    /// The greatest cell.
    pub max: IVec3,
}

impl Bounds {
    /// No cell: the identity of [`Self::union`].
    pub const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };
    /// Every cell.
    pub const ALL: Self = Self { min: IVec3::MIN, max: IVec3::MAX };

    /// The box with two opposite corner cells, in any order.
    pub fn new(a: impl Into<IVec3>, b: impl Into<IVec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The cells at most `radius` from `centre` on every axis.
    pub fn around(centre: IVec3, radius: u32) -> Self {
        let radius = glam::UVec3::splat(radius);
        Self { min: centre.saturating_sub_unsigned(radius), max: centre.saturating_add_unsigned(radius) }
    }

    /// The blocks of a chunk.
    pub fn of_chunk(chunk: IVec3) -> Self {
        Self { min: chunk * CHUNK_SIDE, max: chunk * CHUNK_SIDE + (CHUNK_SIDE - 1) }
    }

    /// With so many more cells on every side.
    pub(crate) fn grown(self, margin: u32) -> Self {
        if self.is_empty() { self } else { Self::around(self.min, margin).union(Self::around(self.max, margin)) }
    }

    /// The distance of its farthest cell from another, along the axis on which that is greatest.
    pub(crate) fn farthest(self, from: IVec3) -> u32 {
        if self.is_empty() { 0 } else { self.min.chebyshev_distance(from).max(self.max.chebyshev_distance(from)) }
    }

    /// The same for its nearest cell. It must not be empty.
    pub(crate) fn nearest(self, from: IVec3) -> u32 {
        from.clamp(self.min, self.max).chebyshev_distance(from)
    }

    /// The chunks that this box of blocks touches.
    pub fn chunks(self) -> Self {
        if self.is_empty() { Self::EMPTY } else { Self { min: chunk_of(self.min), max: chunk_of(self.max) } }
    }

    /// Whether the box holds no cell.
    pub fn is_empty(self) -> bool {
        self.max.cmplt(self.min).any()
    }

    /// The number of cells along each axis.
    pub fn size(self) -> I64Vec3 {
        if self.is_empty() { I64Vec3::ZERO } else { self.max.as_i64vec3() - self.min.as_i64vec3() + 1 }
    }

    /// The number of cells, saturating.
    pub fn volume(self) -> u64 {
        self.size().as_u64vec3().to_array().into_iter().fold(1, u64::saturating_mul)
    }

    /// Whether a cell is inside.
    pub fn contains(self, cell: IVec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmple(self.max).all()
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// The cells in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Every cell: x varies fastest, then z, then y.
    pub fn cells(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = if self.is_empty() { Self::EMPTY } else { self };
        (min.y..=max.y)
            .flat_map(move |y| (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| IVec3::new(x, y, z))))
    }

    /// The x and z of every stack of cells.
    pub(crate) fn columns(self) -> impl Iterator<Item = IVec2> {
        let floor = if self.is_empty() { self } else { Self { max: self.max.with_y(self.min.y), ..self } };
        floor.cells().map(|cell| cell.xz())
    }

    /// Up to six disjoint boxes that together hold the cells outside `other`.
    pub(crate) fn without(self, other: Self) -> impl Iterator<Item = Self> + Clone {
        let shared = self.intersection(other);
        let mut pieces = [Self::EMPTY; 6];
        if shared.is_empty() {
            pieces[0] = self;
        } else {
            let mut rest = self;
            for axis in 0..3 {
                if rest.min[axis] < shared.min[axis] {
                    pieces[2 * axis] = rest;
                    pieces[2 * axis].max[axis] = shared.min[axis] - 1;
                }
                if rest.max[axis] > shared.max[axis] {
                    pieces[2 * axis + 1] = rest;
                    pieces[2 * axis + 1].min[axis] = shared.max[axis] + 1;
                }
                (rest.min[axis], rest.max[axis]) = (shared.min[axis], shared.max[axis]);
            }
        }
        pieces.into_iter().filter(|piece| !piece.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_yields_each_remaining_cell_once() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut corner = || IVec3::from_array(std::array::from_fn(|_| random.i32(-4..4)));
        for _ in 0..300 {
            let (a, b) = (Bounds::new(corner(), corner()), Bounds::new(corner(), corner()));
            let mut found: Vec<_> = a.without(b).flat_map(Bounds::cells).collect();
            found.sort_by_key(|cell| (cell.y, cell.z, cell.x));
            assert_eq!(found, a.cells().filter(|&cell| !b.contains(cell)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn extreme_boxes_do_not_overflow() {
        assert_eq!(Bounds::ALL.volume(), u64::MAX);
        assert_eq!(Bounds::EMPTY.volume(), 0);
        assert_eq!(Bounds::of_chunk(chunk_of(IVec3::MAX)).max, IVec3::MAX);
        assert_eq!(Bounds::around(IVec3::MAX, 1).volume(), 8);
    }
}
