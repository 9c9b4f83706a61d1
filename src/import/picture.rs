//! Decoding, tinting and layering images.

use std::io::Cursor;

use glam::Vec4;
use image::{DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage, imageops};

use super::allowance::Allowance;
use super::error::{Outcome, require};
use super::limits::IMAGE_PIXELS;
use crate::atlas::MAX_TEXTURE_SIDE;
use crate::colour;

/// A PNG or JPEG of any colour type.
pub fn decode(bytes: &[u8], allowance: &Allowance) -> Outcome<RgbaImage> {
    let damaged = |cause| format!("it is not a whole PNG or JPEG image ({cause})");
    let decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder().map_err(damaged)?;
    let ((width, height), is_deep) = (decoder.dimensions(), decoder.color_type().bytes_per_pixel() > 4);
    let (pixels, most) = (u64::from(width) * u64::from(height), IMAGE_PIXELS >> u8::from(is_deep));
    require!(pixels <= most, "at {width}x{height}, it has more than {most} pixels");
    require!(pixels > 0, "it has no pixels");
    allowance.spend(4 * pixels as usize)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

/// Shrinks an image that is larger than a texture may be.
pub fn fit(image: RgbaImage) -> RgbaImage {
    match image.dimensions() {
        (..=MAX_TEXTURE_SIDE, ..=MAX_TEXTURE_SIDE) => image,
        (width, height) => imageops::thumbnail(&image, width.min(MAX_TEXTURE_SIDE), height.min(MAX_TEXTURE_SIDE)),
    }
}

/// Lays images over each other, the last on top, each stretched to the greatest size and multiplied by a colour.
/// The colours are linear, with alpha multiplied in.
pub fn composite(layers: &[(RgbaImage, Vec4)]) -> RgbaImage {
    let greatest = |side: fn(&RgbaImage) -> u32| layers.iter().map(|(image, _)| side(image)).max().unwrap_or(1);
    let (width, height) = (greatest(RgbaImage::width), greatest(RgbaImage::height));
    RgbaImage::from_fn(width, height, |x, y| {
        let texel = |image: &RgbaImage| image[(x * image.width() / width, y * image.height() / height)].0;
        let lights = layers.iter().map(|(image, tint)| colour::premultiply(texel(image)) * tint);
        Rgba(colour::unpremultiply(lights.fold(Vec4::ZERO, |below, above| above + below * (1.0 - above.w))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tinted_overlay_covers_a_smaller_base_where_it_is_opaque() {
        let base = RgbaImage::from_fn(2, 1, |x, _| Rgba([10 + x as u8, 20, 30, 255]));
        let overlay = RgbaImage::from_fn(4, 1, |x, _| Rgba([255, 255, 255, if x == 1 { 255 } else { 0 }]));
        let image = composite(&[(base, Vec4::ONE), (overlay, colour::premultiply([90, 200, 40, 255]))]);
        let expected = [[10, 20, 30, 255], [90, 200, 40, 255], [11, 20, 30, 255], [11, 20, 30, 255]];
        assert_eq!(image.as_raw(), expected.as_flattened());
    }

    #[test]
    fn an_oversized_image_shrinks() {
        let image = fit(RgbaImage::new(MAX_TEXTURE_SIDE * 2, 3));
        assert_eq!(image.dimensions(), (MAX_TEXTURE_SIDE, 3));
    }
}
