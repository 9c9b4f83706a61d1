//! The search for a place where the ship can be seen and boarded from the start.

use std::f64::consts::TAU;

use ashvox::glam::DVec3;
use ashvox::{BlockState, Camera, World};

use super::plan::GANGWAY;
use super::{PIVOT, Pose, Ship};
use crate::ground::Ground;

/// The best place for the ship: a little to the right in the first view, and far enough to be seen whole.
const BEST: DVec3 = DVec3::new(9.0, 0.0, -26.0);
/// How far from there the foot of the gangway may be, also up and down.
const SEARCHED: i32 = 22;
/// What the gangway may rest on. One cannot walk onto a tree or a roof.
const SOIL: [&str; 6] = ["grass_block", "dirt", "sand", "gravel", "stone", "snow_block"];
const HEADINGS: u32 = 16;

impl Ship {
    /// Puts a ship clear of the land, with its gangway on the ground, or else in the air over the start.
    pub fn moored(world: World, land: Ground, start: Camera) -> Self {
        let mut ship = Self::new(world, Pose::default());
        let facing = (-start.direction.x).atan2(-start.direction.z);
        let best = start.eye + BEST.rotate_y(facing);
        let range = || (-SEARCHED..=SEARCHED).step_by(2).map(f64::from);
        let spots = range().flat_map(|x| range().map(move |z| best + DVec3::new(x, 0.0, z)));
        let mut poses = Vec::new();
        for foot in spots.filter_map(|spot| dry_ground(land, spot)) {
            for yaw in (0..HEADINGS).map(|heading| TAU * f64::from(heading) / f64::from(HEADINGS)) {
                let pose = Pose { position: foot - (GANGWAY - PIVOT).rotate_y(yaw), yaw, phase: 0.0 };
                // The gangway should face the start, and not be hidden down a slope.
                let turned_away = DVec3::X.rotate_y(yaw).angle_between(DVec3::Z.rotate_y(facing));
                let cost = pose.position.distance(best) + 0.5 * (foot.y - start.eye.y).abs() + 6.0 * turned_away;
                poses.push((cost, pose));
            }
        }
        poses.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let is_clear =
            |&pose: &Pose| !ship.holds(pose.of(&ship.world).to_shape(start.eye)) && ship.cells_aground(land, pose) == 0;
        let overhead = Pose { position: start.eye + DVec3::Y * f64::from(SEARCHED), yaw: facing, phase: 0.0 };
        let pose = poses.into_iter().map(|(_, pose)| pose).find(is_clear).unwrap_or(overhead);
        (ship.pose, ship.previous) = (pose, pose);
        ship
    }
}

/// The top of the land above or below a point, if it is soil and not under water.
fn dry_ground(land: Ground, point: DVec3) -> Option<DVec3> {
    let top = point + DVec3::Y * f64::from(SEARCHED);
    let hit = land.world.cast_ray(top, DVec3::NEG_Y, f64::from(2 * SEARCHED), |block| land.solidity.of(block))?;
    let is_soil = SOIL.contains(&BlockState::parse(land.world.registry().name(hit.block)?).name);
    Some(top - DVec3::Y * hit.distance).filter(|&foot| is_soil && !land.is_fluid(foot + DVec3::Y * 0.5))
}
