//! The block passes' programs: for each, its layout, shaders and fixed state.

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};

use super::options::{Options, has_coarse_grid};
use crate::atlas::Opacity;
use crate::error::Result;
use crate::frame::{BlockMaterial, ViewKind};
use crate::layout::field::BINDING_LIGHT_FIELD;
use crate::layout::lists::{BINDING_LIST_HEADS, BINDING_LIST_NODES};
use crate::layout::*;
use crate::registry::{Pass, Shape};
use crate::vulkan::Gpu;
use crate::vulkan::descriptors::Layout;
use crate::vulkan::pipeline::{Formats, Graphics, Pipeline, spirv};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Ranges,
    CullSegments { phase: u32 },
    CullInstances { phase: u32 },
    Draws,
    PyramidBase,
    PyramidReduce,
    Blocks(Pass),
    Points(Opacity),
    Sky,
    Ground,
    SortLists,
    BlendLists,
}

pub struct Layouts {
    /// The one layout for culling and drawing every block type.
    pub blocks: Layout,
    pub pyramid: Layout,
    pub sky: Layout,
    pub ground: Layout,
    pub lists: Layout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (compute, vertex, fragment) = (Stages::COMPUTE, Stages::VERTEX, Stages::FRAGMENT);
        let storage = |binding, stages| (binding, Kind::STORAGE_BUFFER, stages);
        let sampled = |binding, stages| (binding, Kind::COMBINED_IMAGE_SAMPLER, stages);
        let view = (BINDING_VIEW, Kind::UNIFORM_BUFFER, compute | vertex | fragment);
        let shadow_maps = sampled(BINDING_SHADOW_MAPS, vertex | fragment);
        let blocks = [
            view,
            shadow_maps,
            sampled(BINDING_PLAIN_DEPTH, fragment),
            storage(BINDING_MODELS, vertex),
            sampled(BINDING_ATLAS, fragment),
            sampled(BINDING_PYRAMID, compute),
            sampled(BINDING_DEPTH, fragment),
            storage(BINDING_SEGMENTS, compute | vertex),
            storage(BINDING_INSTANCES, compute),
            storage(BINDING_WORK, compute),
            storage(BINDING_RECORDS, compute | vertex),
            storage(BINDING_CURSORS, compute),
            storage(BINDING_RANGES, compute | vertex),
            storage(BINDING_COMMANDS, compute),
            storage(BINDING_COUNTS, compute),
            storage(BINDING_RECORD_LIGHTS, compute | vertex),
            storage(BINDING_LIGHT, vertex | fragment),
            storage(BINDING_LIGHT_FIELD, vertex | fragment),
            storage(BINDING_LIST_HEADS, fragment),
            storage(BINDING_LIST_NODES, fragment),
        ];
        let pyramid = [view, (BINDING_PYRAMID_OUT, Kind::STORAGE_IMAGE, compute), sampled(BINDING_DEPTH, compute)];
        let lists = [view, storage(BINDING_LIST_HEADS, view.2), storage(BINDING_LIST_NODES, view.2)];
        let push =
            vk::PushConstantRange { stage_flags: compute | fragment, offset: 0, size: size_of::<Culling>() as u32 };
        let layout = |bindings| Layout::new(gpu, bindings, push);
        Ok(Self {
            blocks: layout(&blocks)?,
            pyramid: layout(&pyramid)?,
            sky: layout(&[view])?,
            ground: layout(&[view, shadow_maps])?,
            lists: layout(&lists)?,
        })
    }
}

/// How a block's fragment shader is compiled. A material has one of each, in this order.
#[derive(Clone, Copy, PartialEq)]
enum Fragment {
    Fast,
    Exact,
    ExactDepth,
    Translucent,
}

impl Program {
    /// All that a view can use, if its registry has these passes.
    pub fn all(options: Options, passes: &[Pass]) -> impl Iterator<Item = Self> {
        let blends = options.kind == ViewKind::Colour && passes.iter().any(|pass| pass.opacity == Opacity::Translucent);
        let culled = [(PHASE_SEEN, !options.body), (PHASE_NEW, !options.body), (PHASE_VISIBLE, blends || options.body)];
        let (is_depth, unculled) = (options.kind == ViewKind::Depth, options.phase_without_occlusion());
        let phases = culled.map(|(phase, is_used)| (if options.culling { phase } else { unculled }, is_used));
        let culling = phases.map(|(phase, is_used)| {
            [(Self::CullSegments { phase }, is_used), (Self::CullInstances { phase }, is_used)]
        });
        let others = [
            (Self::Ranges, true),
            (Self::Draws, true),
            (Self::PyramidBase, options.culling),
            (Self::PyramidReduce, options.culling),
            (Self::Sky, options.sky),
            (Self::SortLists, blends),
            (Self::BlendLists, blends),
        ];
        let blocks = passes.iter().filter(move |pass| !is_depth || pass.opacity != Opacity::Translucent).flat_map(
            move |&pass| {
                [(Self::Blocks(pass), true), (Self::Points(pass.opacity), pass.has_points(options.uses_points()))]
            },
        );
        culling
            .into_iter()
            .flatten()
            .chain(others)
            .chain(blocks)
            .filter(|&(_, is_used)| is_used)
            .map(|(program, _)| program)
    }

