//! Serves a save's chunks to a streamed world.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::column::Column;
use super::regions::Regions;
use crate::error::BoxError;
use crate::geom::Bounds;
use crate::import::biomes::Biomes;
use crate::import::error::{Outcome, plain_text};
use crate::import::nbt::Entry;
use crate::registry::Registry;
use crate::world::{Chunk, ChunkSource};

/// Columns kept decoded. A world asks for a column's chunks together, so this need only exceed its threads.
const CACHED_COLUMNS: usize = 256;

type Decoded = Arc<OnceLock<Vec<(IVec3, Chunk)>>>;

pub struct Source {
    regions: Regions,
    registry: Registry,
    biomes: Biomes,
    extent: Bounds,
    /// The damaged columns that the scan found.
    reported: FxHashSet<IVec2>,
    /// The newest first.
    recent: Mutex<VecDeque<(IVec2, Decoded)>>,
}

impl Source {
    pub fn new(
        regions: Regions,
        registry: &Registry,
        biomes: Biomes,
        blocks: Bounds,
        reported: FxHashSet<IVec2>,
    ) -> Self {
        Self {
            regions,
            registry: registry.clone(),
            biomes,
            extent: blocks.chunks(),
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

    fn decode(&self, column: Column) -> Outcome<Vec<(IVec3, Chunk)>> {
        let Column::Finished(sections) = column else { return Ok(Vec::new()) };
        let id = |entry: &Entry| self.registry.id(&plain_text(&entry.state().text())).unwrap_or_default();
        let kept = sections.iter().filter(|section| !section.inside(self.regions.kept).is_empty());
        kept.map(|section| {
            let ids: Vec<_> = section.palette.iter().map(id).collect();
            Ok((section.chunk, self.biomes.apply(section.unpack(&ids, self.regions.kept)?, section.climates.as_ref())))
        })
        .collect()
    }
}

impl ChunkSource for Source {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        let (slot, mut failure) = (self.slot(chunk.xz()), None);
        let chunks = slot.get_or_init(|| {
            let decoded = self.regions.visit(chunk.xz(), self.biomes.detail(), |column| self.decode(column));
            decoded.map_err(|error| failure = Some(error)).ok().flatten().unwrap_or_default()
        });
        // Only the first to ask for a damaged column hears of it, and only if the scan has not reported it.
        if let Some(error) = failure.filter(|_| !self.reported.contains(&chunk.xz())) {
            return Err(error.into());
        }
        Ok(chunks.iter().find(|entry| entry.0 == chunk).map(|entry| entry.1.clone()).unwrap_or_default())
    }

    fn bounds(&self) -> Bounds {
        self.extent
    }
}
