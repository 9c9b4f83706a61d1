//! What a sprite's position and size mean in the picture.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

use crate::error::{Result, ensure};
use crate::geom::Camera;

/// A camera for a flat or isometric scene. Sprites' sizes are in pixels at a zoom of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera2d {
    /// The position that lies at the middle of the picture.
    pub centre: DVec3,
    /// How much larger everything is drawn.
    pub zoom: f64,
    /// How many pixels to the right and down a unit of x, of y and of z moves a sprite, at a zoom of 1.
    pub axes: [DVec2; 3],
}

impl Camera2d {
    /// x runs right and y down, in pixels.
    pub fn new(centre: impl Into<DVec2>) -> Self {
        Self { centre: centre.into().extend(0.0), zoom: 1.0, axes: [DVec2::X, DVec2::Y, DVec2::ZERO] }
    }

    /// x and y are in tiles, diamonds of `tile` pixels, and run down to the right and down to the left. A unit of z
    /// lifts a sprite by half a tile's height, as [`isometric_depth_key`](super::isometric_depth_key) takes it to.
    pub fn isometric(centre: impl Into<DVec2>, tile: impl Into<DVec2>) -> Self {
        let half = tile.into() / 2.0;
        Self { axes: [half, half.with_x(-half.x), DVec2::new(0.0, -half.y)], ..Self::new(centre) }
    }

    /// The position at z = 0 that a pixel of a picture of `size` shows, as for the mouse.
    pub fn ground_at(&self, pixel: impl Into<DVec2>, size: impl Into<UVec2>) -> DVec2 {
        let [x, y, z] = self.axes;
        let offset = (pixel.into() - size.into().as_dvec2() / 2.0) / self.zoom + z * self.centre.z;
        self.centre.truncate() + glam::DMat2::from_cols(x, y).inverse() * offset
    }
}

/// Where a layer's sprites are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Space {
    /// In pixels from the picture's top left, over the blocks.
    Screen,
    /// In a flat or isometric scene, over the blocks.
    Plane(Camera2d),
    /// Among the blocks, which hide them, and facing the frame's camera. Positions and sizes are in blocks.
    World {
        /// What positions are relative to. One near the camera keeps them precise far out.
        origin: DVec3,
        /// Whether they stay vertical, as trees and figures do, instead of tilting with the camera.
        upright: bool,
    },
}

impl Space {
    pub(crate) fn is_world(&self) -> bool {
        matches!(self, Self::World { .. })
    }

    pub(super) fn check(&self) -> Result<()> {
        let sound = match *self {
            Self::Screen => true,
            Self::Plane(Camera2d { centre, zoom, axes }) => {
                centre.is_finite() && zoom > 0.0 && axes.iter().all(|axis| (axis * zoom).is_finite())
            }
            Self::World { origin, .. } => origin.is_finite(),
        };
        ensure!(sound, Invalid, "a layer's space must be finite, and its zoom positive: {self:?}");
        Ok(())
    }

    /// What takes a position to clip space, and a unit of a sprite's width and of its height there. Sprites are
    /// turned before these apply, so a wide picture does not skew them.
    /// `depth` is how far ahead the blocks reach.
    pub(super) fn to_clip(self, camera: &Camera, depth: f64, size: UVec2) -> (DMat4, [DVec4; 2]) {
        let size = size.as_dvec2();
        match self {
            Self::Screen => Self::Plane(Camera2d::new(size / 2.0)).to_clip(camera, depth, size.as_uvec2()),
            Self::Plane(Camera2d { centre, zoom, axes }) => {
                let to_clip = |pixels: DVec2| (pixels * 2.0 * zoom / size).extend(0.0).extend(0.0);
                let [x, y, z] = axes.map(to_clip);
                let matrix = DMat4::from_cols(x, y, z, DVec4::W) * DMat4::from_translation(-centre);
                (matrix, DVec2::AXES.map(to_clip))
            }
            Self::World { origin, upright } => {
                let (matrix, [right, down, _]) = (camera.clip_reaching(size.x / size.y, depth), camera.axes());
                let axes =
                    if upright { [right.with_y(0.0).normalize_or(DVec3::X), DVec3::NEG_Y] } else { [right, down] };
                (matrix * DMat4::from_translation(origin - camera.eye), axes.map(|axis| matrix * axis.extend(0.0)))
            }
        }
    }
}
