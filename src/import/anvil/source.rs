//! Serves a save's chunks and coarse columns to a streamed world.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::census::{Census, Depth};
use super::column::Column;
use super::levels::Levels;
use super::record;
use super::region::{self, Region};
use super::regions::{self, Regions};
use super::scan::{Findings, Scan};
use crate::error::BoxError;
use crate::geom::{Bounds, Node};
use crate::import::biomes::Biomes;
use crate::import::error::{Error, Outcome, blaming, plain_text, require};
use crate::import::nbt::Entry;
use crate::registry::Registry;
use crate::world::{self, Chunk, ChunkSource};

/// Columns kept decoded. A world asks for a column's chunks together, so this need only exceed its threads.
const CACHED_COLUMNS: usize = 256;

type Decoded = Arc<OnceLock<world::Column>>;

pub struct Source {
    regions: Regions,
    levels: Option<Levels>,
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

impl Source {
    pub fn new(regions: Regions, census: Census, levels: Option<Levels>, registry: &Registry, biomes: Biomes) -> Self {
        let Census { bounds, mut columns, damaged_columns: reported, .. } = census;
        columns.sort_unstable_by_key(IVec2::to_array);
        let (registry, extent) = (registry.clone(), bounds.chunks());
        Self { regions, levels, registry, biomes, extent, columns, reported, recent: Mutex::default() }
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
        let Some(region) = self.regions.holding(at) else { return Ok(None) };
        regions::visit(region, at, &self.regions.allowance, self.biomes.detail(), |column| self.decode(column))
            .map_err(|cause| Error::new(&region.path, cause))
    }

    fn decode(&self, column: Column) -> Outcome<world::Column> {
        let Column::Finished(sections) = column else { return Ok(world::Column::default()) };
        let (mut spelling, kept) = (String::new(), self.regions.kept);
        let mut id = |entry: &Entry| self.registry.id(&plain_text(entry.state().spell(&mut spelling)));
        let inside = sections.iter().filter(|section| !section.inside(kept).is_empty());
        inside
            .map(|section| {
                let ids: Vec<_> = section.palette.iter().map(|entry| id(entry).unwrap_or_default()).collect();
                Ok((section.chunk.y, self.biomes.apply(section.unpack(&ids, kept)?, section.climates.as_ref())))
            })
            .collect()
    }

    /// Makes a coarse column from the save, just as the scan did.
    fn halve(&self, region: &Region, node: Node) -> Outcome<world::Column> {
        let Regions { kept, ref allowance, .. } = self.regions;
        let is_listed = |at: &IVec2| self.columns.binary_search_by_key(&at.to_array(), IVec2::to_array).is_ok();
        let Bounds { min, max } = node.chunks();
        let layer = Bounds { min: min.with_y(0), max: max.with_y(0) };
        let (columns, mut findings) =
            (Vec::from_iter(layer.cells().map(|at| at.xz()).filter(is_listed)), Findings::new());
        // The caller is one of many workers already.
        let scan = Scan { region, kept, depth: Depth::Levels, allowance, is_parallel: false, advance: &|| () };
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
