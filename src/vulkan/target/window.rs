//! Draws into a window.

use std::fmt;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::canvas::{Canvas, Output};
use super::swapchain::{Surface, Swapchain};
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::sprite::Layer;
use crate::vulkan::adapter::Adapter;
use crate::vulkan::instance::Instance;
use crate::vulkan::recorder::Scope;
use crate::vulkan::{Gpu, GpuOptions, Renderer, RendererOptions};

/// How to set up a [`WindowTarget`].
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The device, among those that can show the window.
    pub gpu: GpuOptions,
    /// Samples per pixel. Without it, 4 on a GPU and 1 on a software driver.
    pub samples: Option<u32>,
    /// Whether frames wait for the display's refresh, as they do by default.
    pub vsync: bool,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self { gpu: GpuOptions::default(), samples: None, vsync: true }
    }
}

/// A target that presents to a window of any toolkit. Chunks load in the background and appear as they are ready.
pub struct WindowTarget {
    // The fields are dropped in this order.
    swapchain: Option<Swapchain>,
    surface: Surface,
    canvas: Canvas,
    _window: Box<dyn HasWindowHandle>,
    /// The size that the caller gave when the swapchain was made.
    asked_size: UVec2,
    vsync: bool,
}

impl WindowTarget {
    /// Opens a device that can show the window, and keeps the window alive. An `Arc` of a winit window will do.
    pub fn new(window: impl HasWindowHandle + HasDisplayHandle + 'static, options: &WindowOptions) -> Result<Self> {
        let no_handle = |error: HandleError| Error::Unsupported(format!("the window has no handle: {error}"));
        let window = Box::new(window);
        let (display, handle) =
            (window.display_handle().map_err(no_handle)?.as_raw(), window.window_handle().map_err(no_handle)?.as_raw());
        let instance = Instance::new(ash_window::enumerate_required_extensions(display)?, options.gpu.validate)?;
        // SAFETY: the instance has the extensions for this display, and the window outlives the surface.
        let open_surface = |entry: &ash::Entry, instance: &ash::Instance| unsafe {
            let raw = ash_window::create_surface(entry, instance, display, handle, None)?;
            Ok::<_, Error>(Surface { raw, loader: khr::surface::Instance::new(entry, instance) })
        };
        // This surface is gone before the instance is handed on, so that no failure can destroy the instance first.
        let (adapter, family) = {
            let probe = open_surface(&instance.entry, &instance.raw)?;
            // SAFETY: the physical device and the surface are the instance's, and the family is the device's.
            let presents = |device, family| unsafe { probe.loader.get_physical_device_surface_support(device, family, probe.raw) } == Ok(true);
            Adapter::choose(&instance, options.gpu.device.as_deref(), presents)?
        };
        let gpu = Gpu::open(instance, adapter, family, true, &options.gpu)?;
        let surface = open_surface(gpu.entry(), gpu.instance().0)?;
        let samples = options.samples.unwrap_or(if gpu.info().kind == vk::PhysicalDeviceType::CPU { 1 } else { 4 });
        let canvas =
            Canvas::new(&gpu, RendererOptions { colour_format: surface.format(&gpu)?, samples, ..Default::default() })?;
        Ok(Self { swapchain: None, surface, canvas, _window: window, asked_size: UVec2::ZERO, vsync: options.vsync })
    }

    /// Draws a frame and presents it. `size` is the window's inner size in pixels, and may change at any time.
    ///
    /// Returns false if nothing was drawn, because the window is minimised or keeps changing size.
    pub fn draw(&mut self, frame: &Frame, size: impl Into<UVec2>) -> Result<bool> {
        let size = size.into();
        frame.check()?;
        if size != self.asked_size {
            (self.swapchain, self.asked_size) = (None, size);
        }
        // The second try has a fresh swapchain.
        Ok(size.min_element() > 0 && (self.try_draw(frame)? || self.try_draw(frame)?))
    }

    fn try_draw(&mut self, frame: &Frame) -> Result<bool> {
        let (gpu, options) = (self.renderer().gpu().clone(), self.canvas.renderer.options());
        // It is put back only if it is still good, so an error or a resize leads to a new one.
        let swapchain = match self.swapchain.take() {
            None => Swapchain::new(
                &gpu,
                &self.surface,
                options.colour_format,
                self.asked_size,
                self.vsync,
                options.frames_in_flight,
            )?,
            kept => kept,
        };
        let Some(swapchain) = swapchain else { return Ok(false) };
        self.canvas.resize(swapchain.size)?;
        let commands = self.canvas.ring.begin()?;
        let acquired = *swapchain.acquired[self.canvas.ring.next];
        // SAFETY: the ring has waited for the frame that last waited on this semaphore.
        let (index, suboptimal) = match unsafe {
            swapchain.loader.acquire_next_image(swapchain.raw, u64::MAX, acquired, vk::Fence::null())
        } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(false),
            result => result?,
        };
        let image = &swapchain.images[index as usize];
        let then = (Scope::COLOUR, vk::ImageLayout::PRESENT_SRC_KHR);
        self.canvas.submit(
            commands,
            frame,
            Output { image: image.raw, view: *image.view, then, semaphores: Some([acquired, *image.drawn]) },
        )?;

        let (waits, swapchains, indices) = ([*image.drawn], [swapchain.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, the frame leaves it ready to present, and the queue is locked.
        let presented = unsafe { swapchain.loader.queue_present(*gpu.queue()?.0, &info) };
        match presented {
            Ok(false) if !suboptimal => self.swapchain = Some(swapchain),
            Ok(_) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(false),
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// As [`Headless::draw_into`](super::Headless::draw_into).
    pub fn draw_into(&mut self, atlases: &mut Atlases, image: ImageId, layers: &[Layer]) -> Result<()> {
        self.canvas.draw_into(atlases, image, layers)
    }

    /// The renderer inside, for its statistics and its [`Gpu`].
    pub fn renderer(&self) -> &Renderer {
        &self.canvas.renderer
    }
}

impl fmt::Debug for WindowTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("WindowTarget").field(self.renderer()).finish()
    }
}
