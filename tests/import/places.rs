//! Where a save's regions may be: dimensions, servers' folders and archives.

use std::path::Path;

use ashvox::import::{self, Options};
use fastnbt::nbt;

use crate::saves::{region, stored};
use crate::support::*;

/// A region with one chunk of a block.
fn region_of(block: &str) -> Vec<u8> {
    let sections = [nbt!({"Y": 0_i8, "block_states": {"palette": [block]}})];
    region([stored(nbt_bytes(&nbt!({"DataVersion": 4000, "Status": "full", "sections": sections})))])
}

/// Each folder gets a region whose block is named after the folder's place in the list.
fn files(regions: &[&str], others: &[(&str, &str)]) -> Vec<(String, Vec<u8>)> {
    let regions =
        regions.iter().enumerate().map(|(index, at)| (format!("{at}r.0.0.mca"), region_of(&format!("t:{index}"))));
    regions.chain(others.iter().map(|&(name, text)| (name.into(), text.into()))).collect()
}

/// Which of the [`files`]' regions a path opens, and the dimension.
fn opened(path: &Path, options: &Options) -> (usize, Option<String>) {
    let imported = load(path, options);
    let name = imported.world.registry().name(imported.world.block([0; 3])).unwrap();
    (name.strip_prefix("t:").unwrap().parse().unwrap(), imported.dimension)
}

#[test]
fn the_same_dimension_is_found_on_the_disk_and_in_an_archive() {
    let (nether, end, overworld) =
        (Some("minecraft:the_nether"), Some("minecraft:the_end"), Some("minecraft:overworld"));
    let server = ["world_nether/region/", "world_nether/DIM-1/region/", "world_the_end/DIM1/region/", "world/region/"];
    let (level, named) = (("level.dat", ""), ("server.properties", "#old\r\nmotd=a\r\nlevel-name=my map\r\n"));
    for (regions, others, inner, expected, dimension) in [
        (&["", "region/", "DIM1/region/"][..], &[level][..], "", 1, overworld),
        (&["", "region/", "DIM1/region/"], &[level], "DIM1", 2, end),
        (&["DIM-1/region/"], &[level, ("region/r.0.0.mca", "")], "level.dat", 0, nether),
        (&["region/", "dimensions/minecraft/overworld/region/"], &[], "", 1, overworld),
        (&["", "dimensions/a/b/c/region/"], &[level], "", 1, Some("a:b/c")),
        (&["DIM7/region/"], &[level], "", 0, None),
        (&server, &[], "", 3, overworld),
        (&server, &[], "world_nether", 1, nether),
        (&server[2..3], &[], "", 0, end),
        (&["world/region/", "my map/region/", ""], &[named], "", 1, overworld),
        (&["other/region/", "other_nether/DIM-1/region/"], &[named], "", 0, overworld),
        (&["My World/region/"], &[], "", 0, overworld),
        (&[""], &[], "", 0, None),
    ] {
        let (scratch, files) = (Scratch::new(), files(regions, others));
        files.iter().for_each(|(name, bytes)| drop(scratch.write(&format!("folder/{name}"), bytes)));
        for root in [scratch.path("folder"), scratch.write("download", zip("", &files))] {
            let path = if inner.is_empty() { root } else { root.join(inner) };
            assert_eq!(
                opened(&path, &Options::default()),
                (expected, dimension.map(String::from)),
                "{regions:?} {path:?}"
            );
        }
    }
}

#[test]
fn a_choice_between_saves_or_custom_dimensions_is_named() {
    let scratch = Scratch::new();
    let both = scratch.write("both.zip", zip("maps/", &files(&["a/region/", "b/region/"], &[])));
    assert_refused(&both, "both.zip/maps/b");
    assert_eq!(opened(&both.join("maps/b"), &Options::default()).0, 1);
    let custom =
        scratch.write("custom.zip", zip("", &files(&["dimensions/x/hub/region/", "dimensions/x/lobby/region/"], &[])));
    let warnings = import::inspect(custom, &Options::default()).unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].contains("dimensions/x/lobby"), "{warnings:?}");
}

#[test]
fn the_cache_tells_an_archives_dimensions_and_versions_apart() {
    let scratch = Scratch::new();
    let options = Options { cache: Some(scratch.path("cache")), ..Options::default() };
    for (regions, expected) in [(["region/", "DIM1/region/"], [0, 1]), (["DIM1/region/", "region/"], [1, 0])] {
        let path = scratch.write("save.zip", zip("", &files(&regions, &[])));
        for _ in 0..2 {
            assert_eq!([opened(&path, &options).0, opened(&path.join("DIM1"), &options).0], expected);
        }
    }
    assert_eq!(std::fs::read_dir(scratch.path("cache")).unwrap().count(), 1);
}

#[test]
fn content_decides_a_format() {
    let scratch = Scratch::new();
    let schem = gzip(&nbt_bytes(&row_schem(&["t:a", "t:a"])));
    for (bytes, blocks) in [(schem, 2), (region_of("t:a"), 4096), (zip("", &files(&["region/"], &[])), 4096)] {
        for name in
            ["plain", "a.vox", "a.litematic", "a.schematic", "a.nbt", "a.zip", "a.json", "a.mca", "a.obj", "a.bin"]
        {
            assert_eq!(
                import::inspect(scratch.write(name, &bytes), &Options::default()).unwrap().blocks,
                blocks,
                "{name}"
            );
        }
    }
}
