//! Targets that own the command buffers, attachments and synchronization, so that drawing needs no `unsafe`.

mod canvas;
mod capture;
mod film;
mod headless;
mod hook;
mod queue;
mod samples;
#[cfg(feature = "window")]
mod surface;
#[cfg(feature = "window")]
mod swapchain;
#[cfg(feature = "window")]
mod window;

pub use capture::{Capture, Planes};
pub use headless::Headless;
#[cfg(feature = "window")]
pub use hook::{Moment, Recording};
#[cfg(feature = "window")]
pub use window::{WindowOptions, WindowTarget};
