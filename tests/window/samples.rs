//! A [`WindowTarget`] on an integrated GPU takes fewer samples before it fails.

use std::path::Path;

use ashvox::glam::UVec2;
use ashvox::{Error, Gpu, GpuOptions, Headless, WindowOptions, WindowTarget};
use test_driver::{Integrated, ledger};

use crate::display::{Display, screen, wait_for};
use crate::opener::{Opened, on_a_display};
use crate::stage::{Stage, validated};

const MIB: u64 = 1 << 20;
const SMALL: UVec2 = UVec2::new(160, 120);
/// Its attachments take 9.4 MiB with four samples, and 1.2 MiB with one.
const LARGE: UVec2 = UVec2::new(640, 480);

/// Shows the stage at a size, checks the screen, and returns the samples that it took.
fn show(folder: &Path, opened: &mut Opened, target: &mut WindowTarget, size: UVec2) -> u32 {
    let stage = Stage::new();
    opened.resize(size);
    wait_for("loading", || {
        stage.with_frame(|frame| target.draw(frame, size)).unwrap() && target.renderer().statistics().complete
    });
    let samples = target.renderer().options().samples;
    let disguise = ledger(|ledger| ledger.integrated.take());
    let expected = stage
        .with_frame(|frame| Headless::with_samples(&Gpu::new(&GpuOptions::default())?, size, samples)?.render(frame))
        .unwrap();
    ledger(|ledger| ledger.integrated = disguise);
    wait_for("the picture", || {
        stage.with_frame(|frame| target.draw(frame, size)).unwrap() && screen(folder, size.into()) == expected
    });
    samples
}

#[test]
fn default_samples_follow_the_size_and_chosen_ones_are_kept() {
    on_a_display(Display::start, |folder| {
        test_driver::install();
        ledger(|ledger| ledger.integrated = Some(Integrated::new([256 * MIB, 1000 * MIB], None)));
        let options = WindowOptions { gpu: GpuOptions { budget: Some(8 * MIB), ..validated() }, ..Default::default() };
        let mut opened = Opened::new();
        let mut target = WindowTarget::new(opened.window.clone(), &options).unwrap();
        assert_eq!([SMALL, LARGE, SMALL].map(|size| show(folder, &mut opened, &mut target, size)), [4, 1, 4]);
        drop(target);

        let mut target =
            WindowTarget::new(opened.window.clone(), &WindowOptions { samples: Some(4), ..options }).unwrap();
        opened.resize(LARGE);
        assert!(matches!(Stage::new().with_frame(|frame| target.draw(frame, LARGE)), Err(Error::Limit(_))));
    });
}

#[test]
fn memory_that_others_have_taken_costs_samples_and_no_frame() {
    on_a_display(Display::start, |folder| {
        test_driver::install();
        ledger(|ledger| ledger.integrated = Some(Integrated::new([256 * MIB, 1000 * MIB], None)));
        let gpu = GpuOptions { budget: Some(32 * MIB), ..validated() };
        let mut opened = Opened::new();
        let mut target =
            WindowTarget::new(opened.window.clone(), &WindowOptions { gpu, ..Default::default() }).unwrap();
        assert_eq!(show(folder, &mut opened, &mut target, LARGE), 4);
        assert_eq!(show(folder, &mut opened, &mut target, SMALL), 4);
        let _other = Headless::new(target.renderer().gpu(), [1700, 1700]).unwrap();
        assert!(show(folder, &mut opened, &mut target, LARGE) < 4);
    });
}
