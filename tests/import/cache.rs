//! A save's levels of detail, and the cache that keeps them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime};

use ashvox::glam::{IVec2, IVec3};
use ashvox::import::{self, Biomes, Options, Packs, Patch, Save};
use ashvox::{Bounds, ChunkSource, Column, Registry, RegistryBuilder};
use fastanvil::Region;
use fastnbt::nbt;
use fastrand::Rng;

use crate::saves::{column, region, stored};
use crate::support::*;

/// The columns in each region of [`save`].
const COLUMNS: u64 = 6;
const HOUR: Duration = Duration::from_secs(3600);

/// Dates a file back, since one that has only just been written is not cached.
fn settle(path: &Path) {
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

fn write_region(scratch: &Scratch, [x, z]: [i32; 2], seed: u64) -> PathBuf {
    let (random, path) = (&mut Rng::with_seed(seed), scratch.write(&format!("save/region/r.{x}.{z}.mca"), ""));
    let mut region = Region::create(File::options().read(true).write(true).open(&path).unwrap()).unwrap();
    for [east, south] in [[0, 0], [1, 0], [1, 1], [3, 2], [9, 20], [31, 31]] {
        let column = column(random, [32 * x + east, 32 * z + south], 3955, &mut Cells::new());
        region.write_chunk(east as usize, south as usize, &column).unwrap();
    }
    settle(&path);
    path
}

/// A folder with a `save` of two regions.
fn save() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("save/level.dat", "");
    write_region(&scratch, [0, 0], 1);
    write_region(&scratch, [-1, 0], 2);
    scratch
}

fn uncached() -> Options {
    Options { levels: true, ..Options::default() }
}

fn cached(scratch: &Scratch) -> Options {
    Options { cache: Some(scratch.path("cache")), ..uncached() }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let inside = |path: PathBuf| if path.is_dir() { [files(&path), vec![path]].concat() } else { vec![path] };
    let entries = fs::read_dir(folder).into_iter().flatten();
    BTreeSet::from_iter(entries.flat_map(|entry| inside(entry.unwrap().path()))).into_iter().collect()
}

fn source(save: Save) -> (impl ChunkSource, Registry, Biomes) {
    let (mut builder, mut packs) = (RegistryBuilder::new(), Packs::open([""; 0]).unwrap());
    let (biomes, look) = (packs.biomes(&mut builder).unwrap(), ashvox::Block::invisible());
    for state in save.states() {
        builder.add_block(state, look.clone()).unwrap();
    }
    let registry = builder.finish().unwrap();
    (save.into_source(&registry, &biomes), registry, biomes)
}

fn every_level(source: &impl ChunkSource) -> BTreeMap<(u32, [i32; 2]), Column> {
    let columns = source.columns().unwrap();
    let nodes = (1..=source.levels()).flat_map(|level| columns.iter().map(move |&at| (level, (at >> level).into())));
    let load = |(level, at): (u32, [i32; 2])| ((level, at), source.load_coarse(level, at.into()).unwrap());
    BTreeSet::from_iter(nodes).into_iter().map(load).collect()
}

/// All that a save gives.
#[derive(PartialEq)]
struct Contents {
    states: Vec<String>,
    bounds: Bounds,
    warnings: Vec<String>,
    columns: Vec<IVec2>,
    levels: BTreeMap<(u32, [i32; 2]), Column>,
}

/// Also counts the regions that came from the cache, whose columns are reported at once.
fn read(scratch: &Scratch, options: &Options) -> (Contents, u64) {
    let counts = Arc::new([0, 0].map(AtomicU64::new));
    let shared = counts.clone();
    let progress: import::Progress = Arc::new(move |_, total| {
        shared[0].fetch_add(1, Ordering::Relaxed);
        shared[1].store(total, Ordering::Relaxed);
    });
    let save = Save::open(scratch.path("save"), &Options { progress: Some(progress), ..options.clone() }).unwrap();
    let (states, bounds, warnings) =
        (save.states().into_iter().map(Into::into).collect(), save.bounds(), save.warnings());
    let (source, [reports, total]) = (source(save).0, counts.each_ref().map(|count| count.load(Ordering::Relaxed)));
    let contents =
        Contents { states, bounds, warnings, columns: source.columns().unwrap(), levels: every_level(&source) };
    (contents, (total - reports).div_ceil(COLUMNS - 1))
}

/// Checks that the cache changes nothing, and returns how many regions came from it.
#[track_caller]
fn hits(scratch: &Scratch, options: &Options) -> u64 {
    let (contents, hits) = read(scratch, options);
    assert!(contents == read(scratch, &Options { cache: None, ..options.clone() }).0);
    hits
}

