//! The colours of the sky and of its light through the day. All are linear.

use glam::Vec3;

use super::settings::{Dimension, Settings};
use crate::layout::SUN_GAIN;

#[derive(Clone, Copy, Default)]
pub struct Daylight {
    /// Towards the sun, or zero if there is none.
    pub sun: Vec3,
    /// How much of the moon and stars shows.
    pub stars: f32,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// What the sun adds to the sky around it.
    pub glow: Vec3,
    /// Sky light on every surface.
    pub sky_light: Vec3,
    /// The extra on surfaces that face the light, which is the sun or the moon.
    pub sun_light: Vec3,
    /// Towards that.
    pub light: Vec3,
    /// From 0 for a light on the horizon to 1 for a high one.
    pub height: f32,
    /// As `ShadowMaps::traced_sky`.
    pub traced_sky: f32,
}

/// For night, for the sun on the horizon, and for day.
type Ramp = [[f32; 3]; 3];

const ZENITH: Ramp = [[0.002, 0.004, 0.016], [0.06, 0.11, 0.32], [0.10, 0.29, 0.80]];
const HORIZON: Ramp = [[0.010, 0.016, 0.042], [0.44, 0.34, 0.38], [0.58, 0.74, 0.93]];
const GLOW: Ramp = [[0.0; 3], [0.75, 0.20, -0.12], [0.26, 0.17, 0.02]];
/// Sky light and sunlight, which by day add up to white.
const LIGHTS: [Ramp; 2] =
    [[[0.045, 0.06, 0.13], [0.30, 0.28, 0.38], [0.70, 0.75, 0.86]], [[0.0; 3], [0.70, 0.34, 0.08], [0.30, 0.25, 0.14]]];
/// With shadows the sun has more of it, and the moon shines.
const LIGHTS_WITH_SHADOWS: [Ramp; 2] = [
    [[0.028, 0.038, 0.085], [0.22, 0.22, 0.34], [0.36, 0.43, 0.58]],
    [[0.045, 0.058, 0.10], [1.05, 0.48, 0.13], [0.64, 0.57, 0.42]],
];
/// The sine of the angle above the horizon within which a light that casts shadows fades out.
const SETTING: f32 = 0.11;

impl Daylight {
    pub fn of(settings: &Settings, has_shadows: bool) -> Self {
        let still = |light: Vec3| Self { light: light.normalize(), height: 1.0, ..Self::default() };
        match settings.dimension {
            Dimension::Overworld => {
                Self::under(settings.sun.map_or_else(|| sun_at(settings.time_of_day), Vec3::normalize), has_shadows)
            }
            Dimension::Nether => {
                let haze = Vec3::new(0.10, 0.012, 0.008);
                Self { zenith: haze * 0.4, horizon: haze, sky_light: Vec3::new(0.6, 0.42, 0.34), ..still(Vec3::Y) }
            }
            Dimension::End => Self {
                stars: 0.4,
                zenith: Vec3::new(0.004, 0.002, 0.010),
                horizon: Vec3::new(0.026, 0.014, 0.045),
                sky_light: Vec3::new(0.26, 0.23, 0.36),
                sun_light: Vec3::new(0.34, 0.34, 0.34),
                ..still(settings.sun.unwrap_or(Vec3::new(-0.4, 0.8, 0.45)))
            },
        }
    }

    /// The colour of full light on what faces up, as `common/sunlight.glsl` has it.
    pub fn on_the_ground(&self) -> Vec3 {
        self.sky_light + self.sun_light * (SUN_GAIN * self.light.y).clamp(0.0, 1.0)
    }

    fn under(sun: Vec3, has_shadows: bool) -> Self {
        let (dawn, day) = (ease(-0.25, 0.02, sun.y), ease(0.02, 0.4, sun.y));
        let colour =
            |[night, twilight, noon]: Ramp| Vec3::from(night).lerp(twilight.into(), dawn * dawn).lerp(noon.into(), day);
        let lights = if has_shadows { LIGHTS_WITH_SHADOWS } else { LIGHTS };
        let ([zenith, horizon, glow], [sky_light, sunlight]) =
            ([ZENITH, HORIZON, GLOW].map(colour), lights.map(colour));
        let (light, sun_light) = match has_shadows {
            false => (sun, sunlight),
            true if sun.y >= 0.0 => (sun, sunlight * (sun.y / SETTING).min(1.0)),
            true => (-sun, Vec3::from(lights[1][0]) * (1.0 - dawn) * (-sun.y / SETTING).min(1.0)),
        };
        let height = ease(0.15, 0.7, light.y);
        Self { sun, stars: 1.0 - dawn, zenith, horizon, glow, sky_light, sun_light, light, height, traced_sky: 0.0 }
    }
}

/// It rises in the east at 6, stands high in the south at 12 and sets at 18.
fn sun_at(hours: f32) -> Vec3 {
    let (rise, east) = ((hours.rem_euclid(24.0) - 6.0) / 12.0 * std::f32::consts::PI).sin_cos();
    Vec3::new(east, rise * 0.88, rise * 0.475)
}

fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_has_no_jump_and_the_ground_never_more_than_white_light() {
        for has_shadows in [false, true] {
            let day = |minute: u32| Daylight::under(sun_at(minute as f32 / 60.0), has_shadows);
            let (ground, fullest) = (|at| day(at).on_the_ground(), |at| day(at).sky_light + day(at).sun_light);
            assert!(
                (0..1440).all(|at| ground(at).max_element() < 1.001 && fullest(at).distance(fullest(at + 1)) < 0.05)
            );
            assert!(
                ground(720).abs_diff_eq(Vec3::ONE, 1e-3)
                    && ground(0).max_element() < if has_shadows { 0.2 } else { 0.15 }
            );
        }
    }
}
