//! Missing, cut, mislabelled and lying files.

use fastnbt::{Value, nbt};

use crate::support::{Scratch, assert_refused, gzip, nbt_bytes, row_schem};
use crate::vox;

fn schem_with(key: &str, value: Value) -> Vec<u8> {
    let Value::Compound(mut keys) = row_schem(&["stone", "dirt"]) else { unreachable!() };
    keys.insert(key.into(), value);
    nbt_bytes(&Value::Compound(keys))
}

#[test]
fn missing_empty_and_unknown_files_are_named() {
    let scratch = Scratch::new();
    assert_refused(&scratch.path("absent.vox"), "os error 2");
    assert_refused(&scratch.write("empty.schem", ""), "it is empty");
    assert_refused(&scratch.write("text.litematic", "hello"), "it is not a .vox");
    assert_refused(&scratch.write("level.nbt", nbt_bytes(&nbt!({"Data": {}}))), "no schematic or structure");
}

#[test]
fn unsupported_formats_are_named() {
    let scratch = Scratch::new();
    let old = nbt!({"Materials": "Classic", "Blocks": [B; 1], "Width": 1_i16});
    assert_refused(&scratch.write("old.schematic", gzip(&nbt_bytes(&old))), "Classic");
    assert_refused(&scratch.write("hut.mcstructure", [10, 0, 0, 0]), "Bedrock");
    assert_refused(&scratch.write("next.schem", schem_with("Version", nbt!(4))), "version 4");
}

#[test]
fn other_kinds_of_vox_are_named() {
    let scratch = Scratch::new();
    for width in [2, 10] {
        let sizes = [width, 3, 4].map(u32::to_le_bytes);
        let slab = [sizes.as_flattened(), &vec![255; width as usize * 12], &[63; 768]].concat();
        assert_refused(&scratch.write("a.vox", slab), "SLAB6");
    }
    let mut compressed = vox::nested(4, 4);
    let id = compressed.windows(4).position(|id| id == b"XYZI").unwrap();
    compressed[id..][..4].copy_from_slice(b"TDCZ");
    assert_refused(&scratch.write("a.vox", compressed), "Teardown");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let scratch = Scratch::new();
    let schem = nbt_bytes(&row_schem(&["stone", "dirt"]));
    for (name, bytes) in [("a.vox", vox::nested(4, 4)), ("a.schem", gzip(&schem)), ("b.schem", schem)] {
        // As in the game, gzip may lose its trailer and the mark that ends its last block.
        for length in 4..bytes.len() - if name == "a.schem" { 10 } else { 0 } {
            let cause = if name == "a.schem" { "cannot be decompressed" } else { "cut short" };
            assert_refused(&scratch.write(name, &bytes[..length]), cause);
        }
    }
}

#[test]
fn lies_about_sizes_and_indices_are_refused() {
    let scratch = Scratch::new();
    let file = |key, value| scratch.write("lie.schem", schem_with(key, value));
    assert_refused(&file("Height", nbt!(-1_i16)), "does not match its size of 2x65535x1");
    assert_refused(&file("Width", nbt!(1_i16)), "does not match");
    assert_refused(&file("BlockData", nbt!([B; 0, 5])), "the palette lacks");
    assert_refused(&file("BlockData", nbt!([B; 0, -1, -1, -1, -1, 1])), "the palette lacks");
    assert_refused(&file("Palette", nbt!({"stone": i32::MAX})), "too great");
}

#[test]
fn nbt_that_would_crash_the_parser_is_refused() {
    let scratch = Scratch::new();
    assert_refused(&scratch.write("deep.nbt", [10, 0, 0].repeat(100_000)), "nested more than");
    assert_refused(&scratch.write("ends.nbt", [10, 0, 0, 9, 0, 0, 0, 0, 0, 0, 1, 0]), "unknown tag 0");
}
