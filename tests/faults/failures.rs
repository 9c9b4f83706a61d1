//! A headless target that runs out of memory, or loses its device.

use ashvox::ash::vk;
use ashvox::atlas::Placement;
use ashvox::image::RgbaImage;
use ashvox::sprite::Layer;
use ashvox::{Error, Gpu, GpuOptions, Headless, Planes, Result};
use test_driver::ledger;

use crate::stage::{SIZE, Stage};
use crate::sweep::{Run, sweep};

/// Uses all of a target, with frames in flight wherever they can be, and returns its pictures and depths.
fn program(stage: &mut Stage, validate: bool, run: &mut Run) -> Result<([RgbaImage; 3], Vec<f32>)> {
    let gpu = run.step(|| Gpu::new(&GpuOptions { validate, ..GpuOptions::default() }))?;
    run.logs.push(gpu.validation_log().clone());
    let mut target = run.step(|| Headless::new(&gpu, SIZE))?;
    run.step(|| {
        stage.with_frame(|&(mut frame)| {
            frame.settings.timed = true;
            target.start_capture(&[frame, frame.with_viewport([30, 2], [16, 12])], Planes::ColourAndData)
        })
    })?;
    let capture = run.step(|| target.next_capture())?.unwrap();
    for _ in 0..2 {
        run.step(|| stage.with_sprites_alone(|frame| target.submit(frame)))?;
    }
    let sprites = run.step(|| target.read())?;
    run.step(|| target.resize([20, 10]))?;
    let sheet = stage.atlases.add_to(Placement::Unmanaged, RgbaImage::new(8, 8))?;
    run.step(|| target.draw_into(&mut stage.atlases, sheet, &[Layer::screen(stage.batcher.batches()?)]))?;
    Ok(([capture.picture, sprites, stage.atlases.read(sheet)?], capture.data.unwrap().depths()))
}

fn sweep_program(
    failure: vk::Result,
    turns: impl Iterator<Item = usize>,
    validates: impl Fn(usize) -> bool,
) -> Vec<&'static str> {
    let mut stage = Stage::new();
    let expected = program(&mut stage, false, &mut Run::default()).unwrap();
    sweep(failure, turns, |run| program(&mut stage, validates(run.turn), run).map(|found| assert!(found == expected)))
}

/// Every second call, so that two tests share the work. The layer more than doubles it, so unless asked it watches
/// only every seventh.
fn sweep_allocations(failure: vk::Result, first: usize) {
    let always = std::env::var_os("ASHVOX_VALIDATE_EVERY_FAULT").is_some();
    let calls = sweep_program(failure, (first..).step_by(2), |turn| always || turn % 7 == 0);
    for call in ["vkCreateBuffer", "vkCreateImage", "vkAllocateMemory", "vkCreateShaderModule"] {
        assert!(calls.contains(&call), "{call} is not among {calls:?}");
    }
}

#[test]
fn each_even_allocation_can_fail_and_the_same_target_carries_on() {
    sweep_allocations(vk::Result::ERROR_OUT_OF_HOST_MEMORY, 0);
}

#[test]
fn each_odd_allocation_can_fail_and_the_same_target_carries_on() {
    sweep_allocations(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, 1);
}

/// Without the layer, which takes the work of a lost device for pending.
#[test]
fn a_device_can_be_lost_at_any_call_and_a_new_one_carries_on() {
    let calls = sweep_program(vk::Result::ERROR_DEVICE_LOST, 0.., |_| false);
    assert!(calls.contains(&"vkQueueSubmit2") && calls.contains(&"vkWaitForFences"), "{calls:?}");
}

#[test]
fn a_wait_that_fails_for_good_is_an_error_and_frees_nothing() {
    let stage = Stage::new();
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let [mut target, mut other] = [(); 2].map(|()| Headless::new(&gpu, SIZE).unwrap());
    let expected = stage.with_frame(|frame| target.render(frame)).unwrap();
    stage.with_sprites_alone(|frame| target.submit(frame)).unwrap();
    ledger(|ledger| ledger.broken = &["vkWaitForFences", "vkQueueWaitIdle"]);
    let state = || ledger(|ledger| (ledger.live(), ledger.submissions, ledger.destroyed_in_flight()));
    let (before, is_lost) = (state(), |outcome| matches!(outcome, Err(Error::Vulkan(vk::Result::ERROR_DEVICE_LOST))));
    assert!(is_lost(target.wait()));

    // The driver is not asked again.
    ledger(|ledger| ledger.broken = &[]);
    assert!(is_lost(target.resize([9, 9])) && is_lost(target.read().map(drop)));
    assert!(
        [&mut target, &mut other].into_iter().all(|target| is_lost(stage.with_frame(|frame| target.submit(frame))))
    );
    drop((target, other, gpu));
    assert_eq!(state(), before);

    let mut fresh = Headless::new(&Gpu::new(&GpuOptions::default()).unwrap(), SIZE).unwrap();
    assert!(stage.with_frame(|frame| fresh.render(frame)).unwrap() == expected);
}
