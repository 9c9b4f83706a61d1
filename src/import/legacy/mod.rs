//! Blocks from before Minecraft 1.13.
//!
//! Those had a number and four bits of data. The rest of their look was in a block entity, or followed from their
//! neighbours, and all three make a state of today's.

mod entities;
mod kinds;
mod neighbours;
mod numbers;

pub use entities::{block_item, has_look_in_entity, with_entity};
pub use kinds::Kind;
pub use neighbours::connect;
pub use numbers::{named, nibble, number_of, numbered, unknown_number};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::error::Outcome;
use super::nbt::Entry;
use super::state::State;
use super::structure::Structure;
use super::tag::Tag;
use crate::game;
use crate::geom::{Bounds, chunk_of};
use crate::registry::BlockId;
use crate::world::Chunk;

/// The data version of the first snapshot with today's block states.
pub const FLATTENING: i32 = 1451;
/// The data version of 1.12.2, for files that give none.
pub const LAST_RELEASE: i32 = 1343;

pub fn is_old(data_version: Option<i32>) -> bool {
    data_version.is_some_and(|version| version < FLATTENING)
}

/// A data version for a file that gives none, if its palette can only be from before 1.13.
pub fn version_of(entries: &[Entry]) -> Option<i32> {
    let is_old = |entry: &Entry| {
        let state = entry.state();
        let is_gone =
            game::spellings(state.name).iter().all(|text| game::defaults("", State::parse(text).name).is_none());
        named(&state).is_some() && (is_gone || state.get("variant").is_some())
    };
    entries.iter().any(is_old).then_some(LAST_RELEASE)
}

impl Structure {
    /// If its blocks are from before 1.13, gives them what their block entities and their neighbours add.
    pub(in crate::import) fn modernise(&mut self, entities: &[(IVec3, Tag)]) -> Outcome<()> {
        if !is_old(self.palette.version) {
            return Ok(());
        }
        let Self { palette, chunks, allowance, .. } = self;
        for &(cell, data) in entities {
            let Some(chunk) = chunks.get_mut(&chunk_of(cell)) else { continue };
            if let Some(state) = palette.name(chunk.get(cell)).and_then(|old| with_entity(&State::parse(old), data)) {
                chunk.set(cell, palette.add(&state)?);
            }
        }
        let (mut kinds, mut variants) = (vec![Kind::EMPTY], FxHashMap::default());
        let mut places = Vec::from_iter(chunks.keys().copied());
        places.sort_unstable_by_key(IVec3::to_array);
        for place in places {
            kinds.extend(palette.entries().skip(kinds.len() - 1).map(|(_, state)| Kind::of(&State::parse(state))));
            if !chunks[&place].palette().iter().any(|block| kinds[block.index()].depends_on_neighbours()) {
                continue;
            }
            let (mut cells, corner) = (chunks[&place].blocks().map(|block| block.0), Bounds::of_chunk(place).min);
            let outside = |offset| {
                let cell = corner.saturating_add(offset);
                chunks.get(&chunk_of(cell)).map_or(Kind::EMPTY, |chunk| kinds[chunk.get(cell).index()])
            };
            connect(&mut cells, &kinds, outside, |old, change| {
                if let Some(&known) = variants.get(&(old, change)) {
                    return Ok(known);
                }
                let state = change.apply(&State::parse(palette.name(BlockId(old)).unwrap_or_default()));
                Ok(*variants.entry((old, change)).or_insert(palette.add(&state)?.0))
            })?;
            let connected = Chunk::from_blocks(&cells.map(BlockId));
            allowance.spend(connected.packed().len().saturating_sub(chunks[&place].packed().len()))?;
            chunks.insert(place, connected);
        }
        Ok(())
    }
}
