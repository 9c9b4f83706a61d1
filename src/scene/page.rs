//! The bookkeeping of one page of the chunked instance buffer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::spans::Spans;
use crate::extract::Extracted;
use crate::layout::{BatchRange, ChunkEntry, FACE_INDEX_SLOT, Instance, MESH_INDEX_SLOT};
use crate::registry::{Batch, Pass, Shape};
use crate::sizing::{Load, PageSize, Section};

/// Where a chunk's instances are.
pub struct Placement {
    pub page: u64,
    slot: u32,
    first: u32,
    count: u32,
    batches: Box<[(u32, u32)]>,
}

/// A page's map from batch to range of the world instance buffer, where batches ascend by block type.
#[derive(Default)]
pub struct Ranges {
    /// In the order of drawing.
    pub list: Vec<BatchRange>,
    /// The part of the list that each pipeline draws.
    pub passes: Vec<(Pass, Range<u32>)>,
}

pub struct Page {
    /// Never reused.
    pub id: u64,
    pub size: PageSize,
    pub used: Load,
    /// Its chunks are moving out, so that it can be freed.
    pub draining: bool,
    /// Slots from here on are unused.
    pub slots: u32,
    pub ranges: Arc<Ranges>,
    spans: Spans,
    free_slots: BTreeSet<u32>,
    batch_counts: BTreeMap<u32, u32>,
    /// What the device lacks: by slot, the chunk's entry and instances.
    unwritten: BTreeMap<u32, (ChunkEntry, Box<[Instance]>)>,
}

impl Page {
    pub fn new(id: u64, size: PageSize) -> Self {
        let (used, ranges, free_slots, batch_counts, unwritten) = Default::default();
        let spans = Spans::new(size.capacity.instances as u32);
        Self { id, size, used, draining: false, slots: 0, ranges, spans, free_slots, batch_counts, unwritten }
    }

    pub fn has_room(&self, instances: usize) -> bool {
        !self.draining && self.used.chunks < self.size.capacity.chunks && self.spans.longest() as usize >= instances
    }

    pub fn insert(&mut self, chunk: Extracted) -> Placement {
        let count = chunk.instances.len() as u32;
        let first = self.spans.take(count).expect("the caller has checked for room");
        let slot = self.free_slots.pop_first().unwrap_or(self.slots);
        self.slots = self.slots.max(slot + 1);
        self.used = self.used.plus(Load::of_chunk(count as usize));
        for &(batch, count) in &chunk.batches {
            *self.batch_counts.entry(batch).or_default() += count;
        }
        self.unwritten.insert(slot, (ChunkEntry { first, ..chunk.entry }, chunk.instances));
        Placement { page: self.id, slot, first, count, batches: chunk.batches }
    }

    pub fn remove(&mut self, placement: Placement) {
        self.spans.give_back(placement.first, placement.count);
        self.free_slots.insert(placement.slot);
        while self.slots > 0 && self.free_slots.remove(&(self.slots - 1)) {
            self.slots -= 1;
        }
        self.used = Load { instances: self.used.instances - u64::from(placement.count), chunks: self.used.chunks - 1 };
        for (batch, count) in placement.batches {
            match self.batch_counts[&batch] - count {
                0 => self.batch_counts.remove(&batch),
                left => self.batch_counts.insert(batch, left),
            };
        }
        self.unwritten.insert(placement.slot, Default::default());
    }

    /// Hands `write` each offset in the page's buffer whose bytes changed, with the bytes. None overlap.
    /// Returns the number of instances among them.
    pub fn flush<E>(
        &mut self,
        batches: &[Batch],
        mut write: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<u64, E> {
        if self.unwritten.is_empty() {
            return Ok(0);
        }
        let unwritten = std::mem::take(&mut self.unwritten);
        let start = |section| self.size.section(section).start;
        let (chunks, instances, ranges) = (start(Section::Chunks), start(Section::Instances), start(Section::Ranges));
        for (&slot, (entry, _)) in &unwritten {
            write(chunks + u64::from(slot) * size_of::<ChunkEntry>() as u64, bytemuck::bytes_of(entry))?;
        }
        for (entry, list) in unwritten.values() {
            write(instances + u64::from(entry.first) * size_of::<Instance>() as u64, bytemuck::cast_slice(list))?;
        }
        self.ranges = Arc::new(self.lay_out_ranges(batches));
        write(ranges, bytemuck::cast_slice(&self.ranges.list))?;
        Ok(unwritten.values().map(|(_, list)| list.len() as u64).sum())
    }

    /// Gives each batch room for all of its resident instances, so that culling can never overflow.
    fn lay_out_ranges(&self, batches: &[Batch]) -> Ranges {
        let mut by_pass: BTreeMap<Pass, Vec<BatchRange>> = BTreeMap::new();
        let mut first = 0;
        for (&batch, &count) in &self.batch_counts {
            let Batch { pass, first_index, indices_per_copy, vertex_offset, copies_log4, .. } = batches[batch as usize];
            let slot_stride = if pass.shape == Shape::Faces { FACE_INDEX_SLOT } else { MESH_INDEX_SLOT }.put(1);
            let copies_log2 = 2 * copies_log4;
            let range = BatchRange {
                batch,
                first,
                end: first + count,
                front: 0,
                back: 0,
                first_index,
                indices_per_copy,
                vertex_offset,
                copies_log2,
                slot_stride,
            };
            by_pass.entry(pass).or_default().push(range);
            first += count;
        }
        let mut ranges = Ranges::default();
        for (pass, list) in by_pass {
            let start = ranges.list.len() as u32;
            ranges.list.extend(list);
            ranges.passes.push((pass, start..ranges.list.len() as u32));
        }
        ranges
    }
}
