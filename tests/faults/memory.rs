//! Where device memory comes from, how much of it counts, and how often it is allocated.

use ashvox::image::RgbaImage;
use ashvox::{BlockId, Bounds, Error, Gpu, GpuOptions, Headless, Limits};
use test_driver::{Integrated, ledger};

use crate::stage::{SIZE, Stage, validated};

const MIB: u64 = 1 << 20;

fn integrated() -> Integrated {
    ledger(|ledger| ledger.integrated.clone()).unwrap()
}

#[test]
fn an_integrated_gpu_draws_from_shared_memory_once_its_own_heap_is_full() {
    let stage = Stage::new();
    let draw = |gpu: &Gpu| {
        let mut target = Headless::new(gpu, [800, 600]).unwrap();
        (stage.with_frame(|frame| target.render(frame)).unwrap(), target)
    };
    let (expected, _) = draw(&Gpu::new(&validated()).unwrap());
    // With no word from the driver, half of the shared heap counts.
    for (budgets, usable) in [(Some([3 * MIB, 600 * MIB]), 603 * MIB), (None, 504 * MIB)] {
        ledger(|ledger| ledger.integrated = Some(Integrated::new([4 * MIB, 1000 * MIB], budgets)));
        let gpu = Gpu::new(&validated()).unwrap();
        assert_eq!((gpu.info().limits.heap_size, gpu.budget()), (usable, usable / 5 * 4));
        let (picture, _target) = draw(&gpu);
        let [own, shared] = integrated().used();
        assert!(picture == expected);
        assert!(own > MIB && own + shared == gpu.allocated_bytes(), "{own} and {shared}");
        assert_eq!(integrated().refused, 0);
    }
}

#[test]
fn a_heap_that_refuses_sooner_than_it_said_is_passed_over() {
    test_driver::install();
    ledger(|ledger| ledger.integrated = Some(Integrated::new([4 * MIB, 1000 * MIB], None)));
    // Neither knows what the other has taken.
    let gpus = [(); 2].map(|()| Gpu::new(&validated()).unwrap());
    let _targets = gpus.each_ref().map(|gpu| Headless::new(gpu, [800, 800]).unwrap());
    assert!(integrated().refused > 0);
}

#[test]
fn the_samples_that_fit_a_budget_draw_within_it() {
    let (stage, size) = (Stage::new(), [640, 480]);
    let gpu = Gpu::new(&validated()).unwrap();
    for (budget, expected) in [(32 * MIB, 4), (9 * MIB, 1)] {
        gpu.set_budget(Some(budget));
        assert_eq!(gpu.samples_that_fit(size).unwrap(), expected);
        let mut target = Headless::with_samples(&gpu, size, expected).unwrap();
        stage.with_frame(|frame| target.render(frame)).unwrap();
        assert_eq!(target.renderer().statistics().distance_that_fits, None);
    }
    assert!(matches!(Headless::with_samples(&gpu, size, 4), Err(Error::Limit(_))));
    assert_eq!(gpu.samples_that_fit([u32::MAX; 2]).unwrap(), 1);
}

#[test]
fn a_higher_budget_is_advised_only_where_the_device_has_the_memory() {
    test_driver::install();
    let advises_more = |heap_size, budget| {
        let limits = Limits { heap_size, ..Limits::NONE };
        let gpu = Gpu::new(&GpuOptions { limits, budget, ..GpuOptions::default() }).unwrap();
        let refusal = Headless::new(&gpu, [1024, 1024]).unwrap_err().to_string();
        assert!(refusal.contains("smaller picture"), "{refusal}");
        refusal.contains("raise the budget")
    };
    assert!(advises_more(100 * MIB, Some(MIB)));
    assert!(!advises_more(MIB, Some(100 * MIB)));
    assert!(!advises_more(MIB, None));
}

fn idle(stage: &Stage, target: &mut Headless, frames: usize) {
    (0..frames).for_each(|_| stage.with_sprites_alone(|frame| target.submit(frame)).unwrap());
}

#[test]
fn edits_between_idle_frames_allocate_no_memory() {
    let mut stage = Stage::new();
    let stone = stage.world.block([0, 0, 0]);
    let mut target = Headless::new(&Gpu::new(&GpuOptions::default()).unwrap(), SIZE).unwrap();
    let mut allocations_of = |edits| {
        let before = ledger(|ledger| ledger.allocations);
        for edit in 0..edits {
            stage.world.fill(Bounds::new([0, 1, 0], [1, 1, 1]), [stone, BlockId::AIR][edit % 2]).unwrap();
            // An odd number, so that the edits fall to each frame in flight in turn.
            for frame in 0..21 {
                stage.with_frame(|frame| target.submit(frame)).unwrap();
                assert_eq!(target.renderer().statistics().uploaded_instances > 0, frame == 0);
            }
        }
        ledger(|ledger| ledger.allocations) - before
    };
    assert!(allocations_of(4) > 0);
    assert_eq!(allocations_of(8), 0);
}

#[test]
fn one_burst_of_uploads_is_given_back_at_once_and_streaming_after_a_pause() {
    let mut stage = Stage::new();
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let mut target = Headless::new(&gpu, SIZE).unwrap();
    let pixels = RgbaImage::new(256, 256);
    stage.atlases.add(pixels.clone()).unwrap();
    let mut bytes_after = |stage: &Stage, frames| {
        idle(stage, &mut target, frames);
        gpu.allocated_bytes()
    };
    let (uploading, settled) = (bytes_after(&stage, 2), bytes_after(&stage, 4));
    assert!(settled < uploading);
    assert_eq!(bytes_after(&stage, 20), settled);

    let image = stage.atlases.add(RgbaImage::new(2, 2)).unwrap();
    let mut upload_and_wait = |frames| {
        stage.atlases.write(image, [0, 0], &RgbaImage::new(2, 2)).unwrap();
        bytes_after(&stage, frames)
    };
    assert!(upload_and_wait(100) > settled);
    assert_eq!(upload_and_wait(600), settled);
}

#[test]
fn a_lowered_budget_takes_idle_staging_memory_back() {
    let mut stage = Stage::new();
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let mut target = Headless::new(&gpu, SIZE).unwrap();
    idle(&stage, &mut target, 6);
    let settled = gpu.allocated_bytes();
    stage.atlases.add(RgbaImage::new(2, 2)).unwrap();
    idle(&stage, &mut target, 6);
    assert!(gpu.allocated_bytes() > settled);
    gpu.set_budget(Some(settled));
    idle(&stage, &mut target, 2);
    assert_eq!(gpu.allocated_bytes(), settled);
}
