//! What a scan of a save's columns learns. It grows with the save by 36 bytes a column.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::LazyLock;

use glam::{IVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::column::Column;
use super::section::Section;
use crate::builtin;
use crate::geom::Bounds;
use crate::import::biomes::Biomes;
use crate::import::error::{Error, Outcome};
use crate::import::furnishings::LeftOut;
use crate::import::nbt::{self, Entry};
use crate::import::patch::Patch;
use crate::import::state::Palette;
use crate::registry::BlockId;
use crate::world::{Chunk, Tally};

/// Damaged chunks that are reported one by one.
const LISTED_DAMAGE: usize = 20;

static BIOMES: LazyLock<Biomes> = LazyLock::new(Biomes::unregistered);

/// How closely to look.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// Unpacks only the chunks that could widen the bounds, and leaves the counts incomplete.
    Palettes,
    /// Unpacks every chunk for the levels of detail, and leaves the counts incomplete.
    Levels,
    Blocks,
}

pub struct Census {
    pub palette: Palette,
    pub counts: Tally,
    /// Room for the unpacked chunks of a column.
    mixed: Vec<[BlockId; Chunk::VOLUME]>,
    pub bounds: Bounds,
    pub patches: Vec<Patch>,
    /// Those that may hold a block.
    pub columns: Vec<IVec2>,
    pub finished_columns: u64,
    pub left_out: LeftOut,
    /// Whether a column depended on those beside it, which may be in other regions.
    pub has_unconnected: bool,
    pub damaged_columns: FxHashSet<IVec2>,
    /// Columns and whole files.
    pub damaged: u64,
    /// The first few in sorted order, so that the list does not depend on the threads.
    pub damage: BTreeSet<String>,
}

impl Census {
    pub fn new() -> Self {
        let (palette, counts, mixed, patches, columns) = Default::default();
        let (finished_columns, has_unconnected, damaged_columns, damaged, damage) = Default::default();
        Self {
            palette,
            counts,
            mixed,
            bounds: Bounds::EMPTY,
            patches,
            columns,
            finished_columns,
            left_out: LeftOut::default(),
            has_unconnected,
            damaged_columns,
            damaged,
            damage,
        }
    }

    /// At [`Depth::Levels`] it returns the column's chunks, in the ids of the palette and of [`Biomes::unregistered`].
    pub fn add(&mut self, column: Column, kept: Bounds, depth: Depth) -> Outcome<Vec<(i32, Chunk)>> {
        let Column { mut sections, is_finished: true, is_unconnected, left_out, .. } = column else {
            return Ok(Vec::new());
        };
        self.has_unconnected |= is_unconnected;
        // A damaged column counts for nothing, so all of it is unpacked before any of it is added.
        let (mut filled, mut chunks, mut bounds, mut place) = (Vec::new(), Vec::new(), self.bounds, None);
        self.mixed.clear();
        for section in sections.iter().filter(|section| !section.inside(kept).is_empty()) {
            let ids = nbt::add_entries(&mut self.palette, &section.palette)?;
            if ids.iter().all(|&id| id == BlockId::AIR) {
                continue;
            }
            place = Some(section.chunk.xz());
            let may_widen = bounds.union(section.inside(kept)) != bounds;
            let chunk = (may_widen || depth == Depth::Levels).then(|| section.unpack(&ids, kept)).transpose()?;
            if let Some(chunk) = chunk.as_ref().filter(|_| may_widen) {
                bounds = bounds.union(chunk.bounds_at(section.chunk));
            }
            match depth {
                Depth::Palettes => {}
                Depth::Levels => {
                    chunks.extend(chunk.map(|chunk| (section.chunk.y, BIOMES.apply(chunk, section.climates.as_ref()))));
                }
                Depth::Blocks if section.is_filled(kept) => filled.push(ids[0]),
                Depth::Blocks => self.mixed.push(section.blocks(&ids, kept)?),
            }
        }
        self.bounds = bounds;
        self.counts.grow(self.palette.id_count());
        filled.into_iter().for_each(|block| self.counts.add_many(block, Chunk::VOLUME as u64));
        self.mixed.iter().for_each(|blocks| self.counts.add(blocks));
        if depth != Depth::Blocks {
            self.patches.extend(patch_of(&mut sections, kept));
        }
        self.columns.extend(place);
        self.left_out.merge(&left_out);
        self.finished_columns += 1;
        Ok(chunks)
    }

    pub fn note(&mut self, damage: &dyn Display) {
        self.damaged += 1;
        self.list([damage.to_string()]);
    }

    /// Names the file that all the damage so far is in.
    pub fn blame(mut self, file: &Path) -> Self {
        self.damage = self.damage.into_iter().map(|cause| Error::new(file, cause).to_string()).collect();
        self
    }

    fn list(&mut self, damage: impl IntoIterator<Item = String>) {
        self.damage.extend(damage);
        while self.damage.len() > LISTED_DAMAGE {
            self.damage.pop_last();
        }
    }

    /// Returns the id here of each of the other's.
    pub fn merge(&mut self, other: Self) -> Outcome<Vec<BlockId>> {
        let mut ids = vec![BlockId::AIR];
        for (theirs, name) in other.palette.entries() {
            let ours = self.palette.add(name)?;
            self.counts.grow(self.palette.id_count());
            self.counts.add_many(ours, other.counts.count(theirs));
            ids.push(ours);
        }
        self.bounds = self.bounds.union(other.bounds);
        self.patches.extend(other.patches);
        self.columns.extend(other.columns);
        self.left_out.merge(&LeftOut(other.left_out.with_overflow(&other.palette)));
        self.finished_columns += other.finished_columns;
        self.has_unconnected |= other.has_unconnected;
        self.damaged_columns.extend(other.damaged_columns);
        self.damaged += other.damaged;
        self.list(other.damage);
        Ok(ids)
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.damage.iter().map(|damage| format!("skipped {damage}")).collect();
        let unlisted = self.damaged - self.damage.len() as u64;
        warnings.extend((unlisted > 0).then(|| format!("skipped {unlisted} more damaged chunks")));
        warnings
    }
}

/// What can be seen of a column. The packs have given no block its look yet, so names decide.
fn patch_of(sections: &mut [Section], kept: Bounds) -> Option<Patch> {
    let is_visible = |entry: &Entry| {
        let state = entry.state();
        !builtin::is_invisible(state.name) || state.get("waterlogged") == Some("true")
    };
    sections.sort_unstable_by_key(|section| -section.chunk.y);
    let (mut patch, mut rest) = (Patch::EMPTY, sections.iter().filter(|section| !section.inside(kept).is_empty()));
    while patch.blocks < Patch::COUNTED_IN_A_COLUMN
        && let Some(section) = rest.next()
    {
        let ids: Vec<_> = section.palette.iter().map(|entry| BlockId(is_visible(entry).into())).collect();
        // Damage is reported when the world loads the column.
        if let Some(Ok(chunk)) = ids.contains(&BlockId(1)).then(|| section.unpack(&ids, kept)) {
            patch = patch.union(Patch::of_chunk(section.chunk, &chunk));
        }
    }
    // Unpacking the ground below would slow the scan, and tell little.
    if let Some(lowest) = rest.rfind(|section| section.palette.iter().any(is_visible)) {
        patch.bounds = patch.bounds.union(lowest.inside(kept));
    }
    (patch.blocks > 0).then_some(Patch { blocks: patch.blocks.min(Patch::COUNTED_IN_A_COLUMN), ..patch })
}
