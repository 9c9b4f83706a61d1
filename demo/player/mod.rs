//! Walking, swimming and flying. Lengths are in blocks and times in seconds.

#[cfg(test)]
mod tests;

use ashvox::glam::{DVec2, DVec3};
use ashvox::{CHUNK_SIDE, Camera, Projection};
use serde::{Deserialize, Serialize};

use crate::ground::Ground;
use crate::walker::{JUMP_SPEED, STEP, Walker, ease, steps};

const EYE: DVec3 = DVec3::new(0.0, 1.62, 0.0);
const WIDTH: f64 = 0.6;
const HEIGHT: f64 = 1.8;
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

/// What a save holds of the player.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Posture {
    feet: DVec3,
    yaw: f64,
    pitch: f64,
    is_flying: bool,
}

impl Posture {
    pub fn is_finite(self) -> bool {
        self.feet.is_finite() && self.yaw.is_finite() && self.pitch.is_finite()
    }
}

pub struct Player {
    pub walker: Walker,
    pub gait: Gait,
    /// Anticlockwise from north, seen from above.
    yaw: f64,
    pitch: f64,
    projection: Projection,
}

impl Player {
    pub fn new(camera: Camera, gait: Gait) -> Self {
        let [right, _, forward] = camera.axes();
        Self {
            walker: Walker::new(camera.eye - EYE, WIDTH, HEIGHT),
            gait,
            yaw: (-right.z).atan2(right.x),
            pitch: forward.y.asin(),
            projection: camera.projection,
        }
    }

    pub fn posture(&self) -> Posture {
        Posture { feet: self.walker.feet, yaw: self.yaw, pitch: self.pitch, is_flying: self.gait == Gait::Flying }
    }

    pub fn restore(&mut self, Posture { feet, yaw, pitch, is_flying }: Posture) {
        (self.walker.feet, self.yaw, self.pitch) = (feet, yaw, pitch);
        self.gait = if is_flying { Gait::Flying } else { Gait::Walking };
    }

    pub fn waist(&self) -> DVec3 {
        self.walker.feet + DVec3::Y * HEIGHT / 2.0
    }

    pub fn camera(&self) -> Camera {
        let [direction, up] = [DVec3::NEG_Z, DVec3::Y].map(|axis| axis.rotate_x(self.pitch).rotate_y(self.yaw));
        Camera { eye: self.walker.drawn_feet() + EYE, direction, up, projection: self.projection }
    }

    /// Turns right and down by so many radians.
    pub fn turn(&mut self, angles: DVec2) {
        self.yaw -= angles.x;
        self.pitch = (self.pitch - angles.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    pub fn advance(&mut self, ground: Ground, intent: Intent, seconds: f64) {
        if self.gait != Gait::Flying {
            self.yaw += self.walker.ride(ground);
        }
        steps(seconds, LONGEST_STEP).for_each(|seconds| self.step(ground, intent, seconds));
    }

    fn step(&mut self, ground: Ground, intent: Intent, seconds: f64) {
        if self.gait != Gait::Flying {
            let bottom = f64::from(ground.world.extent().min.y) * f64::from(CHUNK_SIDE);
            self.gait = match self.walker.feet {
                // Nothing down there would ever end the fall.
                feet if feet.y < bottom - 8.0 => Gait::Flying,
                feet if ground.is_fluid(feet + DVec3::Y * 0.6) => Gait::Swimming,
                _ => Gait::Walking,
            };
        }
        self.accelerate(intent, seconds);
        if self.gait == Gait::Flying { self.walker.fly(seconds) } else { self.walker.slide(ground, STEP, seconds) }
    }

    fn accelerate(&mut self, Intent { motion, hurry }: Intent, seconds: f64) {
        // The usual speed, the hurried one, and how quickly either is reached.
        let (usual, hurried, grip) = match self.gait {
            Gait::Walking => (4.5, 7.5, if self.walker.is_grounded() { 16.0 } else { 5.0 }),
            Gait::Swimming => (3.0, 5.0, 5.0),
            Gait::Flying => (14.0, 50.0, 9.0),
        };
        let heading = motion.with_y(0.0).normalize_or_zero().rotate_y(self.yaw).with_y(motion.y);
        let sinking = if self.gait == Gait::Swimming { DVec3::NEG_Y * SINKING_SPEED } else { DVec3::ZERO };
        let wanted = heading * if hurry { hurried } else { usual } + sinking;
        let eased = ease(self.walker.velocity, wanted, grip, seconds);
        self.walker.velocity = eased.with_y(match self.gait {
            Gait::Walking if self.walker.is_grounded() && motion.y > 0.0 => JUMP_SPEED,
            Gait::Walking => self.walker.fallen(seconds),
            // Heaves a swimmer onto the bank.
            Gait::Swimming if motion.y > 0.0 && self.walker.is_blocked => JUMP_SPEED,
            Gait::Swimming | Gait::Flying => eased.y,
        });
    }
}
