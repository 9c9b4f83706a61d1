//! A host engine in miniature. It drives a [`Renderer`] as a game does: chunks load in the background and several
//! frames are in flight. Unlike a game, it reads every frame back. The benchmark uses it too.

#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use ashvox::ash::{Device, vk};
use ashvox::glam::UVec2;
use ashvox::image::RgbaImage;
use ashvox::{Attachments, Frame, Gpu, Renderer, RendererOptions, Result};

pub const FRAMES_IN_FLIGHT: usize = 3;

struct Slot {
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    readback: vk::Buffer,
    pixels: *const u8,
}

pub struct Host {
    pub renderer: Renderer,
    size: UVec2,
    pool: vk::CommandPool,
    /// The oldest first.
    slots: Vec<Slot>,
    /// Colour, then depth.
    images: [(vk::Image, vk::ImageView); 2],
    memory: Vec<vk::DeviceMemory>,
}

const ASPECTS: [vk::ImageAspectFlags; 2] = [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::DEPTH];

impl Host {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        Self::with(gpu, size, RendererOptions::default())
    }

    pub fn with(gpu: &Gpu, size: UVec2, options: RendererOptions) -> Result<Self> {
        use vk::{ImageUsageFlags as Usage, MemoryPropertyFlags as Memory};
        let options = RendererOptions { frames_in_flight: FRAMES_IN_FLIGHT, ..options };
        let (device, (instance, physical), mut memory) = (gpu.device(), gpu.instance(), Vec::new());
        // SAFETY: each object is made from this device, and bound to memory that suits it before any use.
        unsafe {
            let kinds = instance.get_physical_device_memory_properties(physical).memory_types;
            let mut allocate = |needs: vk::MemoryRequirements, flags| {
                let suits = |&kind: &u32| {
                    needs.memory_type_bits >> kind & 1 == 1 && kinds[kind as usize].property_flags.contains(flags)
                };
                let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
                let block = device.allocate_memory(&info.memory_type_index((0..32).find(suits).unwrap()), None);
                block.inspect(|&block| memory.push(block))
            };
            let mut image = |format, usage, aspect| {
                let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).extent(extent(size));
                let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
                let image = device.create_image(&info.format(format).usage(usage), None)?;
                let block = allocate(device.get_image_memory_requirements(image), Memory::empty())?;
                device.bind_image_memory(image, block, 0)?;
                let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
                device
                    .create_image_view(&info.format(format).subresource_range(all(aspect)), None)
                    .map(|view| (image, view))
            };
            let images = [
                image(options.colour_format, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, ASPECTS[0])?,
                image(options.depth_format, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, ASPECTS[1])?,
            ];
            let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool = device.create_command_pool(&info.queue_family_index(gpu.queue()?.1), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let buffers = device.allocate_command_buffers(&info.command_buffer_count(FRAMES_IN_FLIGHT as u32))?;
            let slot = |commands| {
                let info = vk::BufferCreateInfo::default().usage(vk::BufferUsageFlags::TRANSFER_DST);
                let readback = device.create_buffer(&info.size(4 * u64::from(size.element_product())), None)?;
                let needs = device.get_buffer_memory_requirements(readback);
                let block = allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
                device.bind_buffer_memory(readback, block, 0)?;
                let pixels = device.map_memory(block, 0, vk::WHOLE_SIZE, Default::default())?.cast_const().cast();
                let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
                Ok(Slot { commands, fence: device.create_fence(&info, None)?, readback, pixels })
            };
            let slots = buffers.into_iter().map(slot).collect::<Result<_>>()?;
            Ok(Self { renderer: Renderer::new(gpu, options)?, size, pool, slots, images, memory })
        }
    }

    /// Puts a frame in flight, and returns the wall time and this thread's CPU time in the renderer.
    pub fn submit(&mut self, frame: &Frame) -> Result<[Duration; 2]> {
        use vk::ImageLayout as Layout;
        self.slots.rotate_left(1);
        let (gpu, Slot { commands, fence, readback, .. }) =
            (self.renderer.gpu().clone(), &self.slots[FRAMES_IN_FLIGHT - 1]);
        let (device, commands, [(colour_image, colour), (depth_image, depth)]) = (gpu.device(), *commands, self.images);
        // SAFETY: the slot's last frame is waited for first, and the images are put in the layouts that each use needs.
        unsafe {
            device.wait_for_fences(&[*fence], true, u64::MAX)?;
            device.begin_command_buffer(commands, &Default::default())?;
            for ((image, _), aspect) in self.images.into_iter().zip(ASPECTS) {
                transition(device, commands, image, aspect, [Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL]);
            }
            let attachments = Attachments { colour, resolve: None, depth, depth_image, clear: true };
            let time = timed(|| self.renderer.prepare(commands, frame, self.size)?.draw(commands, &attachments))?;

            transition(device, commands, colour_image, ASPECTS[0], [Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL]);
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(ASPECTS[0]).layer_count(1);
            let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(self.size));
            device.cmd_copy_image_to_buffer(commands, colour_image, Layout::GENERAL, *readback, &[region]);
            let to_host = vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COPY)
                .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::HOST)
                .dst_access_mask(vk::AccessFlags2::HOST_READ);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&[to_host]));
            device.end_command_buffer(commands)?;
            device.reset_fences(&[*fence])?;
            device.queue_submit(*gpu.queue()?.0, &[vk::SubmitInfo::default().command_buffers(&[commands])], *fence)?;
            Ok(time)
        }
    }

    /// Waits for the device, and returns the picture of the frame that was submitted `age` frames before the last.
    pub fn picture(&self, age: usize) -> RgbaImage {
        self.wait();
        let (slot, length) = (&self.slots[FRAMES_IN_FLIGHT - 1 - age], 4 * self.size.element_product() as usize);
        // SAFETY: the mapping is this long, and the device has finished writing it.
        let bytes = unsafe { std::slice::from_raw_parts(slot.pixels, length) };
        RgbaImage::from_raw(self.size.x, self.size.y, bytes.to_vec()).unwrap()
    }

    pub fn wait(&self) {
        let fences: Vec<_> = self.slots.iter().map(|slot| slot.fence).collect();
        // SAFETY: each fence is signalled or submitted.
        unsafe { self.renderer.gpu().device().wait_for_fences(&fences, true, u64::MAX) }.unwrap();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.wait();
        let device = self.renderer.gpu().device();
        // SAFETY: no frame is in flight.
        unsafe {
            device.destroy_command_pool(self.pool, None);
            for slot in &self.slots {
                device.destroy_fence(slot.fence, None);
                device.destroy_buffer(slot.readback, None);
            }
            for (image, view) in self.images {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
            }
            self.memory.iter().for_each(|&block| device.free_memory(block, None));
        }
    }
}

/// The wall time of some work, and the CPU time that it takes of this thread.
pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<[Duration; 2]> {
    let (wall, cpu) = (Instant::now(), cpu_time::ThreadTime::now());
    work().map(|()| [wall.elapsed(), cpu.elapsed()])
}

fn extent(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}

fn all(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

/// A barrier for one image alone, so that it makes up for none that the renderer lacks on its buffers.
///
/// # Safety
///
/// `commands` is recording, outside a render pass.
unsafe fn transition(
    device: &Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    aspect: vk::ImageAspectFlags,
    [from, to]: [vk::ImageLayout; 2],
) {
    let (stages, access) =
        (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
    let barrier = vk::ImageMemoryBarrier2::default().image(image).subresource_range(all(aspect));
    let barrier = barrier.src_stage_mask(stages).src_access_mask(access).dst_stage_mask(stages).dst_access_mask(access);
    let barriers = [barrier.old_layout(from).new_layout(to)];
    // SAFETY: the caller's promise.
    unsafe { device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers)) };
}
