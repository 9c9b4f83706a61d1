//! The optional device features that the renderer uses.

use ash::vk::{self, PhysicalDeviceFeatures as Core, PhysicalDeviceVulkan13Features as Vulkan13};

use super::Gpu;

fn needed<'a>(core: &'a mut Core, v13: &'a mut Vulkan13) -> [(&'static str, &'a mut vk::Bool32); 7] {
    [
        ("multiDrawIndirect", &mut core.multi_draw_indirect),
        ("drawIndirectFirstInstance", &mut core.draw_indirect_first_instance),
        ("fragmentStoresAndAtomics", &mut core.fragment_stores_and_atomics),
        ("sampleRateShading", &mut core.sample_rate_shading),
        ("largePoints", &mut core.large_points),
        ("dynamicRendering", &mut v13.dynamic_rendering),
        ("synchronization2", &mut v13.synchronization2),
    ]
}

/// The first feature that is needed and not offered.
pub fn missing(mut core: Core, mut v13: Vulkan13) -> Option<&'static str> {
    needed(&mut core, &mut v13).into_iter().find(|(_, offered)| **offered == vk::FALSE).map(|(name, _)| name)
}

impl Gpu {
    /// Switches on the features that the renderer needs, among those that an engine is about to create its device
    /// with, and leaves the others as they are. No extension is needed.
    ///
    /// ```
    /// use ashvox::ash::vk;
    ///
    /// let mut core = vk::PhysicalDeviceFeatures::default().sampler_anisotropy(true);
    /// let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
    /// ashvox::Gpu::require_features(&mut core, &mut v13);
    /// assert_eq!([core.sampler_anisotropy, core.multi_draw_indirect, v13.dynamic_rendering], [vk::TRUE; 3]);
    /// let info = vk::DeviceCreateInfo::default().enabled_features(&core).push_next(&mut v13);
    /// ```
    pub fn require_features(core: &mut Core, v13: &mut Vulkan13) {
        needed(core, v13).into_iter().for_each(|(_, enabled)| *enabled = vk::TRUE);
    }
}
