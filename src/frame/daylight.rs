//! The colours of the sky and of sky light through the day. All are linear.

use glam::Vec3;

pub struct Daylight {
    /// Towards the sun.
    pub sun: Vec3,
    /// How much of the moon and stars shows.
    pub stars: f32,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// What the sun adds to the sky around it.
    pub glow: Vec3,
    /// Sky light on every surface.
    pub sky_light: Vec3,
    /// The extra on surfaces that face the sun. With `sky_light` it is at most white.
    pub sun_light: Vec3,
}

/// For night, for the sun on the horizon, and for day.
type Ramp = [[f32; 3]; 3];

const ZENITH: Ramp = [[0.002, 0.004, 0.016], [0.06, 0.11, 0.32], [0.10, 0.29, 0.80]];
const HORIZON: Ramp = [[0.010, 0.016, 0.042], [0.44, 0.34, 0.38], [0.58, 0.74, 0.93]];
const GLOW: Ramp = [[0.0; 3], [0.75, 0.20, -0.12], [0.26, 0.17, 0.02]];
const SKY_LIGHT: Ramp = [[0.045, 0.06, 0.13], [0.30, 0.28, 0.38], [0.70, 0.75, 0.86]];
const SUN_LIGHT: Ramp = [[0.0; 3], [0.70, 0.34, 0.08], [0.30, 0.25, 0.14]];

impl Daylight {
    /// The colour of full sky light on what faces up, as `daylight_on` in `blocks/light.glsl` has it.
    pub fn on_the_ground(&self) -> Vec3 {
        self.sky_light + self.sun_light * (2.0 * self.sun.y).clamp(0.0, 1.0)
    }

    /// The sun rises in the east at 6, stands high in the south at 12 and sets at 18.
    pub fn at(hours: f32) -> Self {
        let (rise, east) = ((hours.rem_euclid(24.0) - 6.0) / 12.0 * std::f32::consts::PI).sin_cos();
        let sun = Vec3::new(east, rise * 0.88, rise * 0.475);
        let ease = |from: f32, to: f32| {
            let share = ((sun.y - from) / (to - from)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        let (dawn, day) = (ease(-0.25, 0.02), ease(0.02, 0.35));
        let colour =
            |[night, twilight, noon]: Ramp| Vec3::from(night).lerp(twilight.into(), dawn * dawn).lerp(noon.into(), day);
        let [zenith, horizon, glow, sky_light, sun_light] = [ZENITH, HORIZON, GLOW, SKY_LIGHT, SUN_LIGHT].map(colour);
        Self { sun, stars: 1.0 - dawn, zenith, horizon, glow, sky_light, sun_light }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_has_no_jump_and_never_more_than_white_light() {
        let light =
            |minute: u32| Daylight::at(minute as f32 / 60.0).sky_light + Daylight::at(minute as f32 / 60.0).sun_light;
        assert!(
            (0..1440)
                .all(|minute| light(minute).max_element() < 1.001 && light(minute).distance(light(minute + 1)) < 0.05)
        );
        assert!(light(720).abs_diff_eq(Vec3::ONE, 1e-3) && light(0).max_element() < 0.15);
    }
}
