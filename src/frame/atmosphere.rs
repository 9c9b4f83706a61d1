//! What the camera looks through: the sky of the hour, distance fog, or the murk of a fluid.

use glam::Vec3;

use super::Frame;
use super::daylight::Daylight;
use super::settings::{Background, Dimension, Fog};
use crate::colour;
use crate::geom::{CHUNK_SIDE, chunk_at};
use crate::layout::MAX_DISTANCE;
use crate::registry::BakedFluid;

/// The share of the render distance at which fog begins.
const FOG_START: f32 = 0.55;
/// In the nether, the haze begins at the eye, and hides all that is so many blocks away.
const NETHER_SIGHT: f32 = 224.0;
/// The square root of how much murk there is right at the eye.
const MURK_AT_THE_EYE: f32 = 0.45;

pub struct Atmosphere {
    pub day: Daylight,
    /// Linear and premultiplied.
    pub background: [f32; 4],
    /// As for `View::fog`.
    pub fog: Option<[f32; 2]>,
}

impl Atmosphere {
    /// `distance` is the chunk render distance that the frame asks for and the budget allows.
    pub fn of(frame: &Frame, distance: i32) -> Self {
        let settings = frame.settings;
        let mut day = frame.daylight();
        let eye = chunk_at(frame.camera.eye);
        let world_reach = frame.world.map_or(0, |world| world.extent().farthest(eye));
        let streamed = frame.world.filter(|_| !frame.passes_streaming()).and_then(|world| world.streamed_distance(eye));
        let streamed = streamed.unwrap_or(MAX_DISTANCE);
        let distance = distance.min(streamed.min(MAX_DISTANCE) as i32);
        // With no distance of the user's, fog reaches past the world's far corner.
        let chunks = if distance == MAX_DISTANCE as i32 {
            world_reach.saturating_mul(2).min(MAX_DISTANCE) as i32
        } else {
            distance
        };
        let end = (chunks.max(1) * CHUNK_SIDE) as f32;

        if let Some(fluid) = fluid_at_the_eye(frame).filter(|_| settings.fog != Fog::Off) {
            let murk =
                Vec3::from(fluid.murk.map(colour::to_linear)) * if fluid.glows { Vec3::ONE } else { day.sky_light };
            (day.horizon, day.zenith, day.glow) = (murk, murk.lerp(day.zenith, 0.3), Vec3::ZERO);
            // Daylight takes on some of the colour.
            let cast = Vec3::ONE.lerp(murk / murk.max_element().max(f32::MIN_POSITIVE), 0.55);
            (day.sky_light, day.sun_light) = (day.sky_light * cast, day.sun_light * cast);
            let slope = (1.0 - MURK_AT_THE_EYE) / fluid.visibility.min(end);
            return Self { day, background: murk.extend(1.0).to_array(), fog: Some([slope, MURK_AT_THE_EYE]) };
        }
        let background = match settings.background {
            Background::Sky => [0.0, 0.0, 0.0, 1.0],
            Background::Colour(colour) => colour::premultiply(colour).to_array(),
        };
        let is_within = frame.world.is_some_and(|world| world.extent().contains(eye)) && !frame.is_orthographic();
        if settings.dimension == Dimension::Nether && settings.fog != Fog::Off && is_within {
            return Self { day, background, fog: Some([end.min(NETHER_SIGHT).recip(), 0.0]) };
        }
        let is_foggy = settings.fog == Fog::On || settings.fog == Fog::Auto && i64::from(distance) < world_reach.into();
        let slope = 1.0 / (end * (1.0 - FOG_START));
        Self { day, background, fog: is_foggy.then_some([slope, -end * FOG_START * slope]) }
    }
}

fn fluid_at_the_eye<'a>(frame: &Frame<'a>) -> Option<&'a BakedFluid> {
    let (world, eye) = (frame.world?, frame.camera.eye);
    let looks = world.registry().looks();
    let level_at = |rise: f64| looks.blocks[world.block(eye.with_y(eye.y + rise).floor().as_ivec3()).index()].fluid;
    let level = level_at(0.0)?;
    let is_under = (eye.y - eye.y.floor()) * 16.0 < level.height.into() || level_at(1.0).is_some();
    is_under.then(|| &looks.fluids[level.fluid])
}
