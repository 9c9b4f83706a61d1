//! Sponge schematics, versions 1 to 3.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::geom::Bounds;
use crate::import::biomes::{Climate, Detail};
use crate::import::error::{Outcome, refuse, require};
use crate::import::material::Material;
use crate::import::nbt::{self, Entries, Nbt};
use crate::import::state::{Palette, State};
use crate::import::structure::Structure;
use crate::import::tag::Tag;
use crate::registry::{BlockId, MAX_LIGHT};

/// Cells between the offsets that are noted, so that threads can start anywhere in the data.
const STRIDE: usize = 4096;
/// The most bytes of a varint: enough for every index below `1 << 21`.
const VARINT_BYTES: usize = 3;

#[derive(Deserialize)]
struct Root<T> {
    #[serde(rename = "Schematic")]
    nested: T,
}

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub nbt: Nbt<'a>,
    pub is_nested: bool,
}

impl<'a> Document<'a> {
    fn parse<T: Deserialize<'a>>(self) -> Outcome<T> {
        if self.is_nested { self.nbt.parse().map(|Root { nested }| nested) } else { self.nbt.parse() }
    }
}

/// What a schematic's free-form metadata holds for this library alone.
#[derive(Default, Deserialize, Serialize)]
pub struct Metadata {
    /// By block name, the channels of a .vox material's colour and then its light.
    #[serde(rename = "ashvox:materials", default, skip_serializing_if = "BTreeMap::is_empty")]
    materials: BTreeMap<String, Vec<i32>>,
}

impl Metadata {
    pub fn insert(&mut self, name: &str, Material { colour: [r, g, b, a], light }: Material) {
        self.materials.insert(name.into(), [r, g, b, a, light].map(i32::from).into());
    }

    fn material(&self, name: &str) -> Option<Material> {
        let [r, g, b, a, light] = <[i32; 5]>::try_from(&self.materials.get(name)?[..]).ok()?.map(|number| number as u8);
        Some(Material { colour: [r, g, b, a], light: light.min(MAX_LIGHT) })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: Option<i32>,
    data_version: Option<i32>,
    width: i32,
    height: i32,
    length: i32,
    #[serde(borrow)]
    blocks: Option<Indexed<'a>>,
    palette: Option<Entries<'a, u32>>,
    block_data: Option<&'a [u8]>,
    metadata: Option<IgnoredAny>,
    biomes: Option<IgnoredAny>,
    biome_data: Option<IgnoredAny>,
}

/// Free-form, so it is read apart from the blocks, and may have any shape.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StoredMetadata {
    metadata: Metadata,
}

/// Read apart from the blocks, so that odd biomes cannot cost them.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StoredBiomes<'a> {
    #[serde(borrow)]
    biomes: Option<Indexed<'a>>,
    biome_palette: Option<Entries<'a, u32>>,
    biome_data: Option<&'a [u8]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Indexed<'a> {
    #[serde(borrow)]
    palette: Entries<'a, u32>,
    data: &'a [u8],
}

pub fn read(document: Document, detail: Detail, structure: &mut Structure) -> Outcome<()> {
    let file: Schematic = document.parse()?;
    let version = file.version.unwrap_or(2);
    require!(version <= 3, "version {version} of the Sponge schematic format is not supported, only 1 to 3");
    // Version 1 has no data version, and gave way to version 2 with Minecraft 1.14.
    structure.palette.version = file.data_version.or((version == 1).then_some(nbt::VERSION_1_13_2));
    // The sides are unsigned, but NBT has only signed shorts.
    let size = I64Vec3::from([file.width, file.height, file.length].map(|side| i64::from(side as u16)));
    let Indexed { palette, data } = match (file.blocks, file.palette, file.block_data) {
        (Some(blocks), ..) => blocks,
        (_, Some(palette), Some(data)) => Indexed { palette, data },
        (_, None, None) => return furnish(document, size, structure),
        _ => refuse!("it needs both a palette and block data"),
    };

    // Only a .vox file's colours, which are named by numbers, have materials.
    let has_materials = file.metadata.is_some()
        && palette.0.iter().any(|(name, _)| name.0.starts_with(|first: char| first.is_ascii_digit()));
    let StoredMetadata { metadata } = has_materials.then(|| document.parse().ok()).flatten().unwrap_or_default();
    let mut ids = vec![Palette::GAP; 128];
    for (name, index) in palette.0 {
        require!(index < 1 << (7 * VARINT_BYTES), "the palette index {index} is too great");
        ids.resize(ids.len().max(index as usize + 1), Palette::GAP);
        ids[index as usize] = match metadata.material(&name.0) {
            Some(material) => structure.add_material(&name.0, material)?,
            None => structure.palette.add_state(&State::parse(&name.0))?,
        };
    }
    let starts = stride_starts(data, size.element_product() as u64)
        .ok_or_else(|| format!("its block data does not match its size of {}x{}x{}", size.x, size.y, size.z))?;
    let whole = structure.place(I64Vec3::ZERO, size)?;
    structure.paint(whole, |first, cells| {
        let data = skip(starts[first / STRIDE], first % STRIDE).unwrap_or_default();
        decode(data, &ids, cells);
        nbt::check_no_gaps(cells)
    })?;
    furnish(document, size, structure)?;
    if detail == Detail::BlocksAndBiomes && file.biomes.or(file.biome_data).is_some() {
        read_biomes(document, whole, structure);
    }
    Ok(())
}

