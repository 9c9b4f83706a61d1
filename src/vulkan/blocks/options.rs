//! What decides a view's pipelines, and the uniforms that its shaders read.

use glam::{DVec3, Vec2, Vec3};

use crate::frame::{Atmosphere, Background, Edges, Filter, Fog, Frame, Lens, Lighting, ViewKind, Viewport};
use crate::geom::{Camera, Projection};
use crate::layout::*;
use crate::registry::Registry;
use crate::scene::Frustum;
use crate::sizing::PyramidSize;
use crate::vulkan::Gpu;

/// The steps in a pixel of the finest grid that a rasteriser is taken to have.
const FINE_GRID: u32 = 256;

// Fragment shaders work out depth from their own constant, which must agree with the matrix.
const _: () = assert!(NEAR_PLANE == Camera::NEAR as f32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub kind: ViewKind,
    pub samples: u32,
    pub orthographic: bool,
    pub lighting: u32,
    pub best_filter: bool,
    pub exact: bool,
    pub points: bool,
    pub sky: bool,
    pub culling: bool,
    pub biomes: bool,
    pub models: bool,
    /// Whether the pipeline is for bodies.
    pub body: bool,
    /// These two change in the course of a game, so pipelines are built ahead for both values.
    pub fog: bool,
    pub night: bool,
}

impl Options {
    /// In clear weather, and by day.
    pub fn of(
        gpu: &Gpu,
        &Frame { world, camera, settings, kind, materials, .. }: &Frame,
        samples: u32,
        edges: Edges,
    ) -> Self {
        let is_data = kind == ViewKind::Data;
        Self {
            kind,
            samples: if is_data { 1 } else { samples },
            orthographic: matches!(camera.projection, Projection::Orthographic { .. }),
            lighting: match settings.lighting {
                Lighting::None => LIGHTING_NONE,
                Lighting::Flat => LIGHTING_FLAT,
                Lighting::Smooth => LIGHTING_SMOOTH,
            },
            best_filter: settings.filter == Filter::Best,
            exact: edges == Edges::Exact || is_data || has_coarse_grid(gpu),
            // Only the built-in shader draws points.
            points: gpu.is_software() && !is_data && materials.is_empty(),
            sky: settings.background == Background::Sky,
            culling: settings.culling,
            fog: settings.fog != Fog::Off && !gpu.is_software(),
            ..Self::default()
        }
        .for_registry(world.map(|world| world.registry().latest()).as_ref())
    }

    pub fn for_registry(self, registry: Option<&Registry>) -> Self {
        Self {
            biomes: registry.is_some_and(|registry| !registry.looks().biomes.is_empty()),
            models: registry.is_some_and(|registry| registry.max_padding() > 0),
            ..self
        }
    }

    /// For solid surfaces, and for translucent ones. A point has one depth, which suits a solid surface only with one
    /// sample. With more, the translucent shader tests each sample's depth itself.
    pub fn uses_points(self) -> [bool; 2] {
        [self.samples == 1, self.samples > 1].map(|suits| self.points && suits)
    }

    /// The same for the view's bodies, which are never points.
    pub fn for_bodies(self) -> Self {
        Self { body: true, points: false, ..self }
    }

    /// On a GPU, fog that may come is a uniform. A software driver runs both sides of every branch, so it has a
    /// pipeline without fog for as long as there is none.
    pub fn in_weather(self, fog: bool, night: bool) -> Self {
        Self { fog: self.fog || fog, night, ..self }
    }
}

fn grid_steps(gpu: &Gpu) -> u32 {
    1 << gpu.device_limits().sub_pixel_precision_bits.min(FINE_GRID.ilog2())
}

pub fn has_coarse_grid(gpu: &Gpu) -> bool {
    grid_steps(gpu) < FINE_GRID
}

pub fn uniforms(
    gpu: &Gpu,
    frame: &Frame,
    Viewport { origin, size }: Viewport,
    frustum: &Frustum,
    atmosphere: &Atmosphere,
    registry: Option<&Registry>,
) -> View {
    let (lens, day) = (Lens::of(frame, size), &atmosphere.day);
    let ([right, down, _], pixel) = (frame.camera.axes(), lens.pixel);
    let vector = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
    let padded = |vector: Vec3| vector.extend(0.0).to_array();
    // Through a very long lens, or very far away, the rounding of a position is coarser than the rasteriser's grid.
    let rounding = f32::EPSILON * if frustum.is_orthographic { frame.reach(lens.aspect()) as f32 } else { 1.0 };
    View {
        clip_from_eye: frustum.clip_from_eye.to_cols_array(),
        eye: padded(frustum.eye),
        forward: padded(frustum.forward),
        ray_corner: vector(lens.ray(-origin.as_dvec2())),
        ray_right: vector(right * pixel),
        ray_down: vector(down * pixel),
        background: atmosphere.background,
        sun: day.sun.extend(day.stars).to_array(),
        zenith: padded(day.zenith),
        horizon: padded(day.horizon),
        glow: padded(day.glow),
        sky_light: padded(day.sky_light),
        sun_light: padded(day.sun_light),
        chunk: frustum.chunk.extend(0).to_array(),
        range_least: frustum.range.min.extend(0).to_array(),
        range_greatest: frustum.range.max.extend(0).to_array(),
        origin: origin.as_vec2().to_array(),
        size: size.as_vec2().to_array(),
        fog: atmosphere.fog.unwrap_or_default(),
        atlas_texel: registry.map_or(Vec2::ZERO, |registry| registry.atlas().size.as_vec2().recip()).to_array(),
        grid_step: ((pixel / f64::from(grid_steps(gpu))) as f32).max(rounding),
        depth_scale: -frustum.clip_from_eye.row(2).truncate().dot(frustum.forward),
        pyramid_width: PyramidSize(size).image().x as i32,
        pyramid_levels: PyramidSize(size).levels() as i32,
        time: frame.settings.time.rem_euclid(3600.0) as f32,
        min_light: frame.settings.min_light,
        ..View::default()
    }
}
