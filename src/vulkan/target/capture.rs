//! Pictures and data sets on their way back from the device.

use glam::UVec2;
use image::RgbaImage;

use crate::colour;
use crate::frame::DataSet;
use crate::vulkan::memory::Buffer;

/// What a [`Capture`] is to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Planes {
    /// The picture alone.
    #[default]
    Colour,
    /// The picture, and a data set of the first view.
    ColourAndData,
}

/// A frame that [`Headless`](super::Headless) has read back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// In sRGB with straight alpha.
    pub picture: RgbaImage,
    /// With [`Planes::ColourAndData`].
    pub data: Option<DataSet>,
}

/// The buffers that a capture is copied into.
pub struct Readback {
    pub size: UVec2,
    pub picture: Buffer,
    pub data: Option<Buffer>,
}

impl Readback {
    /// The device must have finished the copy.
    pub fn picture(&mut self) -> RgbaImage {
        let (mut bytes, mut last) = (self.picture.mapped().to_vec(), [[0; 4]; 2]);
        for pixel in bytes.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
            // Most such pixels are the background, all alike.
            if *pixel != last[0] {
                last = [*pixel, colour::unpremultiply(colour::from_attachment(*pixel))];
            }
            *pixel = last[1];
        }
        RgbaImage::from_raw(self.size.x, self.size.y, bytes).expect("the readback is as large as the image")
    }

    /// The device must have finished the copies.
    pub fn capture(&mut self, mut data: Option<DataSet>) -> Capture {
        if let Some((data, buffer)) = data.as_mut().zip(self.data.as_mut()) {
            data.pixels = bytemuck::cast_slice(buffer.mapped()).to_vec();
        }
        Capture { picture: self.picture(), data }
    }
}
