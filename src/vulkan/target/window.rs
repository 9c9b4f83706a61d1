//! Draws into a window.

use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};
use rayon::ThreadPool;

use super::Headless;
use super::canvas::{Canvas, Output};
use super::hook::{Hook, Recording};
use super::samples::SampleCounts;
use super::surface::Surface;
use super::swapchain::Swapchain;
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result};
use crate::frame::{Frame, Views};
use crate::sprite::Layer;
use crate::vulkan::adapter::Adapter;
use crate::vulkan::instance::Instance;
use crate::vulkan::recorder::Scope;
use crate::vulkan::{Gpu, GpuOptions, Renderer, RendererOptions, loader};

const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
const OUT_OF_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
/// How long a frame waits for an image, in nanoseconds. A compositor may never release a hidden window's.
const ACQUIRE_TIMEOUT: u64 = 500_000_000;

/// How to set up a [`WindowTarget`]. Fill it with `..Default::default()`, since it may gain fields.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The device, among those that can show the window.
    pub gpu: GpuOptions,
    /// Samples per pixel. Without it, 1 on a software driver, and on a GPU the most, up to 4, that its memory holds
    /// at the window's size. When a resize changes that number, the world is uploaded again.
    pub samples: Option<u32>,
    /// Whether frames wait for the display's refresh, as they do by default.
    pub vsync: bool,
    /// As [`RendererOptions::thread_pool`].
    pub thread_pool: Option<Arc<ThreadPool>>,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self { gpu: GpuOptions::default(), samples: None, vsync: true, thread_pool: None }
    }
}

/// A target that presents to a window of any toolkit. Chunks load in the background and appear as they are ready.
///
/// It stays on the thread that made it, as the windows of some toolkits must.
pub struct WindowTarget {
    // The fields are dropped in this order.
    swapchain: Option<Swapchain>,
    surface: Surface,
    canvas: Canvas,
    window: Option<Box<dyn HasWindowHandle>>,
    /// The size that the caller gave when the swapchain was made.
    asked_size: UVec2,
    vsync: bool,
    sample_counts: SampleCounts,
    /// Less than a picture took when the memory last ran out.
    most_picture_bytes: u64,
    before_present: Box<dyn FnMut()>,
}

impl WindowTarget {
    /// Opens a device that can show the window, and keeps the window alive. An `Arc` of a winit window will do.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if no device can show the window, or the options ask for more than it has.
    pub fn new(window: impl HasWindowHandle + HasDisplayHandle + 'static, options: &WindowOptions) -> Result<Self> {
        let no_handle = |error: HandleError| Error::Unsupported(format!("the window has no handle: {error}"));
        let window = Box::new(window);
        let (entry, display) = (loader::load()?, window.display_handle().map_err(no_handle)?.as_raw());
        let handles = (display, window.window_handle().map_err(no_handle)?.as_raw());
        #[cfg(target_os = "linux")]
        // SAFETY: the window keeps them alive.
        let handles = unsafe { super::surface::xcb_if_xlib_is_missing(&entry, handles) };
        let extensions = ash_window::enumerate_required_extensions(handles.0)?.iter();
        // SAFETY: they are ash's constant names.
        let extensions: Vec<_> = extensions.map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        let instance = Instance::new(entry, &extensions, options.gpu.validate)?;
        // This surface is gone before the instance is handed on, so that no failure can destroy the instance first.
        let (adapter, family) = {
            // SAFETY: the instance has the extensions for this display, and both outlive the block.
            let probe = unsafe { Surface::new(&instance.entry, &instance.raw, handles)? };
            // SAFETY: the physical device and the surface are the instance's, and the family is the device's.
            let presents =
                |device, family| unsafe { probe.loader.get_physical_device_surface_support(device, family, probe.raw) };
            Adapter::choose(&instance, options.gpu.device.as_deref(), presents)?
        };
        let gpu = Gpu::open(instance, adapter, family, true, &options.gpu)?;
        // SAFETY: as above; the target drops the surface before the device and the window.
        let surface = unsafe { Surface::new(gpu.entry(), gpu.instance().0, handles)? };
        let colour_format = surface.format(&gpu)?;
        let sample_counts = match options.samples.or(gpu.is_software().then_some(1)) {
            Some(samples) => SampleCounts(vec![samples]),
            None => SampleCounts::usual(&gpu, colour_format)?,
        };
        let renderer = RendererOptions {
            colour_format,
            // The first frame tells the window's size.
            samples: sample_counts.most_that_fit(&gpu, UVec2::ONE, u64::MAX),
            thread_pool: options.thread_pool.clone(),
            ..RendererOptions::default()
        };
        let canvas = Canvas::new(&gpu, renderer)?;
        Ok(Self {
            swapchain: None,
            surface,
            canvas,
            window: Some(window),
            asked_size: UVec2::ZERO,
            vsync: options.vsync,
            sample_counts,
            most_picture_bytes: u64::MAX,
            before_present: Box::new(|| ()),
        })
    }

