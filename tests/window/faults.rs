//! A [`WindowTarget`] that runs out of memory, or loses its device or its surface.

use std::path::Path;
use std::sync::Arc;

use ashvox::ash::vk;
use ashvox::glam::UVec2;
use ashvox::{Error, Frame, Gpu, GpuOptions, Headless, Result, WindowOptions, WindowTarget};
use test_driver::ledger;

use crate::display::{Display, screen, wait_for};
use crate::opener::{Opened, on_a_display};
use crate::stage::{SIZE, Stage, validated};
use crate::sweep::{Run, sweep};

/// Fails each call of a program that presents sprites at two sizes. The headless tests fail those for blocks.
fn sweep_window(folder: &Path, opened: &mut Opened, failure: vk::Result, gpu: GpuOptions, among: &[&str]) {
    let stage = Stage::new();
    // The layer makes queries of its own, and takes the semaphores of a failed submission for used.
    ledger(|ledger| ledger.spared = if gpu.validate { &["vkGet", "vkQueueSubmit2"] } else { &[] });
    let options = WindowOptions { gpu, vsync: false, ..WindowOptions::default() };
    let calls = sweep(failure, 0.., |run: &mut Run| -> Result<()> {
        let mut target = run.step(|| WindowTarget::new(opened.window.clone(), &options))?;
        run.logs.push(target.renderer().gpu().validation_log().clone());
        for size in [[30, 20], [30, 20], [30, 20], SIZE].map(UVec2::from) {
            opened.resize(size);
            assert!(run.step(|| stage.with_sprites_alone(|frame| target.draw(frame, size)))?);
        }
        Ok(())
    });
    assert!(among.iter().all(|call| calls.contains(call)), "{calls:?}");

    let mut target = WindowTarget::new(opened.window.clone(), &options).unwrap();
    let mut reference = Headless::new(&Gpu::new(&options.gpu).unwrap(), SIZE).unwrap();
    let expected = stage.with_frame(|frame| reference.render(frame)).unwrap();
    wait_for("a new target's picture", || {
        stage.with_frame(|frame| target.draw(frame, SIZE)).unwrap() && screen(folder, SIZE.into()) == expected
    });
}

fn sweep_with_and_without_the_layer(failure: vk::Result, among: &[&str]) {
    on_a_display(Display::without_shared_memory, |folder| {
        let mut opened = Opened::new();
        for gpu in [GpuOptions::default(), validated()] {
            sweep_window(folder, &mut opened, failure, gpu, among);
        }
    });
}

#[test]
fn each_allocation_can_fail_and_the_same_window_carries_on() {
    let among = ["vkCreateSwapchainKHR", "vkCreateSemaphore", "vkAcquireNextImageKHR", "vkQueuePresentKHR"];
    sweep_with_and_without_the_layer(vk::Result::ERROR_OUT_OF_HOST_MEMORY, &among);
}

/// Without the layer, which takes the work of a lost device for pending.
#[test]
fn the_device_can_be_lost_at_any_call_and_a_new_target_carries_on() {
    let among = ["vkAcquireNextImageKHR", "vkQueueSubmit2", "vkQueuePresentKHR", "vkWaitForFences"];
    on_a_display(Display::without_shared_memory, |folder| {
        sweep_window(folder, &mut Opened::new(), vk::Result::ERROR_DEVICE_LOST, GpuOptions::default(), &among);
    });
}

#[test]
fn the_surface_can_be_lost_at_any_call_and_a_new_target_carries_on() {
    let among = ["vkCreateSwapchainKHR", "vkAcquireNextImageKHR", "vkQueuePresentKHR"];
    sweep_with_and_without_the_layer(vk::Result::ERROR_SURFACE_LOST_KHR, &among);
}

#[test]
fn a_wait_that_fails_for_good_keeps_the_swapchain_its_surface_and_its_window() {
    on_a_display(Display::start, |_| {
        let (stage, mut opened) = (Stage::new(), Opened::new());
        opened.resize(SIZE.into());
        let mut target = WindowTarget::new(opened.window.clone(), &WindowOptions::default()).unwrap();
        assert!(stage.with_sprites_alone(|frame| target.draw(frame, SIZE)).unwrap());
        ledger(|ledger| ledger.broken = &["vkWaitForFences", "vkQueueWaitIdle"]);
        let (holders, live) = (Arc::strong_count(&opened.window), ledger(|ledger| ledger.live()));
        let resized = stage.with_sprites_alone(|frame| target.draw(frame, [9, 9]));
        assert!(matches!(resized, Err(Error::Vulkan(vk::Result::ERROR_DEVICE_LOST))), "{resized:?}");
        drop(target);
        assert_eq!((Arc::strong_count(&opened.window), ledger(|ledger| ledger.live())), (holders, live));
    });
}

#[test]
fn a_thousand_resizes_of_a_window_leak_nothing() {
    on_a_display(Display::start, |_| {
        let (stage, mut opened, mut random) = (Stage::new(), Opened::new(), fastrand::Rng::with_seed(2));
        let options = WindowOptions { vsync: false, ..WindowOptions::default() };
        let mut target = WindowTarget::new(opened.window.clone(), &options).unwrap();
        let mut after = |resizes| {
            let sizes = (0..resizes).map(|_| [random.u32(1..90), random.u32(1..60)]);
            for size in sizes.chain([SIZE; 4]).map(UVec2::from) {
                opened.resize(size);
                assert!(target.draw(&Frame::without_blocks(stage.camera), size).unwrap());
            }
            (target.renderer().gpu().allocated_bytes(), ledger(|ledger| ledger.live()))
        };
        assert_eq!(after(10), after(1000));
    });
}
