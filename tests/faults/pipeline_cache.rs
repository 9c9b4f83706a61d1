//! What reaches the driver of a pipeline cache that was saved.

use ashvox::{Gpu, GpuOptions, Headless};
use test_driver::{Integrated, ledger};

use crate::stage::{SIZE, Stage, validated};

/// A device, and how many bytes of the cache its driver was given.
fn open(saved: &[u8], options: GpuOptions) -> (Gpu, usize) {
    let gpu = Gpu::new(&GpuOptions { pipeline_cache: saved.to_vec(), ..options }).unwrap();
    (gpu, ledger(|ledger| ledger.initial_cache_bytes))
}

#[test]
fn every_pipeline_goes_through_the_cache_and_the_next_device_starts_from_it() {
    let stage = Stage::new();
    let draw = |gpu: &Gpu| stage.with_frame(|frame| Headless::new(gpu, SIZE)?.render(frame)).unwrap();
    let (first, given) = open(&[], validated());
    let (expected, saved) = (draw(&first), first.pipeline_cache().unwrap());
    assert_eq!(given, 0);

    let (second, given) = open(&saved, validated());
    // The driver's own header takes 32 bytes.
    assert!(given >= 32 && draw(&second) == expected);
    assert_eq!(ledger(|ledger| ledger.uncached_pipelines), 0);
}

#[test]
fn damaged_and_foreign_bytes_never_reach_the_driver() {
    test_driver::install();
    let saved = open(&[], GpuOptions::default()).0.pipeline_cache().unwrap();
    let given = |bytes: &[u8]| open(bytes, GpuOptions::default()).1;
    for at in (0..saved.len()).step_by(3) {
        let mut damaged = saved.clone();
        damaged[at] ^= 1;
        assert_eq!([given(&damaged), given(&saved[..at])], [0, 0], "at byte {at}");
    }
    assert_eq!(given(&[&saved[..], &[0]].concat()), 0);
    assert!(given(&saved) > 0);
    ledger(|ledger| ledger.integrated = Some(Integrated::new([1 << 28, 1 << 30], None)));
    assert_eq!(given(&saved), 0);
}
