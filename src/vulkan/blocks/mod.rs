//! The block passes of a frame.
//!
//! 1. Copy the chunks that changed.
//! 2. For each view: cull down to what the last frame saw, and draw it.
//! 3. Build a depth pyramid from that.
//! 4. Test everything in range against the pyramid, and draw what is newly seen. Then the sky.
//! 5. List the translucent surfaces of both phases, and blend them.

mod assets;
mod counts;
mod cull;
mod draw;
mod lists;
mod materials;
mod pages;
mod pipelines;
mod pyramid;
mod slices;
mod uniforms;
mod view;

pub use counts::{Statistics, TypeRange};
pub use draw::Guest;

use ash::vk;

use super::Gpu;
use super::arena::{DESCRIPTOR_ALIGNMENT, LEAST_BLOCK, USUAL_BLOCK};
use super::descriptors::Resource;
use super::memory::Slice;
use super::owned::Sampler;
use super::pipeline::Formats;
use super::recorder::{FrameSlot, Recorder, Scope};
use crate::error::Result;
use crate::frame::{Frame, ViewKind, Views};
use crate::layout::*;
use crate::scene::{Allowance, Baking, Focus, Page, Request, Scene};
use crate::world::World;
use assets::Assets;
use counts::Counts;
use pages::DevicePages;
use pipelines::Pipelines;
use uniforms::Uniforms;
use view::{Passes, View};

/// The part of the allocated memory that comes and goes by itself.
#[derive(Clone, Copy)]
pub struct Memory {
    pub staging: u64,
    /// The frames' other arenas.
    pub arenas: u64,
    pub retired_pages: u64,
}

pub struct BlockRenderer {
    scene: Scene,
    pages: DevicePages,
    assets: Option<Assets>,
    /// Those beyond the latest frame's are gone.
    views: Vec<View>,
    pipelines: Pipelines,
    sampler: Sampler,
    counts: Counts,
    frames_in_flight: u64,
    /// Of the latest frame.
    foci: Vec<Focus>,
    slot: usize,
    world_is_ready: bool,
    uploaded_instances: u64,
    /// Whether the latest frame has recorded copies that later ones rely on.
    has_copied: bool,
}

impl BlockRenderer {
    pub fn new(gpu: &Gpu, formats: Formats, frames_in_flight: usize, scene: Scene) -> Result<Self> {
        Ok(Self {
            scene,
            pages: DevicePages::default(),
            assets: None,
            views: Vec::new(),
            foci: Vec::new(),
            slot: 0,
            pipelines: Pipelines::new(gpu, formats)?,
            sampler: gpu.nearest_sampler()?,
            counts: Counts::new(frames_in_flight),
            frames_in_flight: frames_in_flight as u64,
            world_is_ready: true,
            uploaded_instances: 0,
            has_copied: false,
        })
    }

    /// Comes before all else in a frame.
    pub fn begin(&mut self, slot: &mut FrameSlot) {
        self.has_copied = false;
        self.forget_if_dropped(slot);
    }

    /// Reports a chunk that an earlier frame could not extract.
    pub fn take_failure(&mut self) -> Result<()> {
        self.scene.take_failure()
    }

    /// Gives each view its memory, before the instances take what is left.
    pub fn fit_views(&mut self, recorder: &mut Recorder, views: Views) -> Result<()> {
        self.views.iter_mut().skip(views.list.len()).for_each(|view| view.forget(recorder.slot));
        self.views.resize_with(views.list.len(), View::default);
        for (view, frame) in self.views.iter_mut().zip(views.list) {
            view.viewport = frame.viewport_in(views.picture);
            view.fit(recorder, frame, self.pipelines.formats.samples, self.frames_in_flight as usize)?;
        }
        Ok(())
    }

