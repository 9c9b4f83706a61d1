//! What the tests share.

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
        writeln!(std::io::stderr(), "skipped {test}: {variable} is not set").unwrap();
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

pub fn nbt_bytes(value: &Value) -> Vec<u8> {
    fastnbt::to_bytes(value).unwrap()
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

/// Every block that is not air, by position.
pub fn cells(world: &World) -> BTreeMap<[i32; 3], String> {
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
