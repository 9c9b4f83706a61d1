//! A block texture: one image, or frames that follow one another.

use glam::UVec2;
use image::RgbaImage;

use super::Opacity;
use crate::colour;

/// How many blends there are from one frame to the next.
const BLEND_STEPS: f64 = 32.0;

pub struct Texture {
    /// All of one size.
    pub frames: Vec<RgbaImage>,
    /// The second at which each frame ends. Empty for a still texture.
    pub ends: Vec<f64>,
    pub interpolate: bool,
    /// Whether its holes make it translucent, so that thin lines fade from afar instead of breaking up.
    pub blends: bool,
}

/// A frame, and how many steps it has gone towards the next.
pub type Moment = (usize, u32);

impl Texture {
    pub fn still(image: RgbaImage) -> Self {
        Self { frames: vec![image], ends: Vec::new(), interpolate: false, blends: false }
    }

    pub fn size(&self) -> UVec2 {
        self.frames[0].dimensions().into()
    }

    pub fn opacity(&self) -> Opacity {
        self.drawn_as(self.frames.iter().map(Opacity::of_image).max().unwrap_or(Opacity::Opaque))
    }

    /// The opacity of a surface that shows some of its texels.
    pub fn drawn_as(&self, texels: Opacity) -> Opacity {
        if self.blends && texels == Opacity::Cutout { Opacity::Translucent } else { texels }
    }

    /// The share of the first frame's texels that are not holes.
    pub fn coverage(&self) -> f32 {
        self.frames[0].pixels().filter(|texel| texel[3] > 0).count() as f32 / self.size().element_product() as f32
    }

    pub fn moment(&self, seconds: f64) -> Moment {
        let Some(&period) = self.ends.last() else { return (0, 0) };
        let time = seconds.rem_euclid(period);
        let frame = self.ends.partition_point(|&end| end <= time).min(self.ends.len() - 1);
        let start = frame.checked_sub(1).map_or(0.0, |earlier| self.ends[earlier]);
        (frame, if self.interpolate { ((time - start) / (self.ends[frame] - start) * BLEND_STEPS) as u32 } else { 0 })
    }

    /// Frames blend in linear light. Alpha stays the earlier frame's, so that a cutout stays one.
    pub fn image(&self, (frame, steps): Moment) -> RgbaImage {
        let mut image = self.frames[frame].clone();
        let next = self.frames[(frame + 1) % self.frames.len()].pixels().filter(|_| steps > 0);
        for (texel, next) in image.pixels_mut().zip(next) {
            let blend =
                colour::premultiply(texel.0).lerp(colour::premultiply(next.0), (f64::from(steps) / BLEND_STEPS) as f32);
            let [r, g, b, _] = colour::unpremultiply(blend);
            texel.0 = [r, g, b, texel[3]];
        }
        image
    }
}
