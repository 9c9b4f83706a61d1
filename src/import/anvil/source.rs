//! Serves a save's chunks and coarse columns to a streamed world.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::census::{Census, Depth};
use super::column::Column;
use super::levels::Levels;
use super::record;
use super::region::{self, Region};
use super::regions::Regions;
use super::scan::{Findings, Scan};
use super::section::Section;
use super::stash::Stash;
use crate::error::BoxError;
use crate::geom::{Bounds, Node};
use crate::import::biomes::Biomes;
use crate::import::error::{Error, Outcome, blaming, plain_text, require};
use crate::import::limits::{self, COARSE_SECTIONS};
use crate::import::nbt::Entry;
use crate::import::options::Options;
use crate::import::state::id_or_plain;
use crate::registry::Registry;
use crate::world::{self, Chunk, ChunkSource};

/// Columns kept decoded. A world asks for a column's chunks together, so this need only exceed its threads.
const CACHED_COLUMNS: usize = 256;

type Decoded = Arc<OnceLock<world::Column>>;
/// Adds block states to the registry.
type Learn = Box<dyn Fn(&[String]) -> Outcome<()> + Send + Sync>;

pub struct Source {
    regions: Regions,
    levels: Option<Levels>,
    stash: Stash,
    /// Only for a save that was not scanned.
    learn: Option<Learn>,
    registry: Registry,
    biomes: Biomes,
    extent: Bounds,
    /// Sorted.
    columns: Vec<IVec2>,
    /// The damaged columns that the scan found.
    reported: FxHashSet<IVec2>,
    /// The newest first.
    recent: Mutex<VecDeque<(IVec2, Decoded)>>,
}

/// The source of a save of which only the regions' headers are read beforehand.
pub fn unscanned(path: &Path, options: &Options, registry: &Registry, biomes: Biomes, learn: Learn) -> Outcome<Source> {
    let (regions, mut census) = (Regions::find(path, options)?, Census::new());
    regions.allowance.lift();
    for region in regions.wanted_regions() {
        // One column of a damaged region is listed, so that loading it reports the damage.
        let first = || vec![(region.position * region::SIDE).max(regions.wanted.min.xz())];
        census.columns.extend(regions.wanted_columns(region).unwrap_or_else(|_| first()));
    }
    let ends = census.columns.iter().flat_map(|at| {
        [COARSE_SECTIONS.start, COARSE_SECTIONS.end - 1].map(|y| Bounds::of_chunk(IVec3::new(at.x, y, at.y)))
    });
    census.bounds = ends.fold(Bounds::EMPTY, Bounds::union).intersection(regions.kept);
    Ok(Source { learn: Some(learn), ..Source::new(regions, census, None, Stash::new(), registry, biomes) })
}

impl Source {
    pub fn new(
        regions: Regions,
        census: Census,
        levels: Option<Levels>,
        stash: Stash,
        registry: &Registry,
        biomes: Biomes,
    ) -> Self {
        let Census { bounds, mut columns, damaged_columns: reported, .. } = census;
        columns.sort_unstable_by_key(IVec2::to_array);
        let (registry, extent) = (registry.clone(), bounds.chunks());
        Self {
            regions,
            levels,
            stash,
            learn: None,
            registry,
            biomes,
            extent,
            columns,
            reported,
            recent: Mutex::default(),
        }
    }

    fn slot(&self, at: IVec2) -> Decoded {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let index = recent.iter().position(|entry| entry.0 == at).unwrap_or_else(|| {
            recent.truncate(CACHED_COLUMNS - 1);
            recent.push_front((at, Decoded::default()));
            0
        });
        recent[index].1.clone()
    }

    fn read(&self, at: IVec2) -> Result<Option<world::Column>, Error> {
        if let Some(column) = self.stash.take(at, &self.registry, &self.biomes) {
            return Ok(Some(column));
        }
        let Some(region) = self.regions.holding(at) else { return Ok(None) };
        let column =
            self.regions.visit(region, at, &self.regions.allowance, self.biomes.detail(), |it| self.decode(it));
        blaming(&region.path, || match column? {
            // It may have been listed only because the region's header is damaged.
            None if self.learn.is_some() => region.columns().map(|_| None),
            column => Ok(column),
        })
    }

