//! The frames of a sprite sheet.

use glam::{UVec2, Vec2};

use super::item::{Sprite, UvRect};
use crate::atlas::ImageId;
use crate::error::{Result, ensure};

/// An image that is a grid of frames, numbered row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sheet {
    image: ImageId,
    frame_size: UVec2,
    border: u32,
    pitch: UVec2,
    grid: UVec2,
}

impl Sheet {
    /// `border` texels surround the grid, and `spacing` lie between its frames.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) unless at least one frame fits.
    pub fn new(image: ImageId, frame_size: impl Into<UVec2>, border: u32, spacing: u32) -> Result<Self> {
        let (frame_size, size) = (frame_size.into(), image.size());
        let inner = size.saturating_sub(UVec2::splat(border.saturating_mul(2)));
        let fits = frame_size.min_element() > 0 && frame_size.cmple(inner).all();
        ensure!(fits, Invalid, "a sheet of {size} with a border of {border} holds no frame of {frame_size}");
        let pitch = frame_size.saturating_add(UVec2::splat(spacing));
        Ok(Self { image, frame_size, border, pitch, grid: (inner - frame_size) / pitch + 1 })
    }

    /// How many frames it has.
    #[inline]
    pub fn frames(&self) -> u32 {
        self.grid.element_product()
    }

    /// The part of the image that a frame fills.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) for an index past the last.
    #[inline]
    pub fn uv(&self, index: u32) -> Result<UvRect> {
        ensure!(index < self.frames(), Invalid, "there is no frame {index} in a sheet of {}", self.frames());
        let corner = UVec2::new(index % self.grid.x, index / self.grid.x) * self.pitch + self.border;
        let size = self.image.size().as_vec2();
        Ok(UvRect::new(corner.as_vec2() / size, (corner + self.frame_size).as_vec2() / size))
    }

    /// As [`Sprite::new`], for one frame.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) for an index past the last.
    #[inline]
    pub fn frame(&self, index: u32, position: impl Into<Vec2>) -> Result<Sprite> {
        let (uv, scale) = (self.uv(index)?, self.frame_size.as_vec2());
        Ok(Sprite { uv, scale, frame: index, ..Sprite::new(self.image, position) })
    }
}
