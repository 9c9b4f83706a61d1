//! How much of a device's memory can be used, and which memory type an allocation should go to.

use ash::vk::{self, MemoryPropertyFlags as Flags, PhysicalDeviceType as Kind};
use gpu_allocator::MemoryLocation;

/// A device's memory types, with the room that their heaps had when it was opened.
#[derive(Clone)]
pub struct MemoryTypes {
    types: Vec<vk::MemoryType>,
    /// In bytes, for each heap.
    room: Vec<u64>,
    /// The heaps that images and device buffers are meant for: the largest device-local one, and on an integrated
    /// GPU the largest other one, which is the same RAM.
    main_heaps: Vec<usize>,
    is_integrated: bool,
}

impl MemoryTypes {
    /// `budgets` is all zero where the driver has no `VK_EXT_memory_budget`.
    pub fn new(
        kind: Kind,
        memory: &vk::PhysicalDeviceMemoryProperties,
        budgets: &vk::PhysicalDeviceMemoryBudgetPropertiesEXT,
    ) -> Self {
        let (heaps, is_integrated) = (memory.memory_heaps_as_slice(), kind == Kind::INTEGRATED_GPU);
        let is_local = |heap: usize| heaps[heap].flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let room = |heap: usize| match budgets.heap_budget[heap].min(heaps[heap].size) {
            // Such a heap may be all of the machine's memory.
            0 if is_integrated && (heaps.len() == 1 || !is_local(heap)) => heaps[heap].size / 2,
            0 => heaps[heap].size,
            budget => budget.saturating_sub(budgets.heap_usage[heap]),
        };
        let largest =
            |local| (0..heaps.len()).rev().filter(|&heap| is_local(heap) == local).max_by_key(|&heap| heaps[heap].size);
        Self {
            types: memory.memory_types_as_slice().to_vec(),
            room: (0..heaps.len()).map(room).collect(),
            main_heaps: largest(true).into_iter().chain(largest(false).filter(|_| is_integrated)).collect(),
            is_integrated,
        }
    }

    /// All the memory that the device can draw from at full speed, in bytes.
    pub fn usable_bytes(&self) -> u64 {
        self.main_heaps.iter().map(|&heap| self.room[heap]).sum()
    }

