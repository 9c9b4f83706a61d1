//! Device limits and the memory budget. Software drivers enforce neither, so these tests inject them and count.

use ashvox::{BlockId, Bounds, Camera, Chunk, Error, Forecast, Gpu, Headless, Limits, Statistics, World};

use crate::host::{FRAMES_IN_FLIGHT, Host};
use crate::land::{Land, REGISTRY, block};
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu, with_limits};

pub const SMALL_PAGES: Limits = Limits { max_storage_buffer_range: 96 << 10, ..Limits::NONE };
const DISTANCE: u32 = 9;

/// What the pages of the whole scene take.
fn whole_scene_bytes() -> u64 {
    let (mut world, view) = (Land::default().world(), View::new(DISTANCE));
    view.load(&mut world);
    Forecast::new(&world, view.camera.eye, &view.frame(&world).settings, Limits::NONE, u64::MAX).page_bytes
}

/// Settles while checking the budget at every frame.
fn settle_within_budget(view: View, host: &mut Host, world: &mut World) -> Statistics {
    let gpu = host.renderer.gpu().clone();
    view.settle(host, world, |_| assert!(gpu.allocated_bytes() <= gpu.budget()))
}

#[test]
fn each_limit_splits_the_pages_and_changes_no_pixel() {
    const MOST: u64 = 400 << 10;
    let draw = |gpu: &Gpu| {
        let (mut target, mut world, view) =
            (Headless::new(gpu, SIZE).unwrap(), Land::default().world(), View::new(DISTANCE));
        let picture = view.render(&mut target, &mut world);
        let forecast =
            Forecast::new(&world, view.camera.eye, &view.frame(&world).settings, gpu.info().limits, gpu.budget());
        let held = target.renderer().statistics();
        assert_eq!((forecast.instance_bytes, held.distance_that_fits), (held.instance_bytes, None));
        assert!(forecast.page_bytes.abs_diff(held.page_bytes) <= held.page_bytes / 10);
        (picture, held)
    };
    let (expected, whole) = with_limits(Limits::GUARANTEED, draw);
    assert!(whole.pages == 1 && whole.page_bytes > 2 * MOST, "{whole:?}");

    let allocation = Limits { max_memory_allocation_size: MOST, ..Limits::NONE };
    for limits in [allocation, Limits { max_buffer_size: MOST, ..Limits::NONE }, SMALL_PAGES] {
        let (picture, held) = with_limits(limits, draw);
        assert_same(&picture, &expected, &format!("{limits:?}"));
        let pages = held.pages as u64;
        assert!(held.page_bytes <= pages.saturating_mul(limits.largest_buffer(u64::MAX).0));
        assert!(held.instance_bytes <= pages.saturating_mul(limits.max_storage_buffer_range));
    }
}

#[test]
fn the_farthest_chunks_go_first_and_come_back() {
    with_gpu(|reference| {
        with_gpu(|gpu| {
            let (whole, mut oracle) = (whole_scene_bytes(), Oracle::new(reference));
            let (land, view, mut host) = (Land::default(), View::new(DISTANCE), Host::new(gpu, SIZE).unwrap());
            let mut world = land.world();
            let [tight, looser] = [Some(whole), Some(whole / 2 * 3)];
            let distances = [tight, None, looser, tight, looser, None].map(|budget| {
                gpu.set_budget(budget);
                // The frames in flight still hold what they were given.
                (0..=FRAMES_IN_FLIGHT).for_each(|_| _ = view.play(&mut host, &mut world));
                let distance = settle_within_budget(view, &mut host, &mut world).distance_that_fits.unwrap_or(DISTANCE);
                oracle.check(&host.picture(0), &land, View { distance, ..view });
                distance
            });
            let [first, free, lowered, lowest, raised, freed] = distances;
            assert_eq!([free, freed], [DISTANCE; 2]);
            assert!(first.min(lowest) >= 3 && first.max(lowest) < lowered.min(raised), "{distances:?}");
        })
    });
}

#[test]
fn a_small_heap_is_a_budget_and_flying_and_building_keep_to_it() {
    with_gpu(|reference| {
        let (budget, mut oracle) = (whole_scene_bytes(), Oracle::new(reference));
        with_limits(Limits { heap_size: budget / 4 * 5, ..Limits::NONE }, |gpu| {
            let (mut land, mut view, mut host) = (Land::default(), View::new(DISTANCE), Host::new(gpu, SIZE).unwrap());
            let mut world = land.world();
            for step in 0..24 {
                view = view.moved([11.0, 0.0, -5.0]);
                let below = view.camera.eye.as_ivec3().with_y(11);
                land.edit(&mut world, Bounds::around(below, 7), block("oak_leaves"));
                view.play(&mut host, &mut world);
                assert!(gpu.allocated_bytes() <= budget);
                if step % 8 == 7 {
                    let distance = settle_within_budget(view, &mut host, &mut world).distance_that_fits.unwrap();
                    assert!(distance >= 2);
                    oracle.check(&host.picture(0), &land, View { distance, ..view });
                }
            }
        });
    });
}

#[test]
fn memory_returns_when_the_distance_shrinks_and_no_frame_has_a_hole() {
    with_gpu(|gpu| {
        let (land, near, mut host) = (Land::default(), View::new(2), Host::new(gpu, SIZE).unwrap());
        let (expected, mut world) = (Oracle::new(gpu).picture(&land, near), land.world());
        let far = View::new(DISTANCE).settle(&mut host, &mut world, drop);
        let (before, mut quiet) = (gpu.allocated_bytes(), 0);
        while quiet <= 2 * FRAMES_IN_FLIGHT {
            quiet = if near.play(&mut host, &mut world).complete { quiet + 1 } else { 0 };
            assert_same(&host.picture(0), &expected, "a frame while the pages shrink");
        }
        assert!(host.renderer.statistics().page_bytes < far.page_bytes / 3);
        assert!(gpu.allocated_bytes() < before - far.page_bytes / 2);
    });
}

#[test]
fn a_budget_that_holds_nothing_is_an_error_and_not_the_end() {
    with_gpu(|gpu| {
        let (land, view, mut target) = (Land::default(), View::new(2), Headless::new(gpu, SIZE).unwrap());
        let mut world = land.world();
        view.load(&mut world);
        gpu.set_budget(Some(1000));
        let error = target.render(&view.frame(&world)).unwrap_err();
        assert!(matches!(error, Error::Limit(_)) && error.to_string().contains("budget"), "{error}");
        gpu.set_budget(None);
        Oracle::new(gpu).check(&view.render(&mut target, &mut world), &land, view);
    });
}

#[test]
fn dense_chunks_under_any_budget_load_in_the_end() {
    let mut world = World::new(&REGISTRY);
    let chequered = Chunk::from_fn(|cell| if cell.element_sum() % 2 == 0 { block("stone") } else { BlockId::AIR });
    Bounds::new([0; 3], [15, 0, 3]).cells().for_each(|at| world.set_chunk(at, chequered.clone()).unwrap());
    let view = View { camera: Camera::look_at([-1.0, 8.0, 8.0], [-9.0, 8.0, 8.0]), ..View::new(16) };
    let distances = [2_000_000, 3_000_000, 5_000_000, 8_000_000, 40_000_000].map(|budget| {
        with_gpu(|gpu| {
            gpu.set_budget(Some(budget));
            let held = settle_within_budget(view, &mut Host::new(gpu, SIZE).unwrap(), &mut world);
            held.distance_that_fits.unwrap_or(view.distance)
        })
    });
    assert!(distances.is_sorted_by(|less, more| less < more) && distances[4] == view.distance, "{distances:?}");
}
