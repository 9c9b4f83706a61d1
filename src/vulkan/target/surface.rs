//! A window's surface.

use ash::{khr, vk};
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use crate::error::{Error, Result};
use crate::vulkan::Gpu;

/// A window as its system knows it.
pub type Handles = (RawDisplayHandle, RawWindowHandle);

pub struct Surface {
    pub raw: vk::SurfaceKHR,
    pub loader: khr::surface::Instance,
}

impl Surface {
    /// # Safety
    ///
    /// The instance has the extensions for the display. It and the window outlive the surface.
    pub unsafe fn new(entry: &ash::Entry, instance: &ash::Instance, (display, window): Handles) -> Result<Self> {
        // SAFETY: the caller's promise.
        let raw = unsafe { ash_window::create_surface(entry, instance, display, window, None)? };
        Ok(Self { raw, loader: khr::surface::Instance::new(entry, instance) })
    }

    /// Keeps the surface from being destroyed.
    pub fn leak(&mut self) {
        self.raw = vk::SurfaceKHR::null();
    }

    pub fn capabilities(&self, gpu: &Gpu) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device was chosen because it supports the surface.
        Ok(unsafe { self.loader.get_physical_device_surface_capabilities(gpu.instance().1, self.raw)? })
    }

    /// An sRGB format, which the specification promises wherever the matching 8-bit UNORM one is offered.
    pub fn format(&self, gpu: &Gpu) -> Result<vk::Format> {
        // SAFETY: the device was chosen because it supports the surface.
        let offered = unsafe { self.loader.get_physical_device_surface_formats(gpu.instance().1, self.raw)? };
        let is_offered = |&format: &vk::Format| {
            offered.contains(&vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR })
        };
        let found = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32]
            .into_iter()
            .find(is_offered);
        found.ok_or_else(|| Error::Unsupported(format!("the window offers no sRGB format, only {offered:?}")))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its owner drops the swapchain first, and the instance and the window afterwards.
        unsafe { self.loader.destroy_surface(self.raw, None) };
    }
}

/// Turns Xlib handles into XCB ones if no driver has Xlib surfaces. SwiftShader has none.
///
/// # Safety
///
/// The handles are live.
#[cfg(target_os = "linux")]
pub unsafe fn xcb_if_xlib_is_missing(entry: &ash::Entry, handles: Handles) -> Handles {
    use raw_window_handle::{XcbDisplayHandle, XcbWindowHandle};
    let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(window)) = handles else { return handles };
    let through_xcb = || {
        let (library, id) = (x11_dl::xlib_xcb::Xlib_xcb::open().ok()?, u32::try_from(window.window).ok()?);
        // SAFETY: the display is live, and owns the connection.
        let connection = unsafe { (library.XGetXCBConnection)(display.display?.as_ptr().cast()) };
        let display = XcbDisplayHandle::new(Some(std::ptr::NonNull::new(connection)?), display.screen);
        Some((display.into(), XcbWindowHandle::new(id.try_into().ok()?).into()))
    };
    let has_xlib = crate::vulkan::instance::has_extension(entry, None, khr::xlib_surface::NAME);
    if has_xlib { handles } else { through_xcb().unwrap_or(handles) }
}
