//! The .nbt files that structure blocks save.

use glam::{I64Vec3, IVec3};
use serde::Deserialize;

use crate::import::error::{Outcome, require};
use crate::import::nbt::{self, Entry, Nbt};
use crate::import::structure::Structure;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    size: Vec<i32>,
    #[serde(borrow)]
    palette: Option<Vec<Entry<'a>>>,
    /// Alternatives, such as the woods of a shipwreck.
    #[serde(default)]
    palettes: Vec<Vec<Entry<'a>>>,
    blocks: Vec<Placed>,
}

#[derive(Deserialize)]
struct Placed {
    pos: Vec<i32>,
    state: u32,
}

fn point(list: &[i32]) -> Outcome<IVec3> {
    Ok(IVec3::from_array(list.try_into().map_err(|_| format!("a position has {} coordinates", list.len()))?))
}

pub fn read(nbt: Nbt, structure: &mut Structure) -> Outcome<()> {
    let file: File = nbt.parse()?;
    nbt::check_version(file.data_version)?;
    structure.palette.version = file.data_version;
    let entries = file.palette.as_ref().or(file.palettes.first()).ok_or("it has no palette")?;
    let ids = nbt::add_entries(&mut structure.palette, entries)?;
    let size = point(&file.size)?;
    let whole = structure.place(I64Vec3::ZERO, size.into())?;
    let place = |Placed { pos, state }: &Placed| {
        let at = point(pos)?;
        require!(at.min_element() >= 0 && at.cmplt(size).all(), "the block at {at} is outside its size of {size}");
        let id = ids.get(*state as usize).ok_or_else(|| format!("the palette lacks the block at {at}"))?;
        Ok((whole.min + at, *id))
    };
    structure.scatter(file.blocks.iter().map(place).collect::<Outcome<Vec<_>>>()?.into_iter())
}
