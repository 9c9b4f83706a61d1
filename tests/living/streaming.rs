//! What a renderer holds and uploads as the camera moves.

use ashvox::Headless;
use ashvox::glam::IVec3;

use crate::counting::allocations;
use crate::host::{FRAMES_IN_FLIGHT, Host};
use crate::land::Land;
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu};

#[test]
fn crossing_a_border_uploads_only_the_chunks_that_arrive() {
    with_gpu(|gpu| {
        let (mut host, mut world) = (Host::new(gpu, SIZE).unwrap(), Land::default().world());
        let mut visit = |view: View| {
            let mut uploaded = 0;
            let last = view.settle(&mut host, &mut world, |frame| uploaded += frame.uploaded_instances);
            (last.instances, uploaded)
        };
        let (here, there) = (View::new(3), View::new(3).moved([16.0, 0.0, 0.0]));
        let (before, _) = visit(here);
        assert_eq!(visit(here.moved([7.0, 0.0, -8.0])), (before, 0));
        // The slab that leaves is still resident, so all that is new is the slab that arrives: a seventh.
        let (after, uploaded) = visit(there);
        assert_eq!(uploaded, after - before);
        assert!((before / 10..before / 5).contains(&uploaded));
        assert_eq!([visit(here), visit(there)], [(after, 0); 2]);
    });
}

#[test]
fn a_still_frame_allocates_and_uploads_nothing() {
    with_gpu(|gpu| {
        let (mut host, mut world, view) = (Host::new(gpu, SIZE).unwrap(), Land::default().world(), View::new(2));
        view.settle(&mut host, &mut world, drop);
        (0..2 * FRAMES_IN_FLIGHT).for_each(|_| _ = view.play(&mut host, &mut world));
        let bytes = gpu.allocated_bytes();
        let still = || (0..20).for_each(|_| assert_eq!(view.play(&mut host, &mut world).uploaded_instances, 0));
        assert_eq!((allocations(still), gpu.allocated_bytes()), (0, bytes));
    });
}

#[test]
fn the_picture_is_the_same_far_out_and_below_zero() {
    with_gpu(|gpu| {
        let (mut oracle, view) = (Oracle::new(gpu), View::new(2));
        let at_origin = oracle.picture(&Land::default(), view);
        assert_ne!(at_origin, oracle.picture(&Land::default(), view.moved([0.125, 0.0, 0.0])));
        for shift in
            [[30_000_000, 0, 30_000_000], [-30_000_000; 3], [-48, -64, -16], [i32::MAX - 159, 0, i32::MIN + 160]]
        {
            let shift = IVec3::from(shift);
            assert_same(&oracle.picture(&Land::moved_by(shift), view.moved(shift)), &at_origin, &shift.to_string());
        }
    });
}

#[test]
fn a_changed_distance_shows_in_the_next_picture() {
    with_gpu(|gpu| {
        let (land, mut oracle, mut target) = (Land::default(), Oracle::new(gpu), Headless::new(gpu, SIZE).unwrap());
        let (mut world, mut pictures) = (land.world(), Vec::new());
        for view in [3, 2, 0, 5, 1, 4].map(View::new) {
            let picture = view.render(&mut target, &mut world);
            oracle.check(&picture, &land, view);
            assert!(!pictures.contains(&picture));
            pictures.push(picture);
        }
    });
}

#[test]
fn memory_is_flat_over_a_long_flight() {
    with_gpu(|gpu| {
        let (land, mut host) = (Land::default(), Host::new(gpu, SIZE).unwrap());
        let (mut world, mut view) = (land.world(), View::new(2));
        let [early, late] = [30, 120].map(|steps| {
            let held = (0..steps).map(|_| {
                view = view.moved([16.0, 0.0, 5.0]);
                view.load(&mut world);
                assert!(world.chunks().len() <= 9 * 9 * 3);
                view.settle(&mut host, &mut world, drop).page_bytes
            });
            held.max().unwrap()
        });
        assert!(late <= early, "the pages grew from {early} to {late} bytes");
        Oracle::new(gpu).check(&host.picture(0), &land, view);
    });
}
