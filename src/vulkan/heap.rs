//! Device memory from gpu-allocator, which itself keeps to no limit and no budget.

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};

use super::adapter::Adapter;
use crate::error::{Error, Result, ensure};

/// Only small images share blocks of memory, so the blocks are as small as the allocator makes them.
const BLOCK_SIZE: u64 = 4 << 20;

pub struct Heap {
    allocator: Allocator,
    most_blocks: u64,
    /// The allocations that have a block of their own, and their bytes.
    dedicated: (u64, u64),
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
        Self { allocator, most_blocks: adapter.limits.max_memory_allocation_count.into(), dedicated: (0, 0) }
    }

    pub fn bytes(&self) -> u64 {
        self.allocator.capacity()
    }

    pub fn allocate(&mut self, description: &AllocationCreateDesc, budget: u64) -> Result<Allocation> {
        let (name, size, used, most) =
            (description.name, description.requirements.size, self.bytes(), self.most_blocks);
        let blocks = self.dedicated.0 + (used - self.dedicated.1) / BLOCK_SIZE;
        ensure!(blocks < most, Limit, "{name} needs an allocation, and maxMemoryAllocationCount is {most}");
        let over_budget = || {
            let advice = "raise the budget, or draw a smaller picture";
            Error::over_budget(name, format_args!("it needs {size} bytes, and {used} of {budget} are in use: {advice}"))
        };
        if used + size > budget && description.allocation_scheme != AllocationScheme::GpuAllocatorManaged {
            return Err(over_budget());
        }
        let allocation = self.allocator.allocate(description).map_err(|error| match error {
            AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into(),
            // The allocator keeps only the text of these, which mean that the host is short of memory or addresses.
            AllocationError::FailedToMap(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY.into(),
            AllocationError::Internal(text) if text.contains("OUT_OF_HOST_MEMORY") => {
                vk::Result::ERROR_OUT_OF_HOST_MEMORY.into()
            }
            other => Error::Unsupported(format!("{name} could not be allocated: {other}")),
        })?;
        if allocation.is_dedicated() {
            self.dedicated = (self.dedicated.0 + 1, self.dedicated.1 + allocation.size());
        }
        // Whether a shared allocation opens a new block is known only now.
        if self.bytes() > budget.max(used) {
            self.free(allocation);
            return Err(over_budget());
        }
        Ok(allocation)
    }

    pub fn free(&mut self, allocation: Allocation) {
        if allocation.is_dedicated() {
            self.dedicated = (self.dedicated.0 - 1, self.dedicated.1 - allocation.size());
        }
        if let Err(error) = self.allocator.free(allocation) {
            log::error!("device memory could not be freed: {error}");
        }
    }
}
