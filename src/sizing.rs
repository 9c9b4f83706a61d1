//! Byte arithmetic against plain-number limits, shared by the calculator and the renderer.
//!
//! The chunked instance buffer is split into pages. Each page is one buffer and one allocation, and holds
//! resident instances along with the world instance buffer and the lists that culling fills from them.

use std::fmt;
use std::ops::Range;

use glam::UVec2;

use crate::error::{Error, Result, ensure};
use crate::layout::{
    BatchRange, ChunkEntry, DrawCommand, GROUP_SIZE, Instance, LightPointers, POINTER_CELL, RUNS, WORK_FIRST, WorkHead,
};

/// The largest alignment that a device may ask of a storage buffer's offset.
const ALIGNMENT: u64 = 256;
/// Each side of a batch's range has a draw for its whole hardware instances and one for the rest.
pub(crate) const COMMANDS_PER_SIDE: u64 = 2;

/// The device limits that size buffers, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// `maxMemoryAllocationSize`.
    pub max_memory_allocation_size: u64,
    /// `maxBufferSize`.
    pub max_buffer_size: u64,
    /// `maxStorageBufferRange`.
    pub max_storage_buffer_range: u64,
    /// The size of the largest device-local heap.
    pub heap_size: u64,
}

impl Limits {
    /// No limit at all.
    pub const NONE: Self = Self {
        max_memory_allocation_size: u64::MAX,
        max_buffer_size: u64::MAX,
        max_storage_buffer_range: u64::MAX,
        heap_size: u64::MAX,
    };

    /// What the Vulkan 1.3 specification guarantees. It says nothing of the heap.
    pub const GUARANTEED: Self = Self {
        max_memory_allocation_size: 1 << 30,
        max_buffer_size: 1 << 30,
        max_storage_buffer_range: 1 << 27,
        heap_size: u64::MAX,
    };

    /// The stricter of each pair.
    pub fn min(self, other: Self) -> Self {
        Self {
            max_memory_allocation_size: self.max_memory_allocation_size.min(other.max_memory_allocation_size),
            max_buffer_size: self.max_buffer_size.min(other.max_buffer_size),
            max_storage_buffer_range: self.max_storage_buffer_range.min(other.max_storage_buffer_range),
            heap_size: self.heap_size.min(other.heap_size),
        }
    }

    /// The memory budget unless the user sets one: four fifths of the heap, since other programs share it.
    pub fn default_budget(self) -> u64 {
        self.heap_size / 5 * 4
    }

    /// The largest single buffer within a budget, and the limit that sets it.
    pub fn largest_buffer(self, budget: u64) -> (u64, Limit) {
        let limits = [
            (budget, Limit::Budget),
            (self.max_memory_allocation_size, Limit::MaxMemoryAllocationSize),
            (self.max_buffer_size, Limit::MaxBufferSize),
            (self.heap_size, Limit::Heap),
        ];
        limits.into_iter().reduce(|least, next| if next.0 < least.0 { next } else { least }).unwrap_or(limits[0])
    }
}

/// What bounds a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// `maxMemoryAllocationSize`.
    MaxMemoryAllocationSize,
    /// `maxBufferSize`.
    MaxBufferSize,
    /// The device's memory.
    Heap,
    /// The user's budget.
    Budget,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::MaxMemoryAllocationSize => "maxMemoryAllocationSize",
            Self::MaxBufferSize => "maxBufferSize",
            Self::Heap => "the heap",
            Self::Budget => "the budget",
        })
    }
}

/// A way to store the instances of the chunks in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceLayout {
    /// A 64-byte matrix for every cell, in one buffer: the design that this renderer improves on.
    Matrix,
    /// This renderer's: 8 bytes for each merged face, in pages. Sizes are for the worst world of opaque cubes, a
    /// chequerboard; a [`Forecast`](crate::Forecast) gives a real world's.
    Packed,
}

/// The size of the chunked instance buffer at a chunk render distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferSize {
    /// `(2 distance + 1)^3`.
    pub chunks: u64,
    /// One chunk's instances.
    pub chunk_bytes: u64,
    /// All chunks' instances.
    pub buffer_bytes: u64,
    /// The memory that this takes. Pages also hold the world instance buffer and the lists that culling fills.
    pub allocated_bytes: u64,
}

impl InstanceLayout {
    /// The size for chunks of any side. It fails if that passes 2^62 bytes.
    pub fn size(self, distance: u64, side: u64) -> Result<BufferSize> {
        ensure!(side > 0, Invalid, "a chunk's side must be at least one block");
        let bytes_per_cell = match self {
            Self::Matrix => bytes::<glam::Mat4>(),
            // Every other cell shows six faces.
            Self::Packed => 3 * bytes::<Instance>(),
        };
        let sizes = || {
            let chunks = distance.checked_mul(2)?.checked_add(1)?.checked_pow(3)?;
            let chunk_bytes = side.checked_pow(3)?.checked_mul(bytes_per_cell)?;
            let bookkeeping = chunks.checked_mul(bytes::<ChunkEntry>())?;
            chunks
                .checked_mul(chunk_bytes)
                .filter(|&total| total.max(bookkeeping) < 1 << 62)
                .map(|total| (chunks, chunk_bytes, total))
        };
        let too_large =
            || Error::Limit(format!("at distance {distance} and side {side}, the size overflows 2^62 bytes"));
        let (chunks, chunk_bytes, buffer_bytes) = sizes().ok_or_else(too_large)?;
        let allocated_bytes = match self {
            Self::Matrix => buffer_bytes,
            Self::Packed => PageSize {
                capacity: Load { instances: buffer_bytes / bytes::<Instance>(), chunks, cells: 0 },
                batches: 1,
            }
            .bytes(),
        };
        Ok(BufferSize { chunks, chunk_bytes, buffer_bytes, allocated_bytes })
    }

