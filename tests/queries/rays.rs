//! Ray casts against a test of every side and triangle of every block.

use ashvox::glam::{DVec3, IVec3};
use ashvox::{BlockId, Bounds, Face, Hit, World};

use crate::scenery::*;

fn brute_force(blocks: &[(IVec3, BlockId)], origin: DVec3, direction: DVec3) -> Option<Hit> {
    let (direction, mut hits) = (direction.normalize(), Vec::new());
    for &(position, block) in blocks {
        let offset = position.as_dvec3() - origin;
        for [low, high] in cuboids(block).map(|corners| corners.map(|corner| corner + offset)) {
            if low.max_element() < 0.0 && high.min_element() > 0.0 {
                hits.push(Hit { position, block, face: Face::Up, distance: 0.0 });
            }
            for face in Face::ALL {
                let axis = face.axis();
                let distance = if face.is_positive() { high } else { low }[axis] / direction[axis];
                let point = direction * distance;
                let is_on_side =
                    (0..3).all(|other| other == axis || (low[other]..=high[other]).contains(&point[other]));
                if face.normal().as_dvec3().dot(direction) < 0.0 && distance >= 0.0 && is_on_side {
                    hits.push(Hit { position, block, face, distance });
                }
            }
        }
        for [a, b, c] in triangles(block).map(|corners| corners.map(|corner| corner + offset)) {
            let normal = (b - a).cross(c - a);
            let distance = a.dot(normal) / direction.dot(normal);
            let is_left_of = |[from, to]: [DVec3; 2]| (to - from).cross(direction * distance - from).dot(normal) >= 0.0;
            if distance >= 0.0 && [[a, b], [b, c], [c, a]].into_iter().all(is_left_of) {
                let face = Face::nearest((normal * -direction.dot(normal)).as_vec3());
                hits.push(Hit { position, block, face, distance });
            }
        }
    }
    hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
}

#[test]
fn a_ray_stops_at_the_nearest_accepted_shape_within_reach() {
    let mut random = fastrand::Rng::with_seed(1);
    for centre in CENTRES {
        let (world, blocks) = strewn(&mut random, Bounds::around(centre, 7), 6);
        let mut hits = [0; GHOST.index()];
        for _ in 0..2000 {
            let offset = spread(&mut random, 30.0);
            let (origin, mut direction) = (centre.as_dvec3() + offset, spread(&mut random, 12.0) - offset);
            // Some rays run in a plane, or along an axis.
            (0..random.usize(..3)).for_each(|_| direction[random.usize(..3)] = 0.0);
            let reach = if random.bool() { f64::INFINITY } else { random.f64() * 30.0 };
            let expected = brute_force(&blocks, origin, direction).filter(|hit| hit.distance <= reach);
            let found = world.cast_ray(origin, direction, reach, |block| block != GHOST);
            let gist = |hit: Hit| (hit.position, hit.block, (hit.distance > 0.0).then_some(hit.face));
            assert_eq!(found.map(gist), expected.map(gist), "from {origin} along {direction}");
            if let Some((found, expected)) = found.zip(expected) {
                assert!((found.distance - expected.distance).abs() < 1e-9);
                hits[found.block.index()] += 1;
            }
        }
        assert!(hits[1..].iter().all(|&count| count > 10), "{hits:?}");
    }
}

#[test]
fn a_ray_passes_through_a_stairs_notch_and_meets_its_riser() {
    let mut world = World::new(&REGISTRY);
    world.set_block([0; 3], STAIRS).unwrap();
    let cast = |origin: [f64; 3], direction| world.cast_ray(origin.into(), direction, 9.0, |_| true);
    assert_eq!(cast([0.25, 0.75, -2.0], DVec3::Z), None);
    let riser = Hit { position: IVec3::ZERO, block: STAIRS, face: Face::West, distance: 2.5 };
    assert_eq!(cast([-2.0, 0.75, 0.5], DVec3::X), Some(riser));
}

#[test]
fn no_ray_slips_between_two_triangles() {
    let (mut world, mut random) = (World::new(&REGISTRY), fastrand::Rng::with_seed(2));
    world.set_block([0; 3], PYRAMID).unwrap();
    for [foot, _, tip] in triangles(PYRAMID).flat_map(|side| [side; 200]) {
        let (on_edge, origin) = (foot.lerp(tip, random.f64()), DVec3::new(0.5, 5.0, 0.5) + spread(&mut random, 1.0));
        let hit = world.cast_ray(origin, on_edge - origin, 9.0, |_| true).unwrap();
        assert!((hit.distance - origin.distance(on_edge)).abs() < 1e-9);
    }
}

#[test]
fn a_ray_without_a_place_or_a_direction_meets_nothing() {
    let mut world = World::new(&REGISTRY);
    assert_eq!(world.cast_ray(DVec3::ZERO, DVec3::X, f64::INFINITY, |_| true), None);
    world.fill(Bounds::around(IVec3::ZERO, 2), CUBE).unwrap();
    for (origin, direction) in [(DVec3::ZERO, DVec3::ZERO), (DVec3::NAN, DVec3::X), (DVec3::ZERO, DVec3::NAN)] {
        assert_eq!(world.cast_ray(origin, direction, 9.0, |_| true), None);
    }
}
