//! The size of a page of the chunked instance buffer, which is one buffer and one allocation.

use std::ops::Range;

use super::{Limits, bytes, greatest, section_of};
use crate::layout::*;

/// Small enough that the least world instance buffer holds any one segment.
pub(crate) const MAX_SEGMENT_INSTANCES: usize = 4096;

/// An amount of the things that a page runs out of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub instances: u64,
    pub segments: u64,
    pub light_words: u64,
    /// The segments that have a batch whose number does not fit half a word.
    pub wide_segments: u64,
}

impl Load {
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            instances: combine(self.instances, other.instances),
            segments: combine(self.segments, other.segments),
            light_words: combine(self.light_words, other.light_words),
            wide_segments: combine(self.wide_segments, other.wide_segments),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    pub fn minus(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    pub fn max(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    pub fn scaled(self, numerator: u64, denominator: u64) -> Self {
        self.zip(self, |amount, _| (u128::from(amount) * u128::from(numerator) / u128::from(denominator)) as u64)
    }

    /// The most that is copied to the device for it.
    pub fn upload_bytes(self) -> u64 {
        self.instances * bytes::<[u16; 5]>() + self.segments * bytes::<Segment>() + self.light_words * bytes::<u32>()
    }
}

/// What decides the size of a page besides its capacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PageFormat {
    /// The registry's number of batches. It may have more by the time that the page is drawn.
    pub batches: u64,
    /// Whether instances have light pointers, as they do for smooth light and for biomes.
    pub lit: bool,
}

impl PageFormat {
    /// So many batch numbers fit half a word.
    pub const MOST_PAIRED: u64 = 1 << 16;

    /// The nearest format that suits a load, which may be of a registry that has grown since.
    pub fn suiting(self, load: Load) -> Self {
        let least = if load.wide_segments > 0 { Self::MOST_PAIRED + 1 } else { 0 };
        Self { batches: self.batches.max(least), lit: self.lit || load.light_words > 0 }
    }

    /// Whether a batch number takes half a word, as it does unless a registry has too many.
    pub fn pairs_batches(self) -> bool {
        self.batches <= Self::MOST_PAIRED
    }

    /// Of a resident instance's word and batch number.
    pub fn instance_bytes(self) -> u64 {
        bytes::<u32>() + if self.pairs_batches() { bytes::<u16>() } else { bytes::<u32>() }
    }
}

/// Of the head of a page's work list and the cursors of so many batches.
pub(crate) fn cursor_bytes(batches: u64) -> u64 {
    bytes::<WorkHead>() + batches * bytes::<[u32; 4]>()
}

/// The parts of a page's buffer, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PageSection {
    Segments,
    Instances,
    Light,
    Cursors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PageSize {
    pub capacity: Load,
    pub format: PageFormat,
}

impl PageSize {
    /// The page nearest to `wanted` that holds at least `needed`, within the limits and `room` bytes.
    pub fn choose(wanted: Load, needed: Load, format: PageFormat, limits: Limits, room: u64) -> Option<Self> {
        const STEPS: u64 = 1 << 20;
        let at = |step| Self { capacity: wanted.scaled(step, STEPS).max(needed), format };
        let fits = |step| {
            let page = at(step);
            page.bytes() <= limits.largest_buffer(room).0
                && page.lengths().iter().all(|&length| length <= limits.max_storage_buffer_range)
                && page.capacity.instances <= WORK_FIRST.limit().into()
                && page.capacity.segments <= u64::from(MAX_WORKGROUPS * WORKGROUP_SIZE)
                && page.capacity.light_words < POINTER_WORD.limit().into()
        };
        greatest(STEPS, fits).map(at)
    }

    /// The word of the instances' section at which their batch numbers begin.
    pub fn batches_start(self) -> u64 {
        self.capacity.instances
    }

    /// The word of that section at which their light pointers begin, or zero if they have none.
    pub fn pointers_start(self) -> u64 {
        if self.format.lit { self.batches_end() } else { 0 }
    }

    fn batches_end(self) -> u64 {
        (self.capacity.instances * self.format.instance_bytes()).div_ceil(4)
    }

    /// The word of that section at which a history's bits begin. Each has a spare word, which culling reads.
    pub fn seen_start(self, history: u32) -> u64 {
        let instances = self.capacity.instances;
        let pointers = if self.format.lit { instances.div_ceil(2) } else { 0 };
        self.batches_end() + pointers + u64::from(history) * (instances.div_ceil(32) + 1)
    }

    fn lengths(self) -> [u64; 4] {
        [
            self.capacity.segments * bytes::<Segment>(),
            self.seen_start(HISTORIES) * bytes::<u32>(),
            // Shaders read words of light in pairs, and so one past the last.
            (self.capacity.light_words + 1) * bytes::<u32>(),
            cursor_bytes(self.format.batches),
        ]
    }

    pub fn section(self, section: PageSection) -> Range<u64> {
        section_of(&self.lengths(), section as usize)
    }

    pub fn bytes(self) -> u64 {
        self.section(PageSection::Cursors).end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: PageFormat = PageFormat { batches: 50, lit: false };

    fn load(instances: u64, segments: u64) -> Load {
        Load { instances, segments, ..Load::default() }
    }

    #[test]
    fn chosen_pages_keep_every_limit_and_waste_little_of_the_tightest() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut limit = || 1u64 << random.u32(18..32);
            let (max_memory_allocation_size, max_buffer_size, range, room) = (limit(), limit(), limit(), limit());
            let limits =
                Limits { max_memory_allocation_size, max_buffer_size, max_storage_buffer_range: range, ..Limits::NONE };
            let wanted = load(1 << 24, 1 << 16);
            let page = PageSize::choose(wanted, load(100, 1), FORMAT, limits, room).unwrap();
            let most = max_memory_allocation_size.min(max_buffer_size).min(room);
            let instances = page.section(PageSection::Instances);
            let instances = instances.end - instances.start;
            assert!(page.bytes() <= most && instances <= range);
            assert!(page.capacity == wanted || page.bytes() > most / 100 * 99 || instances > range / 100 * 99);
        }
    }

    #[test]
    fn no_page_is_chosen_where_the_need_does_not_fit() {
        assert_eq!(PageSize::choose(Load::default(), load(1000, 1), FORMAT, Limits::NONE, 6000), None);
    }
}
