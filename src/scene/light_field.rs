//! The world's light in the chunks that bodies and billboards are in, as one buffer of words.
//!
//! It starts with four words, of which the first is one less than the size of a hash table. The table follows, with
//! linear probing: a chunk's position, and its entry or zero. An entry is the chunk's one light if all its open cells
//! agree, as most do. Otherwise it is the word at which its cells start, 16 bits each.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::wanted::Wanted;
use super::workers::Workers;
use crate::geom::{Bounds, CHUNK_SIDE};
use crate::layout::field::*;
use crate::light::{Heights, Light, Volume, columns_around, neighbourhood};
use crate::world::{Bookmark, Change, World};

const CELLS: usize = FIELD_SIDE.pow(3) as usize;
const SLOT_WORDS: u32 = CELLS as u32 / 2;
/// A chunk that nothing has been in for so many frames is forgotten.
const IDLE_FRAMES: u64 = 256;
/// Fewer chunks than this are lit sooner than other threads could be got to help.
const PARALLEL_FROM: usize = 64;

struct Lit {
    /// The light of all its open cells, or else about their mean.
    even: u16,
    cells: Option<Box<[u16; CELLS]>>,
    /// Where those are, unless the budget has no room for them.
    slot: Option<u32>,
    is_written: bool,
    last_used: u64,
}

/// What the buffer holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FieldSize {
    /// A power of two.
    table: u32,
    slots: u32,
}

impl FieldSize {
    fn word_of(self, slot: u32) -> u32 {
        4 * (1 + self.table) + slot * SLOT_WORDS
    }

    pub fn bytes(self) -> u64 {
        4 * u64::from(self.word_of(self.slots))
    }
}

#[derive(Default)]
pub struct LightField {
    pub wanted: Wanted,
    /// `None` while nothing needs light. Whenever it changes, all is written anew.
    pub size: Option<FieldSize>,
    chunks: FxHashMap<IVec3, Lit>,
    columns: Columns,
    /// How far it has followed the world, and the world's ceiling then.
    followed: Option<(Bookmark, i32)>,
    frame: u64,
    has_changed: bool,
    volume: Box<Volume>,
}

impl LightField {
    /// Brings the light of the wanted chunks up to date, in at most so many bytes.
    pub fn update(&mut self, world: &World, most_bytes: u64, workers: &Workers) {
        self.frame += 1;
        if self.chunks.is_empty() && self.wanted.chunks.is_empty() {
            return (self.size, self.followed, self.columns) = Default::default();
        }
        let (frame, before) = (self.frame, self.chunks.len());
        self.catch_up(world);
        self.wanted.chunks.retain(|at| self.chunks.get_mut(at).map(|lit| lit.last_used = frame).is_none());
        if frame.is_multiple_of(IDLE_FRAMES) {
            self.chunks.retain(|_, lit| lit.last_used + IDLE_FRAMES > frame);
            self.columns = Columns::default();
        }
        self.has_changed |= self.chunks.len() != before || !self.wanted.chunks.is_empty();

        self.wanted.chunks.sort_unstable_by_key(IVec3::to_array);
        self.wanted.chunks.dedup();
        let missing: Vec<_> = self.wanted.chunks.drain(..).map(|at| (at, self.columns.around(world, at))).collect();
        let light = |volume: &mut Box<Volume>, (at, heights)| (at, Lit::of(world, at, &heights, volume, frame));
        if missing.len() < PARALLEL_FROM {
            self.chunks.extend(missing.into_iter().map(|chunk| light(&mut self.volume, chunk)));
        } else {
            let lit: Vec<_> = workers.install(|| missing.into_par_iter().map_init(Box::default, light).collect());
            self.chunks.extend(lit);
        }
        if self.has_changed || self.size.is_some_and(|size| size.bytes() > most_bytes) {
            self.place(most_bytes);
        }
    }

    /// Forgets the chunks that the world's changes may have relit.
    fn catch_up(&mut self, world: &World) {
        let followed = self.followed.replace((world.journal().end(), world.ceiling()));
        let bookmark = followed.filter(|&(_, ceiling)| ceiling == world.ceiling()).map(|(bookmark, _)| bookmark);
        let Some(changes) = bookmark.as_ref().and_then(|bookmark| world.journal().since(bookmark)) else {
            return (self.chunks, self.columns) = Default::default();
        };
        // Light goes at most one chunk aside or up, but a shadow falls all the way.
        let mut tops = FxHashMap::<IVec2, i32>::default();
        for Change::Edited(at) | Change::Arrived(at) in changes {
            self.columns.touch(at);
            for column in columns_around(at) {
                tops.entry(column).and_modify(|top| *top = at.y.max(*top)).or_insert(at.y);
            }
        }
        if !tops.is_empty() {
            self.chunks.retain(|at, _| tops.get(&at.xz()).is_none_or(|&top| at.y > top + 1));
        }
    }