/// Version 3 keeps the game's own fields under `Data`, and earlier versions beside the position.
fn furnish(document: Document, size: I64Vec3, structure: &mut Structure) -> Outcome<()> {
    let root = Tag::root(document.nbt.bytes);
    let body = if document.is_nested { root.get("Schematic") } else { root };
    let [blocks, listed, oldest, entities, offset, metadata] =
        body.fields(["Blocks", "BlockEntities", "TileEntities", "Entities", "Offset", "Metadata"]);
    let block_entities = blocks.get("BlockEntities").or(listed).or(oldest).items().filter_map(|entry| {
        let [position, data] = entry.fields(["Pos", "Data"]);
        Some((position.point()?, if data.is_compound() { data } else { entry }))
    });
    // Against the specification, WorldEdit's version 2 keeps the positions that entities had in the world.
    let corner = offset.point().filter(|_| !blocks.exists()).unwrap_or_default();
    let is_inside =
        |position: &DVec3| position.cmpge(DVec3::NEG_ONE).all() && position.cmple(size.as_dvec3() + 1.0).all();
    let inside = |corner| {
        entities.items().filter_map(|entry| Some(entry.get("Pos").point()? - corner)).filter(is_inside).count()
    };
    let is_in_world = inside(corner) + usize::from(metadata.get("WEOffsetX").exists()) > inside(DVec3::ZERO);
    let entities = entities.items().filter_map(|entry| {
        let [position, id, own_id, data] = entry.fields(["Pos", "Id", "id", "Data"]);
        let position = position.point()? - if is_in_world { corner } else { DVec3::ZERO };
        Some((position, id.or(own_id), if data.is_compound() { data } else { entry }))
    });
    structure.furnish(block_entities, entities)
}

/// Version 2 has a biome for each x and z, and version 3 one for each block. `None` if there are none that fit.
fn read_biomes(document: Document, whole: Bounds, structure: &mut Structure) -> Option<()> {
    let file: StoredBiomes = document.parse().ok()?;
    let layers = if file.biomes.is_some() { whole.size().y as usize } else { 1 };
    let Indexed { palette, data } =
        file.biomes.or_else(|| Some(Indexed { palette: file.biome_palette?, data: file.biome_data? }))?;
    let climates: FxHashMap<_, _> =
        palette.0.iter().map(|(name, index)| (*index as usize, Climate::named(&name.0))).collect();
    let [width, _, length] = whole.size().to_array().map(|side| side as usize);
    let starts = stride_starts(data, width as u64 * length as u64 * layers as u64)?;
    let is_one_byte_each = data.is_ascii();
    structure.set_climates(whole, |offset| {
        let offset = offset.as_usizevec3();
        let cell = (offset.y % layers * length + offset.z) * width + offset.x;
        let rest = if is_one_byte_each { data.get(cell..) } else { skip(starts[cell / STRIDE], cell % STRIDE) };
        climates.get(&varint(rest.unwrap_or_default()).0).copied().unwrap_or_default()
    });
    Some(())
}

/// The data from every [`STRIDE`]th varint on, if it holds exactly that many cells.
fn stride_starts(mut data: &[u8], cells: u64) -> Option<Vec<&[u8]>> {
    let cells = usize::try_from(cells).ok()?;
    let mut starts = Vec::new();
    for first in (0..cells).step_by(STRIDE) {
        starts.push(data);
        data = skip(data, STRIDE.min(cells - first))?;
    }
    // Some writers leave the spare end of their buffer in.
    data.iter().all(|&byte| byte == 0).then_some(starts)
}

/// Skips varints in bulk: each byte that does not end one calls for one more byte.
fn skip(mut data: &[u8], mut count: usize) -> Option<&[u8]> {
    while count > 0 {
        let bytes = data.split_off(..count)?;
        count = if bytes.is_ascii() { 0 } else { bytes.iter().map(|&byte| u16::from(byte >> 7)).sum::<u16>().into() };
    }
    Some(data)
}

fn decode(data: &[u8], ids: &[BlockId], cells: &mut [BlockId]) {
    if let Some(bytes) = data.get(..cells.len()).filter(|bytes| bytes.is_ascii()) {
        let ids = &ids[..128];
        cells.iter_mut().zip(bytes).for_each(|(cell, &byte)| *cell = ids[usize::from(byte & 127)]);
        return;
    }
    let mut rest = data;
    for cell in cells {
        let (index, length) = varint(rest);
        *cell = ids.get(index).copied().unwrap_or(Palette::GAP);
        rest = &rest[length..];
    }
}

/// The first number and its length in bytes. One that is too long is an index that no palette has.
#[inline]
fn varint(data: &[u8]) -> (usize, usize) {
    match *data {
        [a @ ..128, ..] => (usize::from(a), 1),
        [a, b @ ..128, ..] => (usize::from(a & 127) | usize::from(b) << 7, 2),
        [a, b, c @ ..128, ..] => (usize::from(a & 127) | usize::from(b & 127) << 7 | usize::from(c) << 14, 3),
        _ => (usize::MAX, 0),
    }
}
