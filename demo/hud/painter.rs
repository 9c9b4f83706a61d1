//! Rectangles, images and text on the screen, each over those before it.

use anyhow::Result;
use ashvox::atlas::{Atlases, ImageId};
use ashvox::glam::{UVec2, Vec2};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Font, Layer, Sprite, Text};

pub const WHITE: [u8; 4] = [255; 4];
pub const SHADE: [u8; 4] = [10, 14, 22, 215];

const FONT_SIZE: f32 = 14.0;
const PADDING: Vec2 = Vec2::new(8.0, 5.0);
/// A unit is one pixel more for each so many rows of the window.
const ROWS_PER_ZOOM: u32 = 700;

/// Its lengths are in units of a whole number of pixels, so that all stays crisp on a dense display.
pub struct Painter {
    pub atlases: Atlases,
    /// A white texel, for tinting.
    blank: ImageId,
    batcher: Batcher,
    font: Font,
    zoom: f32,
}

impl Painter {
    pub fn new() -> Result<Self> {
        let mut atlases = Atlases::new();
        let blank = atlases.add(RgbaImage::from_pixel(1, 1, Rgba(WHITE)))?;
        Ok(Self { atlases, blank, batcher: Batcher::new(4096)?, font: Font::built_in(FONT_SIZE)?, zoom: 1.0 })
    }

    /// Starts a frame for a window of so many pixels, and returns its size in units.
    pub fn begin(&mut self, pixels: UVec2) -> Result<Vec2> {
        let zoom = (pixels.y / ROWS_PER_ZOOM).max(1) as f32;
        if zoom != self.zoom {
            self.font.free_glyphs(&mut self.atlases);
            (self.font, self.zoom) = (Font::built_in(FONT_SIZE * zoom)?, zoom);
        }
        self.batcher.begin();
        Ok(pixels.as_vec2() / zoom)
    }

    pub fn rectangle(&mut self, centre: Vec2, size: Vec2, tint: [u8; 4]) -> Result<()> {
        self.add(self.blank, centre, size, tint)
    }

    /// The white border of a square.
    pub fn frame(&mut self, centre: Vec2, side: f32) -> Result<()> {
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().try_for_each(|out| {
            self.rectangle(centre + out * (side / 2.0 + 1.0), out.perp().abs() * (side + 2.0) + 2.0, WHITE)
        })
    }

    pub fn image(&mut self, centre: Vec2, image: ImageId) -> Result<()> {
        self.add(image, centre, image.size().as_vec2(), WHITE)
    }

    /// Text on a dark panel. The anchor runs from (0, 0) at the panel's top left to (1, 1).
    pub fn label(&mut self, string: &str, position: Vec2, anchor: Vec2) -> Result<()> {
        let size = self.font.measure(string) / self.zoom + 2.0 * PADDING;
        let corner = position - anchor * size;
        self.rectangle(corner + size / 2.0, size, SHADE)?;
        let text = Text::new(string, ((corner + PADDING) * self.zoom).round());
        Ok(self.font.add_text(&mut self.atlases, &mut self.batcher, text)?)
    }

    pub fn finish(&mut self) -> Result<(&Atlases, Layer<'_>)> {
        Ok((&self.atlases, Layer::screen(self.batcher.build()?)))
    }

    fn add(&mut self, image: ImageId, centre: Vec2, size: Vec2, tint: [u8; 4]) -> Result<()> {
        let corner = ((centre - size / 2.0) * self.zoom).round();
        self.batcher.add(Sprite { anchor: Vec2::ZERO, scale: size * self.zoom, tint, ..Sprite::new(image, corner) })?;
        Ok(())
    }
}
