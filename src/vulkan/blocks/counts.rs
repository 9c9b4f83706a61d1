//! What the device reports of a frame once it has finished.

use std::time::Duration;

use super::view::View;
use crate::atlas::Opacity;
use crate::layout::{BatchRange, Drawn};
use crate::registry::{Batch, BlockId, Registry};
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
    /// The pixels that a coarse cell may span, if the budget does not hold the [`Detail`](crate::Detail) asked for.
    pub detail_that_fits: Option<f32>,
    /// Resident chunks that have an instance.
    pub chunks: u64,
    /// Resident instances: merged faces and parts of models.
    pub instances: u64,
    /// Their size.
    pub instance_bytes: u64,
    /// The pages of the chunked instance buffer.
    pub pages: usize,
    /// Their size, with their light and their free space.
    pub page_bytes: u64,
    /// The size of the world instance buffer, with the work lists and draw commands that culling makes.
    pub world_buffer_bytes: u64,
    /// The most times that any view fills that buffer. More than one means that the budget or a limit keeps it small.
    pub fills: usize,
    /// The most bands of rows in which any view blends. Zero if nothing translucent is in view.
    pub bands: usize,
    /// The instances that the latest frame copied to the device.
    pub uploaded_instances: u64,
    /// The chunks of bodies' shapes that the latest frame extracted. Moving a body extracts none.
    pub extracted_body_chunks: u64,
    /// What the latest frame wrote for the device about its bodies: their poses, and the world's light where it was new.
    pub body_bytes: u64,
    /// The size of the pages that hold the bodies' shapes.
    pub shape_bytes: u64,
    /// The size of the views' shadow maps.
    pub shadow_bytes: u64,
    /// How many of their texels the latest frame drew. While nothing moves, it draws none.
    pub shadow_texels: u64,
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
/// ranges follow one another: it has one for each variant, pipeline and page that shows any of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeRange {
    /// The type.
    pub block: BlockId,
    /// Which of the view's [fills](Statistics::fills) of the buffer it is in. Nearly always, there is only one.
    pub page: usize,
    /// The first record.
    pub first: u32,
    /// How many records survived culling.
    pub count: u32,
}

/// Where the device writes a frame's counts.
#[derive(Default)]
struct Expected {
    pending: bool,
    registry: Option<Registry>,
    /// Of each fill of each view.
    counts: Vec<Slice>,
    /// The first view's ranges, each with the number of its fill.
    ranges: Vec<(usize, BatchRange)>,
}

pub struct Counts {
    by_slot: Vec<Expected>,
    finished: Expected,
    /// For each range of the finished frame in turn.
    drawn: Vec<Drawn>,
    /// Its records and draws.
    pub totals: [u64; 2],
}

impl Counts {
    pub fn new(slots: usize) -> Self {
        let by_slot = (0..slots).map(|_| Expected::default()).collect();
        Self { by_slot, finished: Expected::default(), drawn: Vec::new(), totals: [0; 2] }
    }

    pub fn expect(&mut self, slot: usize, registry: Option<&Registry>, views: &[View]) {
        let (expected, plan) = (&mut self.by_slot[slot], &views[0].drawing.plan);
        (expected.pending, expected.registry) = (true, registry.cloned());
        expected.counts.clear();
        expected.counts.extend(views.iter().flat_map(|view| &view.drawing.fill_buffers).map(|buffers| buffers.counts));
        expected.ranges.clear();
        for (number, fill) in plan.fills.iter().enumerate() {
            expected.ranges.extend(plan.ranges[fill.ranges.clone()].iter().map(|&range| (number, range)));
        }
    }

    pub fn collect(&mut self, slot: usize, readback: &mut Arena) -> bool {
        if !std::mem::take(&mut self.by_slot[slot].pending) {
            return false;
        }
        std::mem::swap(&mut self.finished, &mut self.by_slot[slot]);
        self.by_slot[slot].registry = None;
        self.drawn.clear();
        for &counts in &self.finished.counts {
            self.drawn.extend_from_slice(bytemuck::cast_slice(readback.read(counts)));
        }
        let sum = |count: fn(&Drawn) -> u32| self.drawn.iter().map(count).map(u64::from).sum();
        self.totals = [sum(|drawn| drawn.front + drawn.back), sum(|drawn| drawn.draws)];
        true
    }

    /// Of the first view.
    pub fn type_ranges(&self) -> Vec<TypeRange> {
        let Some(registry) = &self.finished.registry else { return Vec::new() };
        let sides = |(&(page, range), drawn): (&(usize, BatchRange), &Drawn)| {
            let Batch { block, pass, .. } = registry.geometry().batches[range.batch as usize];
            // A translucent face counts once for each band that it lies in.
            let room = if pass.opacity == Opacity::Translucent { range.end - range.first } else { u32::MAX };
            let sides = [(range.first, drawn.front.min(room)), (range.end - drawn.back, drawn.back)];
            sides.map(|(first, count)| TypeRange { block, page, first, count })
        };
        let mut map: Vec<_> =
            self.finished.ranges.iter().zip(&self.drawn).flat_map(sides).filter(|range| range.count > 0).collect();
        map.sort_unstable_by_key(|range| (range.page, range.first));
        map
    }
}
