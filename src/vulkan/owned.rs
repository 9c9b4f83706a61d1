//! Device objects that destroy themselves.

use std::ops::Deref;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use super::Gpu;
use crate::error::Result;

pub trait Object: Copy {
    /// # Safety
    ///
    /// The object is the device's, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($kind:ident => $destroy:ident,)*) => {$(
        impl Object for vk::$kind {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

pub struct Owned<T: Object> {
    raw: T,
    gpu: Gpu,
}

impl Gpu {
    /// Takes ownership of what a call to this device has just created.
    pub(super) fn own<T: Object>(&self, created: VkResult<T>) -> Result<Owned<T>> {
        Ok(Owned { raw: created?, gpu: self.clone() })
    }

    /// A sampler that takes the nearest texel, of one mip level or of two that it blends, and repeats. All
    /// renderers share the two, since a device may allow only 4,000.
    pub(super) fn nearest_sampler(&self, levels: vk::SamplerMipmapMode) -> Result<Sampler> {
        let shared = &mut self.shared_samplers()[usize::from(levels == vk::SamplerMipmapMode::LINEAR)];
        if let Some(sampler) = shared.upgrade() {
            return Ok(Sampler(sampler));
        }
        let info = vk::SamplerCreateInfo::default().mipmap_mode(levels).max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: the sampler needs no optional feature.
        let sampler = Arc::new(self.own(unsafe { self.device().create_sampler(&info, None) })?);
        *shared = Arc::downgrade(&sampler);
        Ok(Sampler(sampler))
    }
}

pub struct Sampler(Arc<Owned<vk::Sampler>>);

impl Deref for Sampler {
    type Target = vk::Sampler;

    fn deref(&self) -> &vk::Sampler {
        &self.0
    }
}

impl<T: Object> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.raw
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.gpu.is_abandoned() {
            // SAFETY: by the module's rule, no pending command uses the object.
            unsafe { self.raw.destroy(self.gpu.device()) }
        }
    }
}
