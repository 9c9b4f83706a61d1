//! A headless target that runs out of memory, or loses its device.

use ashvox::ash::vk;
use ashvox::atlas::Placement;
use ashvox::image::RgbaImage;
use ashvox::sprite::Layer;
use ashvox::{Gpu, GpuOptions, Headless, Result};

use crate::stage::{SIZE, Stage, validated};
use crate::sweep::{Run, sweep};

/// Uses all of a target, with frames in flight wherever they can be, and returns its pictures.
fn program(stage: &mut Stage, options: &GpuOptions, run: &mut Run) -> Result<[RgbaImage; 2]> {
    let gpu = run.step(|| Gpu::new(options))?;
    run.logs.push(gpu.validation_log().clone());
    let mut target = run.step(|| Headless::new(&gpu, SIZE))?;
    let picture = run.step(|| stage.with_frame(|frame| target.render(frame)))?;
    for _ in 0..2 {
        run.step(|| stage.with_sprites_alone(|frame| target.submit(frame)))?;
    }
    run.step(|| target.resize([20, 10]))?;
    let sheet = stage.atlases.add_to(Placement::Unmanaged, RgbaImage::new(8, 8))?;
    run.step(|| target.draw_into(&mut stage.atlases, sheet, &[Layer::screen(stage.batcher.batches()?)]))?;
    Ok([picture, stage.atlases.read(sheet)?])
}

fn sweep_program(failure: vk::Result, options: &GpuOptions, turns: impl Iterator<Item = usize>) -> Vec<&'static str> {
    let mut stage = Stage::new();
    let expected = program(&mut stage, options, &mut Run::default()).unwrap();
    sweep(failure, turns, |run| program(&mut stage, options, run).map(|pictures| assert!(pictures == expected)))
}

/// Every second call, so that two tests share the work.
fn sweep_allocations(failure: vk::Result, first: usize) {
    let calls = sweep_program(failure, &validated(), (first..).step_by(2));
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
    let calls = sweep_program(vk::Result::ERROR_DEVICE_LOST, &GpuOptions::default(), 0..);
    assert!(calls.contains(&"vkQueueSubmit2") && calls.contains(&"vkWaitForFences"), "{calls:?}");
}
