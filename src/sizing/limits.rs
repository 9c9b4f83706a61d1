//! What bounds the size of a buffer.

use std::fmt;

/// The device limits that size buffers, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// `maxMemoryAllocationSize`.
    pub max_memory_allocation_size: u64,
    /// `maxBufferSize`.
    pub max_buffer_size: u64,
    /// `maxStorageBufferRange`.
    pub max_storage_buffer_range: u64,
    /// The memory that the device can use: its largest device-local heap, and on an integrated GPU the shared one
    /// too. Where the driver has `VK_EXT_memory_budget`, only what was free when the device was opened counts.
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
    #[must_use]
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
