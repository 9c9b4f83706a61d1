//! Minecraft Java saves, from 1.13 on.
//!
//! A registry is frozen before its world exists, so a save is read twice: a scan finds its block states, and the
//! world then streams the columns near the camera.

mod census;
mod climates;
mod column;
mod locate;
mod region;
mod regions;
mod source;

pub use census::Depth;
pub use locate::is_save;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use self::census::Census;
use self::region::Region;
use self::regions::Regions;
use self::source::Source;
use super::biomes::{Biomes, Detail};
use super::error::{Error, Outcome, blaming, refuse, require};
use super::nbt;
use super::options::Options;
use super::patch::Patch;
use crate::geom::Bounds;
use crate::registry::Registry;
use crate::world::World;

/// One dimension of a Minecraft Java save, scanned but not loaded. Its files are only ever read.
pub struct Save {
    regions: Regions,
    census: Census,
}

impl Save {
    /// Scans a save's folder, a dimension's, a region folder or one .mca file, on all cores.
    ///
    /// # Errors
    /// If no chunk can be read, or the save is past a limit. Damaged chunks among sound ones are [`Self::warnings`].
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::scan(path.as_ref(), options, Depth::Palettes)
    }

    pub(super) fn scan(path: &Path, options: &Options, depth: Depth) -> Result<Self, Error> {
        blaming(path, || {
            let regions = Regions::find(path, options)?;
            let census = take_census(&regions, options, depth)?;
            if census.finished_columns == 0 {
                require!(census.old_columns == 0, "{}", nbt::TOO_OLD);
                if let Some(damage) = census.damage.first() {
                    refuse!("no chunk can be read: {damage}");
                }
                let is_whole = regions.wanted == Bounds::ALL.chunks();
                require!(!is_whole, "it holds no finished chunks: blocks are in a save's `region` folder");
            }
            Ok(Self { regions, census })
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

    /// The chunks that were found damaged or too old, and are left out. Damage that shows only as a chunk is
    /// unpacked comes through [`World::take_errors`].
    pub fn warnings(&self) -> Vec<String> {
        self.census.warnings()
    }

    /// A [streamed](World::streamed) world of the save. A state that the registry lacks becomes air.
    pub fn into_world(self, registry: &Registry, biomes: &Biomes) -> World {
        let Census { bounds, damaged_columns, .. } = self.census;
        World::streamed(registry, Source::new(self.regions, registry, biomes.clone(), bounds, damaged_columns))
    }

    /// One for each column that has something to see, after a scan to [`Depth::Palettes`].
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

fn take_census(regions: &Regions, options: &Options, depth: Depth) -> Outcome<Census> {
    let columns = |region: &Region| {
        let columns = blaming(&region.path, || region.columns())?;
        Ok(columns.into_iter().filter(|&at| regions.wants(at, 1)).collect::<Vec<_>>())
    };
    let (mut census, mut total, mut readable) = (Census::new(), 0, Vec::new());
    for region in regions.wanted_regions() {
        match columns(region) {
            Ok(columns) => {
                total += columns.len() as u64;
                readable.push(region);
            }
            Err(damage) => census.note(&damage),
        }
    }

    let done = AtomicU64::new(0);
    let add = |mut census: Census, at| {
        if let Err(damage) = regions.visit(at, Detail::Blocks, |column| census.add(column, regions.kept, depth)) {
            census.note(&damage);
            census.damaged_columns.insert(at);
        }
        options.progress.iter().for_each(|report| report(done.fetch_add(1, Ordering::Relaxed) + 1, total));
        census
    };
    // The tables are read again so that no list of every column is ever held.
    let every_column = readable.into_par_iter().flat_map(|region| columns(region).unwrap_or_default());
    let parts = every_column.take_any_while(|_| regions.allowance.check().is_ok()).fold(Census::new, add);
    let census = census.merge(parts.map(Ok).try_reduce(Census::new, Census::merge)?)?;
    regions.allowance.check()?;
    // A world may come back to a column any number of times.
    regions.allowance.lift();
    Ok(census)
}
