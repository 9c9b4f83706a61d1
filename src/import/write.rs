//! Writes Sponge schematics.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::error::{Error, Outcome, blaming, require};
use super::limits;
use crate::geom::{Bounds, CHUNK_SIDE, chunk_of};
use crate::registry::BlockId;
use crate::world::World;

/// Minecraft 1.21.1. Editors upgrade block names from this version on.
const DATA_VERSION: i32 = 3955;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: i32,
    data_version: i32,
    width: i16,
    height: i16,
    length: i16,
    offset: fastnbt::IntArray,
    blocks: Blocks<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Blocks<'a> {
    palette: BTreeMap<&'a str, i32>,
    data: fastnbt::borrow::ByteArray<'a>,
}

/// Saves a box of the world as a Sponge schematic of version 3, with the registry's names as block states.
///
/// Chunks that are not loaded count as air. An existing file is replaced only once the new one is complete.
pub fn write_schem(world: &World, bounds: Bounds, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    blaming(path, || {
        require!(bounds.size().max_element() <= limits::SIDE.into(), "a side is over {} blocks long", limits::SIDE);
        require!(bounds.chunks().volume() <= limits::STRUCTURE_CHUNKS, "{}", too_large());
        let (palette, data) = encode(world, bounds)?;
        let [width, height, length] = bounds.size().to_array().map(|side| side as i16);
        let blocks = Blocks { palette, data: fastnbt::borrow::ByteArray::new(&data) };
        let offset = fastnbt::IntArray::new(vec![0; 3]);
        let schematic = Schematic { version: 3, data_version: DATA_VERSION, width, height, length, offset, blocks };

        let folder = std::path::absolute(path)?.with_file_name("");
        // Creating the file here gives it the usual permissions instead of a temporary file's.
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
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

/// The palette, numbered by first use, and every cell's index as a varint.
fn encode(world: &World, bounds: Bounds) -> Outcome<(BTreeMap<&str, i32>, Vec<i8>)> {
    require!(bounds.volume() < limits::STRUCTURE_BYTES, "{}", too_large());
    let mut indices = vec![None; world.registry().blocks().len()];
    let (mut palette, mut data, mut chunk) = (BTreeMap::new(), Vec::new(), None);
    for cell in bounds.cells() {
        if cell.x == bounds.min.x || cell.x % CHUNK_SIDE == 0 {
            chunk = world.chunk(chunk_of(cell));
        }
        let block = chunk.map_or(BlockId::AIR, |chunk| chunk.get(cell));
        let mut index = *indices[block.index()].get_or_insert_with(|| {
            let name = world.registry().name(block).filter(|_| block != BlockId::AIR).unwrap_or("minecraft:air");
            let next = palette.len() as i32;
            *palette.entry(name).or_insert(next)
        });
        while index > 127 {
            data.push((index | 128) as i8);
            index >>= 7;
        }
        data.push(index as i8);
    }
    require!((data.len() as u64) < limits::STRUCTURE_BYTES, "{}", too_large());
    Ok((palette, data))
}
