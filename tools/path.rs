//! The file that `--path` names.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ashvox::glam::DVec3;
use ashvox::{Camera, Projection};
use serde::Deserialize;

use crate::json;
use crate::shared::view::View;

/// Its `fov`, `up` and `time` are for the frames that have none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraPath {
    fov: Option<f64>,
    up: Option<DVec3>,
    time: Option<f32>,
    frames: Vec<Pose>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pose {
    eye: DVec3,
    target: DVec3,
    fov: Option<f64>,
    up: Option<DVec3>,
    time: Option<f32>,
}

/// The first frames of a path: each one's camera, and its time of day if it has one. The view's flags win.
pub fn read(file: &Path, view: &View, frames: usize) -> Result<(Vec<Camera>, Vec<Option<f32>>)> {
    json::read(file, "a camera path", |path: CameraPath| {
        ensure!(!path.frames.is_empty(), "the camera path has no frames");
        let shot = |pose: &Pose| {
            let usual = Camera::look_at(pose.eye, pose.target);
            let fov = view.fov.or(pose.fov).or(path.fov);
            let projection = fov.map_or(usual.projection, |fov| Projection::Perspective { fov });
            let camera = Camera { up: pose.up.or(path.up).unwrap_or(usual.up), projection, ..usual };
            ensure!(camera.up.try_normalize().is_some(), "`up` must be a direction, not {}", camera.up);
            camera.check()?;
            let hour = view.light.time.or(pose.time).or(path.time);
            ensure!(hour.is_none_or(f32::is_finite), "`time` must be a number of hours");
            Ok((camera, hour.map(|hour| hour.rem_euclid(24.0))))
        };
        let shots = path.frames.iter().take(frames).enumerate();
        shots.map(|(number, pose)| shot(pose).with_context(|| format!("frame {number}"))).collect()
    })
}
