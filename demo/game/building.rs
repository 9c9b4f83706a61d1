//! Digging and building, on the land and on the ship.

use anyhow::Result;
use ashvox::glam::{IVec3, Vec3};
use ashvox::{BlockId, Body, CHUNK_SIDE, World};

use super::Game;
use crate::hand::Aim;
use crate::player::Gait;
use crate::ship::Ship;

const REACH_ON_FOOT: f64 = 6.0;
const REACH_IN_FLIGHT: f64 = 48.0;

impl Game {
    pub fn aim(&self) -> Option<Aim> {
        let (camera, ship) = (self.player.camera(), self.ship().map(Ship::body));
        let reach = if self.player.gait == Gait::Flying { REACH_IN_FLIGHT } else { REACH_ON_FOOT };
        let reach = reach.min(f64::from(self.settings.distance.max(1)) * f64::from(CHUNK_SIDE));
        let (body, hit) = self.world.cast_ray_among(ship.as_slice(), camera.eye, camera.direction, reach, |_| true)?;
        (!self.is_steering).then_some(Aim { hit, is_on_ship: body.is_some() })
    }

    /// A click breaks a plant, and in flight any block.
    pub fn strike(&mut self) -> Result<()> {
        self.hand.swing();
        let gives_way = |aim: &Aim| self.player.gait == Gait::Flying || !self.solidity.of(aim.hit.block);
        self.aim().filter(gives_way).map_or(Ok(()), |aim| self.break_block(aim))
    }

    /// On foot, a block breaks once the button has been held on it for a while.
    pub fn dig(&mut self, is_held: bool, seconds: f64) -> Result<()> {
        let aim = if is_held && self.player.gait != Gait::Flying { self.aim() } else { None };
        let breaks = self.hand.dig(aim, seconds);
        aim.filter(|_| breaks).map_or(Ok(()), |aim| self.break_block(aim))
    }

    pub fn place_block(&mut self) -> Result<()> {
        let Some((aim @ Aim { hit, .. }, block)) = self.aim().zip(self.hotbar.in_hand()) else { return Ok(()) };
        // A plant gives way to the new block.
        let replaces = !self.solidity.of(hit.block);
        let cell = if replaces { hit.position } else { hit.position.saturating_add(hit.face.normal()) };
        let (world, body) = self.space_of(aim);
        let corner = cell.as_dvec3() - body.to_shape(self.player.walker.feet);
        let is_in_the_way =
            |corners: &[Vec3; 2]| self.player.walker.overlaps(corners.map(|offset| corner + offset.as_dvec3()));
        let traps = self.solidity.of(block) && world.registry().latest().block_boxes(block).iter().any(is_in_the_way);
        // The side of a fence's post or of a stair's step can face a cell that is taken.
        if traps || self.solidity.fills(world, cell) {
            return Ok(());
        }
        self.hand.swing();
        self.edit(aim, cell, block)
    }

    pub fn pick_block(&mut self) {
        if let Some(aim) = self.aim() {
            self.hotbar.pick(aim.hit.block);
        }
    }

    fn break_block(&mut self, aim: Aim) -> Result<()> {
        self.edit(aim, aim.hit.position, BlockId::AIR)?;
        let middle = self.space_of(aim).1.to_world(aim.hit.position.as_dvec3() + 0.5);
        self.items.drop(aim.hit.block, middle);
        Ok(())
    }

    /// The world that is aimed at, and where it is.
    fn space_of(&self, aim: Aim) -> (&World, Body<'_>) {
        match self.ship().filter(|_| aim.is_on_ship) {
            Some(ship) => (&ship.world, ship.body()),
            None => (&self.world, Body::new(&self.world, [0.0; 3])),
        }
    }

    fn edit(&mut self, aim: Aim, cell: IVec3, block: BlockId) -> Result<()> {
        if let Some(outdoors) = self.outdoors.as_mut().filter(|_| aim.is_on_ship) {
            return outdoors.ship.set_block(cell, block);
        }
        self.world.set_block(cell, block)?;
        self.edits.add(cell);
        Ok(())
    }
}
