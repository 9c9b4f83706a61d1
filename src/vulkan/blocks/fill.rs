//! One fill of the world instance buffer: the compute passes that cull into it, and the ranged instanced draws from it.

use std::ops::Range;

use ash::vk;

use super::materials::Materials;
use super::options::Options;
use super::pages::AllPages;
use super::pipelines::Pipelines;
use super::programs::Program;
use crate::atlas::Opacity;
use crate::error::Result;
use crate::frame::ViewKind;
use crate::layout::*;
use crate::registry::Pass;
use crate::scene::{Fill, MultiDraw, Share};
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::stopwatch::Lap;

/// Solid surfaces are drawn first, and hide what is behind them.
#[derive(Clone, Copy, PartialEq)]
pub enum Surfaces {
    Solid,
    Translucent,
}

/// What a round of culling takes.
#[derive(Clone)]
pub struct Round {
    pub phase: u32,
    pub surfaces: Surfaces,
    /// The slice of the view, for `PHASE_NEW`. Every other phase starts the ranges afresh.
    pub depths: [f32; 2],
    pub rows: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct DeviceFill<'a> {
    pub fill: &'a Fill,
    pub shares: &'a [Share],
    /// One for each share.
    pub sets: &'a [vk::DescriptorSet],
    pub multi_draws: &'a [MultiDraw],
    pub pages: AllPages<'a>,
    pub commands: Slice,
    pub indices: vk::Buffer,
    pub options: Options,
    pub materials: &'a Materials,
    /// Which history of what was seen the view uses.
    pub history: u32,
    /// Bodies have no history, and so wait for the last round, when all that can hide them is in the depth pyramid.
    pub has_bodies: bool,
}

impl<'a> DeviceFill<'a> {
    pub fn has(self, surfaces: Surfaces) -> bool {
        self.shares_with(surfaces).next().is_some()
    }

    /// Outside a render pass instance.
    pub fn cull(self, recorder: &mut Recorder, pipelines: &mut Pipelines, round: &Round) -> Result<()> {
        // Earlier draws read the commands, and perhaps the records, that this writes.
        recorder.barrier(Scope::COMPUTE.and(Scope::DRAW_READ), Scope::COMPUTE);
        self.dispatch(recorder, pipelines, |_| Program::Ranges, round)?;
        // The cursors share a binding with the head of the work list, which the next pass writes.
        recorder.barrier(Scope::COMPUTE, Scope::COMPUTE);
        self.dispatch(recorder, pipelines, |phase| Program::CullSegments { phase }, round)?;
        recorder.barrier(Scope::COMPUTE, Scope::COMPUTE.and(Scope::INDIRECT));
        self.dispatch(recorder, pipelines, |phase| Program::CullInstances { phase }, round)?;
        recorder.barrier(Scope::COMPUTE.and(Scope::INDIRECT), Scope::COMPUTE);
        self.dispatch(recorder, pipelines, |_| Program::Draws, round)?;
        recorder.barrier(Scope::COMPUTE, Scope::DRAW_READ.and(Scope::HOST_READ));
        self.lap(recorder, |times| &mut times.culling);
        Ok(())
    }

    /// Draws what the last round of culling kept: a multi-draw for each pipeline and page.
    pub fn draw(self, recorder: &mut Recorder, pipelines: &mut Pipelines, surfaces: Surfaces) -> Result<()> {
        // SAFETY: the command buffer is recording.
        unsafe {
            recorder.gpu.device().cmd_bind_index_buffer(recorder.commands, self.indices, 0, vk::IndexType::UINT32)
        };
        let mut last = None;
        while let Some(pass) = self.next_pass(last, surfaces) {
            for (side, program) in [Program::Blocks(pass), Program::Points(pass.opacity)].into_iter().enumerate() {
                let mut bound = None;
                for (share, set) in self.shares_with(surfaces) {
                    let of_share = self.multi_draws[share.multi_draws.clone()].iter();
                    for draws in of_share.filter(|draws| draws.pass == pass && draws.commands[side] != 0) {
                        let options = self.options_of(share);
                        if bound.replace((draws.material, options.body)) != Some((draws.material, options.body)) {
                            pipelines.bind_with(recorder, program, options, self.materials.get(draws.material))?;
                        }
                        recorder.bind_set(program.bind_point(), &pipelines.layouts.blocks, set);
                        self.multi_draw(recorder, draws, side);
                    }
                }
            }
            last = Some(pass);
        }
        self.lap(
            recorder,
            if surfaces == Surfaces::Solid { |times| &mut times.blocks } else { |times| &mut times.translucency },
        );
        Ok(())
    }

