//! The block passes of a frame.
//!
//! 1. Copy the chunks that changed.
//! 2. Cull down to what the last frame saw, and draw it.
//! 3. Build a depth pyramid from that.
//! 4. Test everything in range against the pyramid, and draw what is newly seen. Then the sky.
//! 5. List the translucent surfaces of both phases, and blend them.

mod assets;
mod counts;
mod cull;
mod draw;
mod lists;
mod pages;
mod pipelines;
mod pyramid;
mod slices;
mod view;

pub use counts::{Statistics, TypeRange};
pub use draw::Guest;

use ash::vk;
use glam::UVec2;

use super::Gpu;
use super::arena::{DESCRIPTOR_ALIGNMENT, LEAST_BLOCK, USUAL_BLOCK};
use super::descriptors::Resource;
use super::memory::Slice;
use super::owned::Sampler;
use super::pipeline::Formats;
use super::recorder::{FrameSlot, Recorder, Scope};
use crate::error::Result;
use crate::frame::Frame;
use crate::geom::chunk_at;
use crate::layout::*;
use crate::scene::{Allowance, Baking, Request, Scene};
use crate::sizing::ListsSize;
use crate::world::World;
use assets::Assets;
use counts::Counts;
use lists::Lists;
use pages::DevicePages;
use pipelines::Pipelines;
use pyramid::Pyramid;
use slices::{EVERYWHERE, Slices};
use view::FrameView;

/// The part of the allocated memory that comes and goes by itself.
#[derive(Clone, Copy)]
pub struct Memory {
    pub staging: u64,
    /// The frames' other arenas.
    pub arenas: u64,
    pub retired_pages: u64,
}

pub struct Blocks {
    scene: Scene,
    pages: DevicePages,
    assets: Option<Assets>,
    pyramid: Option<Pyramid>,
    lists: Option<Lists>,
    pipelines: Pipelines,
    sampler: Sampler,
    counts: Counts,
    frames_in_flight: u64,
    /// Of the latest frame.
    view: FrameView,
    slices: Slices,
    slot: usize,
    bands: u32,
    world_is_ready: bool,
    uploaded_instances: u64,
}

impl Blocks {
    pub fn new(gpu: &Gpu, formats: Formats, frames_in_flight: usize, scene: Scene) -> Result<Self> {
        Ok(Self {
            scene,
            pages: DevicePages::default(),
            assets: None,
            pyramid: None,
            lists: None,
            slot: 0,
            slices: Slices::default(),
            bands: 0,
            pipelines: Pipelines::new(gpu, formats)?,
            sampler: gpu.nearest_sampler()?,
            counts: Counts::new(frames_in_flight),
            frames_in_flight: frames_in_flight as u64,
            view: FrameView::default(),
            world_is_ready: true,
            uploaded_instances: 0,
        })
    }

    /// The translucency lists for a frame, which billboards read too. It comes before [`Self::prepare`].
    pub fn lists(&mut self, recorder: &mut Recorder, frame: &Frame, picture: UVec2) -> Result<Option<[Slice; 2]>> {
        let Some(world) = frame.world else { return Ok(None) };
        let (gpu, samples) = (recorder.gpu, self.pipelines.formats.samples);
        let in_use = world.registry().has_translucency();
        let size =
            if in_use { ListsSize::new(picture, samples, gpu.info().limits, gpu.budget()) } else { ListsSize::UNUSED };
        // Lists that suited an earlier budget are kept, since new ones would have to fit beside them.
        if self
            .lists
            .as_ref()
            .is_none_or(|lists| lists.picture_size != picture || (lists.size != ListsSize::UNUSED) != in_use)
        {
            recorder.retire(self.lists.take());
            self.lists = Some(Lists::new(gpu, size, picture, samples, self.frames_in_flight as usize)?);
        }
        Ok(self.lists.as_ref().map(Lists::slices))
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        frame: &Frame,
        size: UVec2,
        memory: Memory,
        wait: bool,
    ) -> Result<()> {
        recorder.barrier(
            Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::FRAGMENT).and(Scope::COPY_READ).and(Scope::COPY_WRITE),
            Scope::COPY_WRITE.and(Scope::COMPUTE),
        );
        match frame.world {
            Some(world) => self.upload(recorder, world, frame, size, memory, wait)?,
            None => self.forget(recorder),
        }
        self.world_is_ready = frame.world.is_none_or(World::is_ready);
        self.view = FrameView::new(recorder, frame, size, self.scene.cut(), self.pipelines.formats.samples)?;
        self.counts.begin(slot, frame.world.map(World::registry));
        let (Some(assets), Some(pyramid), Some(lists)) = (&mut self.assets, &self.pyramid, &mut self.lists) else {
            return Ok(());
        };
        assets.animate(recorder, frame.settings.time)?;
        let blends =
            self.scene.pages.list.iter().any(|page| page.ranges.first_translucent() < page.ranges.list.len() as u32);
        (self.slot, self.bands) = (slot, lists.begin(recorder, slot, blends)?);
        let [heads, nodes] = lists.slices().map(Resource::Storage);

