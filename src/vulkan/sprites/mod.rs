//! The sprite pass of a frame: copy the atlases that changed and each layer's instances, then draw the billboards
//! and marks among the blocks and the other layers over them.

mod marks;
mod offscreen;
mod overlays;
mod pipelines;
mod textures;
mod triangles;

pub use offscreen::Offscreen;

use std::ops::Range;

use ash::vk;
use glam::{UVec2, Vec4};

use super::Gpu;
use super::descriptors::{Layout, Resource, write};
use super::memory::Slice;
use super::pipeline::Formats;
use super::recorder::{FrameSlot, Recorder};
use crate::atlas::{AtlasId, Atlases, ImageId};
use crate::error::{Result, ensure};
use crate::frame::Viewport;
use crate::geom::Camera;
use crate::layout::field::BINDING_LIGHT_FIELD;
use crate::layout::lists::{BINDING_LIST_HEADS, BINDING_LIST_NODES};
use crate::layout::sprites::*;
use crate::sprite::{
    Batches, Content, Layer, MaterialId, Materials, Plan, Projected, Run, Spill, SpriteStatistics, Sprites, UvRect,
};
use overlays::Overlays;
use pipelines::{Pipelines, Program, Variant};
use textures::Textures;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const QUAD: [u16; 6] = [0, 1, 2, 2, 1, 3];
const INDICES: usize = QUAD.len() * SPRITES_PER_INSTANCE as usize;

struct Draw {
    pipeline: vk::Pipeline,
    set: vk::DescriptorSet,
    /// How many atlases the set has.
    bound: usize,
    /// The constants of a draw that is not of sprites.
    shape: Option<ShapeDraw>,
    /// Its sprites, or else its vertices.
    range: Range<u32>,
}

struct PreparedLayer {
    view: usize,
    in_world: bool,
    /// Of its sprites, if it has any.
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
    /// If that world's light is shown: as [`Ambience::daylight`].
    pub daylight: Option<Vec4>,
}

