//! The images that layers of triangles are drawn into.
//!
//! A picture blends in linear light, and user interfaces are made to be blended in sRGB values. So each such layer is
//! put together in an image that converts nothing, and that is laid over the picture once.

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::UVec2;

use crate::error::Result;
use crate::vulkan::memory::{Image, ImageDescription};
use crate::vulkan::pipeline::Formats;
use crate::vulkan::recorder::{FrameSlot, Recorder};

pub const FORMATS: Formats = Formats { colour: vk::Format::R8G8B8A8_UNORM, depth: vk::Format::UNDEFINED, samples: 1 };
/// An image outlasts its last use by so many frames, so that a tooltip which comes and goes allocates once.
const PATIENCE: u64 = 120;

/// A frame's layers take them in order. Frames in flight share them, with barriers.
#[derive(Default)]
pub struct Overlays {
    /// Each with the frame that last used it.
    images: Vec<(Image, u64)>,
    taken: usize,
    frame: u64,
}

impl Overlays {
    pub fn begin(&mut self, slot: &mut FrameSlot) {
        (self.frame, self.taken) = (self.frame + 1, 0);
        self.images.extract_if(.., |(_, used)| self.frame - *used > PATIENCE).for_each(|unused| slot.retire(unused));
    }

    pub fn retire_all(&mut self, slot: &mut FrameSlot) {
        self.images.drain(..).for_each(|image| slot.retire(image));
    }

    /// An image that no other layer of the frame has. What it holds is undefined.
    pub fn take(&mut self, recorder: &mut Recorder, size: UVec2) -> Result<&Image> {
        let index = self.taken;
        if self.images.get(index).is_none_or(|(image, _)| image.size != size) {
            let usage = Usage::COLOR_ATTACHMENT | Usage::SAMPLED;
            let description = ImageDescription::new("a layer of triangles", size, FORMATS.colour, usage);
            let image = Image::new(recorder.gpu, description)?;
            if index < self.images.len() {
                recorder.retire(self.images.remove(index));
            }
            self.images.insert(index, (image, 0));
        }
        self.taken += 1;
        self.images[index].1 = self.frame;
        Ok(&self.images[index].0)
    }
}
