//! Small files that ask for much memory or time, given to `ashvox` with 2 GiB of address space.

use std::path::Path;
use std::process::{Command, Output};

use fastanvil::CompressionScheme;
use fastnbt::{LongArray, nbt};
use serde_json::json;

use crate::packs::{self, Files, MODEL, STATE, TEXTURE, post, with};
use crate::support::*;
use crate::{meshes, saves, vox};

const MEGABYTE: usize = 1_000_000;

/// Each thread's heap takes address space, so their number is fixed. The limit on CPU time only ends a hang.
fn capped(arguments: &[&Path]) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 2097152 && ulimit -t 120 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_ashvox")]);
    command.args(arguments).env("RAYON_NUM_THREADS", "2").output().unwrap()
}

#[track_caller]
fn assert_fails(Output { status, stdout, stderr }: Output, file: &str, cause: &str) {
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(1), 0), "{message}");
    assert!(message.contains(file) && message.contains(cause), "{message}");
    assert!(message.len() < 2000 && !message.trim_end().contains(char::is_control), "{message:?}");
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let scratch = Scratch::new();
    assert_fails(capped(&["inspect".as_ref(), &scratch.write(name, bytes)]), name, cause);
}

/// Gzip members may follow one another, so a long run is compressed only once.
fn gzip_with_run(head: &[u8], unit: &[u8], count: usize, tail: &[u8]) -> Vec<u8> {
    let at_once = MEGABYTE / unit.len();
    let run = gzip(&unit.repeat(at_once)).repeat(count / at_once);
    [gzip(head), run, gzip(&unit.repeat(count % at_once)), gzip(tail)].concat()
}

/// A named NBT tag, short of its content.
fn tag(kind: u8, name: &str) -> Vec<u8> {
    [&[kind, 0, name.len() as u8], name.as_bytes()].concat()
}

#[test]
fn a_gzip_bomb_that_lies_about_its_size() {
    let mut bytes = gzip_with_run(&[], &[0], 2200 * MEGABYTE, &[]);
    bytes.extend(999_999_999_u32.to_le_bytes());
    assert_refused("bomb.schem", bytes, "more than the limit of 1000 MB");
}

#[test]
fn a_thin_schematic_whose_chunks_are_mostly_padding() {
    // Each chunk has one layer, but so many kinds of block that it takes a byte for every cell.
    let (side, palette) = (11_560, (0..17).map(|index| (format!("b{index}"), index)));
    let palette = std::collections::BTreeMap::from_iter(palette);
    let mut head = nbt_bytes(&nbt!({"Width": side as i16, "Height": 1_i16, "Length": side as i16, "Palette": palette}));
    head.pop();
    // Spare bytes after the blocks are the quickest way to most of the limit.
    let (row, cells, spare) = (Vec::from_iter((0..side).map(|x| (x % 17) as u8)), side * side, 850 * MEGABYTE);
    head.extend([tag(7, "BlockData"), ((cells + spare) as u32).to_be_bytes().into()].concat());
    // Each row of a chunk lacks one kind, so every other row starts one further on.
    let rows = [&row[..], &row[1..], &[0]].concat();
    let bytes = [gzip_with_run(&head, &rows, side / 2, &[]), gzip_with_run(&[], &[0], spare, &[0])];
    assert_refused("thin.schem", bytes.concat(), "limit of 1600 MB");
}

#[test]
fn nbt_of_many_values_beside_a_large_array() {
    let (strings, padding) = (16_000_000_u32, 400 * MEGABYTE);
    let head = [tag(10, ""), tag(9, "palette"), vec![8], strings.to_be_bytes().into()].concat();
    let array = [tag(7, "blocks"), (padding as u32).to_be_bytes().into()].concat();
    let bytes = [gzip_with_run(&head, b"\0\x01a", strings as usize, &array), gzip_with_run(&[], &[0], padding, &[0])];
    assert_refused("many.nbt", bytes.concat(), "limit of 1600 MB");
}