    pub fn bind_point(self) -> vk::PipelineBindPoint {
        match self {
            Self::Blocks(_) | Self::Points(_) | Self::Sky | Self::Ground | Self::BlendLists => {
                vk::PipelineBindPoint::GRAPHICS
            }
            _ => vk::PipelineBindPoint::COMPUTE,
        }
    }

    /// The options that it reads. Any other would only build the same pipeline again.
    pub fn reads(self, options: Options) -> Options {
        let Options { kind, samples, orthographic, lighting, points, sky, biomes, models, body, night, .. } = options;
        let least = Options { samples, ..Options::default() };
        match self {
            Self::CullSegments { .. } => Options { orthographic, body, ..Options::default() },
            Self::CullInstances { .. } => Options { orthographic, lighting, points, biomes, models, body, ..least },
            Self::Ranges | Self::Draws | Self::PyramidReduce | Self::SortLists => Options::default(),
            Self::PyramidBase | Self::BlendLists => least,
            Self::Sky => Options { kind, orthographic, sky, night, ..least },
            Self::Ground => Options { orthographic, sky, fog: options.fog, shadows: options.shadows, ..least },
            Self::Blocks(_) | Self::Points(_) => {
                Options { points: false, culling: false, models: false, night: false, ..options }
            }
        }
    }

    /// `material` takes the place of a block's fragment shader.
    pub fn build(
        self,
        gpu: &Gpu,
        layouts: &Layouts,
        formats: Formats,
        options: Options,
        material: Option<&BlockMaterial>,
    ) -> Result<Pipeline> {
        let constants = self.constants(gpu, options);
        let compute = |layout, shader| gpu.compute_pipeline(layout, shader, &constants);
        let solid = |vertex, fragment| Graphics {
            vertex,
            fragment,
            options: &constants,
            formats: match options.kind {
                ViewKind::Colour => formats,
                ViewKind::Data => formats.for_data(),
                ViewKind::Depth => Formats::for_shadows(gpu),
            },
            cull: vk::CullModeFlags::BACK,
            depth_test: vk::CompareOp::GREATER,
            depth_write: true,
            blend: false,
            points: false,
            depth_bias: 0,
            per_sample: false,
        };
        let over_the_picture = |vertex, fragment, depth_test| Graphics {
            cull: vk::CullModeFlags::NONE,
            depth_test,
            depth_write: false,
            ..solid(vertex, fragment)
        };
        match self {
            Self::CullSegments { .. } => compute(&layouts.blocks, spirv!("cull_segments.comp")),
            Self::CullInstances { .. } => compute(&layouts.blocks, spirv!("cull_instances.comp")),
            Self::Ranges => compute(&layouts.blocks, spirv!("ranges.comp")),
            Self::Draws => compute(&layouts.blocks, spirv!("draws.comp")),
            Self::PyramidBase if options.samples > 1 => {
                compute(&layouts.pyramid, spirv!("pyramid_base_multisampled.comp"))
            }
            Self::PyramidBase => compute(&layouts.pyramid, spirv!("pyramid_base.comp")),
            Self::PyramidReduce => compute(&layouts.pyramid, spirv!("pyramid_reduce.comp")),
            Self::SortLists => compute(&layouts.lists, spirv!("sort.comp")),
            Self::Blocks(pass) if options.kind == ViewKind::Depth => {
                let vertex = if pass.shape == Shape::Mesh { spirv!("mesh.vert") } else { spirv!("face.vert") };
                let fragment = if pass.opacity == Opacity::Cutout { spirv!("caster.frag") } else { &[] };
                // Some maps are mirrored, and a leaf casts a shadow from either side.
                let caster = Graphics { cull: vk::CullModeFlags::NONE, ..solid(vertex, fragment) };
                gpu.graphics_pipeline(&layouts.blocks, &caster)
            }
            Self::Blocks(pass) => {
                gpu.graphics_pipeline(&layouts.blocks, &blocks(gpu, pass, options, material, solid(&[], &[])))
            }
            Self::Points(Opacity::Translucent) => {
                let points = solid(spirv!("point_translucent.vert"), spirv!("translucent.frag"));
                gpu.graphics_pipeline(&layouts.blocks, &translucent(Graphics { points: true, ..points }))
            }
            Self::Points(_) => gpu.graphics_pipeline(
                &layouts.blocks,
                &Graphics { points: true, ..solid(spirv!("point.vert"), spirv!("point.frag")) },
            ),
            Self::Sky => {
                let sky = over_the_picture(spirv!("sky.vert"), spirv!("sky.frag"), vk::CompareOp::GREATER_OR_EQUAL);
                gpu.graphics_pipeline(&layouts.sky, &sky)
            }
            Self::Ground => {
                let ground = over_the_picture(spirv!("sky.vert"), spirv!("ground.frag"), vk::CompareOp::GREATER);
                gpu.graphics_pipeline(&layouts.ground, &Graphics { blend: true, depth_write: true, ..ground })
            }
            Self::BlendLists => {
                let tiles = over_the_picture(spirv!("blend.vert"), spirv!("blend.frag"), vk::CompareOp::ALWAYS);
                gpu.graphics_pipeline(&layouts.lists, &Graphics { blend: true, ..tiles })
            }
        }
    }