    /// Sets what runs just before each frame is presented.
    ///
    /// With winit, pass `move || window.pre_present_notify()`. Without that, a hidden window can block on Wayland.
    pub fn set_before_present(&mut self, hook: impl FnMut() + 'static) {
        self.before_present = Box::new(hook);
    }

    /// Draws a frame of one view or several, and presents it. `size` is the window's inner size in pixels, and may
    /// change at any time.
    ///
    /// Returns false if nothing was drawn, because the window is minimised, hidden or keeps changing size.
    ///
    /// # Errors
    ///
    /// The target can draw again after any error but a lost device or surface; see [`Error::Vulkan`]. For those,
    /// drop it before you make the window another.
    pub fn draw<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized), size: impl Into<UVec2>) -> Result<bool> {
        self.draw_views(views.as_ref(), size.into(), None)
    }

    /// As [`Self::draw`], and lets `hook` record Vulkan commands of its own, before each view and at the end.
    /// [`Recording`] has the rules.
    ///
    /// The hook is not called for a window that is hidden. If a try fails and there is another, as with fewer samples,
    /// it is called again, and what it recorded before may never run.
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn draw_with<'a>(
        &mut self,
        views: &(impl AsRef<[Frame<'a>]> + ?Sized),
        size: impl Into<UVec2>,
        mut hook: impl FnMut(&Recording),
    ) -> Result<bool> {
        self.draw_views(views.as_ref(), size.into(), Some(&mut hook))
    }

    /// Waits until every frame has finished on the device, so that what a hook used can be destroyed. Dropping the
    /// target waits too.
    ///
    /// # Errors
    ///
    /// If the device is lost.
    pub fn wait(&mut self) -> Result<()> {
        self.canvas.wait()
    }

    fn draw_views(&mut self, views: &[Frame], size: UVec2, mut hook: Option<Hook>) -> Result<bool> {
        // A minimised window has no picture for viewports to leave.
        let views = Views::check(views, if size.min_element() > 0 { size } else { UVec2::MAX })?;
        if size != self.asked_size {
            (self.swapchain, self.asked_size) = (None, size);
        }
        self.renderer().gpu().check_not_abandoned()?;
        if size.min_element() == 0 {
            return Ok(false);
        }
        loop {
            let samples = self.sample_counts.most_that_fit(self.renderer().gpu(), size, self.most_picture_bytes);
            self.use_samples(samples)?;
            // The second try has a fresh swapchain.
            match self.try_draw(views, &mut hook).and_then(|drawn| Ok(drawn || self.try_draw(views, &mut hook)?)) {
                Err(error) if error.is_over_budget() || matches!(error, Error::Vulkan(OUT_OF_MEMORY)) => {
                    if samples == self.sample_counts.0[0] {
                        // Fewer samples were no help, so the next frame may have them all again.
                        self.most_picture_bytes = u64::MAX;
                        return Err(error);
                    }
                    self.most_picture_bytes = Headless::bytes_for(size, samples) - 1;
                }
                outcome => return outcome,
            }
        }
    }

    /// A renderer's sample count is fixed, so another count takes a new renderer.
    fn use_samples(&mut self, samples: u32) -> Result<()> {
        let renderer = self.renderer();
        if renderer.options().samples != samples {
            self.canvas = Canvas::new(renderer.gpu(), RendererOptions { samples, ..renderer.options().clone() })?;
        }
        Ok(())
    }

    fn try_draw(&mut self, views: Views, hook: &mut Option<Hook>) -> Result<bool> {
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
        let Some(mut swapchain) = swapchain else { return Ok(false) };
        // While it is being resized, a window may not yet have the size that the viewports are meant for.
        let Ok(views) = views.within(swapchain.size) else { return Ok(false) };
        self.canvas.resize(swapchain.size)?;
        let commands = self.canvas.ring.begin()?;
        let acquired = *swapchain.acquired[self.canvas.ring.next];
        // SAFETY: the ring has waited for the frame that last waited on this semaphore.
        let (index, suboptimal) = match unsafe {
            swapchain.loader.acquire_next_image(swapchain.raw, ACQUIRE_TIMEOUT, acquired, vk::Fence::null())
        } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(false),
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {
                self.swapchain = Some(swapchain);
                return Ok(false);
            }
            result => result?,
        };
        let image = &swapchain.images[index as usize];
        let then = (Scope::COLOUR, vk::ImageLayout::PRESENT_SRC_KHR);
        let output = Output {
            image: image.raw,
            view: *image.view,
            then,
            semaphores: Some([acquired, *image.drawn]),
            data: None,
            copies: &[],
        };
        let slot = self.canvas.ring.next;
        // In case the hook panics.
        swapchain.unawaited = Some(acquired);
        let submitted = self.canvas.submit_with(commands, views, output, hook);
        // A lost device may have taken the wait, though the ring stays where it was.
        let may_be_awaited = self.canvas.ring.next != slot || matches!(submitted, Err(Error::Vulkan(LOST)));
        swapchain.unawaited = (!may_be_awaited).then_some(acquired);
        submitted?;

        (self.before_present)();
        let (waits, swapchains, indices) = ([*image.drawn], [swapchain.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, the frame leaves it ready to present, and the queue is locked.
        let presented = unsafe { swapchain.loader.queue_present(*gpu.queue()?.0, &info) };
        let suboptimal = match presented {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(false),
            presented => presented? || suboptimal,
        };
        // Only a new size calls for a new swapchain. On a turned screen every one of them is suboptimal.
        if !suboptimal || Swapchain::size_for(&self.surface.capabilities(&gpu)?, self.asked_size) == swapchain.size {
            self.swapchain = Some(swapchain);
        }
        Ok(true)
    }

    /// As [`Renderer::warm_up`], for a window of this size, on which the number of samples can depend.
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn warm_up<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized), size: impl Into<UVec2>) -> Result<()> {
        self.use_samples(self.sample_counts.most_that_fit(
            self.renderer().gpu(),
            size.into(),
            self.most_picture_bytes,
        ))?;
        self.canvas.renderer.warm_up(views)
    }

    /// As [`Headless::release_memory`].
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn release_memory(&mut self) -> Result<()> {
        self.canvas.release_memory()
    }

    /// As [`Headless::draw_into`](super::Headless::draw_into).
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn draw_into(&mut self, atlases: &mut Atlases, image: ImageId, layers: &[Layer]) -> Result<()> {
        self.canvas.draw_into(atlases, image, layers)
    }

    /// The renderer inside, for its statistics and its [`Gpu`].
    pub fn renderer(&self) -> &Renderer {
        &self.canvas.renderer
    }
}

impl Drop for WindowTarget {
    fn drop(&mut self) {
        self.swapchain = None;
        // An abandoned device keeps its swapchain, which needs the surface and the window.
        if self.renderer().gpu().is_abandoned() {
            self.surface.leak();
            std::mem::forget(self.window.take());
        }
    }
}

impl fmt::Debug for WindowTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("WindowTarget").field(self.renderer()).finish()
    }
}
