//! The buffers behind the scene's pages.

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::error::{Error, Result};
use crate::layout::*;
use crate::registry::Registry;
use crate::scene::Pages;
use crate::sizing::{PageSize, Section};
use crate::vulkan::descriptors::{Layout, Resource};
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{FrameSlot, Recorder};

const SECTIONS: [(u32, Section); 9] = [
    (BINDING_CHUNKS, Section::Chunks),
    (BINDING_INSTANCES, Section::Instances),
    (BINDING_LIGHT_POINTERS, Section::Pointers),
    (BINDING_LIGHT_CELLS, Section::Cells),
    (BINDING_WORK, Section::Work),
    (BINDING_VISIBLE, Section::Visible),
    (BINDING_CURSORS, Section::Cursors),
    (BINDING_RANGES, Section::Ranges),
    (BINDING_COMMANDS, Section::Commands),
];

pub struct DevicePage {
    id: u64,
    size: PageSize,
    buffer: Buffer,
}

impl DevicePage {
    pub fn section(&self, section: Section) -> Slice {
        self.buffer.slice(self.size.section(section))
    }

    /// Makes a view's set for this frame, from the page's own sections and what all pages share.
    pub fn set(
        &self,
        recorder: &mut Recorder,
        layout: &Layout,
        shared: [(u32, Resource); 7],
    ) -> Result<vk::DescriptorSet> {
        let own = SECTIONS.map(|(binding, section)| (binding, Resource::Storage(self.section(section))));
        recorder.slot.descriptors.set(recorder.gpu, layout, own.into_iter().chain(shared))
    }
}

/// One for each of the scene's pages, in the same order.
#[derive(Default)]
pub struct DevicePages {
    pub list: Vec<DevicePage>,
    /// Whether a page has been written since culling last set its cursors to its ranges.
    pub ranges_are_new: bool,
    regions: Vec<vk::BufferCopy>,
}

impl DevicePages {
    pub fn bytes(&self) -> u64 {
        self.list.iter().map(|page| page.buffer.size).sum()
    }

    pub fn retire_unless(&mut self, slot: &mut FrameSlot, stays: impl Fn(u64) -> bool) {
        for page in self.list.extract_if(.., |page| !stays(page.id)) {
            slot.retired_page_bytes += page.buffer.size;
            slot.retire(page.buffer);
        }
    }

    /// Frees and adds buffers to match the scene, and copies what changed. Returns the instances copied.
    pub fn follow(&mut self, recorder: &mut Recorder, pages: &mut Pages, registry: &Registry) -> Result<u64> {
        self.retire_unless(recorder.slot, |id| pages.list.iter().any(|page| page.id == id));
        for page in &pages.list[self.list.len()..] {
            use vk::BufferUsageFlags as Usage;
            let usage = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_DST;
            let buffer =
                Buffer::new(recorder.gpu, "an instance page", page.size.bytes(), usage, MemoryLocation::GpuOnly)?;
            self.list.push(DevicePage { id: page.id, size: page.size, buffer });
        }

        let mut instances = 0;
        for (page, DevicePage { buffer, .. }) in pages.list.iter_mut().zip(&self.list) {
            let (regions, mut source) = (&mut self.regions, vk::Buffer::null());
            let copy = |recorder: &Recorder, source, regions: &mut Vec<_>| {
                if !regions.is_empty() {
                    recorder.copy(source, buffer, regions);
                    regions.clear();
                }
            };
            regions.clear();
            instances += page.flush(&registry.geometry().batches, |offset, bytes| {
                self.ranges_are_new = true;
                if bytes.is_empty() {
                    return Ok(());
                }
                // Batch numbers come in half words, and only staging without gaps lets neighbours join.
                let (staged, room) = recorder.slot.staging.take(recorder.gpu, bytes.len(), 2)?;
                room.copy_from_slice(bytes);
                if staged.buffer != source {
                    copy(recorder, std::mem::replace(&mut source, staged.buffer), regions);
                }
                match regions.last_mut() {
                    Some(last)
                        if (last.src_offset + last.size, last.dst_offset + last.size) == (staged.offset, offset) =>
                    {
                        last.size += staged.range;
                    }
                    _ => regions.push(vk::BufferCopy {
                        src_offset: staged.offset,
                        dst_offset: offset,
                        size: staged.range,
                    }),
                }
                Ok::<_, Error>(())
            })?;
            copy(recorder, source, regions);
        }
        Ok(instances)
    }
}
