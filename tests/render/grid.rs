//! The grid that the device's rasteriser snaps corners to.

#![allow(unsafe_code)]

use std::sync::LazyLock;

use ashvox::{Gpu, GpuOptions};

/// Its steps in a pixel: 256 on most devices, and 16 on SwiftShader.
pub static STEPS: LazyLock<u32> = LazyLock::new(|| {
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let (instance, device) = gpu.instance();
    // SAFETY: the device is the instance's.
    1 << unsafe { instance.get_physical_device_properties(device) }.limits.sub_pixel_precision_bits.min(8)
});
