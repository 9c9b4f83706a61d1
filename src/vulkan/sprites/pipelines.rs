//! The sprite pass's layouts and pipelines, each built when it is first used.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;

use super::Stage;
use crate::error::Result;
use crate::layout::field::BINDING_LIGHT_FIELD;
use crate::layout::lists::{BINDING_LIST_HEADS, BINDING_LIST_NODES};
use crate::layout::sprites::*;
use crate::sprite::{Layer, MaterialId};
use crate::vulkan::Gpu;
use crate::vulkan::descriptors::Layout;
use crate::vulkan::pipeline::{Formats, Graphics, MULTIPLY, OVER, Pipeline, spirv};
use crate::vulkan::recorder::FrameSlot;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Sprites(MaterialId),
    Lines,
    Decals,
    /// Puts back what decals took from the translucent blocks in front of them.
    DecalFronts,
    /// Into an overlay.
    Triangles,
    /// An overlay into the picture.
    Overlay,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub program: Program,
    pub formats: Formats,
    /// How many atlases it reads.
    pub bound: usize,
    pub smooth: bool,
    pub depth_test: bool,
    pub reads_lists: bool,
    pub lit: bool,
}

impl Variant {
    /// For a layer in a view's picture.
    pub fn new(program: Program, bound: usize, layer: &Layer, stage: Stage) -> Self {
        let (formats, smooth, depth_test) = (stage.formats, layer.smooth, layer.is_in_world());
        let lit = stage.daylight.is_some() && layer.lit_billboards().is_some();
        Self { program, formats, bound, smooth, depth_test, lit, reads_lists: depth_test && stage.among_blocks }
    }
}

struct Built {
    pipeline: Pipeline,
    /// Of its material, if that is a user's.
    code: Option<Weak<[u8]>>,
}

#[derive(Default)]
pub struct Pipelines {
    built: FxHashMap<Variant, Built>,
    /// By the number of atlases that they bind. All programs share them.
    layouts: FxHashMap<usize, Layout>,
}

impl Pipelines {
    /// Retires those whose materials have been dropped.
    pub fn retire_unused(&mut self, slot: &mut FrameSlot) {
        let unused = self.built.extract_if(|_, built| built.code.as_ref().is_some_and(|code| code.strong_count() == 0));
        unused.for_each(|pipeline| slot.retire(pipeline));
    }

    pub fn layout(&mut self, gpu: &Gpu, bound: usize) -> Result<&Layout> {
        let missing = match self.layouts.entry(bound) {
            Entry::Occupied(made) => return Ok(made.into_mut()),
            Entry::Vacant(missing) => missing,
        };
        let storage = |binding| (binding, Kind::STORAGE_BUFFER, Stages::VERTEX, 1);
        let atlases = (BINDING_ATLASES, Kind::SAMPLED_IMAGE, Stages::FRAGMENT, bound as u32);
        let list = |binding| (binding, Kind::STORAGE_BUFFER, Stages::FRAGMENT, 1);
        let bindings = [
            atlases,
            storage(BINDING_RECORDS),
            storage(BINDING_INDICES),
            storage(BINDING_TILES),
            storage(BINDING_AMBIENCE),
            storage(BINDING_LIGHT_FIELD),
            list(BINDING_LIST_HEADS),
            list(BINDING_LIST_NODES),
        ];
        let bindings = bindings.into_iter().filter(|&(.., count)| count > 0);
        const { assert!(size_of::<ShapeDraw>() <= size_of::<SpriteDraw>()) };
        let (stage_flags, size) = (Stages::VERTEX | Stages::FRAGMENT, size_of::<SpriteDraw>() as u32);
        Ok(missing.insert(Layout::with_arrays(gpu, bindings, vk::PushConstantRange { stage_flags, offset: 0, size })?))
    }

    /// A user's material comes from `layer`.
    pub fn get(&mut self, gpu: &Gpu, variant: Variant, layer: &Layer) -> Result<vk::Pipeline> {
        if let Some(built) = self.built.get(&variant) {
            return Ok(*built.pipeline);
        }
        let Variant { program, formats, bound, smooth, depth_test, reads_lists, lit } = variant;
        let code = if let Program::Sprites(material) = program { layer.spirv(material)? } else { None };
        let (vertex, fragment) = match program {
            Program::Sprites(_) => (spirv!("sprite.vert"), code.map_or(spirv!("sprite.frag"), |code| code)),
            Program::Lines => (spirv!("line.vert"), spirv!("line.frag")),
            Program::Decals => (spirv!("decal.vert"), spirv!("decal.frag")),
            Program::DecalFronts => (spirv!("decal.vert"), spirv!("decal_front.frag")),
            Program::Triangles => (spirv!("triangle.vert"), spirv!("triangle.frag")),
            Program::Overlay => (spirv!("triangle.vert"), spirv!("overlay.frag")),
        };
        let graphics = Graphics {
            points: false,
            depth_bias: 0,
            per_sample: false,
            vertex,
            fragment,
            options: &[bound as u32, smooth.into(), reads_lists.into(), lit.into()],
            formats,
            cull: vk::CullModeFlags::NONE,
            depth_test: if depth_test { vk::CompareOp::GREATER } else { vk::CompareOp::ALWAYS },
            depth_write: false,
            blend: true,
        };
        let factors = if program == Program::Decals { MULTIPLY } else { OVER };
        let pipeline = gpu.blending_pipeline(self.layout(gpu, bound)?, &graphics, factors)?;
        Ok(*self.built.entry(variant).or_insert(Built { pipeline, code: code.map(Arc::downgrade) }).pipeline)
    }
}
