//! Targets that own the command buffers, attachments and synchronization, so that drawing needs no `unsafe`.

mod canvas;
mod headless;
mod queue;
#[cfg(feature = "window")]
mod surface;
#[cfg(feature = "window")]
mod swapchain;
#[cfg(feature = "window")]
mod window;

pub use headless::Headless;
#[cfg(feature = "window")]
pub use window::{WindowOptions, WindowTarget};
