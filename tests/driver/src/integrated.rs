//! An integrated GPU: a small device-local heap beside a shared one, each of which refuses what it cannot hold.

use std::collections::BTreeMap;

use ash::vk::{self, MemoryPropertyFlags as Memory};

use crate::control::own_ledger as ledger;
use crate::{Function, Handle};

/// The device-local heap comes first in each pair.
#[derive(Clone, Default)]
pub struct Integrated {
    sizes: [u64; 2],
    /// What `VK_EXT_memory_budget` reports, if it is offered.
    budgets: Option<[u64; 2]>,
    /// The heap and the size of each allocation.
    allocations: BTreeMap<Handle, (usize, u64)>,
    /// How many allocations did not fit their heap.
    pub refused: usize,
}

impl Integrated {
    pub fn new(sizes: [u64; 2], budgets: Option<[u64; 2]>) -> Self {
        Self { sizes, budgets, ..Self::default() }
    }

    /// The bytes that are allocated in each heap.
    pub fn used(&self) -> [u64; 2] {
        let bytes_in =
            |wanted| self.allocations.values().filter(move |(heap, _)| *heap == wanted).map(|(_, size)| size);
        [0, 1].map(|heap| bytes_in(heap).sum())
    }

    /// Each heap has one memory type, of the same index.
    fn describe(&self, memory: &mut vk::PhysicalDeviceMemoryProperties) {
        let shared = Memory::HOST_VISIBLE | Memory::HOST_COHERENT | Memory::HOST_CACHED;
        let kinds = [(Memory::DEVICE_LOCAL, vk::MemoryHeapFlags::DEVICE_LOCAL), (shared, Default::default())];
        *memory =
            vk::PhysicalDeviceMemoryProperties { memory_type_count: 2, memory_heap_count: 2, ..Default::default() };
        for (heap, (property_flags, flags)) in kinds.into_iter().enumerate() {
            memory.memory_types[heap] = vk::MemoryType { property_flags, heap_index: heap as u32 };
            memory.memory_heaps[heap] = vk::MemoryHeap { size: self.sizes[heap], flags };
        }
    }
}

/// Does nothing unless this thread's device is disguised.
fn if_disguised<T>(work: impl FnOnce(&mut Integrated) -> T) -> Option<T> {
    ledger(|ledger| ledger.integrated.as_mut().map(work))
}

fn disguise(properties: &mut vk::PhysicalDeviceProperties) {
    if_disguised(|_| (properties.device_type, properties.device_id) = (vk::PhysicalDeviceType::INTEGRATED_GPU, 0x1616));
}

pub fn wrap(name: &str, next: Function) -> Function {
    // A hook stands in for one function, so this makes one for each.
    macro_rules! allowing_both_types {
        () => {
            hook!(next, |real, device: Handle, object: Handle, out: *mut vk::MemoryRequirements| {
                real(device, object, out);
                if_disguised(|_| (*out).memory_type_bits = 0b11);
            })
        };
    }
    match name.trim_end_matches("KHR") {
        "vkGetPhysicalDeviceProperties" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceProperties| {
                real(device, out);
                disguise(&mut *out);
            })
        }
        "vkGetPhysicalDeviceProperties2" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceProperties2| {
                real(device, out);
                disguise(&mut (*out).properties);
            })
        }
        "vkEnumerateDeviceExtensionProperties" => {
            type Extension = vk::ExtensionProperties;
            hook!(next, |real, device: Handle, layer: usize, count: *mut u32, out: *mut Extension| -> vk::Result {
                let Some(has_budget) = if_disguised(|gpu| gpu.budgets.is_some()) else {
                    return real(device, layer, count, out);
                };
                let names = [ash::khr::swapchain::NAME, ash::ext::memory_budget::NAME];
                let names = &names[..1 + usize::from(has_budget)];
                for (index, name) in names.iter().enumerate().filter(|_| !out.is_null()) {
                    out.add(index).write(Extension::default().spec_version(1).extension_name(name).unwrap());
                }
                *count = names.len() as u32;
                vk::Result::SUCCESS
            })
        }
        "vkGetPhysicalDeviceMemoryProperties" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceMemoryProperties| {
                real(device, out);
                if_disguised(|gpu| gpu.describe(&mut *out));
            })
        }
        "vkGetPhysicalDeviceMemoryProperties2" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceMemoryProperties2| {
                real(device, out);
                if_disguised(|gpu| {
                    gpu.describe(&mut (*out).memory_properties);
                    // No other structure extends this one.
                    if let Some(asked) = (*out).p_next.cast::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT>().as_mut() {
                        asked.heap_budget[..2].copy_from_slice(&gpu.budgets.expect("the extension is not offered"));
                        asked.heap_usage[..2].copy_from_slice(&gpu.used());
                    }
                });
            })
        }
        "vkGetBufferMemoryRequirements" => allowing_both_types!(),
        "vkGetImageMemoryRequirements" => allowing_both_types!(),
        "vkAllocateMemory" => {
            type Info<'a> = vk::MemoryAllocateInfo<'a>;
            hook!(next, |real, device: Handle, info: *const Info, allocator: usize, out: *mut Handle| -> vk::Result {
                let (heap, size) = ((*info).memory_type_index as usize, (*info).allocation_size);
                match if_disguised(|gpu| gpu.used()[heap] + size <= gpu.sizes[heap]) {
                    None => real(device, info, allocator, out),
                    Some(false) => {
                        if_disguised(|gpu| gpu.refused += 1);
                        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
                    }
                    Some(true) => {
                        real(device, &(*info).memory_type_index(0), allocator, out).result().unwrap();
                        if_disguised(|gpu| gpu.allocations.insert(*out, (heap, size)));
                        vk::Result::SUCCESS
                    }
                }
            })
        }
        "vkFreeMemory" => hook!(next, |real, device: Handle, memory: Handle, allocator: usize| {
            if_disguised(|gpu| gpu.allocations.remove(&memory));
            real(device, memory, allocator)
        }),
        _ => next,
    }
}
