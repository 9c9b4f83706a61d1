//! The NBT of a chunk column, in the layouts from Minecraft 1.13 on.

use fastnbt::IntArray;
use glam::{IVec2, IVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::climates::{Climates, Named};
use crate::geom::Bounds;
use crate::import::biomes::{Detail, Grid};
use crate::import::error::{Outcome, require};
use crate::import::limits;
use crate::import::nbt::{self, Entry, Nbt, Packed, Text};
use crate::import::state::split_id;
use crate::registry::BlockId;
use crate::world::Chunk;

/// From this data version on, indices do not straddle words.
const FIRST_PADDED_VERSION: i32 = 2529;

/// `C` and `S` read the biomes of the whole column and of a section.
#[derive(Deserialize)]
struct Stored<'a, C, S> {
    #[serde(rename = "DataVersion")]
    version: Option<i32>,
    /// Holds all the rest before 1.18.
    #[serde(rename = "Level", borrow)]
    level: Option<Box<Stored<'a, C, S>>>,
    #[serde(rename = "xPos")]
    x: Option<i32>,
    #[serde(rename = "zPos")]
    z: Option<i32>,
    #[serde(alias = "Status")]
    status: Option<Text<'a>>,
    #[serde(alias = "Sections", default = "Vec::new")]
    sections: Vec<StoredSection<'a, S>>,
    #[serde(rename = "Biomes")]
    biomes: Option<C>,
}

#[derive(Deserialize)]
struct StoredSection<'a, S> {
    #[serde(rename = "Y")]
    y: i16,
    #[serde(borrow)]
    block_states: Option<States<'a>>,
    biomes: Option<S>,
    #[serde(rename = "Palette", default)]
    palette: Vec<Entry<'a>>,
    #[serde(rename = "BlockStates", default)]
    data: &'a [u8],
}

#[derive(Deserialize)]
struct States<'a> {
    #[serde(borrow)]
    palette: Vec<Entry<'a>>,
    #[serde(default)]
    data: &'a [u8],
}

/// A chunk of a column, still packed.
pub struct Section<'a> {
    pub chunk: IVec3,
    pub palette: Vec<Entry<'a>>,
    pub climates: Option<Grid>,
    /// `None` if the palette's one entry fills it.
    indices: Option<Packed<'a>>,
}

pub enum Column<'a> {
    Finished(Vec<Section<'a>>),
    /// Still being generated, or holding no terrain, as in the `entities` and `poi` folders.
    Unfinished,
    /// From before Minecraft 1.13.
    Old,
}

impl<'a, C: Deserialize<'a>, S: Deserialize<'a>> Stored<'a, C, S> {
    fn parse(bytes: &'a [u8]) -> Outcome<Self> {
        let mut root: Self = Nbt::check(bytes, limits::COLUMN_VALUES)?.parse()?;
        Ok(match root.level.take() {
            Some(level) => Self { version: root.version, ..*level },
            None => root,
        })
    }
}

/// Where a column says that it is.
pub fn position(bytes: &[u8]) -> Option<IVec2> {
    let stored = Stored::<IgnoredAny, IgnoredAny>::parse(bytes).ok()?;
    Some(IVec2::new(stored.x?, stored.z?))
}

impl<'a> Column<'a> {
    pub fn parse(bytes: &'a [u8], at: IVec2, detail: Detail) -> Outcome<Self> {
        // Biomes in a form that is not known must not cost the blocks.
        match (detail == Detail::BlocksAndBiomes).then(|| Stored::<IntArray, Named>::parse(bytes)) {
            Some(Ok(stored)) => Self::new(stored, at),
            _ => Self::new(Stored::<IgnoredAny, IgnoredAny>::parse(bytes)?, at),
        }
    }

    fn new(stored: Stored<'a, impl Climates, impl Climates>, at: IVec2) -> Outcome<Self> {
        let Stored { version, status, sections, x, biomes: of_column, .. } = stored;
        let version = version.unwrap_or(0);
        if nbt::check_version(Some(version)).is_err() {
            return Ok(Self::Old);
        }
        let is_final = |status: Text| matches!(split_id(&status.0).1, "full" | "fullchunk" | "postprocessed");
        if !status.map_or(x.is_some(), is_final) {
            return Ok(Self::Unfinished);
        }
        require!(sections.len() <= limits::SECTIONS, "it has more than {} sections", limits::SECTIONS);
        let mut kept = Vec::with_capacity(sections.len());
        // A column's biomes start at y = 0, unless a data pack has made the world deeper.
        let filled = sections.iter().filter(|section| !section.palette.is_empty());
        let bottom = filled.fold(0, |bottom, section| section.y.min(bottom));
        for StoredSection { y, block_states, biomes, palette, data } in sections {
            let States { palette, data } = block_states.unwrap_or(States { palette, data });
            require!(palette.len() <= limits::STATES, "a palette has more than {} entries", limits::STATES);
            let bits = nbt::index_bits(palette.len()).max(4);
            let indices = match palette.len() {
                0 => continue,
                1 => None,
                _ => Some(Packed::new(data, Chunk::VOLUME, bits, version >= FIRST_PADDED_VERSION)?),
            };
            let height = y.abs_diff(bottom).into();
            let climates = biomes.map_or_else(|| of_column.as_ref()?.grid(height), |biomes| biomes.grid(height));
            kept.push(Section { chunk: IVec3::new(at.x, y.into(), at.y), palette, climates, indices });
        }
        Ok(Self::Finished(kept))
    }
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
            Some(indices) => indices.chunk(ids),
            None => Ok(Chunk::filled(ids[0])),
        }
    }

    /// Whether the palette's one entry is in every cell, and all are inside a box.
    pub fn is_filled(&self, kept: Bounds) -> bool {
        self.indices.is_none() && self.inside(kept) == Bounds::of_chunk(self.chunk)
    }

    /// As [`Self::unpack`], for each cell.
    pub fn blocks(&self, ids: &[BlockId], kept: Bounds) -> Outcome<[BlockId; Chunk::VOLUME]> {
        let mut blocks = [ids[0]; Chunk::VOLUME];
        self.indices.iter().try_for_each(|indices| indices.unpack(0, ids, &mut blocks))?;
        let outside = Bounds::of_chunk(self.chunk).without(kept).flat_map(Bounds::cells);
        outside.for_each(|cell| blocks[Chunk::index(cell)] = BlockId::AIR);
        Ok(blocks)
    }
}
