//! Any bytes must open or be refused by a plain message, and never panic. `ASHVOX_FUZZ_FORMAT` says what they are.
#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use ashvox::import::{self, Options};
use ashvox::{RegistryBuilder, builtin};
use tempfile::TempDir;

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("ASHVOX_FUZZ_FORMAT").expect("run scripts/fuzz"));
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// The files of a pack, in the order in which an input holds them, with a zero byte after each but the image.
const PACK: [&str; 4] =
    ["blockstates/post.json", "models/block/post.json", "textures/block/post.png.mcmeta", "textures/block/post.png"];

fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// Writes the parts of an input to files, and returns the first one's path.
fn write_parts(folder: &str, names: &[&str], bytes: &[u8]) -> PathBuf {
    let parts = bytes.splitn(names.len(), |&byte| byte == 0).chain(std::iter::repeat(&[][..]));
    Vec::from_iter(names.iter().zip(parts).map(|(name, part)| write(&format!("{folder}{name}"), part))).remove(0)
}

/// A region file of one uncompressed column.
fn region(column: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0; 8192];
    bytes[..4].copy_from_slice(&[0, 0, 2, 255]);
    [&bytes, &[0, 0, 0, 0, 3][..], column].concat()
}

fn open(path: PathBuf) {
    let summary = import::inspect(&path, &Options::default());
    match import::open(&path, &Options::default()) {
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        Ok(mut imported) => {
            let names = imported.world.registry().blocks().map(|(_, name)| name);
            let notes = imported.unresolved.iter().chain(&imported.warnings).map(String::as_str);
            assert!(names.chain(notes).all(|text| !text.contains(char::is_control)));
            imported.world.stream_around(imported.bounds.min.as_dvec3(), 1).unwrap();
            imported.world.wait_until_ready();
            // Only a count of every block finds all damage.
            if let Some(summary) = summary.ok().filter(|summary| summary.warnings.is_empty()) {
                assert_eq!(summary.bounds, imported.bounds);
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match &**FORMAT {
    // Without a known extension, the content decides.
    "vox" | "nbt" => open(write("structure", bytes)),
    "column" => open(write("r.0.0.mca", &region(bytes))),
    "region" => open(write("renamed.mca", bytes)),
    "gltf" => open(write("a.glb", bytes)),
    "obj" => open(write_parts("", &["a.obj", "a.mtl"], bytes)),
    "pack" => {
        write_parts("pack/assets/mod/", &PACK, bytes);
        open(FOLDER.path().join("pack"));
    }
    "state" => {
        let (mut builder, state) = (RegistryBuilder::new(), String::from_utf8_lossy(bytes));
        let block = builtin::block(&mut builder, &state).unwrap();
        builder.add_block("block", block).unwrap();
        builder.finish().unwrap();
        builtin::icon(&state);
    }
    other => panic!("there is no format {other:?}"),
});
