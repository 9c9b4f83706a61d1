//! Writes Sponge schematics.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use glam::{DVec3, IVec3};
use serde::Serialize;

use super::error::{Error, blaming, require};
use super::formats::schem::Metadata;
use super::furnishings::{BlockEntity, Entity, Furnishings};
use super::limits;
use super::material::Material;
use super::state::split_furnishings;
use crate::geom::{Bounds, CHUNK_SIDE, chunk_of};
use crate::registry::{BiomeId, BlockId, BlockState, Registry};
use crate::world::{Chunk, World};

/// Minecraft 1.21.1. Editors upgrade block names from this version on.
const DATA_VERSION: i32 = 3955;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: i32,
    data_version: i32,
    metadata: Metadata,
    width: i16,
    height: i16,
    length: i16,
    offset: fastnbt::IntArray,
    blocks: Indexed<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entities: Vec<Placed<[f64; 3], Entity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    biomes: Option<Indexed<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Indexed<'a> {
    palette: &'a BTreeMap<String, i32>,
    data: fastnbt::borrow::ByteArray<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    block_entities: Vec<Placed<fastnbt::IntArray, BlockEntity>>,
}

/// An entity or a block entity.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Placed<P, D> {
    pos: P,
    id: String,
    data: D,
}

impl<'a> Indexed<'a> {
    fn new((palette, data): &'a (BTreeMap<String, i32>, Vec<i8>)) -> Self {
        Self { palette, data: fastnbt::borrow::ByteArray::new(data), block_entities: Vec::new() }
    }
}

/// Saves a box of the world as a Sponge schematic of version 3, with the registry's names as block states.
///
/// The biomes of [`Packs::biomes`](super::Packs::biomes), the materials of a .vox file and furnishings are kept. Chunks that are
/// not loaded count as air. An existing file is replaced only once the new one is complete.
///
/// # Errors
/// If the file cannot be written, or the box is past the limits of a schematic.
pub fn write_schem(world: &World, bounds: Bounds, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    blaming(path, || {
        require!(bounds.size().max_element() <= limits::SIDE.into(), "a side is over {} blocks long", limits::SIDE);
        let registry = world.registry();
        let has_biomes = |at| world.chunk(at).is_some_and(Chunk::has_biomes);
        require!(bounds.chunks().volume() <= limits::STRUCTURE_CHUNKS, "{}", too_large());
        let has_biomes = (1..=u8::MAX).any(|id| registry.biome_name(BiomeId(id)).is_some())
            && bounds.chunks().cells().any(has_biomes);
        let biome_bytes = if has_biomes { bounds.volume() } else { 0 };
        require!(bounds.volume() + biome_bytes < limits::STRUCTURE_BYTES, "{}", too_large());

        let blocks = encode(world, bounds, |chunk, cell| chunk.get(cell).0, |id| block_name(registry, BlockId(id)));
        require!(blocks.1.len() as u64 + biome_bytes < limits::STRUCTURE_BYTES, "{}", too_large());
        let biome_name = |id| format!("minecraft:{}", registry.biome_name(BiomeId(id as u8)).unwrap_or("plains"));
        let biomes = has_biomes.then(|| encode(world, bounds, |chunk, cell| chunk.biome(cell).0.into(), biome_name));
        let mut metadata = Metadata::default();
        for name in blocks.0.keys() {
            material(registry, name).into_iter().for_each(|material| metadata.insert(name, material));
        }
        let [width, height, length] = bounds.size().to_array().map(|side| side as i16);
        let (mut block_entities, mut entities) = (Vec::new(), Vec::new());
        for (cell, name) in furnished_cells(world, bounds) {
            let (offset, furnishings) = (cell - bounds.min, Furnishings::of(name));
            let pos = fastnbt::IntArray::new(offset.to_array().into());
            block_entities.extend(furnishings.block.map(|data| Placed {
                pos,
                id: data.id(BlockState::parse(name).name),
                data,
            }));
            entities.extend(furnishings.entities.into_iter().map(|entity| {
                let pos = (offset.as_dvec3() + DVec3::from(entity.position)).to_array();
                Placed { pos, id: entity.kind.id(), data: Entity { position: pos, ..entity } }
            }));
        }
        let schematic = Schematic {
            version: 3,
            data_version: DATA_VERSION,
            metadata,
            width,
            height,
            length,
            offset: fastnbt::IntArray::new(vec![0; 3]),
            blocks: Indexed { block_entities, ..Indexed::new(&blocks) },
            entities,
            biomes: biomes.as_ref().map(Indexed::new),
        };

        let folder = std::path::absolute(path)?.with_file_name("");
        // Creating the file here gives it the usual permissions instead of a temporary file's.
        let mut file = tempfile::Builder::new()
            .prefix("ashvox-")
            .suffix(".part")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut gzip = GzEncoder::new(BufWriter::new(&mut file), Compression::default());
        fastnbt::to_writer(&mut gzip, &BTreeMap::from([("Schematic", schematic)]))?;
        gzip.finish()?.flush()?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    })
}

fn too_large() -> String {
    format!("the box is too large for a schematic of {} MB", limits::STRUCTURE_BYTES / 1_000_000)
}

/// The palette, numbered by first use, and every cell's index as a varint. `key` numbers what a chunk has in a cell,
/// and `name` names that number.
fn encode(
    world: &World,
    bounds: Bounds,
    key: impl Fn(&Chunk, IVec3) -> u16,
    name: impl Fn(u16) -> String,
) -> (BTreeMap<String, i32>, Vec<i8>) {
    let (mut indices, air) = (vec![None; 1 << u16::BITS], Chunk::default());
    let (mut palette, mut data, mut chunk) = (BTreeMap::new(), Vec::new(), &air);
    bounds.cells().for_each(|cell| {
        if cell.x == bounds.min.x || cell.x % CHUNK_SIDE == 0 {
            chunk = world.chunk(chunk_of(cell)).unwrap_or(&air);
        }
        let key = key(chunk, cell);
        let mut index = *indices[usize::from(key)].get_or_insert_with(|| {
            let next = palette.len() as i32;
            *palette.entry(name(key)).or_insert(next)
        });
        while index > 127 {
            data.push((index | 128) as i8);
            index >>= 7;
        }
        data.push(index as i8);
    });
    (palette, data)
}

fn block_name(registry: &Registry, block: BlockId) -> String {
    split_furnishings(registry.name(block).filter(|_| block != BlockId::AIR).unwrap_or("minecraft:air")).0.to_owned()
}

fn furnished_cells(world: &World, bounds: Bounds) -> impl Iterator<Item = (IVec3, &str)> {
    let furnished = |block| world.registry().name(block).filter(|name| !split_furnishings(name).1.is_empty());
    let chunks = bounds.chunks().cells().filter_map(|at| Some((at, world.chunk(at)?)));
    chunks.filter(move |(_, chunk)| chunk.palette().iter().any(|&block| furnished(block).is_some())).flat_map(
        move |(at, chunk)| {
            Bounds::of_chunk(at)
                .intersection(bounds)
                .cells()
                .filter_map(move |cell| Some((cell, furnished(chunk.get(cell))?)))
        },
    )
}

/// The look of a block that is named by a colour index of a .vox file, which no pack could give it.
fn material(registry: &Registry, name: &str) -> Option<Material> {
    let block = registry.id(name).filter(|_| BlockState::parse(name).id.parse::<u8>().is_ok())?;
    let light = registry.looks().blocks[block.index()].glow.map_or(0, |glow| glow.level);
    Some(Material { colour: registry.plain_colour(block)?, light })
}
