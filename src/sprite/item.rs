//! What is declared for one sprite.

use glam::{IVec2, U16Vec2, UVec2, Vec2, Vec3};

use super::depth::isometric_depth_key;
use super::material::MaterialId;
use crate::atlas::ImageId;
use crate::layout::sprites::UV_ONE;

/// How a sprite meets what is behind it. Both modes respect its alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Blend {
    /// It covers it.
    #[default]
    Alpha,
    /// It adds its light.
    Additive,
}

/// A part of an image, from (0, 0) at its top left to (1, 1). It is drawn snapped to whole texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UvRect(pub(super) [u32; 2]);

impl UvRect {
    /// All of the image.
    pub const WHOLE: Self = Self([0, UV_ONE | UV_ONE << 16]);

    /// The points of the image that the sprite's top left and bottom right show. Swapping them flips it.
    #[inline]
    pub fn new(top_left: impl Into<Vec2>, bottom_right: impl Into<Vec2>) -> Self {
        let pack = |corner: Vec2| {
            let U16Vec2 { x, y } = (corner.max(Vec2::ZERO).min(Vec2::ONE) * UV_ONE as f32 + 0.5).as_u16vec2();
            u32::from(x) | u32::from(y) << 16
        };
        Self([pack(top_left.into()), pack(bottom_right.into())])
    }

    /// The top left and the bottom right, to the nearest 32,768th.
    pub fn corners(self) -> [Vec2; 2] {
        self.0.map(|word| U16Vec2::new(word as u16, (word >> 16) as u16).as_vec2() / UV_ONE as f32)
    }

    /// Its first texel in an image of this size, and its size, which is negative where it is flipped. It snaps as
    /// `sprite.vert` does, and keeps at least one texel.
    pub(crate) fn texels(self, size: UVec2) -> [IVec2; 2] {
        let [from, to] = self.corners().map(|uv| (uv.as_dvec2() * size.as_dvec2()).round().as_ivec2());
        let first = (from + (to - from).signum().min(IVec2::ZERO)).clamp(IVec2::ZERO, size.as_ivec2() - 1);
        [first, IVec2::select(from.cmpeq(to), IVec2::ONE, to - from)]
    }
}

/// One textured rectangle. Start from a constructor: `Sprite { rotation: 0.5, ..Sprite::new(image, [8.0, 8.0]) }`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// What it shows. The image's atlas is the first part of its group.
    pub image: ImageId,
    /// Where its anchor is, in its layer's [`Space`](super::Space).
    pub position: Vec3,
    /// The point that it stands on and turns about, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub anchor: Vec2,
    /// Its width and height, in its layer's units. A negative one mirrors it.
    pub scale: Vec2,
    /// Radians, clockwise in the picture.
    pub rotation: f32,
    /// Lesser keys are drawn first, and equal keys as they were declared.
    pub depth_key: u32,
    /// Says that the key was set by hand in a scene that should compute it. The batcher counts these, and warns.
    pub depth_override: bool,
    /// The part of the image that it shows.
    pub uv: UvRect,
    /// Its animation frame, which materials can read. [`Sheet::frame`](super::Sheet::frame) sets it with `uv`.
    pub frame: u32,
    /// An sRGB colour with alpha, which multiplies the image in linear light.
    pub tint: [u8; 4],
    /// The second part of its group.
    pub material: MaterialId,
    /// The third part of its group.
    pub blend: Blend,
}

impl Sprite {
    /// The whole image, a unit to a texel, centred on a point.
    #[inline]
    pub fn new(image: ImageId, position: impl Into<Vec2>) -> Self {
        Self {
            image,
            position: position.into().extend(0.0),
            anchor: Vec2::splat(0.5),
            scale: image.size().as_vec2(),
            rotation: 0.0,
            depth_key: 0,
            depth_override: false,
            uv: UvRect::WHOLE,
            frame: 0,
            tint: [255; 4],
            material: MaterialId::BUILT_IN,
            blend: Blend::Alpha,
        }
    }

    /// The same sprite with the middle of its bottom edge on the ground of an isometric scene, and with the
    /// [`isometric_depth_key`] of that place.
    #[inline]
    #[must_use]
    pub fn standing_at(self, ground: impl Into<Vec2>, height: i32, layer: i32) -> Self {
        let ground = ground.into();
        let (position, depth_key) = (ground.extend(height as f32), isometric_depth_key(ground, height, layer));
        Self { position, depth_key, anchor: Vec2::new(0.5, 1.0), ..self }
    }
}
