//! The size of the depth pyramid. Its levels lie side by side in one image, so that the lanes of a software driver can
//! read different ones at no extra cost.

use glam::UVec2;

use crate::layout::PYRAMID_SHIFT;

/// The coarsest level has at most this many texels a side. A larger box reads more of them, and such boxes are
/// too few to pay for more passes.
const COARSEST_SIDE: u32 = 32;

/// For a picture of this size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PyramidSize(pub UVec2);

impl PyramidSize {
    pub fn level(self, level: u32) -> UVec2 {
        ((self.0 - 1) >> (PYRAMID_SHIFT + level)) + 1
    }

    pub fn levels(self) -> u32 {
        1 + (0..).take_while(|&level| self.level(level).max_element() > COARSEST_SIDE).count() as u32
    }

    pub fn image(self) -> UVec2 {
        UVec2::new(2 * self.level(0).max_element().next_power_of_two(), self.level(0).y)
    }
}