    fn lap(self, recorder: &mut Recorder, lap: Lap) {
        recorder.lap(if self.options.kind == ViewKind::Depth { |times| &mut times.shadows } else { lap });
    }

    fn shares_with(self, surfaces: Surfaces) -> impl Iterator<Item = (&'a Share, vk::DescriptorSet)> {
        self.shares
            .iter()
            .zip(self.sets.iter().copied())
            .filter(move |(share, _)| !share.ranges[surfaces as usize].is_empty())
            .filter(move |(share, _)| self.has_bodies || share.bodies.is_none())
    }

    fn options_of(self, share: &Share) -> Options {
        if share.bodies.is_some() { self.options.for_bodies() } else { self.options }
    }

    /// A data view has only the nearest surface, of whatever kind, so all of its surfaces count as solid.
    fn blends(self) -> bool {
        self.options.kind != ViewKind::Data
    }

    fn next_pass(self, after: Option<Pass>, surfaces: Surfaces) -> Option<Pass> {
        let passes =
            self.shares.iter().flat_map(|share| &self.multi_draws[share.multi_draws.clone()]).map(|draws| draws.pass);
        let is_wanted = |pass: &Pass| {
            (self.blends() && pass.opacity == Opacity::Translucent) == (surfaces == Surfaces::Translucent)
        };
        passes.filter(is_wanted).filter(|&pass| Some(pass) > after).min()
    }

    /// Runs a phase's program over each page.
    fn dispatch(
        self,
        recorder: &Recorder,
        pipelines: &mut Pipelines,
        of_phase: fn(u32) -> Program,
        round: &Round,
    ) -> Result<()> {
        let mut bound = None;
        for (share, set) in self.shares_with(round.surfaces) {
            let options = self.options_of(share);
            let phase = if options.body && round.phase == PHASE_NEW { PHASE_VISIBLE } else { round.phase };
            let program = of_phase(phase);
            if bound.replace(options.body) != Some(options.body) {
                pipelines.bind(recorder, program, options)?;
            }
            let place_of = |listed: usize| match share.bodies {
                Some(_) => (self.fill.first_body_segment() + listed) as u32,
                None => (self.fill.ranges.len() * size_of::<BatchRange>() / 4 + listed - self.fill.listed.start) as u32,
            };
            let (page, ranges) = (self.pages.of(share), &share.ranges[round.surfaces as usize]);
            let listed = &share.listed[round.surfaces as usize];
            let culling = Culling {
                first_listed: place_of(listed.start),
                end_listed: place_of(listed.end),
                first_range: ranges.start,
                end_range: ranges.end,
                rewinds: (phase != PHASE_NEW).into(),
                uses_points: options.uses_points()[round.surfaces as usize].into(),
                work_start: share.work_start,
                near: round.depths[0],
                far: round.depths[1],
                top: round.rows.start as f32,
                bottom: round.rows.end as f32,
                history_shift: 8 * self.history as i32,
                batches_start: page.size.batches_start() as u32,
                pointers_start: page.size.pointers_start() as u32,
                seen_start: page.size.seen_start(self.history) as u32,
                batches_paired: page.size.format.pairs_batches().into(),
            };
            recorder.bind_set(program.bind_point(), &pipelines.layouts.blocks, set);
            recorder.push(&pipelines.layouts.blocks, &culling);
            let invocations = match program {
                Program::CullSegments { .. } => listed.len(),
                Program::Ranges | Program::Draws => ranges.len(),
                _ => {
                    recorder.dispatch_indirect(page.work_head());
                    continue;
                }
            };
            recorder.dispatch((invocations as u32).div_ceil(WORKGROUP_SIZE), 1);
        }
        Ok(())
    }

    /// `side` is one for points.
    fn multi_draw(self, recorder: &Recorder, draws: &MultiDraw, side: usize) {
        let (device, buffer, stride) = (recorder.gpu.device(), self.commands.buffer, 4 * DRAW_WORDS);
        let [first, count] =
            [draws.commands[side], draws.counter + side as u32].map(|word| self.commands.offset + 4 * u64::from(word));
        // SAFETY: culling has written the commands and their count. They stay within the index and instance buffers.
        unsafe {
            if recorder.gpu.has_draw_count() {
                device.cmd_draw_indexed_indirect_count(
                    recorder.commands,
                    buffer,
                    first,
                    buffer,
                    count,
                    draws.draws,
                    stride,
                );
            } else {
                device.cmd_draw_indexed_indirect(recorder.commands, buffer, first, draws.draws, stride);
            }
        }
    }
}
