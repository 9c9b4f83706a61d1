//! The order of a view's passes.

use std::ops::Range;

use ash::vk::{self, ImageLayout};

use super::drawing::{Drawing, Resident};
use super::fill::{DeviceFill, Round, Surfaces};
use super::pipelines::Pipelines;
use super::programs::{Layouts, Program};
use super::shadow_maps::ShadowMaps;
use super::slices::EVERYWHERE;
use super::view::View;
use crate::error::Result;
use crate::frame::Viewport;
use crate::layout::field::BINDING_LIGHT_FIELD;
use crate::layout::*;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::{Attachments, Rendering};

const ATTACHED: Scope = Scope::COLOUR.and(Scope::DEPTH);

/// The sprites that a view's passes make room for.
#[derive(PartialEq)]
pub enum SpriteLayers {
    /// Drawn for each band of rows, with the translucency lists of that band readable.
    Billboards,
    Overlays,
}

pub type DrawSprites<'a> = &'a mut dyn FnMut(&mut Recorder, SpriteLayers) -> Result<()>;

/// Records one view. Only its first render pass instance clears, and only its last resolves.
pub struct ViewRecorder<'a> {
    pub view: &'a mut View,
    pub history: u32,
    /// The frame's place among those in flight.
    pub slot: usize,
    pub resident: Option<Resident<'a>>,
    pub pipelines: &'a mut Pipelines,
}

