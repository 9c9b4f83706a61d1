//! What the programs do for a device that a library must not: keep a file for it, and tune the process's heap.

use std::fs;
use std::path::PathBuf;

use ashvox::Gpu;
use ashvox::ash::vk::PhysicalDeviceType;

fn cache_file() -> Option<PathBuf> {
    Some(super::cache_folder()?.join("pipelines"))
}

/// The pipelines that an earlier run compiled. The library ignores them if they are damaged or another device's.
pub fn kept_pipelines() -> Vec<u8> {
    cache_file().and_then(|file| fs::read(file).ok()).unwrap_or_default()
}

/// Without the file the next run is only slower, so a failure is not reported. Software drivers put nothing in it.
pub fn keep_pipelines(gpu: &Gpu) {
    let Some(file) = cache_file().filter(|_| !is_software(gpu)) else { return };
    if let Some(bytes) = gpu.pipeline_cache().ok().filter(|bytes| *bytes != kept_pipelines()) {
        let _ = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, bytes));
    }
}

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.info().kind == PhysicalDeviceType::CPU
}

/// A software driver takes tens of megabytes from the heap in each frame. glibc returns them to the system after
/// each, at a page fault for every 4 KiB, until it has once seen a block of that size freed. No page is touched here.
pub fn keep_the_heap_between_frames(gpu: &Gpu) {
    if is_software(gpu) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    }
}
