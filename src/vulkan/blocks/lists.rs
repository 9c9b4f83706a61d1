//! Order-independent translucency. Translucent surfaces are drawn in any order into a linked list for each
//! sample, and one pass then blends each list by depth.
//!
//! The lists' memory is fixed. A picture that needs more is drawn in bands of rows, which reuse it.

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::frame::Viewport;
use crate::sizing::ListsSize;
use crate::vulkan::Gpu;
use crate::vulkan::arena::Arena;
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{Recorder, Scope};

pub struct Lists {
    heads: Buffer,
    nodes: Buffer,
    pub size: ListsSize,
    pub picture_size: UVec2,
    samples: u32,
    bands: u32,
    /// For each frame in flight, where the device writes the nodes that each band asked for.
    demands: Vec<Option<Slice>>,
    /// Whether the last finished frame had too few bands, and so blended some surfaces out of order.
    pub overflowed: bool,
}

impl Lists {
    pub fn new(gpu: &Gpu, size: ListsSize, picture_size: UVec2, samples: u32, slots: usize) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let buffer = |bytes| Buffer::new(gpu, "the translucency lists", bytes, usage, MemoryLocation::GpuOnly);
        let (heads, nodes) = (buffer(size.head_bytes)?, buffer(size.node_bytes)?);
        Ok(Self {
            heads,
            nodes,
            size,
            picture_size,
            samples,
            bands: size.least_bands,
            demands: vec![None; slots],
            overflowed: false,
        })
    }

    /// The heads and the nodes.
    pub fn slices(&self) -> [Slice; 2] {
        [self.heads.whole(), self.nodes.whole()]
    }

    /// Begins a frame, and returns its number of bands. With none, billboards find no lists to read.
    pub fn begin(&mut self, recorder: &mut Recorder, slot: usize, in_use: bool) -> Result<u32> {
        if !in_use {
            (self.demands[slot], self.overflowed) = (None, false);
            self.write_header(recorder, [0; 5]);
            return Ok(0);
        }
        let (slice, room) = recorder.slot.readback.take(recorder.gpu, self.bands as usize * size_of::<u32>(), 4)?;
        room.fill(0);
        self.demands[slot] = Some(slice);
        Ok(self.bands)
    }

    /// Empties the lists for a band, outside a render pass instance. Returns the band's part of the picture.
    pub fn begin_band(&self, recorder: &Recorder, origin: UVec2, band: u32) -> Viewport {
        let row = |band: u32| (u64::from(band) * u64::from(self.picture_size.y) / u64::from(self.bands)) as u32;
        let width = self.picture_size.x;
        let part =
            Viewport { origin: origin + UVec2::Y * row(band), size: UVec2::new(width, row(band + 1) - row(band)) };
        recorder.barrier(Scope::FRAGMENT.and(Scope::COPY_READ).and(Scope::COPY_WRITE), Scope::COPY_WRITE);
        // Node 0 stands for the end of a list.
        self.write_header(recorder, [1, self.size.nodes(), part.origin.y * width + part.origin.x, width, self.samples]);
        let bytes = 4 * u64::from(part.size.y) * u64::from(width * self.samples);
        // SAFETY: the command buffer is recording, and the heads have room for the tallest band.
        unsafe {
            recorder.gpu.device().cmd_fill_buffer(
                recorder.commands,
                self.heads.raw(),
                ListsSize::HEADER_BYTES,
                bytes,
                0,
            )
        };
        recorder.barrier(Scope::COPY_WRITE, Scope::FRAGMENT);
        part
    }

    /// Makes a band's lists readable, outside a render pass instance.
    pub fn end_band(&self, recorder: &Recorder, slot: usize, band: u32) {
        recorder.barrier(Scope::FRAGMENT, Scope::FRAGMENT.and(Scope::COPY_READ));
        if let Some(Slice { buffer, offset, .. }) = self.demands[slot] {
            let region = vk::BufferCopy { src_offset: 0, dst_offset: offset + 4 * u64::from(band), size: 4 };
            // SAFETY: the command buffer is recording, and the slice has a word for each band.
            unsafe { recorder.gpu.device().cmd_copy_buffer(recorder.commands, self.heads.raw(), buffer, &[region]) };
            recorder.barrier(Scope::COPY_WRITE, Scope::HOST_READ);
        }
    }

    /// The words before `list_heads_` in `lists.glsl`.
    fn write_header(&self, recorder: &Recorder, header: [u32; 5]) {
        // SAFETY: the command buffer is recording, and the buffer starts with room for the header.
        unsafe {
            recorder.gpu.device().cmd_update_buffer(recorder.commands, self.heads.raw(), 0, bytemuck::bytes_of(&header))
        };
    }

    /// Fits the number of bands to what a finished frame needed, with a third to spare.
    pub fn collect(&mut self, slot: usize, readback: &mut Arena) {
        let Some(slice) = self.demands[slot].take() else { return };
        let demands: &[u32] = bytemuck::cast_slice(readback.read(slice));
        let (bands, nodes) = (demands.len() as u64, u64::from(self.size.nodes()));
        let peak = u64::from(demands.iter().copied().max().unwrap_or(0));
        // A frame that only uploaded tells nothing.
        if peak > 0 {
            let wanted = (bands * peak * 4).div_ceil(nodes * 3).next_power_of_two();
            let wanted = if wanted < bands && peak * 4 > nodes { bands } else { wanted };
            self.bands = wanted.clamp(self.size.least_bands.into(), self.picture_size.y.into()) as u32;
            self.overflowed = peak > nodes && u64::from(self.bands) > bands;
        }
    }
}
