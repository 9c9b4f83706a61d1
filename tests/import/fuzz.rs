//! Sound files with random damage must open or be refused, and never panic. `ASHVOX_FUZZ_ROUNDS` runs longer.

use std::panic::catch_unwind;
use std::path::Path;

use ashvox::import::{self, Options};
use fastanvil::CompressionScheme;
use fastnbt::nbt;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Cells, Scratch, folder_from, glb, nbt_bytes, row_schem, zip};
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
        let outcome = outcome.unwrap_or_else(|_| panic!("seed {seed}"));
        for complaint in outcome.map_or_else(|error| vec![error.to_string()], |summary| summary.warnings) {
            assert!(!complaint.contains(char::is_control), "seed {seed}: {complaint:?}");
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

/// A sound file of each kind: its format for `scripts/fuzz`, its name and its bytes.
fn sound_files() -> [(&'static str, &'static str, Vec<u8>); 9] {
    let random = &mut Rng::with_seed(0);
    let column = saves::column(random, [0, 0], 3955, &mut Cells::new());
    let (document, buffer) = meshes::squares();
    [
        ("vox", "a.vox", vox::nested(17, 40)),
        ("nbt", "a.schem", nbt_bytes(&row_schem(&["stone", "air", "oak_stairs[facing=east]"]))),
        ("nbt", "a.litematic", schematics::litematic(random, 3).0),
        ("nbt", "a.nbt", schematics::shipwreck()),
        ("region", "r.0.0.mca", saves::region([saves::stored(column.clone())])),
        ("region", "r.0.0.mca", saves::region([(CompressionScheme::Lz4, saves::lz4(&column))])),
        ("gltf", "a.glb", glb(&document, &buffer)),
        ("obj", "a.obj", meshes::OBJ.into()),
        ("zip", "a.zip", zip("", &packs::post(5))),
    ]
}

fn animation() -> Value {
    json!({"animation": {"width": 1, "height": 1, "frametime": 2, "frames": [1, {"index": 0}]}})
}

#[test]
#[ignore = "scripts/fuzz runs it, to have something to start from"]
fn write_corpus() {
    let Some(corpus) = folder_from("ASHVOX_FUZZ_CORPUS") else { return };
    let column = |version| ("column", saves::column(&mut Rng::with_seed(0), [0, 0], version, &mut Cells::new()));
    let biomes = nbt!({"palette": ["swamp", "desert"], "data": [L; 6]});
    let section = nbt!({"Y": 0_i8, "block_states": {"palette": ["stone"]}, "biomes": biomes});
    let indexed = nbt!({"Palette": {"1": 0, "swamp": 128}, "Data": [B; 0, -128, 1]});
    let schem = nbt!({"Width": 1_i16, "Height": 2_i16, "Length": 1_i16, "Blocks": indexed, "Biomes": indexed,
                      "Metadata": {"ashvox:materials": {"1": [9, 9, 9, 99, 9]}}});
    let [state, model, image] = <[_; 3]>::try_from(packs::post(5)).unwrap().map(|file| file.1);
    let when = json!({"OR": [{"up": "true|false"}, {"AND": [{"age": 1}]}]});
    let multipart =
        json!({"multipart": [{"when": when, "apply": [{"model": "mod:block/post", "x": 90, "uvlock": true}]}]});
    let pack = |state| ("pack", [state, model.clone(), animation().to_string().into(), image.clone()].join(&0));
    let (mut document, _) = meshes::squares();
    document["buffers"][0]["uri"] = format!("data:;base64,{}AAECAw==", "AACAPwAAAAAA".repeat(5) + "AAAA").into();
    let others = [
        column(1631),
        column(3955),
        ("column", nbt_bytes(&nbt!({"DataVersion": 3955, "Status": "full", "sections": [section]}))),
        ("nbt", nbt_bytes(&nbt!({"Schematic": schem}))),
        ("gltf", document.to_string().into()),
        ("obj", format!("{}\0newmtl wood\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 a.png\n", meshes::OBJ).into()),
        pack(state),
        pack(multipart.to_string().into()),
    ];
    let properties = "[facing=east,age=3,level=2,layers=4,rotation=5,half=top,open=true,waterlogged=true]";
    let names = ["oak_door", "wheat", "snow", "water", "oak_sign", "rail", "potted_fern", "stone_stairs", "red_bed"];
    let states = names.map(|name| ("state", format!("minecraft:{name}{properties}").into()));
    let files = sound_files().map(|(format, _, bytes)| (format, bytes));
    for (number, (format, bytes)) in files.into_iter().chain(others).chain(states).enumerate() {
        std::fs::create_dir_all(corpus.join(format)).unwrap();
        std::fs::write(corpus.join(format).join(number.to_string()), bytes).unwrap();
    }
}

#[test]
fn binary_files() {
    let scratch = Scratch::new();
    for (_, name, bytes) in sound_files() {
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
    fuzz(|mut random| {
        let mut files = packs::post(5);
        files.push((format!("{}.mcmeta", packs::TEXTURE), animation().to_string().into()));
        let region = json!({"sprite": "mod:block/post", "x": 0, "y": 0, "width": 1, "height": 1});
        let sources = json!([
            {"type": "filter", "pattern": {"path": "post"}},
            {"type": "unstitch", "resource": "mod:block/post", "divisor_x": 2, "regions": [region]},
        ]);
        let overlays = json!({"entries": [{"directory": "new", "formats": [1, 99], "max_format": [99, 1]}]});
        let manifest = json!({"pack": {"pack_format": 9}, "overlays": overlays, "filter": {"block": [{"path": "a"}]}});
        // With its sources, the texture is not animated.
        let sources = if random.as_mut().is_some_and(|random| random.bool()) { sources } else { json!([]) };
        let more = [("assets/minecraft/atlases/blocks.json", json!({"sources": sources})), ("pack.mcmeta", manifest)];
        files.extend(more.map(|(name, json)| (name.into(), json.to_string().into())));
        let (_, bytes) = &mut files[[0, 1, 1, 3, 4, 5][random.as_mut().map_or(0, |random| random.usize(..6))]];
        let mut value = serde_json::from_slice(bytes).unwrap();
        damage_json(random, &mut value);
        *bytes = value.to_string().into();
        packs::folder(&scratch, "pack", &files)
    });
}
