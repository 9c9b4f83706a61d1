//! Schematics against plain lists of their blocks.

use std::collections::BTreeMap;
use std::fs;

use ashvox::glam::IVec3;
use ashvox::import::{self, Options};
use ashvox::{Block, BlockId, Bounds, RegistryBuilder, World};
use fastnbt::nbt;
use fastrand::Rng;

use crate::support::*;

/// Three overlapping regions, each given from any of its corners, with their blocks and their least corner.
pub fn litematic(random: &mut Rng, reach: i32) -> (Vec<u8>, Cells, IVec3) {
    let (mut expected, mut least, mut regions) = (Cells::new(), IVec3::MAX, BTreeMap::new());
    for name in ["a", "b", "c"] {
        let (whole, (entries, bits)) = (random_box(random, reach), [(2, 2), (5, 3), (33, 6)][random.usize(..3)]);
        let indices = random_blocks(random, whole, entries, &mut expected);
        let flipped = [(); 3].map(|()| random.bool()).into();
        let size = whole.size().as_ivec3();
        let [position, size] = [IVec3::select(flipped, whole.max, whole.min), IVec3::select(flipped, -size, size)]
            .map(|point| nbt!({"x": point.x, "y": point.y, "z": point.z}));
        regions.insert(
            name,
            nbt!({"Position": position, "Size": size, "BlockStatePalette": numbered_palette(entries),
                           "BlockStates": pack_bits(&indices, bits, false)}),
        );
        least = least.min(whole.min);
    }
    (nbt_bytes(&nbt!({"Regions": regions})), expected, least)
}

fn moved(cells: Cells, offset: IVec3, crop: Bounds) -> Cells {
    let cells = cells.into_iter().map(|(at, name)| (IVec3::from(at) + offset, name));
    cells.filter(|(at, _)| crop.contains(*at)).map(|(at, name)| (at.to_array(), name)).collect()
}

#[test]
fn litematic_regions_overlap_in_order_at_any_origin_and_crop() {
    let scratch = Scratch::new();
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let (bytes, expected, least) = litematic(random, 20);
        let origin = random_box(random, 20).min;
        let options = Options { origin, crop: (seed % 2 == 0).then(|| random_box(random, 30)), ..Options::default() };
        let world = load(&scratch.write("a.litematic", gzip(&bytes)), &options).world;
        assert!(cells(&world) == moved(expected, origin - least, options.crop.unwrap_or(Bounds::ALL)), "seed {seed}");
        assert!(world.counts()[1..].iter().all(|&count| count > 0), "only the blocks in use are registered");
    }
}

#[test]
fn a_written_schematic_opens_again() {
    let scratch = Scratch::new();
    let (path, random) = (scratch.path("saved.schem"), &mut Rng::with_seed(1));
    for kinds in [1, 100, 300, 20_000] {
        let mut builder = RegistryBuilder::new();
        for kind in 0..kinds {
            builder.add_block(&format!("test:block[kind={kind}]"), Block::invisible()).unwrap();
        }
        let mut world = World::new(&builder.finish().unwrap());
        let whole = Bounds::new([-21, -5, 7], [20, 25, 41]);
        whole.cells().for_each(|cell| world.set_block(cell, BlockId(random.u16(..=kinds))).unwrap());
        let saved = Bounds { min: whole.min + 1, max: whole.max + IVec3::new(3, -2, 0) };
        import::write_schem(&world, saved, &path).unwrap();
        let opened = load(&path, &Options { origin: saved.min, ..Options::default() }).world;
        assert!(cells(&opened) == moved(cells(&world), IVec3::ZERO, saved), "{kinds} kinds");
    }
}

#[test]
fn a_failed_write_keeps_the_old_file() {
    let scratch = Scratch::new();
    let (path, world) = (scratch.write("old.schem", "old"), World::new(&RegistryBuilder::new().finish().unwrap()));
    let error = import::write_schem(&world, Bounds::new([0; 3], [2000; 3]), &path).unwrap_err();
    assert!(error.to_string().contains("old.schem: the box is too large"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    fs::create_dir(scratch.path("folder.schem")).unwrap();
    assert!(import::write_schem(&world, Bounds::new([0; 3], [1; 3]), scratch.path("folder.schem")).is_err());
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2, "no temporary file is left");
}

pub fn shipwreck() -> Vec<u8> {
    let log = |name: &str| nbt!([{"Name": "structure_void"}, {"Name": name, "Properties": {"b": "2", "a": "1"}}]);
    let blocks = nbt!([{"pos": [2, 0, 1], "state": 1}, {"pos": [0, 0, 0], "state": 0}]);
    nbt_bytes(&nbt!({"size": [3, 1, 2], "palettes": [log("oak_log"), log("birch_log")], "blocks": blocks}))
}

#[test]
fn a_structure_shows_the_first_of_several_palettes() {
    let scratch = Scratch::new();
    let world = load(&scratch.write("wreck.nbt", shipwreck()), &Options::default()).world;
    assert_eq!(cells(&world), Cells::from([([2, 0, 1], "minecraft:oak_log[a=1,b=2]".into())]));
}

#[test]
fn a_structure_must_fit_the_range_of_positions() {
    let scratch = Scratch::new();
    let path = scratch.write("row.schematic", nbt_bytes(&row_schem(&["stone", "dirt"])));
    let at = |origin| import::open(&path, &Options { origin, ..Options::default() });
    assert_eq!(at(IVec3::MAX - IVec3::X).unwrap().bounds.max, IVec3::MAX);
    assert_eq!(at(IVec3::MIN).unwrap().bounds.min, IVec3::MIN);
    assert!(at(IVec3::MAX).unwrap_err().to_string().contains("range of block positions"));
}
