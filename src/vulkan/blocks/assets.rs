//! A registry's atlas and shared model buffers, on the device. They follow it as it grows.

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use crate::atlas::{Moment, Stitched, Texels};
use crate::error::{Result, ensure};
use crate::layout::{BINDING_ATLAS, BINDING_MODELS};
use crate::registry::{Registry, Table};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Buffer, Image, ImageDescription, image_copy};
use crate::vulkan::owned::Sampler;
use crate::vulkan::recorder::{Recorder, Scope};

const READING: (Scope, vk::ImageLayout) = (Scope::DRAW_READ, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
const WRITING: (Scope, vk::ImageLayout) = (Scope::COPY_WRITE, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
const UNUSED: (Scope, vk::ImageLayout) = (Scope::NOTHING, vk::ImageLayout::UNDEFINED);
const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

/// A buffer that has to grow gets at least so many bytes to spare.
const SPARE_BYTES: u64 = 64 << 10;

/// What one of the model buffers is for.
#[derive(Clone, Copy)]
struct Purpose(&'static str, vk::BufferUsageFlags);

const VERTICES: Purpose = Purpose("the model vertex buffer", vk::BufferUsageFlags::STORAGE_BUFFER);
const INDICES: Purpose = Purpose("the model index buffer", vk::BufferUsageFlags::INDEX_BUFFER);

pub struct Assets {
    /// The snapshot that is on the device.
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
        let geometry = registry.geometry();
        let vertices = VERTICES.buffer(recorder, &geometry.vertices, 0)?;
        let indices = INDICES.buffer(recorder, &geometry.indices, 0)?;
        let atlas = new_atlas(recorder, registry.atlas())?;
        write_texels(recorder, &atlas, registry, 0)?;
        write_tail(recorder, &vertices, &geometry.vertices, 0)?;
        write_tail(recorder, &indices, &geometry.indices, 0)?;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let description = ImageDescription::new("a stand-in image", UVec2::ONE, vk::Format::R8G8B8A8_UNORM, usage);
        let stand_in = Image::new(recorder.gpu, ImageDescription { samples: 4, ..description })?;
        recorder.transition(stand_in.raw(), COLOUR, UNUSED, READING);
        Ok(Self {
            registry: registry.clone(),
            atlas,
            stand_in,
            depth_sampler: recorder.gpu.nearest_sampler(vk::SamplerMipmapMode::NEAREST)?,
            sampler: recorder.gpu.nearest_sampler(vk::SamplerMipmapMode::LINEAR)?,
            moments: vec![Moment::default(); registry.animations().len()],
            vertices,
            indices,
        })
    }

    /// Uploads what a later snapshot of the registry has gained. After an error, the assets must be dropped.
    pub fn follow(&mut self, recorder: &mut Recorder, registry: &Registry) -> Result<()> {
        let (old, new) = (self.registry.geometry(), registry.geometry());
        VERTICES.follow(recorder, &mut self.vertices, &new.vertices, old.vertices.len())?;
        INDICES.follow(recorder, &mut self.indices, &new.indices, old.indices.len())?;
        let (old, new, written) = (self.registry.atlas(), registry.atlas(), self.registry.texels().len());
        if registry.texels().len() > written {
            if (old.size, old.pages(), old.levels) == (new.size, new.pages(), new.levels) {
                recorder.transition(self.atlas.raw(), COLOUR, READING, WRITING);
            } else {
                let smaller = std::mem::replace(&mut self.atlas, new_atlas(recorder, new)?);
                copy_atlas(recorder, &smaller, old, &self.atlas);
                recorder.slot.retire_instances(old.bytes(), smaller);
            }
            write_texels(recorder, &self.atlas, registry, written)?;
        }
        self.moments.resize(registry.animations().len(), Moment::default());
        self.registry = registry.clone();
        Ok(())
    }

    pub fn resources(&self) -> [(u32, Resource); 2] {
        let atlas = Resource::Sampled(*self.sampler, self.atlas.view(), READING.1);
        [(BINDING_MODELS, Resource::Storage(self.vertices.whole())), (BINDING_ATLAS, atlas)]
    }

    /// What is bound where a view has no shadow maps, and never read.
    pub fn no_shadow_maps(&self) -> Resource {
        Resource::Sampled(*self.depth_sampler, self.atlas.view(), READING.1)
    }

    /// A view's depth with one sample, while translucent surfaces are drawn.
    pub fn plain_depth(&self, depth: vk::ImageView) -> Resource {
        Resource::Sampled(*self.depth_sampler, depth, vk::ImageLayout::READ_ONLY_OPTIMAL)
    }

    /// What translucent surfaces are tested against sample by sample: a view's multisampled depth, if it has that.
    pub fn multisampled_depth(&self, depth: Option<vk::ImageView>) -> Resource {
        let (view, layout) =
            depth.map_or((self.stand_in.view(), READING.1), |depth| (depth, vk::ImageLayout::READ_ONLY_OPTIMAL));
        Resource::Sampled(*self.depth_sampler, view, layout)
    }

    /// Copies in the tiles whose animation has moved on. No instance changes.
    pub fn animate(&mut self, recorder: &mut Recorder, seconds: f64) -> Result<()> {
        let mut is_writing = false;
        for ((tile, texture), shown) in self.registry.animations().iter_from(0).zip(&mut self.moments) {
            let moment = texture.moment(seconds);
            if std::mem::replace(shown, moment) == moment {
                continue;
            }
            if !std::mem::replace(&mut is_writing, true) {
                recorder.transition(self.atlas.raw(), COLOUR, READING, WRITING);
            }
            tile.levels(&texture.image(moment)).try_for_each(|texels| write(recorder, &self.atlas, &texels))?;
        }
        if is_writing {
            recorder.transition(self.atlas.raw(), COLOUR, WRITING, READING);
        }
        Ok(())
    }
}

impl Purpose {
    /// An empty buffer for a table, with as many of the spare bytes as the device's limits allow.
    fn buffer<T>(self, recorder: &Recorder, table: &Table<T>, spare: u64) -> Result<Buffer> {
        let (Self(name, usage), limits) = (self, recorder.gpu.info().limits);
        let (size, most) = (bytes::<T>(table.len()), limits.max_storage_buffer_range);
        let fits = size <= most || !usage.contains(vk::BufferUsageFlags::STORAGE_BUFFER);
        ensure!(fits, Limit, "the blocks' models take {size} bytes, and maxStorageBufferRange is {most}");
        let size = (size + spare).min(limits.largest_buffer(most).0).max(size);
        let usage = usage | vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        Buffer::new(recorder.gpu, name, size, usage, MemoryLocation::GpuOnly)
    }

    /// Adds the entries after those that are written. A buffer that is too small is copied to a larger one.
    fn follow<T: bytemuck::Pod>(
        self,
        recorder: &mut Recorder,
        buffer: &mut Buffer,
        table: &Table<T>,
        written: usize,
    ) -> Result<()> {
        if bytes::<T>(table.len()) > buffer.size {
            let larger = self.buffer(recorder, table, (buffer.size / 4).max(SPARE_BYTES))?;
            let smaller = std::mem::replace(buffer, larger);
            if written > 0 {
                recorder.barrier(Scope::COPY_WRITE, Scope::COPY_READ);
                recorder.copy(smaller.raw(), buffer, &[vk::BufferCopy::default().size(bytes::<T>(written))]);
            }
            recorder.slot.retire_instances(smaller.size, smaller);
        }
        write_tail(recorder, buffer, table, written)
    }
}

fn bytes<T>(entries: usize) -> u64 {
    (entries * size_of::<T>()) as u64
}

fn write_tail<T: bytemuck::Pod>(
    recorder: &mut Recorder,
    buffer: &Buffer,
    table: &Table<T>,
    first: usize,
) -> Result<()> {
    let mut dst_offset = bytes::<T>(first);
    for piece in table.pieces_from(first) {
        let staged = recorder.stage(bytemuck::cast_slice(piece))?;
        recorder.copy(
            staged.buffer,
            buffer,
            &[vk::BufferCopy { src_offset: staged.offset, dst_offset, size: staged.range }],
        );
        dst_offset += staged.range;
    }
    Ok(())
}

/// It is ready for writing. Shaders give no weight to texels outside the tiles, so it needs no clearing.
fn new_atlas(recorder: &Recorder, stitched: &Stitched) -> Result<Image> {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
    let description = ImageDescription::new("the block atlas", stitched.size, vk::Format::R8G8B8A8_SRGB, usage);
    let (layers, levels) = (Some(stitched.pages()), stitched.levels);
    let atlas = Image::new(recorder.gpu, ImageDescription { layers, levels, ..description })?;
    recorder.transition(atlas.raw(), COLOUR, UNUSED, WRITING);
    Ok(atlas)
}

/// From an atlas that draws read, to the same place in one that is ready for writing.
fn copy_atlas(recorder: &Recorder, from: &Image, stitched: &Stitched, to: &Image) {
    let source = (Scope::COPY_READ, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    recorder.transition(from.raw(), COLOUR, READING, source);
    let level = |level| {
        let whole = image_copy(stitched.size >> level, stitched.pages());
        let layers = whole.image_subresource.mip_level(level);
        vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(whole.image_extent)
    };
    let regions = Vec::from_iter((0..stitched.levels).map(level));
    // SAFETY: the command buffer is recording, the images have these layouts and one format, and the regions lie in
    // both, since an atlas only grows.
    unsafe {
        recorder.gpu.device().cmd_copy_image(recorder.commands, from.raw(), source.1, to.raw(), WRITING.1, &regions)
    };
    recorder.barrier(Scope::COPY_WRITE, Scope::COPY_WRITE);
}

/// Writes the registry's texels from an index on to an atlas that is ready for that, and leaves it ready for draws.
fn write_texels(recorder: &mut Recorder, atlas: &Image, registry: &Registry, first: usize) -> Result<()> {
    for (index, texels) in (first..).zip(registry.texels().iter_from(first)) {
        if index == registry.atlas().whole_levels {
            recorder.barrier(Scope::COPY_WRITE, Scope::COPY_WRITE);
        }
        write(recorder, atlas, texels)?;
    }
    recorder.transition(atlas.raw(), COLOUR, WRITING, READING);
    Ok(())
}

fn write(recorder: &mut Recorder, atlas: &Image, Texels { level, pages, corner, size, bytes }: &Texels) -> Result<()> {
    let (staged, mut region) = (recorder.stage(bytes)?, image_copy(*size, pages.len() as u32));
    region.image_offset = vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 };
    region.image_subresource = region.image_subresource.mip_level(*level).base_array_layer(pages.start);
    recorder.copy_to_image(staged, atlas.raw(), region);
    Ok(())
}
