//! Pictures and data sets on their way back from the device.

use glam::UVec2;
use image::RgbaImage;

use crate::colour;
use crate::error::{Result, ensure};
use crate::frame::{DataSet, Viewport};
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

impl Capture {
    /// Takes a rectangle from another capture of the same view, which was drawn [for that
    /// part](crate::Frame::with_part).
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if any picture or data set of the two has another size, or does not hold the
    /// part.
    pub fn copy_part(&mut self, other: &Self, Viewport { origin, size }: Viewport) -> Result<()> {
        let whole = UVec2::from(self.picture.dimensions());
        let has_size = |capture: &Self| {
            UVec2::from(capture.picture.dimensions()) == whole && capture.data.iter().all(|data| data.size() == whole)
        };
        let fits = has_size(self) && has_size(other) && origin.saturating_add(size).cmple(whole).all();
        ensure!(fits, Invalid, "a part of {size} at {origin} needs two captures of one size that holds it");
        for start in (origin.y..origin.y + size.y).map(|y| y as usize * whole.x as usize + origin.x as usize) {
            let row = start..start + size.x as usize;
            self.picture.as_chunks_mut::<4>().0[row.clone()].copy_from_slice(&other.picture.as_chunks().0[row.clone()]);
            if let Some((ours, theirs)) = self.data.as_mut().zip(other.data.as_ref()) {
                ours.pixels[row.clone()].copy_from_slice(&theirs.pixels[row]);
            }
        }
        Ok(())
    }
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
