//! The block passes' layouts, and their pipelines, each built when it is first used.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;

use crate::atlas::Opacity;
use crate::error::Result;
use crate::frame::BlockMaterial;
use crate::layout::*;
use crate::registry::{Pass, Shape};
use crate::vulkan::Gpu;
use crate::vulkan::descriptors::Layout;
use crate::vulkan::pipeline::{Formats, Graphics, Pipeline, spirv};
use crate::vulkan::recorder::Recorder;

/// Specialisation constants, by `OPTION_*`.
pub type Options = [u32; OPTIONS as usize];

const UNREAD_BY_BLOCKS: [u32; 2] = [OPTION_NIGHT, OPTION_MODELS];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    CullChunks { phase: u32 },
    CullInstances { phase: u32 },
    Draws { phase: u32 },
    PyramidBase,
    PyramidReduce,
    Blocks(Pass),
    Dots(Opacity),
    Sky,
    BlendLists,
}

pub struct Layouts {
    /// The one layout for culling and drawing every block type.
    pub blocks: Layout,
    pub pyramid: Layout,
    pub sky: Layout,
    pub lists: Layout,
}

struct MaterialPipeline {
    /// Also keeps the shader's address from being used again.
    shader: Weak<dyn Send + Sync>,
    pipeline: Pipeline,
}

pub struct Pipelines {
    built: FxHashMap<(Program, Options), Pipeline>,
    /// By the address of the shader.
    of_materials: FxHashMap<(usize, Pass, Options), MaterialPipeline>,
    pub layouts: Layouts,
    pub formats: Formats,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, formats: Formats) -> Result<Self> {
        let (compute, vertex, fragment) = (Stages::COMPUTE, Stages::VERTEX, Stages::FRAGMENT);
        let view = (BINDING_VIEW, Kind::UNIFORM_BUFFER, compute | vertex | fragment);
        let lists = [BINDING_LIST_HEADS, BINDING_LIST_NODES].map(|binding| (binding, Kind::STORAGE_BUFFER, fragment));
        let blocks = [
            view,
            (BINDING_MODELS, Kind::STORAGE_BUFFER, vertex),
            (BINDING_ATLAS, Kind::COMBINED_IMAGE_SAMPLER, fragment),
            (BINDING_PYRAMID, Kind::COMBINED_IMAGE_SAMPLER, compute),
            (BINDING_CHUNKS, Kind::STORAGE_BUFFER, compute),
            (BINDING_INSTANCES, Kind::STORAGE_BUFFER, compute),
            (BINDING_WORK, Kind::STORAGE_BUFFER, compute),
            (BINDING_VISIBLE, Kind::STORAGE_BUFFER, compute | vertex),
            (BINDING_CURSORS, Kind::STORAGE_BUFFER, compute),
            (BINDING_RANGES, Kind::STORAGE_BUFFER, compute),
            (BINDING_COMMANDS, Kind::STORAGE_BUFFER, compute),
            (BINDING_COUNTS, Kind::STORAGE_BUFFER, compute),
            (BINDING_LIGHT_POINTERS, Kind::STORAGE_BUFFER, compute | vertex),
            (BINDING_LIGHT_CELLS, Kind::STORAGE_BUFFER, vertex | fragment),
            lists[0],
            lists[1],
        ];
        let pyramid = [
            view,
            (BINDING_PYRAMID_OUT, Kind::STORAGE_IMAGE, compute),
            (BINDING_DEPTH, Kind::COMBINED_IMAGE_SAMPLER, compute),
        ];
        let layout = |bindings| {
            Layout::new(
                gpu,
                bindings,
                vk::PushConstantRange { stage_flags: compute | fragment, offset: 0, size: size_of::<Culling>() as u32 },
            )
        };
        let layouts = Layouts {
            blocks: layout(&blocks)?,
            pyramid: layout(&pyramid)?,
            sky: layout(&[view])?,
            lists: layout(&lists)?,
        };
        Ok(Self { built: FxHashMap::default(), of_materials: FxHashMap::default(), layouts, formats })
    }

    pub fn bind(&mut self, recorder: &Recorder, program: Program, mut options: Options) -> Result<()> {
        // An option that a program does not read would build the same pipeline again.
        let (point, unread): (_, &[u32]) = match program {
            Program::Blocks(_) | Program::Dots(_) => (vk::PipelineBindPoint::GRAPHICS, &UNREAD_BY_BLOCKS),
            Program::Sky | Program::BlendLists => {
                (vk::PipelineBindPoint::GRAPHICS, &[OPTION_BEST_FILTER, OPTION_FOG, OPTION_LIGHTING, OPTION_MODELS])
            }
            _ => (
                vk::PipelineBindPoint::COMPUTE,
                &[OPTION_BEST_FILTER, OPTION_FOG, OPTION_SKY, OPTION_NIGHT, OPTION_RAYS_VARY],
            ),
        };
        unread.iter().for_each(|&id| options[id as usize] = 0);
        let pipeline = match self.built.entry((program, options)) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(missing) => {
                missing.insert(build(recorder.gpu, &self.layouts, self.formats, program, options, None)?)
            }
        };
        recorder.bind_pipeline(point, **pipeline);
        Ok(())
    }

    pub fn bind_material(
        &mut self,
        recorder: &Recorder,
        pass: Pass,
        material: &BlockMaterial,
        mut options: Options,
    ) -> Result<()> {
        UNREAD_BY_BLOCKS.iter().for_each(|&id| options[id as usize] = 0);
        let MaterialPipeline { pipeline, .. } =
            match self.of_materials.entry((Arc::as_ptr(&material.spirv).addr(), pass, options)) {
                Entry::Occupied(built) => built.into_mut(),
                Entry::Vacant(missing) => {
                    // As `block.glsl` numbers them.
                    let variant =
                        2 * usize::from(pass.shape == Shape::Mesh) + usize::from(pass.opacity == Opacity::Translucent);
                    let (program, fragment) = (Program::Blocks(pass), Some(&*material.spirv[variant]));
                    let pipeline = build(recorder.gpu, &self.layouts, self.formats, program, options, fragment)?;
                    missing.insert(MaterialPipeline { shader: Arc::downgrade(&material.spirv) as _, pipeline })
                }
            };
        recorder.bind_pipeline(vk::PipelineBindPoint::GRAPHICS, **pipeline);
        recorder.push(&self.layouts.blocks, &material.parameters);
        Ok(())
    }

    /// Retires the pipelines of materials that are gone.
    pub fn retire_unused(&mut self, recorder: &mut Recorder) {
        let gone = self.of_materials.extract_if(|_, built| built.shader.strong_count() == 0);
        gone.for_each(|(_, built)| recorder.retire(built.pipeline));
    }
}

