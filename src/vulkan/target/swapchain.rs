//! A window's surface, and the swapchain on it.

use ash::{khr, vk};
use glam::UVec2;

use crate::error::{Error, Result};
use crate::vulkan::Gpu;
use crate::vulkan::memory::{extent, whole};
use crate::vulkan::owned::Owned;

pub struct Surface {
    pub raw: vk::SurfaceKHR,
    pub loader: khr::surface::Instance,
}

impl Surface {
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
        // SAFETY: the device was chosen because it supports the surface.
        let (abilities, modes) = unsafe {
            let abilities = surface.loader.get_physical_device_surface_capabilities(adapter, surface.raw)?;
            (abilities, surface.loader.get_physical_device_surface_present_modes(adapter, surface.raw)?)
        };
        let size_of = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = match size_of(abilities.current_extent) {
            UVec2::MAX => wanted.min(size_of(abilities.max_image_extent)).max(size_of(abilities.min_image_extent)),
            fixed => fixed,
        };
        if size.min_element() == 0 {
            return Ok(None);
        }
        let unlimited =
            [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE].into_iter().find(|mode| modes.contains(mode));
        let most_images = if abilities.max_image_count == 0 { u32::MAX } else { abilities.max_image_count };
        // The lowest bit is `OPAQUE`, where that is supported.
        let alpha =
            vk::CompositeAlphaFlagsKHR::from_raw(1 << abilities.supported_composite_alpha.as_raw().trailing_zeros());
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((abilities.min_image_count + 1).min(most_images))
            .image_format(format)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if abilities.supported_transforms.contains(upright) {
                upright
            } else {
                abilities.current_transform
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
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: once the queue is idle, or the device lost, no frame or presentation uses the images.
        unsafe {
            if let Ok((queue, _)) = self.gpu.queue() {
                let _ = self.gpu.device().queue_wait_idle(*queue);
            }
            self.images.clear();
            self.loader.destroy_swapchain(self.raw, None);
        }
    }
}
