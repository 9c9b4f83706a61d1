//! The images that a window shows.

use ash::{khr, vk};
use glam::UVec2;

use super::queue::{drain, retry_or_abandon};
use super::surface::Surface;
use crate::error::Result;
use crate::vulkan::Gpu;
use crate::vulkan::memory::{extent, whole};
use crate::vulkan::owned::Owned;

pub struct SwapchainImage {
    pub raw: vk::Image,
    pub view: Owned<vk::ImageView>,
    /// One for each image, since only acquiring an image again shows that presenting it has consumed the wait.
    pub drawn: Owned<vk::Semaphore>,
}

pub struct Swapchain {
    pub raw: vk::SwapchainKHR,
    pub loader: khr::swapchain::Device,
    pub images: Vec<SwapchainImage>,
    /// One for each frame in flight.
    pub acquired: Vec<Owned<vk::Semaphore>>,
    /// The one of them that an acquire signals and no frame has waited for yet.
    pub unawaited: Option<vk::Semaphore>,
    pub size: UVec2,
    gpu: Gpu,
}

impl Swapchain {
    /// `None` while the window has no pixels. `wanted` counts only where the surface has no size of its own.
    pub fn new(
        gpu: &Gpu,
        surface: &Surface,
        format: vk::Format,
        wanted: UVec2,
        vsync: bool,
        frames: usize,
    ) -> Result<Option<Self>> {
        let (instance, adapter) = gpu.instance();
        let capabilities = surface.capabilities(gpu)?;
        // SAFETY: the device was chosen because it supports the surface.
        let modes = unsafe { surface.loader.get_physical_device_surface_present_modes(adapter, surface.raw)? };
        let size = Self::size_for(&capabilities, wanted);
        if size.min_element() == 0 {
            return Ok(None);
        }
        let unlimited =
            [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE].into_iter().find(|mode| modes.contains(mode));
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // The lowest bit is `OPAQUE`, where that is supported.
        let alpha =
            vk::CompositeAlphaFlagsKHR::from_raw(1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros());
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((capabilities.min_image_count + 1).min(most_images))
            .image_format(format)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if capabilities.supported_transforms.contains(upright) {
                upright
            } else {
                capabilities.current_transform
            })
            .composite_alpha(alpha)
            .present_mode(unlimited.filter(|_| !vsync).unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);

        let (device, loader) = (gpu.device(), khr::swapchain::Device::new(instance, gpu.device()));
        // SAFETY: the settings are ones that the surface has just offered, and it has no other swapchain.
        unsafe {
            let semaphore = || gpu.own(device.create_semaphore(&Default::default(), None));
            let acquired = (0..frames).map(|_| semaphore()).collect::<Result<_>>()?;
            let mut swapchain = Self {
                raw: loader.create_swapchain(&info, None)?,
                loader,
                images: Vec::new(),
                acquired,
                unawaited: None,
                size,
                gpu: gpu.clone(),
            };
            for raw in swapchain.loader.get_swapchain_images(swapchain.raw)? {
                let info = vk::ImageViewCreateInfo::default()
                    .image(raw)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format)
                    .subresource_range(whole(vk::ImageAspectFlags::COLOR));
                swapchain.images.push(SwapchainImage {
                    raw,
                    view: gpu.own(device.create_image_view(&info, None))?,
                    drawn: semaphore()?,
                });
            }
            Ok(Some(swapchain))
        }
    }

    /// The size that a swapchain must have. On Wayland the surface has none of its own.
    pub fn size_for(capabilities: &vk::SurfaceCapabilitiesKHR, wanted: UVec2) -> UVec2 {
        let size_of = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        match size_of(capabilities.current_extent) {
            UVec2::MAX => {
                wanted.min(size_of(capabilities.max_image_extent)).max(size_of(capabilities.min_image_extent))
            }
            fixed => fixed,
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // Only a submission can wait for an acquire, whose semaphore is in use until then.
        if let (Some(semaphore), Ok((queue, _))) = (self.unawaited, self.gpu.queue()) {
            let stages = vk::PipelineStageFlags2::ALL_COMMANDS;
            let waits = [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stages)];
            let submits = [vk::SubmitInfo2::default().wait_semaphore_infos(&waits)];
            // SAFETY: the queue is locked, and nothing else waits for the semaphore.
            let _ = retry_or_abandon(&self.gpu, || unsafe {
                self.gpu.device().queue_submit2(*queue, &submits, vk::Fence::null())
            });
        }
        drain(&self.gpu);
        if self.gpu.is_abandoned() {
            return;
        }
        // The semaphores outlive the swapchain, since an idle queue does not prove that presenting is done with them.
        let _semaphores: Vec<_> = self.images.drain(..).map(|image| image.drawn).collect();
        // SAFETY: no frame uses the images, and their views are gone.
        unsafe { self.loader.destroy_swapchain(self.raw, None) };
    }
}
