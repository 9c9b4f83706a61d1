//! A chunk of a column: a palette of states, and an index into it for each cell.

use glam::IVec3;

use crate::geom::Bounds;
use crate::import::biomes::Grid;
use crate::import::error::{Outcome, require};
use crate::import::nbt::{self, Entry, Packed};
use crate::import::state::State;
use crate::registry::BlockId;
use crate::world::Chunk;

pub struct Section<'a> {
    pub chunk: IVec3,
    pub palette: Vec<Entry<'a>>,
    pub climates: Option<Grid>,
    pub indices: Indices<'a>,
}

pub enum Indices<'a> {
    /// The palette's one entry is in every cell.
    Filled,
    Packed(Packed<'a>),
    /// Of a section that was converted or changed. None is past the palette.
    Unpacked(Box<[u16; Chunk::VOLUME]>),
}

impl Section<'_> {
    /// The part of the chunk that is inside a box of blocks.
    pub fn inside(&self, kept: Bounds) -> Bounds {
        Bounds::of_chunk(self.chunk).intersection(kept)
    }

    /// The blocks, given the id of each palette entry. Those outside the box are air.
    pub fn unpack(&self, ids: &[BlockId], kept: Bounds) -> Outcome<Chunk> {
        match &self.indices {
            _ if self.inside(kept) != Bounds::of_chunk(self.chunk) => Ok(Chunk::from_blocks(&self.blocks(ids, kept)?)),
            Indices::Filled => Ok(Chunk::filled(ids[0])),
            Indices::Packed(indices) => indices.chunk(ids),
            Indices::Unpacked(indices) => Ok(Chunk::from_indices(ids, indices).ok_or(nbt::GAP)?),
        }
    }

    /// Whether the palette's one entry is in every cell, and all are inside a box.
    pub fn is_filled(&self, kept: Bounds) -> bool {
        matches!(self.indices, Indices::Filled) && self.inside(kept) == Bounds::of_chunk(self.chunk)
    }

    /// As [`Self::unpack`], for each cell.
    pub fn blocks(&self, ids: &[BlockId], kept: Bounds) -> Outcome<[BlockId; Chunk::VOLUME]> {
        let mut blocks = [ids[0]; Chunk::VOLUME];
        match &self.indices {
            Indices::Filled => {}
            Indices::Packed(indices) => indices.unpack(0, ids, &mut blocks)?,
            Indices::Unpacked(indices) => blocks = indices.map(|index| ids[usize::from(index)]),
        }
        let outside = Bounds::of_chunk(self.chunk).without(kept).flat_map(Bounds::cells);
        outside.for_each(|cell| blocks[Chunk::index(cell)] = BlockId::AIR);
        Ok(blocks)
    }

    /// Each cell's index into the palette.
    pub fn cells(&self) -> Outcome<Box<[u16; Chunk::VOLUME]>> {
        if let Indices::Unpacked(indices) = &self.indices {
            return Ok(indices.clone());
        }
        let own = Vec::from_iter((0..self.palette.len() as u16).map(BlockId));
        Ok(self.blocks(&own, Bounds::ALL)?.map(|index| index.0).into())
    }

    /// Adds a state to the palette, and gives its index.
    pub fn push(&mut self, state: String) -> Outcome<u16> {
        require!(self.palette.len() < usize::from(u16::MAX), "a palette has too many entries");
        self.palette.push(Entry::from(std::borrow::Cow::from(state)));
        Ok(self.palette.len() as u16 - 1)
    }

    /// Gives one cell the state that a function makes of its own, if any. A damaged section is left as it is.
    pub fn rename(&mut self, cell: usize, rename: impl FnOnce(&State) -> Option<String>) {
        if !matches!(self.indices, Indices::Unpacked(_))
            && let Ok(cells) = self.cells()
        {
            self.indices = Indices::Unpacked(cells);
        }
        let Indices::Unpacked(cells) = &self.indices else { return };
        let renamed = rename(&self.palette[usize::from(cells[cell])].state()).map(|state| self.push(state));
        if let (Some(Ok(index)), Indices::Unpacked(cells)) = (renamed, &mut self.indices) {
            cells[cell] = index;
        }
    }

    /// Forgets the states that changes have left without a cell, so that no look is made for them.
    pub fn drop_unused(&mut self) {
        let Indices::Unpacked(cells) = &mut self.indices else { return };
        let mut is_used = vec![false; self.palette.len()];
        cells.iter().for_each(|&index| is_used[usize::from(index)] = true);
        if is_used.contains(&false) {
            let before = |count: &mut u16, &is_used: &bool| Some(std::mem::replace(count, *count + u16::from(is_used)));
            let (places, mut is_used) = (Vec::from_iter(is_used.iter().scan(0, before)), is_used.into_iter());
            cells.iter_mut().for_each(|index| *index = places[usize::from(*index)]);
            self.palette.retain(|_| is_used.next() == Some(true));
        }
    }
}
