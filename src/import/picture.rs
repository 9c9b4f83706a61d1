//! Decoding, tinting and layering images.

use std::io::Cursor;

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{ImageError, ImageReader, Limits, Rgba, RgbaImage};

use super::error::{Outcome, refuse};
use crate::colour;

/// The most bytes of a decoded image.
const PIXEL_BYTES: u64 = 1 << 28;

/// A PNG or JPEG of any colour type.
pub fn decode(bytes: &[u8]) -> Outcome<RgbaImage> {
    let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let decode = || {
        let (width, height) = reader()?.into_dimensions()?;
        // The decoder's own limit would let a grey image through, at four times the size once converted.
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(PIXEL_BYTES);
        limits.reserve_buffer(width, height, image::ColorType::Rgba8)?;
        reader()?.decode()
    };
    match decode() {
        Ok(image) => Ok(image.into_rgba8()),
        Err(ImageError::Limits(_)) => refuse!("the image has more than {} pixels", PIXEL_BYTES / 4),
        Err(cause) => refuse!("it is not a whole PNG or JPEG image ({cause})"),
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