    /// The specialisation constants, by `OPTION_*`.
    fn constants(self, gpu: &Gpu, options: Options) -> [u32; OPTIONS as usize] {
        let mut constants = [0; OPTIONS as usize];
        let mut set = |id: u32, value: u32| constants[id as usize] = value;
        set(OPTION_SAMPLES, options.samples);
        set(OPTION_ORTHOGRAPHIC, options.orthographic.into());
        set(OPTION_LIGHTING, options.lighting);
        set(OPTION_BEST_FILTER, options.best_filter.into());
        set(OPTION_POINTS, options.points.into());
        set(OPTION_SKY, options.sky.into());
        set(OPTION_BIOMES, options.biomes.into());
        set(OPTION_MODELS, options.models.into());
        set(OPTION_BODY, options.body.into());
        set(OPTION_SHADOWS, options.shadows);
        set(OPTION_FOG, options.fog.into());
        set(OPTION_NIGHT, options.night.into());
        set(OPTION_DATA, (options.kind == ViewKind::Data).into());
        set(OPTION_DRAW_COUNT, gpu.has_draw_count().into());
        match self {
            Self::CullSegments { phase } | Self::CullInstances { phase } => set(OPTION_PHASE, phase),
            Self::Blocks(pass) => {
                set(OPTION_MESH, (pass.shape == Shape::Mesh).into());
                set(OPTION_OVERHANGS, pass.overhangs.into());
            }
            _ => {}
        }
        if let Self::Points(opacity) | Self::Blocks(Pass { opacity, .. }) = self {
            set(OPTION_CUTOUT, (opacity == Opacity::Cutout).into());
            set(OPTION_TRANSLUCENT, (opacity == Opacity::Translucent).into());
        }
        constants
    }
}

/// Gives a pipeline for solid surfaces the shaders and the state of a pass.
fn blocks<'a>(
    gpu: &Gpu,
    pass: Pass,
    options: Options,
    material: Option<&'a BlockMaterial>,
    solid: Graphics<'a>,
) -> Graphics<'a> {
    let is_data = options.kind == ViewKind::Data;
    let kind = match pass {
        _ if is_data => Fragment::ExactDepth,
        Pass { opacity: Opacity::Translucent, .. } => Fragment::Translucent,
        _ if !options.exact => Fragment::Fast,
        Pass { overhangs: true, .. } => Fragment::ExactDepth,
        Pass { shape: Shape::Mesh, .. } => Fragment::Fast,
        // Depth from corners that were snapped to a coarse grid is far out on a face that is seen edge on.
        _ if options.samples == 1 && has_coarse_grid(gpu) => Fragment::ExactDepth,
        _ => Fragment::Exact,
    };
    let vertex = match (pass.shape, kind) {
        (Shape::Faces, Fragment::Fast) => spirv!("face.vert"),
        (Shape::Faces, _) => spirv!("face_exact.vert"),
        (Shape::Mesh, Fragment::Fast) => spirv!("mesh.vert"),
        (Shape::Mesh, _) => spirv!("mesh_exact.vert"),
    };
    let built_in = match kind {
        _ if is_data => spirv!("data.frag"),
        Fragment::Fast if pass.opacity == Opacity::Opaque => spirv!("solid.frag"),
        Fragment::Fast => spirv!("cutout.frag"),
        Fragment::Exact => spirv!("exact.frag"),
        Fragment::ExactDepth => spirv!("exact_depth.frag"),
        Fragment::Translucent => spirv!("translucent.frag"),
    };
    // A body wins a tie with the world's blocks. A shader that writes depth sees to that itself.
    let depth_bias = u8::from(options.body && kind != Fragment::ExactDepth);
    let fragment = material.map_or(built_in, |material| &material.spirv[kind as usize]);
    let solid = Graphics { vertex, fragment, depth_bias, ..solid };
    match kind {
        Fragment::Translucent => translucent(solid),
        _ if pass.overhangs => Graphics {
            // An overhang wins a tie whether it is drawn first or last.
            depth_test: vk::CompareOp::GREATER_OR_EQUAL,
            depth_bias: depth_bias + u8::from(kind == Fragment::Fast),
            per_sample: kind == Fragment::ExactDepth && options.samples > 1,
            ..solid
        },
        _ => solid,
    }
}

/// It blends only what the lists have no room for.
fn translucent(solid: Graphics) -> Graphics {
    Graphics { depth_write: false, blend: true, ..solid }
}
