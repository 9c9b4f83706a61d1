//! A command buffer that is being recorded, with the resources that live as long as its frame.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::arena::Arena;
use super::descriptors::{DescriptorPools, Layout, Resource};
use super::memory::{Buffer, Image, Slice, image_copy, whole};
use super::stopwatch::{Lap, Stopwatch};
use crate::error::Result;

/// What one frame in flight holds until the device has finished it.
pub struct FrameSlot {
    /// The sources of copies to the device, which come in bursts.
    pub staging: Arena,
    /// What shaders read in place, which is much the same each frame.
    pub data: Arena,
    pub readback: Arena,
    pub descriptors: DescriptorPools,
    pub stopwatch: Stopwatch,
    retired: Vec<Box<dyn Send>>,
    /// How much of the retired has a share of the budget that something new may be waiting for.
    pub retired_instance_bytes: u64,
}

impl FrameSlot {
    pub fn new() -> Self {
        Self {
            // `CpuToGpu` prefers the device's own mappable memory, which may be only 256 MiB for all programs.
            staging: Arena::new("an upload", MemoryLocation::GpuToCpu),
            data: Arena::new("a frame's data", MemoryLocation::CpuToGpu),
            readback: Arena::new("a readback", MemoryLocation::GpuToCpu),
            descriptors: DescriptorPools::default(),
            stopwatch: Stopwatch::default(),
            retired: Vec::new(),
            retired_instance_bytes: 0,
        }
    }

    /// Keeps something alive until the slot's frame, and so every earlier one, is finished.
    pub fn retire(&mut self, resource: impl Send + 'static) {
        self.retired.push(Box::new(resource));
    }

    /// As [`Self::retire`], for a page, a world instance buffer or translucency lists of so many bytes.
    pub fn retire_instances(&mut self, bytes: u64, resource: impl Send + 'static) {
        self.retired_instance_bytes += bytes;
        self.retire(resource);
    }

    /// Frees what the slot's last frame retired. The device must have finished that frame.
    pub fn free_retired(&mut self) {
        self.retired.clear();
        self.retired_instance_bytes = 0;
    }

    /// Readies the slot for another frame. The device must have finished its last.
    pub fn reset(&mut self, gpu: &Gpu) -> Result<()> {
        self.free_retired();
        [&mut self.staging, &mut self.data, &mut self.readback].into_iter().for_each(Arena::reset);
        self.descriptors.reset(gpu)
    }
}

/// One side of a barrier.
#[derive(Clone, Copy)]
pub struct Scope(Stage, Access);

impl Scope {
    pub const NOTHING: Self = Self(Stage::NONE, Access::NONE);
    pub const COPY_READ: Self = Self(Stage::TRANSFER, Access::TRANSFER_READ);
    pub const COPY_WRITE: Self = Self(Stage::TRANSFER, Access::TRANSFER_WRITE);
    pub const HOST_READ: Self = Self(Stage::HOST, Access::HOST_READ);
    pub const INDIRECT: Self = Self(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ);
    pub const COMPUTE: Self =
        Self(Stage::COMPUTE_SHADER, Access::SHADER_READ).and(Self(Stage::NONE, Access::SHADER_WRITE));
    /// A fragment shader's reads and writes of buffers.
    pub const FRAGMENT: Self =
        Self(Stage::FRAGMENT_SHADER, Access::SHADER_READ).and(Self(Stage::NONE, Access::SHADER_WRITE));
    /// All that a draw reads, attachments aside.
    pub const DRAW_READ: Self = Self::INDIRECT
        .and(Self(Stage::INDEX_INPUT, Access::INDEX_READ))
        .and(Self(Stage::VERTEX_SHADER, Access::SHADER_READ))
        .and(Self(Stage::FRAGMENT_SHADER, Access::SHADER_READ));
    pub const COLOUR: Self = Self(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ)
        .and(Self(Stage::NONE, Access::COLOR_ATTACHMENT_WRITE));
    pub const DEPTH: Self = Self(Stage::EARLY_FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ)
        .and(Self(Stage::LATE_FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE));
    pub const DEPTH_READ: Self = Self(Stage::EARLY_FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_READ)
        .and(Self(Stage::LATE_FRAGMENT_TESTS, Access::NONE));

    pub const fn and(self, other: Self) -> Self {
        Self(Stage::from_raw(self.0.as_raw() | other.0.as_raw()), Access::from_raw(self.1.as_raw() | other.1.as_raw()))
    }
}

/// Its methods are safe because making one is not. They take only live objects, with valid ranges.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub commands: vk::CommandBuffer,
    pub slot: &'a mut FrameSlot,
}

