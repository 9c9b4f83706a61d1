//! The cameras that `render` and `bench` draw a world from.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::glam::DVec3;
use ashvox::{Bounds, Camera, Projection, World, import};
use serde::Deserialize;

use crate::shared::input::{Input, shown};
use crate::shared::view::View;

/// The most bytes of a camera path: hours of frames.
const PATH_BYTES: u64 = 64_000_000;

#[derive(clap::Args)]
pub struct Sequence {
    /// Cameras, as {"fov": 70, "frames": [{"eye": [x, y, z], "target": [x, y, z]}, ...]}
    #[arg(long, value_name = "PATH.json", conflicts_with_all = ["eye", "target", "style"])]
    path: Option<PathBuf>,
    /// Go once round the world in this many frames
    #[arg(long, value_name = "N", conflicts_with = "path", value_parser = clap::value_parser!(u16).range(1..))]
    turntable: Option<u16>,
    /// Take only the first N frames
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroUsize>,
}

#[derive(Deserialize)]
struct CameraPath {
    fov: Option<f64>,
    frames: Vec<Pose>,
}

#[derive(Deserialize)]
struct Pose {
    eye: DVec3,
    target: DVec3,
}

impl Sequence {
    /// Whether the result is numbered frames rather than one picture.
    pub fn is_given(&self) -> bool {
        self.path.is_some() || self.turntable.is_some()
    }

    /// Opens a world, reading no more of it than the cameras see where they are known beforehand.
    pub fn open(&self, file: &Path, input: &Input, view: &View) -> Result<(World, Vec<Camera>)> {
        let frames = self.frames.map_or(usize::MAX, NonZeroUsize::get);
        let read = |path: &PathBuf| {
            read_path(path, view.fov, frames).map_err(|cause| import::Error::new(path, format!("{cause:#}")))
        };
        let path = self.path.as_ref().map(read).transpose()?;
        let eyes: Vec<_> = match &path {
            Some(cameras) => cameras.iter().map(|camera| camera.eye).collect(),
            None => view.eye.filter(|_| self.turntable.is_none() && view.target.is_some()).into_iter().collect(),
        };
        let seen_from = |eye: &DVec3| Some(Bounds::around(eye.floor().as_ivec3(), (view.distance? + 3) * 16));
        let mut imported = input.open(file, eyes.iter().filter_map(seen_from).reduce(Bounds::union))?;

        let around = || view.cameras(&mut imported.world, imported.bounds, self.turntable.unwrap_or(1));
        let mut cameras = path.map_or_else(around, Ok)?;
        cameras.truncate(frames);
        Ok((imported.world, cameras))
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

/// Loads all that a camera sees of a world that streams from disk.
pub fn load_around(world: &mut World, eye: DVec3, distance: u32, file: &Path, input: &Input) -> Result<()> {
    world.stream_around(eye, distance).with_context(|| shown(file))?;
    world.wait_until_ready();
    let damage: Vec<_> = world.take_errors().iter().map(|error| format!("{}: {error}", shown(file))).collect();
    input.report(file, &[], &damage)
}