    /// Sizes the buffer, and gives slots to the chunks that lack one, the nearest first.
    fn place(&mut self, most_bytes: u64) {
        self.has_changed = true;
        let mut needed = self.needs();
        if needed.bytes() > most_bytes {
            self.chunks.retain(|_, lit| lit.last_used == self.frame);
            needed = self.needs();
        }
        let most_slots =
            most_bytes.saturating_sub(FieldSize { slots: 0, ..needed }.bytes()) / u64::from(4 * SLOT_WORDS);
        let ample = FieldSize { slots: u64::from(needed.slots / 2 * 3 + 16).min(most_slots) as u32, ..needed };
        let suits = |size: &FieldSize| {
            let bytes = size.bytes();
            size.table >= needed.table
                && size.slots >= needed.slots.min(ample.slots)
                && bytes <= (4 * ample.bytes()).min(most_bytes.max(ample.bytes()))
        };
        let size = self.size.filter(suits).unwrap_or(ample);
        if self.size.replace(size) != Some(size) {
            self.chunks.values_mut().for_each(|lit| lit.slot = None);
        }
        let mut is_free = vec![true; size.slots as usize];
        self.chunks.values().filter_map(|lit| lit.slot).for_each(|slot| is_free[slot as usize] = false);
        let mut needy =
            Vec::from_iter(self.chunks.iter_mut().filter(|(_, lit)| lit.cells.is_some() && lit.slot.is_none()));
        needy.sort_unstable_by_key(|(at, _)| (at.chebyshev_distance(self.wanted.origin), at.to_array()));
        for ((_, lit), slot) in needy.into_iter().zip((0..size.slots).filter(|&slot| is_free[slot as usize])) {
            (lit.slot, lit.is_written) = (Some(slot), false);
        }
    }

    fn needs(&self) -> FieldSize {
        let slots = self.chunks.values().filter(|lit| lit.cells.is_some()).count() as u32;
        FieldSize { table: (2 * self.chunks.len() as u32).next_power_of_two().max(256), slots }
    }

    /// Hands `write` each offset in the buffer whose bytes changed, with the bytes.
    pub fn flush<E>(&mut self, mut write: impl FnMut(u64, &[u8]) -> Result<(), E>) -> Result<(), E> {
        let Some(size) = self.size.filter(|_| std::mem::take(&mut self.has_changed)) else { return Ok(()) };
        let mut rows = vec![[0; 4]; 1 + size.table as usize];
        let (head, table) = rows.split_first_mut().expect("there is one more row");
        head[0] = size.table - 1;
        for (at, lit) in &mut self.chunks {
            let [x, y, z] = at.as_uvec3().to_array();
            let mixed = [(x, FIELD_HASH_X), (y, FIELD_HASH_Y), (z, FIELD_HASH_Z)];
            let hash = mixed.into_iter().fold(0u32, |sum, (value, by)| sum.wrapping_add(value.wrapping_mul(by))) >> 8;
            let place = (hash..).map(|place| (place % size.table) as usize).find(|&place| table[place][3] == 0);
            let entry = lit.slot.map_or(FIELD_IS_EVEN | u32::from(lit.even), |slot| size.word_of(slot));
            table[place.expect("the table is half empty")] = [x, y, z, entry];
            if let Some(cells) = lit.cells.as_deref().filter(|_| lit.slot.is_some() && !lit.is_written) {
                write(4 * u64::from(entry), bytemuck::cast_slice(cells))?;
                lit.is_written = true;
            }
        }
        write(0, bytemuck::cast_slice(&rows))
    }
}

impl Lit {
    fn of(world: &World, at: IVec3, heights: &[Arc<Heights>; 9], volume: &mut Volume, frame: u64) -> Self {
        let even = |even| Self { even, cells: None, slot: None, is_written: false, last_used: frame };
        let (chunks, looks) = (neighbourhood(world, at), world.registry().looks());
        let is_under_the_sky = |column: &Arc<Heights>| i64::from(column.highest) < i64::from(at.y) * 16 - 1;
        if heights.iter().all(is_under_the_sky)
            && chunks.iter().flatten().all(|near| near.optics(looks).glowing.is_empty())
        {
            return even(pack(Light::OPEN_SKY));
        }
        volume.compute(looks, at, 1, &chunks, heights);
        let mut cells: Box<[u16; CELLS]> = bytemuck::zeroed_box();
        for (packed, cell) in cells.iter_mut().zip(Bounds::new([-1; 3], [CHUNK_SIDE; 3]).cells()) {
            *packed = volume.levels(cell).map_or(FIELD_SOLID as u16, pack);
        }
        let open = || cells.iter().copied().filter(|&cell| cell != FIELD_SOLID as u16);
        let first = open().next().unwrap_or(0);
        if open().all(|cell| cell == first) {
            return even(first);
        }
        let count = open().count() as u32;
        let mean = |shift: u32| (open().map(|cell| u32::from(cell >> shift & 15)).sum::<u32>() / count) << shift;
        let mean = [0, 4, 8, 12].map(mean).iter().sum::<u32>() as u16;
        Self { cells: Some(cells), ..even(mean) }
    }
}

fn pack(Light { sky, lamps: [r, g, b] }: Light) -> u16 {
    let packed = u16::from_le_bytes([r | g << 4, b | sky << 4]);
    // One light has the bits that mark a solid cell, and gets the least red instead.
    packed | u16::from(packed == FIELD_SOLID as u16)
}