#[derive(Default)]
pub struct SpritePass {
    textures: Textures,
    pipelines: Pipelines,
    spill: Spill,
    overlays: Overlays,
    // The rest is of the latest frame.
    plan: Plan,
    projected: Projected,
    /// Of a layer's meshes.
    mesh_draws: Vec<(Draw, Viewport)>,
    sets: Vec<vk::DescriptorSet>,
    /// Those that [`Self::bind_image`] has made for a layer.
    shape_sets: Vec<(AtlasId, vk::DescriptorSet)>,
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
        self.overlays.retire_all(slot);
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
        self.overlays.begin(recorder.slot);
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
            for layer in layers {
                let first = self.draws.len();
                self.shape_sets.clear();
                match layer.content {
                    Content::Sprites(batches) => self.prepare_sprites(recorder, atlases, layer, batches, stage)?,
                    Content::Marks(marks) => self.prepare_marks(recorder, atlases, layer, marks, stage)?,
                    Content::Triangles(triangles) => {
                        self.prepare_triangles(recorder, atlases, layer, triangles, stage)?;
                    }
                }
                let (in_world, draws) = (layer.is_in_world(), first..self.draws.len());
                self.layers.push(PreparedLayer { view, in_world, constants: self.plan.constants, draws });
            }
        }
        self.counts.draws += self.draws.len();
        Ok(())
    }

    fn prepare_sprites(
        &mut self,
        recorder: &mut Recorder,
        atlases: &Atlases,
        layer: &Layer,
        batches: Batches,
        stage: Stage,
    ) -> Result<()> {
        if batches.batcher().is_empty() {
            return Ok(());
        }
        let (gpu, plan) = (recorder.gpu, &mut self.plan);
        let (instances, room) = take_storage(recorder, "sprites", batches.instance_bytes())?;
        batches.write_instances(layer.submission, room);
        plan.make(atlases, &self.spill, layer, batches, most_bound(gpu))?;
        plan.aim(layer, batches, stage.camera, stage.depth, stage.size);
        for &atlas in &plan.atlases {
            self.counts.uploaded_bytes += self.textures.follow(recorder, atlas, self.spill.page(atlases, atlas)?)?;
        }

        let tiles = recorder.slot.data.write(gpu, bytemuck::cast_slice(&plan.tiles))?;
        self.sets.clear();
        for bound in plan.atlases.chunks(plan.bound) {
            // Every element must be written, so the atlases repeat.
            let views = bound.iter().cycle().take(plan.bound).map(|&atlas| self.textures.view(atlas));
            self.sets.push(descriptor_set(recorder, self.pipelines.layout(gpu, plan.bound)?, views, instances, tiles)?);
        }

        if let Some((daylight, (origin, _))) = stage.daylight.zip(layer.lit_billboards()) {
            let (chunk, origin) = stage.camera.in_its_chunk(origin);
            let ambience = Ambience {
                chunk: chunk.extend(0).into(),
                origin: origin.extend(0.0).into(),
                daylight: daylight.into(),
            };
            let ambience = Resource::Storage(recorder.slot.data.write(gpu, bytemuck::bytes_of(&ambience))?);
            self.sets.iter().for_each(|&set| write(gpu, set, [(BINDING_AMBIENCE, ambience)]));
        }

        for (Run { material, binding }, sprites) in plan.draws.iter().cloned() {
            let variant = Variant::new(Program::Sprites(material), plan.bound, layer, stage);
            let (pipeline, set) = (self.pipelines.get(gpu, variant, layer)?, self.sets[binding as usize]);
            self.draws.push(Draw { pipeline, set, bound: plan.bound, shape: None, range: sprites });
        }
        self.counts.sprites += batches.batcher().len();
        Ok(())
    }

    /// Uploads what an image's atlas lacks. Returns a set with that atlas and some vertices, and where a part of the
    /// image lies on it, as `sprite_region_`.
    fn bind_image(
        &mut self,
        recorder: &mut Recorder,
        atlases: &Atlases,
        (image, uv): (ImageId, UvRect),
        vertices: Slice,
    ) -> Result<(vk::DescriptorSet, [i32; 4])> {
        let (atlas, page) = (image.atlas(), atlases.home(image)?);
        self.counts.uploaded_bytes += self.textures.follow(recorder, atlas, page)?;
        let [first, span] = uv.texels(image.size());
        let region = page.corner(image).map_or([0; 4], |corner| bytemuck::cast([corner.as_ivec2() + first, span]));
        let set = match self.shape_sets.iter().find(|(bound, _)| *bound == atlas) {
            Some(&(_, set)) => set,
            None => {
                let layout = self.pipelines.layout(recorder.gpu, 1)?;
                let set = descriptor_set(recorder, layout, [self.textures.view(atlas)], vertices, vertices)?;
                self.shape_sets.push((atlas, set));
                set
            }
        };
        Ok((set, region))
    }

    /// Lets a view's billboards and marks read its translucency lists and the light field, which are sized only once the
    /// sprites have their memory.
    pub fn link(&self, gpu: &Gpu, view: usize, shared: impl Iterator<Item = (u32, Resource)> + Clone) {
        for layer in self.layers.iter().filter(|layer| layer.view == view && layer.in_world) {
            self.draws[layer.draws.clone()]
                .chunk_by(|a, b| a.set == b.set)
                .for_each(|draws| write(gpu, draws[0].set, shared.clone()));
        }
    }

    /// Builds the pipelines for a view's layers, with any number of atlases and every material that they offer.
    pub fn warm_up(&mut self, stage: Stage, gpu: &Gpu) -> Result<()> {
        for layer in stage.sprites.iter().flat_map(|sprites| sprites.layers) {
            let mut build = |variant| self.pipelines.get(gpu, variant, layer).map(drop);
            match layer.content {
                Content::Sprites(_) => {
                    for material in layer.materials.into_iter().flat_map(Materials::ids).chain([MaterialId::BUILT_IN]) {
                        for bound in (0..=most_bound(gpu).ilog2()).map(|log2| 1 << log2) {
                            build(Variant::new(Program::Sprites(material), bound, layer, stage))?;
                        }
                    }
                }
                Content::Marks(_) => marks::variants(layer, stage).into_iter().try_for_each(build)?,
                Content::Triangles(_) => triangles::variants(layer, stage).into_iter().try_for_each(build)?,
            }
        }
        Ok(())
    }

    /// Draws a view's layers that are in the world, against the depth of the blocks, or else its other layers.
    pub fn draw(&mut self, recorder: &Recorder, view: usize, in_world: bool) -> Result<()> {
        let (device, Slice { buffer, offset, .. }) = (recorder.gpu.device(), self.indices);
        for layer in self.layers.iter().filter(|layer| (layer.view, layer.in_world) == (view, in_world)) {
            // SAFETY: the command buffer is recording, and the indices are this frame's.
            unsafe { device.cmd_bind_index_buffer(recorder.commands, buffer, offset, vk::IndexType::UINT16) };
            let (mut pipeline, mut set) = Default::default();
            for draw in &self.draws[layer.draws.clone()] {
                let layout = self.pipelines.layout(recorder.gpu, draw.bound)?;
                if std::mem::replace(&mut pipeline, draw.pipeline) != draw.pipeline {
                    recorder.bind_pipeline(GRAPHICS, pipeline);
                }
                if std::mem::replace(&mut set, draw.set) != draw.set {
                    recorder.bind_set(GRAPHICS, layout, set);
                }
                let Range { start: first, end } = draw.range;
                if let Some(constants) = &draw.shape {
                    recorder.push(layout, constants);
                    // SAFETY: the set's records cover these vertices.
                    unsafe { device.cmd_draw(recorder.commands, end - first, 1, first, 0) };
                    continue;
                }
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

/// Room for what a layer's vertex shader reads.
fn take_storage<'a>(recorder: &'a mut Recorder, what: &str, bytes: usize) -> Result<(Slice, &'a mut [u8])> {
    let most = recorder.gpu.info().limits.max_storage_buffer_range;
    ensure!(bytes as u64 <= most, Limit, "a layer's {what} take {bytes} bytes, and maxStorageBufferRange is {most}");
    recorder.slot.data.take_varying(recorder.gpu, bytes)
}

fn write_storage(recorder: &mut Recorder, what: &str, records: &[impl bytemuck::Pod]) -> Result<Slice> {
    let (slice, room) = take_storage(recorder, what, size_of_val(records))?;
    room.copy_from_slice(bytemuck::cast_slice(records));
    Ok(slice)
}

fn descriptor_set(
    recorder: &mut Recorder,
    layout: &Layout,
    atlases: impl IntoIterator<Item = vk::ImageView>,
    records: Slice,
    tiles: Slice,
) -> Result<vk::DescriptorSet> {
    let images = (0..).zip(atlases).map(|(element, view)| (BINDING_ATLASES, Resource::Texture(element, view)));
    // Until lists and light are linked, or if there are none to read, any buffer will do.
    let buffers = [
        (BINDING_RECORDS, records),
        (BINDING_INDICES, records),
        (BINDING_TILES, tiles),
        (BINDING_AMBIENCE, records),
        (BINDING_LIGHT_FIELD, records),
        (BINDING_LIST_HEADS, records),
        (BINDING_LIST_NODES, records),
    ];
    let buffers = buffers.map(|(binding, slice)| (binding, Resource::Storage(slice)));
    recorder.slot.descriptors.set(recorder.gpu, layout, images.chain(buffers))
}
