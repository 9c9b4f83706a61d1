//! Bodies' shapes keep to the budget, and give their memory back.

use ashvox::{BlockId, Body, Bounds, Chunk, Error, Headless, World};

use crate::host::{FRAMES_IN_FLIGHT, Host};
use crate::land::{Land, REGISTRY, block};
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu};

/// So many chunks of a chequerboard, which has the most faces.
fn dense_ship(chunks: i32) -> World {
    let mut ship = World::new(&REGISTRY);
    let chequered = Chunk::from_fn(|cell| if cell.element_sum() % 2 == 0 { block("stone") } else { BlockId::AIR });
    Bounds::new([0; 3], [chunks - 1, 0, 0]).cells().for_each(|at| ship.set_chunk(at, chequered.clone()).unwrap());
    ship
}

#[test]
fn the_world_gives_way_to_a_ship_under_a_full_budget_and_comes_back_when_it_is_dropped() {
    with_gpu(|reference| {
        with_gpu(|gpu| {
            let (land, view, mut host) = (Land::default(), View::new(12), Host::new(gpu, SIZE).unwrap());
            let mut world = land.world();
            view.load(&mut world);
            gpu.set_budget(Some(4_500_000));
            let mut settle = |bodies: &[Body]| {
                let frames = std::iter::repeat_with(|| {
                    host.submit(&view.frame(&world).with_bodies(bodies)).unwrap();
                    assert!(gpu.allocated_bytes() <= gpu.budget());
                    host.renderer.statistics()
                });
                // The frames in flight must have let go of what they held.
                let mut quiet = 0;
                let is_settled = |held: &ashvox::Statistics| {
                    quiet = if held.complete { quiet + 1 } else { 0 };
                    quiet > 2 * FRAMES_IN_FLIGHT
                };
                let held = frames.take(100_000).find(is_settled).expect("loading ends");
                (held.distance_that_fits.unwrap(), held.shape_bytes, host.picture(0))
            };
            let (before, ..) = settle(&[]);
            let ship = dense_ship(6);
            let bodies = [Body::new(&ship, [14.0, 18.0, 9.0]).scaled(0.1)];
            let (distance, shape_bytes, picture) = settle(&bodies);
            assert!(distance < before && shape_bytes > 500_000, "{distance} after {before}, with {shape_bytes} bytes");
            let (mut fresh, near) = (land.world(), View { distance, ..view });
            view.load(&mut fresh);
            let expected = Headless::new(reference, SIZE).unwrap().render(&near.frame(&fresh).with_bodies(&bodies));
            assert_same(&picture, &expected.unwrap(), "a ship under a full budget");

            drop(ship);
            let (after, shape_bytes, _) = settle(&[]);
            assert!(after > distance && shape_bytes == 0, "{after} after {distance}, with {shape_bytes} bytes");
        })
    });
}

#[test]
fn shapes_that_no_budget_holds_are_an_error_and_not_the_end() {
    with_gpu(|gpu| {
        let (land, view, mut target) = (Land::default(), View::new(2), Headless::new(gpu, SIZE).unwrap());
        let (mut world, ship) = (land.world(), dense_ship(40));
        view.load(&mut world);
        gpu.set_budget(Some(3_000_000));
        let error = target.render(&view.frame(&world).with_bodies(&[Body::new(&ship, [0.0; 3])])).unwrap_err();
        assert!(matches!(error, Error::Limit(_)) && error.to_string().contains("budget"), "{error}");
        gpu.set_budget(None);
        Oracle::new(gpu).check(&view.render(&mut target, &mut world), &land, view);
    });
}