    /// The types to try for an allocation, best first, each with its heap. `allocated` is in bytes, for each heap.
    pub fn choices(
        &self,
        needs: vk::MemoryRequirements,
        location: MemoryLocation,
        allocated: &[u64],
    ) -> Vec<(u32, usize)> {
        let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let (required, preferred) = match location {
            MemoryLocation::CpuToGpu => (mappable, Flags::DEVICE_LOCAL),
            MemoryLocation::GpuToCpu => (mappable, Flags::HOST_CACHED),
            _ if self.is_integrated => (Flags::empty(), Flags::DEVICE_LOCAL),
            _ => (Flags::DEVICE_LOCAL, Flags::DEVICE_LOCAL),
        };
        // Any other flag marks a type for a special use.
        let ordinary = mappable | Flags::DEVICE_LOCAL | Flags::HOST_CACHED;
        let flags = |index: u32| self.types[index as usize].property_flags;
        let mut choices: Vec<_> = (0..self.types.len() as u32)
            .filter(|&index| needs.memory_type_bits >> index & 1 == 1)
            .filter(|&index| flags(index).contains(required) && ordinary.contains(flags(index)))
            .map(|index| (index, self.types[index as usize].heap_index as usize))
            .collect();
        choices.sort_by_key(|&(index, heap)| {
            let is_last_resort = required != mappable && !self.main_heaps.contains(&heap);
            // A driver may page instead of failing, so a full heap is not left for it to find. A fifth of each is
            // left for swapchains and the driver's own objects.
            let is_full = allocated[heap] + needs.size > self.room[heap] / 5 * 4;
            (is_last_resort, is_full, !flags(index).contains(preferred))
        });
        // A heap that has refused one of its types will refuse the others.
        let mut tried = [false; vk::MAX_MEMORY_HEAPS];
        choices.retain(|&(_, heap)| !std::mem::replace(&mut tried[heap], true));
        choices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    /// Heaps in MiB, as AMD's drivers order them: device-local, the host's, and a mappable window on the first.
    fn device(kind: Kind, sizes: &[u64], budgets: &[(u64, u64)]) -> MemoryTypes {
        let (mut memory, mut reported) = <(_, vk::PhysicalDeviceMemoryBudgetPropertiesEXT)>::default();
        let vk::PhysicalDeviceMemoryProperties { memory_types, memory_heaps, memory_type_count, memory_heap_count } =
            &mut memory;
        let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let flags = [Flags::DEVICE_LOCAL, mappable | Flags::HOST_CACHED, mappable | Flags::DEVICE_LOCAL];
        for (heap, size) in sizes.iter().enumerate() {
            memory_types[heap] = vk::MemoryType { property_flags: flags[heap], heap_index: heap as u32 };
            let flags = if heap == 1 { Default::default() } else { vk::MemoryHeapFlags::DEVICE_LOCAL };
            memory_heaps[heap] = vk::MemoryHeap { size: size * MIB, flags };
        }
        (*memory_type_count, *memory_heap_count) = (sizes.len() as u32, sizes.len() as u32);
        for (heap, (budget, usage)) in budgets.iter().enumerate() {
            (reported.heap_budget[heap], reported.heap_usage[heap]) = (budget * MIB, usage * MIB);
        }
        MemoryTypes::new(kind, &memory, &reported)
    }

    #[test]
    fn usable_memory_follows_the_kind_of_device_and_what_its_driver_reports() {
        let usable = |kind, sizes, budgets| device(kind, sizes, budgets).usable_bytes() / MIB;
        assert_eq!(usable(Kind::DISCRETE_GPU, &[8000, 16000, 256], &[]), 8000);
        assert_eq!(usable(Kind::DISCRETE_GPU, &[8000, 16000, 256], &[(7000, 1000), (15000, 0), (200, 0)]), 6000);
        assert_eq!(usable(Kind::DISCRETE_GPU, &[8000], &[(9000, 0)]), 8000);
        assert_eq!(usable(Kind::INTEGRATED_GPU, &[256, 8000, 256], &[(200, 0), (7000, 0), (200, 0)]), 7200);
        assert_eq!(usable(Kind::INTEGRATED_GPU, &[256, 8000, 256], &[]), 4256);
        assert_eq!(usable(Kind::INTEGRATED_GPU, &[16000], &[(11000, 0)]), 11000);
        assert_eq!(usable(Kind::INTEGRATED_GPU, &[16000], &[]), 8000);
        assert_eq!(usable(Kind::CPU, &[2048], &[]), 2048);
    }

    #[test]
    fn only_an_integrated_gpu_draws_from_the_hosts_heap_and_only_when_its_own_is_full() {
        let order = |kind, location, allocated: [u64; 3]| {
            let needs = vk::MemoryRequirements { size: 100 * MIB, alignment: 1, memory_type_bits: !0 };
            let choices = device(kind, &[512, 8000, 256], &[]).choices(needs, location, &allocated.map(|n| n * MIB));
            choices.into_iter().map(|(index, _)| index).collect::<Vec<_>>()
        };
        assert_eq!(order(Kind::INTEGRATED_GPU, MemoryLocation::GpuOnly, [300, 0, 0]), [0, 1, 2]);
        assert_eq!(order(Kind::INTEGRATED_GPU, MemoryLocation::GpuOnly, [400, 0, 0]), [1, 0, 2]);
        assert_eq!(order(Kind::DISCRETE_GPU, MemoryLocation::GpuOnly, [400, 0, 0]), [0, 2]);
        assert_eq!(order(Kind::DISCRETE_GPU, MemoryLocation::CpuToGpu, [0, 0, 0]), [2, 1]);
        assert_eq!(order(Kind::DISCRETE_GPU, MemoryLocation::CpuToGpu, [0, 0, 200]), [1, 2]);
        assert_eq!(order(Kind::DISCRETE_GPU, MemoryLocation::GpuToCpu, [0, 0, 0]), [1, 2]);
    }
}
