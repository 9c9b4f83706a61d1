//! Resource packs and loose assets. A model's height tells which file a block came from.

use std::path::{Path, PathBuf};

use ashvox::RegistryBuilder;
use ashvox::glam::Vec3;
use ashvox::import::{self, Options, Packs};
use serde_json::{Value, json};

use crate::support::{Scratch, assert_refused, folder_from, nbt_bytes, png, row_schem, zip};

pub const STATE: &str = "assets/mod/blockstates/post.json";
pub const MODEL: &str = "assets/mod/models/block/post.json";
pub const TEXTURE: &str = "assets/mod/textures/block/post.png";

pub type Files = Vec<(String, Vec<u8>)>;

fn model(height: i32) -> Value {
    let faces = json!({"north": {"texture": "#side", "uv": [0, 0, 4, 8], "rotation": 90, "cullface": "north"}});
    let rotation = json!({"origin": [8, 8, 8], "axis": "y", "angle": 0, "rescale": true});
    json!({"credit": "Zoë", "parent": "block/block", "textures": {"side": "mod:block/post"},
           "elements": [{"from": [0, 0, 0], "to": [16, height, 16], "rotation": rotation, "faces": faces}]})
}

/// A pack that defines `mod:post`.
pub fn post(height: i32) -> Files {
    let state = json!({"variants": {"": [{"model": "mod:block/post", "y": 90, "weight": 2}]}});
    let pretty = |value| serde_json::to_vec_pretty(&value).unwrap();
    let files = [(STATE, pretty(state)), (MODEL, pretty(model(height))), (TEXTURE, png(2, 2, |_, _| [255; 4]))];
    files.map(|(name, bytes)| (name.to_owned(), bytes)).into()
}

pub fn with(mut files: Files, name: &str, content: impl Into<Vec<u8>>) -> Files {
    files.retain(|file| file.0 != name);
    files.push((name.to_owned(), content.into()));
    files
}

pub fn folder(scratch: &Scratch, name: &str, files: &Files) -> PathBuf {
    files.iter().for_each(|(file, bytes)| drop(scratch.write(&format!("{name}/{file}"), bytes)));
    scratch.path(name)
}

/// The box around a state's look, in sixteenths, and what was missing.
pub fn look(packs: &[impl AsRef<Path>], state: &str) -> Result<([Vec3; 2], Vec<String>), import::Error> {
    let (mut packs, mut builder) = (Packs::open(packs)?, RegistryBuilder::new());
    let block = packs.block(&mut builder, state)?;
    let id = builder.add_block(state, block).unwrap();
    let corners = builder.finish().unwrap().block_box(id).unwrap_or_default();
    Ok((corners.map(|corner| corner * 16.0), packs.unresolved()))
}

fn warnings(packs: &[impl AsRef<Path>], state: &str) -> Vec<String> {
    let (mut packs, mut builder) = (Packs::open(packs).unwrap(), RegistryBuilder::new());
    for more in ["", "[a=b]"] {
        let _ = packs.block(&mut builder, &format!("{state}{more}")).unwrap();
    }
    packs.warnings()
}

#[track_caller]
fn height(packs: &[impl AsRef<Path>], state: &str) -> f32 {
    let ([_, max], unresolved) = look(packs, state).unwrap();
    assert_eq!(unresolved, [""; 0]);
    max.y
}

