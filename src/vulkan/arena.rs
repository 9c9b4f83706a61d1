//! Host-visible memory that lasts one frame.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::memory::{Buffer, Slice};
use crate::error::Result;

pub const LEAST_BLOCK: u64 = 64 << 10;
/// Larger blocks are made only for single pieces that need them.
pub const USUAL_BLOCK: u64 = 1 << 20;
/// Enough for any descriptor's offset.
pub const DESCRIPTOR_ALIGNMENT: u64 = 256;

/// How many resets a lasting block may stay idle. Two frames in flight at 60 Hz make this about eight seconds.
const IDLE_RESETS: u32 = 256;
/// An arena's idle blocks take at most this fraction of the budget. It fits in what is set aside for staging.
const IDLE_SHARE: u64 = 512;

struct Block {
    buffer: Buffer,
    taken: u64,
    /// Whether it is kept while it is idle.
    lasting: bool,
    idle_resets: u32,
}

impl Block {
    /// A trickle of small pieces does not hold on to a block that was made for one large piece.
    fn is_in_use(&self) -> bool {
        self.taken > if self.buffer.size > USUAL_BLOCK { self.buffer.size / 4 } else { 0 }
    }
}

/// A bump allocator over a list of buffers.
///
/// A burst, such as a first upload, is given back after one idle frame. If another follows soon, as when the camera
/// keeps entering new chunks, its blocks last through the idle frames between, and streaming allocates nothing more.
pub struct Arena {
    name: &'static str,
    location: MemoryLocation,
    blocks: Vec<Block>,
    /// For so many more resets, a new block is taken as a sign of streaming.
    streaming_resets: u32,
}

impl Arena {
    pub fn new(name: &'static str, location: MemoryLocation) -> Self {
        Self { name, location, blocks: Vec::new(), streaming_resets: 0 }
    }

    /// Makes everything free again. The device must have finished with it.
    pub fn reset(&mut self) {
        let (before, mut idle_bytes, mut streams) = (self.bytes(), 0, false);
        self.blocks.retain_mut(|block| {
            block.idle_resets = if block.is_in_use() { 0 } else { block.idle_resets + 1 };
            block.taken = 0;
            if block.idle_resets == 0 {
                streams |= block.lasting;
                return true;
            }
            let fits = idle_bytes + block.buffer.size <= block.buffer.gpu().budget() / IDLE_SHARE;
            let stays = block.lasting && block.idle_resets <= IDLE_RESETS && fits;
            idle_bytes += if stays { block.buffer.size } else { 0 };
            stays
        });
        // Within a burst the need varies too, but by less.
        let burst_has_ended = before > 0 && self.bytes() <= before / 2;
        self.streaming_resets =
            if streams || burst_has_ended { IDLE_RESETS } else { self.streaming_resets.saturating_sub(1) };
    }

    pub fn bytes(&self) -> u64 {
        self.blocks.iter().map(|block| block.buffer.size).sum()
    }

    pub fn take(&mut self, gpu: &Gpu, length: usize, alignment: u64) -> Result<(Slice, &mut [u8])> {
        let length = length as u64;
        let fits = |block: &Block| block.taken.next_multiple_of(alignment) + length <= block.buffer.size;
        let index = match self.blocks.iter().position(fits) {
            Some(index) => index,
            None => {
                use vk::BufferUsageFlags as Usage;
                let usage = Usage::TRANSFER_SRC
                    | Usage::TRANSFER_DST
                    | Usage::UNIFORM_BUFFER
                    | Usage::STORAGE_BUFFER
                    | Usage::INDEX_BUFFER;
                let usual =
                    self.bytes().clamp(LEAST_BLOCK, USUAL_BLOCK).min(gpu.info().limits.largest_buffer(u64::MAX).0);
                let buffer = Buffer::new(gpu, self.name, length.max(usual), usage, self.location)?;
                self.blocks.push(Block { buffer, taken: 0, lasting: self.streaming_resets > 0, idle_resets: 0 });
                self.blocks.len() - 1
            }
        };
        let Block { buffer, taken, .. } = &mut self.blocks[index];
        let start = taken.next_multiple_of(alignment);
        *taken = start + length;
        Ok((buffer.slice(start..*taken), &mut buffer.mapped()[start as usize..*taken as usize]))
    }

    /// Takes room for a descriptor and fills it.
    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<Slice> {
        let (slice, room) = self.take(gpu, bytes.len(), DESCRIPTOR_ALIGNMENT)?;
        room.copy_from_slice(bytes);
        Ok(slice)
    }

    /// As [`Self::take`], for a descriptor whose length changes from frame to frame. With room to spare, one that creeps
    /// up does not take a new block in each.
    pub fn take_varying(&mut self, gpu: &Gpu, length: usize) -> Result<(Slice, &mut [u8])> {
        let padded = length.next_multiple_of(length.next_power_of_two().div_ceil(8));
        let (slice, room) = self.take(gpu, padded, DESCRIPTOR_ALIGNMENT)?;
        Ok((slice.range(length as u64), &mut room[..length]))
    }

    /// The bytes of a slice that was taken since the last reset.
    pub fn read(&mut self, slice: Slice) -> &[u8] {
        let block = self.blocks.iter_mut().find(|block| block.buffer.raw() == slice.buffer);
        &block.expect("the slice is this arena's").buffer.mapped()[slice.offset as usize..][..slice.range as usize]
    }
}