    /// The most memory that the layout can use within a budget, and the limit that sets it.
    pub fn limit(self, limits: Limits, budget: u64) -> (u64, Limit) {
        match self {
            Self::Matrix => limits.largest_buffer(budget),
            Self::Packed => Limits { heap_size: limits.heap_size, ..Limits::NONE }.largest_buffer(budget),
        }
    }

    /// The largest chunk render distance whose [allocation](BufferSize::allocated_bytes) fits so many bytes.
    pub fn max_distance(self, bytes: u64, side: u64) -> Result<u64> {
        let one = self.size(0, side)?.allocated_bytes;
        let fits = |distance| self.size(distance, side).is_ok_and(|size| size.allocated_bytes <= bytes);
        greatest(u32::MAX.into(), fits)
            .ok_or_else(|| Error::Limit(format!("{bytes} bytes do not hold even one chunk, which takes {one}")))
    }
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

    /// What is copied to the device for it.
    pub fn upload_bytes(self) -> u64 {
        let pointers = if self.cells > 0 { bytes::<LightPointers>() } else { 0 };
        self.instances * (bytes::<Instance>() + pointers)
            + self.chunks * bytes::<ChunkEntry>()
            + self.cells * bytes::<[u32; 4]>()
    }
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

    fn lengths(self) -> [u64; 9] {
        let Load { instances, chunks, cells } = self.capacity;
        let ranges = self.batches.min(instances);
        // Each run may end in a group that is not full.
        let work_items = instances / u64::from(GROUP_SIZE) + chunks * u64::from(RUNS);
        [
            chunks * bytes::<ChunkEntry>(),
            instances * bytes::<Instance>(),
            // A descriptor cannot be empty.
            if cells > 0 { instances } else { 1 } * bytes::<LightPointers>(),
            cells.max(1) * bytes::<[u32; 4]>(),
            bytes::<WorkHead>() + work_items * bytes::<[u32; 2]>(),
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

/// The buffers of the translucency lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListsSize {
    pub head_bytes: u64,
    pub node_bytes: u64,
    /// The fewest bands of rows whose heads fit.
    pub least_bands: u32,
}

impl ListsSize {
    pub const HEADER_BYTES: u64 = 5 * bytes::<u32>();
    const NODE_BYTES: u64 = bytes::<[u32; 4]>();
    /// For a world with nothing translucent, whose descriptors still need buffers.
    pub const UNUSED: Self = Self { head_bytes: 32, node_bytes: Self::NODE_BYTES, least_bands: 1 };

    /// Room for about one surface on each sample, within a small share of the budget.
    pub fn new(picture: UVec2, samples: u32, limits: Limits, budget: u64) -> Self {
        let most = limits.largest_buffer(budget / 16).0.min(limits.max_storage_buffer_range).min(64 << 20);
        let row = u64::from(picture.x) * u64::from(samples);
        let nodes = (row * u64::from(picture.y)).max(1 << 16).min(most / Self::NODE_BYTES).max(2);
        let rows = (nodes / row).clamp(1, picture.y.into());
        let head_bytes = Self::HEADER_BYTES + rows * row * bytes::<u32>();
        Self { head_bytes, node_bytes: nodes * Self::NODE_BYTES, least_bands: picture.y.div_ceil(rows as u32) }
    }

    pub fn nodes(self) -> u32 {
        (self.node_bytes / Self::NODE_BYTES) as u32
    }
}

const fn bytes<T>() -> u64 {
    size_of::<T>() as u64
}

/// The greatest number up to `most` that passes a test which all lesser numbers pass too.
pub(crate) fn greatest(most: u64, passes: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = high - (high - low) / 2;
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    passes(low).then_some(low)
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
    fn the_matrix_layout_gives_the_known_table() {
        let matrix = InstanceLayout::Matrix;
        assert_eq!(
            [5, 7, 11].map(|distance| matrix.size(distance, 16).unwrap().buffer_bytes),
            [348_913_664, 884_736_000, 3_189_506_048]
        );
        assert_eq!(
            [1_000_000_000, 4_000_000_000, 4 << 30].map(|bytes| matrix.max_distance(bytes, 16).unwrap()),
            [7, 11, 12]
        );
        assert_eq!(matrix.size(1, 32).unwrap().buffer_bytes, 27 * 32_768 * 64);
    }

    #[test]
    fn extremes_are_errors() {
        for layout in [InstanceLayout::Matrix, InstanceLayout::Packed] {
            assert!(
                layout.size(u64::MAX, 16).is_err() && layout.size(1, u64::MAX).is_err() && layout.size(1, 0).is_err()
            );
            assert!(layout.max_distance(1000, 16).is_err());
            assert!(layout.max_distance(u64::MAX, 1).unwrap() > 100_000);
        }
    }

    #[test]
    fn no_page_is_chosen_where_the_need_does_not_fit() {
        assert_eq!(
            PageSize::choose(Load::default(), Load { instances: 1000, chunks: 1, cells: 0 }, 1, Limits::NONE, 16_000),
            None
        );
    }
}