impl<'a> Recorder<'a> {
    /// # Safety
    ///
    /// The command buffer is the device's and is recording, and the slot is not reset until it has executed.
    pub unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer, slot: &'a mut FrameSlot) -> Self {
        Self { gpu, commands, slot }
    }

    /// As [`FrameSlot::retire`].
    pub fn retire(&mut self, resource: impl Send + 'static) {
        self.slot.retire(resource);
    }

    /// In a frame that is timed, counts what was recorded since the last lap towards a pass.
    pub fn lap(&mut self, lap: Lap) {
        // SAFETY: the command buffer is recording, and is part of the slot's frame.
        unsafe { self.slot.stopwatch.lap(self.gpu, self.commands, lap) };
    }

    pub fn barrier(&self, before: Scope, after: Scope) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1)];
        // SAFETY: the command buffer is recording.
        unsafe {
            self.gpu
                .device()
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barriers))
        };
    }

    /// Changes the layout of a whole image.
    pub fn transition(
        &self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: (Scope, ImageLayout),
        to: (Scope, ImageLayout),
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(image)
            .subresource_range(whole(aspect))
            .src_stage_mask(from.0.0)
            .src_access_mask(from.0.1)
            .old_layout(from.1)
            .dst_stage_mask(to.0.0)
            .dst_access_mask(to.0.1)
            .new_layout(to.1)];
        // SAFETY: the command buffer is recording.
        unsafe {
            self.gpu
                .device()
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
        };
    }

    pub fn descriptor_set(&mut self, layout: &Layout, resources: &[(u32, Resource)]) -> Result<vk::DescriptorSet> {
        self.slot.descriptors.set(self.gpu, layout, resources.iter().copied())
    }

    pub fn bind_pipeline(&self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        // SAFETY: the command buffer is recording.
        unsafe { self.gpu.device().cmd_bind_pipeline(self.commands, point, pipeline) };
    }

    pub fn bind_set(&self, point: vk::PipelineBindPoint, layout: &Layout, set: vk::DescriptorSet) {
        // SAFETY: the command buffer is recording, and the set was made for the layout.
        unsafe { self.gpu.device().cmd_bind_descriptor_sets(self.commands, point, *layout.pipeline, 0, &[set], &[]) };
    }

    pub fn push(&self, layout: &Layout, constants: &impl bytemuck::Pod) {
        let bytes = bytemuck::bytes_of(constants);
        // SAFETY: the command buffer is recording, and the constants are those that the layout declares.
        unsafe { self.gpu.device().cmd_push_constants(self.commands, *layout.pipeline, layout.push_stages, 0, bytes) };
    }

    pub fn dispatch(&self, x: u32, y: u32) {
        // SAFETY: the command buffer is recording, with a compute pipeline and its set bound.
        unsafe { self.gpu.device().cmd_dispatch(self.commands, x, y, 1) };
    }

    /// The slice starts with a dispatch that is within the limits.
    pub fn dispatch_indirect(&self, Slice { buffer, offset, .. }: Slice) {
        // SAFETY: the command buffer is recording, with a compute pipeline and its set bound.
        unsafe { self.gpu.device().cmd_dispatch_indirect(self.commands, buffer, offset) };
    }

    /// Copies bytes into staging memory.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<Slice> {
        let (slice, room) = self.slot.staging.take(self.gpu, bytes.len(), 4)?;
        room.copy_from_slice(bytes);
        Ok(slice)
    }

    pub fn copy(&self, from: vk::Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
        // SAFETY: the command buffer is recording, and the regions lie in both buffers.
        unsafe { self.gpu.device().cmd_copy_buffer(self.commands, from, to.raw(), regions) };
    }

    /// The image is in the layout for copies to it, and the staged texels are exactly the region's.
    pub fn copy_to_image(&self, staged: Slice, image: vk::Image, region: vk::BufferImageCopy) {
        let (layout, region) = (ImageLayout::TRANSFER_DST_OPTIMAL, region.buffer_offset(staged.offset));
        // SAFETY: the command buffer is recording, and the region lies in the buffer and the image.
        unsafe { self.gpu.device().cmd_copy_buffer_to_image(self.commands, staged.buffer, image, layout, &[region]) };
    }

    /// Copies an image, which is in the layout for copies from it, to a buffer of its size, for the host to read.
    pub fn read_back(&self, image: &Image, buffer: &Buffer) {
        let (layout, regions) = (ImageLayout::TRANSFER_SRC_OPTIMAL, [image_copy(image.size, 1)]);
        self.barrier(Scope::COPY_WRITE, Scope::COPY_WRITE);
        // SAFETY: the command buffer is recording, and the region lies in the image and the buffer.
        unsafe {
            self.gpu.device().cmd_copy_image_to_buffer(self.commands, image.raw(), layout, buffer.raw(), &regions)
        };
        self.barrier(Scope::COPY_WRITE, Scope::HOST_READ);
    }
}
