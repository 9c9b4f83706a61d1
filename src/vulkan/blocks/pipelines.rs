//! The block passes' pipelines, each built ahead of need or when it is first used.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::options::Options;
use super::programs::{Layouts, Program};
use crate::error::Result;
use crate::frame::{Atmosphere, BlockMaterial, Edges, Frame, ViewKind};
use crate::layout::MAX_DISTANCE;
use crate::registry::Pass;
use crate::vulkan::Gpu;
use crate::vulkan::pipeline::{Formats, Pipeline};
use crate::vulkan::recorder::Recorder;

/// The last is the address of the material's shader, or zero.
type Key = (Program, Options, usize);

struct Built {
    pipeline: Pipeline,
    /// A material's shader. This also keeps its address from being used again.
    shader: Option<Weak<dyn Send + Sync>>,
}

pub struct Pipelines {
    built: FxHashMap<Key, Built>,
    pub layouts: Layouts,
    pub formats: Formats,
    /// What [`Edges::Auto`] stands for.
    pub auto_edges: Edges,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, formats: Formats) -> Result<Self> {
        Ok(Self { built: FxHashMap::default(), layouts: Layouts::new(gpu)?, formats, auto_edges: Edges::Fast })
    }

    pub fn options(&self, gpu: &Gpu, frame: &Frame) -> Options {
        let edges = if frame.settings.edges == Edges::Auto { self.auto_edges } else { frame.settings.edges };
        Options::of(gpu, frame, self.formats.samples, edges)
    }

    /// Builds all that a view like this one can come to need, whatever comes into view and at any hour.
    pub fn warm_up(&mut self, gpu: &Gpu, frame: &Frame) -> Result<()> {
        let options = self.options(gpu, frame);
        let weathers = [Options { fog: false, ..options }, options.in_weather(true, true)];
        let of_bodies = weathers.map(Options::for_bodies).into_iter().filter(|_| frame.bodies.is_some());
        for options in weathers.into_iter().chain(of_bodies) {
            let Some(registry) = frame.world.map(|world| world.registry().latest()) else {
                options.sky.then(|| self.get(gpu, Program::Sky, options, None)).transpose()?;
                continue;
            };
            for (program, options) in programs(frame, options, &registry.geometry().passes) {
                self.get(gpu, program, options, None)?;
            }
            for &(block, material) in frame.materials {
                for batches in registry.geometry().batches[registry.batches_of(block)].chunk_by(|a, b| a.pass == b.pass)
                {
                    self.get(gpu, Program::Blocks(batches[0].pass), options, Some(material))?;
                }
            }
        }
        Ok(())
    }

    /// Builds those that a view's blocks can need at this hour and in this fog, on all cores.
    pub fn build_for(&mut self, gpu: &Gpu, frame: &Frame) -> Result<()> {
        let Some(registry) = frame.world.map(|world| world.registry().latest()) else { return Ok(()) };
        let atmosphere = Atmosphere::of(frame, frame.settings.distance.min(MAX_DISTANCE) as i32);
        let options = self.options(gpu, frame).in_weather(atmosphere.fog.is_some(), atmosphere.day.stars > 0.0);
        let keys =
            programs(frame, options, &registry.geometry().passes).map(|(program, options)| key(program, options, 0));
        let missing = Vec::from_iter(FxHashSet::from_iter(keys.filter(|key| !self.built.contains_key(key))));
        let build = |key @ (program, options, _): Key| {
            let pipeline = program.build(gpu, &self.layouts, self.formats, options, None)?;
            Ok((key, Built { pipeline, shader: None }))
        };
        let built = missing.into_par_iter().with_max_len(1).map(build).collect::<Result<Vec<_>>>()?;
        self.built.extend(built);
        Ok(())
    }

    pub fn bind(&mut self, recorder: &Recorder, program: Program, options: Options) -> Result<()> {
        self.bind_with(recorder, program, options, None)
    }

    pub fn bind_with(
        &mut self,
        recorder: &Recorder,
        program: Program,
        options: Options,
        material: Option<&BlockMaterial>,
    ) -> Result<()> {
        recorder.bind_pipeline(program.bind_point(), self.get(recorder.gpu, program, options, material)?);
        if let Some(material) = material {
            recorder.push(&self.layouts.blocks, &material.parameters);
        }
        Ok(())
    }

    /// Retires the pipelines of materials that are gone.
    pub fn retire_unused(&mut self, recorder: &mut Recorder) {
        let gone =
            self.built.extract_if(|_, built| built.shader.as_ref().is_some_and(|shader| shader.strong_count() == 0));
        gone.for_each(|(_, built)| recorder.retire(built.pipeline));
    }

    fn get(
        &mut self,
        gpu: &Gpu,
        program: Program,
        options: Options,
        material: Option<&BlockMaterial>,
    ) -> Result<vk::Pipeline> {
        let key @ (program, options, _) =
            key(program, options, material.map_or(0, |material| Arc::as_ptr(&material.spirv).addr()));
        let built = match self.built.entry(key) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(missing) => missing.insert(Built {
                pipeline: program.build(gpu, &self.layouts, self.formats, options, material)?,
                shader: material.map(|material| Arc::downgrade(&material.spirv) as _),
            }),
        };
        Ok(*built.pipeline)
    }
}

/// It leaves out what would only build the same pipeline again.
fn key(program: Program, options: Options, address: usize) -> Key {
    let program = match program {
        Program::Blocks(pass) if options.kind == ViewKind::Depth => Program::Blocks(Pass { overhangs: false, ..pass }),
        other => other,
    };
    (program, program.reads(options), address)
}

/// All the built-in ones that a view can use, if its registry has these passes.
fn programs(frame: &Frame, options: Options, passes: &[Pass]) -> impl Iterator<Item = (Program, Options)> {
    let casters = frame.has_shadows().then_some(Options { body: options.body, ..options.for_shadows() });
    let all = move |options| Program::all(options, passes).map(move |program| (program, options));
    let ground = frame.settings.ground.map(|_| (Program::Ground, options));
    [options].into_iter().chain(casters).flat_map(all).chain(ground)
}
