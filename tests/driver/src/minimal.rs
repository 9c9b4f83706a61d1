//! A device that offers the least that Vulkan 1.3 allows beyond what the renderer asks for, with the memory of a
//! graphics card. The real driver must have a single memory type, as software ones do.

use std::sync::OnceLock;

use ash::vk::{self, MemoryPropertyFlags as Memory};

use crate::{Function, Handle};

/// With their heaps. The first that can be mapped is not coherent, and none is both coherent and cached.
const MEMORY_TYPES: [(&[Memory], u32); 4] = [
    (&[Memory::DEVICE_LOCAL], 0),
    (&[Memory::HOST_VISIBLE, Memory::HOST_CACHED], 1),
    (&[Memory::HOST_VISIBLE, Memory::HOST_COHERENT], 1),
    (&[Memory::DEVICE_LOCAL, Memory::HOST_VISIBLE, Memory::HOST_COHERENT], 2),
];
const ANY_MEMORY_TYPE: u32 = (1 << MEMORY_TYPES.len()) - 1;
/// The part of a card's memory that the host can map.
const WINDOW_BYTES: u64 = 256 << 20;
/// What new memory holds. A software driver's is zero, and a card's is not.
const GARBAGE: u8 = 0xa7;

static MAP: OnceLock<vk::PFN_vkMapMemory> = OnceLock::new();
static UNMAP: OnceLock<vk::PFN_vkUnmapMemory> = OnceLock::new();

/// The specification's table of required limits. The rasteriser's precision cannot be feigned; SwiftShader has the
/// least.
fn lower_limits(limits: &mut vk::PhysicalDeviceLimits) {
    let samples = vk::SampleCountFlags::TYPE_1 | vk::SampleCountFlags::TYPE_4;
    *limits = vk::PhysicalDeviceLimits {
        max_image_dimension2_d: 4096,
        max_image_array_layers: 256,
        max_texel_buffer_elements: 65536,
        max_uniform_buffer_range: 16384,
        max_storage_buffer_range: 1 << 27,
        max_push_constants_size: 128,
        max_memory_allocation_count: 4096,
        max_sampler_allocation_count: 4000,
        buffer_image_granularity: 131_072,
        max_bound_descriptor_sets: 4,
        max_per_stage_descriptor_samplers: 16,
        max_per_stage_descriptor_uniform_buffers: 12,
        // Vulkan promises 4, and the renderer refuses a device with fewer than this.
        max_per_stage_descriptor_storage_buffers: 9,
        max_per_stage_descriptor_sampled_images: 16,
        max_per_stage_descriptor_storage_images: 4,
        max_per_stage_resources: 128,
        max_descriptor_set_samplers: 96,
        max_descriptor_set_uniform_buffers: 72,
        max_descriptor_set_storage_buffers: 24,
        max_descriptor_set_sampled_images: 96,
        max_descriptor_set_storage_images: 24,
        max_vertex_output_components: 64,
        max_fragment_input_components: 64,
        max_fragment_output_attachments: 4,
        max_fragment_combined_output_resources: 4,
        max_compute_shared_memory_size: 16384,
        max_compute_work_group_count: [65535; 3],
        max_compute_work_group_invocations: 128,
        max_compute_work_group_size: [128, 128, 64],
        max_draw_indexed_index_value: (1 << 24) - 1,
        max_draw_indirect_count: 65535,
        max_viewport_dimensions: [4096; 2],
        viewport_bounds_range: [-8192.0, 8191.0],
        min_uniform_buffer_offset_alignment: 256,
        min_storage_buffer_offset_alignment: 256,
        max_framebuffer_width: 4096,
        max_framebuffer_height: 4096,
        max_framebuffer_layers: 256,
        framebuffer_color_sample_counts: samples,
        framebuffer_depth_sample_counts: samples,
        sampled_image_depth_sample_counts: samples,
        max_color_attachments: 4,
        point_size_range: [1.0, 63.0],
        point_size_granularity: 1.0,
        non_coherent_atom_size: 256,
        ..*limits
    };
}

