//! The uniforms that a view's shaders read.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::options::grid_steps;
use crate::colour;
use crate::frame::{Atmosphere, Exposure, Frame, Ground, Lens, Viewport};
use crate::geom::Camera;
use crate::layout::{NEAR_PLANE, ShadowMaps, View};
use crate::registry::Registry;
use crate::scene::{Frustum, Redraw, Shadows};
use crate::sizing::PyramidSize;
use crate::vulkan::Gpu;

// Fragment shaders work out depth from their own constant, which must agree with the matrix.
const _: () = assert!(NEAR_PLANE == Camera::NEAR as f32);

pub fn uniforms(
    gpu: &Gpu,
    frame: &Frame,
    Viewport { origin, size }: Viewport,
    frustum: &Frustum,
    atmosphere: &Atmosphere,
    registry: Option<&Registry>,
    shadows: Option<&Shadows>,
) -> View {
    let (lens, day) = (Lens::of(frame, size), &atmosphere.day);
    let ([right, down, _], pixel) = (frame.camera.axes(), lens.pixel);
    let vector = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
    let padded = |vector: Vec3| vector.extend(0.0).to_array();
    // Through a very long lens, or very far away, the rounding of a position is coarser than the rasteriser's grid.
    let rounding = f32::EPSILON * if frustum.is_orthographic { frame.reach(lens.aspect()) as f32 } else { 1.0 };
    let is_whole = frame.world.is_some_and(|world| frustum.range.intersection(world.extent()) == world.extent());
    let [least, greatest] = shadows.and_then(Shadows::casters).unwrap_or([DVec3::splat(1e9); 2]);
    let (Ground { height, colour }, least_light) =
        (frame.settings.ground.unwrap_or(Ground { height: 0.0, colour: [0; 4] }), frame.settings.least_light());
    let in_the_open = Frame { exposure: None, ..*frame }.daylight().on_the_ground().lerp(Vec3::ONE, least_light);
    View {
        ray_corner: vector(lens.ray(-origin.as_dvec2())),
        ray_right: vector(right * pixel),
        ray_down: vector(down * pixel),
        background: atmosphere.background,
        sun: day.sun.extend(day.stars).to_array(),
        light: day.light.extend(day.height).to_array(),
        zenith: padded(day.zenith),
        horizon: padded(day.horizon),
        glow: padded(day.glow),
        sky_light: padded(day.sky_light),
        sun_light: padded(day.sun_light),
        ground: Vec4::from(colour.map(colour::to_linear)).with_w(f32::from(colour[3]) / 255.0).to_array(),
        casters_least: least.extend(height - frame.camera.eye.y).as_vec4().to_array(),
        casters_greatest: greatest.as_vec3().extend((1.0 - least_light) / in_the_open.element_sum()).to_array(),
        shadows: ShadowMaps {
            traced_sky: day.traced_sky,
            samples_sky: (day.traced_sky > 0.0 && frame.exposure.is_some_and(Exposure::is_of_the_sky)).into(),
            ..shadows.map_or_default(|shadows| shadows.uniforms(is_whole))
        },
        fog: atmosphere.fog.unwrap_or_default(),
        grid_step: ((pixel / f64::from(grid_steps(gpu))) as f32).max(rounding),
        depth_scale: -frustum.clip_from_eye.row(2).truncate().dot(frustum.forward),
        pyramid_width: PyramidSize(size).image().x as i32,
        pyramid_levels: PyramidSize(size).levels() as i32,
        time: frame.settings.time.rem_euclid(3600.0) as f32,
        min_light: least_light,
        ..projection(Viewport { origin, size }, frustum, registry)
    }
}

/// The uniforms of a rectangle of a shadow map.
pub fn caster_uniforms(gpu: &Gpu, redraw: &Redraw, frustum: &Frustum, registry: &Registry) -> View {
    View { grid_step: redraw.texel / grid_steps(gpu) as f32, ..projection(redraw.viewport, frustum, Some(registry)) }
}

/// What culling and every vertex shader need.
fn projection(Viewport { origin, size }: Viewport, frustum: &Frustum, registry: Option<&Registry>) -> View {
    View {
        clip_from_eye: frustum.clip_from_eye.to_cols_array(),
        eye: frustum.eye.extend(0.0).to_array(),
        forward: frustum.forward.extend(0.0).to_array(),
        chunk: frustum.chunk.extend(0).to_array(),
        range_least: frustum.range.min.extend(0).to_array(),
        range_greatest: frustum.range.max.extend(0).to_array(),
        origin: origin.as_vec2().to_array(),
        size: size.as_vec2().to_array(),
        atlas_texel: registry.map_or(Vec2::ZERO, |registry| registry.atlas().size.as_vec2().recip()).to_array(),
        ..View::default()
    }
}
