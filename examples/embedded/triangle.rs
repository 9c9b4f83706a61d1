//! The engine's own geometry: one red triangle.

use std::io::Cursor;

use ashvox::ash::{util, vk};
use ashvox::glam::DVec3;
use ashvox::{Attachments, BoxError, Camera};

use crate::engine::Engine;
use crate::screen::{COLOUR, DEPTH, EXTENT};

const CORNERS: [[f64; 3]; 3] = [[-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], [0.0, 7.0, 0.0]];
const VERTEX: vk::ShaderStageFlags = vk::ShaderStageFlags::VERTEX;

pub struct Triangle<'a> {
    engine: &'a Engine,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl<'a> Triangle<'a> {
    pub fn new(engine: &'a Engine) -> Result<Self, BoxError> {
        let device = &engine.device;
        let viewports =
            [vk::Viewport::default().width(EXTENT.width as f32).height(EXTENT.height as f32).max_depth(1.0)];
        let (scissors, input) = ([EXTENT.into()], vk::PipelineVertexInputStateCreateInfo::default());
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        // Depth is reversed: nearer is greater.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_compare_op(vk::CompareOp::GREATER);
        let depth = depth.depth_test_enable(true).depth_write_enable(true);
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOUR])
            .depth_attachment_format(DEPTH);
        let pushes = [vk::PushConstantRange::default().stage_flags(VERTEX).size(size_of::<[[f32; 4]; 3]>() as u32)];

        // SAFETY: the shaders are a compiler's output for this layout, and the infos point only to locals.
        unsafe {
            let stage = |stage, spirv: &[u8]| {
                let code = util::read_spv(&mut Cursor::new(spirv))?;
                let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
                Ok::<_, BoxError>(
                    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"),
                )
            };
            let stages = [
                stage(VERTEX, include_bytes!("triangle.vert.spv"))?,
                stage(vk::ShaderStageFlags::FRAGMENT, include_bytes!("triangle.frag.spv"))?,
            ];
            let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pushes);
            let layout = device.create_pipeline_layout(&info, None)?;
            let info = vk::GraphicsPipelineCreateInfo::default().layout(layout).stages(&stages).push_next(&mut formats);
            let info = info.vertex_input_state(&input).input_assembly_state(&assembly).viewport_state(&viewport);
            let info = info.rasterization_state(&raster).multisample_state(&samples);
            let info = info.depth_stencil_state(&depth).color_blend_state(&blend);
            let created = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
            Ok(Self { engine, layout, pipeline: created.map_err(|(_, error)| error)?[0] })
        }
    }

    /// Clears both attachments to zero, which for depth is far away, and draws.
    pub fn record(&self, camera: &Camera, attachments: &Attachments) {
        let clip_from_eye = camera.clip_from_eye(f64::from(EXTENT.width) / f64::from(EXTENT.height));
        let corners = CORNERS.map(|corner| (clip_from_eye * (DVec3::from(corner) - camera.eye).extend(1.0)).as_vec4());
        let [colour, depth] = [attachments.colour, attachments.depth].map(|view| {
            let attachment =
                vk::RenderingAttachmentInfo::default().image_view(view).load_op(vk::AttachmentLoadOp::CLEAR);
            [attachment.image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)]
        });
        let info = vk::RenderingInfo::default().render_area(EXTENT.into()).layer_count(1);
        let (device, commands) = (&self.engine.device, self.engine.commands);
        // SAFETY: the command buffer is recording, and the attachments are in this layout.
        unsafe {
            device.cmd_begin_rendering(commands, &info.color_attachments(&colour).depth_attachment(&depth[0]));
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_push_constants(commands, self.layout, VERTEX, 0, bytemuck::bytes_of(&corners));
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_rendering(commands);
        }
    }
}

impl Drop for Triangle<'_> {
    fn drop(&mut self) {
        // SAFETY: no frame is running.
        unsafe {
            self.engine.device.destroy_pipeline(self.pipeline, None);
            self.engine.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}
