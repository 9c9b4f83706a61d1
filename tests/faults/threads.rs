//! Validated devices that come and go while other threads use theirs. Without a lock, the layer crashes on that.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ashvox::Gpu;

use crate::stage::validated;

#[test]
fn devices_open_and_close_under_validation_while_others_are_in_use() {
    test_driver::install();
    let open = || Gpu::new(&validated()).unwrap();
    // The layer keeps its first device apart from the table of the others.
    let (gpus, done) = ([(); 4].map(|()| open()), AtomicBool::new(false));
    let keep_calling = |gpu: &Gpu| {
        let family = gpu.queue().unwrap().1;
        while !done.load(Ordering::Relaxed) {
            // SAFETY: the device has this queue.
            unsafe { gpu.device().get_device_queue(family, 0) };
        }
    };
    thread::scope(|scope| {
        for gpu in &gpus[1..] {
            scope.spawn(|| keep_calling(gpu));
        }
        let opened = scope.spawn(|| (0..3).for_each(|_| drop([(); 16].map(|()| open())))).join();
        done.store(true, Ordering::Relaxed);
        opened.unwrap();
    });
    gpus.iter().for_each(|gpu| gpu.validation_log().check().unwrap());
}
