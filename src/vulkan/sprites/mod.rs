//! The sprite pass of a frame: copy the atlases that changed and each layer's instances, then draw the billboards
//! among the blocks and the other layers over them.

mod offscreen;
mod pipelines;
mod textures;

pub use offscreen::Offscreen;

use std::ops::Range;

use ash::vk;
use glam::UVec2;

use super::Gpu;
use super::descriptors::{Resource, write};
use super::memory::Slice;
use super::pipeline::Formats;
use super::recorder::{FrameSlot, Recorder};
use crate::atlas::Atlases;
use crate::error::{Result, ensure};
use crate::geom::Camera;
use crate::layout::lists::{BINDING_LIST_HEADS, BINDING_LIST_NODES};
use crate::layout::sprites::*;
use crate::sprite::{Layer, MaterialId, Materials, Plan, Run, Spill, SpriteStatistics, Sprites};
use pipelines::Pipelines;
use textures::Textures;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const QUAD: [u16; 6] = [0, 1, 2, 2, 1, 3];
const INDICES: usize = QUAD.len() * SPRITES_PER_INSTANCE as usize;

struct Draw {
    pipeline: vk::Pipeline,
    set: vk::DescriptorSet,
    sprites: Range<u32>,
}

struct PreparedLayer {
    view: usize,
    in_world: bool,
    bound: usize,
    constants: SpriteDraw,
    draws: Range<usize>,
}

/// A view's sprites, and what they are drawn into.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub sprites: Option<Sprites<'a>>,
    pub formats: Formats,
    pub size: UVec2,
    pub camera: &'a Camera,
    /// How far ahead the blocks reach.
    pub depth: f64,
    /// Whether the view shows a world, and so has translucency lists for billboards to read.
    pub among_blocks: bool,
}

#[derive(Default)]
pub struct SpritePass {
    textures: Textures,
    pipelines: Pipelines,
    spill: Spill,
    // The rest is of the latest frame.
    plan: Plan,
    sets: Vec<vk::DescriptorSet>,
    layers: Vec<PreparedLayer>,
    draws: Vec<Draw>,
    indices: Slice,
    counts: SpriteStatistics,
}

impl SpritePass {
    /// Retires what was kept for atlases and materials that have been freed.
    pub fn retire_unused(&mut self, slot: &mut FrameSlot) {
        self.spill.free_unused();
        self.textures.retire(slot, false);
        self.pipelines.retire_unused(slot);
    }

    /// Comes before all else in a frame.
    pub fn begin(&mut self) {
        self.textures.written.clear();
    }

    /// Retires every texture.
    pub fn forget(&mut self, slot: &mut FrameSlot) {
        self.textures.retire(slot, true);
    }

    /// Retires the textures that the latest frame was to write, since its commands will never run.
    pub fn discard_frame(&mut self, slot: &mut FrameSlot) {
        self.textures.retire_written(slot);
    }

