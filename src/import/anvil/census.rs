//! What a scan of a save's columns learns. Its size does not depend on the save's.

use std::collections::BTreeSet;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::column::{Column, Section};
use crate::geom::Bounds;
use crate::import::error::{Error, Outcome};
use crate::import::nbt;
use crate::import::state::Palette;
use crate::registry::BlockId;
use crate::world::Chunk;

/// Damaged chunks that are reported one by one.
const LISTED_DAMAGE: usize = 20;

/// How closely to look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Unpacks only the chunks that could widen the bounds, and leaves the counts incomplete.
    Palettes,
    Blocks,
}

pub struct Census {
    pub palette: Palette,
    /// By id.
    pub counts: Vec<u64>,
    pub bounds: Bounds,
    pub finished_columns: u64,
    pub old_columns: u64,
    pub damaged_columns: FxHashSet<IVec2>,
    /// Columns and whole files.
    damaged: u64,
    /// The first few in sorted order, so that the list does not depend on the threads.
    pub damage: BTreeSet<String>,
}

impl Census {
    pub fn new() -> Self {
        let (palette, counts, finished_columns, old_columns, damaged_columns, damaged, damage) = Default::default();
        Self { palette, counts, bounds: Bounds::EMPTY, finished_columns, old_columns, damaged_columns, damaged, damage }
    }

    pub fn add(&mut self, column: Column, kept: Bounds, depth: Depth) -> Outcome<()> {
        let Column::Finished(sections) = column else {
            self.old_columns += u64::from(matches!(column, Column::Old));
            return Ok(());
        };
        // A damaged column counts for nothing, so all of it is unpacked before any of it is added.
        let mut chunks = Vec::new();
        for section in sections.iter().filter(|section| !section.inside(kept).is_empty()) {
            let ids = nbt::add_entries(&mut self.palette, &section.palette)?;
            if depth == Depth::Blocks || self.could_widen(section, kept) {
                chunks.push((section, section.unpack(&ids, kept)?));
            }
        }
        self.counts.resize(self.palette.id_count(), 0);
        for (section, chunk) in chunks.iter().filter(|(_, chunk)| !chunk.is_air()) {
            if self.could_widen(section, kept) {
                let (local, corner) = (chunk.bounds(), Bounds::of_chunk(section.chunk).min);
                self.bounds = self.bounds.union(Bounds { min: corner + local.min, max: corner + local.max });
            }
            match (depth, chunk.palette()) {
                (Depth::Palettes, _) => {}
                (Depth::Blocks, [only]) => self.counts[only.index()] += Chunk::VOLUME as u64,
                (Depth::Blocks, _) => chunk.blocks().iter().for_each(|block| self.counts[block.index()] += 1),
            }
        }
        self.finished_columns += 1;
        Ok(())
    }

    fn could_widen(&self, section: &Section, kept: Bounds) -> bool {
        self.bounds.union(section.inside(kept)) != self.bounds
    }

    pub fn note(&mut self, damage: &Error) {
        self.damaged += 1;
        self.list([damage.to_string()]);
    }

    fn list(&mut self, damage: impl IntoIterator<Item = String>) {
        self.damage.extend(damage);
        while self.damage.len() > LISTED_DAMAGE {
            self.damage.pop_last();
        }
    }

    pub fn count(&self, block: BlockId) -> u64 {
        self.counts.get(block.index()).copied().unwrap_or(0)
    }

    pub fn merge(mut self, other: Self) -> Outcome<Self> {
        for (theirs, name) in other.palette.entries() {
            let ours = self.palette.add(name)?;
            self.counts.resize(self.palette.id_count(), 0);
            self.counts[ours.index()] += other.count(theirs);
        }
        self.bounds = self.bounds.union(other.bounds);
        self.finished_columns += other.finished_columns;
        self.old_columns += other.old_columns;
        self.damaged_columns.extend(other.damaged_columns);
        self.damaged += other.damaged;
        self.list(other.damage);
        Ok(self)
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.damage.iter().map(|damage| format!("skipped {damage}")).collect();
        let unlisted = self.damaged - self.damage.len() as u64;
        warnings.extend((unlisted > 0).then(|| format!("skipped {unlisted} more damaged chunks")));
        warnings
            .extend((self.old_columns > 0).then(|| format!("skipped {} chunks: {}", self.old_columns, nbt::TOO_OLD)));
        warnings
    }
}
