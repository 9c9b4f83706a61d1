//! The block passes of a frame.
//!
//! 1. Copy the chunks that changed.
//! 2. For each view: draw what its shadow maps lack. Then cull down to what the last frame saw, and draw it.
//! 3. Build a depth pyramid from that.
//! 4. Test everything in range against the pyramid, and draw what is newly seen, and the bodies. Then the sky.
//! 5. Cull the translucent surfaces, list them, sort the lists and blend them.

mod assets;
mod budget;
mod counts;
mod draw;
mod drawing;
mod fill;
mod light_field;
mod lists;
mod materials;
mod options;
mod pages;
mod pipelines;
mod programs;
mod pyramid;
mod shadow_maps;
mod slices;
mod translucency;
mod uniforms;
mod view;
mod world_buffer;

pub use budget::Transient;
pub use counts::{Statistics, TypeRange};
pub use draw::SpriteLayers;

use super::Gpu;
use super::descriptors::Resource;
use super::pipeline::Formats;
use super::recorder::{FrameSlot, Recorder, Scope};
use crate::error::Result;
use crate::frame::Views;
use crate::layout::field::BINDING_LIGHT_FIELD;
use crate::layout::{BodySegment, HISTORIES};
use crate::registry::Registry;
use crate::scene::{Allowance, Request, Scene};
use crate::sizing::Room;
use crate::world::World;
use assets::Assets;
use budget::{Held, Shares, shadow_share};
use counts::Counts;
use draw::ViewRecorder;
use drawing::Resident;
use light_field::DeviceLightField;
use pages::{AllPages, DevicePages};
use pipelines::Pipelines;
use shadow_maps::ShadowMaps;
use view::View;
use world_buffer::WorldBuffer;

pub struct BlockRenderer {
    scene: Scene,
    pages: DevicePages,
    shape_pages: DevicePages,
    light_field: DeviceLightField,
    assets: Option<Assets>,
    world_buffer: Option<WorldBuffer>,
    /// Those beyond the latest frame's are gone.
    views: Vec<View>,
    pub pipelines: Pipelines,
    counts: Counts,
    frames_in_flight: u64,
    // The rest is of the latest frame.
    shows_world: bool,
    slot: usize,
    world_is_ready: bool,
    uploaded_instances: u64,
    body_bytes: u64,
    /// Whether it has recorded copies that later frames rely on.
    has_copied: bool,
}