    pub fn prepare<'a>(
        &mut self,
        recorder: &mut Recorder,
        stages: impl Iterator<Item = Stage<'a>> + Clone,
    ) -> Result<()> {
        self.spill.follow(stages.clone().filter_map(|stage| stage.sprites), most_bound(recorder.gpu))?;
        self.retire_unused(recorder.slot);
        self.layers.clear();
        self.draws.clear();
        self.counts = SpriteStatistics::default();
        if stages.clone().all(|stage| stage.sprites.is_none()) {
            return Ok(());
        }
        let indices: [u16; INDICES] = std::array::from_fn(|at| (4 * (at / QUAD.len())) as u16 + QUAD[at % QUAD.len()]);
        self.indices = recorder.slot.data.write(recorder.gpu, bytemuck::cast_slice(&indices))?;
        for (view, stage) in stages.enumerate() {
            let Some(Sprites { atlases, layers }) = stage.sprites else { continue };
            let mut filled = layers.iter().filter(|layer| !layer.batches.batcher().is_empty());
            filled.try_for_each(|layer| self.prepare_layer(recorder, atlases, layer, (view, stage)))?;
        }
        Ok(())
    }

    fn prepare_layer(
        &mut self,
        recorder: &mut Recorder,
        atlases: &Atlases,
        layer: &Layer,
        (view, Stage { formats, size, camera, depth, among_blocks, .. }): (usize, Stage),
    ) -> Result<()> {
        let (gpu, plan) = (recorder.gpu, &mut self.plan);
        let instances = Resource::Storage(write_instances(recorder, layer)?);
        plan.make(atlases, &self.spill, layer, most_bound(gpu))?;
        plan.aim(layer, camera, depth, size);
        for &atlas in &plan.atlases {
            self.counts.uploaded_bytes += self.textures.follow(recorder, atlas, self.spill.page(atlases, atlas)?)?;
        }

        let tiles = Resource::Storage(recorder.slot.data.write(gpu, bytemuck::cast_slice(&plan.tiles))?);
        // Until lists are linked, or if there are none to read, any buffer will do.
        let buffers = [
            (BINDING_RECORDS, instances),
            (BINDING_INDICES, instances),
            (BINDING_TILES, tiles),
            (BINDING_LIST_HEADS, instances),
            (BINDING_LIST_NODES, instances),
        ];
        self.sets.clear();
        for bound in plan.atlases.chunks(plan.bound) {
            // Every element must be written, so the atlases repeat.
            let views = bound.iter().cycle().take(plan.bound).map(|&atlas| self.textures.view(atlas));
            let images = (0..).zip(views).map(|(element, view)| (BINDING_ATLASES, Resource::Texture(element, view)));
            let layout = self.pipelines.layout(gpu, plan.bound)?;
            self.sets.push(recorder.slot.descriptors.set(gpu, layout, images.chain(buffers))?);
        }

        let first = self.draws.len();
        for (Run { material, binding }, sprites) in plan.draws.iter().cloned() {
            let pipeline = self.pipelines.get(gpu, formats, layer, plan.bound, material, among_blocks)?;
            self.draws.push(Draw { pipeline, set: self.sets[binding as usize], sprites });
        }
        let (in_world, draws) = (layer.space.is_world(), first..self.draws.len());
        self.layers.push(PreparedLayer { view, in_world, bound: plan.bound, constants: plan.constants, draws });
        self.counts.sprites += layer.batches.batcher().len();
        self.counts.draws = self.draws.len();
        Ok(())
    }

    /// Lets a view's billboards read its translucency lists, which are sized only once the sprites have their memory.
    pub fn link_lists(&self, gpu: &Gpu, view: usize, lists: [(u32, Resource); 2]) {
        for layer in self.layers.iter().filter(|layer| layer.view == view && layer.in_world) {
            self.draws[layer.draws.clone()]
                .chunk_by(|a, b| a.set == b.set)
                .for_each(|draws| write(gpu, draws[0].set, lists));
        }
    }

    /// Builds the pipelines for a view's layers, with any number of atlases and every material that they offer.
    pub fn warm_up(&mut self, Stage { sprites, formats, among_blocks, .. }: Stage, gpu: &Gpu) -> Result<()> {
        for layer in sprites.iter().flat_map(|sprites| sprites.layers) {
            for material in layer.materials.into_iter().flat_map(Materials::ids).chain([MaterialId::BUILT_IN]) {
                for bound in (0..=most_bound(gpu).ilog2()).map(|log2| 1 << log2) {
                    self.pipelines.get(gpu, formats, layer, bound, material, among_blocks)?;
                }
            }
        }
        Ok(())
    }

    /// Draws a view's layers that are in the world, against the depth of the blocks, or else its other layers.
    pub fn draw(&mut self, recorder: &Recorder, view: usize, in_world: bool) -> Result<()> {
        let (device, Slice { buffer, offset, .. }) = (recorder.gpu.device(), self.indices);
        for layer in self.layers.iter().filter(|layer| (layer.view, layer.in_world) == (view, in_world)) {
            let layout = self.pipelines.layout(recorder.gpu, layer.bound)?;
            // SAFETY: the command buffer is recording, and the indices are this frame's.
            unsafe { device.cmd_bind_index_buffer(recorder.commands, buffer, offset, vk::IndexType::UINT16) };
            let (mut pipeline, mut set) = Default::default();
            for draw in &self.draws[layer.draws.clone()] {
                if std::mem::replace(&mut pipeline, draw.pipeline) != draw.pipeline {
                    recorder.bind_pipeline(GRAPHICS, pipeline);
                }
                if std::mem::replace(&mut set, draw.set) != draw.set {
                    recorder.bind_set(GRAPHICS, layout, set);
                }
                let Range { start: first, end } = draw.sprites;
                recorder.push(layout, &SpriteDraw { first, end, ..layer.constants });
                let (sprites, instances) =
                    ((end - first).min(SPRITES_PER_INSTANCE), (end - first).div_ceil(SPRITES_PER_INSTANCE));
                // SAFETY: the indices cover so many sprites, and the shader reads no slot past `end`.
                unsafe { device.cmd_draw_indexed(recorder.commands, sprites * QUAD.len() as u32, instances, 0, 0, 0) };
            }
        }
        Ok(())
    }

    pub fn statistics(&self) -> SpriteStatistics {
        SpriteStatistics { atlas_bytes: self.textures.bytes(), ..self.counts }
    }
}

/// How many atlases one draw can read: a power of two, and at least 16.
fn most_bound(gpu: &Gpu) -> usize {
    1 << gpu.device_limits().max_per_stage_descriptor_sampled_images.min(MAX_BOUND_ATLASES).ilog2()
}

fn write_instances(recorder: &mut Recorder, layer: &Layer) -> Result<Slice> {
    let (bytes, most) = (layer.batches.instance_bytes(), recorder.gpu.info().limits.max_storage_buffer_range);
    ensure!(bytes as u64 <= most, Limit, "a layer's sprites take {bytes} bytes, and maxStorageBufferRange is {most}");
    let (slice, room) = recorder.slot.data.take_varying(recorder.gpu, bytes)?;
    layer.batches.write_instances(layer.submission, room);
    Ok(slice)
}
