//! Sound files with random damage must open or be refused, and never panic. `ASHVOX_FUZZ_ROUNDS` runs longer.

use std::panic::catch_unwind;
use std::path::Path;

use ashvox::import::{self, Options};
use fastanvil::CompressionScheme;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Cells, Scratch, glb, nbt_bytes, row_schem, zip};
use crate::{meshes, packs, saves, schematics, vox};

/// Opens what a function writes: undamaged, then once for each seed.
fn fuzz<P: AsRef<Path>>(write: impl Fn(Option<&mut Rng>) -> P) {
    import::inspect(write(None), &Options::default()).unwrap();
    let rounds = std::env::var("ASHVOX_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut refused = 0;
    for seed in 0..rounds {
        let path = write(Some(&mut Rng::with_seed(seed)));
        let path = path.as_ref();
        let outcome = catch_unwind(|| import::inspect(path, &Options::default()));
        if let Err(error) = outcome.unwrap_or_else(|_| panic!("seed {seed}")) {
            assert!(!error.to_string().contains(char::is_control), "seed {seed}: {error:?}");
            refused += 1;
        }
    }
    assert!(refused > 0, "the damage never mattered");
}

fn damage_bytes(random: Option<&mut Rng>, mut bytes: Vec<u8>) -> Vec<u8> {
    let Some(random) = random else { return bytes };
    // Runs of zeros are padding, where damage finds nothing.
    let places: Vec<_> = (0..bytes.len() - 4).filter(|&at| bytes[at..][..4] != [0; 4]).collect();
    for _ in 0..random.usize(1..4) {
        let (at, any) = (places[random.usize(..places.len())], random.u8(..));
        let byte = [0, 1, 127, 128, 255, b'9', b'-', any][random.usize(..8)];
        bytes[at..][..[1, 1, 2, 4][random.usize(..4)]].fill(byte);
    }
    bytes
}

fn damage_json(random: Option<&mut Rng>, value: &mut Value) {
    let Some(random) = random else { return };
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..12) > 0 {
        let child = children.swap_remove(random.usize(..children.len()));
        return damage_json(Some(random), child);
    }
    let odd =
        json!([0, 1, 2, 4, -1, 45, 5123, i32::MIN, u32::MAX, u64::MAX, 1e39, null, "", "#side", "\u{1b}/..", [], {}]);
    *value = odd[random.usize(..odd.as_array().unwrap().len())].clone();
}

#[test]
fn binary_files() {
    let (scratch, random) = (Scratch::new(), &mut Rng::with_seed(0));
    let column = saves::column(random, [0, 0], 3955, &mut Cells::new());
    let (document, buffer) = meshes::squares();
    for (name, bytes) in [
        ("a.vox", vox::nested(17, 40)),
        ("a.schem", nbt_bytes(&row_schem(&["stone", "air", "oak_stairs[facing=east]"]))),
        ("a.litematic", schematics::litematic(random, 3).0),
        ("a.nbt", schematics::shipwreck()),
        ("r.0.0.mca", saves::region([saves::stored(column.clone())])),
        ("r.0.0.mca", saves::region([(CompressionScheme::Lz4, saves::lz4(&column))])),
        ("a.glb", glb(&document, &buffer)),
        ("a.obj", meshes::OBJ.into()),
        ("a.zip", zip("", &packs::post(5))),
    ] {
        fuzz(|random| scratch.write(name, damage_bytes(random, bytes.clone())));
    }
}

#[test]
fn gltf_documents() {
    let scratch = Scratch::new();
    fuzz(|random| {
        let (mut document, buffer) = meshes::squares();
        damage_json(random, &mut document);
        scratch.write("a.glb", glb(&document, &buffer))
    });
}

#[test]
fn pack_json() {
    let scratch = Scratch::new();
    let animation = json!({"animation": {"width": 1, "height": 1, "frametime": 2, "frames": [1, {"index": 0}]}});
    fuzz(|mut random| {
        let mut files = packs::post(5);
        files.push((format!("{}.mcmeta", packs::TEXTURE), animation.to_string().into()));
        let (_, bytes) = &mut files[[0, 1, 1, 3][random.as_mut().map_or(0, |random| random.usize(..4))]];
        let mut value = serde_json::from_slice(bytes).unwrap();
        damage_json(random, &mut value);
        *bytes = value.to_string().into();
        packs::folder(&scratch, "pack", &files)
    });
}
