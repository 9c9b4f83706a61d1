//! Every limit on what is read. `docs/formats.md` lists them for users.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::error::{Outcome, require};
use crate::error::BoxError;

/// Bytes of a structure file, both as stored and decompressed.
pub const STRUCTURE_BYTES: u64 = 1_000_000_000;
/// Bytes of one decompressed chunk column of a save.
pub const COLUMN_BYTES: u64 = 64_000_000;
/// Columns past that size that are skipped before the whole save is refused. Each takes long to find out.
pub const OVERSIZED_COLUMNS: usize = 16;
/// Sections of one chunk column. The game allows 254.
pub const SECTIONS: usize = 1024;
/// Bytes of an image, a mesh or a buffer that a mesh names.
pub const ASSET_BYTES: u64 = 128_000_000;
/// Bytes of a JSON file in a pack.
pub const JSON_BYTES: u64 = 8_000_000;
/// Levels of NBT tags, scene nodes, parent models, texture variables and folders.
pub const DEPTH: usize = 128;
/// NBT values in a structure file. An array counts as one.
pub const STRUCTURE_VALUES: usize = 1 << 24;
/// NBT values in one chunk column.
pub const COLUMN_VALUES: usize = 1 << 22;
/// Values in one JSON document.
pub const JSON_VALUES: usize = 1 << 21;
/// Distinct block states besides air. One id is kept back to mark a gap in a palette.
pub const STATES: usize = u16::MAX as usize - 1;
/// Bytes of a block state's name.
pub const STATE_BYTES: usize = 1024;
/// Chunks that a structure touches.
pub const STRUCTURE_CHUNKS: u64 = 1 << 19;
/// Blocks along a side of a schematic or of one of its regions.
pub const SIDE: u32 = u16::MAX as u32;
/// Nodes of a scene graph, each counted as often as it is used.
pub const SCENE_NODES: usize = 1 << 20;
/// Voxels that a .vox scene places.
pub const VOXELS: usize = 1 << 28;
/// Triangles of one mesh file.
pub const TRIANGLES: usize = 1 << 18;
/// Pixels of one image.
pub const IMAGE_PIXELS: u64 = 1 << 26;
/// Pixels of all the textures that are loaded from packs, or from one mesh.
pub const TEXTURE_PIXELS: u64 = 1 << 28;
/// Frames of one animated texture.
pub const FRAMES: usize = 1 << 14;
/// Elements of one model.
pub const ELEMENTS: usize = 1024;
/// Parts, and choices of all parts together, that apply to one block state.
pub const CHOICES: usize = 256;
/// Files in a folder of loose assets.
pub const LOOSE_FILES: usize = 1 << 18;

/// Reads to the end, which must come within a number of bytes.
pub fn read_all(reader: impl Read, limit: u64) -> Outcome<Vec<u8>> {
    read_expecting(reader, 0, limit)
}

/// As [`read_all`], but with room from the start for the bytes that are expected, so that none is wasted.
fn read_expecting(reader: impl Read, expected: u64, limit: u64) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected.min(limit + 1).try_into()?)?;
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

/// Reads a whole file of up to a number of bytes.
pub fn read_file(path: &Path, limit: u64) -> Outcome<Vec<u8>> {
    let size = fs::metadata(path)?.len();
    check_size(size, limit)?;
    read_expecting(open_file(path)?, size, limit)
}

/// Opens an ordinary file. A pipe in its place would block for ever.
pub fn open_file(path: &Path) -> Outcome<File> {
    require!(fs::metadata(path)?.is_file(), "it is not an ordinary file");
    Ok(File::open(path)?)
}

/// Content past a limit in bytes.
#[derive(Debug, thiserror::Error)]
#[error("it holds more than the limit of {} MB", .0 / 1_000_000)]
pub struct TooLarge(u64);

fn check_size(bytes: u64, limit: u64) -> Outcome<()> {
    if bytes <= limit { Ok(()) } else { Err(TooLarge(limit).into()) }
}

/// Decompresses up to a number of bytes.
pub fn decompress(decoder: impl Read, expected: u64, limit: u64) -> Outcome<Vec<u8>> {
    let explain = |cause: BoxError| {
        if cause.is::<TooLarge>() { cause } else { format!("it cannot be decompressed: {cause}").into() }
    };
    read_expecting(decoder, expected, limit).map_err(explain)
}
