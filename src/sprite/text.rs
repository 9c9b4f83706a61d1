//! Text, as a sprite for each glyph.

use std::fmt;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use rustc_hash::FxHashMap;

use super::batcher::Batcher;
use super::item::Sprite;
use crate::atlas::{Atlases, ImageId, Placement};
use crate::error::{Error, Result, ensure};

const MAX_SIZE: f32 = 1024.0;

/// A string, and how it is shown. The fields are as those of a [`Sprite`], for the whole block of lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text<'a> {
    /// Lines end at `\n`, and are set from the left.
    pub string: &'a str,
    /// Where its anchor is.
    pub position: Vec3,
    /// From (0, 0) at its top left to (1, 1) at its bottom right.
    pub anchor: Vec2,
    /// The layer's units for each pixel of the font.
    pub scale: f32,
    /// Radians, clockwise.
    pub rotation: f32,
    /// The key of every glyph.
    pub depth_key: u32,
    /// An sRGB colour with alpha.
    pub tint: [u8; 4],
}

impl<'a> Text<'a> {
    /// White text with its top left at a point. On whole pixels of the screen it is crisp.
    pub fn new(string: &'a str, position: impl Into<Vec2>) -> Self {
        let position = position.into().extend(0.0);
        Self { string, position, anchor: Vec2::ZERO, scale: 1.0, rotation: 0.0, depth_key: 0, tint: [255; 4] }
    }
}

/// A typeface at one size. Each glyph becomes an image when it is first shown. Pairs are kerned, but there is no
/// shaping, so scripts that join or run from the right need another library.
pub struct Font {
    face: fontdue::Font,
    size: f32,
    ascent: f32,
    line_height: f32,
    placement: Placement,
    images: FxHashMap<u16, ImageId>,
}

impl Font {
    /// The built-in monospaced font, Hack, at so many pixels to the em.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the size is from 1 to 1,024.
    pub fn built_in(size: f32) -> Result<Self> {
        Self::from_bytes(epaint_default_fonts::HACK_REGULAR, size)
    }

    /// A TrueType or OpenType font, at 1 to 1,024 pixels to the em.
    ///
    /// # Errors
    /// [`Error::Invalid`] for another size, or if the bytes are no such font.
    pub fn from_bytes(bytes: &[u8], size: f32) -> Result<Self> {
        ensure!((1.0..=MAX_SIZE).contains(&size), Invalid, "a font's size is 1 to {MAX_SIZE} pixels, not {size}");
        let unusable = |cause| Error::Invalid(format!("the font cannot be used: {cause}"));
        let settings = fontdue::FontSettings { scale: size, load_substitutions: false, ..Default::default() };
        let face = fontdue::Font::from_bytes(bytes, settings).map_err(unusable)?;
        let line = face.horizontal_line_metrics(size).ok_or_else(|| unusable("it has no horizontal metrics"))?;
        let (ascent, line_height) = (line.ascent.round(), line.new_line_size.ceil());
        Ok(Self { face, size, ascent, line_height, placement: Placement::Automatic, images: FxHashMap::default() })
    }

    /// Puts the glyphs to come elsewhere than on the automatic atlas, so that they can be freed with a named one.
    #[must_use]
    pub fn with_placement(self, placement: impl Into<Placement>) -> Self {
        Self { placement: placement.into(), ..self }
    }

    /// The distance from one line to the next, in pixels.
    pub fn line_height(&self) -> f32 {
        self.line_height
    }

    /// The width and height of a string, in pixels.
    pub fn measure(&self, string: &str) -> Vec2 {
        let ends = glyphs(&self.face, self.size, string).map(|glyph| glyph.pen + glyph.metrics.advance_width);
        Vec2::new(ends.fold(0.0, f32::max).ceil(), string.lines().count() as f32 * self.line_height)
    }

    /// Declares a sprite for each glyph of a text. Only a glyph that is new to the atlases allocates.
    ///
    /// # Errors
    /// Those of [`Atlases::add_to`] and [`Batcher::add`].
    pub fn add_text(&mut self, atlases: &mut Atlases, batcher: &mut Batcher, text: Text) -> Result<()> {
        let Text { string, position, anchor, scale, rotation, depth_key, tint } = text;
        let origin = if anchor == Vec2::ZERO { anchor } else { (anchor * self.measure(string)).round() };
        for Glyph { index, metrics, pen, line } in glyphs(&self.face, self.size, string) {
            let (width, height) = (metrics.width as u32, metrics.height as u32);
            if width == 0 || height == 0 {
                continue;
            }
            let image = match self.images.get(&index) {
                Some(&image) if atlases.contains(image) => image,
                _ => {
                    ensure!(width.max(height) as f32 <= 4.0 * MAX_SIZE, Limit, "a glyph is {width}x{height} pixels");
                    let (_, coverage) = self.face.rasterize_indexed(index, self.size);
                    let texel = |x, y| Rgba([255, 255, 255, coverage[(y * width + x) as usize]]);
                    let image = atlases.add_to(self.placement, RgbaImage::from_fn(width, height, texel))?;
                    self.images.insert(index, image);
                    image
                }
            };
            let (size, baseline) = (image.size().as_vec2(), line as f32 * self.line_height + self.ascent);
            let corner = Vec2::new(pen.round() + metrics.xmin as f32, baseline - metrics.ymin as f32 - size.y);
            // The glyphs share a position and differ in their anchors, so they keep together in any space.
            let (anchor, scale) = ((origin - corner) / size, size * scale);
            batcher.add(Sprite {
                position,
                anchor,
                scale,
                rotation,
                depth_key,
                tint,
                ..Sprite::new(image, [0.0; 2])
            })?;
        }
        Ok(())
    }

    /// Frees the images of its glyphs, which come back if they are shown again.
    pub fn free_glyphs(&mut self, atlases: &mut Atlases) {
        for (_, image) in self.images.drain() {
            // It may have gone with its atlas already.
            let _ = atlases.free(image);
        }
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Font").field("name", &self.face.name()).field("size", &self.size).finish()
    }
}

struct Glyph {
    index: u16,
    metrics: fontdue::Metrics,
    /// How far along its line it begins.
    pen: f32,
    line: usize,
}

fn glyphs(face: &fontdue::Font, size: f32, string: &str) -> impl Iterator<Item = Glyph> {
    string.lines().enumerate().flat_map(move |(line, characters)| {
        let (mut end, mut previous) = (0.0, None);
        characters.chars().map(move |character| {
            let index = face.lookup_glyph_index(if character.is_control() { ' ' } else { character });
            let kerning = previous.replace(index).and_then(|left| face.horizontal_kern_indexed(left, index, size));
            let (metrics, pen) = (face.metrics_indexed(index, size), end + kerning.unwrap_or(0.0));
            end = pen + metrics.advance_width;
            Glyph { index, metrics, pen, line }
        })
    })
}
