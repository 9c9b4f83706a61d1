//! Biomes, in every layout that saves and schematics have for them.

use std::collections::BTreeMap;
use std::fs::File;

use ashvox::glam::IVec3;
use ashvox::import::{Options, Packs};
use ashvox::{BiomeId, Bounds, RegistryBuilder, World, chunk_of};
use fastanvil::Chunk as _;
use fastnbt::{ByteArray, IntArray, Value, nbt};

use crate::saves::{region, stored};
use crate::support::*;

/// Names with their numbers before 1.18.
const BIOMES: [(&str, i32); 5] =
    [("minecraft:plains", 1), ("swamp", 6), ("desert", 2), ("dark_forest", 29), ("mod:plains", 300)];

/// An index into [`BIOMES`] that is the same throughout each cube of 4x4x4 blocks, and has no symmetry.
fn pattern(cell: IVec3) -> usize {
    (cell / 4).dot(IVec3::new(1, 2, 3)) as usize % BIOMES.len()
}

fn ids<const N: usize>(names: [&str; N]) -> [BiomeId; N] {
    let biomes = Packs::open([""; 0]).unwrap().biomes(&mut RegistryBuilder::new()).unwrap();
    names.map(|name| biomes.id(name))
}

fn biome(world: &World, cell: IVec3) -> BiomeId {
    world.chunk(chunk_of(cell)).unwrap().biome(cell)
}

#[track_caller]
fn assert_stone_in(world: &World, whole: Bounds, expected: impl Fn(IVec3) -> usize) {
    let ids = ids(BIOMES.map(|biome| biome.0));
    for cell in whole.cells() {
        assert_eq!(world.registry().name(world.block(cell)), Some("minecraft:stone"));
        assert_eq!(biome(world, cell), ids[expected(cell)], "{cell}");
    }
}

fn unknown(_: IVec3) -> usize {
    BIOMES.len() - 1
}

fn save(column: Value) -> World {
    let scratch = Scratch::new();
    let imported = load(&scratch.write("r.0.0.mca", region([stored(nbt_bytes(&column))])), &Options::default());
    assert_eq!(imported.warnings, [""; 0]);
    imported.world
}

fn numbered(biomes: Value) -> World {
    let sections = [nbt!({"Y": -1_i8}), nbt!({"Y": 2_i8, "Palette": [{"Name": "stone"}]})];
    save(nbt!({"DataVersion": 2230, "Level": {"Status": "full", "Sections": sections, "Biomes": biomes}}))
}

fn named(biomes: Value) -> World {
    let section = nbt!({"Y": 2_i8, "block_states": {"palette": [{"Name": "stone"}]}, "biomes": biomes});
    save(nbt!({"DataVersion": 3955, "Status": "full", "sections": [section]}))
}

#[test]
fn biomes_that_look_alike_share_an_id() {
    let [plains, beach, swamp, grove, snowy, foreign] =
        ids(["plains", "minecraft:beach", "swamp", "grove", "snowy_plains", "mod:plains"]);
    assert_eq!([beach, grove, foreign], [plains, snowy, BiomeId::NONE]);
    assert!(plains != swamp && plains != BiomeId::NONE);
}

#[test]
fn a_save_has_biomes_in_each_of_its_three_layouts() {
    let section = Bounds::of_chunk(IVec3::Y * 2);
    let numbers = |max: [i32; 3], scale: i32| {
        let cells = Bounds::new([0; 3], max).cells();
        Value::IntArray(IntArray::new(cells.map(|cell| BIOMES[pattern(cell * scale)].1).collect()))
    };
    assert_stone_in(&numbered(numbers([15, 0, 15], 1)), section, |cell| pattern(cell.with_y(0)));
    assert_stone_in(&numbered(numbers([3, 63, 3], 4)), section, pattern);
    let indices: Vec<_> = Bounds::new([0, 8, 0], [3, 11, 3]).cells().map(|cube| pattern(cube * 4)).collect();
    let palette = BIOMES.map(|biome| biome.0);
    assert_stone_in(&named(nbt!({"palette": palette, "data": pack_bits(&indices, 3, true)})), section, pattern);
    assert_stone_in(&named(nbt!({"palette": ["desert"]})), section, |_| 2);
}

