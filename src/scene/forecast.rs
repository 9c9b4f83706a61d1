//! What drawing a world would allocate, worked out without a device.

use glam::{DVec3, UVec2};

use super::{Allowance, Baking, Focus, Request, Scene};
use crate::frame::Settings;
use crate::sizing::{Limits, ListsSize};
use crate::world::World;

/// The device memory that a renderer takes for the chunks in range, by the renderer's own extraction and paging.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// The chunks that have an instance.
    pub chunks: u64,
    /// As [`Statistics::instance_bytes`](crate::Statistics::instance_bytes).
    pub instance_bytes: u64,
    /// As [`Statistics::page_bytes`](crate::Statistics::page_bytes).
    pub page_bytes: u64,
    /// The registry's atlas and model buffers.
    pub asset_bytes: u64,
    /// The distance that would be drawn, if the budget does not hold the one asked for.
    pub distance_that_fits: Option<u32>,
}

impl Forecast {
    /// What blending a world's translucent blocks takes on top, for a picture of a size and sample count.
    pub fn translucency_bytes(world: &World, size: UVec2, samples: u32, limits: Limits, budget: u64) -> u64 {
        let lists = ListsSize::new(size, samples, limits, budget);
        if world.registry().has_translucency() { lists.head_bytes + lists.node_bytes } else { 0 }
    }

    /// For a camera at `eye`, with `budget` bytes for the pages and assets. A streamed world counts as it is loaded.
    pub fn new(world: &World, eye: DVec3, settings: &Settings, limits: Limits, budget: u64) -> Self {
        let (geometry, atlas) = (world.registry().geometry(), world.registry().atlas());
        let asset_bytes =
            (size_of_val(&*geometry.vertices) + size_of_val(&*geometry.indices) + atlas.texels.len()) as u64;
        let allowance = Allowance { limits, bytes: budget.saturating_sub(asset_bytes), retiring: 0 };
        let request = Request {
            foci: &[Focus::new(eye, settings.distance)],
            baking: Baking::of(settings),
            allowance,
            upload_bytes: u64::MAX,
            wait: true,
        };
        let mut scene = Scene::default();
        scene.update(world, request);
        while !scene.is_complete() {
            // Drawing reports a chunk that cannot be extracted. Here it takes no memory.
            let _ = scene.take_failure();
            scene.update(world, request);
        }
        let chunks = scene.grid.placed_count();
        Self {
            chunks,
            instance_bytes: scene.grid.pages.instance_bytes(),
            page_bytes: scene.grid.pages.bytes(),
            asset_bytes,
            distance_that_fits: scene.cut().map(|shells| shells.saturating_sub(1)),
        }
    }
}
