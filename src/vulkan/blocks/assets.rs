//! A registry's atlas and shared model buffers, on the device.

use ash::vk;

use crate::error::{Result, ensure};
use crate::registry::Registry;
use crate::vulkan::memory::{Buffer, Image, ImageDescription};
use crate::vulkan::recorder::Recorder;

pub struct Assets {
    pub registry: Registry,
    /// A layer for each page.
    pub atlas: Image,
    pub vertices: Buffer,
    pub indices: Buffer,
}

impl Assets {
    pub fn upload(recorder: &mut Recorder, registry: &Registry) -> Result<Self> {
        let (geometry, stitched) = (registry.geometry(), registry.atlas());
        let vertices: &[u8] = bytemuck::cast_slice(&geometry.vertices);
        let (size, most) = (vertices.len() as u64, recorder.gpu.info().limits.max_storage_buffer_range);
        ensure!(size <= most, Limit, "the blocks' models take {size} bytes, and maxStorageBufferRange is {most}");

        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let description = ImageDescription::new("the block atlas", stitched.size, vk::Format::R8G8B8A8_SRGB, usage);
        let levels = stitched.levels.len() as u32;
        let atlas = Image::new(recorder.gpu, ImageDescription { levels, layers: Some(stitched.pages), ..description })?;
        recorder.upload_levels(&atlas, &stitched.levels, stitched.pages)?;
        let indices = bytemuck::cast_slice(&geometry.indices);
        Ok(Self {
            registry: registry.clone(),
            atlas,
            vertices: recorder.upload_buffer(
                "the model vertex buffer",
                vertices,
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            indices: recorder.upload_buffer("the model index buffer", indices, vk::BufferUsageFlags::INDEX_BUFFER)?,
        })
    }
}