#[test]
fn folders_zips_and_jars_read_alike_even_inside_an_extra_folder() {
    let scratch = Scratch::new();
    folder(&scratch, "outer/inner", &post(5));
    let backslashes = Vec::from_iter(post(5).into_iter().map(|(name, bytes)| (name.replace('/', "\\"), bytes)));
    // The central directory has each checksum 16 bytes into an entry.
    let mut unchecked = zip("", &post(5));
    let entries = Vec::from_iter((0..unchecked.len()).filter(|&at| unchecked[at..].starts_with(b"PK\x01\x02")));
    entries.into_iter().for_each(|at| unchecked[at + 16] ^= 1);
    let wrapped = with(post(5), "../__MACOSX/assets/._x", "");
    for pack in [
        folder(&scratch, "plain", &post(5)),
        scratch.path("outer"),
        scratch.path("plain/assets"),
        scratch.write("client.jar", zip("", &with(post(5), "net/Main.class", ""))),
        scratch.write("wrapped.zip", zip("My Pack 1.2/", &wrapped)),
        scratch.write("source.zip", zip("mod-main/src/main/resources/", &post(5))),
        scratch.write("mod.jar", zip("", &with(with(post(5), "more/a/pack.mcmeta", "{}"), "more/a/assets/b/c", ""))),
        scratch.write("dotted.zip", zip("./", &post(5))),
        scratch.write("windows.zip", zip("My Pack\\", &backslashes)),
        scratch.write("protected.zip", unchecked),
    ] {
        assert_eq!(height(&[pack], "mod:post"), 5.0);
    }
}

#[test]
fn the_last_pack_wins_file_by_file_and_state_by_state() {
    let scratch = Scratch::new();
    let base = folder(&scratch, "base", &post(5));
    let taller = folder(&scratch, "taller", &with(Files::new(), MODEL, model(9).to_string()));
    assert_eq!([height(&[&base, &taller], "mod:post"), height(&[&taller, &base], "mod:post")], [9.0, 5.0]);
    let flip = json!({"variants": {"hanging=true": {"model": "mod:block/post", "x": 180}}});
    let packs = [base, folder(&scratch, "flip", &with(Files::new(), STATE, flip.to_string()))];
    assert_eq!([height(&packs, "mod:post[hanging=true]"), height(&packs, "mod:post[hanging=false]")], [16.0, 5.0]);
}

