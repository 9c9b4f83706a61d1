//! The translucency lists on the device. Translucent surfaces are drawn in any order into a linked list for each pixel.
//! Then the tiles that have any are sorted and blended.

use std::mem::offset_of;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::options::Options;
use super::pipelines::Pipelines;
use super::programs::Program;
use crate::error::Result;
use crate::frame::Viewport;
use crate::layout::BINDING_VIEW;
use crate::layout::lists::*;
use crate::sizing::ListsSize;
use crate::vulkan::Gpu;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{Recorder, Scope};

const HEADER_BYTES: u64 = size_of::<ListHeader>() as u64;
const USERS: Scope = Scope::FRAGMENT.and(Scope::COMPUTE).and(Scope::DRAW_READ);

pub struct Lists {
    heads: Buffer,
    nodes: Buffer,
    pub size: ListsSize,
    /// Of the latest band. Heads with any other count as empty.
    epoch: u32,
}

impl Lists {
    pub fn new(gpu: &Gpu, size: ListsSize) -> Result<Self> {
        let usage = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let buffer = |bytes| Buffer::new(gpu, "the translucency lists", bytes, usage, MemoryLocation::GpuOnly);
        Ok(Self { heads: buffer(size.head_bytes())?, nodes: buffer(size.node_bytes())?, size, epoch: 0 })
    }

    pub fn resources(&self) -> [(u32, Resource); 2] {
        [
            (BINDING_LIST_HEADS, Resource::Storage(self.heads.whole())),
            (BINDING_LIST_NODES, Resource::Storage(self.nodes.whole())),
        ]
    }

    /// For sorting and blending.
    pub fn set(&self, recorder: &mut Recorder, pipelines: &Pipelines, uniforms: Slice) -> Result<vk::DescriptorSet> {
        let [heads, nodes] = self.resources();
        recorder.descriptor_set(&pipelines.layouts.lists, &[(BINDING_VIEW, Resource::Uniform(uniforms)), heads, nodes])
    }

    /// Tells billboards that the view has no lists in this frame. Outside a render pass instance.
    pub fn switch_off(&self, recorder: &Recorder) {
        self.rewrite(recorder, ListHeader::default(), 0);
    }

    /// Empties the lists for a band of the framebuffer, outside a render pass instance.
    pub fn begin_band(&mut self, recorder: &Recorder, Viewport { origin, size }: Viewport) {
        self.epoch = self.epoch % (LINK_TAG.limit() - 1) + 1;
        let tiles = self.size.tiles() as u32;
        let header = ListHeader {
            // Node zero stands for the end of a list.
            nodes: 1,
            capacity: self.size.nodes,
            epoch: self.epoch,
            x: origin.x as i32,
            y: origin.y as i32,
            width: size.x,
            height: size.y,
            tiles_across: self.size.tiles_across(),
            sort_start: tiles,
            blend_start: 2 * tiles,
            heads_start: self.size.heads_start() as u32,
            sort_groups: [4, 1],
            tile_vertices: 6,
            ..ListHeader::default()
        };
        // The heads are cleared only when the epochs start again.
        self.rewrite(
            recorder,
            header,
            if self.epoch == 1 { self.heads.size - HEADER_BYTES } else { 4 * u64::from(tiles) },
        );
    }

    /// Sorts a band's lists, and copies the number of nodes that it asked for to `demand`. Outside a render pass instance.
    pub fn sort(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        set: vk::DescriptorSet,
        demand: Slice,
    ) -> Result<()> {
        recorder.barrier(Scope::FRAGMENT, USERS.and(Scope::COPY_READ));
        pipelines.bind(recorder, Program::SortLists, Options::default())?;
        recorder.bind_set(vk::PipelineBindPoint::COMPUTE, &pipelines.layouts.lists, set);
        recorder.dispatch_indirect(self.heads.slice(offset_of!(ListHeader, tiles_to_sort) as u64..HEADER_BYTES));
        recorder.barrier(Scope::COMPUTE, Scope::DRAW_READ.and(Scope::COPY_READ));
        let region =
            vk::BufferCopy { src_offset: offset_of!(ListHeader, nodes) as u64, dst_offset: demand.offset, size: 4 };
        // SAFETY: the command buffer is recording, and the slice is a word long.
        unsafe { recorder.gpu.device().cmd_copy_buffer(recorder.commands, self.heads.raw(), demand.buffer, &[region]) };
        recorder.barrier(Scope::COPY_WRITE, Scope::HOST_READ);
        recorder.lap(|times| &mut times.translucency);
        Ok(())
    }

    /// Lays the sorted lists over the picture.
    pub fn blend(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        set: vk::DescriptorSet,
        options: Options,
    ) -> Result<()> {
        pipelines.bind(recorder, Program::BlendLists, options)?;
        recorder.bind_set(vk::PipelineBindPoint::GRAPHICS, &pipelines.layouts.lists, set);
        let (device, heads, stride) =
            (recorder.gpu.device(), self.heads.raw(), size_of::<vk::DrawIndirectCommand>() as u32);
        let [command, count] =
            [offset_of!(ListHeader, tile_vertices), offset_of!(ListHeader, tiles_to_blend)].map(|at| at as u64);
        // SAFETY: the command buffer is recording, and the header has a draw of the tiles that are listed.
        unsafe {
            // Lavapipe 22 applies the count of the last draw that had one to any indirect draw without.
            if recorder.gpu.has_draw_count() {
                device.cmd_draw_indirect_count(recorder.commands, heads, command, heads, count, 1, stride);
            } else {
                device.cmd_draw_indirect(recorder.commands, heads, command, 1, stride);
            }
        }
        recorder.lap(|times| &mut times.translucency);
        Ok(())
    }

    /// Writes the header, and clears so many bytes after it.
    fn rewrite(&self, recorder: &Recorder, header: ListHeader, cleared: u64) {
        let (device, heads) = (recorder.gpu.device(), self.heads.raw());
        recorder.barrier(USERS.and(Scope::COPY_READ).and(Scope::COPY_WRITE), Scope::COPY_WRITE);
        // SAFETY: the command buffer is recording, and both lie within the buffer.
        unsafe {
            device.cmd_update_buffer(recorder.commands, heads, 0, bytemuck::bytes_of(&header));
            if cleared > 0 {
                device.cmd_fill_buffer(recorder.commands, heads, HEADER_BYTES, cleared, 0);
            }
        }
        recorder.barrier(Scope::COPY_WRITE, USERS.and(Scope::COPY_READ));
    }
}
