//! Columns from before Minecraft 1.13: Anvil's sections of numbers, and McRegion's one array.

use glam::{IVec2, IVec3};

use super::section::{Indices, Section};
use crate::geom::{CHUNK_SIDE, chunk_of};
use crate::import::legacy::{self, nibble};
use crate::import::nbt::Entry;
use crate::import::tag::Tag;
use crate::registry::BlockId;
use crate::world::Chunk;

const SIDE: usize = CHUNK_SIDE as usize;

/// The arrays of a section or of a McRegion column.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub blocks: &'a [u8],
    pub data: &'a [u8],
    /// The upper four bits of the numbers.
    pub upper: &'a [u8],
}

impl Arrays<'_> {
    /// `None` unless they fill a chunk.
    pub fn section<'a>(self, chunk: IVec3) -> Option<Section<'a>> {
        (self.blocks.len() >= Chunk::VOLUME).then(|| self.gather(chunk, |cell| cell))
    }

    /// McRegion has y vary fastest, then z, then x.
    pub fn column<'a>(self, at: IVec2) -> impl Iterator<Item = Section<'a>> {
        let height = self.blocks.len() / (SIDE * SIDE);
        (0..height / SIDE).map(move |level| {
            self.gather(IVec3::new(at.x, level as i32, at.y), |index| {
                let cell = Chunk::cell(index).as_usizevec3();
                (cell.x * SIDE + cell.z) * height + level * SIDE + cell.y
            })
        })
    }

    fn gather<'a>(self, chunk: IVec3, place: impl Fn(usize) -> usize) -> Section<'a> {
        let code = |at| BlockId(nibble(self.upper, at) << 12 | u16::from(self.blocks[at]) << 4 | nibble(self.data, at));
        let codes = Chunk::from_blocks(&std::array::from_fn(|index| code(place(index))));
        let palette = codes.palette().iter().map(|code| Entry::from(legacy::numbered(code.0))).collect();
        let mut indices = Box::new([0; Chunk::VOLUME]);
        codes.unpack(&Vec::from_iter(0..codes.palette().len() as u16), &mut indices);
        Section { chunk, palette, climates: None, indices: Indices::Unpacked(indices) }
    }
}

/// Gives beds, banners, skulls and flower pots the look that a column's block entities hold.
pub fn apply_entities(sections: &mut [Section], column: &[u8]) {
    if !sections.iter().flat_map(|section| &section.palette).any(|entry| legacy::has_look_in_entity(entry.state().name))
    {
        return;
    }
    for data in Tag::root(column).get("Level").get("TileEntities").items() {
        let Some(cell) = data.point().map(|cell| cell.as_ivec3()) else { continue };
        if let Some(section) = sections.iter_mut().find(|section| section.chunk.y == chunk_of(cell).y) {
            section.rename(Chunk::index(cell), |state| legacy::with_entity(state, data));
        }
    }
    sections.iter_mut().for_each(Section::drop_unused);
}
