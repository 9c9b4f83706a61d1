//! The cameras that `render` and `bench` draw a world from.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::glam::DVec3;
use ashvox::{Body, Bounds, CHUNK_SIDE, Camera, Detail, Frame, Projection, Settings, World, import};
use serde::Deserialize;

use crate::shared::input::{Input, shown};
use crate::shared::placed::Placed;
use crate::shared::sight::Sight;
use crate::shared::view::View;

/// The most bytes of a camera path: hours of frames.
const PATH_BYTES: u64 = 64_000_000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("cameras").args(["path", "turntable"]))]
pub struct Sequence {
    /// Cameras, as {"fov": 70, "frames": [{"eye": [x, y, z], "target": [x, y, z]}, ...]}
    #[arg(long, value_name = "PATH.json", conflicts_with_all = ["eye", "target", "style"])]
    path: Option<PathBuf>,
    /// Go once round the world in this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    turntable: Option<u16>,
    /// Take only the first N frames
    #[arg(long, value_name = "N", requires = "cameras")]
    frames: Option<NonZeroUsize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraPath {
    fov: Option<f64>,
    frames: Vec<Pose>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pose {
    eye: DVec3,
    target: DVec3,
}

/// A world, and the cameras to draw it from.
pub struct Shots {
    pub world: World,
    pub cameras: Vec<Camera>,
    pub sight: Sight,
    pub placed: Placed,
}

impl Sequence {
    /// Whether the result is numbered frames rather than one picture.
    pub fn is_given(&self) -> bool {
        self.path.is_some() || self.turntable.is_some()
    }

    /// Opens a world, reading no more of it than the cameras see where they are known beforehand.
    /// Fails if none of them has a block in range.
    pub fn open(&self, file: &Path, input: &Input, view: &View) -> Result<Shots> {
        let frames = self.frames.map_or(usize::MAX, NonZeroUsize::get);
        let read = |path: &PathBuf| {
            read_path(path, view.fov, frames).map_err(|cause| import::Error::new(path, format!("{cause:#}")))
        };
        let path = self.path.as_ref().map(read).transpose()?;
        let eyes: Vec<_> = match &path {
            Some(cameras) => cameras.iter().map(|camera| camera.eye).collect(),
            None => view.eye.filter(|_| self.turntable.is_none()).into_iter().collect(),
        };
        let settings = view.settings();
        let seen_from =
            |eye: &DVec3| Bounds::around(eye.floor().as_ivec3(), (settings.distance + 3) * CHUNK_SIDE as u32);
        let within = eyes.iter().map(seen_from).reduce(Bounds::union);
        let imported = input.open(file, within, view.has_coarse_cells())?;
        let placed = view.places.open(input, &imported.library)?;
        let patches = [input.patches(file, &imported, within)?, placed.patches().concat()].concat();

        let is_aimed = path.is_some() || view.eye.or(view.target).is_some();
        let mut cameras = match path {
            Some(cameras) => cameras,
            None => {
                let subject = view.subject(&patches);
                view.warn_of_strays(&shown(file), &patches, subject);
                view.cameras(subject, self.turntable.unwrap_or(1))?
            }
        };
        cameras.truncate(frames);
        let sight = Sight { patches: Some(patches), settings, aspect: view.aspect(), is_aimed };
        sight.check_range(&cameras).with_context(|| shown(file))?;
        sight.warn_of_cut(&cameras, &shown(file));
        Ok(Shots { world: imported.world, cameras, sight, placed })
    }
}

fn read_path(file: &Path, fov: Option<f64>, frames: usize) -> Result<Vec<Camera>> {
    let mut bytes = Vec::new();
    let length = File::open(file)?.take(PATH_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= PATH_BYTES, "it holds more than the limit of {} MB", PATH_BYTES / 1_000_000);
    let path: CameraPath = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).context("not a camera path")?;
    ensure!(!path.frames.is_empty(), "the camera path has no frames");
    let camera = |(number, pose): (usize, &Pose)| {
        let mut camera = Camera::look_at(pose.eye, pose.target);
        camera.projection = fov.or(path.fov).map_or(camera.projection, |fov| Projection::Perspective { fov });
        camera.check().map(|()| camera).with_context(|| format!("frame {number}"))
    };
    path.frames.iter().take(frames).enumerate().map(camera).collect()
}

/// Loads the chunks within some distances of some points, of a world that streams from disk.
pub fn load_around(world: &mut World, cubes: &[(DVec3, u32)], file: &Path, input: &Input) -> Result<()> {
    world.stream_around_each(cubes).with_context(|| shown(file))?;
    world.wait_until_ready();
    input.report_errors(world, file)
}

/// A frame that may have bodies sets memory aside for their light, so one without any does not say that it may.
pub fn frame<'a>(world: &'a World, camera: Camera, settings: Settings, bodies: &'a [Body]) -> Frame<'a> {
    let frame = Frame::new(world, camera).with_settings(settings);
    if bodies.is_empty() { frame } else { frame.with_bodies(bodies) }
}

/// How far a file's world has to be streamed. With levels of detail the renderer reads it, and the world need only know
/// whether the eye is under water.
pub fn streamed_distance(settings: &Settings) -> u32 {
    if settings.detail == Detail::Full { settings.distance } else { 0 }
}
