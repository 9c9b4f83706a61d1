//! Signs, chests, paintings and the like: read from every format, drawn from a pack, and exported.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ashvox::glam::{IVec3, Vec3};
use ashvox::import::{self, Imported, Options, split_furnishings};
use fastnbt::{ByteArray, IntArray, Value, nbt};
use fastrand::Rng;
use serde_json::json;

use crate::saves::{region, stored};
use crate::support::*;

const SIGN: &str = "minecraft:oak_sign[rotation=0]";

/// With its position.
type Entity = ([f64; 3], Value);

fn joined(first: Value, second: Value) -> Value {
    let (Value::Compound(first), Value::Compound(second)) = (first, second) else { panic!("both are compounds") };
    Value::Compound(first.into_iter().chain(second).collect())
}

/// A structure of blocks in a row along x, each with its data, and of entities.
fn template(version: i32, blocks: &[(&str, Value)], entities: &[Entity]) -> Vec<u8> {
    let names = Vec::from_iter(BTreeMap::from_iter(blocks.iter().map(|block| (block.0, ()))).into_keys());
    let placed = (0..).zip(blocks).map(
        |(x, (name, data))| nbt!({"pos": [x, 0, 0], "state": names.binary_search(name).unwrap() as i32, "nbt": data}),
    );
    let entities = entities.iter().map(|(position, data)| nbt!({"pos": position.to_vec(), "nbt": data}));
    let palette = Vec::from_iter(names.iter().map(|name| nbt!({"Name": name})));
    let (blocks, entities) = (Vec::from_iter(placed), Vec::from_iter(entities));
    nbt_bytes(&nbt!({"DataVersion": version, "palette": palette, "blocks": blocks, "entities": entities}))
}

/// The furnishings of each cell that has any.
fn furnishings(imported: &Imported) -> BTreeMap<[i32; 3], serde_json::Value> {
    let parsed = |(cell, name): (_, String)| Some((cell, serde_json::from_str(split_furnishings(&name).1).ok()?));
    cells(&imported.world).into_iter().filter_map(parsed).collect()
}

