//! Files from before Minecraft 1.13, and names that have changed since.

use std::collections::BTreeMap;

use ashvox::glam::IVec3;
use ashvox::import::{self, Options};
use ashvox::{BlockState, Bounds, chunk_of};
use fastanvil::Region;
use fastnbt::{ByteArray, Value, nbt};

use crate::support::*;

/// A cell, a block's number, its data, and what it must become: a name, and some of the properties.
type Case = ([i32; 3], u16, u8, &'static str);

/// The borders of chunks lie after x = 15 and z = 15.
#[rustfmt::skip]
const SCENE: &[Case] = &[
    ([0, 0, 0], 35, 14, "red_wool"),
    ([1, 0, 0], 43, 0, "smooth_stone_slab[type=double]"),
    ([2, 0, 0], 17, 5, "spruce_log[axis=x]"),
    ([3, 0, 0], 118, 2, "water_cauldron[level=2]"),
    ([4, 0, 0], 1, 15, "stone"),
    ([6, 15, 0], 2, 0, "grass_block[snowy=true]"), ([6, 16, 0], 78, 0, "snow[layers=1]"),
    ([8, 0, 0], 2, 0, "grass_block[snowy=false]"), ([8, 1, 0], 86, 0, "pumpkin"),
    ([10, 15, 0], 175, 1, "lilac[half=lower]"), ([10, 16, 0], 175, 10, "lilac[half=upper]"),
    ([12, 15, 0], 64, 5, "oak_door[facing=south,open=true,hinge=right,half=lower]"),
    ([12, 16, 0], 64, 9, "oak_door[facing=south,open=true,hinge=right,half=upper]"),
    ([15, 0, 2], 85, 0, "oak_fence[east=true,west=false,north=false,south=true]"), ([15, 0, 3], 1, 0, "stone"),
    ([16, 0, 2], 188, 0, "spruce_fence[east=false,west=true,north=false]"), ([16, 0, 1], 18, 0, "oak_leaves"),
    ([17, 0, 2], 113, 0, "nether_brick_fence[west=false]"),
    ([15, 0, 5], 102, 0, "glass_pane[east=true,west=false]"), ([16, 0, 5], 101, 0, "iron_bars[west=true,east=false]"),
    ([15, 0, 7], 54, 2, "chest[facing=north,type=left]"), ([16, 0, 7], 54, 2, "chest[facing=north,type=right]"),
    ([17, 0, 7], 146, 2, "trapped_chest[type=single]"),
    ([15, 0, 9], 53, 0, "oak_stairs[facing=east,shape=outer_left]"), ([16, 0, 9], 53, 3, "oak_stairs[facing=north,shape=straight]"),
    ([15, 0, 11], 67, 6, "cobblestone_stairs[facing=south,half=top,shape=straight]"),
    ([16, 0, 11], 67, 4, "cobblestone_stairs[facing=east,half=top,shape=inner_right]"),
    ([2, 0, 14], 139, 0, "cobblestone_wall[south=low,north=none,up=true]"),
    ([2, 0, 15], 139, 0, "cobblestone_wall[south=low,north=low,up=false]"),
    ([2, 0, 16], 107, 1, "oak_fence_gate[facing=west,in_wall=true]"),
    ([5, 0, 14], 55, 0, "redstone_wire[north=side,south=side,east=none]"),
    ([5, 0, 15], 55, 7, "redstone_wire[north=side,south=up,power=7]"), ([5, 0, 16], 1, 0, "stone"),
    ([5, 1, 16], 55, 0, "redstone_wire[north=side,east=side,south=none,west=none]"), ([6, 1, 16], 152, 0, "redstone_block"),
    ([9, 0, 15], 105, 7, "attached_melon_stem[facing=south]"), ([9, 0, 16], 103, 0, "melon"),
    ([0, 3, 4], 26, 8, "blue_bed[part=head]"),
    ([1, 3, 4], 176, 3, "red_banner[rotation=3]"),
    ([2, 3, 4], 144, 1, "creeper_head[rotation=6]"),
    ([3, 3, 4], 144, 4, "wither_skeleton_wall_skull[facing=west]"),
    ([4, 3, 4], 140, 0, "potted_allium"),
    ([5, 3, 4], 140, 0, "potted_cactus"),
];
const SIZE: IVec3 = IVec3::new(18, 17, 17);

fn block_entities(shift: IVec3) -> Vec<Value> {
    let data = [
        nbt!({"color": 11}),
        nbt!({"Base": 1}),
        nbt!({"SkullType": 4_i8, "Rot": 6_i8}),
        nbt!({"SkullType": 1_i8}),
        nbt!({"Item": "minecraft:red_flower", "Data": 2}),
        nbt!({"Item": 81, "Data": 0}),
    ];
    let placed = (0..).zip(data).map(|(x, mut data)| {
        let (Value::Compound(entries), at) = (&mut data, IVec3::new(x, 3, 4) + shift) else { unreachable!() };
        entries.extend([("x", at.x), ("y", at.y), ("z", at.z)].map(|(key, place)| (key.into(), Value::Int(place))));
        data
    });
    placed.collect()
}

fn bytes(values: impl IntoIterator<Item = u8>) -> ByteArray {
    ByteArray::new(values.into_iter().map(|byte| byte as i8).collect())
}

fn nibbles(values: impl Iterator<Item = u8>) -> ByteArray {
    bytes(Vec::from_iter(values).chunks(2).map(|pair| pair[0] | pair[1] << 4))
}

/// The numbers and the data of some cells of the scene.
fn scene_at(cells: impl Iterator<Item = IVec3>) -> (ByteArray, Vec<u8>) {
    let scene: BTreeMap<_, _> = SCENE.iter().map(|&(at, number, data, _)| (at, (number as u8, data))).collect();
    let (numbers, data): (Vec<_>, _) =
        cells.map(|cell| scene.get(&cell.to_array()).copied().unwrap_or_default()).unzip();
    (bytes(numbers), data)
}

#[track_caller]
fn assert_scene(found: &Cells, shift: IVec3) {
    assert_eq!(found.len(), SCENE.len());
    for &(at, _, _, expected) in SCENE {
        let text = &found[&(IVec3::from(at) + shift).to_array()];
        let (state, wanted) = (BlockState::parse(text), BlockState::parse(expected));
        let agrees =
            state.name == wanted.name && wanted.properties().all(|(key, value)| state.property(key) == Some(value));
        assert!(agrees, "{text} at {at:?} is not {expected}");
    }
}

/// Writes columns into their regions.
fn write_columns(scratch: &Scratch, extension: &str, columns: impl IntoIterator<Item = ([i32; 2], Value)>) {
    let mut regions = BTreeMap::new();
    for ([x, z], column) in columns {
        let region = regions
            .entry([x >> 5, z >> 5])
            .or_insert_with(|| Region::create(std::io::Cursor::new(Vec::new())).unwrap());
        region.write_chunk(x as usize & 31, z as usize & 31, &nbt_bytes(&column)).unwrap();
    }
    for ([x, z], region) in regions {
        scratch.write(&format!("save/region/r.{x}.{z}.{extension}"), region.into_inner().unwrap().into_inner());
    }
}

/// The scene's four columns, each in another region.
fn old_columns(is_anvil: bool) -> impl Iterator<Item = ([i32; 2], Value)> {
    [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().map(move |[x, z]| {
        let entities = if [x, z] == [0, 0] { block_entities(SHIFT) } else { Vec::new() };
        let level = if is_anvil {
            let sections = [0, 1].map(|y| {
                let (numbers, data) = scene_at(Bounds::of_chunk(IVec3::new(x, y, z)).cells());
                nbt!({"Y": y as i8, "Blocks": numbers, "Data": nibbles(data.into_iter())})
            });
            nbt!({"Sections": sections, "TileEntities": entities, "TerrainPopulated": 0_i8, "Biomes": bytes([134; 256])})
        } else {
            let (numbers, data) = scene_at((0..32768).map(|at| IVec3::new(16 * x + at / 2048, at % 128, 16 * z + at / 128 % 16)));
            nbt!({"Blocks": numbers, "Data": nibbles(data.into_iter()), "TileEntities": entities})
        };
        ([x - 1, z - 1], nbt!({"Level": level}))
    })
}
const SHIFT: IVec3 = IVec3::new(-16, 0, -16);

#[test]
fn a_schematic_gets_todays_states() {
    let (numbers, data) = scene_at(Bounds::new([0; 3], SIZE - 1).cells());
    let file = nbt!({"Width": SIZE.x as i16, "Height": SIZE.y as i16, "Length": SIZE.z as i16, "Materials": "Alpha",
                     "Blocks": numbers, "Data": bytes(data), "TileEntities": block_entities(IVec3::ZERO)});
    let scratch = Scratch::new();
    let path = scratch.write("old.schematic", gzip(&nbt_bytes(&file)));
    for origin in [IVec3::ZERO, IVec3::new(-7, 3, 100)] {
        assert_scene(&cells(&load(&path, &Options { origin, ..Options::default() }).world), origin);
    }
}

#[test]
fn anvil_and_mcregion_get_them_across_chunks_and_regions() {
    for (extension, is_anvil) in [("mca", true), ("mcr", false)] {
        let scratch = Scratch::new();
        write_columns(&scratch, extension, old_columns(is_anvil));
        for levels in [false, true] {
            let imported = load(&scratch.path("save"), &Options { levels, ..Options::default() });
            assert_scene(&cells(&imported.world), SHIFT);
            assert!(imported.world.chunks().any(|(_, chunk)| (chunk.biome(IVec3::ZERO).0 != 0) == is_anvil));
        }
    }
}

#[test]
fn a_cached_region_follows_the_one_beside_it() {
    let scratch = Scratch::new();
    let options = Options { cache: Some(scratch.path("cache")), ..Options::default() };
    write_columns(&scratch, "mca", old_columns(true).take(1));
    // A region that was only just written is not cached.
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert!(cells(&load(&scratch.path("save"), &options).world)[&[-1, 0, -14]].contains("east=false"));
    write_columns(&scratch, "mca", old_columns(true).skip(1));
    assert_scene(&cells(&load(&scratch.path("save"), &options).world), SHIFT);
}

#[test]
fn upper_bits_and_mappings_follow_the_program_that_wrote_them() {
    let names = |more: Value| {
        let (Value::Compound(mut file), Value::Compound(more)) = (
            nbt!({"Width": 3_i16, "Height": 1_i16, "Length": 1_i16, "Blocks": bytes([1, 2, 35]), "Data": bytes([0, 0, 4])}),
            more,
        ) else {
            unreachable!()
        };
        file.extend(more);
        let scratch = Scratch::new();
        let found =
            cells(&load(&scratch.write("a.schematic", nbt_bytes(&Value::Compound(file))), &Options::default()).world);
        Vec::from_iter(found.values().map(|state| BlockState::parse(state).id)).join(" ")
    };
    let expected = "legacy:block_257 legacy:block_514 minecraft:yellow_wool";
    assert_eq!(names(nbt!({"AddBlocks": bytes([0x12, 0])})), expected);
    assert_eq!(names(nbt!({"AddBlocks": bytes([0x21, 0]), "WEOffsetX": 0})), expected);
    assert_eq!(names(nbt!({"Add": bytes([1, 2, 0])})), expected);
    let expected = "mod:marble minecraft:grass_block minecraft:yellow_carpet";
    assert_eq!(names(nbt!({"SchematicaMapping": {"mod:marble": 1_i16, "minecraft:carpet": 35_i16}})), expected);
    assert_eq!(names(nbt!({"BlockIDs": {"1": "mod:marble", "35": "minecraft:carpet"}})), expected);
}

#[test]
fn forge_names_the_numbers_of_a_save() {
    let scratch = Scratch::new();
    let section =
        nbt!({"Y": 0_i8, "Blocks": bytes([44; 4096]), "Data": bytes([0x33; 2048]), "Add": bytes([0x11; 2048])});
    write_columns(&scratch, "mca", [([0, 0], nbt!({"Level": {"Sections": [section]}}))]);
    for (forge, expected) in [
        (nbt!({}), "legacy:block_300[data=3]"),
        (nbt!({"ItemData": [{"K": "\u{1}a:ore", "V": 300}, {"K": "\u{2}a:pick", "V": 300}]}), "a:ore[data=3]"),
        (nbt!({"Registries": {"minecraft:blocks": {"ids": [{"K": "b:log", "V": 300}]}}}), "b:log[data=3]"),
    ] {
        scratch.write("save/level.dat", gzip(&nbt_bytes(&nbt!({"FML": forge}))));
        let options = Options { cache: Some(scratch.path("cache")), ..Options::default() };
        assert_eq!(cells(&load(&scratch.path("save"), &options).world)[&[0; 3]], expected);
    }
}

#[test]
fn a_structures_names_mean_what_they_did_in_its_version() {
    let scratch = Scratch::new();
    let names = |version: Option<i32>, palette: Value| {
        let blocks = [0, 1].map(|x| nbt!({"pos": [x, 0, 0], "state": x}));
        let Value::Compound(mut file) = nbt!({"size": [2, 1, 1], "palette": palette, "blocks": blocks}) else {
            unreachable!()
        };
        file.extend(version.map(|version| ("DataVersion".into(), Value::Int(version))));
        let found = cells(&load(&scratch.write("a.nbt", nbt_bytes(&Value::Compound(file))), &Options::default()).world);
        Vec::from_iter(found.values().map(|state| BlockState::parse(state).name)).join(" ")
    };
    let old = nbt!([{"Name": "minecraft:grass"}, {"Name": "minecraft:planks", "Properties": {"variant": "birch"}}]);
    assert_eq!([names(Some(922), old.clone()), names(None, old)], ["grass_block birch_planks"; 2]);
    let slab = nbt!([{"Name": "minecraft:grass"}, {"Name": "minecraft:stone_slab", "Properties": {"type": "top"}}]);
    let found = [Some(1631), Some(1952), None].map(|version| names(version, slab.clone()));
    assert_eq!(found, ["grass smooth_stone_slab", "grass stone_slab", "grass stone_slab"]);
}

/// Real files are the oracle: their blocks forget what they took from their neighbours, as after an upgrade.
#[test]
fn neighbours_imply_what_the_game_made_of_them() {
    const IMPLIED: [&str; 7] = ["north", "east", "south", "west", "shape", "snowy", "in_wall"];
    let Some(samples) = folder_from("ASHVOX_SAMPLES") else { return };
    let (mut compared, mut wrong) = (0, Vec::new());
    for name in ["smallhouse_v2.schem", "plains_compost_pile.nbt", "multi_region.litematic"] {
        let real = cells(&import::open(samples.join("schematics").join(name), &Options::default()).unwrap().world);
        let is_tested = |state: &str| {
            ["_fence", "_pane", "_bars", "_stairs", "_wire"].iter().any(|it| BlockState::parse(state).id.ends_with(it))
        };
        let mut sections = BTreeMap::<_, (Vec<String>, Vec<usize>)>::new();
        for (&at, text) in &real {
            let state = BlockState::parse(text);
            let kept = state.properties().filter(|(key, _)| !is_tested(text) || !IMPLIED.contains(key));
            let text = format!(
                "{}[{}]",
                state.id,
                Vec::from_iter(kept.map(|(key, value)| format!("{key}={value}"))).join(",")
            );
            let (palette, indices) =
                sections.entry(chunk_of(at.into()).to_array()).or_insert((vec!["air".into()], vec![0; 4096]));
            indices[ashvox::Chunk::index(at.into())] =
                palette.iter().position(|known| *known == text).unwrap_or_else(|| {
                    palette.push(text);
                    palette.len() - 1
                });
        }
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for ([x, y, z], (palette, indices)) in sections {
            let states = nbt!({"data": pack_bits(&indices, 10, true), "palette": palette});
            columns.entry([x, z]).or_default().push(nbt!({"Y": y, "block_states": states}));
        }
        let (scratch, column) =
            (Scratch::new(), |it| nbt!({"DataVersion": 3955, "UpgradeData": {"Sides": 1_i8}, "sections": it}));
        write_columns(&scratch, "mca", columns.into_iter().map(|(at, sections)| (at, column(sections))));
        let found = cells(&load(&scratch.path("save"), &Options::default()).world);
        for (at, text) in real.iter().filter(|(_, text)| is_tested(text)) {
            compared += 1;
            let implied = |text| IMPLIED.map(|key| BlockState::parse(text).property(key));
            wrong.extend(
                (implied(text) != implied(&found[at])).then(|| format!("{name} {at:?}: {} for {text}", found[at])),
            );
        }
    }
    // A few blocks of a real file were placed, or cut from their surroundings, without an update.
    assert!(compared > 2000 && wrong.len() * 400 < compared, "of {compared}: {wrong:#?}");
}
