//! Minecraft Java saves.
//!
//! A scan finds a save's bounds, its damage and its states, and the world then streams the columns near the camera. A
//! small scan hands the world the columns that it has read. The scan can also make the levels of detail, and a cache
//! keeps what it finds, region by region. Without a scan, the source registers states as it meets them.

mod census;
mod climates;
mod column;
mod connect;
mod files;
mod furnish;
mod hiding;
mod levels;
mod locate;
mod mods;
mod numbered;
mod record;
mod region;
mod regions;
mod revision;
mod scan;
mod section;
mod source;
mod stash;
mod survey;

pub use census::Depth;
pub use locate::is_save;
pub use source::unscanned;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use self::census::Census;
use self::levels::Levels;
use self::regions::Regions;
use self::source::Source;
use self::stash::Stash;
use super::biomes::Biomes;
use super::error::{Error, blaming, refuse, require};
use super::options::Options;
use super::patch::Patch;
use crate::geom::Bounds;
use crate::registry::Registry;
use crate::world::{ChunkSource, World};

/// One dimension of a Minecraft Java save, scanned but not loaded. Its files are only ever read.
pub struct Save {
    regions: Regions,
    census: Census,
    levels: Option<Levels>,
    stash: Stash,
}

impl Save {
    /// Scans a save's folder, a server's, a dimension's, a region folder, one region file or a zip archive, on all
    /// cores. A path may go on into an archive: `world.zip/world/DIM-1`.
    ///
    /// # Errors
    /// If no chunk can be read, or the save is past a limit. Damaged chunks among sound ones are [`Self::warnings`].
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::scan(path.as_ref(), options, Depth::Palettes)
    }

    pub(super) fn scan(path: &Path, options: &Options, depth: Depth) -> Result<Self, Error> {
        blaming(path, || {
            let mut regions = Regions::find(path, options)?;
            regions.is_furnished = depth != Depth::Blocks;
            let depth = if options.levels && depth == Depth::Palettes { Depth::Levels } else { depth };
            let stash = Stash::new();
            let (census, levels) = survey::survey(path, &regions, options, depth, &stash)?;
            if census.finished_columns == 0 {
                if let Some(damage) = census.damage.first() {
                    refuse!("no chunk can be read: {damage}");
                }
                let is_whole = regions.wanted == Bounds::ALL.chunks();
                require!(!is_whole, "it holds no finished chunks: blocks are in a save's `region` folder");
            }
            Ok(Self { regions, census, levels, stash })
        })
    }

    /// The block states in the save's palettes, sorted, air aside.
    pub fn states(&self) -> Vec<&str> {
        let mut states: Vec<_> = self.census.palette.entries().map(|(_, state)| state).collect();
        states.sort_unstable();
        states
    }

    /// The tight box around the blocks that are not air.
    pub fn bounds(&self) -> Bounds {
        self.census.bounds
    }

    /// The chunks that were found damaged, and are left out. Damage that shows only as a chunk is
    /// unpacked comes through [`World::take_errors`].
    pub fn warnings(&self) -> Vec<String> {
        self.regions.warning.iter().cloned().chain(self.census.warnings()).collect()
    }

    /// The dimension that was read, such as `minecraft:the_nether`, if the folders around its regions tell.
    pub fn dimension(&self) -> Option<&str> {
        self.regions.dimension.as_deref()
    }

    /// How many there are of each kind of thing that is not drawn, such as `minecraft:cow`.
    pub fn left_out(&self) -> BTreeMap<String, u64> {
        self.census.left_out.clone().with_overflow(&self.census.palette)
    }

    /// A [streamed](World::streamed) world of the save. A state that the registry lacks becomes air.
    pub fn into_world(self, registry: &Registry, biomes: &Biomes) -> World {
        World::streamed(registry, self.into_source(registry, biomes))
    }

    /// The source that [`Self::into_world`] streams from, to wrap or to read directly.
    pub fn into_source(self, registry: &Registry, biomes: &Biomes) -> impl ChunkSource + use<> {
        Source::new(self.regions, self.census, self.levels, self.stash, registry, biomes.clone())
    }

    /// One for each column that has something to see, unless the scan was to [`Depth::Blocks`].
    pub(super) fn take_patches(&mut self) -> Vec<Patch> {
        let Census { patches, bounds, .. } = &mut self.census;
        patches.iter_mut().for_each(|patch| patch.bounds = patch.bounds.intersection(*bounds));
        patches.retain(|patch| !patch.bounds.is_empty());
        std::mem::take(patches)
    }

    /// How many there are of each state. Complete only after a scan to [`Depth::Blocks`].
    pub(super) fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.census.palette.entries().map(|(id, state)| (state, self.census.counts.count(id)))
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Save").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}
