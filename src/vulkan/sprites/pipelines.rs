//! The sprite pass's layouts and pipelines, each built when it is first used.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::layout::lists::{BINDING_LIST_HEADS, BINDING_LIST_NODES};
use crate::layout::sprites::*;
use crate::sprite::{Layer, MaterialId};
use crate::vulkan::Gpu;
use crate::vulkan::descriptors::Layout;
use crate::vulkan::pipeline::{Formats, Graphics, Pipeline, spirv};
use crate::vulkan::recorder::FrameSlot;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    material: MaterialId,
    formats: Formats,
    bound: usize,
    smooth: bool,
    depth_test: bool,
    reads_lists: bool,
}

struct Built {
    pipeline: Pipeline,
    /// Of its material, if that is a user's.
    code: Option<Weak<[u8]>>,
}

#[derive(Default)]
pub struct Pipelines {
    built: FxHashMap<Variant, Built>,
    /// By the number of atlases that they bind.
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
            list(BINDING_LIST_HEADS),
            list(BINDING_LIST_NODES),
        ];
        let (stage_flags, size) = (Stages::VERTEX | Stages::FRAGMENT, size_of::<SpriteDraw>() as u32);
        Ok(missing.insert(Layout::with_arrays(gpu, bindings, vk::PushConstantRange { stage_flags, offset: 0, size })?))
    }

    pub fn get(
        &mut self,
        gpu: &Gpu,
        formats: Formats,
        layer: &Layer,
        bound: usize,
        material: MaterialId,
        has_lists: bool,
    ) -> Result<vk::Pipeline> {
        let depth_test = layer.space.is_world();
        let variant = Variant {
            material,
            formats,
            bound,
            smooth: layer.smooth,
            depth_test,
            reads_lists: depth_test && has_lists,
        };
        if let Some(built) = self.built.get(&variant) {
            return Ok(*built.pipeline);
        }
        let code = layer.spirv(material)?;
        let graphics = Graphics {
            points: false,
            depth_bias: false,
            per_sample: false,
            vertex: spirv!("sprite.vert"),
            fragment: code.map_or(spirv!("sprite.frag"), |code| code),
            options: &[bound as u32, layer.smooth.into(), variant.reads_lists.into()],
            formats,
            cull: vk::CullModeFlags::NONE,
            depth_test: if variant.depth_test { vk::CompareOp::GREATER } else { vk::CompareOp::ALWAYS },
            depth_write: false,
            blend: true,
        };
        let pipeline = gpu.graphics_pipeline(self.layout(gpu, bound)?, &graphics)?;
        Ok(*self.built.entry(variant).or_insert(Built { pipeline, code: code.map(Arc::downgrade) }).pipeline)
    }
}
