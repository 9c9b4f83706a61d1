use ashvox::glam::IVec3;
use ashvox::{Bounds, RegistryBuilder, World, builtin};

use super::*;
use crate::solidity::Solidity;

const FORWARD: DVec3 = DVec3::NEG_Z;

/// The feet of a player, relative to the start, after facing north on a floor and holding keys for three seconds.
/// The boxes are given from z = -3 on, as a block with its lowest and highest layer and its length.
fn after(motion: DVec3, boxes: &[(&str, [i32; 2], i32)]) -> DVec3 {
    let mut builder = RegistryBuilder::new();
    for name in ["stone", "stone_slab", "poppy", "water"] {
        let block = builtin::block(&mut builder, name).unwrap();
        builder.add_block(name, block).unwrap();
    }
    let registry = builder.finish().unwrap();
    let solidity = Solidity::new(&registry);
    let [near, far] = [(IVec3::ZERO, 144), (IVec3::new(30_000_000, -64, -30_000_000), 10)].map(|(origin, rate)| {
        let mut world = World::new(&registry);
        let mut fill = |name, a: [i32; 3], b: [i32; 3]| {
            let bounds = Bounds::new(origin + IVec3::from(a), origin + IVec3::from(b));
            world.fill(bounds, registry.id(name).unwrap()).unwrap();
        };
        fill("stone", [-4, -8, -40], [4, -1, 4]);
        boxes.iter().for_each(|&(name, [low, high], length)| fill(name, [-4, low, -3], [4, high, -2 - length]));
        let eye = origin.as_dvec3() + EYE;
        let mut player = Player::new(Camera::look_at(eye, eye + FORWARD), Gait::Walking);
        for _ in 0..3 * rate {
            let ground = Ground { world: &world, solidity: &solidity, ship: None };
            player.advance(ground, Intent { motion, hurry: false }, 1.0 / f64::from(rate));
        }
        player.walker.feet - origin.as_dvec3()
    });
    assert!(near.distance(far) < 1.0, "{near} at the origin and a high frame rate, but {far} far out at a low one");
    far
}

#[test]
fn walls_stop_a_walker_and_flowers_do_not() {
    assert!(after(FORWARD, &[("stone", [0, 0], 1)]).abs_diff_eq(DVec3::new(0.0, 0.0, -1.7), 1e-4));
    assert!(after(FORWARD, &[("poppy", [0, 0], 30)]).abs_diff_eq(after(FORWARD, &[]), 1e-4));
}

#[test]
fn a_slab_is_a_step_and_a_block_is_a_jump() {
    let on_slabs = after(FORWARD, &[("stone_slab", [0, 0], 30)]);
    assert!((on_slabs.y - 0.5).abs() < 1e-4 && on_slabs.z < -10.0);
    assert!(after(FORWARD + DVec3::Y, &[("stone", [0, 0], 30)]).z < -8.0);
    assert!(after(FORWARD + DVec3::Y, &[("stone", [0, 1], 30)]).z > -1.8);
}

#[test]
fn a_swimmer_sinks_slowly_and_can_climb_out() {
    assert!((-6.0..-1.0).contains(&after(FORWARD, &[("water", [-7, -1], 30)]).y));
    let beyond = after(FORWARD + DVec3::Y, &[("water", [-7, -1], 4)]);
    assert!(beyond.y > -1e-4 && beyond.z < -6.0, "{beyond}");
}
