//! Ray casts against a test of every block's every side.

use ashvox::glam::{DVec3, IVec3};
use ashvox::{BlockId, Bounds, Face, Hit, World};

use crate::land::{REGISTRY, any_block, block};

fn brute_force(blocks: &[(IVec3, BlockId)], origin: DVec3, direction: DVec3) -> Option<Hit> {
    let direction = direction.normalize();
    let hits = blocks.iter().flat_map(|&(position, block)| {
        let corners = REGISTRY.block_box(block).unwrap();
        let [low, high] = corners.map(|corner| position.as_dvec3() - origin + corner.as_dvec3());
        let is_inside = low.max_element() < 0.0 && high.min_element() > 0.0;
        Face::ALL.into_iter().filter_map(move |face| {
            let (axis, normal) = (face.normal().abs().max_position(), face.normal().as_dvec3());
            let distance = if normal[axis] > 0.0 { high } else { low }[axis] / direction[axis];
            let point = direction * distance;
            let is_on_side = (0..3).all(|other| other == axis || (low[other]..=high[other]).contains(&point[other]));
            let enters = normal.dot(direction) < 0.0 && distance >= 0.0 && is_on_side;
            (enters || is_inside).then_some(Hit {
                position,
                block,
                face,
                distance: if is_inside { 0.0 } else { distance },
            })
        })
    });
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

#[test]
fn a_ray_stops_at_the_nearest_accepted_block_within_reach() {
    let mut random = fastrand::Rng::with_seed(1);
    for centre in [IVec3::ZERO, IVec3::new(30_000_000, -64, -30_000_000)] {
        let (mut world, mut blocks, mut hits) = (World::new(&REGISTRY), Vec::new(), 0);
        let stops = |found| found != block("glass");
        for cell in Bounds::around(centre, 9).cells() {
            let block = if random.u8(..6) == 0 { any_block(&mut random) } else { BlockId::AIR };
            world.set_block(cell, block).unwrap();
            blocks.extend((REGISTRY.block_box(block).is_some() && stops(block)).then_some((cell, block)));
        }
        for _ in 0..2000 {
            let mut spread = |width: f64| DVec3::from_array([(); 3].map(|()| (random.f64() - 0.5) * width));
            let offset = spread(44.0);
            let (origin, mut direction) = (centre.as_dvec3() + offset, spread(16.0) - offset);
            // Some rays run in a plane, or along an axis.
            (0..random.usize(..3)).for_each(|_| direction[random.usize(..3)] = 0.0);
            let reach = if random.bool() { f64::INFINITY } else { random.f64() * 30.0 };
            let expected = brute_force(&blocks, origin, direction).filter(|hit| hit.distance <= reach);
            let found = world.cast_ray(origin, direction, reach, stops);
            let gist = |hit: Hit| (hit.position, hit.block, (hit.distance > 0.0).then_some(hit.face));
            assert_eq!(found.map(gist), expected.map(gist), "from {origin} along {direction}");
            if let Some((found, expected)) = found.zip(expected) {
                assert!((found.distance - expected.distance).abs() < 1e-6);
                hits += 1;
            }
        }
        assert!((400..1600).contains(&hits), "{hits}");
    }
}

#[test]
fn a_ray_without_a_place_or_a_direction_meets_nothing() {
    let mut world = World::new(&REGISTRY);
    assert_eq!(world.cast_ray(DVec3::ZERO, DVec3::X, f64::INFINITY, |_| true), None);
    world.fill(Bounds::around(IVec3::ZERO, 2), block("stone")).unwrap();
    for (origin, direction) in [(DVec3::ZERO, DVec3::ZERO), (DVec3::NAN, DVec3::X), (DVec3::ZERO, DVec3::NAN)] {
        assert_eq!(world.cast_ray(origin, direction, 9.0, |_| true), None);
    }
}