/// A sign at 1,0,0 between two air blocks, a frame above it and a cow, in each format.
fn one_scene(scratch: &Scratch) -> Vec<PathBuf> {
    let (text, frame) = (nbt!({"Text2": "\"Inn\""}), nbt!({"Facing": 3_i8, "Item": {"id": "minecraft:apple"}}));
    let entities = |place: &dyn Fn([f64; 3], &str, Value) -> Value| {
        vec![
            place([1.5, 1.5, 0.03125], "minecraft:item_frame", frame.clone()),
            place([0.5, 0.0, 0.5], "minecraft:cow", nbt!({})),
        ]
    };
    let flat = |key: &'static str, by: [f64; 3]| {
        entities(&move |at, id, data| {
            joined(data, nbt!({key: id, "Pos": [at[0] + by[0], at[1] + by[1], at[2] + by[2]]}))
        })
    };
    let (palette, data) = (nbt!({"minecraft:air": 0, SIGN: 1}), ByteArray::new(vec![0, 1, 0, 0, 0, 0]));
    let size =
        nbt!({"DataVersion": 2730, "Width": 3_i16, "Height": 2_i16, "Length": 1_i16, "Offset": [I; 100, 64, -7]});
    let second = |by| {
        let sign = joined(text.clone(), nbt!({"Pos": [I; 1, 0, 0]}));
        let body = nbt!({"Version": 2, "Palette": palette.clone(), "BlockData": data.clone(), "BlockEntities": [sign]});
        joined(joined(size.clone(), body), nbt!({"Entities": flat("Id", by)}))
    };
    let blocks = nbt!({"Palette": palette.clone(), "Data": data.clone(), "BlockEntities": [{"Pos": [I; 1, 0, 0], "Data": text.clone()}]});
    let nested = entities(&|at, id, data| nbt!({"Pos": at.to_vec(), "Id": id, "Data": data}));
    let third = joined(size.clone(), nbt!({"Version": 3, "Blocks": blocks, "Entities": nested}));

    let states = nbt!([{"Name": "minecraft:air"}, {"Name": "minecraft:oak_sign", "Properties": {"rotation": "0"}}]);
    let sign = joined(text.clone(), nbt!({"x": 1, "y": 0, "z": 0}));
    let backwards = nbt!({"Position": {"x": 12, "y": 6, "z": 0}, "Size": {"x": -3, "y": -2, "z": 1},
        "BlockStatePalette": states.clone(), "BlockStates": pack_bits(&[0, 1, 0, 0, 0, 0], 2, false),
        "TileEntities": [sign.clone()], "Entities": flat("id", [-2.0, -1.0, 0.0])});
    let placed = entities(&|at, id, data| nbt!({"pos": at.to_vec(), "nbt": joined(data, nbt!({"id": id}))}));
    let structure = nbt!({"DataVersion": 2730, "size": [3, 2, 1], "palette": states.clone(), "entities": placed,
        "blocks": [{"pos": [1, 0, 0], "state": 1, "nbt": text.clone()}]});

    let indices = pack_bits(&Vec::from_iter((0..4096).map(|cell| usize::from(cell == 1))), 4, true);
    let old = nbt!({"DataVersion": 2586, "Level": {"Status": "full", "TileEntities": [sign.clone()], "Entities": flat("id", [0.0; 3]),
        "Sections": [{"Y": 0_i8, "Palette": states.clone(), "BlockStates": indices.clone()}]}});
    let new = nbt!({"DataVersion": 3337, "Status": "full", "block_entities": [sign],
        "sections": [{"Y": 0_i8, "block_states": {"palette": states, "data": indices}}]});
    let apart = nbt!({"DataVersion": 3337, "Entities": flat("id", [0.0; 3])});
    for (name, column) in [("old/region", old), ("new/region", new), ("new/entities", apart)] {
        scratch.write(&format!("{name}/r.0.0.mca"), region([stored(nbt_bytes(&column))]));
    }
    let files = [
        ("specified.schem", second([0.0; 3])),
        ("worldedit.schem", second([100.0, 64.0, -7.0])),
        ("nested.schem", nbt!({"Schematic": third.clone()})),
        ("root.schem", third),
        ("backwards.litematic", nbt!({"MinecraftDataVersion": 2730, "Regions": {"a": backwards}})),
        ("structure.nbt", structure),
    ];
    let files = files.into_iter().map(|(name, root)| scratch.write(name, nbt_bytes(&root)));
    files.chain(["old", "new"].map(|save| scratch.path(save))).collect()
}

#[test]
fn every_format_furnishes_the_same_cells_and_counts_only_its_blocks() {
    let scratch = Scratch::new();
    let cow = BTreeMap::from([("minecraft:cow".to_owned(), 1)]);
    for path in one_scene(&scratch) {
        let imported = load(&path, &Options::default());
        let found = furnishings(&imported);
        assert_eq!(Vec::from_iter(found.keys()), [&[1, 0, 0], &[1, 1, 0]], "{path:?}");
        assert_eq!(found[&[1, 0, 0]]["block"]["front_text"]["messages"][1], "\"Inn\"", "{path:?}");
        let frame = &found[&[1, 1, 0]]["entities"][0];
        assert_eq!((&frame["Pos"], &frame["Item"]["id"]), (&json!([0.5, 0.5, 0.03125]), &json!("apple")), "{path:?}");
        assert_eq!(imported.left_out, cow, "{path:?}");

        let summary = import::inspect(&path, &Options::default()).unwrap();
        assert_eq!((summary.blocks, summary.bounds.volume(), &summary.left_out), (1, 1, &cow), "{path:?}");
        assert!(summary.warnings.is_empty());
    }
}

