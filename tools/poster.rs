//! Encodes a picture from strips as they come, without ever holding all of it.

use std::cell::RefCell;
use std::io::{self, Write};

use anyhow::{Error, Result};
use ashvox::glam::UVec2;
use ashvox::image::codecs::jpeg::JpegEncoder;
use ashvox::image::{GenericImageView, Rgba, RgbaImage};

use crate::shared::picture::{Format, JPEG_QUALITY, png_encoder};

/// Whether [`write`] takes a format. The encoders of the others need a whole picture.
pub fn can_write(format: Format) -> bool {
    matches!(format, Format::Png | Format::Apng | Format::Jpeg)
}

/// `next` gives the strips from the top. All but the last have a multiple of eight rows.
pub fn write(format: Format, size: UVec2, mut next: impl FnMut() -> Result<RgbaImage>, out: impl Write) -> Result<()> {
    if format == Format::Jpeg {
        let picture = Pulled { size, latest: RefCell::new((next, 0, RgbaImage::default())), failure: None.into() };
        let out = UntilFailure { out, failure: &picture.failure };
        let encoded = JpegEncoder::new_with_quality(out, JPEG_QUALITY).encode_image(&picture);
        return picture.failure.take().map_or_else(|| Ok(encoded?), Err);
    }
    let mut writer = png_encoder(out, size)?.write_header()?;
    let (mut rows, mut left) = (writer.stream_writer_with_size(1 << 16)?, size.y);
    while left > 0 {
        let strip = next()?;
        rows.write_all(&strip)?;
        left -= strip.height();
    }
    rows.finish()?;
    Ok(writer.finish()?)
}

/// A picture for the JPEG encoder, which asks for its pixels eight rows at a time and cannot be told of a failure.
struct Pulled<Next> {
    size: UVec2,
    /// What makes the strips, the first row of the latest, and that strip.
    latest: RefCell<(Next, u32, RgbaImage)>,
    failure: RefCell<Option<Error>>,
}

impl<Next: FnMut() -> Result<RgbaImage>> GenericImageView for Pulled<Next> {
    type Pixel = Rgba<u8>;

    fn dimensions(&self) -> (u32, u32) {
        self.size.into()
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgba<u8> {
        let (next, top, strip) = &mut *self.latest.borrow_mut();
        if y >= *top + strip.height() && self.failure.borrow().is_none() {
            *top += strip.height();
            *strip = next().map_err(|error| self.failure.replace(Some(error))).unwrap_or_default();
        }
        strip.get_pixel_checked(x, y - *top).copied().unwrap_or(Rgba([0; 4]))
    }
}

/// Stops an encoder at its next write, once there is a failure.
struct UntilFailure<'a, W> {
    out: W,
    failure: &'a RefCell<Option<Error>>,
}

impl<W: Write> Write for UntilFailure<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.borrow().is_some() { Err(io::ErrorKind::Other.into()) } else { self.out.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;
    use ashvox::image::{self, imageops};

    use super::*;

    #[test]
    fn strips_give_the_pixels_of_the_whole_and_a_failure_comes_through() {
        let mut random = fastrand::Rng::with_seed(16);
        let whole = RgbaImage::from_fn(37, 43, |_, _| Rgba([(); 4].map(|()| random.u8(..))));
        for format in [Format::Png, Format::Jpeg] {
            let encode = |count| {
                let mut strips = (0..count).map(|row| imageops::crop_imm(&whole, 0, 16 * row, 37, 16).to_image());
                let mut bytes = Vec::new();
                write(format, UVec2::new(37, 43), || strips.next().context("no more"), &mut bytes).map(|()| bytes)
            };
            let decoded = |bytes: Vec<u8>| image::load_from_memory(&bytes).unwrap();
            assert!(decoded(encode(3).unwrap()) == decoded(format.encode(&whole).unwrap()));
            assert_eq!(encode(2).unwrap_err().to_string(), "no more");
        }
    }
}
