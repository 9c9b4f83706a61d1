//! Buffers and images with their memory, within the device's limits and the budget.

use std::ops::Range;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};

use super::Gpu;
use super::heap::Placed;
use super::owned::Owned;
use crate::error::{Result, ensure};

/// Smaller images that are numerous share blocks of memory, since a device may allow only 4,096 allocations.
/// All else has memory of its own, which really returns when it is freed.
const SHARED_BELOW: u64 = 256 << 10;

struct Memory {
    placed: Placed,
    gpu: Gpu,
}

impl Memory {
    fn new(gpu: &Gpu, description: &AllocationCreateDesc) -> Result<Self> {
        gpu.check_not_abandoned()?;
        let (name, size) = (description.name, description.requirements.size);
        let most = gpu.info().limits.max_memory_allocation_size;
        ensure!(size <= most, Limit, "{name} needs {size} bytes, and maxMemoryAllocationSize is {most}");
        Ok(Self { placed: gpu.heap().allocate(description, gpu.budget())?, gpu: gpu.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if !self.gpu.is_abandoned() {
            self.gpu.heap().free(std::mem::take(&mut self.placed));
        }
    }
}

/// A range of a buffer.
pub type Slice = vk::DescriptorBufferInfo;

pub struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    pub size: u64,
}

impl Buffer {
    /// `name` says in errors what the buffer is for.
    pub fn new(
        gpu: &Gpu,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let (size, most) = (size.max(4), gpu.info().limits.max_buffer_size);
        ensure!(size <= most, Limit, "{name} needs {size} bytes, and maxBufferSize is {most}");
        let device = gpu.device();
        // SAFETY: the size is in range, and the memory is allocated for this very buffer.
        unsafe {
            let raw = gpu.own(device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None))?;
            let requirements = device.get_buffer_memory_requirements(*raw);
            let allocation_scheme = AllocationScheme::DedicatedBuffer(*raw);
            let memory = Memory::new(
                gpu,
                &AllocationCreateDesc { name, requirements, location, linear: true, allocation_scheme },
            )?;
            device.bind_buffer_memory(*raw, memory.placed.allocation.memory(), memory.placed.allocation.offset())?;
            Ok(Self { raw, memory, size })
        }
    }

    pub fn raw(&self) -> vk::Buffer {
        *self.raw
    }

    pub fn gpu(&self) -> &Gpu {
        &self.memory.gpu
    }

    pub fn slice(&self, range: Range<u64>) -> Slice {
        Slice { buffer: *self.raw, offset: range.start, range: range.end - range.start }
    }

    pub fn whole(&self) -> Slice {
        self.slice(0..self.size)
    }

    /// The bytes of a buffer that was made host-visible. Its memory is coherent.
    pub fn mapped(&mut self) -> &mut [u8] {
        &mut self.memory.placed.allocation.mapped_slice_mut().expect("the buffer is host-visible")[..self.size as usize]
    }
}

#[derive(Clone, Copy)]
pub struct ImageDescription<'a> {
    /// Says in errors what the image is for.
    pub name: &'a str,
    pub size: UVec2,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub samples: u32,
    pub levels: u32,
    /// Makes it an array image.
    pub layers: Option<u32>,
    /// Whether there may be thousands like it.
    pub numerous: bool,
}

impl<'a> ImageDescription<'a> {
    pub fn new(name: &'a str, size: UVec2, format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        Self { name, size, format, usage, samples: 1, levels: 1, layers: None, numerous: false }
    }
}

pub struct Image {
    view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Memory,
    pub size: UVec2,
}

impl Image {
    pub fn new(gpu: &Gpu, description: ImageDescription) -> Result<Self> {
        let ImageDescription { name, size, format, usage, samples, levels, layers, numerous } = description;
        gpu.check_image_size(name, size)?;
        let (count, most) = (layers.unwrap_or(1), gpu.device_limits().max_image_array_layers);
        ensure!(count <= most, Limit, "{name} needs {count} layers, and maxImageArrayLayers is {most}");
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(size).into())
            .mip_levels(levels)
            .array_layers(layers.unwrap_or(1))
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        let is_depth = usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let device = gpu.device();
        // SAFETY: the size is in range, callers use formats that the device is known to have, and the memory is
        // allocated for this very image.
        unsafe {
            let raw = gpu.own(device.create_image(&info, None))?;
            let requirements = device.get_image_memory_requirements(*raw);
            let shares = numerous && requirements.size < SHARED_BELOW;
            let allocation_scheme =
                if shares { AllocationScheme::GpuAllocatorManaged } else { AllocationScheme::DedicatedImage(*raw) };
            let location = MemoryLocation::GpuOnly;
            let memory = Memory::new(
                gpu,
                &AllocationCreateDesc { name, requirements, location, linear: false, allocation_scheme },
            )?;
            device.bind_image_memory(*raw, memory.placed.allocation.memory(), memory.placed.allocation.offset())?;
            let info = vk::ImageViewCreateInfo::default()
                .image(*raw)
                .view_type(if layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
                .format(format)
                .subresource_range(whole(if is_depth {
                    vk::ImageAspectFlags::DEPTH
                } else {
                    vk::ImageAspectFlags::COLOR
                }));
            Ok(Self { view: gpu.own(device.create_image_view(&info, None))?, raw, _memory: memory, size })
        }
    }

    pub fn raw(&self) -> vk::Image {
        *self.raw
    }

    pub fn view(&self) -> vk::ImageView {
        *self.view
    }
}

impl Gpu {
    /// The greatest width and height of a picture or an atlas, in pixels.
    pub fn max_image_side(&self) -> u32 {
        let limits = self.device_limits();
        limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height)
    }

    /// Refuses a size that an image, or a picture drawn into one, cannot have.
    pub(super) fn check_image_size(&self, name: &str, size: UVec2) -> Result<()> {
        let most = self.max_image_side();
        let UVec2 { x, y } = size;
        ensure!(size.min_element() > 0, Invalid, "{name} is {x}x{y}, and has no pixels");
        ensure!(size.max_element() <= most, Limit, "{name} is {x}x{y}, and the device allows {most} pixels a side");
        Ok(())
    }
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

/// Every level and layer.
pub fn whole(aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    let (level_count, layer_count) = (vk::REMAINING_MIP_LEVELS, vk::REMAINING_ARRAY_LAYERS);
    vk::ImageSubresourceRange { aspect_mask, level_count, layer_count, ..Default::default() }
}

/// A copy between tightly packed texels in a buffer, and a colour image.
pub fn image_copy(size: UVec2, layer_count: u32) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level: 0,
        layer_count,
        base_array_layer: 0,
    };
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(size).into())
}