#[test]
fn json_reads_the_same_however_an_editor_saved_it() {
    let scratch = Scratch::new();
    let saves: [fn(&str) -> Vec<u8>; 10] = [
        |text| format!("{text}}}\n// The end").into(),
        |text| text.replace("Zoë", "Zoë\\'s\n\t\\ud83d \\\"TRUE").replace("true", "TRUE").into(),
        |text| text.replace("true", "\"true\"").replace("90", "90.5").replace(": \"y\"", ": \"Y\"").into(),
        |text| text.replace("\"#side\"", "0").replace("\"side\"", "\"0\"").replace("block/block", "").into(),
        |text| text.replace("block/block", "builtin/generated").into(),
        |text| text.replace("90", "90.0").into(),
        |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| text.replacen('{', r#"{"groups": [{"name": null}], "variants": {}, "elements": [],"#, 1).into(),
    ];
    for save in saves {
        let mut files = post(5);
        files[..2].iter_mut().for_each(|(_, bytes)| *bytes = save(str::from_utf8(bytes).unwrap()));
        assert_eq!(height(&[folder(&scratch, "pack", &files)], "mod:post"), 5.0);
    }
}

#[test]
fn a_broken_file_is_named_once_and_gives_way_to_the_one_below() {
    let tall = model(999).to_string();
    for (name, content, cause) in [
        (STATE, "{\n\"variants\": {", "line 2"),
        (STATE, r#"{"variants": {"": {"x": 90}}}"#, "missing field `model`"),
        (STATE, r#"{"variants": {"": []}}"#, "weight above zero"),
        (MODEL, "", "not valid JSON"),
        (MODEL, r#"{"parent": "mod:block/post"}"#, "cycle: mod:block/post -> mod:block/post"),
        (MODEL, &model(9).to_string().replace("north", "front"), "not a face"),
        (MODEL, &model(9).to_string().replace("90", "45"), "multiple of 90"),
        (STATE, r#"{"variants": {"": {"model": "mod:block/post", "y": 45}}}"#, "multiples of 90"),
        (MODEL, &tall, "outside its cell"),
        (TEXTURE, "GIF89a", "not a whole PNG"),
    ] {
        let scratch = Scratch::new();
        let pack = scratch.write("pack.zip", zip("", &with(Files::new(), name, content)));
        let packs = [folder(&scratch, "below", &post(5)), pack.clone()];
        let [warning] = &warnings(&packs, "mod:post")[..] else { panic!("{content}") };
        assert!(warning.starts_with(pack.join(name).to_str().unwrap()) && warning.contains(cause), "{warning}");
        assert_eq!(height(&packs, "mod:post"), 5.0);
        assert!(!warnings(&[pack], "mod:other").concat().contains(cause), "a file that is not used is not read");
    }
}

#[test]
fn warnings_reach_each_way_of_opening_a_file_once() {
    let scratch = Scratch::new();
    let world = scratch.write("row.schem", nbt_bytes(&row_schem(&["mod:post"])));
    let packs = [("base", post(5)), ("broken", with(Files::new(), MODEL, "{"))];
    let options =
        Options { packs: packs.map(|(name, files)| folder(&scratch, name, &files)).into(), ..Options::default() };
    let imported = import::open(&world, &options).unwrap();
    assert!(matches!(&imported.warnings[..], [warning] if warning.contains(MODEL)), "{:?}", imported.warnings);
    assert_eq!(import::inspect(&world, &options).unwrap().warnings, imported.warnings);
    assert_eq!(imported.library.warnings(), imported.warnings);
    assert_eq!(imported.library.open(&world, &options).unwrap().warnings, [""; 0]);
}

#[test]
fn a_pack_that_contributes_nothing_is_named() {
    let scratch = Scratch::new();
    let base = folder(&scratch, "base", &post(5));
    for (name, file, content) in [
        ("bedrock", "textures/blocks/stone.png", png(1, 1, |_, _| [0; 4])),
        ("data", "data/mod/recipe/post.json", "{}".into()),
        ("nested", "Unzip me.zip", zip("", &post(9))),
        ("old", "assets/mod/textures/blocks/post.png", png(1, 1, |_, _| [0; 4])),
    ] {
        let idle = folder(&scratch, name, &with(Files::new(), file, content));
        let [warning] = &warnings(&[&base, &idle], "mod:post")[..] else { panic!("{name}") };
        assert!(warning.starts_with(&format!("{}: the pack has no effect", idle.display())), "{warning}");
    }
    assert_eq!(warnings(&[&base, &folder(&scratch, "top", &post(9))], "mod:post"), [""; 0], "one is only covered");
}

#[test]
fn a_pack_of_textures_alone_is_shown_on_the_blocks_below() {
    let scratch = Scratch::new();
    let skin = folder(&scratch, "skin", &post(5)[2..].to_vec());
    assert_refused(&skin, "pass the game's assets");
    let options = Options { packs: vec![folder(&scratch, "base", &post(5))], ..Options::default() };
    assert_eq!(import::inspect(skin, &options).unwrap().counts, [("mod:post".to_owned(), 1)].into());
}

#[test]
fn a_block_may_have_thousands_of_choices() {
    let choices =
        |count| Vec::from_iter((0..count).map(|index| json!({"model": "mod:block/post", "weight": 1 + index})));
    for (parts, count) in [(100, 9), (1, 6000)] {
        let state =
            json!({"multipart": Vec::from_iter((0..parts).map(|part| json!({"apply": choices(count + part % 7)})))});
        assert_eq!(
            height(&[folder(&Scratch::new(), "pack", &with(post(5), STATE, state.to_string()))], "mod:post"),
            5.0
        );
    }
}

#[cfg(unix)]
#[test]
fn any_part_of_a_pack_may_be_a_link_to_the_same_part_of_another() {
    let scratch = Scratch::new();
    let real = folder(&scratch, "real", &post(5));
    for (number, part) in ["", "assets", "assets/mod", "assets/mod/blockstates", MODEL].into_iter().enumerate() {
        let others = Vec::from_iter(post(5).into_iter().filter(|(name, _)| !name.starts_with(part)));
        let pack = folder(&scratch, &number.to_string(), &others);
        let link = pack.join(if part.is_empty() { "wrapped" } else { part });
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(real.join(part), link).unwrap();
        assert_eq!(height(&[&pack], "mod:post"), 5.0);
        assert_eq!(Packs::open([pack]).unwrap().names().unwrap(), ["mod:post"]);
    }
    std::os::unix::fs::symlink(&real, real.join("assets/loop")).unwrap();
    assert_eq!(Packs::open([real]).unwrap().names().unwrap(), ["mod:post"]);
}

#[test]
fn what_is_missing_is_listed_and_gets_a_stand_in() {
    for (index, missing) in
        [&["mod:post[a=b]"][..], &["mod:post[a=b]", "model mod:block/post"], &["texture mod:block/post"]]
            .into_iter()
            .enumerate()
    {
        let (scratch, mut files) = (Scratch::new(), post(5));
        files.remove(index);
        let ([_, max], unresolved) = look(&[folder(&scratch, "pack", &files)], "mod:post[a=b]").unwrap();
        assert!(max.y > 0.0);
        assert_eq!(unresolved, missing);
    }
}

#[test]
fn a_blockstate_whose_model_is_missing_gives_way_to_the_one_below() {
    let scratch = Scratch::new();
    let stale = with(Files::new(), STATE, json!({"variants": {"": {"model": "mod:gone"}}}).to_string());
    let packs = [folder(&scratch, "base", &post(5)), folder(&scratch, "stale", &stale)];
    let ([_, max], unresolved) = look(&packs, "mod:post").unwrap();
    assert_eq!((max.y, unresolved), (5.0, vec!["model mod:gone".to_owned()]));
}

#[test]
fn a_pack_cannot_reach_outside_its_folder() {
    let scratch = Scratch::new();
    let secret = scratch.write("secret.json", model(7).to_string());
    let absolute = secret.with_extension("");
    for (parent, is_refused) in [
        ("mod:../../../../secret", true),
        (r"mod:..\..\..\..\secret", true),
        ("../..:../secret", true),
        (&format!("mod:{}", absolute.display()), false),
    ] {
        let files = with(post(5), MODEL, json!({"parent": parent}).to_string());
        for pack in [folder(&scratch, "climb", &files), scratch.write("climb.zip", zip("", &files))] {
            assert_eq!(warnings(&[&pack], "mod:post").concat().contains("leads outside"), is_refused);
            assert!(look(&[pack], "mod:post").unwrap().1.contains(&format!("model {parent}")));
        }
    }
    #[cfg(unix)]
    {
        let pack = folder(&scratch, "link", &post(5));
        std::fs::remove_file(pack.join(MODEL)).unwrap();
        std::os::unix::fs::symlink(secret, pack.join(MODEL)).unwrap();
        let assert_is_skipped = || {
            assert!(warnings(&[&pack], "mod:post").concat().contains("leads outside"));
            assert_ne!(look(&[&pack], "mod:post").unwrap().0[1].y, 7.0);
        };
        assert_is_skipped();
        std::fs::remove_dir_all(pack.join("assets/mod/models")).unwrap();
        scratch.write("private/block/post.json", model(7).to_string());
        std::os::unix::fs::symlink(scratch.path("private"), pack.join("assets/mod/models")).unwrap();
        assert_is_skipped();
    }
}

#[test]
fn loose_images_are_cubes_and_loose_meshes_are_models() {
    let scratch = Scratch::new();
    let strip = png(2, 6, |_, _| [255; 4]);
    scratch.write("loose/mods/default/textures/default_Stone.png", &strip);
    scratch.write("loose/assets/lava_animated.png", &strip);
    scratch.write("loose/ramp.obj", "v 0 0 0\nv 1 0 0\nv 1 0.25 1\nf 1 2 3");
    let pack = [scratch.path("loose")];
    let heights = ["default:stone", "default_stone", "any:ramp[a=b]"].map(|state| height(&pack, state));
    assert_eq!(heights, [16.0, 16.0, 4.0]);
    assert_eq!(Packs::open(&pack).unwrap().names().unwrap(), ["default_stone", "lava_animated", "ramp"]);
}

#[test]
fn a_blockstate_can_place_a_mesh() {
    let (scratch, mut files) = (Scratch::new(), post(5));
    files[1] = (MODEL.replace("json", "obj"), "v 0 0 0\nv 1 0 0\nv 1 1 0.25\nf 1 2 3".into());
    let (corners, _) = look(&[folder(&scratch, "pack", &files)], "mod:post").unwrap();
    assert_eq!(corners, [Vec3::new(12.0, 0.0, 0.0), Vec3::splat(16.0)], "north turns to east");
}

#[test]
fn a_model_file_opens_with_the_textures_around_it() {
    let scratch = Scratch::new();
    let files = post(5);
    scratch.write("desk/textures/post.png", &files[2].1);
    for path in [folder(&scratch, "pack", &files).join(MODEL), scratch.write("desk/My Post.v2.json", &files[1].1)] {
        let imported = import::open(path, &Options::default()).unwrap();
        assert_eq!(imported.unresolved, [""; 0]);
        assert_eq!(imported.world.registry().block_box(imported.world.block([0; 3])).unwrap()[1].y, 5.0 / 16.0);
    }
    assert_refused(&scratch.write("other.json", "{}"), "not a block model");
    assert_refused(&scratch.write("cube_all.json", "{"), "not valid JSON");
}

#[test]
fn a_waterlogged_block_holds_water() {
    let scratch = Scratch::new();
    let pack = [folder(&scratch, "pack", &post(5))];
    let water = |wet| {
        let mut builder = RegistryBuilder::new();
        let block = Packs::open(&pack).unwrap().block(&mut builder, &format!("mod:post[waterlogged={wet}]")).unwrap();
        let id = builder.add_block("post", block).unwrap();
        builder.finish().unwrap().fluid_height(id)
    };
    assert_eq!([false, true].map(water), [None, Some(14.0 / 16.0)]);
}

#[test]
fn built_in_parents_fill_the_same_box_as_the_games() {
    let Some(vanilla) = folder_from("ASHVOX_VANILLA") else { return };
    let scratch = Scratch::new();
    let mut compared = 0;
    for entry in std::fs::read_dir(vanilla.join("assets/minecraft/models/block")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let state = json!({"variants": {"": {"model": format!("block/{name}")}}});
        let pack = folder(&scratch, "pack", &with(Files::new(), STATE, state.to_string()));
        let mut alone = Packs::open([&pack]).unwrap();
        let _ = alone.block(&mut RegistryBuilder::new(), "mod:post").unwrap();
        let is_built_in = !alone.unresolved().contains(&format!("model minecraft:block/{name}"));
        // Older versions draw a torch on sheets that are wide, but transparent around the stick.
        if is_built_in && !name.contains("torch") {
            let [ours, theirs] = [&[&pack][..], &[&vanilla, &pack]].map(|packs| look(packs, "mod:post").unwrap().0);
            assert!((0..2).all(|end| ours[end].abs_diff_eq(theirs[end], 1.0)), "{name}: {ours:?}, {theirs:?}");
            compared += 1;
        }
    }
    assert!(compared > 70, "{compared}");
}

#[test]
fn a_model_files_extension_may_be_in_capitals() {
    let scratch = Scratch::new();
    let world = import::open(scratch.write("Post.JSON", model(5).to_string()), &Options::default()).unwrap().world;
    assert_eq!(world.registry().block_box(world.block([0; 3])).unwrap()[1].y, 5.0 / 16.0);
}
