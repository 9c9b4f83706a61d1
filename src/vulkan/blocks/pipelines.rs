//! The block passes' pipelines, each built ahead of need or when it is first used.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use ash::vk;
use rustc_hash::FxHashMap;

use super::options::Options;
use super::programs::{Layouts, Program};
use crate::error::Result;
use crate::frame::{BlockMaterial, Edges, Frame};
use crate::vulkan::Gpu;
use crate::vulkan::pipeline::{Formats, Pipeline};
use crate::vulkan::recorder::Recorder;

struct Built {
    pipeline: Pipeline,
    /// A material's shader. This also keeps its address from being used again.
    shader: Option<Weak<dyn Send + Sync>>,
}

pub struct Pipelines {
    /// The last is the address of the material's shader, or zero.
    built: FxHashMap<(Program, Options, usize), Built>,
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
            for program in Program::all(options, &registry.geometry().passes) {
                self.get(gpu, program, options, None)?;
            }
            if frame.has_shadows() {
                let casters = Options { body: options.body, ..options.for_shadows() };
                Program::all(casters, &registry.geometry().passes)
                    .try_for_each(|program| self.get(gpu, program, casters, None).map(drop))?;
            }
            if frame.settings.ground.is_some() {
                self.get(gpu, Program::Ground, options, None)?;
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
        let (options, address) =
            (program.reads(options), material.map_or(0, |material| Arc::as_ptr(&material.spirv).addr()));
        let built = match self.built.entry((program, options, address)) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(missing) => missing.insert(Built {
                pipeline: program.build(gpu, &self.layouts, self.formats, options, material)?,
                shader: material.map(|material| Arc::downgrade(&material.spirv) as _),
            }),
        };
        Ok(*built.pipeline)
    }
}
