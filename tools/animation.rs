//! Writes a sequence as one file that loops for ever.

use std::io::{Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use ashvox::glam::UVec2;

use crate::drawing::Drawing;
use crate::shared::picture::{Format, gif_frame, png_encoder};

/// Viewers slow a GIF down if its frames last under two hundredths of a second.
pub const FASTEST_GIF: f64 = 50.0;

pub fn write(format: Format, fps: f64, drawing: Drawing, out: impl Write + Seek) -> Result<()> {
    match format {
        Format::Gif => gif(fps, drawing, out),
        Format::Webp => webp(fps, drawing, out),
        Format::Png | Format::Apng => png(fps, drawing, out),
        Format::Jpeg => unreachable!("a JPEG is refused before anything is drawn"),
    }
}

/// How many ticks of a clock a frame lasts, so that rounding does not add up.
fn ticks(number: usize, fps: f64, per_second: f64) -> u32 {
    let [start, end] = [number, number + 1].map(|number| (number as f64 * per_second / fps).round());
    (end - start) as u32
}

fn png(fps: f64, drawing: Drawing, out: impl Write) -> Result<()> {
    let mut encoder = png_encoder(out, drawing.tiling.picture)?;
    encoder.set_animated(drawing.frames().try_into()?, 0)?;
    encoder.set_frame_delay(100, (100.0 * fps).round() as u16)?;
    let mut writer = encoder.write_header()?;
    drawing.encode_each(|_, capture| Ok(capture.picture), |picture| Ok(writer.write_image_data(&picture)?))?;
    Ok(writer.finish()?)
}

fn gif(fps: f64, drawing: Drawing, out: impl Write) -> Result<()> {
    let size = drawing.tiling.picture.as_u16vec2();
    let mut encoder = gif::Encoder::new(out, size.x, size.y, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let encode = |number, capture: ashvox::Capture| {
        // Otherwise a frame would show through the clear pixels of the next.
        let (dispose, delay) = (gif::DisposalMethod::Background, ticks(number, fps, 100.0) as u16);
        let mut frame = gif::Frame { dispose, delay, ..gif_frame(capture.picture) };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    drawing.encode_each(encode, |frame| Ok(encoder.write_lzw_pre_encoded_frame(&frame)?))?;
    encoder.into_inner()?;
    Ok(())
}

/// The encoder makes only stills, so this puts them into the chunks of WebP's extended container.
fn webp(fps: f64, drawing: Drawing, mut out: impl Write + Seek) -> Result<()> {
    /// `RIFF`, a length and `WEBP`.
    const HEADER: &[u8; 12] = b"RIFF\0\0\0\0WEBP";
    const HAS_ALPHA_AND_ANIMATION: u8 = 0x12;
    const REPLACES_THE_FRAME_BEFORE: u8 = 0x02;
    let three_bytes = |number: u32| number.to_le_bytes()[..3].to_vec();
    // Each of these has an even length, and so needs no padding.
    let chunk =
        |name: &[u8; 4], content: Vec<u8>| [&name[..], &(content.len() as u32).to_le_bytes(), &content].concat();
    let size = (drawing.tiling.picture - UVec2::ONE).to_array().map(three_bytes).concat();

    out.write_all(HEADER)?;
    out.write_all(&chunk(b"VP8X", [&[HAS_ALPHA_AND_ANIMATION, 0, 0, 0], &size[..]].concat()))?;
    // A clear background, and no end to the loops.
    out.write_all(&chunk(b"ANIM", vec![0; 6]))?;
    let encode = |number, capture: ashvox::Capture| {
        let (still, duration) = (Format::Webp.encode(&capture.picture)?, three_bytes(ticks(number, fps, 1000.0)));
        let (corner, pixels) = ([0; 6], &still[HEADER.len()..]);
        Ok(chunk(b"ANMF", [&corner, &size[..], &duration, &[REPLACES_THE_FRAME_BEFORE], pixels].concat()))
    };
    let mut length = out.stream_position()? as u32 - 8;
    drawing.encode_each(encode, |frame| {
        length = length.checked_add(frame.len() as u32).context("a .webp holds at most 4 GiB: take fewer frames")?;
        Ok(out.write_all(&frame)?)
    })?;
    out.seek(SeekFrom::Start(4))?;
    Ok(out.write_all(&length.to_le_bytes())?)
}
