//! Boxes that move among blocks.

use ashvox::glam::{BVec3, DVec3, IVec3};
use ashvox::{BlockId, Bounds, Face, Slide, World};

use crate::scenery::*;

/// From the point between the feet. No coordinate is exact in binary.
const PLAYER: [DVec3; 2] = [DVec3::new(-0.3, 0.0, -0.3), DVec3::new(0.3, 1.8, 0.3)];

fn is_solid(block: BlockId) -> bool {
    block != GHOST
}

fn walk(world: &World, feet: &mut DVec3, motion: impl Into<DVec3>, step: f64) -> Slide {
    let slide = world.slide_box(PLAYER.map(|corner| *feet + corner), motion.into(), step, is_solid);
    *feet += slide.motion;
    slide
}

/// Every obstacle, relative to a point.
fn obstacles_from(blocks: &[(IVec3, BlockId)], point: DVec3) -> impl Iterator<Item = [DVec3; 2]> {
    blocks
        .iter()
        .flat_map(move |&(cell, block)| obstacles(block).map(move |ends| ends.map(|end| cell.as_dvec3() - point + end)))
}

/// How far a box would have to move to leave an obstacle. Below zero, they are apart.
fn depth([low, high]: [DVec3; 2], [near, far]: [DVec3; 2]) -> f64 {
    (high - near).min(far - low).min_element()
}

/// The share of the motion after which the box enters an obstacle. Depth is concave in time, so a search finds it.
/// With it comes the greatest depth.
fn first_touch(body: [DVec3; 2], motion: DVec3, obstacle: [DVec3; 2]) -> Option<(f64, f64)> {
    let depth_at = |time: f64| depth(body.map(|corner| corner + motion * time), obstacle);
    let [deepest, _] = (0..60).fold([0.0, 1.0], |[from, to]: [f64; 2], _| {
        let [early, late] = [(2.0 * from + to) / 3.0, (from + 2.0 * to) / 3.0];
        if depth_at(early) < depth_at(late) { [early, to] } else { [from, late] }
    });
    let halve = |[from, to]: [f64; 2], _| {
        let middle = from.midpoint(to);
        if depth_at(middle) > 0.0 { [from, middle] } else { [middle, to] }
    };
    (depth_at(deepest) > 0.0).then(|| ((0..50).fold([0.0, deepest], halve)[0], depth_at(deepest)))
}

#[test]
fn a_box_stops_at_the_first_obstacle_on_its_way() {
    let mut random = fastrand::Rng::with_seed(1);
    for centre in CENTRES {
        let ((world, blocks), mut outcomes) = (strewn(&mut random, Bounds::around(centre, 6), 20), [0; 2]);
        for _ in 0..700 {
            let (offset, size) = (spread(&mut random, 18.0), spread(&mut random, 3.0).abs() + 0.01);
            let (low, mut motion) = (centre.as_dvec3() + offset, spread(&mut random, 12.0) - offset);
            (0..random.usize(..3)).for_each(|_| motion[random.usize(..3)] = 0.0);
            let body = [DVec3::ZERO, low + size - low];
            if obstacles_from(&blocks, low).any(|obstacle| depth(body, obstacle) > 0.0) {
                continue;
            }
            let touches = obstacles_from(&blocks, low).filter_map(|obstacle| first_touch(body, motion, obstacle));
            let first = touches.min_by(|a, b| a.0.total_cmp(&b.0));
            // It may pass what it only grazes.
            if first.is_some_and(|(_, depth)| depth <= 2_f64.powi(-16)) {
                continue;
            }
            let (expected, found) = (first.map(|(time, _)| time), world.sweep_box([low + size, low], motion, is_solid));
            assert_eq!(found.is_some(), expected.is_some(), "{size} from {low} by {motion}");
            outcomes[usize::from(found.is_some())] += 1;
            let Some((found, time)) = found.zip(expected) else { continue };
            assert!(found.motion.abs_diff_eq(motion * time, 1e-9), "{found:?} after {time} of {motion}");
            let pushed = body.map(|corner| corner + found.motion - found.face.normal().as_dvec3() * 1e-6);
            assert_eq!(world.block(found.position), found.block);
            assert!(obstacles_from(&[(found.position, found.block)], low).any(|it| depth(pushed, it) > 0.0));
        }
        assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
    }
}

#[test]
fn nothing_is_too_fast_or_too_small_to_be_stopped() {
    let mut world = World::new(&REGISTRY);
    world.fill(Bounds::new([-1, -1, 500], [0, 0, 500]), SHEET).unwrap();
    // The point runs along the seam between four blocks.
    for (size, speed) in [(0.5, 501.0), (0.0, 501.0), (0.5, 1e9), (0.0, 1e300)] {
        let contact = world.sweep_box([DVec3::splat(-size), DVec3::ZERO], DVec3::Z * speed, is_solid).unwrap();
        assert!(contact.face == Face::North && (contact.motion.z - 500.1875).abs() < 1e-4, "{contact:?}");
    }
}