/// # Safety
///
/// `next` starts a chain of structures.
unsafe fn lower_chain(mut next: *mut vk::BaseOutStructure) {
    use vk::StructureType as Kind;
    // SAFETY: each structure is of the type that it names.
    unsafe {
        while !next.is_null() {
            match (*next).s_type {
                Kind::PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceVulkan11Properties>()).max_memory_allocation_size = 1 << 30;
                }
                Kind::PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceMaintenance3Properties>()).max_memory_allocation_size = 1 << 30;
                }
                Kind::PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceVulkan13Properties>()).max_buffer_size = 1 << 30;
                }
                Kind::PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceMaintenance4Properties>()).max_buffer_size = 1 << 30;
                }
                _ => {}
            }
            next = (*next).p_next;
        }
    }
}

fn split_memory(memory: &mut vk::PhysicalDeviceMemoryProperties) {
    assert_eq!(memory.memory_type_count, 1, "only a software driver can be made minimal");
    let (size, local) = (memory.memory_heaps[0].size, vk::MemoryHeapFlags::DEVICE_LOCAL);
    let heaps = [(size, local), (size, Default::default()), (WINDOW_BYTES, local)];
    memory.memory_heaps[..heaps.len()].copy_from_slice(&heaps.map(|(size, flags)| vk::MemoryHeap { size, flags }));
    memory.memory_types[..MEMORY_TYPES.len()].copy_from_slice(&MEMORY_TYPES.map(|(flags, heap_index)| {
        vk::MemoryType { property_flags: flags.iter().fold(Memory::empty(), |all, &flag| all | flag), heap_index }
    }));
    (memory.memory_heap_count, memory.memory_type_count) = (heaps.len() as u32, MEMORY_TYPES.len() as u32);
}

/// # Safety
///
/// The memory is the device's, has this size and is not mapped.
unsafe fn soil(device: vk::Device, memory: vk::DeviceMemory, size: u64) {
    let (mut bytes, (map, unmap)) = (std::ptr::null_mut(), (MAP.get().unwrap(), UNMAP.get().unwrap()));
    // SAFETY: all of the real driver's memory can be mapped.
    unsafe {
        map(device, memory, 0, size, Default::default(), &mut bytes).result().unwrap();
        bytes.cast::<u8>().write_bytes(GARBAGE, size as usize);
        unmap(device, memory);
    }
}

pub fn wrap(name: &str, next: Function) -> Function {
    match name.trim_end_matches("KHR") {
        "vkGetPhysicalDeviceProperties" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceProperties| {
                real(device, out);
                lower_limits(&mut (*out).limits);
            })
        }
        "vkGetPhysicalDeviceProperties2" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceProperties2| {
                real(device, out);
                lower_limits(&mut (*out).properties.limits);
                lower_chain((*out).p_next.cast());
            })
        }
        "vkGetPhysicalDeviceMemoryProperties" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceMemoryProperties| {
                real(device, out);
                split_memory(&mut *out);
            })
        }
        "vkGetPhysicalDeviceMemoryProperties2" => {
            hook!(next, |real, device: Handle, out: *mut vk::PhysicalDeviceMemoryProperties2| {
                real(device, out);
                split_memory(&mut (*out).memory_properties);
            })
        }
        "vkGetBufferMemoryRequirements" | "vkGetImageMemoryRequirements" => {
            macro_rules! widened {
                () => {
                    hook!(next, |real, device: Handle, object: Handle, out: *mut vk::MemoryRequirements| {
                        real(device, object, out);
                        (*out).memory_type_bits = ANY_MEMORY_TYPE;
                    })
                };
            }
            // A hook stands in for one function.
            if name.contains("Buffer") { widened!() } else { widened!() }
        }
        "vkAllocateMemory" => hook!(next, |real,
                                           device: vk::Device,
                                           info: *const vk::MemoryAllocateInfo,
                                           allocator: usize,
                                           out: *mut vk::DeviceMemory|
         -> vk::Result {
            let result = real(device, &(*info).memory_type_index(0), allocator, out);
            if result == vk::Result::SUCCESS {
                soil(device, *out, (*info).allocation_size);
            }
            result
        }),
        "vkMapMemory" => {
            // SAFETY: the function has this name.
            MAP.get_or_init(|| unsafe { std::mem::transmute::<Function, vk::PFN_vkMapMemory>(next) });
            next
        }
        "vkUnmapMemory" => {
            // SAFETY: the function has this name.
            UNMAP.get_or_init(|| unsafe { std::mem::transmute::<Function, vk::PFN_vkUnmapMemory>(next) });
            next
        }
        _ => next,
    }
}