#[test]
fn sizes_and_counts_that_the_data_does_not_bear_out() {
    let region = |side: i32| {
        nbt!({"Position": {"x": 0, "y": 0, "z": 0}, "Size": {"x": side, "y": side, "z": side},
              "BlockStatePalette": numbered_palette(2), "BlockStates": LongArray::new(vec![1])})
    };
    assert_refused("a.litematic", nbt_bytes(&nbt!({"Regions": {"a": region(1200)}})), "words where");
    assert_refused("a.litematic", nbt_bytes(&nbt!({"Regions": {"a": region(i32::MAX)}})), "spans more than");
    assert_refused("a.nbt", [tag(10, ""), tag(9, "blocks"), vec![10, 127, 255, 255, 255]].concat(), "cut short");
    let mut bytes = vox::nested(4, 4);
    let count = bytes.windows(4).position(|id| id == b"XYZI").unwrap() + 12;
    bytes[count..][..4].fill(255);
    assert_refused("a.vox", bytes, "lies about a length");
    let (mut document, buffer) = meshes::squares();
    document["accessors"][0]["count"] = u32::MAX.into();
    assert_refused("a.glb", glb(&document, &buffer), "more than");
}

#[test]
fn a_save_whose_chunks_share_one_bomb() {
    let mut bytes = saves::region([(CompressionScheme::Gzip, gzip(&vec![0; 20 * MEGABYTE]))]);
    (1..1024).for_each(|slot| bytes.copy_within(..4, 4 * slot));
    assert_refused("r.0.0.mca", bytes, "its chunks decompress to more than the limit of");
}

