//! The .nbt files that structure blocks save.
//!
//! As in the game, the declared size limits nothing, a missing number is 0, and a state that the palette lacks is air.

use glam::{I64Vec3, IVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::import::error::Outcome;
use crate::import::furnishings::takes_data;
use crate::import::legacy;
use crate::import::nbt::{self, Entry, Nbt};
use crate::import::structure::Structure;
use crate::import::tag::Tag;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    #[serde(borrow)]
    palette: Option<Vec<Entry<'a>>>,
    /// Alternatives, such as the woods of a shipwreck.
    #[serde(default)]
    palettes: Vec<Vec<Entry<'a>>>,
    blocks: Vec<Placed>,
    entities: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Placed {
    pos: Vec<i32>,
    state: i32,
    nbt: Option<IgnoredAny>,
}

impl Placed {
    fn position(&self) -> IVec3 {
        std::array::from_fn(|axis| self.pos.get(axis).copied().unwrap_or(0)).into()
    }
}

pub fn read(nbt: Nbt, structure: &mut Structure) -> Outcome<()> {
    let file: File = nbt.parse()?;
    let entries = file.palettes.first().or(file.palette.as_ref()).ok_or("it has no palette")?;
    structure.palette.version = file.data_version.or_else(|| legacy::version_of(entries));
    let is_old = legacy::is_old(structure.palette.version);
    let ids = nbt::add_entries(&mut structure.palette, entries)?;
    let place = |block: &Placed| {
        let cell = structure.place(block.position().into(), I64Vec3::ONE)?.min;
        Ok((cell, ids.get(block.state as usize).copied().unwrap_or_default()))
    };
    structure.scatter(file.blocks.iter().map(place).collect::<Outcome<Vec<_>>>()?.into_iter())?;

    // The list of blocks is most of the file, so it is walked again only as far as one has data that shows.
    let has_data = |block: &Placed| {
        block.nbt.is_some()
            && entries.get(block.state as usize).is_some_and(|entry| is_old || takes_data(entry.state().name))
    };
    let (root, wanted) =
        (Tag::root(nbt.bytes), &file.blocks[..file.blocks.iter().rposition(has_data).map_or(0, |last| last + 1)]);
    let [blocks, entities] = [("blocks", !wanted.is_empty()), ("entities", file.entities.is_some())]
        .map(|(key, is_wanted)| if is_wanted { root.get(key) } else { Tag::default() });
    let with_data = wanted.iter().zip(blocks.items()).filter(|(block, _)| has_data(block));
    let entities = entities.items().filter_map(|entry| {
        let [position, data] = entry.fields(["pos", "nbt"]);
        Some((position.point()?, data.get("id"), data))
    });
    structure.furnish(with_data.map(|(block, tag)| (block.position().as_dvec3(), tag.get("nbt"))), entities)
}
