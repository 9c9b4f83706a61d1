//! The compute passes that fill the world instance buffer and write the draws.

use ash::vk;

use super::pipelines::Program;
use super::slices::EVERYWHERE;
use super::view::Passes;
use crate::error::Result;
use crate::layout::{Culling, OPTION_DATA, PHASE_RESET, PHASE_SEEN, WORKGROUP_SIZE};
use crate::sizing::{Section, batch_bytes};
use crate::vulkan::recorder::{Recorder, Scope};

impl Passes<'_> {
    /// `depths` is the slice of the view that `PHASE_NEW` takes.
    pub(super) fn cull(&mut self, recorder: &mut Recorder, phase: u32, depths: [f32; 2]) -> Result<()> {
        if self.view.sets.is_empty() {
            return Ok(());
        }
        if phase != PHASE_RESET {
            self.dispatch(recorder, Program::CullChunks { phase }, phase, depths)?;
            recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::INDIRECT));
            self.dispatch(recorder, Program::CullInstances { phase }, phase, depths)?;
            recorder.barrier(Scope::COMPUTE.and(Scope::INDIRECT), Scope::COMPUTE);
        }
        self.dispatch(recorder, Program::Draws { phase }, phase, depths)?;
        recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::DRAW_READ).and(Scope::HOST_READ));
        recorder.lap(|times| &mut times.culling);
        Ok(())
    }

    /// Runs a program over each page.
    fn dispatch(&mut self, recorder: &Recorder, program: Program, phase: u32, [near, far]: [f32; 2]) -> Result<()> {
        let options = self.view.uniforms.options;
        let is_last = phase != PHASE_SEEN && far == EVERYWHERE[1];
        let defers = !is_last && options[OPTION_DATA as usize] == 0;
        self.pipelines.bind(recorder, program, options)?;
        let layout = &self.pipelines.layouts.blocks;
        for (page, buffer, set) in self.view.over(self.pages) {
            let count = if let Program::Draws { .. } = program { page.ranges.list.len() as u32 } else { page.slots };
            let culling = Culling {
                count,
                first_deferred: if defers { page.ranges.first_translucent() } else { count },
                is_last: is_last.into(),
                near,
                far,
                history_shift: 8 * self.history as i32,
                batches_start: page.size.batches_start() as u32,
                seen_start: page.size.seen_start(self.history) as u32,
                batches_paired: (batch_bytes(page.size.batches) == 2).into(),
            };
            recorder.bind_set(vk::PipelineBindPoint::COMPUTE, layout, set);
            recorder.push(layout, &culling);
            if let Program::CullInstances { .. } = program {
                let work = buffer.section(Section::Work);
                // SAFETY: the pass before has written a dispatch that is within the limits there.
                unsafe { recorder.gpu.device().cmd_dispatch_indirect(recorder.commands, work.buffer, work.offset) };
            } else {
                recorder.dispatch(count.div_ceil(WORKGROUP_SIZE), 1);
            }
        }
        Ok(())
    }
}
