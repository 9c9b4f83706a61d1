//! The faults that distant terrain is known for.

use ashvox::Lighting;
use ashvox::glam::DVec4;

use super::*;
use crate::support::{assert_same, with_gpu};

#[test]
fn a_calm_sea_has_no_line_where_levels_meet() {
    // Its surface is at an odd height, and its floor shows through.
    let sea = Scenery::new(|cell| [STONE, WATER, AIR][usize::from(cell.y > 1) + usize::from(cell.y > 4)]);
    with_gpu(|gpu| {
        // It sees levels 0 to 3, and not the edge of the world.
        let camera = Camera::look_at([3.3, 34.0, 5.1], [33.0, 0.0, 20.0]);
        for world in [sea.held(24), sea.generated()] {
            let [full, coarse] = [0.0, 4.0].map(|pixels| fresh(gpu, frame(&world, camera, settings(pixels, 20))));
            assert_eq!(holes(&full), 0);
            assert_same(&coarse, &full, "the sea");
        }
    });
}

#[test]
fn no_frame_of_a_flight_has_a_crack() {
    with_gpu(|gpu| {
        let (world, mut host) = (Scenery::new(hills).generated(), Host::new(gpu, SIZE).unwrap());
        let mut settings = settings(4.0, 128);
        settle(&mut host, frame(&world, flying(0.0, 0.0, 0.0), settings), drop);
        // Faster than the workers, so that parents and children stand in for one another.
        for step in 0..150 {
            settings.edges = [Edges::Exact, Edges::Fast][step % 2];
            let along = 7.3 * step as f64 - if step > 100 { 14.0 * (step - 100) as f64 } else { 0.0 };
            host.submit(&frame(&world, flying(along, 0.3 * along, 0.11 * step as f64), settings)).unwrap();
            assert_eq!(holes(&host.picture(0)), 0, "in frame {step}");
        }
    });
}

#[test]
fn no_still_of_halved_hills_has_a_crack() {
    with_gpu(|gpu| {
        let (world, mut random) = (Scenery::new(hills).held(20), fastrand::Rng::with_seed(4));
        let mut target = Headless::with_samples(gpu, SIZE, 4).unwrap();
        for _ in 0..12 {
            let camera = flying(60.0 * random.f64(), 60.0 * random.f64(), 7.0 * random.f64());
            let camera = Camera { direction: camera.direction.with_y(-1.7), ..camera };
            let picture =
                target.render(&frame(&world, camera, settings([2.0, 4.0, 9.0][random.usize(..3)], 64))).unwrap();
            assert_eq!(holes(&picture), 0, "{camera:?}");
        }
    });
}

#[test]
fn a_tunnel_ends_in_rock_where_the_coarse_levels_have_filled_it() {
    let rock = Scenery::new(|cell| if (2..6).contains(&cell.y) && (2..8).contains(&cell.z) { AIR } else { STONE });
    with_gpu(|gpu| {
        let camera = Camera::look_at([0.0, 4.0, 5.0], [9.0, 4.0, 5.0]);
        assert_eq!(holes(&fresh(gpu, frame(&rock.held(8), camera, settings(4.0, 64)))), 0);
    });
}

fn mean(picture: &RgbaImage) -> DVec4 {
    picture.pixels().map(|pixel| DVec4::from(pixel.0.map(f64::from))).sum::<DVec4>() / f64::from(SIZE.element_product())
}

#[test]
fn a_forest_has_the_same_colour_in_every_level() {
    let forest = Scenery::new(|cell| {
        let lot = cell.div_euclid(IVec3::splat(7)).with_y(0);
        let crown = 7 * lot + IVec3::new(2 + roll(lot, 3), 4 + roll(lot + 1, 4), 2 + roll(lot + 2, 3));
        match cell - crown {
            _ if cell.y <= 0 => GRASS,
            _ if roll(lot + 3, 5) == 0 => AIR,
            IVec3 { x: 0, y: ..=0, z: 0 } => LOG,
            offset if offset.length_squared() <= 7 => LEAVES,
            _ => AIR,
        }
    });
    with_gpu(|gpu| {
        let (world, mut target) = (forest.held(10), Headless::with_samples(gpu, SIZE, 4).unwrap());
        for from in [[0.0, 200.0, 0.0], [120.0, 200.0, 90.0]] {
            let colours = [0.0, 3.0, 6.0, 12.0, 24.0]
                .map(|pixels| mean(&target.render(&frame(&world, map(from), settings(pixels, 64))).unwrap()));
            let worst =
                colours.iter().map(|&colour| (colour - colours[0]).abs().element_sum() / 3.0).fold(0.0, f64::max);
            assert!(worst < 5.0, "from {from:?}: {colours:.1?}");
        }
    });
}

