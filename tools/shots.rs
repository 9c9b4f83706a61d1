//! A world, and the frames that `render` and `bench` draw of it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ashvox::glam::{DVec3, UVec2};
use ashvox::import::{self, Imported, Library};
use ashvox::{Body, Bounds, CHUNK_SIDE, Camera, Detail, Dimension, Frame, Settings, World};

use crate::composition::{Composed, Composition, Scene};
use crate::layers::{self, Layers};
use crate::path;
use crate::shared::input::{Input, shown};
use crate::shared::placed::Placed;
use crate::shared::sight::Sight;
use crate::shared::subject::hull;
use crate::shared::sunlight::dimension_of;
use crate::shared::view::{Style, View};
use crate::studio::{self, Studio, Subject};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("cameras").args(["path", "turntable"]))]
pub struct Sequence {
    /// Cameras, as {"fov": 70, "frames": [{"eye": [x, y, z], "target": [x, y, z]}, ...]}; a frame may set fov, up and time
    #[arg(long, value_name = "PATH.json", conflicts_with_all = ["eye", "target", "style"])]
    path: Option<PathBuf>,
    /// Go once round the world in this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    turntable: Option<u16>,
    /// Take only the first N frames
    #[arg(long, value_name = "N", requires = "cameras")]
    frames: Option<NonZeroUsize>,
}

impl Sequence {
    pub fn is_given(&self) -> bool {
        self.path.is_some() || self.turntable.is_some()
    }
}

/// What the flags ask of every world.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub sequence: &'a Sequence,
    pub input: &'a Input,
    pub view: &'a View,
    pub composition: &'a Composition,
    pub studio: Option<Studio>,
    pub layers: Option<layers::Shown>,
    /// From one frame to the next, for animated textures.
    pub seconds_per_frame: f64,
    /// How many chunks around the eye the world must hold, even if the renderer reads the file itself.
    pub held: u32,
}

/// A world, and the cameras to draw it from.
pub struct Shots<'a> {
    pub file: &'a Path,
    pub world: World,
    pub cameras: Vec<Camera>,
    pub size: UVec2,
    pub sight: Sight,
    pub placed: Placed,
    request: Request<'a>,
    /// Each frame's own time of day. Only a path has any.
    hours: Vec<Option<f32>>,
    layers: Option<Layers>,
    /// What the world keeps loaded to light the placed files.
    around_placed: Vec<(DVec3, u32)>,
}

