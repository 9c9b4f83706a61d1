//! What is made again and again is given back: objects of the device, its memory, and the heap.

use ashvox::{Gpu, GpuOptions, Headless};
use test_driver::ledger;

use crate::counting::HELD;
use crate::stage::{SIZE, Stage, validated};

/// Once a first few rounds have filled whatever is kept for reuse, many more must leave the same behind.
fn assert_steady(gpu: &Gpu, rounds: usize, mut run: impl FnMut(usize)) {
    run(rounds / 20);
    let before = (gpu.allocated_bytes(), ledger(|ledger| ledger.live()));
    let held = HELD.get();
    run(rounds);
    assert_eq!(HELD.get().wrapping_sub(held), 0, "bytes of the heap");
    assert_eq!((gpu.allocated_bytes(), ledger(|ledger| ledger.live())), before);
}

#[test]
fn a_thousand_resizes_leak_nothing() {
    let (stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(1));
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let mut target = Headless::new(&gpu, SIZE).unwrap();
    let expected = stage.with_frame(|frame| target.render(frame)).unwrap();
    let mut draw = |size| {
        target.resize(size).unwrap();
        stage.with_frame(|frame| target.render(frame)).unwrap()
    };
    assert_steady(&gpu, 1000, |resizes| {
        (0..resizes).for_each(|_| drop(draw([random.u32(1..130), random.u32(1..40)])));
        // Each frame in flight keeps memory for frames like its last.
        assert!((0..4).all(|_| draw(SIZE) == expected));
    });
}

#[test]
fn a_hundred_renderers_leak_nothing_even_with_frames_in_flight() {
    let stage = Stage::new();
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    assert_steady(&gpu, 100, |renderers| {
        for _ in 0..renderers {
            let mut target = Headless::new(&gpu, SIZE).unwrap();
            stage.with_frame(|frame| target.submit(frame)).unwrap();
            stage.with_sprites_alone(|frame| target.submit(frame)).unwrap();
            assert!(gpu.allocated_bytes() > 0);
        }
    });
    assert_eq!(gpu.allocated_bytes(), 0);
    drop(gpu);
    assert_eq!(ledger(|ledger| (ledger.live(), ledger.destroyed_in_flight())), (vec![], 0));
}

#[test]
fn a_target_outlives_all_that_it_was_made_from_and_one_that_is_forgotten_harms_no_other() {
    let stage = Stage::new();
    let gpu = Gpu::new(&validated()).unwrap();
    let log = gpu.validation_log().clone();
    let [mut forgotten, mut kept] = [(); 2].map(|()| Headless::new(&gpu, SIZE).unwrap());
    let expected = stage.with_frame(|frame| forgotten.render(frame)).unwrap();
    stage.with_sprites_alone(|frame| forgotten.submit(frame)).unwrap();
    stage.with_frame(|frame| kept.submit(frame)).unwrap();
    std::mem::forget(forgotten);
    drop((gpu, stage));
    assert!(kept.read().unwrap() == expected);
    drop(kept);
    log.check().unwrap();
}
