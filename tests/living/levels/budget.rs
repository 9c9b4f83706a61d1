//! Levels of detail in too little memory.

use ashvox::{Forecast, Limits};

use super::*;
use crate::support::{assert_same, with_gpu};

#[test]
fn a_window_gets_coarser_before_it_gets_shorter_and_recovers() {
    with_gpu(|gpu| {
        let (world, mut host) = (Scenery::new(hills).generated(), Host::new(gpu, SIZE).unwrap());
        let view = frame(&world, flying(0.0, 0.0, 0.4), settings(2.0, 64));
        let ample = settle(&mut host, view, drop);
        assert_eq!((ample.detail_that_fits, ample.distance_that_fits), (None, None));

        let (mut budget, mut last) = (2 * gpu.allocated_bytes(), ample);
        while last.detail_that_fits < Some(4.0) {
            budget -= budget / 32;
            gpu.set_budget(Some(budget));
            let tight = settle(&mut host, view, |frame| assert_eq!(frame.distance_that_fits, None));
            assert!(tight.detail_that_fits >= last.detail_that_fits && holes(&host.picture(0)) == 0, "{tight:?}");
            // It has found a size, and keeps to it.
            (0..5).for_each(|_| assert_eq!(settle(&mut host, view, drop).detail_that_fits, tight.detail_that_fits));
            assert!(gpu.allocated_bytes() <= budget);
            last = tight;
        }
        gpu.set_budget(None);
        assert_eq!(settle(&mut host, view, drop).detail_that_fits, None);
    });
}

#[test]
fn a_window_gets_shorter_when_the_coarsest_cells_do_not_fit() {
    let sponge = Scenery::new(|cell| [AIR, STAIRS][roll(cell + 99 * cell.y, 2) as usize]);
    with_gpu(|gpu| {
        let (world, mut host) = (sponge.generated(), Host::new(gpu, SIZE).unwrap());
        gpu.set_budget(Some(8_000_000));
        let tight = settle(&mut host, frame(&world, flying(0.0, 0.0, 0.4), settings(16.0, 8192)), drop);
        assert!(
            tight.detail_that_fits == Some(32.0) && tight.distance_that_fits.is_some() && tight.instances > 0,
            "{tight:?}"
        );
    });
}

#[test]
fn parts_that_fit_give_the_picture_that_does_not() {
    with_gpu(|gpu| {
        let world = Scenery::new(hills).generated();
        for (camera, pixels) in [(flying(0.0, 0.0, 0.4), 1.0), (map([90.0, 40.0, 70.0]), 0.0)] {
            gpu.set_budget(None);
            let (view, mut target) = (frame(&world, camera, settings(pixels, 64)), Headless::new(gpu, SIZE).unwrap());
            let (whole, chunks) = (target.render(&view).unwrap(), target.renderer().statistics().chunks);
            let mut budget = gpu.allocated_bytes();
            while target.renderer().statistics().chunks > chunks * 3 / 4 {
                budget -= budget / 16;
                gpu.set_budget(Some(budget));
                target.submit(&view).unwrap();
            }
            assert!(target.read().unwrap() != whole && target.renderer().statistics().distance_that_fits.is_some());

            let mut joined = RgbaImage::new(SIZE.x, SIZE.y);
            for corner in (0..60).map(|index| 16 * UVec2::new(index % 10, index / 10)) {
                let part = target.render(&view.with_part(corner, [16, 16])).unwrap();
                assert_eq!(target.renderer().statistics().distance_that_fits, None);
                for (x, y) in (0..256).map(|index| (corner.x + index % 16, corner.y + index / 16)) {
                    joined[(x, y)] = part[(x, y)];
                }
            }
            assert_same(&joined, &whole, &format!("{camera:?}"));
        }
    });
}

#[test]
fn the_forecast_is_what_a_window_holds() {
    with_gpu(|gpu| {
        let (world, mut host) = (Scenery::new(hills).generated(), Host::new(gpu, SIZE).unwrap());
        let (camera, settings) = (flying(0.0, 0.0, 0.4), settings(4.0, 512));
        let held = settle(&mut host, frame(&world, camera, settings), drop);
        let forecast = Forecast::for_size(&world, camera.eye, &settings, SIZE, Limits::NONE, u64::MAX);
        assert_eq!((forecast.chunks, forecast.instance_bytes), (held.chunks, held.instance_bytes));
        let cut = Forecast::for_size(&world, camera.eye, &settings, SIZE, Limits::NONE, forecast.page_bytes / 2);
        assert!(cut.distance_that_fits.is_some_and(|distance| distance < 512) && cut.chunks > 0, "{cut:?}");
    });
}
