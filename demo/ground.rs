//! The land and the ship, as obstacles.

use ashvox::glam::{BVec3, DVec3, IVec3};
use ashvox::{World, chunk_of};

use crate::ship::Ship;
use crate::solidity::Solidity;

/// Motions that differ by less than this are the same. It is well above the rounding error at any block position.
pub const SLACK: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub world: &'a World,
    pub solidity: &'a Solidity,
    pub ship: Option<&'a Ship>,
}

/// How far a box got.
pub struct Passage {
    pub motion: DVec3,
    /// Whether the land, and whether the ship, stopped it from rising or falling.
    pub met_land: bool,
    pub met_ship: bool,
}

impl Ground<'_> {
    pub fn is_fluid(self, point: DVec3) -> bool {
        let cell = point.floor().as_ivec3();
        let height = |cell| self.world.registry().fluid_height(self.world.block(cell));
        let is_covered = height(cell.saturating_add(IVec3::Y)).is_some();
        height(cell).is_some_and(|height| is_covered || point.y - f64::from(cell.y) < height.into())
    }

    pub fn is_loaded(self, point: DVec3) -> bool {
        self.world.is_loaded(chunk_of(point.floor().as_ivec3()))
    }

    /// Whether the land has a block in a cell that would stop a box.
    pub fn is_solid(self, cell: IVec3) -> bool {
        self.solidity.fills(self.world, cell)
    }

    /// Moves a box, whose corners are relative to its feet, along the land alone.
    pub fn slide_on_land(self, feet: DVec3, corners: [DVec3; 2], motion: DVec3, step: f64) -> (DVec3, BVec3) {
        let slide = self.world.slide_box(corners.map(|corner| feet + corner), motion, step, |id| self.solidity.of(id));
        (slide.motion, slide.stopped)
    }

    /// The same along the land and the ship. Against the ship, the box is square to the ship's own axes.
    pub fn slide(self, feet: DVec3, corners: [DVec3; 2], motion: DVec3, step: f64) -> Passage {
        let (motion, stopped) = self.slide_on_land(feet, corners, motion, step);
        let on_land = Passage { motion, met_land: stopped.y, met_ship: false };
        let Some(ship) = self.ship else { return on_land };
        let body = ship.body();
        let start = body.to_shape(feet);
        // The ship stays level, and a box that stands must not seem to rise by a rounding error.
        let wanted = (body.to_shape(feet + motion) - start).with_y(motion.y);
        let aboard =
            ship.world.slide_box(corners.map(|corner| start + corner), wanted, step, |id| self.solidity.of(id));
        if aboard.motion == wanted {
            return on_land;
        }
        // The ship may have turned it towards the land.
        let turned = (body.to_world(start + aboard.motion) - feet).with_y(aboard.motion.y);
        let (motion, again) = self.slide_on_land(feet, corners, turned, step);
        let met_ship = aboard.stopped.y || aboard.motion.y > wanted.y + SLACK;
        Passage { motion, met_land: again.y || stopped.y && !met_ship, met_ship }
    }
}
