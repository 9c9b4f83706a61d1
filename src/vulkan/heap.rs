//! Device memory from gpu-allocator, which itself keeps to no limit and no budget.

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::adapter::Adapter;
use super::arena::LEAST_BLOCK;
use super::memory_types::MemoryTypes;
use crate::error::{Error, Result, ensure};

/// Only small images share blocks of memory, so the blocks are as small as the allocator makes them.
const BLOCK_SIZE: u64 = 4 << 20;
/// The room under a lowered budget from which frames have enough again.
const SHRINKING_ROOM: u64 = 8 * LEAST_BLOCK;

/// An allocation, and the index of the Vulkan heap that holds it.
#[derive(Default)]
pub struct Placed {
    pub allocation: Allocation,
    heap: usize,
}

pub struct Heap {
    allocator: Allocator,
    types: MemoryTypes,
    /// In bytes, for each Vulkan heap.
    allocated: [u64; vk::MAX_MEMORY_HEAPS],
    /// The highest that the budget can be set.
    highest_budget: u64,
    most_blocks: u64,
    /// The allocations that have a block of their own, and their bytes.
    dedicated: (u64, u64),
    /// As of the latest allocation, and whether memory has yet to come well under one that was lowered.
    last_budget: u64,
    is_shrinking: bool,
}

impl Heap {
    pub fn new(instance: &ash::Instance, adapter: &Adapter, device: &ash::Device) -> Self {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_SIZE, BLOCK_SIZE),
        });
        let allocator = allocator.expect("the allocator fails only for a null device");
        Self {
            allocator,
            types: adapter.memory.clone(),
            allocated: Default::default(),
            highest_budget: adapter.info.limits.heap_size,
            most_blocks: adapter.limits.max_memory_allocation_count.into(),
            dedicated: (0, 0),
            last_budget: 0,
            is_shrinking: false,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.allocated.iter().sum()
    }

    pub fn allocate(&mut self, description: &AllocationCreateDesc, budget: u64) -> Result<Placed> {
        let (name, size, used, most) =
            (description.name, description.requirements.size, self.bytes(), self.most_blocks);
        let blocks = self.dedicated.0 + (used - self.dedicated.1) / BLOCK_SIZE;
        ensure!(blocks < most, Limit, "{name} needs an allocation, and maxMemoryAllocationCount is {most}");
        let highest_budget = self.highest_budget;
        let over_budget = |size: u64| {
            let advice = if used + size <= highest_budget {
                "raise the budget, or draw a smaller picture"
            } else {
                "the device has too little memory for it, so draw a smaller picture"
            };
            Error::over_budget(name, format_args!("it needs {size} bytes, and {used} of {budget} are in use: {advice}"))
        };
        // After the budget is lowered, memory comes back only as frames go on, and each needs a little of its own.
        let is_lowered = budget < std::mem::replace(&mut self.last_budget, budget);
        self.is_shrinking = used > budget || (self.is_shrinking || is_lowered) && used + SHRINKING_ROOM > budget;
        let keeps_frames_going =
            self.is_shrinking && size <= LEAST_BLOCK && description.location != MemoryLocation::GpuOnly;
        let budget = if keeps_frames_going { u64::MAX } else { budget };
        if used + size > budget && description.allocation_scheme != AllocationScheme::GpuAllocatorManaged {
            return Err(over_budget(size));
        }
        let placed = self.place(description).map_err(|error| match error {
            AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into(),
            // The allocator keeps only the text of these, which mean that the host is short of memory or addresses.
            AllocationError::FailedToMap(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY.into(),
            AllocationError::Internal(text) if text.contains("OUT_OF_HOST_MEMORY") => {
                vk::Result::ERROR_OUT_OF_HOST_MEMORY.into()
            }
            other => Error::Unsupported(format!("{name} could not be allocated: {other}")),
        })?;
        if placed.allocation.is_dedicated() {
            self.dedicated = (self.dedicated.0 + 1, self.dedicated.1 + placed.allocation.size());
        }
        // Whether a shared allocation opens a new block is known only now.
        let grown = self.bytes() - used;
        if grown > 0 && used + grown > budget {
            self.free(placed);
            return Err(over_budget(grown));
        }
        Ok(placed)
    }

    /// Tries each heap that will do. Left to itself, gpu-allocator takes the first type that suits, full or not.
    fn place(&mut self, description: &AllocationCreateDesc) -> Result<Placed, AllocationError> {
        let mut failure = AllocationError::NoCompatibleMemoryTypeFound;
        for (index, heap) in self.types.choices(description.requirements, description.location, &self.allocated) {
            let requirements = description.requirements.memory_type_bits(1 << index);
            let one_type = AllocationCreateDesc { requirements, location: MemoryLocation::Unknown, ..*description };
            match self.count_towards(heap, |allocator| allocator.allocate(&one_type)) {
                Ok(allocation) => return Ok(Placed { allocation, heap }),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Notes the blocks that a call to the allocator adds to a heap or takes from it.
    fn count_towards<T>(&mut self, heap: usize, call: impl FnOnce(&mut Allocator) -> T) -> T {
        let (in_other_heaps, result) = (self.bytes() - self.allocated[heap], call(&mut self.allocator));
        self.allocated[heap] = self.allocator.capacity() - in_other_heaps;
        result
    }

    pub fn free(&mut self, Placed { allocation, heap }: Placed) {
        if allocation.is_dedicated() {
            self.dedicated = (self.dedicated.0 - 1, self.dedicated.1 - allocation.size());
        }
        if let Err(error) = self.count_towards(heap, |allocator| allocator.free(allocation)) {
            log::error!("device memory could not be freed: {error}");
        }
    }
}
