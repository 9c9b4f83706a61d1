//! What drawing a world would allocate, worked out without a device.

use glam::{DVec3, UVec2};

use super::{Allowance, BodyList, Plan, Request, Scene};
use crate::frame::{Frame, Settings, Views};
use crate::geom::{Camera, Face};
use crate::sizing::{Limits, ListsSize, Room, WorldBufferSize};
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
    /// As [`Statistics::world_buffer_bytes`](crate::Statistics::world_buffer_bytes), for a camera with the default lens
    /// that looks along the axes.
    pub world_buffer_bytes: u64,
    /// The registry's atlas and model buffers.
    pub asset_bytes: u64,
    /// The distance that would be drawn, if the budget does not hold the one asked for.
    pub distance_that_fits: Option<u32>,
}

impl Forecast {
    /// What blending a world's translucent blocks takes on top, for a picture of a size and sample count. A picture
    /// that is mostly translucent can take more, up to a twelfth of the budget.
    pub fn translucency_bytes(world: &World, size: UVec2, samples: u32, limits: Limits, budget: u64) -> u64 {
        let lists = ListsSize::choose(size, samples, 0, limits, budget / ListsSize::SHARE);
        if world.registry().latest().has_translucency() { lists.bytes() } else { 0 }
    }

    /// As [`Self::for_size`], for a picture of 1280x720.
    pub fn new(world: &World, eye: DVec3, settings: &Settings, limits: Limits, budget: u64) -> Self {
        Self::for_size(world, eye, settings, UVec2::new(1280, 720), limits, budget)
    }

    /// For a camera with the default lens that turns about `eye`, with `budget` bytes for all of these. The picture's
    /// size decides the levels of detail. Without those, a streamed world counts as it is loaded.
    pub fn for_size(world: &World, eye: DVec3, settings: &Settings, size: UVec2, limits: Limits, budget: u64) -> Self {
        let registry = world.registry().latest();
        let asset_bytes = registry.geometry().bytes() + registry.atlas().bytes();
        let shared = budget.saturating_sub(asset_bytes);
        let allowance = Allowance { limits, bytes: shared - shared / WorldBufferSize::SHARE, retiring: 0 };
        let mut scene = Scene::default();
        let needs = Face::ALL.map(|face| {
            let frame =
                Frame::new(world, Camera::look_at(eye, eye + face.normal().as_dvec3())).with_settings(*settings);
            let views = Views { list: &[frame], picture: size.max(UVec2::ONE) };
            let request = Request { views, allowance, upload_bytes: u64::MAX, wait: true, all_round: true };
            scene.update(world, request);
            while !scene.is_complete() {
                // Drawing reports a chunk that cannot be extracted. Here it takes no memory.
                let _ = scene.take_failure();
                scene.update(world, request);
            }
            let batches = scene.registry(world).geometry().batches.len();
            Plan::default().survey(scene.sources(&scene.frustum(views, 0), &BodyList::default()), batches)
        });
        let needed = needs.into_iter().fold(Room::default(), Room::max);
        let world_buffer =
            WorldBufferSize::choose(needed, scene.format(world), limits, shared / WorldBufferSize::SHARE);
        Self {
            chunks: scene.chunks(),
            instance_bytes: scene.grid.pages.instance_bytes(),
            page_bytes: scene.grid.pages.bytes(),
            world_buffer_bytes: world_buffer.bytes(),
            asset_bytes,
            distance_that_fits: scene.cut().map(|shells| shells.saturating_sub(1)),
        }
    }
}
