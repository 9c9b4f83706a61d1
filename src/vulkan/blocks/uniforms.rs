//! Turns a frame's camera and settings into what the shaders read.

use glam::{DVec3, Vec3};

use super::pipelines::Options;
use super::pyramid::Pyramid;
use crate::error::Result;
use crate::frame::Atmosphere;
use crate::frame::{Background, Filter, Lighting};
use crate::frame::{Frame, ViewKind, Viewport};
use crate::geom::{Bounds, CHUNK_SIDE, Camera, Projection, chunk_at};
use crate::layout::*;
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::Recorder;

/// How much of the horizon's colour is left straight down.
const NADIR: f32 = 0.7;
/// How far faces grow, in steps of the rasteriser's grid. Snapping moves a vertex by up to 0.71.
const MARGIN_STEPS: f64 = 2.0;

// Fragment shaders work out depth from their own constant, which must agree with the matrix.
const _: () = assert!(NEAR_PLANE == Camera::NEAR as f32);

#[derive(Default)]
pub struct Uniforms {
    pub buffer: Slice,
    pub options: Options,
    pub background: [f32; 4],
    pub sky: bool,
    pub culling: bool,
}

impl Uniforms {
    /// `cut` is the number of shells of chunks that fit the budget, if not all do.
    pub fn new(
        recorder: &mut Recorder,
        frame: &Frame,
        viewport: Viewport,
        cut: Option<u32>,
        samples: u32,
    ) -> Result<Self> {
        let (Frame { camera, settings, .. }, Viewport { origin, size }) = (frame, viewport);
        let chunk = chunk_at(camera.eye);
        let distance =
            (settings.distance.min(MAX_DISTANCE) as i32).min(cut.map_or(i32::MAX, |shells| shells as i32 - 1));
        let air = Atmosphere::of(frame, distance);

        let shown = frame.world.into_iter().flat_map(|world| world.shown()).copied().fold(Bounds::EMPTY, Bounds::union);
        let range = u32::try_from(distance)
            .map_or(Bounds::EMPTY, |distance| Bounds::around(chunk, distance))
            .intersection(shown);
        let aspect = f64::from(size.x) / f64::from(size.y);
        let ([right, down, forward], half) = (camera.axes(), camera.half_extent(aspect));
        let pixel = 2.0 * half.y / f64::from(size.y);
        let grid_steps = f64::from(1 << recorder.gpu.device_limits().sub_pixel_precision_bits.min(8));
        let vector = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
        let colour = |colour: Vec3| colour.extend(0.0).to_array();
        let orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        let clip_from_eye = camera.clip_from_eye(aspect);
        let corner = half + origin.as_dvec2() * pixel;
        let view = View {
            clip_from_eye: clip_from_eye.as_mat4().to_cols_array(),
            eye: vector(camera.eye - chunk.as_dvec3() * f64::from(CHUNK_SIDE)),
            forward: vector(forward),
            ray_corner: vector(if orthographic { DVec3::ZERO } else { forward } - right * corner.x - down * corner.y),
            ray_right: vector(right * pixel),
            ray_down: vector(down * pixel),
            background: air.background,
            sun: air.day.sun.extend(air.day.stars).to_array(),
            zenith: colour(air.day.zenith),
            horizon: air.day.horizon.extend(NADIR).to_array(),
            glow: colour(air.day.glow),
            sky_light: colour(air.day.sky_light),
            sun_light: colour(air.day.sun_light),
            chunk: chunk.extend(0).to_array(),
            range_least: range.min.extend(range.is_empty().into()).to_array(),
            range_greatest: range.max.extend(0).to_array(),
            origin: origin.as_vec2().to_array(),
            size: size.as_vec2().to_array(),
            fog: air.fog.unwrap_or_default(),
            margin: (pixel * MARGIN_STEPS / grid_steps) as f32,
            depth_scale: -clip_from_eye.row(2).truncate().dot(forward) as f32,
            pyramid_width: Pyramid::size_for(size).x as i32,
            pyramid_levels: Pyramid::levels_for(size) as i32,
            time: settings.time.rem_euclid(3600.0) as f32,
            unused: 0.0,
        };

        let sky = settings.background == Background::Sky;
        // Lavapipe's fragment shaders fetch a uniform anew for each pixel, but get a flat input for nothing.
        let gathers_uniforms = recorder.gpu.info().name.starts_with("llvmpipe");
        let mut options = Options::default();
        options[OPTION_SAMPLES as usize] = samples;
        options[OPTION_ORTHOGRAPHIC as usize] = orthographic.into();
        options[OPTION_LIGHTING as usize] = match settings.lighting {
            Lighting::None => LIGHTING_NONE,
            Lighting::Flat => LIGHTING_FLAT,
            Lighting::Smooth => LIGHTING_SMOOTH,
        };
        options[OPTION_BEST_FILTER as usize] = (settings.filter == Filter::Best).into();
        // A point has one depth for all of a pixel's samples, and only the built-in shader draws points.
        options[OPTION_DOTS as usize] =
            (samples == 1 && frame.kind == ViewKind::Colour && frame.materials.is_empty()).into();
        options[OPTION_FOG as usize] = air.fog.is_some().into();
        options[OPTION_NIGHT as usize] = (air.day.stars > 0.0).into();
        options[OPTION_BIOMES as usize] =
            frame.world.is_some_and(|world| !world.registry().looks().biomes.is_empty()).into();
        options[OPTION_SKY as usize] = sky.into();
        options[OPTION_RAYS_VARY as usize] = (gathers_uniforms && samples == 1 && !orthographic).into();
        options[OPTION_MODELS as usize] = frame.world.is_some_and(|world| world.registry().has_models()).into();
        options[OPTION_DATA as usize] = (frame.kind == ViewKind::Data).into();
        let buffer = recorder.slot.data.write(recorder.gpu, bytemuck::bytes_of(&view))?;
        Ok(Self { buffer, options, background: air.background, sky, culling: settings.culling })
    }
}
