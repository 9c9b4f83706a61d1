//! The bookkeeping of one page of the chunked instance buffer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::spans::Spans;
use crate::atlas::Opacity;
use crate::extract::{Extracted, LightCell};
use crate::layout::{BatchRange, ChunkEntry, FACE_INDEX_SLOT, LightPointers, MESH_INDEX_SLOT, PART_BATCH};
use crate::registry::{Batch, Pass, Shape};
use crate::sizing::{Load, PageSize, Section, batch_bytes};

/// Where a chunk's instances are.
pub struct Location {
    pub page: u64,
    slot: u32,
    first: u32,
    first_cell: u32,
    load: Load,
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

impl Ranges {
    /// Where the batches of the translucent passes, which come last, begin.
    pub fn first_translucent(&self) -> u32 {
        let first = self.passes.iter().find(|(pass, _)| pass.opacity == Opacity::Translucent);
        first.map_or(self.list.len() as u32, |(_, batches)| batches.start)
    }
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
    cell_spans: Spans,
    free_slots: BTreeSet<u32>,
    batch_counts: BTreeMap<u32, u32>,
    /// What the device lacks: by slot, the chunk with the place of its light cells.
    unwritten: BTreeMap<u32, (Extracted, u32)>,
}

impl Page {
    pub fn new(id: u64, size: PageSize) -> Self {
        let (used, ranges, free_slots, batch_counts, unwritten) = Default::default();
        let [spans, cell_spans] =
            [size.capacity.instances, size.capacity.cells].map(|capacity| Spans::new(capacity as u32));
        Self {
            id,
            size,
            used,
            draining: false,
            slots: 0,
            ranges,
            spans,
            cell_spans,
            free_slots,
            batch_counts,
            unwritten,
        }
    }

    pub fn has_room(&self, load: Load) -> bool {
        let fits = |spans: &Spans, length| u64::from(spans.longest()) >= length;
        !self.draining
            && self.used.chunks < self.size.capacity.chunks
            && fits(&self.spans, load.instances)
            && fits(&self.cell_spans, load.cells)
    }

    pub fn insert(&mut self, mut chunk: Extracted) -> Location {
        let (load, batches) = (chunk.load(), std::mem::take(&mut chunk.batches));
        let take = |spans: &mut Spans, length| spans.take(length as u32).expect("the caller has checked for room");
        let (first, first_cell) = (take(&mut self.spans, load.instances), take(&mut self.cell_spans, load.cells));
        let slot = self.free_slots.pop_first().unwrap_or(self.slots);
        self.slots = self.slots.max(slot + 1);
        self.used = self.used.plus(load);
        for &(batch, count) in &batches {
            *self.batch_counts.entry(batch).or_default() += count;
        }
        chunk.entry.first = first;
        self.unwritten.insert(slot, (chunk, first_cell));
        Location { page: self.id, slot, first, first_cell, load, batches }
    }

    pub fn remove(&mut self, location: Location) {
        self.spans.give_back(location.first, location.load.instances as u32);
        self.cell_spans.give_back(location.first_cell, location.load.cells as u32);
        self.free_slots.insert(location.slot);
        while self.slots > 0 && self.free_slots.remove(&(self.slots - 1)) {
            self.slots -= 1;
        }
        self.used = self.used.minus(location.load);
        for (batch, count) in location.batches {
            match self.batch_counts[&batch] - count {
                0 => self.batch_counts.remove(&batch),
                left => self.batch_counts.insert(batch, left),
            };
        }
        self.unwritten.insert(location.slot, Default::default());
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
        let size = self.size;
        let mut write = |section, first: u32, stride: usize, bytes: &[u8]| {
            write(size.section(section).start + u64::from(first) * stride as u64, bytes)
        };
        // A section at a time, so that neighbours join into one copy.
        for (&slot, (chunk, _)) in &unwritten {
            write(Section::Chunks, slot, size_of::<ChunkEntry>(), bytemuck::bytes_of(&chunk.entry))?;
        }
        let (mut words, mut halves) = (Vec::new(), Vec::new());
        for (chunk, _) in unwritten.values() {
            words.clear();
            words.extend(chunk.instances.iter().map(|instance| instance.resident_word()));
            write(Section::Instances, chunk.entry.first, size_of::<u32>(), bytemuck::cast_slice(&words))?;
        }
        let batch_bytes = batch_bytes(size.batches) as usize;
        let batches_start = size.batches_start() as u32 * (size_of::<u32>() / batch_bytes) as u32;
        for (chunk, _) in unwritten.values() {
            let numbers = chunk.instances.iter().map(|instance| PART_BATCH.get(instance.part));
            let bytes: &[u8] = if batch_bytes == size_of::<u16>() {
                halves.splice(.., numbers.map(|number| number as u16));
                bytemuck::cast_slice(&halves)
            } else {
                words.splice(.., numbers);
                bytemuck::cast_slice(&words)
            };
            write(Section::Instances, batches_start + chunk.entry.first, batch_bytes, bytes)?;
        }
        for (chunk, first_cell) in unwritten.values() {
            let pointers: Vec<_> = chunk
                .pointers
                .iter()
                .map(|pointer| LightPointers { resident: pointer + first_cell, visible: 0 })
                .collect();
            write(Section::Pointers, chunk.entry.first, size_of::<LightPointers>(), bytemuck::cast_slice(&pointers))?;
        }
        for (chunk, first_cell) in unwritten.values() {
            write(Section::Cells, *first_cell, size_of::<LightCell>(), bytemuck::cast_slice(&chunk.cells))?;
        }
        self.ranges = Arc::new(self.lay_out_ranges(batches));
        write(Section::Ranges, 0, 0, bytemuck::cast_slice(&self.ranges.list))?;
        Ok(unwritten.values().map(|(chunk, _)| chunk.load().instances).sum())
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
                draws: 0,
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
