//! The boards of signs, for assets that have no models of them, and the text on any sign.

use glam::{Affine3A, Vec3};

use super::cuboid::{WHOLE, cuboid, panel, surface};
use super::font::{HEIGHT, MARGIN};
use super::{Furnisher, scale, shift, stance, together, turn};
use crate::geom::Face;
use crate::import::error::Outcome;
use crate::import::furnishings::data::SignText;
use crate::import::furnishings::dye::Dye;
use crate::import::furnishings::text;
use crate::model::{Model, Surface};
use crate::registry::{Block, BlockState};

/// The outline of black text that glows.
const CREAM: [u8; 3] = [0xf0, 0xeb, 0xcc];

/// The middle of the board, with +z towards its front.
fn board(state: BlockState) -> Affine3A {
    stance(state)
        * match state.name {
            name if name.ends_with("hanging_sign") => shift(0.0, 5.0 / 16.0, 0.0),
            name if name.ends_with("wall_sign") => shift(0.0, 25.0 / 48.0, -7.0 / 16.0),
            _ => shift(0.0, 40.0 / 48.0, 0.0),
        }
}

impl Furnisher<'_> {
    pub(super) fn sign(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let kind = state.name.trim_end_matches("sign");
        let is_on_wall = kind.trim_end_matches("hanging_").ends_with("wall_");
        let wood = kind.trim_end_matches("hanging_").trim_end_matches("wall_").trim_end_matches('_');
        if !kind.ends_with("hanging_") {
            let parts = [cuboid([0, 0], [-12, -6, -1], [24, 12, 2]), cuboid([0, 14], [-1, 6, -1], [2, 14, 2])];
            let id = format!("entity/signs/{}", if wood.is_empty() { "oak" } else { wood });
            let motion = board(state) * scale(2.0 / 3.0, -2.0 / 3.0, -2.0 / 3.0);
            return self.carve(&[&id, "entity/sign"], 64, &parts[..if is_on_wall { 1 } else { 2 }], motion);
        }
        let mut parts = vec![cuboid([0, 12], [-7, -5, -1], [14, 10, 2])];
        parts.extend(is_on_wall.then(|| cuboid([0, 0], [-8, -11, -2], [16, 2, 4])));
        if state.property("attached") == Some("true") {
            parts.push(cuboid([14, 6], [-6, -11, 0], [12, 6, 0]).backed());
        } else {
            let link =
                |u, angle| cuboid([u, 6], [0, -11, 0], [3, 6, 0]).backed().at(-1.5, 0.0, 0.0).turned(0.0, angle, 0.0);
            parts.extend(
                [-5.0, 5.0].into_iter().flat_map(|x| [link(0, -45.0), link(6, 45.0)].map(|link| link.at(x, 0.0, 0.0))),
            );
        }
        self.carve(&[&format!("entity/signs/hanging/{wood}")], 64, &parts, board(state) * scale(1.0, -1.0, -1.0))
    }

    /// The front, then the back.
    pub(super) fn sign_text(&mut self, state: BlockState, sides: [&SignText; 2]) -> Outcome<Option<Block>> {
        let Some(font) = self.font()? else { return Ok(None) };
        // The font's unit and the text's distance from the middle in blocks, then a line's height and width in units.
        let (unit, lift, pitch, room) =
            if state.name.ends_with("hanging_sign") { (0.9 / 64.0, 0.073, 9, 60) } else { (1.0 / 96.0, 0.047, 10, 90) };
        let mut lines = Vec::new();
        for (side, yaw) in sides.into_iter().zip([0.0, 180.0]) {
            let (bright, dark) = (side.color.ink(), side.color.ink().map(|channel| (f32::from(channel) * 0.4) as u8));
            let outline = side.has_glowing_text.then_some(if side.color == Dye::BLACK { CREAM } else { dark });
            let colour = if side.has_glowing_text { bright } else { dark };
            for (row, message) in (-2..2).zip(&side.messages) {
                let mut line = text::line(message);
                font.fit(&mut line, room);
                if line.iter().all(|letter| letter.0 == ' ') {
                    continue;
                }
                let key = format!("text {message} {room} {colour:?} {outline:?}");
                let sheet = self.painted(key, |_| Ok(Some(font.draw(&line, colour, outline))))?;
                let (reach, top) = (font.width(&line) as f32 / 2.0 + MARGIN.x as f32, (MARGIN.y - row * pitch) as f32);
                // The margins of rows overlap, and so each row has a plane of its own.
                let depth = (lift + (row + 2) as f32 / 1024.0) / unit;
                let corners = [Vec3::new(-reach, top - HEIGHT as f32, depth), Vec3::new(reach, top, depth)];
                let quad =
                    panel(Face::South, corners, WHOLE, board(state) * turn(0.0, yaw, 0.0) * scale(unit, unit, unit));
                lines.push(self.dress(
                    Model::new().quad(quad, Surface { shaded: false, glows: side.has_glowing_text, ..surface() }),
                    sheet,
                ));
            }
        }
        Ok(together(lines))
    }
}
