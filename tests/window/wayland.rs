//! On Wayland a surface has no size of its own, so the swapchain must take the one that the caller gives.

use ashvox::glam::UVec2;
use ashvox::{Frame, WindowOptions, WindowTarget};

use crate::display::{Display, wait_for};
use crate::opener::{Opened, on_a_display};
use crate::stage::{SIZE, Stage, validated};

#[test]
#[ignore = "it needs weston: run scripts/drivers wayland"]
fn frames_are_presented_at_each_size_that_is_asked_for() {
    on_a_display(Display::wayland, |_| {
        let (stage, mut opened) = (Stage::new(), Opened::new());
        for vsync in [true, false] {
            let options = WindowOptions { gpu: validated(), vsync, ..WindowOptions::default() };
            let mut target = WindowTarget::new(opened.window.clone(), &options).unwrap();
            let window = opened.window.clone();
            target.set_before_present(move || window.pre_present_notify());
            let gpu = target.renderer().gpu().clone();
            for size in [SIZE, [700, 500], [333, 77]].map(UVec2::from) {
                opened.resize(size);
                assert!(!target.draw(&Frame::without_blocks(stage.camera), [0, 0]).unwrap());
                // More frames than the swapchain has images, so the compositor must have given some back.
                for _ in 0..12 {
                    wait_for("a frame", || stage.with_frame(|frame| target.draw(frame, size)).unwrap());
                }
                assert!(target.renderer().statistics().drawn_instances > 0);
                assert!(gpu.allocated_bytes() > 4 * u64::from(size.element_product()), "no depth buffer of {size}");
            }
            let log = gpu.validation_log().clone();
            drop((target, gpu));
            log.check().unwrap();
        }
    });
}
