//! The render pass instances of a frame: the ranged instanced draws of each block type, the sky, and blending.

use std::iter;

use ash::vk;

use super::lists::Lists;
use super::pipelines::Program;
use super::slices::EVERYWHERE;
use super::view::Passes;
use crate::atlas::Opacity;
use crate::error::Result;
use crate::layout::*;
use crate::registry::{Pass, Shape};
use crate::sizing::{COMMANDS_PER_SIDE, Section};
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::{Attachments, Rendering};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// What others draw among the blocks.
#[derive(PartialEq)]
pub enum Guest {
    /// Called for each band of rows, with the translucency lists of that band readable.
    Billboards,
    Overlays,
}

impl Passes<'_> {
    /// Records the culling and every render pass instance of the view. Only the first clears, and only the last resolves.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        attachments: &Attachments,
        mut guest: impl FnMut(&mut Recorder, Guest) -> Result<()>,
    ) -> Result<()> {
        let whole = Rendering {
            viewport: self.view.viewport,
            colour: attachments.colour,
            resolve: attachments.resolve,
            depth: Some(attachments.depth),
            clear: attachments.clear.then_some(self.view.uniforms.background),
        };
        let culling = self.view.uniforms.culling && !self.view.sets.is_empty();
        if !self.view.sets.is_empty() && std::mem::take(self.ranges_are_new) {
            self.cull(recorder, PHASE_RESET, EVERYWHERE)?;
        }
        self.cull(recorder, if culling { PHASE_SEEN } else { PHASE_ALL }, EVERYWHERE)?;
        let (mut first, further, last) = (
            Rendering { resolve: None, ..whole },
            Rendering { resolve: None, clear: None, ..whole },
            Rendering { clear: None, ..whole },
        );
        let slices = self.view.slices.take();
        for depths in slices.filter(|_| culling) {
            recorder.render(std::mem::replace(&mut first, further), |recorder| self.draw_blocks(recorder, false))?;
            self.build_pyramid(recorder, attachments)?;
            self.cull(recorder, PHASE_NEW, depths)?;
            recorder.barrier(Scope::COLOUR, Scope::COLOUR);
        }
        if self.view.bands == 0 {
            return recorder.render(Rendering { resolve: whole.resolve, ..first }, |recorder| {
                self.draw_blocks(recorder, false)?;
                self.draw_sky(recorder)?;
                guest(recorder, Guest::Billboards)?;
                guest(recorder, Guest::Overlays)
            });
        }

        let attached = Scope::COLOUR.and(Scope::DEPTH);
        for band in 0..self.view.bands {
            let is_last = band + 1 == self.view.bands;
            let part = self.lists_in_use().begin_band(recorder, whole.viewport.origin, band);
            recorder.render(std::mem::replace(&mut first, further), |recorder| {
                if band == 0 {
                    self.draw_blocks(recorder, false)?;
                    self.draw_sky(recorder)?;
                }
                recorder.scissor(part);
                self.draw_blocks(recorder, true)
            })?;
            self.lists_in_use().end_band(recorder, self.slot, band);
            recorder.barrier(attached, attached);
            recorder.render(if is_last { last } else { further }, |recorder| {
                recorder.scissor(part);
                self.blend_lists(recorder)?;
                guest(recorder, Guest::Billboards)?;
                recorder.scissor(whole.viewport);
                if is_last { guest(recorder, Guest::Overlays) } else { Ok(()) }
            })?;
            recorder.barrier(attached, attached);
        }
        Ok(())
    }

    fn lists_in_use(&self) -> &Lists {
        self.view.lists.as_ref().expect("a frame with bands has lists")
    }

    /// Draws the translucent or the other instances that culling kept: a multi-draw for each pipeline and page.
    fn draw_blocks(&mut self, recorder: &mut Recorder, translucent: bool) -> Result<()> {
        let Some(assets) = self.assets else { return Ok(()) };
        let (device, options) = (recorder.gpu.device(), self.view.uniforms.options);
        // SAFETY: the command buffer is recording.
        unsafe { device.cmd_bind_index_buffer(recorder.commands, assets.indices.raw(), 0, vk::IndexType::UINT32) };
        let dots = |pass: Pass| {
            (pass.shape == Shape::Faces && !translucent && options[OPTION_DOTS as usize] != 0)
                .then_some(Program::Dots(pass.opacity))
        };
        let programs = |pass| iter::once(Program::Blocks(pass)).chain(dots(pass)).map(move |program| (pass, program));
        // A data view has only the nearest surface, of whatever kind.
        let blends = options[OPTION_DATA as usize] == 0;
        let passes =
            Pass::ALL.into_iter().filter(|pass| (blends && pass.opacity == Opacity::Translucent) == translucent);
        for (pass, program) in passes.flat_map(programs) {
            for (page, device_page, set) in self.view.over(self.pages) {
                let Some((_, batches)) = page.ranges.passes.iter().find(|(found, _)| *found == pass) else { continue };
                // The commands for points follow all those for triangles.
                let side = u32::from(matches!(program, Program::Dots(_))) * page.ranges.list.len() as u32;
                recorder.bind_set(GRAPHICS, &self.pipelines.layouts.blocks, set);
                for (run, material) in self.view.materials.runs(&page.ranges.list, batches.clone()) {
                    match material {
                        Some(material) => self.pipelines.bind_material(recorder, pass, material, options)?,
                        None => self.pipelines.bind(recorder, program, options)?,
                    }
                    let commands = [run.start, run.end].map(|batch| (side + batch) * COMMANDS_PER_SIDE as u32);
                    multi_draw(recorder, device_page.section(Section::Commands), commands);
                }
            }
        }
        recorder.lap(if translucent { |times| &mut times.translucency } else { |times| &mut times.blocks });
        Ok(())
    }

    /// Comes after the blocks, so that it shades only the pixels that they leave.
    fn draw_sky(&mut self, recorder: &mut Recorder) -> Result<()> {
        if !self.view.uniforms.sky {
            return Ok(());
        }
        let set = recorder.descriptor_set(
            &self.pipelines.layouts.sky,
            &[(BINDING_VIEW, Resource::Uniform(self.view.uniforms.buffer))],
        )?;
        recorder.bind_set(GRAPHICS, &self.pipelines.layouts.sky, set);
        self.cover_picture(recorder, Program::Sky).map(|()| recorder.lap(|times| &mut times.sky))
    }

    fn blend_lists(&mut self, recorder: &mut Recorder) -> Result<()> {
        let [heads, nodes] = self.lists_in_use().slices().map(Resource::Storage);
        let set = recorder.descriptor_set(
            &self.pipelines.layouts.lists,
            &[(BINDING_LIST_HEADS, heads), (BINDING_LIST_NODES, nodes)],
        )?;
        recorder.bind_set(GRAPHICS, &self.pipelines.layouts.lists, set);
        self.cover_picture(recorder, Program::BlendLists).map(|()| recorder.lap(|times| &mut times.translucency))
    }

    fn cover_picture(&mut self, recorder: &Recorder, program: Program) -> Result<()> {
        self.pipelines.bind(recorder, program, self.view.uniforms.options)?;
        // SAFETY: the command buffer is recording, and the pipeline fetches no vertices.
        unsafe { recorder.gpu.device().cmd_draw(recorder.commands, 3, 1, 0, 0) };
        Ok(())
    }
}

/// Draws from the first command up to the second, in as few calls as the device allows.
fn multi_draw(recorder: &Recorder, commands: Slice, [start, end]: [u32; 2]) {
    let (most, stride) = (recorder.gpu.device_limits().max_draw_indirect_count, size_of::<DrawCommand>() as u32);
    for first in (start..end).step_by(most as usize) {
        let (offset, count) = (commands.offset + u64::from(first * stride), (end - first).min(most));
        // SAFETY: culling has written these commands, which stay within the index buffer and the page.
        unsafe {
            recorder.gpu.device().cmd_draw_indexed_indirect(recorder.commands, commands.buffer, offset, count, stride)
        };
    }
}
