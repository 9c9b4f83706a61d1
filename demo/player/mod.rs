//! Walking, swimming and flying. Lengths are in blocks and times in seconds.

#[cfg(test)]
mod tests;

use ashvox::glam::{BVec3, DVec2, DVec3};
use ashvox::{CHUNK_SIDE, Camera, Projection, chunk_of};

use crate::body::Ground;

const EYE: DVec3 = DVec3::new(0.0, 1.62, 0.0);
const GRAVITY: f64 = 30.0;
/// Clears a block and a quarter.
const JUMP_SPEED: f64 = 8.8;
const TERMINAL_SPEED: f64 = 60.0;
const SINKING_SPEED: f64 = 0.8;
const STEEPEST_PITCH: f64 = 89.9_f64.to_radians();
/// Slow frames are cut into steps of at most this long, so that a jump is as high at any frame rate.
const LONGEST_STEP: f64 = 1.0 / 120.0;

/// What the keys that are held ask for.
#[derive(Clone, Copy, Default)]
pub struct Intent {
    /// Right, up and backwards, each from -1 to 1.
    pub motion: DVec3,
    pub hurry: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gait {
    Walking,
    Swimming,
    /// Through the blocks too.
    Flying,
}

pub struct Player {
    pub feet: DVec3,
    pub gait: Gait,
    velocity: DVec3,
    /// The axes on which the last step met a block.
    stopped: BVec3,
    grounded: bool,
    /// Anticlockwise from north, seen from above.
    yaw: f64,
    pitch: f64,
    projection: Projection,
}

impl Player {
    pub fn new(camera: Camera, gait: Gait) -> Self {
        let [right, _, forward] = camera.axes();
        Self {
            feet: camera.eye - EYE,
            gait,
            velocity: DVec3::ZERO,
            stopped: BVec3::FALSE,
            grounded: false,
            yaw: (-right.z).atan2(right.x),
            pitch: forward.y.asin(),
            projection: camera.projection,
        }
    }

    pub fn camera(&self) -> Camera {
        let [direction, up] = [DVec3::NEG_Z, DVec3::Y].map(|axis| axis.rotate_x(self.pitch).rotate_y(self.yaw));
        Camera { eye: self.feet + EYE, direction, up, projection: self.projection }
    }

    /// Turns right and down by so many radians.
    pub fn turn(&mut self, angles: DVec2) {
        self.yaw -= angles.x;
        self.pitch = (self.pitch - angles.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    pub fn advance(&mut self, ground: Ground, intent: Intent, seconds: f64) {
        let steps = (seconds / LONGEST_STEP).ceil();
        (0..steps as u32).for_each(|_| self.step(ground, intent, seconds / steps));
    }

    fn step(&mut self, ground: Ground, intent: Intent, seconds: f64) {
        if self.gait != Gait::Flying {
            let bottom = f64::from(ground.world.extent().min.y) * f64::from(CHUNK_SIDE);
            self.gait = match self.feet {
                // Nothing down there would ever end the fall.
                feet if feet.y < bottom - 8.0 => Gait::Flying,
                feet if ground.is_fluid(feet + DVec3::Y * 0.6) => Gait::Swimming,
                _ => Gait::Walking,
            };
        }
        self.accelerate(intent, seconds);
        let motion = self.velocity * seconds;
        if self.gait == Gait::Flying {
            self.feet += motion;
            return;
        }
        let (end, stopped) = ground.slide(self.feet, motion, self.grounded);
        if ground.world.is_loaded(chunk_of(end.floor().as_ivec3())) {
            (self.feet, self.stopped, self.grounded) = (end, stopped, stopped.y && motion.y < 0.0);
            self.velocity = DVec3::select(stopped, DVec3::ZERO, self.velocity);
        } else {
            self.velocity = DVec3::ZERO;
        }
    }

    fn accelerate(&mut self, Intent { motion, hurry }: Intent, seconds: f64) {
        // The usual speed, the hurried one, and how quickly either is reached.
        let (usual, hurried, grip) = match self.gait {
            Gait::Walking => (4.5, 7.5, if self.grounded { 16.0 } else { 5.0 }),
            Gait::Swimming => (3.0, 5.0, 5.0),
            Gait::Flying => (14.0, 50.0, 9.0),
        };
        let heading = motion.with_y(0.0).normalize_or_zero().rotate_y(self.yaw).with_y(motion.y);
        let sinking = if self.gait == Gait::Swimming { DVec3::NEG_Y * SINKING_SPEED } else { DVec3::ZERO };
        let wanted = heading * if hurry { hurried } else { usual } + sinking;
        let eased = wanted.lerp(self.velocity, (-grip * seconds).exp());
        self.velocity = eased.with_y(match self.gait {
            Gait::Walking if self.grounded && motion.y > 0.0 => JUMP_SPEED,
            Gait::Walking => (self.velocity.y - GRAVITY * seconds).max(-TERMINAL_SPEED),
            // Heaves a swimmer onto the bank.
            Gait::Swimming if motion.y > 0.0 && (self.stopped.x || self.stopped.z) => JUMP_SPEED,
            Gait::Swimming | Gait::Flying => eased.y,
        });
    }
}
