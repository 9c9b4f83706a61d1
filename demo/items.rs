//! Broken blocks, which fall, spin and are picked up.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use ashvox::glam::{DVec3, Quat};
use ashvox::{BlockId, Body};

use crate::ground::Ground;
use crate::terrain::Dice;
use crate::walker::{Walker, ease, steps};

const SIDE: f64 = 0.28;
/// With more than this many, the oldest goes.
const MOST: usize = 256;
/// An item can be picked up from the first age to the second, in seconds, and then vanishes.
const AGES: [f64; 2] = [0.6, 300.0];
/// An item within this distance flies to the player, at this speed.
const PULL: f64 = 2.0;
const PULL_SPEED: f64 = 7.0;
const LONGEST_STEP: f64 = 1.0 / 60.0;

struct Item {
    block: BlockId,
    walker: Walker,
    age: f64,
    /// Its angle when it dropped.
    yaw: f64,
}

pub struct Items {
    items: VecDeque<Item>,
    dice: Dice,
}

impl Items {
    pub fn new() -> Self {
        Self { items: VecDeque::new(), dice: Dice(0) }
    }

    /// Tosses a block up from a point.
    pub fn drop(&mut self, block: BlockId, point: DVec3) {
        let (mut walker, yaw) = (Walker::new(point, SIDE, SIDE), TAU * f64::from(self.dice.fraction()));
        walker.velocity = DVec3::new(0.9, 5.0, 0.0).rotate_y(yaw);
        if self.items.len() == MOST {
            self.items.pop_front();
        }
        self.items.push_back(Item { block, walker, age: 0.0, yaw });
    }

    /// Returns the blocks that have reached a player's waist.
    pub fn advance(&mut self, ground: Ground, waist: DVec3, seconds: f64) -> Vec<BlockId> {
        let mut taken = Vec::new();
        self.items.retain_mut(|item| {
            item.walker.ride(ground);
            let is_taken = steps(seconds, LONGEST_STEP).any(|seconds| item.step(ground, waist, seconds));
            taken.extend(is_taken.then_some(item.block));
            !is_taken && item.age < AGES[1]
        });
        taken
    }

    pub fn draw(&self, bodies: &mut Vec<Body>) {
        bodies.extend(self.items.iter().map(|item| {
            let hover = SIDE / 2.0 + 0.1 + 0.05 * (2.5 * item.age).sin();
            let body = Body::new(item.block, item.walker.feet + DVec3::Y * hover).scaled(SIDE as f32);
            body.turned(Quat::from_rotation_y((item.yaw + 1.6 * item.age) as f32)).centred_on([0.5; 3])
        }));
    }
}

impl Item {
    /// Returns whether it has arrived.
    fn step(&mut self, ground: Ground, waist: DVec3, seconds: f64) -> bool {
        self.age += seconds;
        let way = waist - self.walker.feet;
        if self.age >= AGES[0] && way.length() < PULL {
            self.walker.velocity = way.normalize_or_zero() * PULL_SPEED;
            self.walker.fly(seconds);
            return way.length() < SIDE;
        }
        let walker = &mut self.walker;
        let upwards = walker.fallen_or_floated(ground, seconds);
        let friction = if walker.is_grounded() { 10.0 } else { 1.0 };
        walker.velocity = ease(walker.velocity, DVec3::ZERO, friction, seconds).with_y(upwards);
        walker.slide(ground, 0.0, seconds);
        false
    }
}