#[test]
fn odd_biomes_do_not_cost_a_save_its_blocks() {
    for odd in [
        nbt!("plains"),
        nbt!([I; 1, 1, 1]),
        nbt!({"palette": []}),
        nbt!({"palette": [7]}),
        nbt!({"palette": ["swamp", "desert"], "data": [L;]}),
        nbt!({"palette": ["swamp", "desert", "plains"], "data": [L; -1, -1]}),
    ] {
        for world in [numbered(odd.clone()), named(odd)] {
            assert_stone_in(&world, Bounds::of_chunk(IVec3::Y * 2), unknown);
        }
    }
}

#[test]
fn a_schematic_has_biomes_by_column_or_by_block_and_is_written_with_them() {
    let (scratch, whole) = (Scratch::new(), Bounds::new([0; 3], [20, 17, 32]));
    let open = |mut file: Value, is_nested: bool| {
        let Value::Compound(entries) = &mut file else { unreachable!() };
        entries.extend(
            [("Width", 21), ("Height", 18), ("Length", 33)].map(|(key, side)| (key.into(), Value::Short(side))),
        );
        let file = if is_nested { nbt!({"Schematic": file}) } else { file };
        load(&scratch.write("a.schem", gzip(&nbt_bytes(&file))), &Options::default()).world
    };
    let (stone, blocks) = (nbt!({"stone": 0}), ByteArray::new(vec![0; whole.volume() as usize]));
    // From 126 on, the palette has indices of both one byte and two.
    for first in [0, 126] {
        let palette: BTreeMap<_, _> = BIOMES.iter().map(|biome| biome.0).zip(first as i32..).collect();
        let data = |cells: Bounds| {
            let varint = |index: usize| if index < 128 { vec![index as i8] } else { vec![index as i8, 1] };
            ByteArray::new(cells.cells().flat_map(|cell| varint(first + pattern(cell))).collect())
        };
        let floor = data(Bounds { max: whole.max.with_y(0), ..whole });
        let v2 =
            nbt!({"Version": 2, "Palette": stone, "BlockData": blocks, "BiomePalette": palette, "BiomeData": floor});
        assert_stone_in(&open(v2, false), whole, |cell| pattern(cell.with_y(0)));
        let v3 = |biomes| nbt!({"Version": 3, "Blocks": {"Palette": stone, "Data": blocks}, "Biomes": biomes});
        let world = open(v3(nbt!({"Palette": palette, "Data": data(whole)})), true);
        assert_stone_in(&world, whole, pattern);
        // A biome that is not known is written as plains.
        ashvox::import::write_schem(&world, whole, scratch.path("written.schem")).unwrap();
        let written = load(&scratch.path("written.schem"), &Options::default()).world;
        assert_stone_in(&written, whole, |cell| pattern(cell) % unknown(cell));
        for odd in [nbt!(3), nbt!({"Palette": palette, "Data": [B; 1]})] {
            assert_stone_in(&open(v3(odd), true), whole, unknown);
        }
    }
}

#[test]
fn real_saves_have_the_biomes_that_fastanvil_finds() {
    let Some(samples) = folder_from("ASHVOX_SAMPLES") else { return };
    let biomes = Packs::open([""; 0]).unwrap().biomes(&mut RegistryBuilder::new()).unwrap();
    for name in ["1.14.4/region/r.0.-1.mca", "1.16.1/region/r.0.-1.mca", "1.18.1_terrain/region/r.0.-1.mca"] {
        let path = samples.join("worlds").join(name);
        let world = load(&path, &Options::default()).world;
        let mut region = fastanvil::Region::from_stream(File::open(path).unwrap()).unwrap();
        let mut compared = 0;
        for (at, chunk) in world.chunks().filter(|(at, chunk)| at.y == 3 && !chunk.bounds().is_empty()) {
            let bytes = region.read_chunk(at.x as usize % 32, at.z.rem_euclid(32) as usize).unwrap().unwrap();
            let theirs = fastanvil::JavaChunk::from_bytes(&bytes).unwrap();
            for cell in Bounds::new([0; 3], [3; 3]).cells().map(|cube| cube * 4 + 2) {
                let camel =
                    format!("{:?}", theirs.biome(cell.x as usize, 48 + cell.y as isize, cell.z as usize).unwrap());
                let words = camel.chars().map(|c| format!("{}{c}", if c.is_uppercase() { "_" } else { "" }));
                let expected = biomes.id(&words.collect::<String>().to_lowercase()[1..]);
                assert!(expected != BiomeId::NONE && chunk.biome(cell) == expected, "{name}: {camel} at {at}, {cell}");
                compared += 1;
            }
        }
        assert!(compared > 0, "{name}");
    }
}
