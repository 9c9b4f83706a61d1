//! An engine in miniature, for one frame.

#![allow(unsafe_code)]

use ashvox::Gpu;
use ashvox::ash::vk;

pub const SIZE: [u32; 2] = [96, 64];
pub const BYTES: u64 = 4 * SIZE[0] as u64 * SIZE[1] as u64;

/// The least that an engine has: a command buffer, a readable buffer, and whatever it makes on the side.
pub struct Host<'a> {
    gpu: &'a Gpu,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub buffer: vk::Buffer,
    memories: Vec<vk::DeviceMemory>,
    images: Vec<(vk::Image, vk::ImageView)>,
}

impl<'a> Host<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let device = gpu.device();
        // SAFETY: plain object creation, with infos that point only to locals.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue().unwrap().1);
            let pool = device.create_command_pool(&info, None).unwrap();
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap()[0];
            device.begin_command_buffer(commands, &Default::default()).unwrap();
            let info = vk::BufferCreateInfo::default().size(BYTES).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let buffer = device.create_buffer(&info, None).unwrap();
            let mut host = Self { gpu, pool, commands, buffer, memories: Vec::new(), images: Vec::new() };
            let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            device
                .bind_buffer_memory(buffer, host.allocate(device.get_buffer_memory_requirements(buffer), flags), 0)
                .unwrap();
            host
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> vk::DeviceMemory {
        let (instance, adapter) = self.gpu.instance();
        // SAFETY: the memory type is one that the device has and the requirements allow.
        unsafe {
            let types = instance.get_physical_device_memory_properties(adapter).memory_types;
            let suits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
            };
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index((0..32).find(suits).unwrap());
            self.memories.push(self.gpu.device().allocate_memory(&info, None).unwrap());
        }
        self.memories[self.memories.len() - 1]
    }

    pub fn attachment(
        &mut self,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
        aspect: vk::ImageAspectFlags,
        samples: u32,
    ) -> (vk::Image, vk::ImageView) {
        let device = self.gpu.device();
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: SIZE[0], height: SIZE[1], depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        // SAFETY: plain object creation.
        unsafe {
            let image = device.create_image(&info, None).unwrap();
            device
                .bind_image_memory(
                    image,
                    self.allocate(device.get_image_memory_requirements(image), Default::default()),
                    0,
                )
                .unwrap();
            let info =
                vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
            let viewed = range(aspect & !vk::ImageAspectFlags::STENCIL);
            self.images.push((image, device.create_image_view(&info.subresource_range(viewed), None).unwrap()));
            self.transition(image, aspect, vk::ImageLayout::UNDEFINED, vk::ImageLayout::ATTACHMENT_OPTIMAL);
        }
        self.images[self.images.len() - 1]
    }

    pub fn transition(
        &self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let (stages, access) =
            (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier2::default()
            .image(image)
            .subresource_range(range(aspect))
            .old_layout(from)
            .new_layout(to);
        let barriers =
            [barrier.src_stage_mask(stages).src_access_mask(access).dst_stage_mask(stages).dst_access_mask(access)];
        // SAFETY: the command buffer is recording.
        unsafe {
            self.gpu
                .device()
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
        };
    }

    /// Copies one aspect of a single-sampled image to the buffer.
    pub fn read(&self, image: vk::Image, layout: vk::ImageLayout, aspect: vk::ImageAspectFlags) {
        let region = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1))
            .image_extent(vk::Extent3D { width: SIZE[0], height: SIZE[1], depth: 1 });
        // SAFETY: the command buffer is recording, and the buffer holds four bytes for each pixel.
        unsafe { self.gpu.device().cmd_copy_image_to_buffer(self.commands, image, layout, self.buffer, &[region]) };
    }

    /// Runs the commands, and returns the buffer's bytes.
    pub fn finish(&self) -> Vec<u8> {
        let (device, queue) = (self.gpu.device(), self.gpu.queue().unwrap().0);
        let to_host = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        // SAFETY: the command buffer is recording, and the memory is read once the queue is idle.
        unsafe {
            let (from, to) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(self.commands, from, to, Default::default(), &to_host, &[], &[]);
            device.end_command_buffer(self.commands).unwrap();
            device
                .queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&[self.commands])], vk::Fence::null())
                .unwrap();
            device.queue_wait_idle(*queue).unwrap();
            let bytes = device.map_memory(self.memories[0], 0, BYTES, Default::default()).unwrap();
            std::slice::from_raw_parts(bytes.cast(), BYTES as usize).to_vec()
        }
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        let device = self.gpu.device();
        // SAFETY: `finish` has waited for whatever was submitted.
        unsafe {
            device.destroy_command_pool(self.pool, None);
            device.destroy_buffer(self.buffer, None);
            for &(image, view) in &self.images {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
            }
            self.memories.iter().for_each(|&memory| device.free_memory(memory, None));
        }
    }
}

pub fn range(aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() }
}
