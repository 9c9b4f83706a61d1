//! The one world instance buffer, which every page's instances are culled into and every view draws from in turn.

use ash::vk::BufferUsageFlags as Usage;
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::layout::*;
use crate::sizing::{PageFormat, Room, WorldBufferSize, WorldSection};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::Recorder;

pub struct WorldBuffer {
    pub size: WorldBufferSize,
    buffer: Buffer,
}

impl WorldBuffer {
    /// Makes it suit views that need so much, in at most `most` bytes. It grows with their need, and shrinks only with
    /// the budget or with the `resident` instances, so that turning round allocates nothing the second time.
    pub fn fit(
        current: &mut Option<Self>,
        recorder: &mut Recorder,
        needed: Room,
        resident: u64,
        format: PageFormat,
        most: u64,
    ) -> Result<()> {
        let choose = |room| WorldBufferSize::choose(room, format, recorder.gpu.info().limits, most);
        let usable = current
            .as_ref()
            .map(|old| old.size)
            .filter(|old| old.lit == format.lit && old.room.holds(needed.for_one_segment(format.batches)));
        let size = match usable {
            None => choose(needed),
            Some(old) if old.bytes() > most || old.room.records > (2 * resident).max(1 << 14) => {
                Some(choose(needed)).filter(|new| new.bytes() < old.bytes()).unwrap_or(old)
            }
            Some(old) if old.room.holds(needed) => old,
            // Where the budget or a limit holds it back, only a real gain is worth a new buffer.
            Some(old) => Some(choose(needed))
                .filter(|new| new.room.holds(needed) || new.bytes() > old.bytes() / 4 * 5)
                .unwrap_or(old),
        };
        if usable == Some(size) {
            return Ok(());
        }
        let usage = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER;
        match Buffer::new(recorder.gpu, "the world instance buffer", size.bytes(), usage, MemoryLocation::GpuOnly) {
            // The old one serves, in more fills, until there is room for both.
            Err(error) if usable.is_some() && error.is_over_budget() => {}
            buffer => {
                if let Some(old) = current.replace(Self { size, buffer: buffer? }) {
                    recorder.slot.retire_instances(old.buffer.size, old);
                }
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size
    }

    pub fn commands(&self) -> Slice {
        self.buffer.slice(self.size.section(WorldSection::Commands))
    }

    pub fn resources(&self) -> [(u32, Resource); 4] {
        let sections = [
            (BINDING_RECORDS, WorldSection::Records),
            (BINDING_RECORD_LIGHTS, WorldSection::RecordLights),
            (BINDING_WORK, WorldSection::Work),
            (BINDING_COMMANDS, WorldSection::Commands),
        ];
        sections.map(|(binding, section)| (binding, Resource::Storage(self.buffer.slice(self.size.section(section)))))
    }
}