#[test]
fn a_box_slides_along_a_floor_and_a_wall_without_sticking_or_sinking() {
    let mut random = fastrand::Rng::with_seed(2);
    for centre in CENTRES {
        let mut world = World::new(&REGISTRY);
        world.fill(Bounds::new(centre + IVec3::new(-32, -1, -2), centre + IVec3::new(32, -1, 2)), CUBE).unwrap();
        world.fill(Bounds::new(centre + IVec3::new(-32, 0, 1), centre + IVec3::new(32, 2, 1)), CUBE).unwrap();
        let mut feet = centre.as_dvec3() + DVec3::new(0.7, 0.0, 0.7);
        for _ in 0..20_000 {
            // Tenths often end right on a seam.
            let along = if random.u16(..500) == 0 { random.f64() } else { f64::from(random.i32(-9..=9)) / 10.0 };
            let along = if (feet.x + along - f64::from(centre.x)).abs() > 30.0 { -along } else { along };
            let [down, aside] = [(); 2].map(|()| 10_f64.powi(random.i32(-9..=1)));
            let slide = walk(&world, &mut feet, [along, -down, aside], 0.0);
            assert!(!slide.stopped.x && (slide.motion.x - along).abs() < 1e-12, "{slide:?} at {feet}");
            assert!(down < 1e-5 || slide.stopped.y);
            let offset = feet - centre.as_dvec3();
            assert!(offset.y.abs() < 2e-6 && (offset.z - 0.7).abs() < 2e-6, "{offset}");
        }
    }
}

#[test]
fn a_box_that_is_thrown_about_never_enters_a_block() {
    let mut random = fastrand::Rng::with_seed(3);
    for centre in CENTRES {
        let (mut world, mut blocks) = strewn(&mut random, Bounds::around(centre, 4), 12);
        blocks.retain(|&(cell, _)| !Bounds::around(centre, 1).contains(cell));
        world.fill(Bounds::around(centre, 1), BlockId::AIR).unwrap();
        for cell in Bounds::around(centre, 5).cells().filter(|&cell| !Bounds::around(centre, 4).contains(cell)) {
            world.set_block(cell, CUBE).unwrap();
            blocks.push((cell, CUBE));
        }
        let (mut feet, mut way, mut stops) = (centre.as_dvec3(), 0.0, 0);
        for _ in 0..5000 {
            let motion =
                spread(&mut random, 2.0) * DVec3::from([(); 3].map(|()| 10_f64.powi(random.i32(-7..=3).min(0))));
            let slide = walk(&world, &mut feet, motion * [1.0, 20.0][random.usize(..2)], 0.6);
            (way, stops) = (way + slide.motion.length(), stops + u32::from(slide.stopped.any()));
            assert!(obstacles_from(&blocks, feet).all(|obstacle| depth(PLAYER, obstacle) < 3e-5), "at {feet}");
            assert!((feet - centre.as_dvec3()).abs().max_element() < 5.0);
        }
        assert!(way > 1000.0 && stops > 1000, "{way} blocks, {stops} stops");
    }
}

#[test]
fn a_box_climbs_stairs_but_no_wall_and_not_under_a_low_roof() {
    for centre in CENTRES {
        let mut world = World::new(&REGISTRY);
        let end_of_walk = |world: &World, step| {
            let mut feet = centre.as_dvec3() + DVec3::new(0.5, 0.0, 0.5);
            let stopped = (0..100).map(|_| walk(world, &mut feet, [0.1, -0.1, 0.0], step).stopped).last();
            assert_eq!(stopped, Some(BVec3::new(true, true, false)));
            ((feet - centre.as_dvec3()) * 1e4).round().truncate().to_array().map(|length| length / 1e4)
        };
        world.fill(Bounds::new(centre - IVec3::Y, centre + IVec3::new(9, -1, 0)), CUBE).unwrap();
        for (x, y, block) in [(2, 0, STAIRS), (3, 1, STAIRS), (4, 2, SLAB), (5, 3, SLAB)] {
            world.set_block(centre + IVec3::new(x, y, 0), block).unwrap();
        }
        assert_eq!([end_of_walk(&world, 0.6), end_of_walk(&world, 0.4)], [[4.7, 2.5], [1.7, 0.0]]);
        world.set_block(centre + IVec3::new(1, 2, 0), CUBE).unwrap();
        assert_eq!(end_of_walk(&world, 0.6), [1.7, 0.0]);
    }
}

#[test]
fn a_box_fits_a_gap_of_its_own_size_and_can_leave_a_block() {
    let mut world = World::new(&REGISTRY);
    world.fill(Bounds::new([-1, -9, -1], [1, 0, 1]), CUBE).unwrap();
    world.fill(Bounds::new([0, -8, 0], [0, 0, 0]), BlockId::AIR).unwrap();
    let fall = world.sweep_box([DVec3::Y * 3.0, DVec3::new(1.0, 4.0, 1.0)], DVec3::NEG_Y * 20.0, is_solid).unwrap();
    assert_eq!((fall.position, fall.face, fall.motion), (IVec3::new(0, -9, 0), Face::Up, DVec3::NEG_Y * 11.0));
    world.set_block([5, 0, 0], FENCE).unwrap();
    assert_eq!(walk(&world, &mut DVec3::new(5.5, 0.0, 0.5), DVec3::X, 0.0).motion, DVec3::X);
}

#[test]
fn a_box_or_a_motion_that_is_not_finite_goes_nowhere() {
    let mut world = World::new(&REGISTRY);
    world.fill(Bounds::around(IVec3::ZERO, 2), CUBE).unwrap();
    for bad in [f64::NAN, f64::INFINITY].map(|number| DVec3::ONE.with_y(number)) {
        for (corners, motion) in [(PLAYER, bad), ([bad, DVec3::ZERO], DVec3::X)] {
            assert_eq!(world.sweep_box(corners, motion, is_solid), None);
            assert_eq!(world.slide_box(corners, motion, 0.6, is_solid), Slide::default());
        }
    }
}