    /// A view's translucency lists, which billboards read too.
    pub fn lists(&self, view: usize) -> Option<[Slice; 2]> {
        Some(self.views[view].lists.as_ref()?.slices())
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        views: Views,
        memory: Memory,
        wait: bool,
    ) -> Result<()> {
        recorder.barrier(
            Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::FRAGMENT).and(Scope::COPY_READ).and(Scope::COPY_WRITE),
            Scope::COPY_WRITE.and(Scope::COMPUTE),
        );
        let world = views.world();
        match world {
            Some(world) => self.upload(recorder, world, views, memory, wait)?,
            None => {
                self.foci.clear();
                self.uploaded_instances = 0;
            }
        }
        (self.slot, self.world_is_ready) = (slot, world.is_none_or(World::is_ready));
        self.counts.begin(slot, world.map(World::registry), self.pages.list.len());
        for (number, frame) in views.list.iter().enumerate() {
            self.prepare_view(recorder, number, frame)?;
        }
        self.pipelines.retire_unused(recorder);
        recorder.barrier(Scope::COPY_WRITE, Scope::COMPUTE.and(Scope::DRAW_READ));
        Ok(())
    }

    fn prepare_view(&mut self, recorder: &mut Recorder, number: usize, frame: &Frame) -> Result<()> {
        let (view, pages, formats) = (&mut self.views[number], &self.scene.grid.pages, self.pipelines.formats);
        let samples = if frame.kind == ViewKind::Data { formats.for_data() } else { formats }.samples;
        view.uniforms = Uniforms::new(recorder, frame, view.viewport, self.scene.cut(), samples)?;
        view.materials.follow(frame);
        view.sets.clear();
        view.bands = 0;
        let (Some(assets), Some(pyramid), Some(lists), Some(_)) =
            (&self.assets, &view.pyramid, &mut view.lists, frame.world)
        else {
            return Ok(());
        };
        let blends = |page: &Page| page.ranges.first_translucent() < page.ranges.list.len() as u32;
        view.bands =
            lists.begin(recorder, self.slot, frame.kind == ViewKind::Colour && pages.list.iter().any(blends))?;
        let [heads, nodes] = lists.slices().map(Resource::Storage);

        for (page, device_page) in pages.list.iter().zip(&self.pages.list) {
            let length = page.ranges.list.len() * size_of::<Drawn>();
            let (counts, room) = recorder.slot.readback.take(recorder.gpu, length, DESCRIPTOR_ALIGNMENT)?;
            room.fill(0);
            self.counts.expect(self.slot, &page.ranges, counts);
            let shared = [
                (BINDING_VIEW, Resource::Uniform(view.uniforms.buffer)),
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
            view.sets.push(device_page.set(recorder, &self.pipelines.layouts.blocks, shared)?);
        }
        view.slices.plan(frame, self.uploaded_instances, pages.used().instances);
        Ok(())
    }

    fn upload(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        views: Views,
        memory: Memory,
        wait: bool,
    ) -> Result<()> {
        let staged_before = recorder.slot.staging.bytes();
        if self.assets.as_ref().is_none_or(|assets| assets.registry != *world.registry()) {
            let old = self.assets.replace(Assets::upload(recorder, world.registry())?);
            recorder.retire(old);
        }
        self.has_copied = true;
        let memory = Memory { staging: memory.staging + recorder.slot.staging.bytes() - staged_before, ..memory };
        let showing = || views.list.iter().filter(|frame| frame.world.is_some());
        let time = showing().next().map_or(0.0, |frame| frame.settings.time);
        let (allowance, upload_bytes) = self.allowance(recorder.gpu, memory);
        self.assets.as_mut().map_or(Ok(()), |assets| assets.animate(recorder, time))?;

        self.foci.clear();
        self.foci.extend(showing().map(|frame| Focus::new(frame.camera.eye, frame.settings.distance)));
        // Views without smooth light can use what is baked for one that has it.
        let mut bakings = showing().map(|frame| Baking::of(&frame.settings));
        let baking = bakings.find(|&baking| baking != Baking::default()).unwrap_or_default();
        self.scene.update(world, Request { foci: &self.foci, baking, allowance, upload_bytes, wait });
        self.uploaded_instances = self.pages.follow(recorder, &mut self.scene.grid.pages, world.registry())?;
        Ok(())
    }

    /// The passes of one of the latest frame's views.
    pub fn passes(&mut self, view: usize) -> Passes<'_> {
        Passes {
            view: &mut self.views[view],
            history: view as u32 % HISTORIES,
            slot: self.slot,
            pages: (&self.scene.grid.pages.list, &self.pages.list),
            ranges_are_new: &mut self.pages.ranges_are_new,
            assets: self.assets.as_ref(),
            pipelines: &mut self.pipelines,
            sampler: *self.sampler,
        }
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
    pub fn forget(&mut self, slot: &mut FrameSlot) {
        self.views.iter_mut().for_each(|view| view.forget(slot));
        slot.retire(self.assets.take());
        self.pages.retire_unless(slot, |_| false);
        self.scene.clear();
        self.uploaded_instances = 0;
    }

    pub fn forget_if_dropped(&mut self, slot: &mut FrameSlot) {
        if self.scene.world_is_dropped() {
            self.forget(slot);
        }
    }

    /// Lets go of what relies on the latest frame's commands, which will never run.
    pub fn discard_frame(&mut self, slot: &mut FrameSlot) {
        self.views.iter_mut().for_each(|view| view.forget(slot));
        if std::mem::take(&mut self.has_copied) {
            self.forget(slot);
        }
    }

    /// Whether the latest frame blends translucent surfaces.
    pub fn blends(&self) -> bool {
        self.views.iter().any(|view| view.bands > 0)
    }

    pub fn overflowed(&self) -> bool {
        self.views.iter().filter_map(|view| view.lists.as_ref()).any(|lists| lists.overflowed)
    }

    /// Reads the counts of a slot's frame, which has finished. Returns false if they had been read.
    pub fn collect(&mut self, index: usize, slot: &mut FrameSlot) -> bool {
        self.views
            .iter_mut()
            .filter_map(|view| view.lists.as_mut())
            .for_each(|lists| lists.collect(index, &mut slot.readback));
        self.counts.collect(index, &mut slot.readback)
    }

    pub fn is_loading(&self) -> bool {
        !self.foci.is_empty() && !self.scene.is_complete()
    }

    pub fn type_ranges(&self) -> Vec<TypeRange> {
        self.counts.type_ranges()
    }

    pub fn statistics(&self) -> Statistics {
        let (resident, [drawn_instances, draws]) = (self.scene.grid.pages.used(), self.counts.totals());
        Statistics {
            complete: self.world_is_ready && !self.is_loading(),
            distance_that_fits: self.scene.cut().map(|shells| shells.saturating_sub(1)),
            chunks: self.scene.grid.placed_count(),
            instances: resident.instances,
            instance_bytes: self.scene.grid.pages.instance_bytes(),
            pages: self.pages.list.len(),
            page_bytes: self.pages.bytes(),
            uploaded_instances: self.uploaded_instances,
            drawn_instances,
            draws,
            extraction_time: self.scene.extraction_time,
            pass_times: None,
        }
    }
}
