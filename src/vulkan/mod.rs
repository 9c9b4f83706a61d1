//! Everything that touches Vulkan, and the only module with `unsafe`.
//!
//! Each device object is owned by a value that destroys it when dropped. The rule that makes this sound is that a
//! value which recorded commands may use is never dropped directly: it goes to `Recorder::retire`, or its owner
//! waits for the device first. If even waiting fails, the `Gpu` is abandoned, and dropping frees nothing.

#![allow(unsafe_code)]

mod adapter;
mod arena;
mod blocks;
mod descriptors;
mod features;
mod formats;
mod gpu;
mod heap;
mod instance;
mod layer_lock;
mod loader;
mod materials;
mod memory;
mod memory_types;
mod options;
mod owned;
mod pipeline;
mod pipeline_cache;
mod recorder;
mod renderer;
mod rendering;
mod sprites;
mod stopwatch;
mod target;

pub use adapter::DeviceInfo;
pub use blocks::{Statistics, TypeRange};
pub use gpu::{Gpu, GpuOptions};
pub use instance::ValidationLog;
pub use options::RendererOptions;
pub use renderer::{Prepared, Renderer};
pub use rendering::Attachments;
pub use stopwatch::PassTimes;
pub use target::{Capture, Headless, Planes};
#[cfg(feature = "window")]
pub use target::{Moment, Recording, WindowOptions, WindowTarget};
