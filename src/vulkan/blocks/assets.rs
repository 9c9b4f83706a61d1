//! A registry's atlas and shared model buffers, on the device.

use ash::vk;
use glam::UVec2;

use crate::atlas::Moment;
use crate::error::{Result, ensure};
use crate::layout::{BINDING_ATLAS, BINDING_MODELS};
use crate::registry::Registry;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Image, ImageDescription, image_copy};
use crate::vulkan::owned::Sampler;
use crate::vulkan::recorder::{Recorder, Scope};

const READING: (Scope, vk::ImageLayout) = (Scope::DRAW_READ, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);

pub struct Assets {
    pub registry: Registry,
    /// A layer for each page.
    atlas: Image,
    /// A multisampled image that is bound where a view with one sample has none, and never read.
    stand_in: Image,
    sampler: Sampler,
    depth_sampler: Sampler,
    vertices: Buffer,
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
        let (layers, levels) = (Some(stitched.pages), stitched.levels.len() as u32);
        let atlas = Image::new(recorder.gpu, ImageDescription { layers, levels, ..description })?;
        recorder.upload_image(&atlas, &stitched.levels, stitched.pages)?;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let description = ImageDescription::new("a stand-in image", UVec2::ONE, vk::Format::R8G8B8A8_UNORM, usage);
        let stand_in = Image::new(recorder.gpu, ImageDescription { samples: 4, ..description })?;
        recorder.transition(
            stand_in.raw(),
            vk::ImageAspectFlags::COLOR,
            (Scope::NOTHING, vk::ImageLayout::UNDEFINED),
            READING,
        );
        let indices = bytemuck::cast_slice(&geometry.indices);
        Ok(Self {
            registry: registry.clone(),
            atlas,
            stand_in,
            depth_sampler: recorder.gpu.nearest_sampler(vk::SamplerMipmapMode::NEAREST)?,
            sampler: recorder.gpu.nearest_sampler(vk::SamplerMipmapMode::LINEAR)?,
            moments: vec![Moment::default(); registry.animations().len()],
            vertices: recorder.upload_buffer(
                "the model vertex buffer",
                vertices,
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            indices: recorder.upload_buffer("the model index buffer", indices, vk::BufferUsageFlags::INDEX_BUFFER)?,
        })
    }

    pub fn resources(&self) -> [(u32, Resource); 2] {
        let atlas = Resource::Sampled(*self.sampler, self.atlas.view(), READING.1);
        [(BINDING_MODELS, Resource::Storage(self.vertices.whole())), (BINDING_ATLAS, atlas)]
    }

    /// What translucent surfaces are tested against sample by sample: a view's multisampled depth, if it has that.
    pub fn multisampled_depth(&self, depth: Option<vk::ImageView>) -> Resource {
        let (view, layout) =
            depth.map_or((self.stand_in.view(), READING.1), |depth| (depth, vk::ImageLayout::READ_ONLY_OPTIMAL));
        Resource::Sampled(*self.depth_sampler, view, layout)
    }

    /// Copies in the tiles whose animation has moved on. No instance changes.
    pub fn animate(&mut self, recorder: &mut Recorder, seconds: f64) -> Result<()> {
        let (image, colour) = (self.atlas.raw(), vk::ImageAspectFlags::COLOR);
        let writing = (Scope::COPY_WRITE, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let mut is_writing = false;
        for ((tile, texture), shown) in self.registry.animations().iter().zip(&mut self.moments) {
            let (tile, moment) = (self.registry.atlas().tiles[*tile], texture.moment(seconds));
            if std::mem::replace(shown, moment) == moment {
                continue;
            }
            if !std::mem::replace(&mut is_writing, true) {
                recorder.transition(image, colour, READING, writing);
            }
            for ((level, corner), texels) in tile.levels(&texture.image(moment)) {
                let staged = recorder.stage(&texels)?;
                let mut region = image_copy(texels.dimensions().into(), 1);
                region.image_offset = vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 };
                region.image_subresource.mip_level = level;
                region.image_subresource.base_array_layer = tile.page;
                recorder.copy_to_image(staged, image, region);
            }
        }
        if is_writing {
            recorder.transition(image, colour, writing, READING);
        }
        Ok(())
    }
}
