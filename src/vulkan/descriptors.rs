//! Descriptor set layouts, and sets that last one frame.

use ash::vk::{self, DescriptorType as Kind};

use super::Gpu;
use super::memory::Slice;
use super::owned::Owned;
use crate::error::Result;
use crate::layout::sprites::MAX_BOUND_ATLASES;

const SETS_PER_POOL: u32 = 32;
/// No layout has more descriptors of one type, atlases aside.
const MOST_OF_A_KIND: u32 = 16;

/// What a binding holds.
#[derive(Clone, Copy)]
pub enum Resource {
    Uniform(Slice),
    Storage(Slice),
    Sampled(vk::Sampler, vk::ImageView, vk::ImageLayout),
    /// In the general layout.
    StorageImage(vk::ImageView),
    /// An element of an array of images without samplers, in the read-only layout.
    Texture(u32, vk::ImageView),
}

/// A pipeline layout of one descriptor set and some push constants.
pub struct Layout {
    pub pipeline: Owned<vk::PipelineLayout>,
    set: Owned<vk::DescriptorSetLayout>,
    pub push_stages: vk::ShaderStageFlags,
}

impl Layout {
    pub fn new(gpu: &Gpu, bindings: &[(u32, Kind, vk::ShaderStageFlags)], push: vk::PushConstantRange) -> Result<Self> {
        Self::with_arrays(gpu, bindings.iter().map(|&(binding, kind, stages)| (binding, kind, stages, 1)), push)
    }

    /// Each binding has its number of descriptors too.
    pub fn with_arrays(
        gpu: &Gpu,
        bindings: impl IntoIterator<Item = (u32, Kind, vk::ShaderStageFlags, u32)>,
        push: vk::PushConstantRange,
    ) -> Result<Self> {
        let binding = |(binding, descriptor_type, stage_flags, descriptor_count)| vk::DescriptorSetLayoutBinding {
            binding,
            descriptor_type,
            descriptor_count,
            stage_flags,
            ..Default::default()
        };
        let bindings: Vec<_> = bindings.into_iter().map(binding).collect();
        // SAFETY: the create infos point only to these locals.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set = gpu.own(gpu.device().create_descriptor_set_layout(&info, None))?;
            let (sets, pushes) = ([*set], [push]);
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&pushes);
            Ok(Self {
                pipeline: gpu.own(gpu.device().create_pipeline_layout(&info, None))?,
                set,
                push_stages: push.stage_flags,
            })
        }
    }
}

/// Sets are written afresh each frame, so none can name a resource that has been freed.
#[derive(Default)]
pub struct DescriptorPools {
    pools: Vec<Owned<vk::DescriptorPool>>,
    taken: u32,
}

impl DescriptorPools {
    /// Frees every set. The device must have finished with them.
    pub fn reset(&mut self, gpu: &Gpu) -> Result<()> {
        self.taken = 0;
        // SAFETY: as the caller has promised.
        let reset = |pool: &Owned<_>| unsafe { gpu.device().reset_descriptor_pool(**pool, Default::default()) };
        Ok(self.pools.iter().try_for_each(reset)?)
    }

    /// Every binding of the layout must be given: lavapipe 22 reads even those that no shader uses.
    pub fn set(
        &mut self,
        gpu: &Gpu,
        layout: &Layout,
        resources: impl IntoIterator<Item = (u32, Resource)>,
    ) -> Result<vk::DescriptorSet> {
        let (device, index) = (gpu.device(), (self.taken / SETS_PER_POOL) as usize);
        if index == self.pools.len() {
            let sizes = [
                (Kind::UNIFORM_BUFFER, MOST_OF_A_KIND),
                (Kind::STORAGE_BUFFER, MOST_OF_A_KIND),
                (Kind::COMBINED_IMAGE_SAMPLER, MOST_OF_A_KIND),
                (Kind::STORAGE_IMAGE, MOST_OF_A_KIND),
                (Kind::SAMPLED_IMAGE, MAX_BOUND_ATLASES),
            ]
            .map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: SETS_PER_POOL * most });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: the info points only to `sizes`.
            self.pools.push(gpu.own(unsafe { device.create_descriptor_pool(&info, None) })?);
        }
        let layouts = [*layout.set];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*self.pools[index]).set_layouts(&layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: one set is asked for and there is room for one. ash's wrapper would allocate a `Vec`.
        unsafe { (device.fp_v1_0().allocate_descriptor_sets)(device.handle(), &info, &mut set).result()? };
        self.taken += 1;
        write(gpu, set, resources);
        Ok(set)
    }
}

/// Fills bindings of a set that no command uses yet.
pub fn write(gpu: &Gpu, set: vk::DescriptorSet, resources: impl IntoIterator<Item = (u32, Resource)>) {
    for (binding, resource) in resources {
        let (mut buffers, mut images) = ([Slice::default()], [vk::DescriptorImageInfo::default()]);
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
        let write = match resource {
            Resource::Uniform(slice) | Resource::Storage(slice) => {
                buffers[0] = slice;
                let uniform = matches!(resource, Resource::Uniform(_));
                write
                    .descriptor_type(if uniform { Kind::UNIFORM_BUFFER } else { Kind::STORAGE_BUFFER })
                    .buffer_info(&buffers)
            }
            Resource::Sampled(sampler, image_view, image_layout) => {
                images[0] = vk::DescriptorImageInfo { sampler, image_view, image_layout };
                write.descriptor_type(Kind::COMBINED_IMAGE_SAMPLER).image_info(&images)
            }
            Resource::Texture(element, view) => {
                images[0] = images[0].image_view(view).image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
                write.dst_array_element(element).descriptor_type(Kind::SAMPLED_IMAGE).image_info(&images)
            }
            Resource::StorageImage(view) => {
                images[0] = images[0].image_view(view).image_layout(vk::ImageLayout::GENERAL);
                write.descriptor_type(Kind::STORAGE_IMAGE).image_info(&images)
            }
        };
        // SAFETY: the set is not in use, and the resources are live.
        unsafe { gpu.device().update_descriptor_sets(&[write], &[]) };
    }
}
