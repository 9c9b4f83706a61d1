//! What the device reports of a frame once it has finished.

use std::sync::Arc;
use std::time::Duration;

use crate::layout::{BatchRange, Drawn};
use crate::registry::{BlockId, Registry};
use crate::scene::Ranges;
use crate::vulkan::PassTimes;
use crate::vulkan::arena::Arena;
use crate::vulkan::memory::Slice;

/// What a renderer holds as of its latest frame, and what it drew in the latest known to have finished.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Whether everything in range that fits the budget is loaded and drawn.
    pub complete: bool,
    /// The chunk render distance that is drawn, if the memory budget does not hold the one asked for.
    pub distance_that_fits: Option<u32>,
    /// Resident chunks that have an instance.
    pub chunks: u64,
    /// Resident instances: merged faces and parts of models.
    pub instances: u64,
    /// Their size.
    pub instance_bytes: u64,
    /// The pages of the chunked instance buffer.
    pub pages: usize,
    /// Their size, with their free space, the world instance buffer and the lists that culling uses.
    pub page_bytes: u64,
    /// The instances that the latest frame copied to the device.
    pub uploaded_instances: u64,
    /// The instances that survived culling, summed over the views.
    pub drawn_instances: u64,
    /// The indirect draws that were not empty.
    pub draws: u64,
    /// The total time for which frames have waited on extraction.
    pub extraction_time: Duration,
    /// With [`Settings::timed`](crate::Settings::timed), on a device that has timestamps.
    pub pass_times: Option<PassTimes>,
}

/// Records of one block type in the world instance buffer, which one ranged instanced draw covers. A type's
/// ranges follow one another: it has one for each variant and pipeline that shows any of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeRange {
    /// The type.
    pub block: BlockId,
    /// The page of the buffer. There are several only when the world grows or passes a device limit.
    pub page: usize,
    /// The first record.
    pub first: u32,
    /// How many records survived culling.
    pub count: u32,
}

/// A frame's ranges by view and then by page, each with the place where the device writes its counts.
#[derive(Default)]
struct Expected {
    pending: bool,
    registry: Option<Registry>,
    pages_per_view: usize,
    pages: Vec<(Arc<Ranges>, Slice)>,
}

pub struct Counts {
    by_slot: Vec<Expected>,
    finished: Expected,
    /// For each of its ranges in turn.
    totals: Vec<Drawn>,
}

impl Counts {
    pub fn new(slots: usize) -> Self {
        Self {
            by_slot: (0..slots).map(|_| Expected::default()).collect(),
            finished: Expected::default(),
            totals: Vec::new(),
        }
    }

    pub fn begin(&mut self, slot: usize, registry: Option<&Registry>, pages: usize) {
        let expected = &mut self.by_slot[slot];
        (expected.pending, expected.registry, expected.pages_per_view) = (true, registry.cloned(), pages);
        expected.pages.clear();
    }

    pub fn expect(&mut self, slot: usize, ranges: &Arc<Ranges>, counts: Slice) {
        self.by_slot[slot].pages.push((ranges.clone(), counts));
    }

    pub fn collect(&mut self, slot: usize, readback: &mut Arena) -> bool {
        if !std::mem::take(&mut self.by_slot[slot].pending) {
            return false;
        }
        std::mem::swap(&mut self.finished, &mut self.by_slot[slot]);
        self.totals.clear();
        for &(_, counts) in &self.finished.pages {
            self.totals.extend_from_slice(bytemuck::cast_slice(readback.read(counts)));
        }
        true
    }

    /// The records and the draws.
    pub fn totals(&self) -> [u64; 2] {
        let sum = |count: fn(&Drawn) -> u32| self.totals.iter().map(count).map(u64::from).sum();
        [sum(|drawn| drawn.front + drawn.back), sum(|drawn| drawn.draws)]
    }

    /// Of the first view.
    pub fn type_ranges(&self) -> Vec<TypeRange> {
        let Some(registry) = &self.finished.registry else { return Vec::new() };
        let pages = self.finished.pages.iter().take(self.finished.pages_per_view).enumerate();
        let ranges = pages.flat_map(|(page, (ranges, _))| ranges.list.iter().map(move |range| (page, range)));
        let sides = |((page, range), drawn): ((usize, &BatchRange), &Drawn)| {
            let block = registry.geometry().batches[range.batch as usize].block;
            [(range.first, drawn.front), (range.end - drawn.back, drawn.back)].map(|(first, count)| TypeRange {
                block,
                page,
                first,
                count,
            })
        };
        let mut map: Vec<_> = ranges.zip(&self.totals).flat_map(sides).filter(|range| range.count > 0).collect();
        map.sort_unstable_by_key(|range| (range.page, range.first));
        map
    }
}