impl<'a> Request<'a> {
    /// Opens a world, into a library if one is given. It reads no more than the cameras see where they are known
    /// beforehand, and fails if none of them has a block in range.
    pub fn open(self, file: &'a Path, library: Option<&Library>) -> Result<Shots<'a>> {
        let (Self { sequence, input, view, .. }, name) = (self, shown(file));
        let frames = sequence.frames.map_or(usize::MAX, NonZeroUsize::get);
        let path = sequence.path.as_ref().map(|path| path::read(path, view, frames)).transpose()?;
        let (path, hours) = path.map_or((None, Vec::new()), |(cameras, hours)| (Some(cameras), hours));
        let eyes: Vec<_> = match &path {
            Some(cameras) => cameras.iter().map(|camera| camera.eye).collect(),
            None => view.eye.filter(|_| sequence.turntable.is_none()).into_iter().collect(),
        };
        let mut settings = view.settings();
        let seen_from =
            |eye: &DVec3| Bounds::around(eye.floor().as_ivec3(), (settings.distance + 3) * CHUNK_SIDE as u32);
        let within = eyes.iter().map(seen_from).reduce(Bounds::union);
        let imported = self.import(file, within, library)?;
        let placed = view.places.open(input, &imported.library)?;
        let patches = [input.patches(file, &imported, within)?, placed.patches().concat()];

        let Composed { mut cameras, size, is_aimed } = match path {
            Some(cameras) => Composed { cameras, size: view.size(), is_aimed: true },
            None => {
                let patches = patches.each_ref().map(Vec::as_slice);
                let scene = Scene { name: &name, imported: &imported, patches, crop: input.crop };
                self.composition.cameras(&scene, view, sequence.turntable.unwrap_or(1))?
            }
        };
        settings.dimension = view.sunlight.dimension.or(dimension_of(&imported)).unwrap_or_default();
        if settings.dimension == Dimension::Nether && view.style == Style::Top && view.eye.is_none() {
            cameras.iter_mut().for_each(|camera| *camera = studio::under_the_roof(*camera));
        }
        if let Some(studio) = self.studio {
            let (is_placed, bottom) =
                (view.eye.is_some() || sequence.path.is_some(), hull(patches.iter().flatten()).min.y);
            let subject =
                Subject { camera: cameras[0], is_placed, is_save: !import::uses_origin(file), bottom: bottom.into() };
            settings = studio.apply(view, &subject, settings);
        }
        let aspect = f64::from(size.x) / f64::from(size.y);
        let sight = Sight { patches: Some(patches.concat()), settings, aspect, is_aimed };
        cameras.truncate(frames);
        sight.check_range(&cameras).context(name.clone())?;
        sight.warn_of_cut(&cameras, &name);

        let mut world = imported.world;
        let layers = self.layers.map(|shown| Layers::of(shown, &mut world, &patches[0])).transpose().context(name)?;
        if let Some(layers) = &layers {
            input.report_errors(&mut world, file)?;
            (world, cameras) = (World::new(world.registry()), cameras.repeat(layers.count().min(frames)));
        }
        let around_placed = placed.surroundings();
        Ok(Shots { file, world, cameras, size, sight, placed, request: self, hours, layers, around_placed })
    }

    fn import(self, file: &Path, within: Option<Bounds>, library: Option<&Library>) -> Result<Imported> {
        let levels = self.view.has_coarse_cells() && self.layers.is_none();
        let Some(library) = library else { return self.input.open(file, within, levels) };
        self.input.checked(file, self.input.read(within, levels, |options| library.open(file, options))?)
    }
}

impl Shots<'_> {
    /// How a frame is drawn.
    pub fn settings(&self, number: usize) -> Settings {
        let mut settings = self.sight.settings;
        settings.time_of_day = self.hours.get(number).copied().flatten().unwrap_or(settings.time_of_day);
        settings.time = number as f64 * self.request.seconds_per_frame;
        settings
    }

    /// Makes the world what a frame shows: loaded around its eye and the placed files, and built up to its layer.
    /// Layers must be asked for in order.
    pub fn load_around(&mut self, number: usize) -> Result<()> {
        if let Some(layers) = &self.layers {
            layers.show(number, &mut self.world)?;
        }
        let Self { world, sight, request, around_placed, .. } = self;
        let distance = streamed_distance(&sight.settings).max(sight.settings.distance.min(request.held));
        load(world, &[&[(self.cameras[number].eye, distance)], &around_placed[..]].concat(), self.file, request.input)
    }

    /// Of the chunks that have failed to load since the last call.
    pub fn report_errors(&mut self) -> Result<()> {
        self.request.input.report_errors(&mut self.world, self.file)
    }

    /// A frame that may have bodies sets memory aside for their light, so one without any does not say that it may.
    pub fn frame<'a>(&'a self, number: usize, bodies: &'a [Body]) -> Frame<'a> {
        let frame = Frame::new(&self.world, self.cameras[number]).with_settings(self.settings(number));
        if bodies.is_empty() { frame } else { frame.with_bodies(bodies) }
    }
}

/// Loads the chunks within some distances of some points, of a world that streams from disk.
pub fn load(world: &mut World, cubes: &[(DVec3, u32)], file: &Path, input: &Input) -> Result<()> {
    world.stream_around_each(cubes).with_context(|| shown(file))?;
    world.wait_until_ready();
    input.report_errors(world, file)
}

/// How far a file's world has to be streamed. With levels of detail the renderer reads it, and the world need only know
/// whether the eye is under water.
pub fn streamed_distance(settings: &Settings) -> u32 {
    if settings.detail == Detail::Full { settings.distance } else { 0 }
}
