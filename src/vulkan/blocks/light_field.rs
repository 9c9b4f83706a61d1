//! The buffer behind the scene's light field.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::scene::{FieldSize, LightField};
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{FrameSlot, Recorder};

/// It is absent while nothing needs light.
#[derive(Default)]
pub struct DeviceLightField(Option<(FieldSize, Buffer)>);

impl DeviceLightField {
    pub fn slice(&self) -> Option<Slice> {
        self.0.as_ref().map(|(_, buffer)| buffer.whole())
    }

    pub fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |(_, buffer)| buffer.size)
    }

    pub fn forget(&mut self, slot: &mut FrameSlot) {
        slot.retire_instances(self.bytes(), self.0.take());
    }

    /// Matches the field's size, and copies what changed. Returns the bytes copied.
    pub fn follow(&mut self, recorder: &mut Recorder, field: &mut LightField) -> Result<u64> {
        if self.0.as_ref().map(|&(size, _)| size) != field.size {
            self.forget(recorder.slot);
            let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_DST;
            let new = |size: FieldSize| {
                Buffer::new(recorder.gpu, "the light field", size.bytes(), usage, MemoryLocation::GpuOnly)
            };
            self.0 = field.size.zip(field.size.map(new).transpose()?);
        }
        let (Some((_, buffer)), mut copied) = (&self.0, 0) else { return Ok(0) };
        field.flush(|dst_offset, bytes| {
            let staged = recorder.stage(bytes)?;
            copied += staged.range;
            recorder.copy(
                staged.buffer,
                buffer,
                &[vk::BufferCopy { src_offset: staged.offset, dst_offset, size: staged.range }],
            );
            Ok::<_, crate::Error>(())
        })?;
        Ok(copied)
    }
}