/// `material` takes the place of the fragment shader.
fn build(
    gpu: &Gpu,
    layouts: &Layouts,
    formats: Formats,
    program: Program,
    mut options: Options,
    material: Option<&[u8]>,
) -> Result<Pipeline> {
    let shows_data = options[OPTION_DATA as usize] != 0;
    let formats = if shows_data { formats.for_data() } else { formats };
    let multisampled = formats.samples > 1;
    match program {
        Program::CullChunks { phase } | Program::CullInstances { phase } | Program::Draws { phase } => {
            options[OPTION_PHASE as usize] = phase;
        }
        Program::Blocks(Pass { opacity, .. }) | Program::Dots(opacity) => {
            options[OPTION_CUTOUT as usize] = (opacity == Opacity::Cutout).into();
        }
        _ => {}
    }
    let layout = match program {
        Program::PyramidBase | Program::PyramidReduce => &layouts.pyramid,
        Program::Sky => &layouts.sky,
        Program::BlendLists => &layouts.lists,
        _ => &layouts.blocks,
    };
    let compute = |shader| gpu.compute_pipeline(layout, shader, &options);
    let solid = |vertex, fragment| Graphics {
        vertex,
        fragment,
        options: &options,
        formats,
        cull: vk::CullModeFlags::BACK,
        depth_test: vk::CompareOp::GREATER,
        depth_write: true,
        blend: false,
        points: false,
        depth_bias: false,
        per_sample: false,
    };
    let graphics = match program {
        Program::CullChunks { .. } => return compute(spirv!("cull_chunks.comp")),
        Program::CullInstances { .. } => return compute(spirv!("cull_instances.comp")),
        Program::Draws { .. } => return compute(spirv!("draws.comp")),
        Program::PyramidBase if multisampled => return compute(spirv!("pyramid_base_multisampled.comp")),
        Program::PyramidBase => return compute(spirv!("pyramid_base.comp")),
        Program::PyramidReduce => return compute(spirv!("pyramid_reduce.comp")),
        Program::Blocks(Pass { shape: Shape::Faces, .. }) if shows_data => {
            solid(spirv!("faces.vert"), spirv!("faces_data.frag"))
        }
        Program::Blocks(_) if shows_data => solid(spirv!("mesh.vert"), spirv!("mesh_data.frag")),
        Program::Blocks(Pass { opacity: Opacity::Translucent, shape }) => {
            let listed = match shape {
                Shape::Faces => solid(spirv!("faces.vert"), spirv!("faces_translucent.frag")),
                Shape::Mesh => solid(spirv!("mesh.vert"), spirv!("mesh_translucent.frag")),
            };
            Graphics { depth_write: false, blend: true, ..listed }
        }
        Program::BlendLists => Graphics {
            depth_test: vk::CompareOp::ALWAYS,
            depth_write: false,
            blend: true,
            ..solid(spirv!("screen.vert"), spirv!("blend_lists.frag"))
        },
        Program::Blocks(Pass { shape: Shape::Mesh, .. }) => solid(spirv!("mesh.vert"), spirv!("mesh.frag")),
        Program::Blocks(_) if multisampled => solid(spirv!("faces.vert"), spirv!("faces_multisampled.frag")),
        Program::Blocks(_) if gpu.device_limits().sub_pixel_precision_bits < 8 => {
            solid(spirv!("faces.vert"), spirv!("faces_coarse.frag"))
        }
        Program::Blocks(_) => solid(spirv!("faces.vert"), spirv!("faces.frag")),
        Program::Dots(_) => Graphics { points: true, ..solid(spirv!("dots.vert"), spirv!("dots.frag")) },
        Program::Sky => Graphics {
            depth_test: vk::CompareOp::GREATER_OR_EQUAL,
            depth_write: false,
            ..solid(spirv!("screen.vert"), spirv!("sky.frag"))
        },
    };
    gpu.graphics_pipeline(layout, &Graphics { fragment: material.unwrap_or(graphics.fragment), ..graphics })
}
