//! Every limit on what is read. `docs/formats.md` and `docs/packs.md` list them for users.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::error::{Outcome, require};

/// Bytes of a structure file, both as stored and decompressed.
pub const STRUCTURE_BYTES: u64 = 1_000_000_000;
/// Memory for a structure file's content, its parsed values and its chunks, together.
pub const STRUCTURE_MEMORY: u64 = 1_600_000_000;
/// Memory for all that is read from a stack of packs, or for one mesh.
pub const ASSET_MEMORY: u64 = 1_000_000_000;
/// Bytes of a zip archive that are read to list its files.
pub const ARCHIVE_INDEX_BYTES: u64 = 64_000_000;
/// Bytes of one decompressed chunk column of a save.
pub const COLUMN_BYTES: u64 = 64_000_000;
/// Bytes that the columns of any save may decompress to, and how many more for each byte of its region files.
pub const SAVE_BYTES: u64 = 256_000_000;
pub const SAVE_RATIO: u64 = 64;
/// Bytes of a region file in an archive: twice what its table can give to its columns.
pub const REGION_BYTES: u64 = 1 << 31;
/// Sections of one chunk column. The game allows 254.
pub const SECTIONS: usize = 1024;
/// The sections that levels of detail keep, which are all that the game allows.
pub const COARSE_SECTIONS: std::ops::Range<i32> = -128..128;
/// Bytes of all the saves in a cache folder.
pub const CACHE_BYTES: u64 = 4_000_000_000;
/// Bytes of an image, a mesh or a buffer that a mesh names.
pub const ASSET_BYTES: u64 = 128_000_000;
/// Bytes of a JSON file in a pack, or of an OBJ file's materials.
pub const TEXT_BYTES: u64 = 8_000_000;
/// Levels of NBT tags, as in the game.
pub const NBT_DEPTH: usize = 512;
/// Levels of scene nodes, parent models, texture variables and folders.
pub const DEPTH: usize = 128;
/// NBT values in a structure file. An array counts as one.
pub const STRUCTURE_VALUES: usize = 1 << 24;
/// NBT values in one chunk column.
pub const COLUMN_VALUES: usize = 1 << 22;
/// Values in one JSON document.
pub const JSON_VALUES: usize = 1 << 20;
/// Distinct block states besides air. One id is kept back to mark a gap in a palette.
pub const STATES: usize = u16::MAX as usize - 1;
/// Those among them that have furnishings. Any more cells are drawn as their plain blocks.
pub const FURNISHED_STATES: usize = 1 << 14;
/// Bytes of the name of a block state, a model or a texture.
pub const NAME_BYTES: usize = 1024;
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
/// Pixels of one image, or half as many at 16 bits a channel.
pub const IMAGE_PIXELS: u64 = 1 << 26;
/// Frames of one animated texture.
pub const FRAMES: usize = 1 << 14;
/// Elements of one model.
pub const ELEMENTS: usize = 1 << 13;
/// Faces of the models that one block shows together.
pub const FACES: usize = 1 << 16;
/// Parts, and choices of all parts together, that apply to one block state.
pub const CHOICES: usize = 1 << 14;
/// Overlays of one pack that apply together. The last win.
pub const OVERLAYS: usize = 256;
/// Sources of one atlas, over all packs.
pub const ATLAS_SOURCES: usize = 1 << 14;
/// Memory for one regular expression of a filter.
pub const PATTERN_BYTES: usize = 1 << 16;
/// Files in a folder of loose assets.
pub const LOOSE_FILES: usize = 1 << 18;

/// Reads to the end, which must come within a number of bytes. It starts with room for those that are expected.
pub fn read_all(mut reader: impl Read, expected: u64, limit: u64) -> Outcome<Vec<u8>> {
    let (mut bytes, mut room) = (Vec::new(), expected);
    loop {
        // Left to grow by itself, the list could take twice the limit.
        let more = room.min(limit) + 1 - bytes.len() as u64;
        bytes.try_reserve_exact(more.try_into()?).map_err(|_| "there is not enough memory to read it")?;
        if (reader.by_ref().take(more).read_to_end(&mut bytes)? as u64) < more {
            return Ok(bytes);
        }
        check_size(bytes.len() as u64, limit)?;
        room = 2 * bytes.len() as u64;
    }
}

/// Reads a whole file of up to a number of bytes.
pub fn read_file(path: &Path, limit: u64) -> Outcome<Vec<u8>> {
    let size = fs::metadata(path)?.len();
    check_size(size, limit)?;
    read_all(open_file(path)?, size, limit)
}

/// Up to a number of a file's first bytes.
pub fn head(path: &Path, length: u64) -> Outcome<Vec<u8>> {
    read_all(open_file(path)?.take(length), length, length)
}

/// Opens an ordinary file. A pipe in its place would block for ever.
pub fn open_file(path: &Path) -> Outcome<File> {
    require!(fs::metadata(path)?.is_file(), "it is not an ordinary file");
    Ok(File::open(path)?)
}

pub fn check_size(bytes: u64, limit: u64) -> Outcome<()> {
    require!(bytes <= limit, "it holds more than the limit of {} MB", limit / 1_000_000);
    Ok(())
}

pub fn check_name(name: &str) -> Outcome<()> {
    require!(name.len() <= NAME_BYTES, "a name in it is longer than {NAME_BYTES} bytes");
    Ok(())
}

/// As [`read_all`], for a decoder.
pub fn decompress(decoder: impl Read, expected: u64, limit: u64) -> Outcome<Vec<u8>> {
    read_all(decoder, expected, limit).map_err(|cause| match cause.downcast::<std::io::Error>() {
        Ok(damage) => format!("it cannot be decompressed: {damage}").into(),
        Err(other) => other,
    })
}
