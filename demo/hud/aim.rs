//! The outline of the block under the crosshair, and its cracks.

use anyhow::Result;
use ashvox::atlas::{Atlases, ImageId};
use ashvox::sprite::{Marks, Stroke, UvRect};

use crate::cracks;
use crate::game::Game;

const COLOUR: [u8; 4] = [16, 16, 16, 255];

pub struct AimMarks {
    marks: Marks,
    cracks: Vec<ImageId>,
}

impl AimMarks {
    pub fn new(atlases: &mut Atlases) -> Result<Self> {
        let cracks = (0..cracks::STAGES).map(|stage| atlases.add(cracks::image(stage))).collect::<Result<_, _>>()?;
        Ok(Self { marks: Marks::new(), cracks })
    }

    /// The outline's width is in pixels.
    pub fn compose(&mut self, game: &Game, width: f32) -> Result<&Marks> {
        self.marks.clear();
        let Some(aim) = game.aim() else { return Ok(&self.marks) };
        let (cell, stroke) = (aim.hit.position, Stroke { colour: COLOUR, width });
        if let Some(ship) = game.ship().filter(|_| aim.is_on_ship) {
            self.marks.outline_on_body(&ship.body(), cell.as_dvec3(), ship.world.block_boxes(cell), stroke)?;
        } else {
            self.marks.outline_block(&game.world, cell, stroke)?;
            if let Some(progress) = game.hand.progress() {
                self.marks.decal_on_block(&game.world, cell, self.cracks[cracks::stage(progress)], UvRect::WHOLE)?;
            }
        }
        Ok(&self.marks)
    }
}
