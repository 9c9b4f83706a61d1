//! Draws into an image that can be read back.

use std::fmt;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use image::RgbaImage;

use super::canvas::{Canvas, Output};
use crate::atlas::{Atlases, ImageId};
use crate::colour;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::sprite::Layer;
use crate::vulkan::memory::{Buffer, Image, ImageDescription};
use crate::vulkan::recorder::Scope;
use crate::vulkan::{Gpu, Renderer, RendererOptions};

const READABLE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;

struct Picture {
    image: Image,
    readback: Buffer,
    drawn: bool,
}

/// A target without a window. Each frame shows everything that the world has in range, so the same frame always
/// gives the same picture.
pub struct Headless {
    /// First, since dropping it waits for the device.
    canvas: Canvas,
    /// `None` after a resize that failed.
    picture: Option<Picture>,
}

impl Headless {
    /// A target of so many pixels, with one sample each.
    pub fn new(gpu: &Gpu, size: impl Into<UVec2>) -> Result<Self> {
        Self::with_samples(gpu, size, 1)
    }

    /// A multisampled target. See [`RendererOptions::samples`].
    pub fn with_samples(gpu: &Gpu, size: impl Into<UVec2>, samples: u32) -> Result<Self> {
        let options = RendererOptions { samples, wait_for_chunks: true, ..RendererOptions::default() };
        let mut target = Self { canvas: Canvas::new(gpu, options)?, picture: None };
        target.resize(size)?;
        Ok(target)
    }

    /// About how much device memory a target takes before it draws a world.
    pub fn bytes_for(size: impl Into<UVec2>, samples: u32) -> u64 {
        // The picture and its readback, depth, colour before the resolve, and the depth pyramid.
        let bytes_per_pixel = 8 + 4 * u64::from(samples) * if samples > 1 { 2 } else { 1 } + 1;
        size.into().as_u64vec2().element_product().saturating_mul(bytes_per_pixel)
    }

    /// Changes the size of the pictures to come.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<()> {
        let size = size.into();
        self.renderer().gpu().check_image_size("the picture", size)?;
        self.canvas.wait()?;
        self.picture = None;
        self.canvas.resize(size)?;
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = self.canvas.image(ImageDescription::new(
            "the picture",
            size,
            self.renderer().options().colour_format,
            usage,
        ))?;
        let bytes = 4 * size.as_u64vec2().element_product();
        let readback = self.canvas.make_room_for(|gpu| {
            Buffer::new(
                gpu,
                "the picture's readback",
                bytes,
                vk::BufferUsageFlags::TRANSFER_DST,
                MemoryLocation::GpuToCpu,
            )
        })?;
        self.picture = Some(Picture { image, readback, drawn: false });
        Ok(())
    }

    /// Draws a frame and reads it back.
    pub fn render(&mut self, frame: &Frame) -> Result<RgbaImage> {
        self.submit(frame)?;
        self.read()
    }

    /// Starts drawing a frame, and returns without waiting for it. Two frames can be in flight, unless translucent
    /// blocks are in range: then it waits, and draws again if there were more of them than it had room to order.
    pub fn submit(&mut self, frame: &Frame) -> Result<()> {
        let picture =
            self.picture.as_mut().ok_or_else(|| Error::Invalid("the target has no size: resize it".into()))?;
        let output = Output {
            image: picture.image.raw(),
            view: picture.image.view(),
            then: (Scope::COPY_READ, READABLE),
            semaphores: None,
        };
        loop {
            let commands = self.canvas.ring.begin()?;
            if self.canvas.submit(commands, frame, output)? {
                picture.drawn = true;
                if !self.canvas.renderer.blends() || self.canvas.wait().map(|()| !self.canvas.renderer.overflowed())? {
                    return Ok(());
                }
            }
        }
    }

    /// Waits for the frames in flight.
    pub fn wait(&mut self) -> Result<()> {
        self.canvas.wait()
    }

    /// The picture of the last frame that was submitted, in sRGB with straight alpha.
    pub fn read(&mut self) -> Result<RgbaImage> {
        let drawn = self.picture.as_mut().filter(|picture| picture.drawn);
        let Picture { image, readback, .. } =
            drawn.ok_or_else(|| Error::Invalid("no frame has been drawn at this size".into()))?;
        let commands = self.canvas.ring.begin()?;
        // SAFETY: the buffer is recording, the last frame left the image in this layout, and the readback holds it.
        unsafe { self.canvas.renderer.recorder(commands) }.read_back(image, readback);
        self.canvas.ring.submit(None)?;
        self.canvas.wait()?;

        let mut bytes = readback.mapped().to_vec();
        for pixel in bytes.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
            let [r, g, b, alpha] = *pixel;
            *pixel = colour::unpremultiply(colour::premultiply([r, g, b, 255]).with_w(f32::from(alpha) / 255.0));
        }
        Ok(RgbaImage::from_raw(image.size.x, image.size.y, bytes).expect("the readback is as large as the image"))
    }

    /// Draws layers of sprites over what an image holds, with (0, 0) of the screen at its top left. It waits for
    /// the device, so that the atlases have the new pixels on return.
    ///
    /// Billboards, and a sprite on the image's own atlas, are errors.
    pub fn draw_into(&mut self, atlases: &mut Atlases, image: ImageId, layers: &[Layer]) -> Result<()> {
        self.canvas.draw_into(atlases, image, layers)
    }

    /// The renderer inside, for its statistics.
    pub fn renderer(&self) -> &Renderer {
        &self.canvas.renderer
    }
}

impl fmt::Debug for Headless {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Headless").field(self.renderer()).finish()
    }
}
