//! The shape that a camera fits into its picture.

use ashvox::Bounds;
use ashvox::glam::{DVec3, Vec3Swizzles};

use super::framing::middle;

/// Boxes of blocks, or all that they sweep as they turn.
pub struct Outline {
    pub origin: DVec3,
    /// Each one's middle from the origin, and half its size.
    boxes: Vec<[DVec3; 2]>,
    /// Whether they turn about the upright line through the origin.
    turns: bool,
}

impl Outline {
    pub fn new(origin: DVec3, boxes: impl IntoIterator<Item = Bounds>, turns: bool) -> Self {
        let boxes = boxes.into_iter().map(|bounds| [middle(bounds) - origin, bounds.size().as_dvec3() / 2.0]);
        Self { origin, boxes: boxes.collect(), turns }
    }

    /// Its support function, as [`ashvox::Camera::framing_shape`] takes it.
    pub fn reach(&self, along: DVec3) -> f64 {
        let of_box = |&[middle, half]: &[DVec3; 2]| match self.turns {
            true => {
                (middle.abs() + half).xz().length() * along.xz().length() + middle.y * along.y + half.y * along.y.abs()
            }
            false => middle.dot(along) + half.dot(along.abs()),
        };
        self.boxes.iter().map(of_box).fold(f64::MIN, f64::max)
    }
}
