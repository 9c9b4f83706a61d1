//! An upright box that falls, slides along blocks and rides the ship: the player, an animal or a dropped item.

use ashvox::glam::DVec3;

use crate::ground::{Ground, SLACK};

const GRAVITY: f64 = 30.0;
/// Clears a block and a quarter.
pub const JUMP_SPEED: f64 = 8.8;
const TERMINAL_SPEED: f64 = 60.0;
/// The highest ledge that is climbed without a jump.
pub const STEP: f64 = 0.6;
/// How quickly what is drawn catches up after a step, per second.
const CATCHING_UP: f64 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Footing {
    None,
    Land,
    Ship,
}

pub struct Walker {
    pub feet: DVec3,
    pub velocity: DVec3,
    pub footing: Footing,
    /// Whether the last move met a wall.
    pub is_blocked: bool,
    /// From the feet.
    corners: [DVec3; 2],
    /// How far below the feet it is drawn, so that stairs do not jolt.
    lag: f64,
}

impl Walker {
    pub fn new(feet: DVec3, width: f64, height: f64) -> Self {
        let half = DVec3::new(width, 0.0, width) / 2.0;
        let corners = [-half, half.with_y(height)];
        Self { feet, velocity: DVec3::ZERO, footing: Footing::None, is_blocked: false, corners, lag: 0.0 }
    }

    pub fn is_grounded(&self) -> bool {
        self.footing != Footing::None
    }

    pub fn drawn_feet(&self) -> DVec3 {
        self.feet - DVec3::Y * self.lag
    }

    /// Whether it would reach into a box, if its feet were at the origin.
    pub fn overlaps(&self, [low, high]: [DVec3; 2]) -> bool {
        ((self.corners[0] + SLACK).cmplt(high) & (low + SLACK).cmplt(self.corners[1])).all()
    }

    pub fn is_aboard(&self, ground: Ground) -> bool {
        self.footing != Footing::Land && ground.ship.is_some_and(|ship| ship.surrounds(self.feet))
    }

    /// Follows the ship's last move if it is aboard, also in a jump. Returns the angle by which that turned it.
    pub fn ride(&mut self, ground: Ground) -> f64 {
        let Some((carried, turn)) = ground.ship.and_then(|ship| ship.carry(self.feet)) else { return 0.0 };
        if self.footing == Footing::Land {
            return 0.0;
        }
        self.feet += ground.slide_on_land(self.feet, self.corners, carried - self.feet, 0.0).0;
        turn
    }

    /// The vertical speed after falling for a time.
    pub fn fallen(&self, seconds: f64) -> f64 {
        (self.velocity.y - GRAVITY * seconds).max(-TERMINAL_SPEED)
    }

    pub fn is_afloat(&self, ground: Ground) -> bool {
        ground.is_fluid(self.feet + DVec3::Y * self.corners[1].y / 2.0)
    }

    /// As [`Self::fallen`], but it rises in a fluid until it is half out.
    pub fn fallen_or_floated(&self, ground: Ground, seconds: f64) -> f64 {
        if self.is_afloat(ground) { ease(self.velocity.y, 1.0, 6.0, seconds) } else { self.fallen(seconds) }
    }

    /// Moves by its velocity as far as it can, and up ledges as high as `step`. It waits for chunks to load.
    pub fn slide(&mut self, ground: Ground, step: f64, seconds: f64) {
        let (wanted, was_grounded) = (self.velocity * seconds, self.is_grounded());
        let passage = ground.slide(self.feet, self.corners, wanted, if was_grounded { step } else { 0.0 });
        if !ground.is_loaded(self.feet + passage.motion) {
            self.velocity = DVec3::ZERO;
            return;
        }
        self.feet += passage.motion;
        self.is_blocked = (passage.motion - wanted).with_y(0.0).length() > SLACK;
        self.footing = match wanted.y < 0.0 {
            true if passage.met_ship => Footing::Ship,
            true if passage.met_land => Footing::Land,
            _ => Footing::None,
        };
        if self.is_blocked {
            self.velocity = (passage.motion / seconds).with_y(self.velocity.y);
        }
        if passage.met_land || passage.met_ship {
            self.velocity.y = 0.0;
        }
        let climbed = if self.is_grounded() { passage.motion.y.max(0.0) } else { 0.0 };
        self.lag = ease(self.lag + climbed, 0.0, CATCHING_UP, seconds);
    }

    /// Moves by its velocity through everything.
    pub fn fly(&mut self, seconds: f64) {
        self.feet += self.velocity * seconds;
        (self.footing, self.lag) = (Footing::None, ease(self.lag, 0.0, CATCHING_UP, seconds));
    }
}

/// Takes a value towards a goal, alike at any frame rate. The gap shrinks by a factor of e `rate` times a second.
pub fn ease<T>(value: T, goal: T, rate: f64, seconds: f64) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    goal + (value - goal) * (-rate * seconds).exp()
}

/// Cuts a frame's time into equal steps of at most `longest`.
pub fn steps(seconds: f64, longest: f64) -> impl Iterator<Item = f64> {
    let count = (seconds / longest).ceil();
    std::iter::repeat_n(seconds / count, count as usize)
}
