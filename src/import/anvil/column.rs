//! The NBT of a chunk column, in all its layouts.

use glam::{IVec2, IVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::climates::{Climates, Named, Numbers};
use super::numbered::{self, Arrays};
use super::section::{Indices, Section};
use crate::import::biomes::Detail;
use crate::import::error::{Outcome, require};
use crate::import::furnishings::LeftOut;
use crate::import::limits;
use crate::import::nbt::{self, Entries, Entry, Nbt, Packed, Text};
use crate::import::state::split_id;
use crate::world::Chunk;

/// From this data version on, indices do not straddle words.
const FIRST_PADDED_VERSION: i32 = 2529;
/// The statuses at which no block is left to generate. The upgrades to 1.13 and 1.18 leave some short of the last.
const FINISHED: [&str; 7] = ["full", "fullchunk", "postprocessed", "heightmaps", "finalized", "spawn", "mobs_spawned"];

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
    status: Option<Text<'a>>,
    #[serde(rename = "Status")]
    older_status: Option<Text<'a>>,
    retrogen: Option<Retrogen<'a>>,
    below_zero_retrogen: Option<Retrogen<'a>>,
    #[serde(rename = "UpgradeData")]
    upgrade: Option<Upgrade<'a>>,
    sections: Option<Vec<StoredSection<'a, S>>>,
    #[serde(rename = "Sections")]
    older_sections: Option<Vec<StoredSection<'a, S>>>,
    #[serde(rename = "Biomes")]
    biomes: Option<C>,
    #[serde(default)]
    entities: Vec<IgnoredAny>,
    #[serde(rename = "Entities", default)]
    older_entities: Vec<IgnoredAny>,
    /// McRegion has no sections.
    #[serde(rename = "Blocks", default)]
    numbers: &'a [u8],
    #[serde(rename = "Data", default)]
    number_data: &'a [u8],
}

/// An upgrade has set the status back, for the game to generate more when a player comes near.
#[derive(Deserialize)]
struct Retrogen<'a> {
    #[serde(borrow)]
    target_status: Option<Text<'a>>,
}

/// Marks a column from before 1.13 that was upgraded, and lists the blocks that have yet to look at their neighbours.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Upgrade<'a> {
    sides: Option<u8>,
    #[serde(borrow)]
    indices: Option<Entries<'a, IgnoredAny>>,
}

#[derive(Deserialize)]
struct StoredSection<'a, S> {
    #[serde(rename = "Y", default)]
    y: i16,
    #[serde(borrow)]
    block_states: Option<States<'a>>,
    biomes: Option<S>,
    /// All that the upgrade to 26.4 leaves, until the game loads the column.
    noise_biomes: Option<S>,
    #[serde(rename = "Palette", default)]
    palette: Vec<Entry<'a>>,
    #[serde(rename = "BlockStates", default)]
    data: &'a [u8],
    #[serde(rename = "Blocks", default)]
    numbers: &'a [u8],
    #[serde(rename = "Data", default)]
    number_data: &'a [u8],
    #[serde(rename = "Add", default)]
    upper_numbers: &'a [u8],
}

#[derive(Deserialize)]
struct States<'a> {
    #[serde(borrow, default)]
    palette: Vec<Entry<'a>>,
    #[serde(default)]
    data: &'a [u8],
}

#[derive(Default)]
pub struct Column<'a> {
    pub sections: Vec<Section<'a>>,
    /// False if it is still being generated, or holds no terrain, as in the `entities` and `poi` folders.
    pub is_finished: bool,
    /// Whether its blocks lack the properties that their neighbours imply.
    pub is_unconnected: bool,
    pub version: Option<i32>,
    /// Whether its own NBT lists any.
    pub has_entities: bool,
    pub left_out: LeftOut,
}

impl<'a, C: Deserialize<'a>, S: Deserialize<'a>> Stored<'a, C, S> {
    fn parse(bytes: &'a [u8]) -> Outcome<Self> {
        let mut root: Self = Nbt::check(bytes, limits::COLUMN_VALUES)?.parse()?;
        Ok(match root.level.take().filter(|_| root.sections.is_none()) {
            Some(level) => Self { version: root.version, ..*level },
            None => root,
        })
    }

