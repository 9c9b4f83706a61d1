//! What the game loads although it is odd: statuses after upgrades, NBT and compression.

use std::io::Write;

use ashvox::import::{self, Options};
use fastanvil::CompressionScheme;
use fastnbt::{Value, nbt};

use crate::saves::{region, stored};
use crate::support::*;

fn blocks_in(bytes: impl AsRef<[u8]>) -> u64 {
    let summary = import::inspect(Scratch::new().write("file", bytes), &Options::default());
    summary.map_or(0, |summary| summary.blocks)
}

fn stone_column(rest: Value) -> Vec<u8> {
    let Value::Compound(mut column) = rest else { panic!("a column is a compound") };
    column.insert("sections".into(), nbt!([{"Y": 0_i8, "block_states": {"palette": ["stone"]}}]));
    nbt_bytes(&Value::Compound(column))
}

#[test]
fn a_column_counts_if_it_was_ever_finished() {
    for (column, is_finished) in [
        (nbt!({"Status": "minecraft:full"}), true),
        (nbt!({"Status": "mobs_spawned"}), true),
        (nbt!({"Status": "minecraft:features"}), false),
        (nbt!({"Status": "empty", "below_zero_retrogen": {"target_status": "heightmaps"}}), true),
        (nbt!({"Status": "noise", "below_zero_retrogen": {"target_status": "minecraft:spawn"}}), true),
        (nbt!({"Status": "empty", "below_zero_retrogen": {"target_status": "carvers"}}), false),
        (nbt!({"status": "minecraft:noise_biomes", "retrogen": {"target_status": "minecraft:full"}}), true),
        (nbt!({"status": "minecraft:noise_biomes", "retrogen": {"target_status": "minecraft:terrain"}}), false),
        (nbt!({"Status": "empty", "UpgradeData": {"Sides": 0_i8}}), true),
    ] {
        assert_eq!(
            blocks_in(region([stored(stone_column(column.clone()))])),
            if is_finished { 4096 } else { 0 },
            "{column:?}"
        );
    }
}

#[test]
fn nothing_after_the_root_matters() {
    let plain = nbt_bytes(&row_schem(&["t:a", "t:b"]));
    let whole = gzip(&plain);
    let changed = |at: usize, bits: u8| {
        Vec::from_iter(whole.iter().enumerate().map(|(i, byte)| byte ^ if i == at { bits } else { 0 }))
    };
    for (case, bytes) in [
        ("padding", [&whole[..], &[0; 100]].concat()),
        ("garbage", [&whole[..], b"<html>\xff\xff\xff\xff"].concat()),
        ("no trailer", whole[..whole.len() - 8].to_vec()),
        ("checksum", changed(whole.len() - 6, 1)),
        ("length", changed(whole.len() - 2, 1)),
        ("reserved flag", changed(3, 0x40)),
        ("two members", [gzip(&plain[..20]), gzip(&plain[20..])].concat()),
        ("more content", gzip(&[&plain[..], b"more"].concat())),
    ] {
        assert_eq!(blocks_in(bytes), 2, "{case}");
    }
    assert_refused(&Scratch::new().write("cut.schem", &whole[..whole.len() / 2]), "cannot be decompressed");

    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(&stone_column(nbt!({"Status": "full"}))).unwrap();
    let zlib = zlib.finish().unwrap();
    let mut bytes = region([(CompressionScheme::Zlib, zlib.clone())]);
    bytes.truncate(8192 + 5 + zlib.len() - 4);
    assert_eq!(blocks_in(bytes), 4096);
}

#[test]
fn values_of_other_types_and_repeated_keys_are_read_as_the_game_reads_them() {
    let deep = (0..500).fold(nbt!({}), |inner, _| nbt!({"a": inner}));
    let sections = nbt!([
        {"Y": 1.0_f32, "biomes": "none", "block_states": {"palette": [{"Name": "stone", "Properties": 3}]}},
        {"Y": 2_i64, "block_states": {"palette": [{"name": "stone"}]}},
        {"Y": 3, "block_states": 7},
    ]);
    let column = nbt_bytes(&nbt!({"Status": "empty", "DataVersion": 4000_i16, "deep": deep, "sections": sections}));
    let again = nbt_bytes(&nbt!({"Status": "full"}));
    let scratch = Scratch::new();
    let path = scratch.write("r.0.0.mca", region([stored([&column[..column.len() - 1], &again[3..]].concat())]));
    let imported = load(&path, &Options::default());
    assert_eq!((imported.bounds.min.y, imported.bounds.max.y, imported.warnings.len()), (16, 31, 0));
}

#[test]
fn the_length_of_the_indices_tells_their_width_and_padding() {
    let indices = Vec::from_iter((0..4096).map(|cell| usize::from(cell % 7 == 0) * (1 + cell % 16)));
    let expected = indices.iter().filter(|&&index| index > 0).count() as u64;
    for (version, bits, padded) in [(2230, 5, true), (3955, 5, false), (2586, 7, true), (1631, 14, false)] {
        let section =
            nbt!({"Y": 0_i8, "Palette": numbered_palette(17), "BlockStates": pack_bits(&indices, bits, padded)});
        let column = nbt!({"DataVersion": version, "Level": {"Status": "full", "Sections": [section]}});
        assert_eq!(blocks_in(region([stored(nbt_bytes(&column))])), expected, "{version}");
    }
}

#[test]
fn biomes_are_read_by_their_length_and_under_either_key() {
    let scratch = Scratch::new();
    let halves = |side: usize| Vec::from_iter((0..side.pow(3)).map(|cell| cell / side % side * 2 / side));
    for (key, side, bits) in [("biomes", 4, 1), ("noise_biomes", 4, 1), ("biomes", 16, 1), ("biomes", 16, 3)] {
        let biomes = nbt!({"palette": ["swamp", "dappled_forest"], "data": pack_bits(&halves(side), bits, true)});
        let section = nbt!({"Y": 0_i8, "block_states": {"palette": ["stone"]}, key: biomes});
        let column = nbt_bytes(&nbt!({"DataVersion": 5130, "status": "full", "sections": [section]}));
        let world = load(&scratch.write("r.0.0.mca", region([stored(column)])), &Options::default()).world;
        let (_, chunk) = world.chunks().find(|(at, _)| at.to_array() == [0; 3]).unwrap();
        let [north, also_north, south] = [[1, 1, 1], [14, 14, 7], [1, 1, 8]].map(|cell| chunk.biome(cell.into()).0);
        assert!(north == also_north && north != south && north * south != 0, "{key} {side} {bits}");
    }
}
