//! What each of a frame's views has of its own. The instances, and the buffer that culling fills, are shared.

use super::drawing::Drawing;
use super::options::Options;
use super::pyramid::Pyramid;
use super::shadow_maps::ShadowMaps;
use super::slices::Slices;
use super::translucency::{Conditions, Translucency};
use super::uniforms::uniforms;
use crate::error::Result;
use crate::frame::{Atmosphere, Frame, ViewKind, Viewport};
use crate::scene::{Frustum, Scene};
use crate::sizing::{PyramidSize, Room};
use crate::vulkan::recorder::{FrameSlot, Recorder};

#[derive(Default)]
pub struct View {
    /// Present whenever the view shows a world.
    pub pyramid: Option<Pyramid>,
    /// Present whenever it has shadows.
    pub shadow_maps: Option<ShadowMaps>,
    pub translucency: Translucency,
    pub slices: Slices,
    // The rest is of the latest frame.
    pub viewport: Viewport,
    pub shows_world: bool,
    pub has_ground: bool,
    pub background: [f32; 4],
    pub drawing: Drawing,
}

impl View {
    /// Comes before the instances take what is left of the budget. The shadow maps may have so many bytes.
    pub fn fit(
        &mut self,
        recorder: &mut Recorder,
        frame: &Frame,
        viewport: Viewport,
        options: Options,
        shadow_bytes: u64,
    ) -> Result<()> {
        (self.viewport, self.shows_world, self.drawing.options) = (viewport, frame.world.is_some(), options);
        self.has_ground = self.shows_world && frame.settings.ground.is_some() && frame.kind == ViewKind::Colour;
        // The scene can then make the next selection in the same memory.
        self.drawing.frustum = None;
        let size = PyramidSize(viewport.size);
        if self.shows_world && self.pyramid.as_ref().is_none_or(|pyramid| pyramid.size != size) {
            recorder.retire(self.pyramid.take());
            self.pyramid = Some(Pyramid::new(recorder, size)?);
        }
        if frame.has_shadows() {
            self.shadow_maps.get_or_insert_default().fit(recorder, frame, viewport.size, options.exact, shadow_bytes)
        } else {
            self.forget_shadows(recorder.slot);
            Ok(())
        }
    }

    pub fn forget(&mut self, slot: &mut FrameSlot) {
        let Translucency { lists, .. } = std::mem::take(&mut self.translucency);
        slot.retire((self.pyramid.take(), lists));
        self.forget_shadows(slot);
        self.shows_world = false;
        self.drawing.plan.clear();
    }

    fn forget_shadows(&mut self, slot: &mut FrameSlot) {
        self.shadow_maps.take().into_iter().for_each(|maps| slot.retire_instances(maps.bytes(), maps));
    }

    /// Returns the room that the view with this index, or any of its shadow maps, needs in the world instance buffer.
    pub fn survey(
        &mut self,
        recorder: &mut Recorder,
        index: usize,
        frame: &Frame,
        frustum: Frustum,
        scene: &Scene,
    ) -> Result<Room> {
        let (atmosphere, drawing) = (Atmosphere::of(frame, frustum.distance), &mut self.drawing);
        let registry = frame.world.map(|world| scene.registry(world));
        drawing.options =
            drawing.options.for_registry(registry).in_weather(atmosphere.fog.is_some(), atmosphere.day.stars > 0.0);
        drawing.materials.follow(frame, registry);
        self.background = atmosphere.background;
        self.translucency.bands.clear();

        let chunks = frame.chunks_in_range().intersection(frustum.range);
        self.shadow_maps.iter_mut().for_each(|maps| maps.shadows.plan(&scene.changes, chunks));
        let shadows = self.shadow_maps.as_ref().map(|maps| &maps.shadows);
        let uniforms = uniforms(recorder.gpu, frame, self.viewport, &frustum, &atmosphere, registry, shadows);
        let needed = drawing.survey(recorder, &uniforms, frustum, scene, registry)?;
        let Some((maps, registry)) = self.shadow_maps.as_mut().zip(registry) else { return Ok(needed) };
        Ok(needed.max(maps.survey(recorder, (index, frame, drawing), scene, registry)?))
    }

    /// After the survey: lays the view out in a buffer with so much room, and gives it lists of at most so many bytes.
    pub fn lay_out(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        frame: &Frame,
        scene: &Scene,
        room: Room,
        list_bytes: u64,
    ) -> Result<()> {
        let Some(registry) = frame.world.map(|world| scene.registry(world)) else { return Ok(()) };
        self.drawing.lay_out(recorder, scene, registry, room)?;
        self.shadow_maps.iter_mut().try_for_each(|maps| maps.lay_out(recorder, scene, registry, room))?;

        let Drawing { frustum: Some(frustum), plan, bodies, options, .. } = &self.drawing else { return Ok(()) };
        let (size, samples) = (self.viewport.size, options.samples);
        let of_bodies = bodies.translucent(&scene.shapes.pages.list).filter(|_| frame.kind == ViewKind::Colour);
        self.translucency.overdraw.measure(plan.translucent(&scene.grid.pages.list), of_bodies, frustum, size, samples);
        self.translucency.plan(
            recorder,
            slot,
            Conditions { camera: frame.camera, size, edits: scene.edits, samples },
            list_bytes,
        )
    }
}
