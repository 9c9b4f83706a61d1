//! Where a landscape is saved, and what the save holds beside its chunks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ashvox::glam::IVec3;
use ashvox::store::FileStore;
use ashvox::{Chunk, ChunkStore, Registry, World};
use serde::{Deserialize, Serialize};

use crate::edits::Edits;
use crate::player::Posture;
use crate::shared::input::shown;
use crate::ship::{Pose, Ship};

/// The game's bytes are this, the version as one byte, and a [`State`] in postcard's format.
const MAGIC: &[u8] = b"ashvox-demo";
const VERSION: u8 = 1;
const SAVE_EVERY: Duration = Duration::from_secs(5);
const DEFAULT_SEED: u64 = 14;

/// Blocks go by name, since their ids change with the flags.
#[derive(Serialize, Deserialize)]
pub struct State {
    pub seed: u64,
    pub time_of_day: f32,
    pub player: Posture,
    pub slots: Vec<String>,
    pub chosen: usize,
    pub gathered: BTreeMap<String, u32>,
    pub edits: Edits,
    pub ship: SavedShip,
}

#[derive(Serialize, Deserialize)]
pub struct SavedShip {
    pose: Pose,
    edits: Edits,
    chunks: Vec<(IVec3, Vec<u8>)>,
}

impl SavedShip {
    pub fn of(ship: &Ship) -> Result<Self> {
        let chunks = ship.world.chunks().map(|(at, chunk)| Ok((at, chunk.to_bytes(ship.world.registry())?)));
        Ok(Self { pose: ship.pose(), edits: ship.edits.clone(), chunks: chunks.collect::<Result<_>>()? })
    }

    pub fn restore(&self, registry: &Registry) -> Result<Ship> {
        let mut world = World::new(registry);
        self.chunks.iter().try_for_each(|(at, bytes)| world.set_chunk(*at, Chunk::from_bytes(bytes, registry)?))?;
        let mut ship = Ship::new(world, self.pose);
        ship.edits = self.edits.clone();
        Ok(ship)
    }
}

impl State {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_extend(self, [MAGIC, &[VERSION]].concat())?)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first);
        let (&version, rest) = parts.context("the saved world is another program's: choose another path")?;
        ensure!(version <= VERSION, "the saved game has format {version}, newer than {VERSION}: update the program");
        let is_sound = |state: &Self| {
            state.player.is_finite() && state.ship.pose.is_finite() && (0.0..=24.0).contains(&state.time_of_day)
        };
        postcard::from_bytes(rest).ok().filter(is_sound).context("the saved game is damaged: restore it from a copy")
    }
}

/// A save that is open.
pub struct Save {
    pub path: PathBuf,
    pub store: FileStore,
    /// `None` in a new one.
    pub state: Option<State>,
}

impl Save {
    /// Opens or makes the save at a path, or else the seed's own in the user's data folder.
    pub fn open(path: Option<&Path>, seed: Option<u64>) -> Result<Self> {
        let usual = || Some(dirs::data_dir()?.join(format!("ashvox/saves/seed-{}.ashvox", seed_or_default(seed))));
        let path = path.map(Path::to_owned).or_else(usual).context("there is no data folder to save in")?;
        let store = FileStore::open(&path)?;
        let bytes = store.data()?;
        let is_new = bytes.is_empty() && store.positions().map_err(anyhow::Error::from_boxed)?.is_empty();
        let state = (!is_new).then(|| State::from_bytes(&bytes)).transpose().with_context(|| shown(&path))?;
        if let Some((saved, asked)) = state.as_ref().map(|state| state.seed).zip(seed) {
            ensure!(saved == asked, "{}: it holds the landscape of seed {saved}, not of seed {asked}", shown(&path));
        }
        Ok(Self { path, store, state })
    }
}

pub fn seed_or_default(seed: Option<u64>) -> u64 {
    seed.unwrap_or(DEFAULT_SEED)
}

/// Tells when to save in the background.
pub struct Autosave {
    pub path: PathBuf,
    last: Instant,
}

impl Autosave {
    pub fn new(path: PathBuf) -> Self {
        Self { path, last: Instant::now() }
    }

    /// Once it is, the wait starts again.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.last.elapsed() >= SAVE_EVERY;
        if is_due {
            self.last = Instant::now();
        }
        is_due
    }
}
