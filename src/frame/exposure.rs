//! One of the many frames whose mean is a still. Each has other places in its pixels, and one direction of light: from
//! a point of the sun's disc, or from a point of the sky.

use std::f32::consts::TAU;

use glam::{DVec2, Vec2, Vec3};

use super::daylight::Daylight;

/// One exposure in so many is of the sun.
const SUN_EVERY: u32 = 4;
/// The sun's radius, in radians. It is several times the real one, as haze makes it.
const SUN_RADIUS: f32 = 0.03;
/// The share of sky light that is traced. The rest is the baked light, which stands in for bounces.
const TRACED_SKY: f32 = 0.7;
/// One over the golden ratio. Turning by this share of a circle spreads points evenly.
const GOLDEN_TURN: f32 = 0.618_034;
/// The root of two, less one. It does the same, and does not keep step with the other.
const SILVER_TURN: f64 = 0.414_213_562;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub number: u32,
    pub count: u32,
}

impl Exposure {
    /// At least so many.
    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        let count = count.next_multiple_of(SUN_EVERY);
        (0..count).map(move |number| Self { number, count })
    }

    pub fn is_last(self) -> bool {
        self.number + 1 == self.count
    }

    pub fn is_of_the_sky(self) -> bool {
        !self.number.is_multiple_of(SUN_EVERY)
    }

    /// In pixels. Each kind of exposure covers the pixel evenly.
    pub fn jitter(self) -> DVec2 {
        let (index, count) = self.among_its_kind();
        // The index also sets the height of the light, which must not go with one side of the pixel.
        let shuffled = if index % 2 == 0 { index / 2 } else { count - 1 - index / 2 };
        DVec2::new((f64::from(shuffled) + 0.5) / f64::from(count), (f64::from(index) * SILVER_TURN).fract()) - 0.5
    }

    /// Changes the light so that the mean over all exposures is the same in the open.
    pub fn light(self, day: Daylight) -> Daylight {
        let (index, count) = self.among_its_kind();
        let (share, weight) = ((index as f32 + 0.5) / count as f32, self.count as f32 / count as f32);
        let around = Vec2::from_angle(TAU * GOLDEN_TURN * index as f32);
        let (light, colour) = if self.is_of_the_sky() {
            let level = around * (1.0 - share * share).sqrt();
            (Vec3::new(level.x, share, level.y), day.sky_light * TRACED_SKY)
        } else {
            let ((across, up), aside) = (day.light.any_orthonormal_pair(), around * SUN_RADIUS * share.sqrt());
            ((day.light + across * aside.x + up * aside.y).normalize(), day.sun_light)
        };
        Daylight { light, sun_light: colour * weight, traced_sky: TRACED_SKY, ..day }
    }

    /// Its index among those of the sun or of the sky, and their number.
    fn among_its_kind(self) -> (u32, u32) {
        let (round, rounds) = (self.number / SUN_EVERY, self.count / SUN_EVERY);
        if self.is_of_the_sky() { (self.number - round - 1, self.count - rounds) } else { (round, rounds) }
    }
}
