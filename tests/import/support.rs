//! What the tests share. The benchmark uses it too.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use ashvox::import::{self, Imported, Options};
use ashvox::{BlockId, Bounds, Chunk, World};
use fastnbt::{Value, nbt};
use tempfile::TempDir;

/// The folder that an environment variable names.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    let folder = std::env::var_os(variable).map(PathBuf::from);
    if folder.is_none() {
        // The test harness would swallow `eprintln!`.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr().write_all(format!("skipped {test}: {variable} is not set\n").as_bytes()).unwrap();
    }
    folder
}

/// A temporary folder.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Sorts each compound, which is a hash map, so that a seed always gives the same file.
struct Sorted<'a>(&'a Value);

impl serde::Serialize for Sorted<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Compound(entries) => {
                let sorted = BTreeMap::from_iter(entries);
                serializer.collect_map(sorted.into_iter().map(|(key, value)| (key, Sorted(value))))
            }
            Value::List(items) => serializer.collect_seq(items.iter().map(Sorted)),
            other => other.serialize(serializer),
        }
    }
}

pub fn nbt_bytes(value: &Value) -> Vec<u8> {
    fastnbt::to_bytes(&Sorted(value)).unwrap()
}

/// A version 2 schematic of blocks in a row along x.
pub fn row_schem(states: &[&str]) -> Value {
    let palette: BTreeMap<_, _> = states.iter().zip(0..).collect();
    let data = fastnbt::ByteArray::new(states.iter().map(|state| palette[state] as i8).collect());
    nbt!({"Version": 2, "Width": states.len() as i16, "Height": 1_i16, "Length": 1_i16,
          "Palette": palette, "BlockData": data})
}

/// Opens a file and loads all of it.
pub fn load(path: &Path, options: &Options) -> Imported {
    let mut imported = import::open(path, options).unwrap();
    imported.world.stream_around(imported.bounds.min.as_dvec3(), 1000).unwrap();
    imported.world.wait_until_ready();
    assert!(imported.world.take_errors().is_empty());
    imported
}

/// Block names by position.
pub type Cells = BTreeMap<[i32; 3], String>;

/// Every block that is not air.
pub fn cells(world: &World) -> Cells {
    let mut cells = BTreeMap::new();
    for (at, chunk) in world.chunks() {
        for (index, block) in chunk.blocks().into_iter().enumerate().filter(|(_, block)| *block != BlockId::AIR) {
            let position = Bounds::of_chunk(at).min + Chunk::cell(index);
            cells.insert(position.to_array(), world.registry().name(block).unwrap().to_owned());
        }
    }
    cells
}

/// Checks that opening a file fails with one line that names it and gives a cause.
#[track_caller]
pub fn assert_refused(path: &Path, cause: &str) {
    let message = import::open(path, &Options::default()).unwrap_err().to_string();
    assert!(message.contains(path.file_name().unwrap().to_str().unwrap()), "{message}");
    assert!(message.contains(cause) && !message.contains(char::is_control), "{message}");
}

pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(pixel(x, y)));
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn zip(prefix: &str, files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(format!("{prefix}{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn glb(document: &serde_json::Value, buffer: &[u8]) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(buffer.into()) }.to_vec().unwrap()
}

/// Packs indices bit by bit, as the formats' descriptions have it.
pub fn pack_bits(indices: &[usize], bits: usize, padded: bool) -> fastnbt::LongArray {
    let (mut words, mut at) = (Vec::new(), 0_usize);
    for index in indices {
        if padded && at % 64 + bits > 64 {
            at = at.next_multiple_of(64);
        }
        for bit in 0..bits {
            words.resize(at / 64 + 1, 0);
            words[at / 64] |= ((index >> bit & 1) as i64) << (at % 64);
            at += 1;
        }
    }
    fastnbt::LongArray::new(words)
}

/// A palette of air and then `test:1`, `test:2` and so on.
pub fn numbered_palette(entries: usize) -> Vec<Value> {
    let name = |index| if index == 0 { "minecraft:air".to_owned() } else { format!("test:{index}") };
    (0..entries).map(|index| nbt!({"Name": name(index)})).collect()
}

/// Random indices into a [`numbered_palette`] for a box. Their blocks are laid over what is expected.
pub fn random_blocks(random: &mut fastrand::Rng, whole: Bounds, entries: usize, expected: &mut Cells) -> Vec<usize> {
    let indices: Vec<_> = whole.cells().map(|_| random.usize(..entries)).collect();
    let filled = whole.cells().zip(&indices).filter(|(_, index)| **index > 0);
    expected.extend(filled.map(|(cell, index)| (cell.to_array(), format!("test:{index}"))));
    indices
}

pub fn random_box(random: &mut fastrand::Rng, reach: i32) -> Bounds {
    let mut corner = || [(); 3].map(|()| random.i32(-reach..reach));
    Bounds::new(corner(), corner())
}