        for (page, device_page) in self.scene.pages.list.iter().zip(&mut self.pages.list) {
            let length = page.ranges.list.len() * size_of::<Drawn>();
            let (counts, room) = recorder.slot.readback.take(recorder.gpu, length, DESCRIPTOR_ALIGNMENT)?;
            room.fill(0);
            self.counts.expect(slot, &page.ranges, counts);
            let shared = [
                (BINDING_VIEW, Resource::Uniform(self.view.uniform)),
                (BINDING_MODELS, Resource::Storage(assets.vertices.whole())),
                (
                    BINDING_ATLAS,
                    Resource::Sampled(*self.sampler, assets.atlas.view(), vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
                ),
                (BINDING_PYRAMID, Resource::Sampled(*self.sampler, pyramid.image.view(), vk::ImageLayout::GENERAL)),
                (BINDING_COUNTS, Resource::Storage(counts)),
                (BINDING_LIST_HEADS, heads),
                (BINDING_LIST_NODES, nodes),
            ];
            device_page.bind(recorder, &self.pipelines.layouts.blocks, shared)?;
        }
        recorder.barrier(Scope::COPY_WRITE, Scope::COMPUTE.and(Scope::DRAW_READ));
        self.slices.plan(frame, self.uploaded_instances, self.scene.pages.used().instances);
        self.cull(recorder, PHASE_RESET, EVERYWHERE)?;
        self.cull(recorder, if self.view.culling { PHASE_SEEN } else { PHASE_ALL }, EVERYWHERE)
    }

    fn upload(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        frame: &Frame,
        size: UVec2,
        memory: Memory,
        wait: bool,
    ) -> Result<()> {
        let staged_before = recorder.slot.staging.bytes();
        if self.assets.as_ref().is_none_or(|assets| assets.registry != *world.registry()) {
            recorder.retire(self.assets.take());
            self.assets = Some(Assets::upload(recorder, world.registry())?);
        }
        if self.pyramid.as_ref().is_none_or(|pyramid| pyramid.picture_size != size) {
            recorder.retire(self.pyramid.take());
            self.pyramid = Some(Pyramid::new(recorder, size)?);
        }
        let memory = Memory { staging: memory.staging + recorder.slot.staging.bytes() - staged_before, ..memory };
        let (allowance, upload_bytes) = self.allowance(recorder.gpu, memory);
        let (centre, distance) = (chunk_at(frame.camera.eye), frame.settings.distance);
        self.scene.update(
            world,
            Request { centre, distance, baking: Baking::of(&frame.settings), allowance, upload_bytes, wait },
        );
        self.uploaded_instances = self.pages.follow(recorder, &mut self.scene.pages, world.registry())?;
        Ok(())
    }

    /// What the budget leaves for pages, and how much a frame may upload.
    fn allowance(&self, gpu: &Gpu, memory: Memory) -> (Allowance, u64) {
        let budget = gpu.budget();
        let upload_bytes = (budget / 256).clamp(LEAST_BLOCK, 16 << 20);
        // Each frame in flight stages its uploads, with edits on top.
        let reserve = self.frames_in_flight * (upload_bytes + upload_bytes.min(USUAL_BLOCK) + 4 * LEAST_BLOCK);
        let others = gpu.allocated_bytes().saturating_sub(self.pages.bytes() + memory.retired_pages + memory.staging);
        // The two small arenas of a frame count even while they are empty, or the allowance would waver.
        let others = others + (self.frames_in_flight * 2 * LEAST_BLOCK).saturating_sub(memory.arenas);
        let retiring = memory.retired_pages + memory.staging.saturating_sub(reserve / 2);
        (
            Allowance { limits: gpu.info().limits, bytes: budget.saturating_sub(others + reserve), retiring },
            upload_bytes,
        )
    }

    /// Lets go of everything that is on the device for the world.
    pub fn forget(&mut self, recorder: &mut Recorder) {
        if self.lists.is_some() {
            recorder.retire((self.assets.take(), self.pyramid.take(), self.lists.take()));
            self.pages.retire_unless(recorder, |_| false);
            self.scene = self.scene.afresh();
        }
        (self.uploaded_instances, self.bands) = (0, 0);
    }

    /// The bands of rows in which the latest frame blends translucent surfaces, if it has any.
    pub fn bands(&self) -> u32 {
        self.bands
    }

    pub fn overflowed(&self) -> bool {
        self.lists.as_ref().is_some_and(|lists| lists.overflowed)
    }

    /// The linear colour that the picture is cleared to.
    pub fn background(&self) -> [f32; 4] {
        self.view.background
    }

    /// Reads the counts of a slot's frame, which has finished.
    pub fn collect(&mut self, index: usize, slot: &mut FrameSlot) {
        self.counts.collect(index, &mut slot.readback);
        self.lists.iter_mut().for_each(|lists| lists.collect(index, &mut slot.readback));
    }

    pub fn is_loading(&self) -> bool {
        !self.scene.is_complete()
    }

    pub fn type_ranges(&self) -> Vec<TypeRange> {
        self.counts.type_ranges()
    }

    pub fn statistics(&self) -> Statistics {
        let (resident, [drawn_instances, draws]) = (self.scene.pages.used(), self.counts.totals());
        Statistics {
            complete: self.world_is_ready && self.scene.is_complete(),
            distance_that_fits: self.scene.cut().map(|shells| shells.saturating_sub(1)),
            chunks: resident.chunks,
            instances: resident.instances,
            instance_bytes: resident.instances * size_of::<Instance>() as u64,
            pages: self.pages.list.len(),
            page_bytes: self.pages.bytes(),
            uploaded_instances: self.uploaded_instances,
            drawn_instances,
            draws,
            extraction_time: self.scene.extraction_time,
        }
    }
}
