//! The formats that pictures are written in.

use anyhow::Result;
use ashvox::image::codecs::jpeg::JpegEncoder;
use ashvox::image::{self, ImageFormat, RgbaImage};

const JPEG_QUALITY: u8 = 92;
/// The text chunk that tells our PNG files from other programs'.
const SIGNATURE: [&str; 2] = ["Software", "ashvox"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Jpeg,
}

impl Format {
    pub fn of_extension(extension: &std::ffi::OsStr) -> Option<Self> {
        match ImageFormat::from_extension(extension)? {
            ImageFormat::Png => Some(Self::Png),
            ImageFormat::Jpeg => Some(Self::Jpeg),
            _ => None,
        }
    }

    pub fn encode(self, picture: &RgbaImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Jpeg => JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture)?,
            Self::Png => {
                let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_compression(png::Compression::Fast);
                encoder.set_filter(png::Filter::Adaptive);
                encoder.add_text_chunk(SIGNATURE[0].into(), SIGNATURE[1].into())?;
                let mut writer = encoder.write_header()?;
                writer.write_image_data(picture)?;
                writer.finish()?;
            }
        }
        Ok(bytes)
    }
}

/// Whether a file that starts with these bytes is a picture.
pub fn is_picture(start: &[u8]) -> bool {
    // Other formats have magic numbers so short that text can begin with them.
    matches!(image::guess_format(start), Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP))
}

/// Whether a file that starts with these bytes is a PNG that we wrote.
#[allow(dead_code, reason = "the demo writes no sequences")]
pub fn is_ours(start: &[u8]) -> bool {
    let is_signature = |text: &png::text_metadata::TEXtChunk| [&*text.keyword, &*text.text] == SIGNATURE;
    let reader = png::Decoder::new(std::io::Cursor::new(start)).read_info();
    reader.is_ok_and(|reader| reader.info().uncompressed_latin1_text.iter().any(is_signature))
}
