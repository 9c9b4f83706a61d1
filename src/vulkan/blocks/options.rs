//! What decides a view's pipelines.

use crate::frame::{Background, Edges, Filter, Fog, Frame, Lighting, ViewKind};
use crate::layout::*;
use crate::registry::Registry;
use crate::vulkan::Gpu;

/// The steps in a pixel of the finest grid that a rasteriser is taken to have.
const FINE_GRID: u32 = 256;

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
    /// As `OPTION_SHADOWS`.
    pub shadows: u32,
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
        frame @ &Frame { world, settings, kind, materials, .. }: &Frame,
        samples: u32,
        edges: Edges,
    ) -> Self {
        let is_data = kind == ViewKind::Data;
        Self {
            kind,
            samples: if is_data { 1 } else { samples },
            orthographic: frame.is_orthographic(),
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
            shadows: match (frame.has_shadows(), frame.bodies) {
                (false, _) => SHADOWS_NONE,
                (true, None) => SHADOWS_OF_BLOCKS,
                (true, Some(_)) => SHADOWS_OF_BODIES_TOO,
            },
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

    /// The one phase of a view that does not cull what is hidden.
    pub fn phase_without_occlusion(self) -> u32 {
        if self.kind == ViewKind::Depth { PHASE_IN_VIEW } else { PHASE_ALL }
    }

    /// For the view's shadow maps.
    pub fn for_shadows(self) -> Self {
        Self { kind: ViewKind::Depth, samples: 1, orthographic: true, models: self.models, ..Self::default() }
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

pub fn grid_steps(gpu: &Gpu) -> u32 {
    1 << gpu.device_limits().sub_pixel_precision_bits.min(FINE_GRID.ilog2())
}

pub fn has_coarse_grid(gpu: &Gpu) -> bool {
    grid_steps(gpu) < FINE_GRID
}
