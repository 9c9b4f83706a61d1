//! The buffers behind the scene's pages.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use crate::error::{Error, Result};
use crate::layout::*;
use crate::scene::{Page, Pages, Share};
use crate::sizing::{PageSection, PageSize, cursor_bytes};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Slice};
use crate::vulkan::recorder::{FrameSlot, Recorder};

const USAGE: Usage =
    Usage::from_raw(Usage::STORAGE_BUFFER.as_raw() | Usage::INDIRECT_BUFFER.as_raw() | Usage::TRANSFER_DST.as_raw());
/// Cursors that have to grow get room for at least so many more batches.
const SPARE_CURSORS: u64 = 256;

pub struct DevicePage {
    id: u64,
    pub size: PageSize,
    buffer: Buffer,
    /// In place of its own section, once it holds batches that the registry gained after the page was sized.
    more_cursors: Option<Buffer>,
}

impl DevicePage {
    /// The dispatch over its work items, which its cursors follow.
    pub fn work_head(&self) -> Slice {
        self.more_cursors.as_ref().map_or_else(|| self.section(PageSection::Cursors), Buffer::whole)
    }

    pub fn resources(&self) -> [(u32, Resource); 4] {
        let sections = [
            (BINDING_SEGMENTS, self.section(PageSection::Segments)),
            (BINDING_INSTANCES, self.section(PageSection::Instances)),
            (BINDING_LIGHT, self.section(PageSection::Light)),
            (BINDING_CURSORS, self.work_head()),
        ];
        sections.map(|(binding, slice)| (binding, Resource::Storage(slice)))
    }

    fn section(&self, section: PageSection) -> Slice {
        self.buffer.slice(self.size.section(section))
    }

    /// Culling sets the cursors afresh for each view, so none is copied.
    fn fit_cursors(&mut self, recorder: &mut Recorder, batches: u64) -> Result<()> {
        if cursor_bytes(batches) > self.work_head().range {
            let bytes = cursor_bytes(batches + (batches / 4).max(SPARE_CURSORS));
            let bytes = bytes.min(recorder.gpu.info().limits.max_storage_buffer_range.max(cursor_bytes(batches)));
            let cursors = Buffer::new(recorder.gpu, "a page's cursors", bytes, USAGE, MemoryLocation::GpuOnly)?;
            let head = recorder.stage(bytemuck::bytes_of(&Page::WORK_HEAD))?;
            let region = vk::BufferCopy { src_offset: head.offset, dst_offset: 0, size: head.range };
            recorder.copy(head.buffer, &cursors, &[region]);
            recorder.retire(self.more_cursors.replace(cursors));
        }
        Ok(())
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
            slot.retire_instances(page.buffer.size, page);
        }
    }

    /// Frees and adds buffers to match the scene, and copies what changed. Returns the instances copied.
    pub fn follow(&mut self, recorder: &mut Recorder, pages: &mut Pages) -> Result<u64> {
        self.retire_unless(recorder.slot, |id| pages.list.iter().any(|page| page.id == id));
        for page in &pages.list[self.list.len()..] {
            let buffer =
                Buffer::new(recorder.gpu, "an instance page", page.size.bytes(), USAGE, MemoryLocation::GpuOnly)?;
            self.list.push(DevicePage { id: page.id, size: page.size, buffer, more_cursors: None });
        }
        pages.list.iter().zip(&mut self.list).try_for_each(|(page, own)| own.fit_cursors(recorder, page.batches))?;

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