    fn decode(&self, column: Column) -> Outcome<world::Column> {
        let (mut spelling, kept) = (String::new(), self.regions.kept);
        let inside = column.sections.iter().filter(|section| !section.inside(kept).is_empty());
        let registry = self.registry_for(inside.clone())?;
        let mut id = |entry: &Entry| {
            id_or_plain(&registry, &plain_text(entry.furnished().unwrap_or_else(|| entry.state().spell(&mut spelling))))
        };
        inside
            .map(|section| {
                let ids: Vec<_> = section.palette.iter().map(&mut id).collect();
                Ok((section.chunk.y, self.biomes.apply(section.unpack(&ids, kept)?, section.climates.as_ref())))
            })
            .collect()
    }

    /// A snapshot that has the states of these sections, if they can be added.
    fn registry_for<'a>(&self, sections: impl Iterator<Item = &'a Section<'a>> + Clone) -> Outcome<Registry> {
        let Some(learn) = &self.learn else { return Ok(self.registry.clone()) };
        let (registry, mut spelling, mut new) = (self.registry.latest(), String::new(), BTreeSet::new());
        let entries = sections.flat_map(|section| &section.palette);
        // Furnishings must leave the registry room for the blocks still to come.
        let furnished = entries.clone().filter_map(Entry::furnished).filter(|name| registry.id(name).is_none());
        new.extend(
            furnished.take((2 * limits::FURNISHED_STATES).saturating_sub(registry.blocks().len())).map(String::from),
        );
        for state in entries.map(Entry::state).filter(|state| !state.is_air()) {
            limits::check_name(state.spell(&mut spelling))?;
            let name = plain_text(&spelling);
            new.extend(registry.id(&name).is_none().then(|| name.into_owned()));
        }
        if !new.is_empty() {
            learn(&Vec::from_iter(new))?;
        }
        Ok(registry.latest())
    }

    /// Makes a coarse column from the save, just as the scan did.
    fn halve(&self, region: &Region, node: Node) -> Outcome<world::Column> {
        let (regions, allowance) = (&self.regions, &self.regions.allowance);
        let is_listed = |at: &IVec2| self.columns.binary_search_by_key(&at.to_array(), IVec2::to_array).is_ok();
        let Bounds { min, max } = node.chunks();
        let layer = Bounds { min: min.with_y(0), max: max.with_y(0) };
        let (columns, mut findings) =
            (Vec::from_iter(layer.cells().map(|at| at.xz()).filter(is_listed)), Findings::new());
        // The caller is one of many workers already.
        let scan =
            Scan { region, regions, depth: Depth::Levels, allowance, stash: None, is_parallel: false, advance: &|| () };
        let column = scan.node(node, &columns, &mut findings)?;
        // The scan could read all the listed columns, so this damage is new.
        findings.census.damage.pop_first().map_or(Ok(()), Err)?;
        record::registered(&column, &findings.census.palette, &self.registry, &self.biomes)
    }
}

impl ChunkSource for Source {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        let (slot, mut failure) = (self.slot(chunk.xz()), None);
        let column = slot.get_or_init(|| {
            self.read(chunk.xz()).map_err(|error| failure = Some(error)).ok().flatten().unwrap_or_default()
        });
        // Only the first to ask for a damaged column hears of it, and only if the scan has not reported it.
        if let Some(error) = failure.filter(|_| !self.reported.contains(&chunk.xz())) {
            return Err(error.into());
        }
        Ok(column.chunk(chunk.y).map(|chunk| Chunk::clone(chunk)).unwrap_or_default())
    }

    fn bounds(&self) -> Bounds {
        self.extent
    }

    fn columns(&self) -> Option<Vec<IVec2>> {
        Some(self.columns.clone())
    }

    fn levels(&self) -> u32 {
        self.levels.as_ref().map_or(0, |_| region::LEVEL)
    }

    fn load_coarse(&self, level: u32, place: IVec2) -> Result<world::Column, BoxError> {
        require!((1..=self.levels()).contains(&level), "the save has no level {level}");
        let node = Node { level, place };
        let Some(region) = self.regions.holding(place.saturating_mul(IVec2::splat(node.scale()))) else {
            return Ok(world::Column::default());
        };
        let record = self.levels.as_ref().and_then(|levels| levels.record(node));
        let kept = record.and_then(|record| record::column(&record, &self.registry, &self.biomes).ok());
        Ok(kept.map_or_else(|| blaming(&region.path, || self.halve(region, node)), Ok)?)
    }
}
