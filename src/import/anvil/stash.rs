//! Columns that a scan has unpacked for the world, which then need not read them again.

use std::sync::{Mutex, PoisonError};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::column::Column;
use crate::geom::Bounds;
use crate::import::allowance::Allowance;
use crate::import::biomes::{Biomes, Grid};
use crate::import::error::Outcome;
use crate::import::nbt;
use crate::import::state::Palette;
use crate::registry::{BlockId, Registry};
use crate::world::{self, Chunk};

/// A world is likely to load most of a scan that covers no more columns than this.
pub const MOST_COLUMNS: u64 = 4096;
const MOST_BYTES: u64 = 128_000_000;

struct Unpacked {
    /// A line for each id but air's. Names have no control characters.
    states: String,
    chunks: Vec<(i32, Chunk, Option<Grid>)>,
}

pub struct Stash {
    columns: Mutex<FxHashMap<IVec2, Unpacked>>,
    room: Allowance,
}

impl Stash {
    pub fn new() -> Self {
        Self { columns: Mutex::default(), room: Allowance::new(MOST_BYTES, "the unpacked columns take") }
    }

    /// A column that is damaged or finds no room is left for the world to read.
    pub fn put(&self, at: IVec2, column: &Column, kept: Bounds) {
        if let Ok(unpacked) = self.unpack(column, kept) {
            self.columns.lock().unwrap_or_else(PoisonError::into_inner).insert(at, unpacked);
        }
    }

    /// `None` also if the registry lacks one of its states.
    pub fn take(&self, at: IVec2, registry: &Registry, biomes: &Biomes) -> Option<world::Column> {
        let Unpacked { states, chunks } = self.columns.lock().unwrap_or_else(PoisonError::into_inner).remove(&at)?;
        let ids = states.split_terminator('\n').map(|state| registry.id(state));
        let ids: Vec<_> = [Some(BlockId::AIR)].into_iter().chain(ids).collect::<Option<_>>()?;
        Some(chunks.iter().map(|(y, chunk, grid)| (*y, biomes.apply(chunk.renumbered(&ids), grid.as_ref()))).collect())
    }

    fn unpack(&self, column: &Column, kept: Bounds) -> Outcome<Unpacked> {
        self.room.check()?;
        let (mut palette, mut chunks) = (Palette::default(), Vec::new());
        for section in column.sections.iter().filter(|section| !section.inside(kept).is_empty()) {
            let chunk = section.unpack(&nbt::add_entries(&mut palette, &section.palette)?, kept)?;
            self.room.spend(chunk.packed().len() + size_of_val(chunk.palette()) + size_of::<(Chunk, Grid)>())?;
            chunks.push((section.chunk.y, chunk, section.climates));
        }
        let states: String = palette.entries().flat_map(|(_, state)| [state, "\n"]).collect();
        self.room.spend(states.len())?;
        Ok(Unpacked { states, chunks })
    }
}
