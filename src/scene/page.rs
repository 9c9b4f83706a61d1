//! The bookkeeping of one page of the chunked instance buffer.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::census::Census;
use super::spans::Spans;
use crate::extract::{Contents, Extracted, Summary, unpack_box};
use crate::layout::{CHUNK_SIDE, PART_BATCH, Segment, WorkHead};
use crate::sizing::{Load, PageSection, PageSize};

/// Where a chunk's segments are. Their instances follow one another, and so does their light.
pub struct Location {
    pub page: u64,
    pub slots: Box<[u32]>,
    first: u32,
    first_light: u32,
    load: Load,
}

pub struct Page {
    /// Never reused.
    pub id: u64,
    pub size: PageSize,
    pub used: Load,
    /// Without the room that is left between segments.
    pub instances: u64,
    /// One more than the greatest batch number that it has held.
    pub batches: u64,
    /// Its chunks are moving out, so that it can be freed.
    pub draining: bool,
    /// A free slot has the default. The last is in use.
    pub slots: Vec<Summary>,
    pub census: Census,
    /// Around each solid segment that has come or gone, until someone takes them.
    pub changed: Vec<[DVec3; 2]>,
    spans: Spans,
    light_spans: Spans,
    free_slots: BTreeSet<u32>,
    /// What the device lacks, by slot.
    unwritten: BTreeMap<u32, (Segment, Contents)>,
    is_new: bool,
}

impl Page {
    /// What its cursors start with.
    pub const WORK_HEAD: WorkHead = WorkHead { x: 0, y: 1, z: 1, items: 0 };

    pub fn new(id: u64, size: PageSize) -> Self {
        let (used, slots, census, free_slots, unwritten) = Default::default();
        let [spans, light_spans] =
            [size.capacity.instances, size.capacity.light_words].map(|capacity| Spans::new(capacity as u32));
        Self {
            id,
            size,
            used,
            instances: 0,
            batches: 0,
            draining: false,
            slots,
            census,
            changed: Vec::new(),
            spans,
            light_spans,
            free_slots,
            unwritten,
            is_new: true,
        }
    }

    pub fn has_room(&self, load: Load) -> bool {
        let fits = |spans: &Spans, length| u64::from(spans.longest()) >= length;
        !self.draining
            && self.size.format.suiting(load) == self.size.format
            && self.used.segments + load.segments <= self.size.capacity.segments
            && fits(&self.spans, load.instances)
            && fits(&self.light_spans, load.light_words)
    }

    pub fn insert(&mut self, chunk: Extracted) -> Location {
        let load = chunk.load();
        let take = |spans: &mut Spans, length| spans.take(length as u32).expect("the caller has checked for room");
        let (first, first_light) =
            (take(&mut self.spans, load.instances), take(&mut self.light_spans, load.light_words));
        self.used = self.used.plus(load);
        let mut before = Load::default();
        let slots = chunk.segments.into_iter().map(|(mut summary, contents)| {
            summary.header.first = first + before.instances as u32;
            summary.header.light = first_light + before.light_words as u32;
            before = before.plus(contents.load());
            let slot = self.free_slots.pop_first().unwrap_or(self.slots.len() as u32);
            self.instances += u64::from(summary.instances());
            self.batches = self.batches.max(summary.batches());
            self.census.add(slot, &summary);
            self.changed.extend(box_if_solid(&summary));
            self.unwritten.insert(slot, (summary.header, contents));
            self.slots.resize_with(self.slots.len().max(slot as usize + 1), Summary::default);
            self.slots[slot as usize] = summary;
            slot
        });
        Location { slots: slots.collect(), page: self.id, first, first_light, load }
    }

    pub fn remove(&mut self, location: Location) {
        self.spans.give_back(location.first, location.load.instances as u32);
        self.light_spans.give_back(location.first_light, location.load.light_words as u32);
        self.used = self.used.minus(location.load);
        for slot in location.slots {
            let summary = std::mem::take(&mut self.slots[slot as usize]);
            self.instances -= u64::from(summary.instances());
            self.census.remove(slot, &summary);
            self.changed.extend(box_if_solid(&summary));
            self.free_slots.insert(slot);
            self.unwritten.insert(slot, Default::default());
        }
        while self.free_slots.remove(&(self.slots.len() as u32).wrapping_sub(1)) {
            self.slots.pop();
        }
    }

    /// Hands `write` each offset in the page's buffer whose words changed, with the words. None overlap.
    /// Returns the number of instances among them.
    pub fn flush<E>(&mut self, mut write: impl FnMut(u64, &[u32]) -> Result<(), E>) -> Result<u64, E> {
        let (unwritten, size) = (std::mem::take(&mut self.unwritten), self.size);
        let mut write = |section, word: u64, words: &[u32]| write(size.section(section).start + 4 * word, words);
        if std::mem::take(&mut self.is_new) {
            write(PageSection::Cursors, 0, bytemuck::cast_slice(&[Self::WORK_HEAD]))?;
        }
        // An array at a time, so that neighbours join into one copy.
        for (&slot, (header, _)) in &unwritten {
            write(
                PageSection::Segments,
                u64::from(slot) * size_of::<Segment>() as u64 / 4,
                bytemuck::cast_slice(&[*header]),
            )?;
        }
        let mut words = Vec::new();
        let mut write_each = |start: u64, pairs: bool, value: fn(&Contents, usize) -> u32| {
            unwritten.values().try_for_each(|(header, contents)| {
                let length = contents.instances.len();
                let value = |index| if index < length { value(contents, index) } else { 0 };
                words.clear();
                if pairs {
                    words.extend((0..length.div_ceil(2)).map(|pair| value(2 * pair) | value(2 * pair + 1) << 16));
                } else {
                    words.extend((0..length.next_multiple_of(2)).map(value));
                }
                write(PageSection::Instances, start + u64::from(header.first >> u32::from(pairs)), &words)
            })
        };
        write_each(0, false, |contents, index| contents.instances[index].resident_word())?;
        write_each(size.batches_start(), size.format.pairs_batches(), |contents, index| {
            PART_BATCH.get(contents.instances[index].part)
        })?;
        if size.format.lit {
            // A chunk that was extracted before the registry's first biome has none.
            write_each(size.pointers_start(), true, |contents, index| {
                contents.pointers.get(index).map_or(0, |&pointer| pointer.into())
            })?;
        }
        for (header, contents) in unwritten.values() {
            write(PageSection::Light, header.light.into(), &contents.light)?;
        }
        Ok(unwritten.values().map(|(_, contents)| contents.instances.len() as u64).sum())
    }
}

fn box_if_solid(segment @ Summary { header, .. }: &Summary) -> Option<[DVec3; 2]> {
    let corner = header.chunks().min.as_dvec3() * f64::from(CHUNK_SIDE);
    let within = unpack_box(header.bounds, glam::Vec3::ZERO, header.cell_size().as_vec3());
    (!segment.is_translucent()).then(|| within.map(|offset| corner + offset.as_dvec3()))
}
