//! Real files against the values that other readers found in them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use ashvox::glam::{IVec3, Vec3};
use ashvox::import::{self, Mesh, Options, Structure, split_furnishings};
use serde_json::Value;

use crate::support::{folder_from, load};

fn point(value: &Value) -> IVec3 {
    IVec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

/// The folder of samples, and the right answers for them.
fn samples() -> Option<(PathBuf, Value)> {
    let folder = folder_from("ASHVOX_SAMPLES")?;
    let expected = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    Some((folder, expected))
}

fn check_every(format: &str) {
    let Some((folder, expected)) = samples() else { return };
    let files = expected["files"].as_object().unwrap();
    let files: Vec<_> = files.iter().filter(|(_, expected)| expected["format"] == format).collect();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let (path, options) = (folder.join(name), Options::default());
        let summary = import::inspect(&path, &options).unwrap();
        assert_eq!(summary.blocks, expected["blocks"], "{name}");
        assert_eq!(summary.bounds.size().as_ivec3(), point(&expected["size"]), "{name}");
        assert_eq!(summary.counts.len(), expected["distinct_names"], "{name}");
        assert_eq!(summary.warnings, [""; 0], "{name}");
        for (block, count) in expected["top"].as_object().unwrap() {
            assert_eq!(summary.counts[block], *count, "{name}: {block}");
        }
        match format {
            "vox" => assert_eq!(summary.bounds.min, IVec3::ZERO, "{name}"),
            "litematic" => {}
            _ => assert_eq!(summary.bounds.min, point(&expected["min"]), "{name}"),
        }

        let imported = load(&path, &options);
        let world = &imported.world;
        assert_eq!((imported.bounds, world.bounds()), (summary.bounds, summary.bounds), "{name}");
        // The other readers know nothing of furnishings, and to them an entity's cell is air.
        let plain = |block| split_furnishings(world.registry().name(block).unwrap()).0;
        let counts = world.registry().blocks().zip(world.counts()).map(|((block, _), count)| (plain(block), count));
        let counts = Vec::from_iter(counts.filter(|&(state, count)| count > 0 && state != "minecraft:air"));
        assert_eq!(counts.iter().map(|(_, count)| count).sum::<u64>(), summary.blocks, "{name}");
        assert_eq!(BTreeMap::from_iter(counts).len(), expected["distinct_states"], "{name}");
        for probe in expected["probes"].as_array().unwrap() {
            let state = plain(world.block(summary.bounds.min + point(&probe["rel"])));
            assert_eq!(state, probe["state"], "{name}: {probe}");
            if let Ok([r, g, b, _]) = serde_json::from_value::<[u8; 4]>(probe["rgba"].clone()) {
                let structure = Structure::open(&path, &options).unwrap();
                let colour = structure.states().iter().find(|entry| entry.0 == state).unwrap().1.unwrap().colour;
                assert_eq!(colour[..3], [r, g, b], "{name}: {probe}");
                let is_clear = matches!(probe["material"].as_str(), Some("_glass" | "_blend" | "_media"));
                assert_eq!(colour[3] < 255, is_clear, "{name}: {probe}");
            }
        }
    }
}

#[test]
fn vox() {
    check_every("vox");
}

#[test]
fn schem() {
    check_every("schem");
}

#[test]
fn litematic() {
    check_every("litematic");
}

#[test]
fn structure_nbt() {
    check_every("nbt");
}

#[test]
fn anvil() {
    check_every("anvil");
}

#[test]
fn meshes() {
    let Some((folder, expected)) = samples() else { return };
    for (name, expected) in expected["meshes"].as_object().unwrap() {
        let mesh = Mesh::open(folder.join(name)).unwrap();
        assert_eq!(mesh.triangles(), expected["triangles"], "{name}");
        for (corner, key) in mesh.bounds().into_iter().zip(["min", "max"]) {
            let expected = Vec3::from_array(serde_json::from_value(expected[key].clone()).unwrap());
            assert!(corner.abs_diff_eq(expected, 1e-3), "{name}: {corner}");
        }
        assert_eq!(mesh.unresolved(), [""; 0]);
    }
}

#[test]
fn packs() {
    let Some((folder, expected)) = samples() else { return };
    for (name, expected) in expected["packs"].as_object().unwrap() {
        let summary = import::inspect(folder.join(name), &Options::default()).unwrap();
        assert_eq!(summary.blocks, *expected.get("blockstates").unwrap_or(&expected["textures"]), "{name}");
    }
}

#[test]
fn a_mods_pack_stands_alone_but_for_the_games_textures() {
    let Some((folder, _)) = samples() else { return };
    let summary = import::inspect(folder.join("packs/farmers_delight"), &Options::default()).unwrap();
    let others: Vec<_> = summary.unresolved.iter().filter(|missing| !missing.starts_with("texture ")).collect();
    assert_eq!(others, [""; 0]);
}

#[test]
fn every_state_of_the_game_resolves_with_its_assets() {
    let (Some((folder, _)), Some(vanilla)) = (samples(), folder_from("ASHVOX_VANILLA")) else { return };
    let options = Options { packs: vec![vanilla], ..Options::default() };
    let imported = load(&folder.join("schematics/all_states_1.20.2_v3.schem"), &options);
    assert_eq!(imported.unresolved, [""; 0]);
    assert_eq!(imported.world.registry().blocks().len(), 1 + 24_272);
}
