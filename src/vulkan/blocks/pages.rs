//! The buffers behind the scene's pages.

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::error::{Error, Result};
use crate::layout::*;
use crate::scene::{Pages, Share};
use crate::sizing::{PageSection, PageSize};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{FrameSlot, Recorder};

pub struct DevicePage {
    id: u64,
    pub size: PageSize,
    buffer: Buffer,
}

impl DevicePage {
    /// The dispatch over its work items.
    pub fn work_head(&self) -> Slice {
        self.buffer.slice(self.size.section(PageSection::Cursors))
    }

    pub fn resources(&self) -> [(u32, Resource); 4] {
        let sections = [
            (BINDING_SEGMENTS, PageSection::Segments),
            (BINDING_INSTANCES, PageSection::Instances),
            (BINDING_LIGHT, PageSection::Light),
            (BINDING_CURSORS, PageSection::Cursors),
        ];
        sections.map(|(binding, section)| (binding, Resource::Storage(self.buffer.slice(self.size.section(section)))))
    }
}

/// The world's pages and the shapes'.
#[derive(Clone, Copy)]
pub struct AllPages<'a> {
    pub world: &'a [DevicePage],
    pub shapes: &'a [DevicePage],
}

impl<'a> AllPages<'a> {
    pub fn of(self, share: &Share) -> &'a DevicePage {
        &(if share.bodies.is_some() { self.shapes } else { self.world })[share.page]
    }
}

/// One for each of the scene's pages, in the same order.
#[derive(Default)]
pub struct DevicePages {
    pub list: Vec<DevicePage>,
    regions: Vec<vk::BufferCopy>,
}

impl DevicePages {
    pub fn bytes(&self) -> u64 {
        self.list.iter().map(|page| page.buffer.size).sum()
    }

    pub fn retire_unless(&mut self, slot: &mut FrameSlot, stays: impl Fn(u64) -> bool) {
        for page in self.list.extract_if(.., |page| !stays(page.id)) {
            slot.retire_instances(page.buffer.size, page.buffer);
        }
    }

    /// Frees and adds buffers to match the scene, and copies what changed. Returns the instances copied.
    pub fn follow(&mut self, recorder: &mut Recorder, pages: &mut Pages) -> Result<u64> {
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
            instances += page.flush(|offset, words| {
                if words.is_empty() {
                    return Ok(());
                }
                let staged = recorder.stage(bytemuck::cast_slice(words))?;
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
