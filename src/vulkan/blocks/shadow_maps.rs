//! A view's shadow maps on the device. The culling passes and the draws that fill them are those of any view.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout};
use glam::UVec2;

use super::drawing::{Drawing, Resident};
use super::fill::{Round, Surfaces};
use super::pipelines::Pipelines;
use super::slices::EVERYWHERE;
use super::uniforms::caster_uniforms;
use crate::error::Result;
use crate::frame::Frame;
use crate::registry::Registry;
use crate::scene::{MapsSize, Scene, Shadows};
use crate::sizing::Room;
use crate::vulkan::descriptors::Resource;
use crate::vulkan::memory::{Image, ImageDescription};
use crate::vulkan::owned::{Owned, Sampler};
use crate::vulkan::pipeline::Formats;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::Rendering;

const READING: (Scope, ImageLayout) = (Scope::DRAW_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
const WRITING: (Scope, ImageLayout) = (Scope::DEPTH, ImageLayout::ATTACHMENT_OPTIMAL);

struct Layers {
    /// First, since they must go before their image.
    views: Vec<Owned<vk::ImageView>>,
    image: Image,
    sampler: Sampler,
    size: MapsSize,
}

impl Layers {
    fn new(recorder: &Recorder, size: MapsSize) -> Result<Self> {
        let (gpu, format) = (recorder.gpu, Formats::for_shadows(recorder.gpu).depth);
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let description = ImageDescription::new("the shadow maps", UVec2::splat(size.side), format, usage);
        let image = Image::new(gpu, ImageDescription { layers: Some(size.layers as u32), ..description })?;
        let view = |base_array_layer| {
            let (aspect_mask, level_count, layer_count) = (Aspect::DEPTH, 1, 1);
            let range = vk::ImageSubresourceRange {
                aspect_mask,
                base_mip_level: 0,
                level_count,
                base_array_layer,
                layer_count,
            };
            let info = vk::ImageViewCreateInfo::default().image(image.raw()).view_type(vk::ImageViewType::TYPE_2D);
            // SAFETY: the image has this layer and this format.
            gpu.own(unsafe { gpu.device().create_image_view(&info.format(format).subresource_range(range), None) })
        };
        let views = (0..size.layers as u32).map(view).collect::<Result<_>>()?;
        let sampler = gpu.nearest_sampler(vk::SamplerMipmapMode::NEAREST)?;
        recorder.transition(image.raw(), Aspect::DEPTH, (Scope::NOTHING, ImageLayout::UNDEFINED), READING);
        Ok(Self { views, image, sampler, size })
    }
}

#[derive(Default)]
pub struct ShadowMaps {
    pub shadows: Shadows,
    layers: Option<Layers>,
    /// The first are for the latest frame's redraws. The rest keep their memory for later ones.
    drawings: Vec<Drawing>,
}

impl ShadowMaps {
    /// As [`Shadows::fit`]. It comes before the instances take what is left of the budget.
    pub fn fit(&mut self, recorder: &mut Recorder, frame: &Frame, size: UVec2, exact: bool, most: u64) -> Result<()> {
        self.shadows.fit(frame, size, exact, most);
        if self.layers.as_ref().is_none_or(|layers| layers.size != self.shadows.size) {
            recorder.slot.retire_instances(self.bytes(), self.layers.take());
            self.layers = Some(Layers::new(recorder, self.shadows.size)?);
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.layers.as_ref().map_or(0, |layers| layers.size.bytes())
    }

    pub fn resource(&self) -> Option<Resource> {
        self.layers.as_ref().map(|layers| Resource::Sampled(*layers.sampler, layers.image.view(), READING.1))
    }

    /// The texels that the latest frame draws.
    pub fn redrawn(&self) -> u64 {
        self.shadows.redraws.iter().map(|redraw| u64::from(redraw.viewport.size.element_product())).sum()
    }

    /// As [`Drawing::survey`], for each of the redraws that were planned for a view, which draws `seen`.
    pub fn survey(
        &mut self,
        recorder: &mut Recorder,
        (view, frame, seen): (usize, &Frame, &Drawing),
        scene: &Scene,
        registry: &Registry,
    ) -> Result<Room> {
        let (redraws, mut needed) = (&self.shadows.redraws, Room::default());
        let Some(frustum) = &seen.frustum else { return Ok(needed) };
        self.drawings.resize_with(self.drawings.len().max(redraws.len()), Drawing::default);
        for (redraw, drawing) in redraws.iter().zip(&mut self.drawings) {
            let frustum = scene.casters(view, frame, frustum, redraw, &mut drawing.bodies);
            let uniforms = caster_uniforms(recorder.gpu, redraw, &frustum, registry);
            drawing.options = seen.options.for_shadows();
            needed = needed.max(drawing.survey(recorder, &uniforms, frustum, scene, Some(registry))?);
        }
        Ok(needed)
    }

    pub fn lay_out(&mut self, recorder: &mut Recorder, scene: &Scene, registry: &Registry, room: Room) -> Result<()> {
        let mut drawings = self.drawings.iter_mut().take(self.shadows.redraws.len());
        drawings.try_for_each(|drawing| drawing.lay_out(recorder, scene, registry, room))
    }

    /// Outside a render pass instance. `of_view` is as for [`Drawing::make_sets`], and casters read none of it.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        resident: Resident,
        of_view: impl Iterator<Item = (u32, Resource)> + Clone,
    ) -> Result<()> {
        let Some(layers) = self.layers.as_ref().filter(|_| !self.shadows.redraws.is_empty()) else { return Ok(()) };
        recorder.transition(layers.image.raw(), Aspect::DEPTH, READING, WRITING);
        for (redraw, drawing) in self.shadows.redraws.iter().zip(&mut self.drawings) {
            drawing.make_sets(recorder, &pipelines.layouts.blocks, resident, of_view.clone())?;
            let (phase, rows) = (drawing.options.phase_without_occlusion(), 0..redraw.viewport.size.y);
            let round = Round { phase, surfaces: Surfaces::Solid, depths: EVERYWHERE, rows };
            let depth = Some(*layers.views[redraw.layer]);
            // With nothing to draw, it is still cleared.
            for index in 0..drawing.plan.fills.len().max(1) {
                let fill = (index < drawing.plan.fills.len()).then(|| drawing.fill(index, resident, 0, true));
                fill.map_or(Ok(()), |fill| fill.cull(recorder, pipelines, &round))?;
                let clear = (index == 0).then_some([0.0; 4]);
                let rendering = Rendering { depth, clear, ..Rendering::new(redraw.viewport, vk::ImageView::null()) };
                recorder.render(rendering, |recorder| {
                    fill.map_or(Ok(()), |fill| fill.draw(recorder, pipelines, Surfaces::Solid))
                })?;
                recorder.barrier(Scope::DEPTH, Scope::DEPTH);
            }
        }
        recorder.transition(layers.image.raw(), Aspect::DEPTH, WRITING, READING);
        recorder.lap(|times| &mut times.shadows);
        self.shadows.set_drawn();
        Ok(())
    }
}
