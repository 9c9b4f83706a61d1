//! Decoding, tinting and layering images.

use std::borrow::Cow;
use std::io::Cursor;

use glam::{Vec2, Vec3, Vec4};
use image::{DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage, imageops};

use super::allowance::Allowance;
use super::error::{Outcome, require};
use super::limits::IMAGE_PIXELS;
use crate::atlas::MAX_TEXTURE_SIDE;
use crate::colour;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A PNG, JPEG or WebP of any colour type.
pub fn decode(bytes: &[u8], allowance: &Allowance) -> Outcome<RgbaImage> {
    let damaged = |cause| format!("it is not a whole PNG or JPEG image ({cause})");
    let bytes = bytes.strip_prefix(PNG_SIGNATURE).map_or(Cow::Borrowed(bytes), |chunks| bare_png(chunks).into());
    let decoder = ImageReader::new(Cursor::new(&*bytes)).with_guessed_format()?.into_decoder().map_err(damaged)?;
    let ((width, height), is_deep) = (decoder.dimensions(), decoder.color_type().bytes_per_pixel() > 4);
    let (pixels, most) = (u64::from(width) * u64::from(height), IMAGE_PIXELS >> u8::from(is_deep));
    require!(pixels <= most, "at {width}x{height}, it has more than {most} pixels");
    require!(pixels > 0, "it has no pixels");
    allowance.spend(4 * pixels as usize)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

/// A PNG of only the chunks that hold pixels, with right checksums. The game reads no others and checks none, and
/// tools that shrink or protect packs rely on that.
fn bare_png(mut chunks: &[u8]) -> Vec<u8> {
    let (mut header, mut palette, mut alphas, mut data) = (&[][..], &[][..], &[][..], Vec::new());
    while let Some((&[a, b, c, d, ref kind @ ..], rest)) = chunks.split_first_chunk::<8>() {
        let (content, rest) = rest.split_at(rest.len().min(u32::from_be_bytes([a, b, c, d]) as usize));
        match kind {
            b"IHDR" => header = content,
            b"PLTE" => palette = content.as_chunks::<3>().0.as_flattened(),
            b"tRNS" => alphas = content,
            b"IDAT" => data.extend(content),
            b"IEND" => break,
            _ => {}
        }
        chunks = rest.get(4..).unwrap_or_default();
    }
    // It stands in for the stream's own checksum, if that was left off.
    data.extend([0; 4]);
    let mut png = PNG_SIGNATURE.to_vec();
    for (kind, content) in [(b"IHDR", header), (b"PLTE", palette), (b"tRNS", alphas), (b"IDAT", &data), (b"IEND", &[])]
    {
        if !content.is_empty() || kind == b"IEND" {
            let mut checksum = flate2::Crc::new();
            [&kind[..], content].iter().for_each(|bytes| checksum.update(bytes));
            for bytes in [&(content.len() as u32).to_be_bytes(), kind, content, &checksum.sum().to_be_bytes()] {
                png.extend_from_slice(bytes);
            }
        }
    }
    png
}

/// The texel that, blended in linear light, looks most like this one blended in sRGB.
///
/// What comes out in linear light is a straight line of the background, with one slope for all channels. It is fitted
/// by least squares over dark to white backgrounds, each weighted as sRGB weighs its errors.
pub fn for_linear_blending([r, g, b, alpha]: [u8; 4]) -> [u8; 4] {
    const BACKGROUNDS: [u32; 5] = [51, 102, 153, 204, 255];
    let channels = [r, g, b].map(|channel| {
        let samples = BACKGROUNDS.map(|behind| {
            let blend = (u32::from(channel) * u32::from(alpha) + behind * u32::from(255 - alpha) + 127) / 255;
            let point = Vec2::new(colour::to_linear(behind as u8), colour::to_linear(blend as u8));
            (point, (point.y + 0.01).recip())
        });
        let total: f32 = samples.iter().map(|(_, weight)| weight).sum();
        let mean = samples.iter().map(|&(point, weight)| point * weight).sum::<Vec2>() / total;
        (mean, samples.iter().map(|&(point, weight)| (point - mean) * (point.x - mean.x) * weight).sum::<Vec2>())
    });
    let moments: Vec2 = channels.iter().map(|(_, moments)| moments).sum();
    // It stays translucent.
    let through = (moments.y / moments.x).clamp(1.0 / 255.0, 254.0 / 255.0);
    let own = Vec3::from(channels.map(|(mean, _)| (mean.y - through * mean.x).clamp(0.0, 1.0 - through)));
    colour::unpremultiply(own.extend(1.0 - through))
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
