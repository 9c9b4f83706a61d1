use ashvox::World;

use super::animal::Plan;
use super::*;
use crate::solidity::Solidity;
use crate::testing::yard;

/// Where each species' feet are at each step, when it sets out north from the origin.
fn walks(world: &World, seconds: f64) -> impl Iterator<Item = Vec<DVec3>> {
    let solidity = Solidity::new(world.registry());
    SPECIES.iter().map(move |species| {
        let mut animal = Animal::new(species, DVec3::new(0.5, 0.0, 0.5), Dice(3));
        animal.follow(Plan { seconds: seconds + 1.0, yaw: 0.0, walks: true, nod: 0.0 });
        let step = |seconds| {
            animal.step(Ground { world, solidity: &solidity, ship: None }, seconds);
            animal.walker.feet
        };
        steps(seconds, LONGEST_STEP).map(step).collect()
    })
}

#[test]
fn an_animal_climbs_stairs_by_half_steps_without_a_jump() {
    let flight = (0..3).flat_map(|up| {
        [
            ("stone", [-9, up, -40], [9, up, -3 - up]),
            ("spruce_stairs[facing=north]", [-9, up, -3 - up], [9, up, -3 - up]),
        ]
    });
    for way in walks(&yard(&Vec::from_iter(flight)), 14.0) {
        let mut heights = Vec::from_iter(way.iter().map(|feet| (feet.y * 1000.0).round() / 1000.0));
        heights.dedup();
        assert_eq!(heights, [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0]);
    }
}

#[test]
fn an_animal_hops_onto_a_block_but_keeps_from_walls_cliffs_and_water() {
    for way in walks(&yard(&[("stone", [-9, 0, -40], [9, 0, -3])]), 10.0) {
        assert!(way.last().is_some_and(|feet| (feet.y - 1.0).abs() < 1e-6 && feet.z < -4.0), "{:?}", way.last());
    }
    for (block, low, high) in [("stone", 0, 1), ("air", -3, -1), ("water", -1, -1)] {
        for way in walks(&yard(&[(block, [-40, low, -40], [40, high, -3])]), 10.0) {
            assert!(way.iter().all(|feet| feet.y.abs() < 1e-6 && feet.z > -2.0), "{block}");
            assert!(way.iter().any(|feet| feet.z < -0.8), "it never came near the {block}");
        }
    }
}
