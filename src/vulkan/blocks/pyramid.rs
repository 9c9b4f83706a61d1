//! The depth pyramid: for ever larger squares of the picture, the farthest depth drawn so far.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout};

use super::options::Options;
use super::pipelines::Pipelines;
use super::programs::Program;
use crate::error::Result;
use crate::layout::*;
use crate::sizing::PyramidSize;
use crate::vulkan::Attachments;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Image, ImageDescription, Slice};
use crate::vulkan::owned::Sampler;
use crate::vulkan::recorder::{Recorder, Scope};

pub struct Pyramid {
    image: Image,
    sampler: Sampler,
    pub size: PyramidSize,
}

impl Pyramid {
    pub fn new(recorder: &Recorder, size: PyramidSize) -> Result<Self> {
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
        let image = Image::new(
            recorder.gpu,
            ImageDescription::new("the depth pyramid", size.image(), vk::Format::R32_SFLOAT, usage),
        )?;
        let sampler = recorder.gpu.nearest_sampler(vk::SamplerMipmapMode::NEAREST)?;
        recorder.transition(
            image.raw(),
            Aspect::COLOR,
            (Scope::NOTHING, ImageLayout::UNDEFINED),
            (Scope::COMPUTE, ImageLayout::GENERAL),
        );
        Ok(Self { image, sampler, size })
    }

    pub fn resource(&self) -> (u32, Resource) {
        (BINDING_PYRAMID, Resource::Sampled(*self.sampler, self.image.view(), ImageLayout::GENERAL))
    }

    /// Outside a render pass instance. Whoever reads it sets the barrier.
    pub fn build(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        options: Options,
        uniforms: Slice,
        attachments: &Attachments,
    ) -> Result<()> {
        let (attached, sampled) =
            ((Scope::DEPTH, ImageLayout::ATTACHMENT_OPTIMAL), (Scope::COMPUTE, ImageLayout::SHADER_READ_ONLY_OPTIMAL));
        let resources = [
            (BINDING_VIEW, Resource::Uniform(uniforms)),
            (BINDING_DEPTH, Resource::Sampled(*self.sampler, attachments.depth, sampled.1)),
            (BINDING_PYRAMID_OUT, Resource::StorageImage(self.image.view())),
        ];
        let set = recorder.descriptor_set(&pipelines.layouts.pyramid, &resources)?;
        recorder.transition(attachments.depth_image, pipelines.formats.depth_aspects(), attached, sampled);
        recorder.bind_set(vk::PipelineBindPoint::COMPUTE, &pipelines.layouts.pyramid, set);
        // An invocation of the first pass has a texel of level 1.
        for level in [1].into_iter().chain(PYRAMID_BASE_LEVELS as u32..self.size.levels()) {
            recorder.barrier(Scope::COMPUTE, Scope::COMPUTE);
            pipelines.bind(
                recorder,
                if level == 1 { Program::PyramidBase } else { Program::PyramidReduce },
                options,
            )?;
            let size = self.size.level(level);
            recorder.push(&pipelines.layouts.pyramid, &level);
            recorder.dispatch(size.x.div_ceil(PYRAMID_TILE), size.y.div_ceil(PYRAMID_TILE));
        }
        recorder.transition(attachments.depth_image, pipelines.formats.depth_aspects(), sampled, attached);
        recorder.lap(|times| &mut times.pyramid);
        Ok(())
    }
}
