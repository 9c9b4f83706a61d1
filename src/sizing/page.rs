//! The size of a page of the chunked instance buffer. A page is one buffer and one allocation, and holds resident
//! instances along with the world instance buffer and the lists that culling fills from them.

use std::ops::Range;

use super::{Limits, bytes, greatest};
use crate::layout::*;

/// The largest alignment that a device may ask of a storage buffer's offset.
const ALIGNMENT: u64 = 256;
/// Each side of a batch's range has a draw for its whole hardware instances and one for the rest.
pub(crate) const COMMANDS_PER_SIDE: u64 = 2;

/// A resident instance is a word and a batch number, which takes half a word unless a registry has too many batches.
pub(crate) fn instance_bytes(batches: u64) -> u64 {
    bytes::<u32>() + batch_bytes(batches)
}

pub(crate) fn batch_bytes(batches: u64) -> u64 {
    if batches <= 1 << 16 { bytes::<u16>() } else { bytes::<u32>() }
}

/// An amount of the things that a page runs out of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub instances: u64,
    pub chunks: u64,
    /// Light cells. A page with none has no light pointers either.
    pub cells: u64,
}

impl Load {
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            instances: combine(self.instances, other.instances),
            chunks: combine(self.chunks, other.chunks),
            cells: combine(self.cells, other.cells),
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
        let pointers = if self.cells > 0 { bytes::<LightPointers>() } else { 0 };
        self.instances * (instance_bytes(u64::MAX) + pointers)
            + self.chunks * bytes::<ChunkEntry>()
            + self.cells * bytes::<[u32; 4]>()
    }
}

/// What decides the size of a page besides its capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PageFormat {
    /// The registry's number of batches.
    pub batches: u64,
}

/// The parts of a page's buffer, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Chunks,
    Instances,
    Pointers,
    Cells,
    Work,
    Visible,
    Cursors,
    Ranges,
    Commands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PageSize {
    pub capacity: Load,
    /// The registry's number of batches.
    pub batches: u64,
}

impl PageSize {
    /// The page nearest to `wanted` that holds at least `needed`, within the limits and `room` bytes.
    pub fn choose(wanted: Load, needed: Load, batches: u64, limits: Limits, room: u64) -> Option<Self> {
        const STEPS: u64 = 1 << 20;
        let at = |step| Self { capacity: wanted.scaled(step, STEPS).max(needed), batches };
        let fits = |step| {
            let page = at(step);
            page.bytes() <= limits.largest_buffer(room).0
                && page.lengths().iter().all(|&length| length <= limits.max_storage_buffer_range)
                && page.capacity.instances <= WORK_FIRST.limit().into()
                && page.capacity.cells < POINTER_CELL.limit().into()
        };
        greatest(STEPS, fits).map(at)
    }

    /// The word of the instances' section at which their batch numbers begin.
    pub fn batches_start(self) -> u64 {
        self.capacity.instances
    }

    /// The word of that section at which a history's bits begin. Each has a spare word, which culling reads.
    pub fn seen_start(self, history: u32) -> u64 {
        let instances = self.capacity.instances;
        (instances * instance_bytes(self.batches)).div_ceil(4) + u64::from(history) * (instances.div_ceil(32) + 1)
    }

    fn lengths(self) -> [u64; 9] {
        let Load { instances, chunks, cells } = self.capacity;
        let ranges = self.batches.min(instances);
        // Each run may end in a group that is not full.
        let work_items = instances / u64::from(GROUP_SIZE) + chunks * u64::from(RUNS);
        [
            chunks * bytes::<ChunkEntry>(),
            self.seen_start(HISTORIES) * bytes::<u32>(),
            // A descriptor cannot be empty.
            if cells > 0 { instances } else { 1 } * bytes::<LightPointers>(),
            cells.max(1) * bytes::<[u32; 4]>(),
            bytes::<WorkHead>() + work_items * bytes::<WorkItem>(),
            instances * bytes::<[u32; 2]>(),
            self.batches * bytes::<[u32; 2]>(),
            ranges * bytes::<BatchRange>(),
            ranges * 2 * COMMANDS_PER_SIDE * bytes::<DrawCommand>(),
        ]
    }

    pub fn section(self, section: Section) -> Range<u64> {
        let lengths = self.lengths();
        let start = lengths[..section as usize].iter().map(|length| length.next_multiple_of(ALIGNMENT)).sum();
        start..start + lengths[section as usize]
    }

    pub fn bytes(self) -> u64 {
        self.section(Section::Commands).end.next_multiple_of(ALIGNMENT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chosen_pages_keep_every_limit_and_waste_little_of_the_tightest() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut limit = || 1u64 << random.u32(18..32);
            let (max_memory_allocation_size, max_buffer_size, range, room) = (limit(), limit(), limit(), limit());
            let limits =
                Limits { max_memory_allocation_size, max_buffer_size, max_storage_buffer_range: range, ..Limits::NONE };
            let wanted = Load { instances: 1 << 24, chunks: 1 << 16, cells: 0 };
            let page =
                PageSize::choose(wanted, Load { instances: 100, chunks: 1, cells: 0 }, 50, limits, room).unwrap();
            let most = max_memory_allocation_size.min(max_buffer_size).min(room);
            let instances = page.section(Section::Instances);
            assert!(page.bytes() <= most && instances.end - instances.start <= range);
            assert!(
                page.capacity == wanted
                    || page.bytes() > most / 100 * 99
                    || page.capacity.instances * 8 > range / 100 * 99
            );
        }
    }

    #[test]
    fn no_page_is_chosen_where_the_need_does_not_fit() {
        assert_eq!(
            PageSize::choose(Load::default(), Load { instances: 1000, chunks: 1, cells: 0 }, 1, Limits::NONE, 14_000),
            None
        );
    }
}
