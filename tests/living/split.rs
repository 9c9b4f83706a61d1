//! One endless world, streamed around several eyes.

use std::collections::HashSet;

use ashvox::Headless;
use ashvox::glam::DVec3;

use crate::land::Land;
use crate::support::{Oracle, SIZE, View, with_gpu};

#[test]
fn the_chunks_around_each_eye_are_loaded_and_no_others_stay() {
    let (land, mut random) = (Land::default(), fastrand::Rng::with_seed(1));
    let mut world = land.world();
    let loaded_alone = |&(eye, distance): &(DVec3, u32)| {
        let mut world = land.world();
        world.stream_around(eye, distance).unwrap();
        world.wait_until_ready();
        Vec::from_iter(world.chunks().map(|(at, _)| at))
    };
    for _ in 0..40 {
        let count = random.usize(..4);
        let mut view = |_| (DVec3::new(random.f64() * 200.0, 9.0, random.f64() * 99.0), random.u32(1..3));
        let views = Vec::from_iter((0..count).map(&mut view));
        world.stream_around_each(&views).unwrap();
        // Some moves come while the last is still loading.
        if random.bool() {
            world.wait_until_ready();
            let kept = views.iter().flat_map(|&(eye, distance)| loaded_alone(&(eye, distance + 1))).collect();
            let held = HashSet::<_>::from_iter(world.chunks().map(|(at, _)| at));
            assert!(held.is_subset(&kept) && views.iter().flat_map(loaded_alone).all(|at| held.contains(&at)));
        }
    }
}

#[test]
fn each_eye_sees_what_it_would_alone() {
    with_gpu(|gpu| {
        let (land, mut oracle, mut target) = (Land::default(), Oracle::new(gpu), Headless::new(gpu, SIZE).unwrap());
        let mut world = land.world();
        for apart in [20.0, 5000.0, -60.0] {
            let views = [View::new(2), View::new(3).moved([apart, 0.0, 9.0])];
            world.stream_around_each(&views.map(|view| (view.camera.eye, view.distance))).unwrap();
            world.wait_until_ready();
            views.into_iter().for_each(|view| oracle.check(&target.render(&view.frame(&world)).unwrap(), &land, view));
        }
    });
}
