//! 16 by 16 pixel art, painted from a pattern and two colours.

mod noise;
mod patterns;
mod sprites;

pub use patterns::Pattern;
pub use sprites::Sprite;

use image::{Rgba, RgbaImage};

use super::colour::{self, Rgb};
use crate::geom::Face;

/// All that decides a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paint {
    pub pattern: Pattern,
    pub base: Rgb,
    /// The second colour of the patterns that have one: mortar, ore, petals.
    pub accent: Rgb,
    pub mossy: bool,
}

impl Paint {
    pub const fn new(pattern: Pattern, base: Rgb) -> Self {
        Self::accented(pattern, base, base)
    }

    pub const fn accented(pattern: Pattern, base: Rgb, accent: Rgb) -> Self {
        Self { pattern, base, accent, mossy: false }
    }

    /// What a block with this paint on its sides shows on one face.
    pub fn on(self, face: Face) -> Self {
        use Pattern::*;
        match (self.pattern, face) {
            (Turf, Face::Up) => Self::new(Grass, self.accent),
            (Drift, Face::Up) => Self::new(Grain, self.accent),
            (Turf | Drift, Face::Down) => Self::new(Soil, self.base),
            (Strata, Face::Up | Face::Down) => Self::new(Grain, self.base),
            (Books, Face::Up | Face::Down) => Self::new(Planks, self.base),
            (Capped, Face::Up) => Self::new(Crate, self.accent),
            (Hearth | Capped, Face::Up | Face::Down) => Self::new(Panel, self.base),
            (Bark | Birch | Fibre | Ribs, Face::Up | Face::Down) => Self { pattern: Rings, ..self },
            _ => self,
        }
    }

    pub fn image(self) -> RgbaImage {
        RgbaImage::from_fn(16, 16, |x, y| {
            let (x, y) = (x as i32, y as i32);
            let mut texel = self.texel(x, y);
            if self.mossy && noise::blobs(x, y, [4, 4], 90) + 0.3 * noise::white(x, y, 91) > 0.15 {
                texel = Texel::new(0x66853c, texel.step * 0.7);
            }
            texel.pixel()
        })
    }
}

/// A place on a colour's ramp.
#[derive(Clone, Copy)]
pub struct Texel {
    colour: Rgb,
    /// Rounded when painted, which keeps a texture to a few colours. Positive is lighter.
    step: f32,
    alpha: u8,
}

impl Texel {
    const CLEAR: Self = Self { colour: 0, step: 0.0, alpha: 0 };

    fn new(colour: Rgb, step: f32) -> Self {
        Self { colour, step, alpha: 255 }
    }

    fn with_alpha(self, alpha: u8) -> Self {
        Self { alpha, ..self }
    }

    fn only_if(self, shown: bool) -> Self {
        if shown { self } else { Self::CLEAR }
    }

    /// Red climbs the ramp faster than blue, so highlights are warm and shadows cool.
    fn pixel(self) -> Rgba<u8> {
        const GAINS: [f32; 3] = [1.058, 1.050, 1.036];
        /// Keeps some contrast in colours that are nearly black.
        const LIFT: f32 = 16.0;
        let base = colour::channels(self.colour);
        let channel = |c: usize| ((f32::from(base[c]) + LIFT) * GAINS[c].powi(self.step.round() as i32) - LIFT) as u8;
        Rgba([channel(0), channel(1), channel(2), self.alpha])
    }
}
