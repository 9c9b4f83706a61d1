//! An airship: a world of its own, drawn as a body. It stays level, and its bow points along -z.

mod berth;
mod plan;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use anyhow::Result;
use ashvox::glam::{DVec3, IVec3, Quat};
use ashvox::{BlockId, Body, Bounds, World};
use serde::{Deserialize, Serialize};

#[cfg(test)]
pub use self::plan::GANGWAY;
pub use self::plan::build;
use crate::edits::Edits;
use crate::ground::Ground;
use crate::player::Intent;
use crate::walker::{ease, steps};

/// The point of the shape about which it turns: under the middle of the keel.
const PIVOT: DVec3 = DVec3::new(0.5, -2.0, 0.5);
/// How far it bobs up and down, in blocks, and how long that takes, in seconds.
const BOB: f64 = 0.08;
const BOB_PERIOD: f64 = 5.0;
/// The usual and the hurried speed ahead, in blocks a second.
const SPEEDS: [f64; 2] = [8.0, 18.0];
const CLIMBING_SPEED: f64 = 4.0;
/// In radians a second.
const TURNING_SPEED: f64 = 0.6;
/// How quickly it answers the helm, per second.
const RESPONSE: f64 = 1.3;
/// At full speed it moves under a block in this many seconds, so it jumps no wall.
const LONGEST_STEP: f64 = 0.05;
/// What is this close to its blocks is carried along. Upwards, it is more than a jump.
const SURROUNDINGS: DVec3 = DVec3::new(0.5, 2.0, 0.5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    /// Anticlockwise from north, seen from above.
    pub yaw: f64,
    /// Where it is in its bobbing, in radians.
    pub phase: f64,
}

impl Pose {
    pub fn is_finite(self) -> bool {
        self.position.is_finite() && self.yaw.is_finite() && self.phase.is_finite()
    }

    fn of(self, world: &World) -> Body<'_> {
        let position = self.position + DVec3::Y * BOB * self.phase.sin();
        Body::new(world, position).turned(Quat::from_rotation_y((self.yaw % TAU) as f32)).centred_on(PIVOT)
    }
}

pub struct Ship {
    pub world: World,
    pub edits: Edits,
    pose: Pose,
    /// Before its last move.
    previous: Pose,
    /// Turning, climbing and going astern, on the axes of [`Intent::motion`].
    speeds: DVec3,
    /// The cells that are not air, and the box around them.
    cells: Vec<IVec3>,
    bounds: Bounds,
}

impl Ship {
    pub fn new(world: World, pose: Pose) -> Self {
        let (edits, cells, bounds) = (Edits::default(), Vec::new(), Bounds::EMPTY);
        let mut ship = Self { world, edits, pose, previous: pose, speeds: DVec3::ZERO, cells, bounds };
        ship.survey();
        ship
    }

    pub fn pose(&self) -> Pose {
        self.pose
    }

    pub fn body(&self) -> Body<'_> {
        self.pose.of(&self.world)
    }

    pub fn set_block(&mut self, cell: IVec3, block: BlockId) -> Result<()> {
        self.world.set_block(cell, block)?;
        self.edits.add(cell);
        self.survey();
        Ok(())
    }

    pub fn surrounds(&self, point: DVec3) -> bool {
        self.holds(self.body().to_shape(point))
    }

    /// Where its last move takes a point that was aboard, and the angle by which it turned.
    pub fn carry(&self, point: DVec3) -> Option<(DVec3, f64)> {
        let aboard = self.previous.of(&self.world).to_shape(point);
        self.holds(aboard).then(|| (self.body().to_world(aboard), self.pose.yaw - self.previous.yaw))
    }

    /// Sails as the helm asks, as far as the land lets it.
    pub fn advance(&mut self, land: Ground, helm: Intent, seconds: f64) {
        self.previous = self.pose;
        self.pose.phase = (self.pose.phase + TAU * seconds / BOB_PERIOD) % TAU;
        let wanted = helm.motion * DVec3::new(TURNING_SPEED, CLIMBING_SPEED, SPEEDS[usize::from(helm.hurry)]);
        for seconds in steps(seconds, LONGEST_STEP) {
            self.speeds = ease(self.speeds, wanted, RESPONSE, seconds);
            for axis in 0..3 {
                if wanted[axis] == 0.0 && self.speeds[axis].abs() < 0.01 || !self.try_move(land, axis, seconds) {
                    self.speeds[axis] = 0.0;
                }
            }
        }
    }

    /// A ship that is aground may move in any way that takes it no further in.
    fn try_move(&mut self, land: Ground, axis: usize, seconds: f64) -> bool {
        let (mut moved, amount) = (self.pose, self.speeds[axis] * seconds);
        match axis {
            0 => moved.yaw -= amount,
            _ => moved.position += DVec3::AXES[axis].rotate_y(moved.yaw) * amount,
        }
        let is_free = self.cells_aground(land, moved) <= self.cells_aground(land, self.pose);
        if is_free {
            self.pose = moved;
        }
        is_free
    }

    /// How many of its blocks a pose puts in the land. It floats with its deck above water.
    fn cells_aground(&self, land: Ground, pose: Pose) -> usize {
        let body = Pose { phase: 0.0, ..pose }.of(&self.world);
        let is_aground = |cell: &&IVec3| {
            let point = body.to_world(cell.as_dvec3() + DVec3::new(0.5, BOB, 0.5));
            land.is_solid(point.floor().as_ivec3()) || cell.y >= 0 && land.is_fluid(point)
        };
        self.cells.iter().filter(is_aground).count()
    }

    fn holds(&self, point: DVec3) -> bool {
        let [low, high] = [self.bounds.min.as_dvec3(), self.bounds.max.as_dvec3() + 1.0];
        (point.cmpge(low - SURROUNDINGS) & point.cmple(high + SURROUNDINGS)).all()
    }

    fn survey(&mut self) {
        let cells = self.world.chunks().flat_map(|(at, _)| Bounds::of_chunk(at).cells());
        self.cells = cells.filter(|&cell| self.world.block(cell) != BlockId::AIR).collect();
        self.bounds = self.world.bounds();
    }
}
