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

/// A bump allocator over a list of buffers. It keeps those that its last frame used, so that like frames allocate
/// nothing, and a burst is given back.
pub struct Arena {
    name: &'static str,
    location: MemoryLocation,
    /// Each with the number of its bytes that are taken.
    blocks: Vec<(Buffer, u64)>,
}

impl Arena {
    pub fn new(name: &'static str, location: MemoryLocation) -> Self {
        Self { name, location, blocks: Vec::new() }
    }

    /// Makes everything free again. The device must have finished with it.
    pub fn reset(&mut self) {
        self.blocks.retain_mut(|(_, taken)| std::mem::take(taken) > 0);
    }

    pub fn bytes(&self) -> u64 {
        self.blocks.iter().map(|(block, _)| block.size).sum()
    }

    pub fn take(&mut self, gpu: &Gpu, length: usize, alignment: u64) -> Result<(Slice, &mut [u8])> {
        let length = length as u64;
        let fits = |(block, taken): &(Buffer, u64)| taken.next_multiple_of(alignment) + length <= block.size;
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
                self.blocks.push((Buffer::new(gpu, self.name, length.max(usual), usage, self.location)?, 0));
                self.blocks.len() - 1
            }
        };
        let (block, taken) = &mut self.blocks[index];
        let start = taken.next_multiple_of(alignment);
        *taken = start + length;
        Ok((block.slice(start..*taken), &mut block.mapped()[start as usize..*taken as usize]))
    }

    /// Takes room for a descriptor and fills it.
    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<Slice> {
        let (slice, room) = self.take(gpu, bytes.len(), DESCRIPTOR_ALIGNMENT)?;
        room.copy_from_slice(bytes);
        Ok(slice)
    }

    /// The bytes of a slice that was taken since the last reset.
    pub fn read(&mut self, slice: Slice) -> &[u8] {
        let (block, _) =
            self.blocks.iter_mut().find(|(block, _)| block.raw() == slice.buffer).expect("the slice is this arena's");
        &block.mapped()[slice.offset as usize..][..slice.range as usize]
    }
}
