//! Turns a frame's camera and settings into what the shaders read.

use glam::{DVec3, UVec2};

use super::pipelines::Options;
use super::pyramid::Pyramid;
use crate::colour;
use crate::error::Result;
use crate::frame::Frame;
use crate::geom::{CHUNK_SIDE, Camera, Projection, chunk_at};
use crate::layout::*;
use crate::scene::farthest;
use crate::settings::{Background, Filter, Fog};
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::Recorder;

/// The share of the render distance at which fog begins.
const FOG_START: f32 = 0.55;
/// How far faces grow, in steps of the rasteriser's grid. Snapping moves a vertex by up to 0.71.
const MARGIN_STEPS: f64 = 2.0;

#[derive(Default)]
pub struct FrameView {
    pub uniform: Slice,
    pub options: Options,
    pub background: [f32; 4],
    pub sky: bool,
    pub culling: bool,
}

impl FrameView {
    /// `cut` is the number of shells of chunks that fit the budget, if not all do.
    pub fn new(recorder: &mut Recorder, frame: &Frame, size: UVec2, cut: Option<u32>, samples: u32) -> Result<Self> {
        let Frame { camera, settings, .. } = frame;
        let chunk = chunk_at(camera.eye);
        let world_reach = frame.world.map_or(0, |world| farthest(world.extent(), chunk));
        let distance = cut.map_or(settings.distance.min(MAX_DISTANCE) as i32, |shells| shells as i32 - 1);
        let fog = match settings.fog {
            Fog::Auto => i64::from(distance) < world_reach.into(),
            choice => choice == Fog::On,
        };
        // With no distance of the user's, fog reaches past the world's far corner.
        let fog_chunks = if distance == MAX_DISTANCE as i32 {
            world_reach.saturating_mul(2).min(MAX_DISTANCE) as i32
        } else {
            distance
        };
        let fog_end = (fog_chunks.max(1) * CHUNK_SIDE) as f32;
        let fog_slope = 1.0 / (fog_end * (1.0 - FOG_START));

        let aspect = f64::from(size.x) / f64::from(size.y);
        let ([right, down, forward], half) = (camera.axes(), camera.half_extent(aspect));
        let pixel = 2.0 * half.y / f64::from(size.y);
        let grid_steps = f64::from(1 << recorder.gpu.device_limits().sub_pixel_precision_bits.min(8));
        let vector = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
        let background = match settings.background {
            Background::Sky => [0.0, 0.0, 0.0, 1.0],
            Background::Colour(colour) => colour::premultiply(colour).to_array(),
        };
        let orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        let clip_from_eye = camera.clip_from_eye(aspect);
        let view = View {
            clip_from_eye: clip_from_eye.as_mat4().to_cols_array(),
            eye: vector(camera.eye - chunk.as_dvec3() * f64::from(CHUNK_SIDE)),
            forward: vector(forward),
            ray_corner: vector(if orthographic { DVec3::ZERO } else { forward } - right * half.x - down * half.y),
            ray_right: vector(right * pixel),
            ray_down: vector(down * pixel),
            background,
            chunk: chunk.extend(distance).to_array(),
            size: size.as_vec2().to_array(),
            fog: [fog_slope, -fog_end * FOG_START * fog_slope],
            margin: (pixel * MARGIN_STEPS / grid_steps) as f32,
            depth_scale: if orthographic { -clip_from_eye.row(2).truncate().dot(forward) } else { Camera::NEAR } as f32,
            pyramid_width: Pyramid::size_for(size).x as i32,
            padding: 0,
        };

        let sky = settings.background == Background::Sky;
        let mut options = Options::default();
        options[OPTION_SAMPLES as usize] = samples;
        options[OPTION_ORTHOGRAPHIC as usize] = orthographic.into();
        options[OPTION_LIGHTING as usize] = settings.lighting as u32;
        options[OPTION_BEST_FILTER as usize] = (settings.filter == Filter::Best).into();
        // A point has one depth for all of a pixel's samples.
        options[OPTION_DOTS as usize] = (samples == 1).into();
        options[OPTION_FOG as usize] = fog.into();
        options[OPTION_SKY as usize] = sky.into();
        let uniform = recorder.slot.data.write(recorder.gpu, bytemuck::bytes_of(&view))?;
        Ok(Self { uniform, options, background, sky, culling: settings.culling })
    }
}