#[test]
fn meshes_that_use_one_thing_over_and_over() {
    assert_refused(
        "a.gltf",
        format!("[{}0]", format!("{}0{},", r#"{"":"#.repeat(99), "}".repeat(99)).repeat(40_000)),
        "values",
    );
    assert_refused("a.obj", format!("v 0 0 0\n{}", "f 1 1 1\n".repeat(600_000)), "triangles");
    let scratch = Scratch::new();
    scratch.write("a.mtl", "newmtl a\n".repeat(100_000));
    let path = scratch.write("a.obj", "mtllib a.mtl\n".repeat(1000));
    assert_fails(capped(&["inspect".as_ref(), &path]), "a.mtl", "limit of 1000 MB");
}

/// A PNG whose header claims a size.
fn claiming(side: u32) -> Vec<u8> {
    let mut bytes = png(1, 1, |_, _| [0; 4]);
    bytes[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    bytes
}

/// Many blocks whose models have one parent.
fn family(parent: serde_json::Value) -> Files {
    let files = |number| {
        let state = json!({"variants": {"": {"model": format!("mod:{number}")}}}).to_string();
        [("blockstates", state), ("models", json!({"parent": "mod:block/post"}).to_string())]
            .map(|(kind, text)| (format!("assets/mod/{kind}/{number}.json"), text.into_bytes()))
    };
    with(post(5), MODEL, parent.to_string()).into_iter().chain((0..2000).flat_map(files)).collect()
}

#[test]
fn packs_as_archives_and_as_folders() {
    let metadata = format!("{TEXTURE}.mcmeta");
    let animated = |side, frames: usize| {
        let files = with(post(5), TEXTURE, png(side, side, |_, _| [255; 4]));
        with(files, &metadata, json!({"animation": {"frames": vec![0; frames]}}).to_string())
    };
    let element = json!({"from": [0, 0, 0], "to": [1, 1, 1], "faces": {"up": {"texture": "#a"}}});
    let many_parts = json!({"multipart": vec![json!({"apply": {"model": "mod:block/post"}}); 999]}).to_string();
    let step = |x: usize| json!({"from": [0, 0, 0], "to": [x as f32 / 8.0, 1, 1], "faces": element["faces"]});
    let steps = with(post(5), MODEL, json!({"elements": Vec::from_iter((1..=99).map(step))}).to_string());
    for (files, file, cause) in [
        (with(post(5), TEXTURE, claiming(60_000)), TEXTURE, "60000x60000"),
        (with(post(5), TEXTURE, claiming(8000)), TEXTURE, "not a whole PNG"),
        (with(post(5), TEXTURE, ""), TEXTURE, "not a whole PNG"),
        (animated(2, 20_000), TEXTURE, "frames"),
        (with(post(5), &metadata, "{\"animation\": "), &metadata, "not valid JSON"),
        (with(post(5), MODEL, " ".repeat(9 * MEGABYTE)), MODEL, "limit of 8 MB"),
        (with(post(5), MODEL, "[".repeat(100_000)), MODEL, "recursion limit"),
        (with(post(5), MODEL, json!({"parent": "\x1b".repeat(9999)}).to_string()), MODEL, "longer than 1024"),
        (with(steps, STATE, many_parts), "mod:post", "faces together"),
    ] {
        let scratch = Scratch::new();
        for pack in [scratch.write("pack.jar", zip("", &files)), packs::folder(&scratch, "pack", &files)] {
            let Output { status, stdout, stderr } = capped(&["inspect".as_ref(), &pack]);
            let warnings = String::from_utf8(stderr).unwrap();
            assert!(status.success() && !stdout.is_empty() && warnings.len() < 2000, "{warnings}");
            assert!(warnings.lines().any(|line| line.contains(file) && line.contains(cause)), "{warnings}");
            assert!(!warnings.contains(|character: char| character.is_control() && character != '\n'));
            assert_eq!(capped(&["inspect".as_ref(), "--strict".as_ref(), &pack]).status.code(), Some(1));
        }
    }
    assert_refused("frames.zip", zip("", &animated(512, 16_000)), "limit of 1000 MB");
    assert_refused("heirs.zip", zip("", &family(json!({"elements": vec![element; 1000]}))), "limit of 1000 MB");
    let whole = zip("", &post(5));
    assert_refused("cut.zip", &whole[..whole.len() / 2], "not a folder or a whole .zip");
    assert_refused("empty.jar", "", "not a folder or a whole .zip");
    let names = Vec::from_iter((0..1100).map(|number| (format!("{number:60000}"), Vec::new())));
    assert_refused("long.zip", zip("", &names), "its list of files takes more than the limit of 64 MB");
}

#[test]
fn camera_paths() {
    let scratch = Scratch::new();
    let world = scratch.write("row.schem", nbt_bytes(&row_schem(&["stone"])));
    let bench = |path: &Path| capped(&["bench".as_ref(), &world, "--path".as_ref(), path]);
    assert_fails(bench("/dev/zero".as_ref()), "/dev/zero", "limit of 64 MB");
    for (text, cause) in [
        ("", "not a camera path"),
        (r#"{"frames": [{"eye": [1, 2"#, "line 1"),
        (r#"{"frames": []}"#, "no frames"),
        (&format!(r#"{{"fov": "{}"}}"#, "\\u001b".repeat(9999)), "not a camera path"),
        (&format!(r#"{{"other": {}"#, "[".repeat(MEGABYTE)), "not a camera path"),
    ] {
        assert_fails(bench(&scratch.write("path\x1b.json", text)), "path\\u{1b}.json", cause);
    }
}

#[test]
fn names_reach_the_terminal_and_json_as_plain_text() {
    let scratch = Scratch::new();
    let path = scratch.write("\x1b[2J.schem", nbt_bytes(&row_schem(&["a\x1b[31m:\u{9b}b\u{202e}\"\n"])));
    for flags in [&[][..], &["--json".as_ref()]] {
        let Output { status, stdout, stderr } = capped(&[&["inspect".as_ref(), &*path], flags].concat());
        let [out, warning] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success() && out.contains("u{1b}") && warning.contains("\\u{1b}[2J.schem"), "{out}{warning}");
        assert!((out + &warning).bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
    }
}