    fn is_finished(&self) -> bool {
        let is_final = |status: &Text| FINISHED.contains(&split_id(&status.0).1);
        let mut targets =
            [&self.retrogen, &self.below_zero_retrogen].into_iter().flatten().flat_map(|it| &it.target_status);
        let status = self.status.as_ref().or(self.older_status.as_ref());
        let has_blocks =
            self.x.is_some() || self.older_sections.iter().any(|list| !list.is_empty()) || !self.numbers.is_empty();
        status.map_or(has_blocks, is_final) || targets.any(is_final) || self.upgrade.is_some()
    }
}

/// Where a column says that it is.
pub fn position(bytes: &[u8]) -> Option<IVec2> {
    let stored = Stored::<IgnoredAny, IgnoredAny>::parse(bytes).ok()?;
    Some(IVec2::new(stored.x?, stored.z?))
}

impl<'a> Column<'a> {
    pub fn parse(bytes: &'a [u8], at: IVec2, detail: Detail) -> Outcome<Self> {
        match detail {
            Detail::BlocksAndBiomes => Self::new(Stored::<Numbers, Named>::parse(bytes)?, bytes, at),
            Detail::Blocks => Self::new(Stored::<IgnoredAny, IgnoredAny>::parse(bytes)?, bytes, at),
        }
    }

    fn new<C, S>(stored: Stored<'a, C, S>, bytes: &[u8], at: IVec2) -> Outcome<Self>
    where
        C: Climates + Deserialize<'a>,
        S: Climates + Deserialize<'a>,
    {
        if !stored.is_finished() {
            return Ok(Self::default());
        }
        let has_entities = !stored.entities.is_empty() || !stored.older_entities.is_empty();
        let Stored { version, biomes: of_column, numbers, number_data, upgrade, .. } = stored;
        let stored = stored.sections.or(stored.older_sections).unwrap_or_default();
        let most = stored.len().max(numbers.len() / Chunk::VOLUME);
        require!(most <= limits::SECTIONS, "it has more than {} sections", limits::SECTIONS);
        let mut sections = Vec::with_capacity(most);
        sections.extend(Arrays { blocks: numbers, data: number_data, upper: &[] }.column(at));
        let mut is_numbered = !sections.is_empty();
        // A column's biomes start at y = 0, unless a data pack has made the world deeper.
        let filled = stored.iter().filter(|section| !section.palette.is_empty());
        let bottom = filled.fold(0, |bottom, section| section.y.min(bottom));
        for StoredSection {
            y,
            block_states,
            biomes,
            noise_biomes,
            palette,
            data,
            numbers,
            number_data,
            upper_numbers,
        } in stored
        {
            let (chunk, height) = (IVec3::new(at.x, y.into(), at.y), y.abs_diff(bottom).into());
            let section = match block_states.unwrap_or(States { palette, data }) {
                states if states.palette.is_empty() => {
                    let section = Arrays { blocks: numbers, data: number_data, upper: upper_numbers }.section(chunk);
                    section.inspect(|_| is_numbered = true)
                }
                states => Some(states.section(chunk, version)?),
            };
            let climates = || {
                let own = [biomes, noise_biomes].iter().flatten().find_map(|biomes| biomes.grid(height));
                own.or_else(|| of_column.as_ref()?.grid(height))
            };
            sections.extend(section.map(|section| Section { climates: climates(), ..section }));
        }
        if is_numbered {
            numbered::apply_entities(&mut sections, bytes);
        }
        let is_due = |it: Upgrade| it.sides.unwrap_or(0) != 0 || it.indices.is_some_and(|listed| !listed.0.is_empty());
        let is_unconnected = is_numbered || upgrade.is_some_and(is_due);
        Ok(Self { sections, is_finished: true, is_unconnected, version, has_entities, left_out: LeftOut::default() })
    }
}

impl<'a> States<'a> {
    fn section(self, chunk: IVec3, version: Option<i32>) -> Outcome<Section<'a>> {
        let Self { mut palette, data } = self;
        require!(palette.len() <= limits::STATES, "a palette has more than {} entries", limits::STATES);
        nbt::disambiguate(&mut palette, version);
        let (bits, padded) = (nbt::index_bits(palette.len()).max(4), version >= Some(FIRST_PADDED_VERSION));
        let indices = match palette.len() {
            1 => Indices::Filled,
            _ => Indices::Packed(Packed::by_length(data, Chunk::VOLUME, bits, padded)?),
        };
        Ok(Section { chunk, palette, climates: None, indices })
    }
}
