//! The engine's own attachments, and a buffer to read the picture from.

use ashvox::ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};
use ashvox::image::RgbaImage;
use ashvox::{Attachments, BoxError};

use crate::engine::Engine;

pub const SIZE: [u32; 2] = [480, 320];
pub const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE[0], height: SIZE[1] };
pub const COLOUR: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
const BYTES: u64 = 4 * SIZE[0] as u64 * SIZE[1] as u64;
const ASPECTS: [Aspect; 2] = [Aspect::COLOR, Aspect::DEPTH];

pub struct Screen<'a> {
    engine: &'a Engine,
    /// Colour, then depth.
    images: [(vk::Image, vk::ImageView, vk::DeviceMemory); 2],
    readback: (vk::Buffer, vk::DeviceMemory),
}

impl<'a> Screen<'a> {
    pub fn new(engine: &'a Engine) -> Result<Self, BoxError> {
        let device = &engine.device;
        // SAFETY: each object is bound to memory that suits it before any use.
        unsafe {
            let image = |format, usage, aspect| {
                let info = vk::ImageCreateInfo::default().format(format).usage(usage).extent(EXTENT.into());
                let info = info.image_type(vk::ImageType::TYPE_2D).samples(vk::SampleCountFlags::TYPE_1);
                let image = device.create_image(&info.mip_levels(1).array_layers(1), None)?;
                let needs = device.get_image_memory_requirements(image);
                let memory = engine.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
                device.bind_image_memory(image, memory, 0)?;
                let info =
                    vk::ImageViewCreateInfo::default().image(image).format(format).subresource_range(whole(aspect));
                Ok::<_, BoxError>((
                    image,
                    device.create_image_view(&info.view_type(vk::ImageViewType::TYPE_2D), None)?,
                    memory,
                ))
            };
            let images = [
                image(COLOUR, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, Aspect::COLOR)?,
                // ashvox samples the depth for occlusion culling.
                image(DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, Aspect::DEPTH)?,
            ];
            let info = vk::BufferCreateInfo::default().size(BYTES).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let buffer = device.create_buffer(&info, None)?;
            let readable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = engine.allocate(device.get_buffer_memory_requirements(buffer), readable)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            Ok(Self { engine, images, readback: (buffer, memory) })
        }
    }

    pub fn attachments(&self, clear: bool) -> Attachments {
        let [(_, colour, _), (depth_image, depth, _)] = self.images;
        Attachments { colour, resolve: None, depth, depth_image, clear }
    }

    /// Makes all later commands wait for all earlier ones, and changes the layout of both images.
    pub fn barrier(&self, from: Layout, to: Layout) {
        let (stages, access) =
            (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
        let full = vk::ImageMemoryBarrier2::default().src_stage_mask(stages).dst_stage_mask(stages);
        let full = full.src_access_mask(access).dst_access_mask(access).old_layout(from).new_layout(to);
        let barriers = [0, 1].map(|at| full.image(self.images[at].0).subresource_range(whole(ASPECTS[at])));
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the command buffer is recording.
        unsafe { self.engine.device.cmd_pipeline_barrier2(self.engine.commands, &info) };
    }

    pub fn record_readback(&self) {
        let Engine { device, commands, .. } = self.engine;
        self.barrier(Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL);
        let colour = vk::ImageSubresourceLayers { aspect_mask: Aspect::COLOR, layer_count: 1, ..Default::default() };
        let regions = [vk::BufferImageCopy::default().image_extent(EXTENT.into()).image_subresource(colour)];
        let visible = [vk::MemoryBarrier2 {
            src_stage_mask: vk::PipelineStageFlags2::COPY,
            src_access_mask: vk::AccessFlags2::TRANSFER_WRITE,
            dst_stage_mask: vk::PipelineStageFlags2::HOST | vk::PipelineStageFlags2::COPY,
            dst_access_mask: vk::AccessFlags2::HOST_READ | vk::AccessFlags2::TRANSFER_WRITE,
            ..Default::default()
        }];
        // SAFETY: the command buffer is recording, and the buffer holds the image.
        unsafe {
            device.cmd_copy_image_to_buffer(*commands, self.images[0].0, Layout::GENERAL, self.readback.0, &regions);
            device.cmd_pipeline_barrier2(*commands, &vk::DependencyInfo::default().memory_barriers(&visible));
        }
    }

    /// What the last frame read back.
    pub fn into_picture(self) -> Result<RgbaImage, BoxError> {
        // SAFETY: the frame has finished, and the memory is this long.
        let bytes = unsafe {
            let start = self.engine.device.map_memory(self.readback.1, 0, BYTES, Default::default())?;
            std::slice::from_raw_parts(start.cast::<u8>(), BYTES as usize).to_vec()
        };
        Ok(RgbaImage::from_raw(SIZE[0], SIZE[1], bytes).expect("the buffer is as large as the image"))
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        let Self { engine: Engine { device, .. }, images, readback: (buffer, memory) } = *self;
        // SAFETY: no frame is running.
        unsafe {
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
            for (image, view, memory) in images {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
                device.free_memory(memory, None);
            }
        }
    }
}

fn whole(aspect: Aspect) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().layer_count(1).level_count(1).aspect_mask(aspect)
}