#[test]
fn every_level_keeps_the_blocks_and_biomes_of_flat_land() {
    let scratch = Scratch::new();
    let section = |y: i8, state: &str, biome: &str| nbt!({"Y": y, "block_states": {"palette": [{"Name": state}]}, "biomes": {"palette": [biome]}});
    let path = scratch.write("r.-1.0.mca", "");
    let mut region = Region::create(File::options().read(true).write(true).open(&path).unwrap()).unwrap();
    for (x, z) in (0..1024).map(|slot| (slot % 32, slot / 32)) {
        let (top, biome) = if x < 16 { ("water", "swamp") } else { ("sand", "desert") };
        let sections = [section(-1, "stone", "mod:unknown"), section(0, top, biome), section(1, "air", biome)];
        region
            .write_chunk(x, z, &nbt_bytes(&nbt!({"DataVersion": 4000, "Status": "full", "sections": sections})))
            .unwrap();
    }
    let (source, registry, biomes) = source(Save::open(&path, &uncached()).unwrap());
    assert_eq!((source.levels(), source.columns().unwrap().len()), (5, 1024));
    for ((level, [x, _]), column) in every_level(&source) {
        for cell in [IVec3::ZERO, IVec3::splat(15)] {
            let (top, biome) = if (16 * x + cell.x) << level < -256 { ("water", "swamp") } else { ("sand", "desert") };
            let expected = [(-1, "stone", ""), (0, top, biome)]
                .map(|(y, name, biome)| (y, registry.id(&format!("minecraft:{name}")).unwrap(), biomes.id(biome)));
            assert_eq!(Vec::from_iter(column.chunks().map(|(y, it)| (y, it.get(cell), it.biome(cell)))), expected);
        }
    }
    assert!(source.load_coarse(6, IVec2::ZERO).is_err() && source.load_coarse(0, IVec2::ZERO).is_err());
    assert_eq!(source.load_coarse(5, IVec2::MAX).unwrap(), Column::default());
}

#[test]
fn without_levels_a_save_still_lists_its_columns() {
    let scratch = save();
    let (plain, with_levels) = (read(&scratch, &Options::default()).0, read(&scratch, &uncached()).0);
    assert!(plain.levels.is_empty() && plain.columns.len() == 12 && plain.columns.contains(&IVec2::new(-23, 20)));
    assert!(plain == Contents { levels: BTreeMap::new(), ..with_levels });
}

#[test]
fn each_kind_of_scan_is_cached_and_gives_what_it_would_without() {
    let scratch = save();
    let (whole, part) = (cached(&scratch), Some(Bounds::new([-600, 0, 0], [30, 0, 600])));
    let kinds = [whole.clone(), Options { levels: false, ..whole.clone() }, Options { within: part, ..whole.clone() }];
    assert_eq!(kinds.each_ref().map(|options| hits(&scratch, options)), [0, 0, 1]);
    assert_eq!(kinds.each_ref().map(|options| hits(&scratch, options)), [2, 2, 2]);
    let other_part = Options { within: Some(Bounds::new([0; 3], [60; 3])), ..whole.clone() };
    let cropped = Options { crop: Some(Bounds::new([-600, -9, 3], [600, 40, 600])), ..whole.clone() };
    assert_eq!([&other_part, &cropped, &cropped, &whole].map(|options| hits(&scratch, options)), [0, 0, 0, 2]);
    let patches = |options| -> Vec<Patch> { import::open(scratch.path("save"), options).unwrap().patches() };
    assert_eq!(patches(&whole), patches(&uncached()));
}

#[test]
fn levels_are_kept_and_not_made_again_from_the_save() {
    for is_cached in [false, true] {
        let scratch = save();
        let options = if is_cached { cached(&scratch) } else { uncached() };
        let expected = read(&scratch, &options).0.levels;
        let source = source(Save::open(scratch.path("save"), &options).unwrap()).0;
        fs::remove_dir_all(scratch.path("save")).unwrap();
        for (&(level, at), column) in &expected {
            assert!(source.load_coarse(level, at.into()).ok().as_ref() == (level > 1).then_some(column));
        }
    }
}

#[test]
fn the_cache_follows_changed_added_and_removed_regions() {
    let scratch = save();
    let options = cached(&scratch);
    assert_eq!([hits(&scratch, &options), hits(&scratch, &options)], [0, 2]);
    // Its length and its time of modification stay as they were.
    let changed = write_region(&scratch, [0, 0], 3);
    if cfg!(not(unix)) {
        File::options().write(true).open(&changed).unwrap().set_modified(SystemTime::now() - HOUR).unwrap();
    }
    assert_eq!([hits(&scratch, &options), hits(&scratch, &options)], [1, 2]);
    write_region(&scratch, [5, -7], 4);
    assert_eq!([hits(&scratch, &options), hits(&scratch, &options)], [2, 3]);
    fs::remove_file(changed).unwrap();
    assert_eq!(hits(&scratch, &options), 2);
}

#[test]
fn damage_is_remembered_and_a_columns_own_file_is_followed() {
    let (scratch, random) = (Scratch::new(), &mut Rng::with_seed(5));
    let mut column = |x| column(random, [x, 0], 3955, &mut Cells::new());
    let mut bytes = region([stored(Vec::new()), stored(column(1)), stored(b"damaged".to_vec())]);
    bytes[2 * 4096 + 4] = 128 + 3;
    settle(&scratch.write("save/region/r.0.0.mca", bytes));
    for _ in 0..2 {
        settle(&scratch.write("save/region/c.0.0.mcc", column(0)));
        assert_eq!([hits(&scratch, &cached(&scratch)), hits(&scratch, &cached(&scratch))], [0, 1]);
    }
    // A warning names the file as it was asked for this time.
    let warnings = Save::open(scratch.path("save/region/../region"), &cached(&scratch)).unwrap().warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("..") && warnings[0].contains("chunk 2, 0"), "{warnings:?}");
}

