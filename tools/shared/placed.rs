//! The files that `--place` puts into a world's picture, as bodies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::glam::{DVec3, Quat};
use ashvox::import::{Library, Patch};
use ashvox::{Body, Bounds, CHUNK_SIDE, World};

use super::framing::middle;
use super::input::{Input, shown};
use super::{WrongUsage, subject, values};

/// The world's light falls on a placed file within so many chunks of its middle.
const MOST_LIT_CHUNKS: u32 = 24;

#[derive(Clone, clap::Args)]
pub struct Places {
    /// Put another file into the picture: its origin at X,Y,Z, turned YAW degrees about +y and scaled. Repeatable
    #[arg(long = "place", num_args = 2, value_names = ["FILE", "X,Y,Z[,YAW[,SCALE]]"], allow_hyphen_values = true)]
    #[arg(help_heading = "Input")]
    words: Vec<OsString>,
}

impl Places {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.words.iter().step_by(2).map(Path::new)
    }

    /// Each file, with its position, yaw and scale.
    pub fn list(&self) -> Result<Vec<(PathBuf, values::Pose)>> {
        let parse = |[file, pose]: &[OsString; 2]| {
            let wrong = |cause| WrongUsage(format!("invalid value '{}' for --place: {cause}", pose.display()));
            Ok((file.into(), values::pose(&pose.to_string_lossy()).map_err(wrong)?))
        };
        self.words.as_chunks().0.iter().map(parse).collect()
    }

    /// Opens the files, each once, into a registry that exists.
    pub fn open(&self, input: &Input, library: &Library) -> Result<Placed> {
        let (mut placed, mut files) = (Placed::default(), Vec::new());
        for (file, pose) in self.list()? {
            let known = files.iter().position(|known| *known == file);
            placed.poses.push((known.unwrap_or(files.len()), pose));
            if known.is_none() {
                placed.shapes.push(load_whole(&file, input, library)?);
                files.push(file);
            }
        }
        Ok(placed)
    }
}

fn load_whole(file: &Path, input: &Input, library: &Library) -> Result<(World, Vec<Patch>)> {
    let imported = input.open_into(library, file)?;
    let (patches, mut world) = (imported.patches(), imported.world);
    ensure!(!patches.is_empty(), "{}: there is nothing to place, as it has no block that can be seen", shown(file));
    let (centre, distance) = cube_around(subject::hull(&patches));
    world.stream_around(centre, distance).with_context(|| shown(file))?;
    world.wait_until_ready();
    input.report_errors(&mut world, file)?;
    Ok((world, patches))
}

/// An eye and a render distance that reach all of a box.
pub fn cube_around(bounds: Bounds) -> (DVec3, u32) {
    (middle(bounds), (subject::longest(bounds) / 2 / i64::from(CHUNK_SIDE)) as u32 + 1)
}

#[derive(Default)]
pub struct Placed {
    shapes: Vec<(World, Vec<Patch>)>,
    /// Each with the index of its shape.
    poses: Vec<(usize, values::Pose)>,
}

impl Placed {
    /// In the order of the flags.
    pub fn bodies(&self) -> Vec<Body<'_>> {
        let body = |&(shape, values::Pose { position, yaw, scale }): &(usize, _)| {
            let rotation = Quat::from_rotation_y((yaw % 360.0).to_radians() as f32);
            Body::new(&self.shapes[shape].0, position).turned(rotation).scaled(scale)
        };
        self.poses.iter().map(body).collect()
    }

    /// Where each body has its blocks in the world.
    pub fn patches(&self) -> Vec<Vec<Patch>> {
        let moved = |body: Body, mut patch: Patch| {
            let [least, size] = [patch.bounds.min.as_dvec3(), patch.bounds.size().as_dvec3()];
            let corners =
                Bounds::new([0; 3], [1; 3]).cells().map(|corner| body.to_world(least + corner.as_dvec3() * size));
            let [min, max] =
                corners.fold([DVec3::MAX, DVec3::MIN], |[min, max], corner| [min.min(corner), max.max(corner)]);
            // Rounding must not widen a file that is turned by a right angle.
            patch.bounds = Bounds::new((min + 1e-3).floor().as_ivec3(), (max - 1e-3).floor().as_ivec3());
            patch
        };
        let bodies = self.bodies().into_iter().zip(&self.poses);
        bodies
            .map(|(body, &(shape, _))| self.shapes[shape].1.iter().map(|&patch| moved(body, patch)).collect())
            .collect()
    }

    /// What a world must have loaded to light the bodies, as for [`World::stream_around_each`].
    pub fn surroundings(&self) -> Vec<(DVec3, u32)> {
        let cubes = self.patches().into_iter().map(|patches| cube_around(subject::hull(&patches)));
        cubes.map(|(centre, distance)| (centre, distance.min(MOST_LIT_CHUNKS))).collect()
    }
}
