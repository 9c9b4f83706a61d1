//! The ranged instanced draws of each block type, and the sky.

use ash::vk;

use super::Blocks;
use super::pipelines::Program;
use crate::error::Result;
use crate::layout::{BINDING_VIEW, DrawCommand, OPTION_DOTS};
use crate::registry::{Pass, Shape};
use crate::sizing::{COMMANDS_PER_SIDE, Section};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::recorder::Recorder;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

impl Blocks {
    /// Draws what the last culling phase kept: a multi-draw for each pipeline and page.
    pub(super) fn draw_blocks(&mut self, recorder: &Recorder) -> Result<()> {
        let Some(assets) = &self.assets else { return Ok(()) };
        let (device, stride) = (recorder.gpu.device(), size_of::<DrawCommand>() as u32);
        let most = recorder.gpu.device_limits().max_draw_indirect_count;
        // SAFETY: the command buffer is recording.
        unsafe { device.cmd_bind_index_buffer(recorder.commands, assets.indices.raw(), 0, vk::IndexType::UINT32) };
        let dots = |pass: Pass| {
            (pass.shape == Shape::Faces && self.view.options[OPTION_DOTS as usize] != 0)
                .then_some(Program::Dots(pass.opacity))
        };
        let programs =
            Pass::ALL.map(|pass| [Some(Program::Blocks(pass)), dots(pass)].map(|program| Some((pass, program?))));
        for (pass, program) in programs.into_iter().flatten().flatten() {
            for (page, device_page) in self.scene.pages.list.iter().zip(&self.pages.list) {
                let Some((_, batches)) = page.ranges.passes.iter().find(|(found, _)| *found == pass) else { continue };
                // The commands for points follow all those for triangles.
                let side = u32::from(matches!(program, Program::Dots(_))) * page.ranges.list.len() as u32;
                self.pipelines.bind(recorder, program, self.view.options)?;
                recorder.bind_set(GRAPHICS, &self.pipelines.layouts.blocks, device_page.set);
                let commands = device_page.section(Section::Commands);
                let [start, end] = [batches.start, batches.end].map(|batch| (side + batch) * COMMANDS_PER_SIDE as u32);
                for first in (start..end).step_by(most as usize) {
                    let (offset, count) = (commands.offset + u64::from(first * stride), (end - first).min(most));
                    // SAFETY: culling has written these commands, which stay within the index buffer and the page.
                    unsafe {
                        device.cmd_draw_indexed_indirect(recorder.commands, commands.buffer, offset, count, stride)
                    };
                }
            }
        }
        Ok(())
    }

    /// Comes after the blocks, so that it shades only the pixels that they leave.
    pub(super) fn draw_sky(&mut self, recorder: &mut Recorder) -> Result<()> {
        if self.view.sky {
            let set = recorder
                .descriptor_set(&self.pipelines.layouts.sky, &[(BINDING_VIEW, Resource::Uniform(self.view.uniform))])?;
            self.pipelines.bind(recorder, Program::Sky, self.view.options)?;
            recorder.bind_set(GRAPHICS, &self.pipelines.layouts.sky, set);
            // SAFETY: the command buffer is recording, and the pipeline fetches no vertices.
            unsafe { recorder.gpu.device().cmd_draw(recorder.commands, 3, 1, 0, 0) };
        }
        Ok(())
    }
}
