//! The compute passes that fill the world instance buffer and write the draws.

use ash::vk;

use super::Blocks;
use super::pages::DevicePage;
use super::pipelines::Program;
use crate::error::Result;
use crate::layout::{PHASE_NEW, PHASE_RESET, WORKGROUP_SIZE, WorkHead};
use crate::scene::Page;
use crate::sizing::Section;
use crate::vulkan::recorder::{Recorder, Scope};

impl Blocks {
    pub(super) fn cull(&mut self, recorder: &Recorder, phase: u32) -> Result<()> {
        if self.pages.list.is_empty() {
            return Ok(());
        }
        if phase != PHASE_RESET {
            self.over_items(recorder, Program::CullChunks { phase }, |page| page.slots)?;
            recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::INDIRECT));
            self.over_pages(recorder, Program::CullInstances { phase }, |_, page, _| {
                let work = page.section(Section::Work);
                let head = work.offset + u64::from(phase == PHASE_NEW) * size_of::<WorkHead>() as u64;
                // SAFETY: the pass before has written a dispatch that is within the limits there.
                unsafe { recorder.gpu.device().cmd_dispatch_indirect(recorder.commands, work.buffer, head) };
            })?;
            recorder.barrier(Scope::COMPUTE, Scope::COMPUTE);
        }
        self.over_items(recorder, Program::Draws { phase }, |page| page.ranges.list.len() as u32)?;
        recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::HOST_READ));
        Ok(())
    }

    /// Runs a program with an invocation for each of so many things in each page.
    fn over_items(&mut self, recorder: &Recorder, program: Program, count: impl Fn(&Page) -> u32) -> Result<()> {
        self.over_pages(recorder, program, |page, _, blocks| {
            recorder.push(&blocks.pipelines.layouts.blocks, &[count(page), page.ranges.first_translucent()]);
            recorder.dispatch(count(page).div_ceil(WORKGROUP_SIZE), 1);
        })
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