#[test]
fn a_save_is_furnished_without_a_scan_and_after_its_entities_change() {
    let scratch = Scratch::new();
    let save = one_scene(&scratch).pop().unwrap();
    let options = Options { cache: Some(scratch.path("cache")), ..Options::default() };
    // A file that was only just written is not cached.
    for file in ["region", "entities"].map(|folder| save.join(folder).join("r.0.0.mca")) {
        std::fs::File::options().write(true).open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let [first, cached] = [(); 2].map(|()| load(&save, &options));
    assert_eq!((cells(&first.world), &first.left_out), (cells(&cached.world), &cached.left_out));

    let empty = ashvox::RegistryBuilder::new().finish().unwrap();
    let mut streamed = import::Library::new(&empty, [""; 0]).unwrap().stream(&save, &Options::default()).unwrap();
    streamed.stream_around(Default::default(), 2).unwrap();
    streamed.wait_until_ready();
    assert_eq!(cells(&streamed), cells(&first.world));

    drop((first, cached));
    scratch.write("new/entities/r.0.0.mca", region([stored(vec![99])]));
    let damaged = load(&save, &options);
    assert_eq!((furnishings(&damaged).len(), damaged.left_out.len()), (1, 1));
    assert!(damaged.left_out.keys().all(|kind| kind.contains("damaged")));
}

#[test]
fn each_versions_form_of_a_sign_and_a_banner_means_the_same() {
    let scratch = Scratch::new();
    let read = |version, block, data| {
        let path = scratch.write("a.nbt", template(version, &[(block, data)], &[]));
        furnishings(&load(&path, &Options::default())).remove(&[0; 3]).unwrap()["block"].take()
    };
    let side = |line: Value| nbt!({"front_text": {"messages": [line], "color": "lime", "has_glowing_text": 1_i8}});
    let json = r#"{"text":"a","extra":[{"text":"b","color":"red","bold":true}]}"#;
    for (version, data) in [
        (1631, nbt!({"Text1": "a§c§lb", "Color": "lime", "GlowingText": 1_i8})),
        (2730, nbt!({"Text1": json, "Text2": "null", "Color": "lime", "GlowingText": 1_i8})),
        (3955, side(nbt!(r##"["a",{"translate":"b","color":"#FF5555","bold":true}]"##))),
        (4556, side(nbt!({"text": "", "extra": [{"": "a"}, {"text": "b", "color": "red", "bold": 1_i8}]}))),
    ] {
        let front = read(version, SIGN, data)["front_text"].take();
        let line: serde_json::Value = serde_json::from_str(front["messages"][0].as_str().unwrap()).unwrap();
        assert_eq!(line["extra"], json!(["a", {"text": "b", "color": "#ff5555", "bold": true}]), "{version}");
        assert_eq!((&front["messages"][1], &front["color"]), (&json!("\"\""), &json!("lime")), "{version}");
        assert_eq!(front["has_glowing_text"], true);
    }
    assert_eq!(read(4556, SIGN, side(nbt!("\"a\"")))["front_text"]["messages"][0], r#""\"a\"""#);

    for (version, data) in [
        (2730, nbt!({"Patterns": [{"Pattern": "cre", "Color": 14}]})),
        (3955, nbt!({"patterns": [{"pattern": "minecraft:creeper", "color": "red"}]})),
    ] {
        assert_eq!(read(version, "white_banner", data), json!({"patterns": [{"pattern": "creeper", "color": "red"}]}));
    }
}

#[test]
fn entities_from_before_the_flattening_take_todays_names_and_sides() {
    let scratch = Scratch::new();
    let item = |id, damage: i16| nbt!({"id": id, "Damage": damage});
    let entities = [
        nbt!({"id": "Painting", "Dir": 0_i8, "Motive": "DonkeyKong"}),
        nbt!({"id": "ItemFrame", "Direction": 3_i8, "ItemRotation": 1_i8, "Item": {"id": 35_i16, "Damage": 14_i16}}),
        nbt!({"id": "ArmorStand", "Equipment": [item("minecraft:torch", 0), {}, {}, {}, item("minecraft:skull", 4)]}),
    ];
    let path = scratch.write("a.nbt", template(100, &[], &entities.map(|data| ([0.5, -1.0, 0.5], data))));
    let found = furnishings(&load(&path, &Options::default()));
    let [hung, stand] = [-1, 0].map(|y| &found[&[0, y, 0]]["entities"]);
    assert_eq!((&hung[0]["variant"], &hung[0]["facing"]), (&json!("donkey_kong"), &json!(2)));
    assert_eq!([&hung[1]["Facing"], &hung[1]["ItemRotation"]], [5, 2]);
    let items = [&hung[1]["Item"], &stand[0]["HandItems"][0], &stand[0]["ArmorItems"][3]];
    assert_eq!(items.map(|item| &item["id"]), ["red_wool", "torch", "creeper_head"]);
}

/// One of everything.
fn furniture() -> (Vec<(&'static str, Value)>, Vec<Entity>) {
    let item = nbt!({"id": "leather_helmet", "Slot": 1_i8, "tag": {"display": {"color": 255}}});
    let blocks = vec![
        (SIGN, nbt!({"back_text": {"messages": ["\"]{\u{202e}é\"", "{\"text\":\"ab\",\"italic\":true}"]}})),
        ("red_banner", nbt!({"patterns": [{"pattern": "border", "color": "blue"}]})),
        ("decorated_pot", nbt!({"sherds": ["brick", "heart_pottery_sherd"]})),
        ("campfire", nbt!({"Items": [item.clone()]})),
    ];
    let turned = nbt!({"scale": [2.0_f32, 0.5_f32, 1.0_f32], "left_rotation": {"axis": [0, 1, 0], "angle": 0.5_f32}});
    let entities = [
        nbt!({"id": "painting", "Motive": "SkullAndRoses", "Facing": 1_i8}),
        nbt!({"id": "glow_item_frame", "Facing": 1_i8, "ItemRotation": 3_i8, "Item": item.clone()}),
        nbt!({"id": "armor_stand", "Rotation": [30_f32, 0_f32], "Pose": {"Head": [1_f32, 2_f32, 3_f32]}, "equipment": {"head": item.clone()}}),
        nbt!({"id": "block_display", "block_state": {"Name": "chest", "Properties": {"facing": "east"}}, "transformation": turned}),
        nbt!({"id": "item_display", "item": item, "Passengers": [{"id": "cushion", "color": "red"}]}),
    ];
    (blocks, (0..).zip(entities).map(|(index, data)| ([f64::from(index) * 3.0 + 0.5, 2.0, 0.25], data)).collect())
}

#[test]
fn an_export_keeps_furnishings_as_the_formats_own_entities() {
    let (scratch, (blocks, entities)) = (Scratch::new(), furniture());
    let origin = IVec3::new(-20, 5, 15);
    let first =
        load(&scratch.write("a.nbt", template(3955, &blocks, &entities)), &Options { origin, ..Options::default() });
    assert_eq!(furnishings(&first).len(), blocks.len() + entities.len());
    import::write_schem(&first.world, first.bounds, scratch.path("a.schem")).unwrap();
    let again = load(&scratch.path("a.schem"), &Options { origin: first.bounds.min, ..Options::default() });
    assert_eq!(cells(&again.world), cells(&first.world));

    let file = std::fs::File::open(scratch.path("a.schem")).unwrap();
    let root =
        serde_json::to_value(fastnbt::from_reader::<_, Value>(flate2::read::GzDecoder::new(file)).unwrap()).unwrap();
    let (blocks, entities) = (&root["Schematic"]["Blocks"], &root["Schematic"]["Entities"]);
    assert!(blocks["Palette"].as_object().unwrap().keys().all(|state| !state.contains('{')));
    assert_eq!(
        (&blocks["BlockEntities"][0]["Id"], &entities[0]["Id"]),
        (&json!("minecraft:sign"), &json!("minecraft:painting"))
    );
}

/// A pack in the layout of the game's, with plain textures.
fn pack(scratch: &Scratch) -> Options {
    let write = |name: &str, bytes: Vec<u8>| _ = scratch.write(&format!("pack/assets/minecraft/{name}"), bytes);
    let json = |name: &str, value: serde_json::Value| write(&format!("{name}.json"), value.to_string().into());
    for block in ["chest", "ender_chest", "oak_sign", "red_bed", "red_banner", "skeleton_wall_skull", "decorated_pot"] {
        json(&format!("blockstates/{block}"), json!({"variants": {"": {"model": "block/none"}}}));
    }
    json("blockstates/blue_bed", json!({"variants": {"": {"model": "block/low"}}}));
    json("models/block/none", json!({}));
    let low =
        json!([{"from": [0, 0, 0], "to": [16, 2, 16], "faces": {"up": {"texture": "#a"}, "north": {"texture": "#a"}}}]);
    json("models/block/low", json!({"textures": {"a": "painting/back"}, "elements": low}));
    json("models/item/leather_helmet", json!({"parent": "builtin/generated", "textures": {"layer0": "painting/back"}}));
    json(
        "font/default",
        json!({"providers": [{"type": "bitmap", "file": "painting/back.png", "ascent": 7, "chars": ["ab", "cd"]}]}),
    );
    let entities = "chest/normal chest/normal_left chest/normal_right signs/oak bed/red bed/blue banner_base banner/base \
        skeleton/skeleton armorstand/wood decorated_pot/decorated_pot_base";
    let paintings = ["painting/back".to_owned(), "painting/skull_and_roses".to_owned()];
    for texture in entities.split_whitespace().map(|name| format!("entity/{name}")).chain(paintings) {
        write(&format!("textures/{texture}.png"), png(64, 64, |_, _| [200, 100, 50, 255]));
    }
    Options { packs: vec![scratch.path("pack")], ..Options::default() }
}

#[test]
fn shapes_have_the_games_sizes_unless_the_pack_has_a_model_or_no_texture() {
    let scratch = Scratch::new();
    let options = pack(&scratch);
    let extent = |options: &Options, blocks: &[(&str, Value)], entities: &[Entity]| {
        let world = load(&scratch.write("a.nbt", template(3955, blocks, entities)), options).world;
        world.registry().block_box(world.block(IVec3::ZERO)).unwrap().map(|corner| (corner * 1600.0).round() / 100.0)
    };
    let of = |options, state| extent(options, &[(state, nbt!({}))], &[]);
    for (state, least, greatest) in [
        ("chest[facing=south,type=single]", [1, 0, 1], [15, 14, 16]),
        ("chest[facing=north,type=left]", [1, 0, 0], [16, 14, 15]),
        ("chest[facing=east,type=right]", [1, 0, 0], [16, 14, 15]),
        ("red_bed[facing=west,part=head]", [0, 0, 0], [16, 9, 16]),
        ("skeleton_wall_skull[facing=west]", [8, 4, 4], [16, 12, 12]),
        ("blue_bed[facing=west,part=head]", [0, 0, 0], [16, 2, 16]),
    ] {
        assert_eq!(of(&options, state), [least, greatest].map(|corner| IVec3::from(corner).as_vec3()), "{state}");
    }
    assert_eq!(of(&options, "ender_chest"), of(&Options::default(), "ender_chest"));

    let painting = nbt!({"id": "painting", "variant": "minecraft:skull_and_roses", "facing": 1_i8});
    let expected = [Vec3::new(15.0, -16.0, -16.0), Vec3::splat(16.0)];
    assert_eq!(extent(&options, &[], &[([0.96875, 0.0, 0.0], painting)]), expected);
    // Text stands proud of the board, on its own side only.
    let [bare, written] = [nbt!({}), nbt!({"Text1": "ab"})].map(|data| extent(&options, &[(SIGN, data)], &[]));
    assert!(written[1].z >= bare[1].z && written[0] == bare[0] && written != bare, "{written:?}");
}

fn scramble(value: &mut Value, random: &mut Rng) {
    match value {
        _ if random.u8(..12) == 0 => {
            let long = "x".repeat(3000);
            let odd = [
                nbt!(f64::NAN),
                nbt!(1e30),
                nbt!(-1),
                nbt!(i32::MIN),
                nbt!("../../a"),
                nbt!(long),
                nbt!({}),
                nbt!([1e30, 0.0, -1e30]),
            ];
            *value = random.choice(odd).unwrap();
        }
        Value::Compound(entries) => {
            BTreeMap::from_iter(entries).into_values().for_each(|value| scramble(value, random))
        }
        Value::List(items) if items.len() == 1 => scramble(&mut items[0], random),
        _ => {}
    }
}

#[test]
fn odd_data_costs_no_block() {
    let scratch = Scratch::new();
    let options = pack(&scratch);
    for seed in 0..30 {
        let (random, (mut blocks, mut entities)) = (&mut Rng::with_seed(seed), furniture());
        let data = blocks.iter_mut().map(|block| &mut block.1).chain(entities.iter_mut().map(|entity| &mut entity.1));
        data.for_each(|data| scramble(data, random));
        let world = load(&scratch.write("a.nbt", template(3955, &blocks, &entities)), &options).world;
        for (x, (state, _)) in (0..).zip(&blocks) {
            let name = world.registry().name(world.block(IVec3::X * x)).unwrap();
            assert!(split_furnishings(name).0.ends_with(state), "seed {seed}: {name}");
        }
    }
}

#[test]
fn past_the_limits_furnishings_are_counted_and_blocks_stay() {
    let scratch = Scratch::new();
    let banner = |number: i32| nbt!({"patterns": [{"pattern": number.to_string()}]});
    let blocks = Vec::from_iter((0..16_390).map(|number| ("red_banner", banner(number))));
    let huge = nbt!({"id": "block_display", "transformation": {"scale": [40, 1, 1]}});
    let path = scratch.write("a.nbt", template(3955, &blocks, &[([0.0; 3], huge)]));
    let structure = import::Structure::open(&path, &Options::default()).unwrap();
    assert_eq!(structure.states().len(), 16_385);
    assert_eq!(Vec::from_iter(structure.left_out().into_values()), [6, 1]);
}

#[test]
fn readers_let_pass_what_the_game_and_the_editors_do() {
    let scratch = Scratch::new();
    let read = |name, root: Value| {
        Vec::from_iter(cells(&load(&scratch.write(name, nbt_bytes(&root)), &Options::default()).world).into_keys())
    };
    let blocks = nbt!([{"pos": [0, -1, 0]}, {"pos": [5], "state": 0}, {"pos": [1, 0, 0], "state": 7}, {"pos": [2, 0, 0], "state": -1}]);
    let structure = nbt!({"size": [1, 1, 1], "palette": [{"Name": "stone"}], "blocks": blocks, "entities": "none"});
    assert_eq!(read("a.nbt", structure), [[0, -1, 0], [5, 0, 0]]);

    let whole = nbt!({"Position": {}, "Size": {"x": 2, "y": 1, "z": 1}, "BlockStatePalette": numbered_palette(2),
        "BlockStates": pack_bits(&[3, 1], 2, false)});
    let regions = nbt!({"a": whole, "nowhere": {}, "empty": {"Position": {"x": 4}, "Size": {"x": 1, "y": 1, "z": 1}}});
    assert_eq!(read("a.litematic", nbt!({"Regions": regions})), [[1, 0, 0]]);

    let odd = nbt!({"Metadata": "by me", "Entities": 3, "Offset": IntArray::new(vec![1])});
    assert_eq!(read("a.schem", joined(row_schem(&["stone"]), odd)), [[0; 3]]);
}
