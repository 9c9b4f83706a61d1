//! The world to play in, and the first view of it.

use std::path::Path;

use anyhow::Result;
use ashvox::import::{Imported, Packs};
use ashvox::{Bounds, Camera, World};

use crate::materials::Materials;
use crate::shared::input::Input;
use crate::shared::view::{Style, View};
use crate::terrain::{self, Terrain};

pub struct Level {
    pub name: String,
    pub world: World,
    pub materials: Materials,
    start: Start,
}

enum Start {
    Standing(Camera),
    Overlooking(Bounds),
}

impl Level {
    pub fn generate(seed: u64, input: &Input) -> Result<Self> {
        let registry = terrain::registry(input.read(None, |options| Packs::open(&options.packs))?)?;
        let terrain = Terrain::new(&registry, seed)?;
        let start = Start::Standing(terrain.spawn());
        Ok(Self {
            name: format!("seed {seed}"),
            start,
            world: World::streamed(&registry, terrain),
            materials: Materials::default(),
        })
    }

    pub fn open(path: &Path, input: &Input) -> Result<Self> {
        let Imported { world, bounds, .. } = input.open(path, None)?;
        Ok(Self {
            name: path.display().to_string(),
            world,
            start: Start::Overlooking(bounds),
            materials: Materials::default(),
        })
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.start, Start::Standing(_))
    }

    /// Whether the world loads around the camera, and so may be too large to draw whole.
    pub fn streams(&self) -> bool {
        !self.world.is_loaded(self.world.extent().min)
    }

    /// The first camera, and whether that is the eye of someone who stands on the ground.
    pub fn first_view(&mut self, view: &View) -> Result<(Camera, bool)> {
        Ok(match self.start {
            Start::Overlooking(bounds) => (view.cameras(&mut self.world, bounds, 1)?[0], false),
            Start::Standing(spawn) => {
                let (mut view, eye) = (view.clone(), view.eye.unwrap_or(spawn.eye));
                let standing = view.style == Style::Perspective && view.eye.is_none();
                if view.style == Style::Perspective {
                    (view.eye, view.target) = (Some(eye), view.target.or(Some(eye + spawn.direction)));
                }
                (view.cameras(&mut self.world, Bounds::around(eye.as_ivec3(), 40), 1)?[0], standing)
            }
        })
    }
}
