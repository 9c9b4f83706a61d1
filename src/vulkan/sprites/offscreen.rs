//! Draws sprites into an image of an atlas.
//!
//! They are drawn on a copy of it, which is read back, so that the atlases still hold every pixel.

use ash::vk::{self, ImageAspectFlags, ImageLayout, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use image::RgbaImage;

use super::textures::FORMAT;
use super::{SpritePass, Stage};
use crate::colour;
use crate::error::Result;
use crate::frame::{Frame, Viewport};
use crate::sprite::Sprites;
use crate::vulkan::Gpu;
use crate::vulkan::memory::{Buffer, Image, ImageDescription, image_copy};
use crate::vulkan::pipeline::Formats;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::Rendering;

pub struct Offscreen {
    sheet: Image,
    readback: Buffer,
    pixels: RgbaImage,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, pixels: RgbaImage) -> Result<Self> {
        let (size, usage) = (
            glam::UVec2::from(pixels.dimensions()),
            Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        );
        let (name, bytes) = ("drawing into an image", 4 * size.as_u64vec2().element_product());
        Ok(Self {
            sheet: Image::new(gpu, ImageDescription::new(name, size, FORMAT, usage))?,
            readback: Buffer::new(gpu, name, bytes, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)?,
            pixels,
        })
    }

    pub fn record(&self, recorder: &mut Recorder, pass: &mut SpritePass, sprites: Sprites) -> Result<()> {
        let (image, size) = (self.sheet.raw(), self.sheet.size);
        let formats = Formats { colour: FORMAT, depth: vk::Format::UNDEFINED, samples: 1 };
        let camera = &Frame::of_sprites(sprites.atlases, sprites.layers).camera;
        pass.prepare(
            recorder,
            std::iter::once(Stage {
                sprites: Some(sprites),
                formats,
                size,
                camera,
                depth: 0.0,
                among_blocks: false,
                daylight: None,
            }),
        )?;

        let (colour, drawing) = (ImageAspectFlags::COLOR, (Scope::COLOUR, ImageLayout::ATTACHMENT_OPTIMAL));
        let writing = (Scope::COPY_WRITE, ImageLayout::TRANSFER_DST_OPTIMAL);
        let (staged, room) = recorder.slot.staging.take(recorder.gpu, self.readback.size as usize, 4)?;
        room.as_chunks_mut()
            .0
            .iter_mut()
            .zip(self.pixels.pixels())
            .for_each(|(room, pixel)| *room = premultiplied(pixel.0));
        recorder.transition(image, colour, (Scope::NOTHING, ImageLayout::UNDEFINED), writing);
        recorder.copy_to_image(staged, image, image_copy(size, 1));
        recorder.transition(image, colour, writing, drawing);
        let rendering = Rendering::new(Viewport::whole(size), self.sheet.view());
        recorder.render(rendering, |recorder| pass.draw(recorder, 0, false))?;
        recorder.transition(image, colour, drawing, (Scope::COPY_READ, ImageLayout::TRANSFER_SRC_OPTIMAL));
        recorder.read_back(&self.sheet, &self.readback);
        Ok(())
    }

    /// Takes what was drawn, once the device has finished. Texels that no sprite changed keep their very bytes.
    pub fn finish(mut self) -> RgbaImage {
        for (pixel, &texel) in self.pixels.pixels_mut().zip(self.readback.mapped().as_chunks().0) {
            if texel != premultiplied(pixel.0) {
                let light = colour::from_attachment(texel);
                // Straight alpha cannot hold added light that covers nothing, so alpha rises to carry it.
                pixel.0 = colour::unpremultiply(light.with_w(light.max_element()));
            }
        }
        self.pixels
    }
}

/// A texel as an attachment holds it.
fn premultiplied(texel: [u8; 4]) -> [u8; 4] {
    if texel[3] == 255 {
        return texel;
    }
    let [r, g, b] = colour::premultiply(texel).truncate().to_array().map(colour::to_srgb);
    [r, g, b, texel[3]]
}