impl BlockRenderer {
    pub fn new(gpu: &Gpu, formats: Formats, frames_in_flight: usize, scene: Scene) -> Result<Self> {
        Ok(Self {
            scene,
            pages: DevicePages::default(),
            shape_pages: DevicePages::default(),
            light_field: DeviceLightField::default(),
            assets: None,
            world_buffer: None,
            views: Vec::new(),
            pipelines: Pipelines::new(gpu, formats)?,
            counts: Counts::new(frames_in_flight),
            frames_in_flight: frames_in_flight as u64,
            shows_world: false,
            slot: 0,
            world_is_ready: true,
            uploaded_instances: 0,
            body_bytes: 0,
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

    /// What a view's billboards read too: its translucency lists, and the light field.
    pub fn shared(&self, view: usize) -> impl Iterator<Item = (u32, Resource)> + Clone {
        let lists = self.views[view].translucency.lists.as_ref().filter(|_| self.views[view].shows_world);
        let field = self.light_field.slice().map(|field| (BINDING_LIGHT_FIELD, Resource::Storage(field)));
        lists.into_iter().flat_map(|lists| lists.resources()).chain(field)
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        views: Views,
        mut transient: Transient,
        wait: bool,
    ) -> Result<()> {
        self.views.iter_mut().skip(views.list.len()).for_each(|view| view.forget(recorder.slot));
        self.views.resize_with(views.list.len(), View::default);
        let (shadow_bytes, retired) = (shadow_share(recorder.gpu, views), recorder.slot.retired_instance_bytes);
        for (view, frame) in self.views.iter_mut().zip(views.list) {
            let options = self.pipelines.options(recorder.gpu, frame);
            view.fit(recorder, frame, frame.viewport_in(views.picture), options, shadow_bytes)?;
        }
        transient.retired += recorder.slot.retired_instance_bytes - retired;
        recorder.barrier(
            Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::COPY_WRITE),
            Scope::COPY_WRITE.and(Scope::COMPUTE),
        );
        let world = views.world();
        (self.slot, self.world_is_ready, self.uploaded_instances) = (slot, world.is_none_or(World::is_ready), 0);
        (self.shows_world, self.body_bytes) = (world.is_some(), 0);
        let shares = world.map(|world| self.upload(recorder, world, views, transient, wait)).transpose()?;
        recorder.barrier(Scope::COPY_WRITE, Scope::COMPUTE.and(Scope::DRAW_READ));

        let (mut needed, resident) = (Room::default(), self.scene.grid.pages.instances());
        for (index, (view, frame)) in self.views.iter_mut().zip(views.list).enumerate() {
            needed = needed.max(view.survey(recorder, index, frame, self.scene.frustum(views, index), &self.scene)?);
            view.slices.plan(frame, self.uploaded_instances, resident);
        }
        if let Some((world, shares)) = world.zip(shares) {
            WorldBuffer::fit(
                &mut self.world_buffer,
                recorder,
                needed,
                resident.max(needed.records),
                self.scene.format(world),
                shares.world_buffer,
            )?;
            let room = self.world_buffer.as_ref().map_or(Room::default(), |buffer| buffer.size.room);
            for (view, frame) in self.views.iter_mut().zip(views.list) {
                view.lay_out(recorder, slot, frame, &self.scene, room, shares.lists / views.list.len() as u64)?;
            }
        }
        self.counts.expect(slot, world.map(|world| self.scene.registry(world)), &self.views);
        self.pipelines.retire_unused(recorder);
        Ok(())
    }

    fn upload(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        views: Views,
        mut transient: Transient,
        wait: bool,
    ) -> Result<Shares> {
        let registry = world.registry().latest();
        let before = (recorder.slot.staging.bytes(), recorder.slot.retired_instance_bytes);
        if self.assets.as_ref().is_none_or(|assets| assets.registry != registry) {
            let old = self.assets.replace(Assets::upload(recorder, &registry)?);
            recorder.retire(old);
        }
        self.has_copied = true;
        self.assets.iter_mut().try_for_each(|assets| assets.follow(recorder, &registry))?;
        transient.staging += recorder.slot.staging.bytes() - before.0;
        transient.retired += recorder.slot.retired_instance_bytes - before.1;
        let held = Held {
            pages: self.pages.bytes(),
            world_buffer: self.world_buffer_bytes(),
            lists: self.views.iter().map(|view| view.translucency.bytes()).sum(),
            light_field: self.light_field.bytes(),
        };
        let (gpu, has_light_field) = (recorder.gpu, views.need_light_field());
        let share = |registry: &Registry| {
            Shares::of(gpu, self.frames_in_flight, held, transient, registry.has_translucency(), has_light_field)
        };
        let mut shares = share(&registry);

        let request = Request { views, allowance: shares.pages, upload_bytes: shares.upload, wait, all_round: !wait };
        let allowance =
            Allowance { bytes: shares.pages.bytes.saturating_sub(self.scene.shapes.reserve), ..shares.pages };
        self.scene.update(world, Request { allowance, ..request });
        let retired_before = recorder.slot.retired_instance_bytes;
        // The world's source may have added blocks meanwhile.
        let registry = self.scene.registry(world);
        shares.lists = share(registry).lists;
        let time = views.list.iter().find(|frame| frame.world.is_some()).map_or(0.0, |frame| frame.settings.time);
        if let Some(assets) = &mut self.assets {
            assets.follow(recorder, registry)?;
            assets.animate(recorder, time)?;
        }
        self.uploaded_instances = self.pages.follow(recorder, &mut self.scene.grid.pages)?;

        let retiring = shares.pages.retiring + recorder.slot.retired_instance_bytes - retired_before;
        let request = Request { allowance: Allowance { retiring, ..shares.pages }, ..request };
        self.upload_bodies(recorder, world, request, shares.light_field)?;
        Ok(shares)
    }

    /// Their shapes, their poses, and a light field of at most so many bytes.
    fn upload_bodies(&mut self, recorder: &mut Recorder, world: &World, request: Request, light: u64) -> Result<()> {
        self.scene.list_bodies(
            world,
            request,
            self.frames_in_flight,
            self.views.iter_mut().map(|view| &mut view.drawing.bodies),
        )?;
        self.shape_pages.follow(recorder, &mut self.scene.shapes.pages)?;
        self.scene.light(world, request.views, light);
        let poses: usize = self.views.iter().map(|view| view.drawing.bodies.len() * size_of::<BodySegment>()).sum();
        self.body_bytes = poses as u64 + self.light_field.follow(recorder, &mut self.scene.light_field)?;
        Ok(())
    }

    /// For one of the latest frame's views.
    pub fn view_recorder(&mut self, view: usize) -> ViewRecorder<'_> {
        let parts = self.assets.as_ref().zip(self.world_buffer.as_ref());
        let (pages, light_field) =
            (AllPages { world: &self.pages.list, shapes: &self.shape_pages.list }, self.light_field.slice());
        ViewRecorder {
            view: &mut self.views[view],
            history: view as u32 % HISTORIES,
            slot: self.slot,
            resident: parts.map(|(assets, world_buffer)| Resident { assets, pages, light_field, world_buffer }),
            pipelines: &mut self.pipelines,
        }
    }

    /// Lets go of everything that is on the device for the world.
    pub fn forget(&mut self, slot: &mut FrameSlot) {
        self.views.iter_mut().for_each(|view| view.forget(slot));
        slot.retire(self.assets.take());
        slot.retire_instances(self.world_buffer_bytes(), self.world_buffer.take());
        self.pages.retire_unless(slot, |_| false);
        self.shape_pages.retire_unless(slot, |_| false);
        self.light_field.forget(slot);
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
        self.views.iter().any(|view| !view.translucency.bands.is_empty())
    }

    pub fn overflowed(&self) -> bool {
        self.views.iter().any(|view| view.translucency.overflowed && !view.translucency.bands.is_empty())
    }

    /// Reads the counts of a slot's frame, which has finished. Returns false if they had been read.
    pub fn collect(&mut self, index: usize, slot: &mut FrameSlot) -> bool {
        self.views.iter_mut().for_each(|view| view.translucency.collect(index, &mut slot.readback));
        self.counts.collect(index, &mut slot.readback)
    }

    pub fn is_loading(&self) -> bool {
        self.shows_world && !self.scene.is_complete()
    }

    pub fn type_ranges(&self) -> Vec<TypeRange> {
        self.counts.type_ranges()
    }

    pub fn statistics(&self) -> Statistics {
        let (pages, [drawn_instances, draws]) = (&self.scene.grid.pages, self.counts.totals);
        let shadow_maps = || self.views.iter().flat_map(|view| &view.shadow_maps);
        Statistics {
            complete: self.world_is_ready && !self.is_loading(),
            distance_that_fits: self.scene.cut().map(|shells| shells.saturating_sub(1)),
            detail_that_fits: self.scene.coarsened(),
            chunks: self.scene.chunks(),
            instances: pages.instances(),
            instance_bytes: pages.instance_bytes(),
            pages: self.pages.list.len(),
            page_bytes: self.pages.bytes(),
            world_buffer_bytes: self.world_buffer_bytes(),
            fills: self.views.iter().map(|view| view.drawing.plan.fills.len()).max().unwrap_or(0),
            bands: self.views.iter().map(|view| view.translucency.bands.len()).max().unwrap_or(0),
            uploaded_instances: self.uploaded_instances,
            extracted_body_chunks: self.scene.shapes.extracted,
            body_bytes: self.body_bytes,
            shape_bytes: self.shape_pages.bytes(),
            shadow_bytes: shadow_maps().map(ShadowMaps::bytes).sum(),
            shadow_texels: shadow_maps().map(ShadowMaps::redrawn).sum(),
            drawn_instances,
            draws,
            extraction_time: self.scene.extraction_time,
            pass_times: None,
        }
    }

    fn world_buffer_bytes(&self) -> u64 {
        self.world_buffer.as_ref().map_or(0, WorldBuffer::bytes)
    }
}
