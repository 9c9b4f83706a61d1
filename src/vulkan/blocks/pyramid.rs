//! The depth pyramid: for ever larger squares of the picture, the farthest depth drawn so far.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout};
use glam::UVec2;

use super::pipelines::Program;
use super::view::Passes;
use crate::error::Result;
use crate::layout::*;
use crate::vulkan::Attachments;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Image, ImageDescription};
use crate::vulkan::recorder::{Recorder, Scope};

/// The coarsest level has at most this many texels a side. A larger box reads more of them, and such boxes are
/// too few to pay for more passes.
const COARSEST_SIDE: u32 = 32;

/// All levels lie side by side in one image, where lanes that want different levels cost nothing extra.
pub struct Pyramid {
    pub image: Image,
    pub picture_size: UVec2,
}

impl Pyramid {
    pub fn new(recorder: &Recorder, picture_size: UVec2) -> Result<Self> {
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
        let description =
            ImageDescription::new("the depth pyramid", Self::size_for(picture_size), vk::Format::R32_SFLOAT, usage);
        let image = Image::new(recorder.gpu, description)?;
        recorder.transition(
            image.raw(),
            Aspect::COLOR,
            (Scope::NOTHING, ImageLayout::UNDEFINED),
            (Scope::COMPUTE, ImageLayout::GENERAL),
        );
        Ok(Self { image, picture_size })
    }

    pub fn levels_for(picture_size: UVec2) -> u32 {
        1 + (0..).take_while(|&level| level_size(picture_size, level).max_element() > COARSEST_SIDE).count() as u32
    }

    pub fn size_for(picture_size: UVec2) -> UVec2 {
        let finest = level_size(picture_size, 0);
        UVec2::new(2 * finest.max_element().next_power_of_two(), finest.y)
    }
}

fn level_size(picture_size: UVec2, level: u32) -> UVec2 {
    ((picture_size - 1) >> (PYRAMID_SHIFT + level)) + 1
}

impl Passes<'_> {
    pub(super) fn build_pyramid(&mut self, recorder: &mut Recorder, attachments: &Attachments) -> Result<()> {
        let Some(pyramid) = &self.view.pyramid else { return Ok(()) };
        let (attached, sampled) =
            ((Scope::DEPTH, ImageLayout::ATTACHMENT_OPTIMAL), (Scope::COMPUTE, ImageLayout::SHADER_READ_ONLY_OPTIMAL));
        let resources = [
            (BINDING_VIEW, Resource::Uniform(self.view.uniforms.buffer)),
            (BINDING_DEPTH, Resource::Sampled(self.sampler, attachments.depth, sampled.1)),
            (BINDING_PYRAMID_OUT, Resource::StorageImage(pyramid.image.view())),
        ];
        let set = recorder.descriptor_set(&self.pipelines.layouts.pyramid, &resources)?;
        recorder.transition(attachments.depth_image, self.pipelines.formats.depth_aspects(), attached, sampled);
        recorder.bind_set(vk::PipelineBindPoint::COMPUTE, &self.pipelines.layouts.pyramid, set);
        // An invocation of the first pass has a texel of level 1.
        for level in [1].into_iter().chain(PYRAMID_BASE_LEVELS as u32..Pyramid::levels_for(pyramid.picture_size)) {
            let program = if level == 1 { Program::PyramidBase } else { Program::PyramidReduce };
            self.pipelines.bind(recorder, program, self.view.uniforms.options)?;
            let size = level_size(pyramid.picture_size, level);
            recorder.push(&self.pipelines.layouts.pyramid, &level);
            recorder.dispatch(size.x.div_ceil(PYRAMID_TILE), size.y.div_ceil(PYRAMID_TILE));
            // The draws must also have finished before culling writes more records and commands.
            recorder.barrier(Scope::COMPUTE.and(Scope::DRAW_READ), Scope::COMPUTE);
        }
        recorder.transition(attachments.depth_image, self.pipelines.formats.depth_aspects(), sampled, attached);
        recorder.lap(|times| &mut times.pyramid);
        Ok(())
    }
}
