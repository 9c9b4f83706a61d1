//! Real files against the values that other readers found in them.

use std::fs;

use ashvox::glam::IVec3;
use ashvox::import::{self, Options, Structure};
use serde_json::Value;

use crate::support::{folder_from, load};

fn point(value: &Value) -> IVec3 {
    IVec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

fn check_every(format: &str) {
    let Some(folder) = folder_from("ASHVOX_SAMPLES") else { return };
    let expected: Value = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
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
        assert_eq!(world.counts().iter().sum::<u64>(), summary.blocks, "{name}");
        assert_eq!(world.counts().iter().filter(|&&count| count > 0).count(), expected["distinct_states"], "{name}");
        for probe in expected["probes"].as_array().unwrap() {
            let state = world.registry().name(world.block(summary.bounds.min + point(&probe["rel"]))).unwrap();
            assert_eq!(state, probe["state"], "{name}: {probe}");
            if let Ok([r, g, b, _]) = serde_json::from_value::<[u8; 4]>(probe["rgba"].clone()) {
                let structure = Structure::open(&path, &options).unwrap();
                let colour = structure.states().iter().find(|entry| entry.0 == state).unwrap().1.unwrap();
                assert_eq!(colour[..3], [r, g, b], "{name}: {probe}");
                let is_clear = probe["material"] == "_glass" || probe["material"] == "_blend";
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
