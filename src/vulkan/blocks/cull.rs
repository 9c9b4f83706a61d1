//! The compute passes that fill the world instance buffer and write the draws.

use ash::vk;

use super::Blocks;
use super::pages::DevicePage;
use super::pipelines::Program;
use super::slices::EVERYWHERE;
use crate::error::Result;
use crate::layout::{Culling, PHASE_RESET, PHASE_SEEN, WORKGROUP_SIZE};
use crate::scene::Page;
use crate::sizing::Section;
use crate::vulkan::recorder::{Recorder, Scope};

impl Blocks {
    /// `depths` is the slice of the view that `PHASE_NEW` takes.
    pub(super) fn cull(&mut self, recorder: &Recorder, phase: u32, [near, far]: [f32; 2]) -> Result<()> {
        if self.pages.list.is_empty() {
            return Ok(());
        }
        let is_last = phase != PHASE_SEEN && far == EVERYWHERE[1];
        let dispatch = |blocks: &Self, page: &Page, count: u32| {
            let first_deferred = if is_last { count } else { page.ranges.first_translucent() };
            recorder.push(&blocks.pipelines.layouts.blocks, &Culling { count, first_deferred, near, far });
            recorder.dispatch(count.div_ceil(WORKGROUP_SIZE), 1);
        };
        if phase != PHASE_RESET {
            self.over_pages(recorder, Program::CullChunks { phase }, |page, _, blocks| {
                dispatch(blocks, page, page.slots)
            })?;
            recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::INDIRECT));
            self.over_pages(recorder, Program::CullInstances { phase }, |_, page, _| {
                let work = page.section(Section::Work);
                // SAFETY: the pass before has written a dispatch that is within the limits there.
                unsafe { recorder.gpu.device().cmd_dispatch_indirect(recorder.commands, work.buffer, work.offset) };
            })?;
            recorder.barrier(Scope::COMPUTE.and(Scope::INDIRECT), Scope::COMPUTE);
        }
        self.over_pages(recorder, Program::Draws { phase }, |page, _, blocks| {
            dispatch(blocks, page, page.ranges.list.len() as u32)
        })?;
        recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::HOST_READ));
        Ok(())
    }

    fn over_pages(
        &mut self,
        recorder: &Recorder,
        program: Program,
        run: impl Fn(&Page, &DevicePage, &Self),
    ) -> Result<()> {
        self.pipelines.bind(recorder, program, self.view.options)?;
        for (page, device_page) in self.scene.pages.list.iter().zip(&self.pages.list) {
            recorder.bind_set(vk::PipelineBindPoint::COMPUTE, &self.pipelines.layouts.blocks, device_page.set);
            run(page, device_page, self);
        }
        Ok(())
    }
}
