//! Herds that appear around the player. The seed decides where each starts and what is in it.

mod animal;
mod species;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::Result;
use ashvox::glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use ashvox::{Body, Bounds, Camera, Registry};

use self::animal::Animal;
use self::species::{Coats, SPECIES};
use crate::ground::Ground;
use crate::terrain::{Dice, Terrain};
use crate::walker::steps;

/// The land is cut into square fields of this side, in blocks, each with at most one herd.
const FIELD: i32 = 24;
const HERD_CHANCE: f32 = 0.4;
/// Animals shrink to nothing over the last blocks of this distance, so that none pops up.
const SEEN: f64 = 52.0;
const FADE: f64 = 6.0;
/// Herds start within this distance of the player, and are forgotten a field further out.
const STARTED: f64 = 60.0;
const LONGEST_STEP: f64 = 1.0 / 40.0;

pub struct Herds {
    terrain: Terrain,
    dice: Dice,
    coats: Coats,
    /// The first view always has a herd, here.
    welcome: IVec2,
    by_field: BTreeMap<[i32; 2], Vec<Animal>>,
}

impl Herds {
    pub fn new(registry: &Registry, seed: u64, start: Camera) -> Result<Self> {
        let welcome = (start.eye + start.direction.normalize().rotate_y(0.4) * 7.0).xz().floor().as_ivec2();
        let (terrain, coats) = (Terrain::new(registry, seed)?, Coats::register(registry)?);
        Ok(Self { terrain, dice: Dice(seed), coats, welcome, by_field: BTreeMap::new() })
    }

    pub fn advance(&mut self, ground: Ground, player: DVec3, seconds: f64) {
        self.populate(ground, player);
        for herd in self.by_field.values_mut() {
            herd.iter_mut().for_each(|animal| animal.ride(ground));
            let others = Vec::from_iter(herd.iter().map(|animal| animal.walker.feet).chain([player]));
            for animal in herd {
                animal.keep_from(&others);
                steps(seconds, LONGEST_STEP).for_each(|seconds| animal.step(ground, seconds));
            }
        }
    }

    pub fn draw(&self, player: DVec3, bodies: &mut Vec<Body>) {
        for animal in self.by_field.values().flatten() {
            let presence = (SEEN - animal.walker.feet.distance(player)) / FADE;
            if presence > 0.0 {
                animal.draw(self.coats, presence.min(1.0), bodies);
            }
        }
    }

    fn populate(&mut self, ground: Ground, player: DVec3) {
        let distance =
            |field: [i32; 2]| ((IVec2::from(field).as_dvec2() + 0.5) * f64::from(FIELD)).distance(player.xz());
        // An animal may have come along on the ship.
        let is_near = |animal: &Animal| animal.walker.feet.distance(player) < STARTED;
        self.by_field.retain(|&field, herd| distance(field) < STARTED + f64::from(FIELD) || herd.iter().any(is_near));
        let middle = (player / f64::from(FIELD)).floor().as_ivec3().with_y(0);
        let around = Bounds::around(middle, STARTED as u32 / FIELD as u32 + 1);
        for field in around.cells().filter(|cell| cell.y == 0).map(|cell| cell.xz().to_array()) {
            if distance(field) < STARTED
                && !self.by_field.contains_key(&field)
                && let Some(herd) = self.herd(ground, field.into())
            {
                self.by_field.insert(field, herd);
            }
        }
    }

    /// `None` until the ground under it has loaded.
    fn herd(&self, ground: Ground, field: IVec2) -> Option<Vec<Animal>> {
        let mut dice = self.dice.at(field.extend(0));
        let is_welcome = self.welcome.div_euclid(IVec2::splat(FIELD)) == field;
        if !dice.chance(HERD_CHANCE) && !is_welcome {
            return Some(Vec::new());
        }
        let species = &SPECIES[dice.between(0, SPECIES.len() as i32 - 1) as usize];
        let anywhere = IVec2::from([(); 2].map(|()| dice.between(0, FIELD - 1)));
        let middle =
            if is_welcome { self.welcome } else { field.saturating_mul(IVec2::splat(FIELD)).saturating_add(anywhere) };
        let mut herd = Vec::new();
        for place in [[0, 0], [2, 1], [-1, 3], [-3, -1], [1, -3]].into_iter().take(dice.between(3, 5) as usize) {
            let own = Dice(dice.bits());
            let Some(cell) = self.terrain.pasture(middle.saturating_add(place.into())) else { continue };
            let feet = cell.as_dvec3() + DVec3::new(0.5, 0.0, 0.5);
            if !ground.is_loaded(feet - DVec3::Y) || !ground.is_loaded(feet + DVec3::Y) {
                return None;
            }
            let is_under_ship = ground.ship.is_some_and(|ship| ship.surrounds(feet));
            if [-1, 0, 1].map(|up| ground.is_solid(cell + IVec3::Y * up)) == [true, false, false] && !is_under_ship {
                herd.push(Animal::new(species, feet, own));
            }
        }
        Some(herd)
    }
}
