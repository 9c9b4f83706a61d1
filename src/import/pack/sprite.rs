//! A pack's texture, with the frames of its animation.

use glam::UVec2;
use image::{RgbaImage, imageops};
use serde::Deserialize;

use crate::import::error::{Outcome, require};
use crate::import::{json, limits, picture};

/// The `.mcmeta` file beside a texture.
#[derive(Deserialize)]
pub struct Metadata {
    pub animation: Option<Animation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    width: Option<u32>,
    height: Option<u32>,
    frametime: Option<f32>,
    #[serde(deserialize_with = "json::flag")]
    interpolate: bool,
    frames: Option<Vec<Frame>>,
}

impl Animation {
    /// For Luanti's strips, whose pace is set in code. Its water, lava and torches take about this long.
    pub fn of_strip() -> Self {
        Self { frametime: Some(3.0), ..Self::default() }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a frame must be a number, or an object with an \"index\"")]
enum Frame {
    Index(f64),
    Timed { index: f64, time: Option<f32> },
}

/// What a texture is drawn on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Block,
    StillFluid,
    /// Its texture spans two blocks each way, so a side shows the top left quarter.
    FlowingFluid,
}

/// Packs draw water for blending in sRGB. In linear light, far more of a bright floor comes through the same alpha.
fn thicken(alpha: u8) -> u8 {
    (255.0 - 255.0 * (1.0 - f32::from(alpha) / 255.0).powf(1.9)).round() as u8
}

/// The game draws nothing of a texel with less alpha.
const LEAST_ALPHA: u8 = 26;

/// A texture of a pack. A still one has a single frame.
pub struct Sprite {
    sheet: RgbaImage,
    frame_size: UVec2,
    /// Each frame's place on the sheet, in reading order, and its ticks. Never empty.
    frames: Vec<(u32, u32)>,
    interpolates: bool,
}

impl Sprite {
    pub fn new(sheet: RgbaImage, animation: Option<Animation>) -> Outcome<Self> {
        let whole = UVec2::from(sheet.dimensions());
        let frame_size = match &animation {
            None => whole,
            Some(Animation { width: None, height: None, .. }) => UVec2::splat(whole.min_element()),
            Some(Animation { width, height, .. }) => UVec2::new(width.unwrap_or(whole.x), height.unwrap_or(whole.y)),
        };
        let count = whole.checked_div(frame_size).map_or(0, UVec2::element_product);
        require!(count > 0, "its frames of {}x{} do not fit the image", frame_size.x, frame_size.y);

        let Animation { frametime, interpolate, frames, .. } = animation.unwrap_or_default();
        let ticks = |time: Option<f32>| time.or(frametime).map_or(1, |time| (time as u32).max(1));
        let listed = frames.into_iter().flatten().map(|frame| match frame {
            Frame::Index(index) => (index as u32, ticks(None)),
            Frame::Timed { index, time } => (index as u32, ticks(time)),
        });
        // The game, too, drops a frame that is not on the sheet.
        let mut frames: Vec<_> = listed.filter(|&(index, _)| index < count).collect();
        if frames.is_empty() {
            frames.extend((0..count).take(limits::FRAMES + 1).map(|index| (index, ticks(None))));
        }
        require!(frames.len() <= limits::FRAMES, "it has more than {} frames", limits::FRAMES);
        Ok(Self { sheet, frame_size, frames, interpolates: interpolate })
    }

    /// Whether each frame fades into the next.
    pub fn interpolates(&self) -> bool {
        self.interpolates
    }

    /// Whether most of it is far from the greys that are drawn to be tinted.
    pub fn is_coloured(&self) -> bool {
        let shown = || self.sheet.pixels().map(|texel| texel.0).filter(|texel| texel[3] > 0);
        let is_vivid = |&[r, g, b, _]: &[u8; 4]| r.max(g).max(b) - r.min(g).min(b) > r.max(g).max(b) / 5;
        2 * shown().filter(is_vivid).count() > shown().count()
    }

    pub fn ticks(&self) -> impl ExactSizeIterator<Item = u32> {
        self.frames.iter().map(|&(_, ticks)| ticks)
    }

    /// A frame by its place in the order of play, which repeats.
    pub fn frame(&self, step: usize, role: Role) -> RgbaImage {
        let size = if role == Role::FlowingFluid { (self.frame_size + 1) / 2 } else { self.frame_size };
        let mut image = self.cut(self.frames[step % self.frames.len()].0, size);
        let mut last = ([0; 4], [0; 4]);
        for texel in image.pixels_mut().filter(|texel| !matches!(texel[3], 0 | 255)) {
            match texel[3] {
                // A fluid's colour comes from its tint, which is not known here.
                alpha if role != Role::Block => texel[3] = thicken(alpha),
                ..LEAST_ALPHA => texel[3] = 0,
                _ => {
                    if texel.0 != last.0 {
                        last = (texel.0, picture::for_linear_blending(texel.0));
                    }
                    texel.0 = last.1;
                }
            }
        }
        image
    }

    /// As it is in the file.
    pub fn first_frame(&self) -> RgbaImage {
        self.cut(self.frames[0].0, self.frame_size)
    }

    fn cut(&self, index: u32, size: UVec2) -> RgbaImage {
        let UVec2 { x: width, y: height } = self.frame_size;
        let columns = self.sheet.width() / width;
        imageops::crop_imm(&self.sheet, index % columns * width, index / columns * height, size.x, size.y).to_image()
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn an_image_is_whole_unless_its_metadata_makes_it_frames() {
        let frames = |width, height, metadata: Value| {
            let sheet = RgbaImage::from_fn(width, height, |x, y| Rgba([x as u8, y as u8, 0, 255]));
            let sprite = Sprite::new(sheet, serde_json::from_value::<Metadata>(metadata).unwrap().animation).unwrap();
            let frames = sprite.ticks().enumerate().map(|(step, ticks)| (sprite.frame(step, Role::Block), ticks));
            frames.map(|(image, ticks)| (image.dimensions(), image[(0, 0)][1], ticks)).collect::<Vec<_>>()
        };
        for size in [(16, 32), (16, 16), (32, 32), (128, 128), (48, 5)] {
            assert_eq!(frames(size.0, size.1, json!({"texture": {"blur": true}})), [(size, 0, 1)]);
        }
        assert_eq!(frames(16, 32, json!({"animation": {}})), [((16, 16), 0, 1), ((16, 16), 16, 1)]);
        let listed = json!({"animation": {"height": 8, "frametime": 3, "frames": [2, 9, {"index": 1, "time": 5}]}});
        assert_eq!(frames(16, 32, listed), [((16, 8), 16, 3), ((16, 8), 8, 5)]);
    }
}
