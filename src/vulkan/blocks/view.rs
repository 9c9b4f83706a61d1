//! What each of a frame's views has of its own. The instances, and the buffer that culling fills, are shared.

use ash::vk;

use super::materials::Materials;
use super::options::{Options, uniforms};
use super::pyramid::Pyramid;
use super::slices::Slices;
use super::translucency::{Conditions, Translucency};
use crate::error::Result;
use crate::frame::{Atmosphere, Frame, ViewKind, Viewport};
use crate::layout::{BINDING_COUNTS, BINDING_RANGES, BodySegment, Drawn};
use crate::scene::{BodyList, Frustum, Plan, Scene, Style};
use crate::sizing::{PyramidSize, Room};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::{FrameSlot, Recorder};

/// Where a fill's ranges and listed segments are on the device, and where it counts what it drew of each.
#[derive(Clone, Copy)]
pub struct FillBuffers {
    pub ranges: Slice,
    pub counts: Slice,
}

impl FillBuffers {
    pub fn resources(self) -> [(u32, Resource); 2] {
        [(BINDING_RANGES, Resource::Storage(self.ranges)), (BINDING_COUNTS, Resource::Storage(self.counts))]
    }
}

#[derive(Default)]
pub struct View {
    /// Present whenever the view shows a world.
    pub pyramid: Option<Pyramid>,
    pub translucency: Translucency,
    pub slices: Slices,
    // The rest is of the latest frame.
    pub viewport: Viewport,
    pub shows_world: bool,
    pub options: Options,
    pub uniforms: Slice,
    pub background: [f32; 4],
    pub materials: Materials,
    pub bodies: BodyList,
    pub plan: Plan,
    /// One for each of the plan's fills.
    pub fill_buffers: Vec<FillBuffers>,
    /// One for each of the plan's shares, while the view is being recorded.
    pub sets: Vec<vk::DescriptorSet>,
    frustum: Option<Frustum>,
}

impl View {
    /// Comes before the instances take what is left of the budget.
    pub fn fit(&mut self, recorder: &mut Recorder, frame: &Frame, viewport: Viewport) -> Result<()> {
        (self.viewport, self.shows_world) = (viewport, frame.world.is_some());
        // The scene can then make the next selection in the same memory.
        self.frustum = None;
        let size = PyramidSize(viewport.size);
        if self.shows_world && self.pyramid.as_ref().is_none_or(|pyramid| pyramid.size != size) {
            recorder.retire(self.pyramid.take());
            self.pyramid = Some(Pyramid::new(recorder, size)?);
        }
        Ok(())
    }

    pub fn forget(&mut self, slot: &mut FrameSlot) {
        let Translucency { lists, .. } = std::mem::take(&mut self.translucency);
        slot.retire((self.pyramid.take(), lists));
        self.shows_world = false;
        self.plan.clear();
    }

    /// Writes the uniforms, and returns the room that the view needs in the world instance buffer.
    pub fn survey(
        &mut self,
        recorder: &mut Recorder,
        frame: &Frame,
        frustum: Frustum,
        scene: &Scene,
        options: Options,
    ) -> Result<Room> {
        let frustum = self.frustum.insert(frustum);
        let (gpu, atmosphere) = (recorder.gpu, Atmosphere::of(frame, frustum.distance));
        let registry = frame.world.map(|world| scene.registry(world));
        self.options = options.for_registry(registry).in_weather(atmosphere.fog.is_some(), atmosphere.day.stars > 0.0);
        self.background = atmosphere.background;
        self.uniforms = recorder
            .slot
            .data
            .write(gpu, bytemuck::bytes_of(&uniforms(gpu, frame, self.viewport, frustum, &atmosphere, registry)))?;
        self.materials.follow(frame, registry);
        self.plan.clear();
        self.fill_buffers.clear();
        self.translucency.bands.clear();
        let batches = registry.map(|registry| registry.geometry().batches.len());
        Ok(batches.map_or(Room::default(), |batches| self.plan.survey(scene.sources(frustum, &self.bodies), batches)))
    }

    /// After the survey: lays the view out in a buffer with so much room, and gives it lists of at most so many bytes.
    pub fn lay_out(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        frame: &Frame,
        scene: &Scene,
        room: Room,
        list_bytes: u64,
    ) -> Result<()> {
        let (Some(world), Some(frustum), pages) = (frame.world, &self.frustum, &scene.grid.pages.list) else {
            return Ok(());
        };
        let (geometry, blends) = (scene.registry(world).geometry(), frame.kind == ViewKind::Colour);
        let style =
            Style { geometry, materials: &self.materials.by_batch, uses_points: self.options.uses_points(), blends };
        self.plan.lay_out(scene.sources(frustum, &self.bodies), style, room);
        for fill in &self.plan.fills {
            let first: &[u8] = bytemuck::cast_slice(&self.plan.ranges[fill.ranges.clone()]);
            let second: &[u8] = bytemuck::cast_slice(&self.plan.listed[fill.listed.clone()]);
            let mut end = fill.first_body_segment() * size_of::<BodySegment>();
            let length = end + fill.body_segments * size_of::<BodySegment>();
            let (ranges, room) = recorder.slot.data.take_varying(recorder.gpu, length)?;
            room[..first.len()].copy_from_slice(first);
            room[first.len()..][..second.len()].copy_from_slice(second);
            for share in &self.plan.shares[fill.shares.clone()] {
                for (kind, taken) in share.bodies.iter().flatten().enumerate() {
                    let bytes: &[u8] = bytemuck::cast_slice(&self.bodies.0[share.page][kind].segments[taken.clone()]);
                    room[end..][..bytes.len()].copy_from_slice(bytes);
                    end += bytes.len();
                }
            }
            let (counts, room) =
                recorder.slot.readback.take_varying(recorder.gpu, fill.ranges.len() * size_of::<Drawn>())?;
            room.fill(0);
            self.fill_buffers.push(FillBuffers { ranges, counts });
        }

        let (size, samples) = (self.viewport.size, self.options.samples);
        let of_bodies = self.bodies.translucent(&scene.shapes.pages.list).filter(|_| blends);
        self.translucency.overdraw.measure(self.plan.translucent(pages), of_bodies, frustum, size, samples);
        self.translucency.plan(
            recorder,
            slot,
            Conditions { camera: frame.camera, size, edits: scene.edits, samples },
            list_bytes,
        )
    }
}