#[test]
fn distant_lamps_light_the_night_as_near_ones_do() {
    let village = Scenery::new(|cell| {
        [GRASS, TORCH, AIR][usize::from(cell.y > 0) + usize::from(cell.y > 1 || cell.y == 1 && roll(cell, 600) > 0)]
    });
    with_gpu(|gpu| {
        let (world, mut target) = (village.held(8), Headless::new(gpu, SIZE).unwrap());
        let mut green = |world: &World, pixels| {
            let mut night = settings(pixels, 64);
            night.time_of_day = 0.0;
            mean(&target.render(&frame(world, map([0.0, 200.0, 0.0]), night)).unwrap()).y
        };
        let unlit = green(&Scenery::new(|cell| if cell.y > 0 { AIR } else { GRASS }).held(8), 0.0);
        let gains = [0.0, 3.0, 6.0, 12.0, 24.0].map(|pixels| green(&world, pixels) - unlit);
        assert!(gains[0] > 10.0 && gains.iter().all(|gain| (0.6..1.5).contains(&(gain / gains[0]))), "{gains:.1?}");
    });
}

#[test]
fn pacing_across_a_border_changes_no_level() {
    with_gpu(|gpu| {
        let (world, mut host) = (Scenery::new(hills).held(10), Host::new(gpu, SIZE).unwrap());
        let mut uploads_of_a_lap = |ends: [f64; 2]| {
            let mut uploaded = 0;
            for x in ends {
                settle(&mut host, frame(&world, flying(x, 3.0, 0.0), settings(3.0, 64)), |frame| {
                    uploaded += frame.uploaded_instances
                });
            }
            uploaded
        };
        let mut crossings = 0;
        for start in (0..10).map(|step| 5.0 * f64::from(step)) {
            crossings += u32::from(uploads_of_a_lap([start, start + 4.0]) > 0);
            assert_eq!(uploads_of_a_lap([start, start + 4.0]), 0, "from {start}");
        }
        assert!(crossings > 5 && (0..2).all(|_| uploads_of_a_lap([0.0, 50.0]) > 0));
    });
}

#[test]
fn barriers_torches_and_flowers_leave_no_ghost() {
    let littered = Scenery::new(|cell| match cell.y {
        ..=0 => STONE,
        1 => [BARRIER, TORCH, POPPY][roll(cell, 3) as usize],
        _ => [BARRIER, AIR][roll(cell, 2) as usize],
    });
    let bare = Scenery::new(|cell| if cell.y > 0 { AIR } else { STONE });
    with_gpu(|gpu| {
        let mut settings = settings(4.0, 64);
        settings.lighting = Lighting::Flat;
        let picture = |world: World| fresh(gpu, frame(&world, map([90.0, 120.0, 60.0]), settings));
        assert_same(&picture(littered.held(8)), &picture(bare.held(8)), "halved");
        assert_same(&picture(littered.generated()), &picture(bare.generated()), "generated");
    });
}

#[test]
fn the_distance_shows_edits_made_before_and_after_flying_away() {
    let (scenery, towers) =
        (Scenery::new(hills), [Bounds::new([0, 0, 0], [19, 45, 19]), Bounds::new([-9, -9, 40], [9, 60, 70])]);
    let worlds: [&dyn Fn() -> World; 2] = [&|| scenery.held(14), &|| scenery.generated()];
    with_gpu(|gpu| {
        for make in worlds {
            let (mut world, mut host, settings) = (make(), Host::new(gpu, SIZE).unwrap(), settings(6.0, 32));
            // On this map no node is within the hysteresis.
            let (near, far) = (flying(-20.0, 5.0, 0.0), map([150.0, 200.0, 100.0]));
            let mut before = fresh(gpu, frame(&world, far, settings));
            world.stream_around(near.eye, 4).unwrap();
            world.wait_until_ready();
            settle(&mut host, frame(&world, near, settings), drop);
            for built in 1..=towers.len() {
                world.fill(towers[built - 1], BRICKS).unwrap();
                world.stream_around(far.eye, 1).unwrap();
                world.wait_until_ready();
                settle(&mut host, frame(&world, far, settings), drop);

                let mut unseen = make();
                towers[..built].iter().for_each(|&tower| unseen.fill(tower, BRICKS).unwrap());
                let expected = fresh(gpu, frame(&unseen, far, settings));
                assert_same(&host.picture(0), &expected, &format!("tower {built}"));
                assert!(std::mem::replace(&mut before, expected) != before);
            }
        }
    });
}
