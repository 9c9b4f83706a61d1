//! Builds compute and graphics pipelines.

use ash::vk;

use super::Gpu;
use super::descriptors::Layout;
use super::owned::Owned;
use crate::error::{Error, Result};

/// The SPIR-V of a file in `shaders`.
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("ASHVOX_SPIRV"), "/", $name, ".spv")).as_slice()
    };
}
pub(super) use spirv;

pub type Pipeline = Owned<vk::Pipeline>;

/// Of a blend's source and its destination.
pub type Factors = [vk::BlendFactor; 2];
pub const OVER: Factors = [vk::BlendFactor::ONE, vk::BlendFactor::ONE_MINUS_SRC_ALPHA];
pub const MULTIPLY: Factors = [vk::BlendFactor::DST_COLOR, vk::BlendFactor::ZERO];

/// The attachments that a pipeline draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formats {
    /// Each is `UNDEFINED` for none.
    pub colour: vk::Format,
    pub depth: vk::Format,
    pub samples: u32,
}

/// A pipeline for triangle lists whose vertices the shader fetches, with a dynamic viewport and scissor.
pub struct Graphics<'a> {
    pub vertex: &'a [u8],
    /// Empty for none.
    pub fragment: &'a [u8],
    /// Specialisation constants, by id.
    pub options: &'a [u32],
    pub formats: Formats,
    pub cull: vk::CullModeFlags,
    /// Depth is reversed: nearer is greater.
    pub depth_test: vk::CompareOp,
    pub depth_write: bool,
    /// Whether the premultiplied colour is laid over what is there, instead of replacing it.
    pub blend: bool,
    pub points: bool,
    /// How many times depth is biased towards the eye by more than the rasteriser's rounding.
    pub depth_bias: u8,
    pub per_sample: bool,
}

impl Gpu {
    pub(super) fn compute_pipeline(&self, layout: &Layout, shader: &[u8], options: &[u32]) -> Result<Pipeline> {
        let (module, entries) = (self.shader(shader)?, entries(options));
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(options));
        let stage = stage(vk::ShaderStageFlags::COMPUTE, &module, &constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout.pipeline);
        // SAFETY: everything that `info` names is live, and the shader was written for the layout.
        let created = unsafe { self.device().create_compute_pipelines(self.raw_pipeline_cache(), &[info], None) };
        self.own(created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error))
    }

    pub(super) fn graphics_pipeline(&self, layout: &Layout, graphics: &Graphics) -> Result<Pipeline> {
        self.blending_pipeline(layout, graphics, OVER)
    }

    /// As [`Self::graphics_pipeline`], with a choice of how it blends.
    pub(super) fn blending_pipeline(
        &self,
        layout: &Layout,
        graphics: &Graphics,
        [source, destination]: Factors,
    ) -> Result<Pipeline> {
        let (vertex, entries) = (self.shader(graphics.vertex)?, entries(graphics.options));
        let fragment = (!graphics.fragment.is_empty()).then(|| self.shader(graphics.fragment)).transpose()?;
        let constants =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(graphics.options));
        let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, &vertex, &constants)];
        stages.extend(fragment.as_ref().map(|fragment| stage(vk::ShaderStageFlags::FRAGMENT, fragment, &constants)));
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(if graphics.points {
            vk::PrimitiveTopology::POINT_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        });
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(graphics.cull)
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .depth_bias_enable(graphics.depth_bias > 0)
            .depth_bias_constant_factor(4.0 * f32::from(graphics.depth_bias))
            .depth_bias_slope_factor(f32::from(graphics.depth_bias) / 64.0)
            .line_width(1.0);
        let Formats { colour, depth, samples } = graphics.formats;
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(samples))
            .sample_shading_enable(graphics.per_sample)
            .min_sample_shading(1.0);
        let depth_state = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(graphics.depth_write || graphics.depth_test != vk::CompareOp::ALWAYS)
            .depth_write_enable(graphics.depth_write)
            .depth_compare_op(graphics.depth_test);
        let attachments = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(graphics.blend)
            .src_color_blend_factor(source)
            .dst_color_blend_factor(destination)
            .src_alpha_blend_factor(source)
            .dst_alpha_blend_factor(destination)];
        let count = usize::from(colour != vk::Format::UNDEFINED);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments[..count]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let colours = [colour];
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colours[..count])
            .depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_state)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(*layout.pipeline)
            .push_next(&mut formats);
        // SAFETY: everything that `info` names is live, and the shaders were written for the layout.
        let created = unsafe { self.device().create_graphics_pipelines(self.raw_pipeline_cache(), &[info], None) };
        self.own(created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error))
    }

    fn shader(&self, spirv: &[u8]) -> Result<Owned<vk::ShaderModule>> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))
            .map_err(|error| Error::Invalid(format!("a shader is not SPIR-V: {error}")))?;
        // SAFETY: the code is a compiler's output.
        self.own(unsafe {
            self.device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
        })
    }
}

fn entries(options: &[u32]) -> Vec<vk::SpecializationMapEntry> {
    (0..options.len() as u32)
        .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
        .collect()
}

fn stage<'a>(
    stage: vk::ShaderStageFlags,
    module: &vk::ShaderModule,
    constants: &'a vk::SpecializationInfo,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default()
        .stage(stage)
        .module(*module)
        .name(c"main")
        .specialization_info(constants)
}
