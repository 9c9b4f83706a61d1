//! The world to play in, and the first view of it.

use std::path::Path;

use anyhow::Result;
use ashvox::import::{self, Packs, Patch};
use ashvox::{Bounds, Camera, World};

use crate::materials::Materials;
use crate::shared::input::{Input, shown};
use crate::shared::view::{Style, View};
use crate::terrain::{self, Terrain};

/// How many blocks around the start an orthographic view of the landscape frames.
const LANDSCAPE_RADIUS: u32 = 40;

pub struct Level {
    pub name: String,
    pub world: World,
    pub materials: Materials,
    /// Whether the world loads around the camera, and so may be too large to draw whole.
    pub streams: bool,
    start: Start,
}

enum Start {
    Standing(Camera),
    Overlooking(Vec<Patch>),
}

impl Level {
    pub fn generate(seed: u64, input: &Input) -> Result<Self> {
        let registry = terrain::registry(input.read(None, false, |options| Packs::open(&options.packs))?)?;
        let terrain = Terrain::new(&registry, seed)?;
        let start = Start::Standing(terrain.spawn());
        Ok(Self {
            name: format!("seed {seed}"),
            start,
            streams: true,
            world: World::streamed(&registry, terrain),
            materials: Materials::default(),
        })
    }

    pub fn open(path: &Path, input: &Input, view: &View) -> Result<Self> {
        let imported = input.open(path, None, view.has_coarse_cells())?;
        let start = Start::Overlooking(input.patches(path, &imported, None)?);
        let streams = !import::uses_origin(path);
        Ok(Self { name: shown(path), world: imported.world, streams, start, materials: Materials::default() })
    }

    /// Where a file's blocks are.
    pub fn patches(&self) -> Option<Vec<Patch>> {
        if let Start::Overlooking(patches) = &self.start { Some(patches.clone()) } else { None }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.start, Start::Standing(_))
    }

    /// The first camera, and whether that is the eye of someone who stands on the ground.
    pub fn first_view(&self, view: &View) -> Result<(Camera, bool)> {
        Ok(match &self.start {
            Start::Overlooking(patches) => {
                let subject = view.subject(patches);
                view.warn_of_strays(&self.name, patches, subject);
                (view.cameras(subject, 1)?[0], false)
            }
            Start::Standing(spawn) => {
                let (mut view, eye) = (view.clone(), view.eye.unwrap_or(spawn.eye));
                let standing = view.style == Style::Perspective && view.eye.is_none();
                if view.style == Style::Perspective {
                    (view.eye, view.target) = (Some(eye), view.target.or(Some(eye + spawn.direction)));
                }
                let radius = view.framed_radius().map_or(LANDSCAPE_RADIUS, |radius| radius.min(LANDSCAPE_RADIUS));
                (view.cameras(Bounds::around(view.target.unwrap_or(eye).as_ivec3(), radius), 1)?[0], standing)
            }
        })
    }
}
