//! The device's copies of atlases.

use std::collections::hash_map::Entry;
use std::sync::Weak;

use ash::vk::{self, ImageLayout};
use rustc_hash::FxHashMap;

use crate::atlas::{AtlasId, Page};
use crate::error::Result;
use crate::vulkan::memory::{Image, ImageDescription, image_copy};
use crate::vulkan::recorder::{FrameSlot, Recorder, Scope};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
/// So many textures have memory of their own, which returns the moment that they are freed.
const MOST_DEDICATED: usize = 256;

struct Texture {
    image: Image,
    /// Dies when the atlas is freed, emptied or resized.
    life: Weak<()>,
    /// The atlas's version that it holds.
    version: Option<u64>,
}

#[derive(Default)]
pub struct Textures {
    by_atlas: FxHashMap<AtlasId, Texture>,
    /// Those that the latest frame copies to.
    pub written: Vec<AtlasId>,
}

impl Textures {
    /// Retires those of atlases that have gone, even from a set that no frame shows any more, or else all.
    pub fn retire(&mut self, slot: &mut FrameSlot, all: bool) {
        self.by_atlas
            .extract_if(|_, texture| all || texture.life.strong_count() == 0)
            .for_each(|gone| slot.retire(gone));
    }

    pub fn retire_written(&mut self, slot: &mut FrameSlot) {
        self.written.drain(..).filter_map(|atlas| self.by_atlas.remove(&atlas)).for_each(|gone| slot.retire(gone));
    }

    /// Brings an atlas's copy up to date, after [`Self::retire`]. Returns the bytes that it uploads.
    pub fn follow(&mut self, recorder: &mut Recorder, atlas: AtlasId, page: &Page) -> Result<u64> {
        let numerous = self.by_atlas.len() >= MOST_DEDICATED;
        let texture = match self.by_atlas.entry(atlas) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(missing) => {
                let (size, life) = (page.size(), page.texture_life());
                let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
                let description =
                    ImageDescription { numerous, ..ImageDescription::new("an atlas", size, FORMAT, usage) };
                missing.insert(Texture { image: Image::new(recorder.gpu, description)?, life, version: None })
            }
        };
        let since = texture.version.replace(page.version());
        if since == texture.version {
            return Ok(0);
        }
        self.written.push(atlas);

        let (image, colour) = (texture.image.raw(), vk::ImageAspectFlags::COLOR);
        let reading = (Scope::DRAW_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        let writing = (Scope::COPY_WRITE, ImageLayout::TRANSFER_DST_OPTIMAL);
        // Texels outside the images are never read, so a new texture is not cleared.
        recorder.transition(
            image,
            colour,
            since.map_or((Scope::NOTHING, ImageLayout::UNDEFINED), |_| reading),
            writing,
        );
        let mut uploaded = 0;
        for patch in page.patches(since) {
            let row_bytes = 4 * patch.size.x as usize;
            let (staged, room) = recorder.slot.staging.take(recorder.gpu, row_bytes * patch.size.y as usize, 4)?;
            room.chunks_exact_mut(row_bytes).zip(patch.rows()).for_each(|(room, row)| room.copy_from_slice(row));
            let corner = vk::Offset3D { x: patch.corner.x as i32, y: patch.corner.y as i32, z: 0 };
            recorder.copy_to_image(staged, image, image_copy(patch.size, 1).image_offset(corner));
            uploaded += staged.range;
        }
        recorder.transition(image, colour, writing, reading);
        Ok(uploaded)
    }

    /// The view of an atlas that has been followed.
    pub fn view(&self, atlas: AtlasId) -> vk::ImageView {
        self.by_atlas[&atlas].image.view()
    }

    pub fn bytes(&self) -> u64 {
        self.by_atlas.values().map(|texture| 4 * texture.image.size.as_u64vec2().element_product()).sum()
    }
}
