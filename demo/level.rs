//! The world to play in, and the first view of it.

use std::path::Path;

use anyhow::{Context, Result};
use ashvox::import::{self, Library, Packs, Patch};
use ashvox::{Bounds, Camera, Dimension, World};

use crate::materials::Materials;
use crate::outdoors::Outdoors;
use crate::save::{Autosave, Save, State};
use crate::shared::input::{Input, shown};
use crate::shared::placed::Placed;
use crate::shared::view::{Style, View};
use crate::terrain::{self, Terrain};

/// How many blocks around the start an orthographic view of the landscape frames.
const LANDSCAPE_RADIUS: u32 = 40;

pub struct Level {
    pub name: String,
    pub world: World,
    pub materials: Materials,
    pub placed: Placed,
    pub outdoors: Option<Outdoors>,
    pub autosave: Option<Autosave>,
    /// The game so far, if it was saved.
    pub state: Option<State>,
    /// Whether the world loads around the camera, and so may be too large to draw whole.
    pub streams: bool,
    pub dimension: Option<Dimension>,
    start: Start,
}

enum Start {
    Standing(Camera),
    Overlooking(Vec<Patch>),
}

impl Level {
    pub fn generate(seed: u64, save: Option<Save>, input: &Input, view: &View) -> Result<Self> {
        let registry = terrain::registry(input.read(None, false, |options| Packs::open(&options.packs))?)?;
        let seed = save.as_ref().and_then(|save| save.state.as_ref()).map_or(seed, |state| state.seed);
        let terrain = Terrain::new(&registry, seed)?;
        let (spawn, name) = (terrain.spawn(), format!("seed {seed}"));
        let (mut world, mut autosave, mut state) = (World::streamed(&registry, terrain), None, None);
        if let Some(save) = save {
            world.set_store(save.store).with_context(|| shown(&save.path))?;
            (autosave, state) = (Some(Autosave::new(save.path)), save.state);
        }
        let outdoors = Outdoors::new(&mut world, seed, spawn, state.as_ref().map(|state| &state.ship))?;
        let placed = match view.places.files().next() {
            Some(_) => {
                let library = input.read(None, false, |options| Library::new(&registry, &options.packs))?;
                view.places.open(input, &library)?
            }
            None => Placed::default(),
        };
        Ok(Self {
            name,
            world,
            materials: Materials::default(),
            placed,
            outdoors: Some(outdoors),
            autosave,
            state,
            streams: true,
            dimension: None,
            start: Start::Standing(spawn),
        })
    }

    pub fn open(path: &Path, input: &Input, view: &View) -> Result<Self> {
        let imported = input.open(path, None, view.has_coarse_cells())?;
        let placed = view.places.open(input, &imported.library)?;
        let patches = [input.patches(path, &imported, None)?, placed.patches().concat()].concat();
        Ok(Self {
            name: shown(path),
            dimension: crate::shared::sunlight::dimension_of(&imported),
            world: imported.world,
            materials: Materials::default(),
            placed,
            outdoors: None,
            autosave: None,
            state: None,
            streams: !import::uses_origin(path),
            start: Start::Overlooking(patches),
        })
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
                (view.camera(subject)?, false)
            }
            Start::Standing(spawn) => {
                let (mut view, eye) = (view.clone(), view.eye.unwrap_or(spawn.eye));
                let standing = view.style == Style::Perspective && view.eye.is_none();
                if view.style == Style::Perspective {
                    (view.eye, view.target) = (Some(eye), view.target.or(Some(eye + spawn.direction)));
                }
                let radius = view.framed_radius().map_or(LANDSCAPE_RADIUS, |radius| radius.min(LANDSCAPE_RADIUS));
                (view.camera(Bounds::around(view.target.unwrap_or(eye).as_ivec3(), radius))?, standing)
            }
        })
    }
}
