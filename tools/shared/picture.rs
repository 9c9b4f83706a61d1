//! The formats that pictures are written in.

use std::ffi::OsStr;
use std::io::Write;

use anyhow::{Result, ensure};
use ashvox::glam::UVec2;
use ashvox::image::codecs::jpeg::JpegEncoder;
use ashvox::image::{self, ImageFormat, RgbaImage};
use clap::ValueEnum;

pub const JPEG_QUALITY: u8 = 92;
/// The most pixels a side. Beyond it, single precision cannot tell the parts of a pixel apart.
const MOST_SIDE: u32 = 1 << 18;
/// The same for a picture that is encoded whole, which then takes a gigabyte. It is also WebP's limit.
pub const MOST_WHOLE_SIDE: u32 = 16383;
/// About how many pixels a GIF's palette is chosen from. With far fewer, it misses colours.
const GIF_SAMPLES: usize = 100_000;
/// The text chunk that tells our PNG files from other programs'.
const SIGNATURE: [&str; 2] = ["Software", "ashvox"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Png,
    #[value(name = "jpg", alias = "jpeg")]
    Jpeg,
    Webp,
    Gif,
    Apng,
}

impl Format {
    pub fn of_extension(extension: &OsStr) -> Option<Self> {
        Self::from_str(extension.to_str()?, true).ok()
    }

    pub fn extension(self) -> String {
        self.to_possible_value().expect("no format is skipped").get_name().into()
    }

    /// Whether a sequence in this format is one file, also where frames could follow one another.
    #[allow(dead_code, reason = "the demo writes no sequences")]
    pub fn is_chosen_to_animate(self) -> bool {
        matches!(self, Self::Webp | Self::Gif | Self::Apng)
    }

    pub fn check_size(self, size @ UVec2 { x, y }: UVec2) -> Result<()> {
        let most = match self {
            Self::Png | Self::Apng => MOST_SIDE,
            Self::Jpeg => u16::MAX.into(),
            Self::Webp | Self::Gif => MOST_WHOLE_SIDE,
        };
        let extension = self.extension();
        ensure!(size.max_element() <= most, "the picture is {x}x{y}, and a .{extension} may have {most} pixels a side");
        Ok(())
    }

    pub fn encode(self, picture: &RgbaImage) -> Result<Vec<u8>> {
        let (mut bytes, size @ UVec2 { x: width, y: height }) = (Vec::new(), picture.dimensions().into());
        self.check_size(size)?;
        match self {
            Self::Jpeg => JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture)?,
            Self::Png | Self::Apng => {
                let mut writer = png_encoder(&mut bytes, size)?.write_header()?;
                writer.write_image_data(picture)?;
                writer.finish()?;
            }
            Self::Webp => {
                image_webp::WebPEncoder::new(&mut bytes).encode(picture, width, height, image_webp::ColorType::Rgba8)?
            }
            Self::Gif => {
                let frame = gif_frame(picture.clone());
                gif::Encoder::new(&mut bytes, frame.width, frame.height, &[])?.write_frame(&frame)?;
            }
        }
        Ok(bytes)
    }
}

pub fn png_encoder<W: Write>(out: W, size: UVec2) -> Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    encoder.add_text_chunk(SIGNATURE[0].into(), SIGNATURE[1].into())?;
    Ok(encoder)
}

/// In 256 colours, for a picture of a size that the format allows.
pub fn gif_frame(mut picture: RgbaImage) -> gif::Frame<'static> {
    // A GIF's pixel is either clear or opaque.
    picture.pixels_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.0 = [0; 4]);
    let step = (picture.pixels().len() / GIF_SAMPLES).clamp(1, 30) as i32;
    gif::Frame::from_rgba_speed(picture.width() as u16, picture.height() as u16, &mut picture, step)
}

/// Whether a file that starts with these bytes is a picture.
pub fn is_picture(start: &[u8]) -> bool {
    // Other formats have magic numbers so short that text can begin with them.
    matches!(
        image::guess_format(start),
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Gif)
    )
}

/// Whether a file that starts with these bytes is a PNG that we wrote.
#[allow(dead_code, reason = "the demo writes no sequences")]
pub fn is_ours(start: &[u8]) -> bool {
    let is_signature = |text: &png::text_metadata::TEXtChunk| [&*text.keyword, &*text.text] == SIGNATURE;
    let reader = png::Decoder::new(std::io::Cursor::new(start)).read_info();
    reader.is_ok_and(|reader| reader.info().uncompressed_latin1_text.iter().any(is_signature))
}
