//! Several files in one registry, and saves that are read once.

use std::fs;

use ashvox::glam::DVec3;
use ashvox::import::{self, Library, Options};
use ashvox::{Block, Bounds, Camera, Fog, Frame, Gpu, GpuOptions, Headless, RegistryBuilder, World};
use fastrand::Rng;

use crate::saves::{column, region, stored};
use crate::support::*;

fn load_all(world: &mut World) -> Vec<String> {
    world.stream_around(DVec3::ZERO, 8).unwrap();
    world.wait_until_ready();
    let mut errors = Vec::from_iter(world.take_errors().iter().map(ToString::to_string));
    errors.sort();
    errors
}

fn picture(target: &mut Headless, world: &World) -> image::RgbaImage {
    let camera = Camera::look_at([1.0; 3], [0.0; 3]).framing(world.bounds(), 1.0);
    let mut frame = Frame::new(world, camera);
    // A save that was not scanned may go on beyond the distance, which would bring fog.
    frame.settings.fog = Fog::Off;
    target.render(&frame).unwrap()
}

fn target() -> Headless {
    Headless::new(&Gpu::new(&GpuOptions::default()).unwrap(), [96, 96]).unwrap()
}

/// One voxel of the first colour.
fn vox([r, g, b]: [u8; 3]) -> Vec<u8> {
    let voxels = vec![dot_vox::Voxel { x: 0, y: 0, z: 0, i: 0 }];
    let models = vec![dot_vox::Model { size: dot_vox::Size { x: 1, y: 1, z: 1 }, voxels }];
    let (palette, mut bytes) = (vec![dot_vox::Color { r, g, b, a: 255 }; 256], Vec::new());
    let (materials, scenes, layers, index_map) = Default::default();
    let file = dot_vox::DotVoxData { version: 150, index_map, models, palette, materials, scenes, layers };
    file.write_vox(&mut bytes).unwrap();
    bytes
}

#[test]
fn each_file_of_a_library_looks_as_it_does_alone() {
    let (scratch, mut target) = (Scratch::new(), target());
    scratch.write("pack/stone.png", png(2, 2, |x, y| [200 * x as u8, 200 * y as u8, 9, 255]));
    scratch.write("other/stone.png", png(1, 1, |_, _| [9, 9, 250, 255]));
    let options = Options { packs: vec![scratch.path("pack")], ..Options::default() };
    let schem = |states| gzip(&nbt_bytes(&row_schem(states)));
    let save = region([stored(column(&mut Rng::with_seed(1), [0, 0], 3955, &mut Cells::new()))]);
    let files = [
        (scratch.write("red.vox", vox([250, 0, 0])), "1"),
        (scratch.write("green.vox", vox([0, 250, 0])), "1[copy=2]"),
        (scratch.path("green.vox"), "1[copy=2]"),
        (scratch.write("a.schem", schem(&["stone", "glass"])), "minecraft:stone"),
        (scratch.write("b.schem", schem(&["stone", "glass", "poppy"])), "minecraft:stone"),
        (scratch.write("a/m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "m.obj"),
        (scratch.write("b/m.obj", "v 0 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\n"), "m.obj[copy=2]"),
        (scratch.path("other"), "stone"),
        (scratch.path("pack"), "stone[copy=2]"),
        (scratch.write("r.0.0.mca", save), "test:"),
    ];
    let library = import::open(&files[0].0, &options).unwrap().library;
    let mut unresolved = Vec::new();
    for (path, name) in &files {
        let mut shared = library.open(path, &Options::default()).unwrap();
        assert!(load_all(&mut shared.world).is_empty() && *shared.world.registry() == library.registry());
        let first = cells(&shared.world).into_values().next().unwrap();
        assert!(first == *name || *name == "test:" && first.starts_with(name), "{first} in {path:?}");
        assert!(picture(&mut target, &shared.world) == picture(&mut target, &load(path, &options).world), "{path:?}");
        unresolved.extend(shared.unresolved);
    }
    assert_eq!(unresolved[..2], ["minecraft:glass", "minecraft:poppy"]);
    unresolved.sort();
    assert_eq!(unresolved, library.unresolved());
}

#[test]
fn a_file_that_fails_adds_nothing_and_the_registrys_own_blocks_are_used() {
    let (scratch, mut builder) = (Scratch::new(), RegistryBuilder::new());
    let own = builder.add_block("minecraft:stone", Block::invisible()).unwrap();
    builder.set_atlas_side(128).unwrap();
    scratch.write("pack/sand.png", png(128, 128, |_, _| [255; 4]));
    let library = Library::new(&builder.finish().unwrap(), [scratch.path("pack")]).unwrap();
    let open = |states: &[&str]| {
        library.open(scratch.write("a.schem", gzip(&nbt_bytes(&row_schem(states)))), &Options::default())
    };
    assert!(open(&["dirt", "sand"]).unwrap_err().to_string().contains("sand.png"));
    assert_eq!(library.registry().blocks().len(), 2);
    let world = open(&["stone", "dirt"]).unwrap().world;
    assert_eq!((world.block([0; 3]), world.registry().name(world.block([1, 0, 0]))), (own, Some("minecraft:dirt")));
}

#[test]
fn a_streamed_save_gains_its_states_as_it_loads_and_reports_damage_then() {
    let (scratch, random, mut expected) = (Scratch::new(), &mut Rng::with_seed(3), Cells::new());
    let mut columns = Vec::from_iter((0..3).map(|x| stored(column(random, [x, 0], 3955, &mut expected))));
    columns.push(stored(b"text".to_vec()));
    scratch.write("region/r.0.0.mca", region(columns));
    scratch.write("region/r.-1.0.mca", "short");
    let library = Library::new(&RegistryBuilder::new().finish().unwrap(), [""; 0]).unwrap();
    let options = Options { within: Some(Bounds::new([-9; 3], [99; 3])), ..Options::default() };
    let mut world = library.stream(scratch.path("region"), &options).unwrap();
    assert!(library.registry().blocks().len() == 1 && library.unresolved().is_empty());

    let errors = load_all(&mut world);
    assert!(matches!(&errors[..], [a, b] if a.contains("r.-1.0.mca") && b.contains("NBT")), "{errors:?}");
    assert!(cells(&world) == expected);
    let (scanned, mut target) = (load(&scratch.path("region"), &options), target());
    assert_eq!(library.unresolved(), scanned.unresolved);
    assert!(picture(&mut target, &world) == picture(&mut target, &scanned.world));
}

#[test]
fn the_columns_of_a_small_scan_are_not_read_again() {
    let (scratch, random, mut expected) = (Scratch::new(), &mut Rng::with_seed(4), Cells::new());
    let columns = (0..3).map(|x| stored(column(random, [x, 0], 3955, &mut expected)));
    let path = scratch.write("r.0.0.mca", region(columns));
    let mut world = import::open(&path, &Options::default()).unwrap().world;
    fs::remove_file(path).unwrap();
    assert!(load_all(&mut world).is_empty() && cells(&world) == expected);
}
