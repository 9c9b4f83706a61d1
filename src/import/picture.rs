//! Decoding, tinting and layering images.

use std::io::Cursor;

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{ImageReader, Rgba, RgbaImage};

use super::error::{Outcome, require};
use super::limits::{IMAGE_PIXELS, TEXTURE_PIXELS};
use crate::atlas::MAX_PAGE_SIDE;
use crate::colour;

/// A PNG or JPEG of any colour type.
pub fn decode(bytes: &[u8]) -> Outcome<RgbaImage> {
    let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let damaged = |cause| format!("it is not a whole PNG or JPEG image ({cause})");
    let (width, height) = reader()?.into_dimensions().map_err(damaged)?;
    let pixels = u64::from(width) * u64::from(height);
    require!(pixels <= IMAGE_PIXELS, "at {width}x{height}, it has more than {IMAGE_PIXELS} pixels");
    Ok(reader()?.decode().map_err(damaged)?.into_rgba8())
}

/// Counts the pixels of the textures that are kept.
#[derive(Default)]
pub struct Budget(u64);

impl Budget {
    /// Shrinks an image that is larger than an atlas page, and counts it.
    pub fn admit(&mut self, mut image: RgbaImage) -> Outcome<RgbaImage> {
        let (width, height) = image.dimensions();
        if width.max(height) > MAX_PAGE_SIDE {
            image = imageops::thumbnail(&image, width.min(MAX_PAGE_SIDE), height.min(MAX_PAGE_SIDE));
        }
        self.0 += image.pixels().len() as u64;
        require!(self.0 <= TEXTURE_PIXELS, "with it, the textures in use have more than {TEXTURE_PIXELS} pixels");
        Ok(image)
    }
}

/// Lays images over each other, the last on top, each stretched to the greatest size and multiplied by a colour.
/// The colours are linear, with alpha multiplied in.
pub fn composite(layers: &[(RgbaImage, Vec4)]) -> RgbaImage {
    let greatest = |side: fn(&RgbaImage) -> u32| layers.iter().map(|(image, _)| side(image)).max().unwrap_or(1);
    let (width, height) = (greatest(RgbaImage::width), greatest(RgbaImage::height));
    let stretch = |image| imageops::resize(image, width, height, FilterType::Nearest);
    let layers: Vec<_> = layers.iter().map(|(image, tint)| (stretch(image), *tint)).collect();
    RgbaImage::from_fn(width, height, |x, y| {
        let lights = layers.iter().map(|(image, tint)| colour::premultiply(image.get_pixel(x, y).0) * tint);
        Rgba(colour::unpremultiply(lights.fold(Vec4::ZERO, |below, above| above + below * (1.0 - above.w))))
    })
}
