//! The instances that one view, or one rectangle of a shadow map, draws in a frame, and where they are on the device.

use ash::vk;

use super::assets::Assets;
use super::fill::DeviceFill;
use super::materials::Materials;
use super::options::Options;
use super::pages::AllPages;
use super::world_buffer::WorldBuffer;
use crate::error::Result;
use crate::frame::ViewKind;
use crate::layout::{self, BINDING_COUNTS, BINDING_RANGES, BINDING_VIEW, BodySegment, Drawn};
use crate::registry::Registry;
use crate::scene::{BodyList, Frustum, Plan, Scene, Style};
use crate::sizing::Room;
use crate::vulkan::descriptors::{Layout, Resource};
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::Recorder;

/// What the device holds of a world.
#[derive(Clone, Copy)]
pub struct Resident<'a> {
    pub assets: &'a Assets,
    pub pages: AllPages<'a>,
    pub light_field: Option<Slice>,
    pub world_buffer: &'a WorldBuffer,
}

/// Where a fill's ranges and listed segments are on the device, and where it counts what it drew of each.
#[derive(Clone, Copy)]
pub struct FillBuffers {
    pub ranges: Slice,
    pub counts: Slice,
}

#[derive(Default)]
pub struct Drawing {
    pub options: Options,
    pub uniforms: Slice,
    pub materials: Materials,
    pub bodies: BodyList,
    pub frustum: Option<Frustum>,
    pub plan: Plan,
    /// One for each of the plan's fills.
    pub fill_buffers: Vec<FillBuffers>,
    /// One for each of the plan's shares, while it is being recorded.
    sets: Vec<vk::DescriptorSet>,
}

impl Drawing {
    /// Writes the uniforms, and returns the room that it needs in the world instance buffer.
    pub fn survey(
        &mut self,
        recorder: &mut Recorder,
        uniforms: &layout::View,
        frustum: Frustum,
        scene: &Scene,
        registry: Option<&Registry>,
    ) -> Result<Room> {
        self.uniforms = recorder.slot.data.write(recorder.gpu, bytemuck::bytes_of(uniforms))?;
        self.plan.clear();
        self.fill_buffers.clear();
        let sources = scene.sources(self.frustum.insert(frustum), &self.bodies);
        Ok(registry.map_or_default(|registry| self.plan.survey(sources, registry.geometry().batches.len())))
    }

    /// After the survey: lays it out in a buffer with so much room.
    pub fn lay_out(&mut self, recorder: &mut Recorder, scene: &Scene, registry: &Registry, room: Room) -> Result<()> {
        let Some(frustum) = &self.frustum else { return Ok(()) };
        let style = Style {
            geometry: registry.geometry(),
            materials: &self.materials.by_batch,
            uses_points: self.options.uses_points(),
            blends: self.options.kind != ViewKind::Data,
        };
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
        Ok(())
    }

    /// `of_view` has the bindings that neither it nor the resident world fills.
    pub fn make_sets(
        &mut self,
        recorder: &mut Recorder,
        layout: &Layout,
        resident: Resident,
        of_view: impl Iterator<Item = (u32, Resource)> + Clone,
    ) -> Result<()> {
        self.sets.clear();
        let shared = of_view
            .chain([(BINDING_VIEW, Resource::Uniform(self.uniforms))])
            .chain(resident.assets.resources())
            .chain(resident.world_buffer.resources());
        for (fill, buffers) in self.plan.fills.iter().zip(&self.fill_buffers) {
            let of_fill = [(BINDING_RANGES, buffers.ranges), (BINDING_COUNTS, buffers.counts)];
            let of_fill = shared.clone().chain(of_fill.map(|(binding, slice)| (binding, Resource::Storage(slice))));
            for share in &self.plan.shares[fill.shares.clone()] {
                let resources = of_fill.clone().chain(resident.pages.of(share).resources());
                self.sets.push(recorder.slot.descriptors.set(recorder.gpu, layout, resources)?);
            }
        }
        Ok(())
    }

    /// After the sets are made. The last two are as in [`DeviceFill`].
    pub fn fill<'a>(&'a self, index: usize, resident: Resident<'a>, history: u32, has_bodies: bool) -> DeviceFill<'a> {
        let shares = self.plan.fills[index].shares.clone();
        DeviceFill {
            fill: &self.plan.fills[index],
            shares: &self.plan.shares[shares.clone()],
            sets: &self.sets[shares],
            multi_draws: &self.plan.multi_draws,
            pages: resident.pages,
            commands: resident.world_buffer.commands(),
            indices: resident.assets.indices.raw(),
            options: self.options,
            materials: &self.materials,
            history,
            has_bodies,
        }
    }
}