#[test]
fn a_region_that_is_written_during_its_scan_is_not_kept() {
    let scratch = Arc::new(save());
    fs::remove_file(scratch.path("save/region/r.-1.0.mca")).unwrap();
    let (folder, once) = (scratch.clone(), Once::new());
    let progress: import::Progress = Arc::new(move |_, _| once.call_once(|| drop(write_region(&folder, [0, 0], 9))));
    Save::open(scratch.path("save"), &Options { progress: Some(progress), ..cached(&scratch) }).unwrap();
    assert_eq!(hits(&scratch, &cached(&scratch)), 0);
}

#[test]
fn a_damaged_cache_is_replaced() {
    let (scratch, random) = (save(), &mut Rng::with_seed(6));
    let expected = read(&scratch, &cached(&scratch)).0;
    let file = &files(&scratch.path("cache"))[0];
    let sound = fs::read(file).unwrap();
    let cut = [0, 9, 4096, sound.len() / 2, sound.len() - 1].map(|length| sound[..length].to_vec());
    // The header, the heads of pages, and anywhere.
    let rounds = std::env::var("ASHVOX_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let flipped = (0..rounds / 5).map(|round: usize| {
        let page = random.usize(..sound.len() / 4096);
        let at = [random.usize(..320), 4096 * page + random.usize(..32), random.usize(..sound.len())][round % 3];
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << random.u8(..8);
        bytes
    });
    for bytes in cut.into_iter().chain([vec![0; sound.len()]]).chain(flipped) {
        fs::write(file, bytes).unwrap();
        assert!(read(&scratch, &cached(&scratch)).0 == expected);
        let (contents, hits) = read(&scratch, &cached(&scratch));
        assert!(contents == expected && hits == 2);
    }
}

#[test]
#[cfg(unix)]
fn a_cache_that_is_lost_while_it_is_open_costs_nothing_but_time() {
    let scratch = save();
    let expected = read(&scratch, &cached(&scratch)).0.levels;
    let source = source(Save::open(scratch.path("save"), &cached(&scratch)).unwrap()).0;
    fs::write(&files(&scratch.path("cache"))[0], "").unwrap();
    assert!(every_level(&source) == expected);
}

#[test]
fn a_folder_that_cannot_be_written_is_done_without() {
    let scratch = save();
    let options = Options { cache: Some(scratch.write("file", "").join("cache")), ..uncached() };
    assert_eq!([hits(&scratch, &options), hits(&scratch, &options)], [0, 0]);
}

#[test]
fn several_readers_and_writers_share_a_cache() {
    let scratch = save();
    let expected = read(&scratch, &uncached()).0;
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| assert!(read(&scratch, &cached(&scratch)).0 == expected))));
    });
    // One that stays open does not keep another from writing.
    let open = source(Save::open(scratch.path("save"), &cached(&scratch)).unwrap()).0;
    write_region(&scratch, [1, 1], 7);
    assert_eq!([hits(&scratch, &cached(&scratch)), hits(&scratch, &cached(&scratch))], [2, 3]);
    assert!(every_level(&open) == expected.levels);
}

#[test]
#[cfg(unix)]
fn the_saves_unused_for_longest_make_room() {
    let scratch = save();
    // The files are sparse, and take no room.
    let fill = |name: &str, hours: u32| {
        let file = File::create(scratch.write(&format!("cache/{name}"), "")).unwrap();
        file.set_len(1_500_000_000).and_then(|()| file.set_modified(SystemTime::now() - hours * HOUR)).unwrap();
        scratch.path(&format!("cache/{name}"))
    };
    let others = [("ashvox-save-1.redb", 2), ("ashvox-save-2.redb", 3), ("ashvox-save-3.redb", 1), ("mine.redb", 9)];
    let others = others.map(|(name, hours)| fill(name, hours));
    assert_eq!([hits(&scratch, &cached(&scratch)), hits(&scratch, &cached(&scratch))], [0, 2]);
    assert_eq!(others.map(|file| file.exists()), [true, false, true, true]);
}

#[test]
fn nothing_is_written_inside_the_save() {
    let scratch = save();
    #[cfg(unix)]
    std::os::unix::fs::symlink(scratch.path("save"), scratch.path("link")).unwrap();
    let before = files(&scratch.path("save"));
    for opened in ["save", "save/level.dat", "save/region", "save/region/r.0.0.mca"] {
        for cache in ["save", "save/region", "save/new/cache", "absent/../save/cache", "link/cache"] {
            Save::open(scratch.path(opened), &Options { cache: Some(scratch.path(cache)), ..uncached() }).unwrap();
            assert_eq!(files(&scratch.path("save")), before, "{opened}, {cache}");
        }
    }
}
