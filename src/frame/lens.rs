//! Where a view's pixels lie in its camera's picture, of which they may be only a tile.

use glam::{DMat4, DVec2, DVec3, UVec2};

use super::{Exposure, Frame};

/// A part of a larger picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub picture: UVec2,
    pub corner: UVec2,
}

/// Lengths are in blocks, at depth one for a perspective camera.
#[derive(Clone, Copy)]
pub struct Lens {
    /// In pixels: the whole picture, and the view.
    pub picture: UVec2,
    pub size: UVec2,
    /// The view's top left in that picture.
    pub corner: DVec2,
    /// The side of a pixel.
    pub pixel: f64,
    pub is_orthographic: bool,
    pub axes: [DVec3; 3],
}

impl Lens {
    pub fn of(frame: &Frame, size: UVec2) -> Self {
        let Tile { picture, corner } = frame.tile.unwrap_or(Tile { picture: size, corner: UVec2::ZERO });
        Self {
            picture,
            size,
            corner: corner.as_dvec2() + frame.exposure.map_or(DVec2::ZERO, Exposure::jitter),
            pixel: 2.0 * frame.camera.half_extent(1.0).y / f64::from(picture.y),
            is_orthographic: frame.is_orthographic(),
            axes: frame.camera.axes(),
        }
    }

    /// Of the whole picture.
    pub fn aspect(self) -> f64 {
        f64::from(self.picture.x) / f64::from(self.picture.y)
    }

    /// For a point in the view's pixels: a perspective ray's direction, or an orthographic ray's origin from the eye.
    pub fn ray(self, point: DVec2) -> DVec3 {
        let ([right, down, forward], middle) = (self.axes, self.picture.as_dvec2() / 2.0);
        let aside = (self.corner + point - middle) * self.pixel;
        right * aside.x + down * aside.y + if self.is_orthographic { DVec3::ZERO } else { forward }
    }

    /// Takes the whole picture's clip space to the view's.
    pub fn crop(self) -> DMat4 {
        let (picture, size) = (self.picture.as_dvec2(), self.size.as_dvec2());
        let shift = (picture - size - 2.0 * self.corner) / size;
        DMat4::from_translation(shift.extend(0.0)) * DMat4::from_scale((picture / size).extend(1.0))
    }
}
