//! The packs' default font, and lines of text drawn in it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{IVec2, UVec2};
use image::{Rgba, RgbaImage};
use serde_json::Value;

use super::Furnisher;
use crate::import::error::Outcome;
use crate::import::furnishings::text::{Line, Style};

/// Fonts that are read for the default one.
const MOST_FILES: usize = 32;
/// The most texels to a unit of the font that a line is drawn with.
const FINEST: i32 = 4;
/// The room around a line's own 8 units, for accents, tails, slants and outlines.
pub const MARGIN: IVec2 = IVec2::new(2, 4);
pub const HEIGHT: i32 = 8 + 2 * MARGIN.y;

/// Lengths are in the font's units, of which a line's capitals take 7.
#[derive(Clone)]
struct Glyph {
    /// With the corner and the size of the glyph's cell.
    sheet: Option<(Arc<RgbaImage>, UVec2, UVec2)>,
    top: i32,
    height: i32,
    advance: i32,
}

pub struct Font {
    glyphs: HashMap<char, Glyph>,
    /// For a letter that it lacks: a box, as in the game.
    missing: Glyph,
}

impl Furnisher<'_> {
    /// `None` if the packs have no font.
    pub(super) fn font(&mut self) -> Outcome<Option<Arc<Font>>> {
        if self.0.workshop().font.is_none() {
            let mut glyphs = HashMap::new();
            self.read_font("default", &mut glyphs, &mut 0)?;
            let frame = RgbaImage::from_fn(5, 8, |x, y| Rgba([if x % 4 == 0 || y % 7 == 0 { 255 } else { 0 }; 4]));
            let missing =
                Glyph { sheet: Some((frame.into(), UVec2::ZERO, UVec2::new(5, 8))), top: 0, height: 8, advance: 6 };
            self.0.workshop().font = Some(Font { glyphs, missing }.into());
        }
        Ok(self.0.workshop().font.clone().filter(|font| !font.glyphs.is_empty()))
    }

    /// The first provider that has a letter wins.
    fn read_font(&mut self, id: &str, glyphs: &mut HashMap<char, Glyph>, files: &mut usize) -> Outcome<()> {
        *files += 1;
        let documents = if *files <= MOST_FILES { self.0.documents("font", id)? } else { Vec::new() };
        let providers = documents.iter().flat_map(|font| font["providers"].as_array().into_iter().flatten());
        // A filter that asks for an option to be on is for the Unicode or the Japanese font.
        for provider in
            providers.filter(|it| it["filter"].as_object().is_none_or(|all| all.values().all(|on| on == false)))
        {
            match provider["type"].as_str() {
                Some("reference") => self.read_font(provider["id"].as_str().unwrap_or_default(), glyphs, files)?,
                Some("space") => {
                    for (letter, advance) in provider["advances"].as_object().into_iter().flatten() {
                        let advance = advance.as_f64().unwrap_or(0.0).clamp(0.0, 256.0) as i32;
                        letter.chars().for_each(|letter| _ = glyphs.entry(letter).or_insert(Glyph::space(advance)));
                    }
                }
                Some("bitmap") => self.read_bitmap(provider, glyphs)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_bitmap(&mut self, provider: &Value, glyphs: &mut HashMap<char, Glyph>) -> Outcome<()> {
        let file = provider["file"].as_str().unwrap_or_default().trim_end_matches(".png");
        let Some(sheet) = self.0.image(file)?.map(Arc::new) else { return Ok(()) };
        let rows = Vec::from_iter(provider["chars"].as_array().into_iter().flatten().filter_map(Value::as_str));
        let grid = UVec2::new(rows.iter().map(|row| row.chars().count()).max().unwrap_or(0) as u32, rows.len() as u32);
        let Some(cell) = UVec2::from(sheet.dimensions()).checked_div(grid).filter(|cell| cell.min_element() > 0) else {
            return Ok(());
        };
        let number = |key: &str| provider[key].as_i64().map(|number| number.clamp(-256, 256) as i32);
        let (height, top) = (number("height").unwrap_or(8).max(1), 7 - number("ascent").unwrap_or(7));
        for (y, row) in (0..).zip(rows) {
            for (x, letter) in (0..).zip(row.chars()).filter(|(_, letter)| !matches!(letter, '\0' | ' ')) {
                let corner = UVec2::new(x, y) * cell;
                let has_ink = |x: &u32| (0..cell.y).any(|y| sheet[(corner.x + x, corner.y + y)][3] > 0);
                let width = (0..cell.x).rfind(has_ink).map_or(0, |last| last + 1);
                let advance = (width as f32 * height as f32 / cell.y as f32).round().min(256.0) as i32 + 1;
                glyphs.entry(letter).or_insert(Glyph {
                    sheet: Some((sheet.clone(), corner, cell)),
                    top,
                    height,
                    advance,
                });
            }
        }
        // Before 1.19 the game's code gave the space its width.
        glyphs.entry(' ').or_insert(Glyph::space(4));
        Ok(())
    }
}

impl Glyph {
    fn space(advance: i32) -> Self {
        Self { sheet: None, top: 0, height: 8, advance }
    }

    /// The texel at a point from the pen, in units of which the font's has `fineness`.
    fn ink(&self, point: IVec2, fineness: i32) -> Option<[u8; 4]> {
        let (sheet, corner, cell) = self.sheet.as_ref()?;
        let point = UVec2::try_from(point - IVec2::Y * self.top * fineness).ok()?;
        let texel = point * cell.y / (self.height * fineness) as u32;
        texel.cmplt(*cell).all().then(|| sheet[(corner + texel).into()].0).filter(|texel| texel[3] > 25)
    }
}

impl Font {
    fn glyph(&self, letter: char) -> &Glyph {
        self.glyphs.get(&letter).unwrap_or(&self.missing)
    }

    fn advance(&self, &(letter, style): &(char, Style)) -> i32 {
        self.glyph(letter).advance + i32::from(style.flags[0])
    }

    pub fn width(&self, line: &[(char, Style)]) -> i32 {
        line.iter().map(|letter| self.advance(letter)).sum()
    }

    /// Keeps what would be the first row if the line were wrapped between words.
    pub fn fit(&self, line: &mut Line, room: i32) {
        line.truncate(line.iter().position(|letter| letter.0 == '\n').unwrap_or(line.len()));
        let mut width = 0;
        let is_past = |letter| {
            width += self.advance(letter);
            width > room
        };
        if let Some(past) = line.iter().position(is_past) {
            line.truncate(line[..=past].iter().rposition(|letter| letter.0 == ' ').unwrap_or(past));
        }
    }

    /// A line with its [`MARGIN`].
    pub fn draw(&self, line: &[(char, Style)], colour: [u8; 3], outline: Option<[u8; 3]>) -> RgbaImage {
        let fineness = |glyph: &Glyph| glyph.sheet.as_ref().map_or(1, |(.., cell)| cell.y as i32 / glyph.height);
        let fine = line.iter().map(|letter| fineness(self.glyph(letter.0))).fold(1, i32::max).min(FINEST);
        let size = IVec2::new(self.width(line) + 2 * MARGIN.x, HEIGHT) * fine;
        let (mut inked, mut pen) = (Vec::new(), MARGIN);
        for letter @ (character, style) in line {
            let (glyph, advance) = (self.glyph(*character), self.advance(letter));
            let [is_bold, is_struck, is_underlined, is_italic] = style.flags;
            for y in -MARGIN.y * fine..(HEIGHT - MARGIN.y) * fine {
                let slant = if is_italic { (6 * fine - y).div_euclid(4) - fine / 2 } else { 0 };
                let is_ruled = (is_struck && y.div_euclid(fine) == 3) || (is_underlined && y.div_euclid(fine) == 8);
                for x in -fine..(advance + 1) * fine {
                    let ink = |back| glyph.ink(IVec2::new(x - slant - back, y), fine);
                    let rule = (is_ruled && x < advance * fine).then_some([255; 4]);
                    let texel = rule.or_else(|| ink(0)).or_else(|| ink(fine).filter(|_| is_bold));
                    inked.extend(texel.map(|texel| {
                        (pen * fine + IVec2::new(x, y), super::tinted(texel, style.colour.unwrap_or(colour)))
                    }));
                }
            }
            pen.x += advance;
        }
        let mut image = RgbaImage::new(size.x as u32, size.y as u32);
        let around = (0..9).map(|index| (IVec2::new(index % 3, index / 3) - 1) * fine);
        let rim = outline.into_iter().flat_map(|[r, g, b]| {
            let around = around.clone();
            inked.iter().flat_map(move |&(point, _)| around.clone().map(move |step| (point + step, [r, g, b, 255])))
        });
        for (point, [r, g, b, _]) in rim.chain(inked.iter().copied()) {
            image
                .get_pixel_mut_checked(point.x as u32, point.y as u32)
                .into_iter()
                .for_each(|texel| texel.0 = [r, g, b, 255]);
        }
        image
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::furnishings::text;

    /// `l` is an upright stroke and `r` the same with an arm, on a sheet of so many texels to a unit.
    fn font(fine: u32) -> Font {
        let is_ink = |x, y| y < 7 && (x % 8 == 0 || (x == 9 && y == 0));
        let sheet = Arc::new(RgbaImage::from_fn(16 * fine, 8 * fine, |x, y| {
            Rgba([255 * u8::from(is_ink(x / fine, y / fine)); 4])
        }));
        let glyph = |index, advance| Glyph {
            sheet: Some((sheet.clone(), UVec2::X * index * 8 * fine, UVec2::splat(8 * fine))),
            ..Glyph::space(advance)
        };
        Font {
            glyphs: [('l', glyph(0, 2)), ('r', glyph(1, 3)), (' ', Glyph::space(4))].into(),
            missing: Glyph::space(6),
        }
    }

    #[test]
    fn letters_follow_one_another_with_their_colours_weights_and_outline() {
        for fine in [1, 2] {
            let row = |json, outline| {
                let image = font(fine).draw(&text::line(json), [1, 0, 0], outline);
                let mark = |x| match image[(x, MARGIN.y as u32 * fine)].0 {
                    [.., 0] => '.',
                    [1, ..] => '#',
                    [2, ..] => 'o',
                    _ => 'c',
                };
                String::from_iter((0..image.width()).step_by(fine as usize).map(mark))
            };
            assert_eq!(row(r#""rl §lr§cl""#, None), "..##.#.....###.c...");
            assert_eq!(row(r#""l l""#, Some([2, 0, 0])), ".o#o...o#o..");
        }
    }

    #[test]
    fn a_long_line_ends_after_its_last_whole_word() {
        for (room, kept) in [(99, 5), (12, 2), (4, 2), (3, 1)] {
            let mut line = text::line(r#""ll rr\nl""#);
            font(1).fit(&mut line, room);
            assert_eq!(line.len(), kept, "{room}");
        }
    }
}
