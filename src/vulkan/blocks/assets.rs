//! A registry's atlas and shared model buffers, on the device.

use ash::vk;

use crate::atlas::Moment;
use crate::error::{Result, ensure};
use crate::registry::Registry;
use crate::vulkan::memory::{Buffer, Image, ImageDescription, image_copy};
use crate::vulkan::recorder::{Recorder, Scope};

pub struct Assets {
    pub registry: Registry,
    /// A layer for each page.
    pub atlas: Image,
    pub vertices: Buffer,
    pub indices: Buffer,
    /// What the atlas shows of each animation.
    moments: Vec<Moment>,
}

impl Assets {
    pub fn upload(recorder: &mut Recorder, registry: &Registry) -> Result<Self> {
        let (geometry, stitched) = (registry.geometry(), registry.atlas());
        let vertices: &[u8] = bytemuck::cast_slice(&geometry.vertices);
        let (size, most) = (vertices.len() as u64, recorder.gpu.info().limits.max_storage_buffer_range);
        ensure!(size <= most, Limit, "the blocks' models take {size} bytes, and maxStorageBufferRange is {most}");

        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let description = ImageDescription::new("the block atlas", stitched.size, vk::Format::R8G8B8A8_SRGB, usage);
        let atlas = Image::new(recorder.gpu, ImageDescription { layers: Some(stitched.pages), ..description })?;
        recorder.upload_image(&atlas, &stitched.texels, stitched.pages)?;
        let indices = bytemuck::cast_slice(&geometry.indices);
        Ok(Self {
            registry: registry.clone(),
            atlas,
            moments: vec![Moment::default(); registry.animations().len()],
            vertices: recorder.upload_buffer(
                "the model vertex buffer",
                vertices,
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            indices: recorder.upload_buffer("the model index buffer", indices, vk::BufferUsageFlags::INDEX_BUFFER)?,
        })
    }

    /// Copies in the tiles whose animation has moved on. No instance changes.
    pub fn animate(&mut self, recorder: &mut Recorder, seconds: f64) -> Result<()> {
        let (image, colour) = (self.atlas.raw(), vk::ImageAspectFlags::COLOR);
        let reading = (Scope::DRAW_READ, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        let writing = (Scope::COPY_WRITE, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let mut is_writing = false;
        for ((tile, texture), shown) in self.registry.animations().iter().zip(&mut self.moments) {
            let (tile, moment) = (self.registry.atlas().tiles[*tile], texture.moment(seconds));
            if std::mem::replace(shown, moment) == moment {
                continue;
            }
            if !std::mem::replace(&mut is_writing, true) {
                recorder.transition(image, colour, reading, writing);
            }
            for (corner, texels) in tile.levels(&texture.image(moment)) {
                let staged = recorder.stage(&texels)?;
                let mut region = image_copy(texels.dimensions().into(), 1);
                region.image_offset = vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 };
                region.image_subresource.base_array_layer = tile.page;
                recorder.copy_to_image(staged, image, region);
            }
        }
        if is_writing {
            recorder.transition(image, colour, writing, reading);
        }
        Ok(())
    }
}
