//! Which attachments the renderer can draw into.

use ash::vk::{self, Format, FormatFeatureFlags as Feature, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::Gpu;
use super::pipeline::Formats;
use crate::error::{Result, ensure};

/// Shaders write and blend linear light, which would come out dark and banded in 8 or 10 plain bits.
const COLOURS: [Format; 7] = [
    Format::R8G8B8A8_SRGB,
    Format::B8G8R8A8_SRGB,
    Format::A8B8G8R8_SRGB_PACK32,
    Format::R16G16B16A16_UNORM,
    Format::R16G16B16A16_SFLOAT,
    Format::R32G32B32A32_SFLOAT,
    Format::B10G11R11_UFLOAT_PACK32,
];
/// Sixteen bits cannot tell one block from the next 80 blocks away.
const DEPTHS: [Format; 2] = [Format::D32_SFLOAT, Format::X8_D24_UNORM_PACK32];
const DEPTHS_WITH_STENCIL: [Format; 2] = [Format::D32_SFLOAT_S8_UINT, Format::D24_UNORM_S8_UINT];
const DEPTH_FEATURES: Feature =
    Feature::from_raw(Feature::DEPTH_STENCIL_ATTACHMENT.as_raw() | Feature::SAMPLED_IMAGE.as_raw());

impl Formats {
    /// Those of a data view. Every device can draw into four words a pixel.
    pub fn for_data(self) -> Self {
        Self { colour: Format::R32G32B32A32_UINT, samples: 1, ..self }
    }

    /// Those of a shadow map.
    pub fn for_shadows(gpu: &Gpu) -> Self {
        Self { colour: Format::UNDEFINED, depth: gpu.best_depth_format(), samples: 1 }
    }

    /// What a barrier on the depth image must name.
    pub fn depth_aspects(self) -> Aspect {
        if DEPTHS_WITH_STENCIL.contains(&self.depth) { Aspect::DEPTH | Aspect::STENCIL } else { Aspect::DEPTH }
    }

    /// Refuses what the renderer or the device cannot draw into. Only known formats reach the driver.
    pub fn check(self, gpu: &Gpu) -> Result<()> {
        let Self { colour, depth, samples } = self;
        let colours = offered(gpu, &COLOURS, Feature::COLOR_ATTACHMENT_BLEND);
        ensure!(
            colours.contains(&colour),
            Unsupported,
            "linear light cannot be blended into {colour:?}: use one of {colours:?}. \
             An 8-bit UNORM image made with MUTABLE_FORMAT takes an SRGB view"
        );
        let depths = [DEPTHS, DEPTHS_WITH_STENCIL];
        let depths = offered(gpu, depths.as_flattened(), DEPTH_FEATURES);
        ensure!(depths.contains(&depth), Unsupported, "{depth:?} will not do for depth: use one of {depths:?}");

        let allowed = self.offered_samples(gpu)?;
        ensure!(allowed.contains(&samples), Unsupported, "the device takes {allowed:?} samples a pixel, not {samples}");
        Ok(())
    }

    /// The sample counts that the device offers with these formats, ascending. It must offer the formats.
    pub fn offered_samples(self, gpu: &Gpu) -> Result<Vec<u32>> {
        let limits = gpu.device_limits();
        let counts = limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            & limits.sampled_image_depth_sample_counts
            & sample_counts(gpu, self.colour, Usage::COLOR_ATTACHMENT)?
            & sample_counts(gpu, self.depth, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?;
        // The shaders cast a ray through each sample, and so must know where it is.
        let allows =
            |&count: &u32| counts.as_raw() & count != 0 && (count == 1 || limits.standard_sample_locations == vk::TRUE);
        Ok([1, 2, 4, 8].into_iter().filter(allows).collect())
    }
}

impl Gpu {
    /// Every device can draw into one of the two.
    pub(super) fn best_depth_format(&self) -> Format {
        offered(self, &DEPTHS, DEPTH_FEATURES).first().copied().unwrap_or(DEPTHS[0])
    }
}

fn offered(gpu: &Gpu, formats: &[Format], features: Feature) -> Vec<Format> {
    let (instance, device) = gpu.instance();
    // SAFETY: the physical device is the instance's, and the formats are of Vulkan 1.0.
    let properties = |format| unsafe { instance.get_physical_device_format_properties(device, format) };
    formats.iter().copied().filter(|&format| properties(format).optimal_tiling_features.contains(features)).collect()
}

fn sample_counts(gpu: &Gpu, format: Format, usage: Usage) -> Result<vk::SampleCountFlags> {
    let ((instance, device), kind, tiling) = (gpu.instance(), vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL);
    // SAFETY: the physical device is the instance's, and offers the format.
    let properties = unsafe {
        instance.get_physical_device_image_format_properties(device, format, kind, tiling, usage, Default::default())?
    };
    Ok(properties.sample_counts)
}