impl ViewRecorder<'_> {
    /// With `keeps`, the multisampled colour and the depth are still there afterwards.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        attachments: &Attachments,
        keeps: bool,
        sprites: DrawSprites,
    ) -> Result<()> {
        let further =
            Rendering { depth: Some(attachments.depth), ..Rendering::new(self.view.viewport, attachments.colour) };
        let mut next = Rendering { clear: attachments.clear.then_some(self.view.background), ..further };
        let last = Rendering { resolve: attachments.resolve, keeps, ..further };
        self.make_ready(recorder, attachments)?;
        let blends = !self.view.translucency.bands.is_empty();
        if let Some(lists) = self.view.translucency.lists.as_ref().filter(|_| !blends && self.view.shows_world) {
            lists.switch_off(recorder);
        }

        let (slices, fills) = (self.view.slices.take(), self.view.drawing.plan.fills.len());
        for index in 0..fills {
            if index > 0 {
                self.draw_solid(recorder, std::mem::replace(&mut next, further), index - 1, true)?;
            }
            let (rows, culling) = (0..self.view.viewport.size.y, self.view.drawing.options.culling);
            let round = |phase, depths| Round { phase, surfaces: Surfaces::Solid, depths, rows: rows.clone() };
            self.cull(recorder, index, round(if culling { PHASE_SEEN } else { PHASE_ALL }, EVERYWHERE), !culling)?;
            for depths in slices.clone().filter(|_| culling) {
                self.draw_solid(recorder, std::mem::replace(&mut next, further), index, false)?;
                let View { pyramid, drawing: Drawing { options, uniforms, .. }, .. } = &*self.view;
                pyramid.iter().try_for_each(|pyramid| {
                    pyramid.build(recorder, self.pipelines, *options, *uniforms, attachments)
                })?;
                self.cull(recorder, index, round(PHASE_NEW, depths), depths[1] == EVERYWHERE[1])?;
            }
        }
        recorder.render(if blends { next } else { Rendering { clear: next.clear, ..last } }, |recorder| {
            fills.checked_sub(1).map_or(Ok(()), |index| self.draw(recorder, index, Surfaces::Solid, true))?;
            self.draw_sky_and_ground(recorder)?;
            if blends {
                Ok(())
            } else {
                sprites(recorder, SpriteLayers::Billboards).and_then(|()| sprites(recorder, SpriteLayers::Overlays))
            }
        })?;

        let bands = self.view.translucency.bands.len();
        for band in 0..bands {
            let rows = self.view.translucency.bands[band].clone();
            self.list_band(recorder, attachments, further, rows)?;
            let demand = self.view.translucency.demand(self.slot, band);
            let (View { translucency, drawing: Drawing { options, uniforms, .. }, .. }, is_last) =
                (&*self.view, band + 1 == bands);
            let lists = translucency.lists.as_ref().expect("a frame with bands has lists");
            let set = lists.set(recorder, self.pipelines, *uniforms)?;
            lists.sort(recorder, self.pipelines, set, demand)?;
            recorder.render(if is_last { last } else { further }, |recorder| {
                lists.blend(recorder, self.pipelines, set, *options)?;
                sprites(recorder, SpriteLayers::Billboards)?;
                if is_last { sprites(recorder, SpriteLayers::Overlays) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    /// Draws the translucent surfaces of some rows into the lists.
    fn list_band(
        &mut self,
        recorder: &mut Recorder,
        attachments: &Attachments,
        rendering: Rendering,
        rows: Range<u32>,
    ) -> Result<()> {
        let Viewport { origin, size } = self.view.viewport;
        let band = Viewport { origin: origin.with_y(origin.y + rows.start), size: size.with_y(rows.len() as u32) };
        self.view.translucency.lists.iter_mut().for_each(|lists| lists.begin_band(recorder, band));
        // The fragment shader reads the depth that is tested, to find which of a pixel's samples are hidden.
        let (aspects, attached) =
            (self.pipelines.formats.depth_aspects(), (Scope::DEPTH, ImageLayout::ATTACHMENT_OPTIMAL));
        let read_only = (Scope::DEPTH_READ.and(Scope::DRAW_READ), ImageLayout::READ_ONLY_OPTIMAL);
        recorder.transition(attachments.depth_image, aspects, attached, read_only);
        let phase = if self.view.drawing.options.culling { PHASE_VISIBLE } else { PHASE_ALL };
        for index in 0..self.view.drawing.plan.fills.len() {
            if self.fill(index, true).0.has(Surfaces::Translucent) {
                self.cull(
                    recorder,
                    index,
                    Round { phase, surfaces: Surfaces::Translucent, depths: EVERYWHERE, rows: rows.clone() },
                    true,
                )?;
                recorder.barrier(Scope::COLOUR.and(Scope::FRAGMENT), Scope::COLOUR.and(Scope::FRAGMENT));
                recorder.render(Rendering { reads_depth: true, ..rendering }, |recorder| {
                    recorder.scissor(band);
                    self.draw(recorder, index, Surfaces::Translucent, true)
                })?;
            }
        }
        recorder.transition(attachments.depth_image, aspects, read_only, attached);
        recorder.barrier(Scope::COLOUR, Scope::COLOUR);
        Ok(())
    }

    /// Makes the view's descriptor sets, and draws what its shadow maps lack.
    fn make_ready(&mut self, recorder: &mut Recorder, attachments: &Attachments) -> Result<()> {
        let shadow_maps = self.shadow_maps();
        let View { pyramid: Some(pyramid), translucency, drawing, shadow_maps: maps, .. } = &mut *self.view else {
            return Ok(());
        };
        let (Some(resident), Some(lists)) = (self.resident, &translucency.lists) else { return Ok(()) };
        let (assets, is_multisampled) = (resident.assets, drawing.options.samples > 1);
        let of_view = [
            pyramid.resource(),
            (BINDING_DEPTH, assets.multisampled_depth(is_multisampled.then_some(attachments.depth))),
            // What nothing reads can be any image or buffer of the right kind.
            (
                BINDING_PLAIN_DEPTH,
                if is_multisampled { pyramid.resource().1 } else { assets.plain_depth(attachments.depth) },
            ),
            (BINDING_LIGHT_FIELD, Resource::Storage(resident.light_field.unwrap_or(drawing.uniforms))),
        ];
        let with = |maps| of_view.into_iter().chain(lists.resources()).chain([(BINDING_SHADOW_MAPS, maps)]);
        if let Some(maps) = maps {
            maps.record(recorder, self.pipelines, resident, with(assets.no_shadow_maps()))?;
        }
        drawing.make_sets(
            recorder,
            &self.pipelines.layouts.blocks,
            resident,
            with(shadow_maps.expect("it has a world")),
        )
    }

    /// `None` without a world.
    fn shadow_maps(&self) -> Option<Resource> {
        let own = self.view.shadow_maps.as_ref().and_then(ShadowMaps::resource);
        own.or_else(|| Some(self.resident?.assets.no_shadow_maps()))
    }

    fn fill(&mut self, index: usize, has_bodies: bool) -> (DeviceFill<'_>, &mut Pipelines) {
        let resident = self.resident.expect("a view with fills has a world");
        (self.view.drawing.fill(index, resident, self.history, has_bodies), self.pipelines)
    }

    fn cull(&mut self, recorder: &mut Recorder, index: usize, round: Round, has_bodies: bool) -> Result<()> {
        let (fill, pipelines) = self.fill(index, has_bodies);
        fill.cull(recorder, pipelines, &round)
    }

    fn draw(&mut self, recorder: &mut Recorder, index: usize, surfaces: Surfaces, has_bodies: bool) -> Result<()> {
        let (fill, pipelines) = self.fill(index, has_bodies);
        fill.draw(recorder, pipelines, surfaces)
    }

    /// In a render pass instance of its own, which another follows.
    fn draw_solid(
        &mut self,
        recorder: &mut Recorder,
        rendering: Rendering,
        index: usize,
        has_bodies: bool,
    ) -> Result<()> {
        recorder.render(rendering, |recorder| self.draw(recorder, index, Surfaces::Solid, has_bodies))?;
        recorder.barrier(ATTACHED, ATTACHED);
        Ok(())
    }

    /// Comes after the blocks, so that it shades only the pixels that they leave.
    fn draw_sky_and_ground(&mut self, recorder: &mut Recorder) -> Result<()> {
        let Drawing { options, uniforms, .. } = self.view.drawing;
        let resources = [
            Some((BINDING_VIEW, Resource::Uniform(uniforms))),
            self.shadow_maps().map(|maps| (BINDING_SHADOW_MAPS, maps)),
        ];
        let passes = [(Program::Sky, options.sky, 1), (Program::Ground, self.view.has_ground, 2)];
        for (program, _, bindings) in passes.into_iter().filter(|&(_, is_drawn, _)| is_drawn) {
            let Layouts { sky, ground, .. } = &self.pipelines.layouts;
            let layout = if program == Program::Sky { sky } else { ground };
            let set =
                recorder.slot.descriptors.set(recorder.gpu, layout, resources.into_iter().flatten().take(bindings))?;
            recorder.bind_set(vk::PipelineBindPoint::GRAPHICS, layout, set);
            self.pipelines.bind(recorder, program, options)?;
            // SAFETY: the command buffer is recording, and the pipeline fetches no vertices.
            unsafe { recorder.gpu.device().cmd_draw(recorder.commands, 3, 1, 0, 0) };
            recorder.lap(|times| &mut times.sky);
        }
        Ok(())
    }
}
