//! Adds up the exposures of a still on the device.

use ash::vk::{self, DescriptorType as Kind, ImageAspectFlags as Aspect, ImageLayout, ImageUsageFlags as Usage};
use glam::UVec2;

use super::canvas::Canvas;
use crate::error::Result;
use crate::frame::Exposure;
use crate::vulkan::descriptors::{Layout, Resource};
use crate::vulkan::memory::{Image, ImageDescription};
use crate::vulkan::owned::Sampler;
use crate::vulkan::pipeline::{Pipeline, spirv};
use crate::vulkan::recorder::{Recorder, Scope};

/// How a picture is left for the host to copy.
pub const READABLE: (Scope, ImageLayout) = (Scope::COPY_READ, ImageLayout::TRANSFER_SRC_OPTIMAL);
const STORED: (Scope, ImageLayout) = (Scope::COMPUTE, ImageLayout::GENERAL);
const SAMPLED: (Scope, ImageLayout) = (Scope::COMPUTE, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
/// The side of the shader's workgroups.
const GROUP: u32 = 8;

pub struct Film {
    /// The mean, once the last exposure is added.
    pub picture: Image,
    sum: Image,
    pipeline: Pipeline,
    layout: Layout,
    sampler: Sampler,
}

impl Film {
    /// What exposures are drawn in. Each carries the light of several, and so is brighter than white in places.
    pub const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

    pub fn new(canvas: &mut Canvas, size: UVec2) -> Result<Self> {
        let mut image = |format, usage| canvas.image(ImageDescription::new("a still", size, format, usage));
        let picture = image(vk::Format::R8G8B8A8_UNORM, Usage::STORAGE | Usage::TRANSFER_SRC)?;
        let sum = image(vk::Format::R32G32B32A32_SFLOAT, Usage::STORAGE)?;
        let (gpu, stage_flags) = (canvas.renderer.gpu(), vk::ShaderStageFlags::COMPUTE);
        let kinds = [(0, Kind::COMBINED_IMAGE_SAMPLER), (1, Kind::STORAGE_IMAGE), (2, Kind::STORAGE_IMAGE)];
        let push = vk::PushConstantRange { stage_flags, offset: 0, size: size_of::<[u32; 2]>() as u32 };
        let layout = Layout::new(gpu, &kinds.map(|(binding, kind)| (binding, kind, stage_flags)), push)?;
        let pipeline = gpu.compute_pipeline(&layout, spirv!("film.comp"), &[])?;
        Ok(Self { picture, sum, pipeline, layout, sampler: gpu.nearest_sampler(vk::SamplerMipmapMode::NEAREST)? })
    }

    /// `drawn` is [`READABLE`], and so is the picture afterwards.
    pub fn add(&self, recorder: &mut Recorder, drawn: &Image, exposure: Exposure) -> Result<()> {
        let resources = [
            (0, Resource::Sampled(*self.sampler, drawn.view(), SAMPLED.1)),
            (1, Resource::StorageImage(self.sum.view())),
            (2, Resource::StorageImage(self.picture.view())),
        ];
        let set = recorder.descriptor_set(&self.layout, &resources)?;
        let unused = (Scope::COMPUTE.and(Scope::COPY_READ), ImageLayout::UNDEFINED);
        recorder.transition(drawn.raw(), Aspect::COLOR, READABLE, SAMPLED);
        recorder.transition(self.sum.raw(), Aspect::COLOR, if exposure.number == 0 { unused } else { STORED }, STORED);
        recorder.transition(self.picture.raw(), Aspect::COLOR, unused, STORED);
        recorder.bind_pipeline(vk::PipelineBindPoint::COMPUTE, *self.pipeline);
        recorder.bind_set(vk::PipelineBindPoint::COMPUTE, &self.layout, set);
        recorder.push(&self.layout, &[exposure.number, exposure.count]);
        recorder.dispatch(drawn.size.x.div_ceil(GROUP), drawn.size.y.div_ceil(GROUP));
        recorder.transition(drawn.raw(), Aspect::COLOR, SAMPLED, READABLE);
        recorder.transition(self.picture.raw(), Aspect::COLOR, STORED, READABLE);
        Ok(())
    }
}
