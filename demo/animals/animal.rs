//! An animal, which strolls and grazes by turns.

use std::f64::consts::{PI, TAU};

use ashvox::Body;
use ashvox::glam::DVec3;

use super::species::{Coats, Species, Stance};
use crate::ground::Ground;
use crate::terrain::Dice;
use crate::walker::{JUMP_SPEED, STEP, Walker, ease};

/// It turns for home when it has strayed this many blocks.
const RANGE: f64 = 8.0;
/// It walks away from anyone within this many blocks.
const ELBOW_ROOM: f64 = 1.5;
/// It walks off no higher edge than this.
const DEEPEST_DROP: f64 = 1.6;
/// The swing of its legs for each block that it walks, in radians of phase.
const STRIDE: f64 = 6.5;
/// How far it lowers its head to graze, in radians.
const GRAZING: f64 = 0.95;

pub struct Animal {
    pub walker: Walker,
    species: &'static Species,
    colour: [u8; 3],
    scale: f64,
    dice: Dice,
    home: DVec3,
    plan: Plan,
    yaw: f64,
    stride: f64,
    nod: f64,
}

/// What it does for the next few seconds.
pub struct Plan {
    pub seconds: f64,
    /// Anticlockwise from north, seen from above.
    pub yaw: f64,
    pub walks: bool,
    pub nod: f64,
}

impl Animal {
    pub fn new(species: &'static Species, feet: DVec3, mut dice: Dice) -> Self {
        let (scale, yaw) = (if dice.chance(0.2) { 0.65 } else { 1.0 }, TAU * f64::from(dice.fraction()));
        Self {
            walker: Walker::new(feet, species.width * scale, species.height * scale),
            species,
            colour: dice.pick(species.colours),
            scale,
            dice,
            home: feet,
            plan: Plan { seconds: 0.0, yaw, walks: false, nod: 0.0 },
            yaw,
            stride: 0.0,
            nod: 0.0,
        }
    }

    pub fn follow(&mut self, plan: Plan) {
        self.plan = plan;
    }

    pub fn ride(&mut self, ground: Ground) {
        let turn = self.walker.ride(ground);
        (self.yaw, self.plan.yaw) = (self.yaw + turn, self.plan.yaw + turn);
    }

    /// `others` may hold its own feet.
    pub fn keep_from(&mut self, others: &[DVec3]) {
        let mut ways = others.iter().map(|&other| self.walker.feet - other);
        if let Some(away) = ways.find(|way| (0.01..ELBOW_ROOM).contains(&way.length())) {
            self.follow(Plan { seconds: 1.0, yaw: (-away.x).atan2(-away.z), walks: true, nod: 0.0 });
        }
    }

    pub fn step(&mut self, ground: Ground, seconds: f64) {
        self.plan.seconds -= seconds;
        if self.plan.seconds <= 0.0 {
            let plan = self.next_plan();
            self.follow(plan);
        }
        let turn = (self.plan.yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        self.yaw += ease(0.0, turn, 3.0, seconds);
        self.nod = ease(self.nod, self.plan.nod, 4.0, seconds);

        let ahead = DVec3::NEG_Z.rotate_y(self.yaw);
        let is_afloat = self.walker.is_afloat(ground);
        let rise = self.rise(ground, ahead);
        let dares = is_afloat || !self.walker.is_grounded() || rise.is_some();
        if self.plan.walks && !dares && turn.abs() < 0.3 {
            self.plan.yaw += 2.0;
        }
        let speed = if self.plan.walks && dares { self.species.speed } else { 0.0 };
        let hops = self.walker.is_blocked && speed > 0.0 && rise.is_some_and(|rise| rise > STEP);
        let can_jump = is_afloat || self.walker.is_grounded();
        let upwards = if hops && can_jump { JUMP_SPEED } else { self.walker.fallen_or_floated(ground, seconds) };
        self.walker.velocity = ease(self.walker.velocity, ahead * speed, 12.0, seconds).with_y(upwards);
        self.walker.slide(ground, STEP, seconds);
        self.stride += self.pace() * seconds * STRIDE / self.scale;
    }

    /// `presence` shrinks it, down to nothing at zero.
    pub fn draw(&self, coats: Coats, presence: f64, bodies: &mut Vec<Body>) {
        let stance = Stance {
            feet: self.walker.drawn_feet(),
            yaw: (self.yaw % TAU) as f32,
            scale: (self.scale * presence) as f32,
            colour: self.colour,
            swing: (0.6 * self.stride.sin() * (self.pace() / self.species.speed).min(1.0)) as f32,
            nod: (self.nod * (1.0 + 0.07 * (9.0 * self.plan.seconds).sin())) as f32,
        };
        self.species.draw(coats, &stance, bodies);
    }

    fn pace(&self) -> f64 {
        self.walker.velocity.with_y(0.0).length()
    }

    fn next_plan(&mut self) -> Plan {
        let (walks, away) = (self.dice.chance(0.55), self.walker.feet - self.home);
        let onwards = if away.length() > RANGE { away.x.atan2(away.z) } else { self.yaw };
        Plan {
            seconds: 1.5 + 3.5 * f64::from(self.dice.fraction()),
            yaw: if walks { onwards + 2.4 * f64::from(self.dice.fraction() - 0.5) } else { self.yaw },
            walks,
            nod: if !walks && self.dice.chance(0.7) { GRAZING } else { 0.0 },
        }
    }

    /// How much higher the ground is just ahead, unless there is a wall, a cliff or water.
    fn rise(&self, ground: Ground, ahead: DVec3) -> Option<f64> {
        const HIGHEST_HOP: f64 = 1.1;
        let above = self.walker.feet + ahead * (0.7 * self.species.width * self.scale + 0.1) + DVec3::Y * HIGHEST_HOP;
        let probe = [DVec3::new(-0.05, 0.0, -0.05), DVec3::splat(0.05)];
        let fall = ground.slide(above, probe, DVec3::NEG_Y * (HIGHEST_HOP + DEEPEST_DROP), 0.0);
        let is_firm = (fall.met_land || fall.met_ship) && !ground.is_fluid(above + fall.motion + DVec3::Y * 0.1);
        (is_firm && !ground.is_solid(above.floor().as_ivec3())).then_some(HIGHEST_HOP + fall.motion.y)
    }
}
