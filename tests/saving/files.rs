//! The store's file.

use std::fs;
use std::io::Read;
use std::path::Path;

use ashvox::glam::IVec3;
use ashvox::store::{FileStore, Problem};
use ashvox::{BiomeId, Bounds, ChunkStore};

use crate::support::*;

/// With two saves in it.
fn saved_file(path: &Path) -> Vec<u8> {
    let mut world = loaded(&REGISTRY, FileStore::open(path).unwrap());
    for (block, data) in [(WOOD, b"early"), (GOLD, b"later")] {
        world.fill(Bounds::new([-90, 0, -90], [90, 0, 90]), block).unwrap();
        world.save(data).unwrap();
    }
    drop(world);
    fs::read(path).unwrap()
}

#[track_caller]
fn refusal(path: &Path, content: &[u8]) -> Problem {
    fs::write(path, content).unwrap();
    let error = FileStore::open(path).unwrap_err();
    assert!(error.to_string().starts_with(path.to_str().unwrap()));
    assert!(fs::read(path).unwrap() == content, "the file was changed: {error}");
    error.problem
}

/// The file was written by the first release with a store, and must never be made anew.
#[test]
fn a_file_of_version_1_is_read_and_can_be_saved_to() {
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), Vec::new());
    flate2::read::GzDecoder::new(&include_bytes!("version-1.ashvox.gz")[..]).read_to_end(&mut bytes).unwrap();
    assert!(bytes.starts_with(b"ashvox world\r\n\x1a\0\x01\0\0\0"));
    let path = folder.path().join("old");
    fs::write(&path, bytes).unwrap();
    for data in ["seed 7", "seed 8"] {
        let store = FileStore::open(&path).unwrap();
        assert_eq!(store.data().unwrap(), data.as_bytes());
        let mut world = loaded(&REGISTRY, store);
        assert_eq!(world.counts(), [0, 4096, 1, 1]);
        assert_eq!([[1, 2, 3], [-30_000_000, -70, 500], [16, 0, 0]].map(|cell| world.block(cell)), [GOLD, WOOD, STONE]);
        assert_eq!(world.chunk(IVec3::X).unwrap().biome(IVec3::ZERO), BiomeId(3));
        world.save(b"seed 8").unwrap();
    }
}

#[test]
fn a_newer_or_foreign_file_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (folder.path().join("new/folders/world"), folder.path().join("other"));
    let mut newer = saved_file(&path);
    newer[16] = 2;
    assert!(matches!(refusal(&path, &newer), Problem::Newer(2)));

    // Another program's database, which redb would repair as it was not closed.
    let database = redb::Database::create(&other).unwrap();
    database.begin_write().unwrap().commit().unwrap();
    for content in [b"x".to_vec(), b"a letter that must not be lost".to_vec(), vec![0; 9000], fs::read(other).unwrap()]
    {
        assert!(matches!(refusal(&path, &content), Problem::Foreign));
    }
    assert!(matches!(FileStore::open(folder.path()).unwrap_err().problem, Problem::Foreign));
    assert!(matches!(FileStore::open(path.join("below")).unwrap_err().problem, Problem::Io(_)));
}

#[test]
fn a_file_has_one_store_at_a_time_and_is_free_once_its_world_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world");
    for round in 0..20 {
        let mut world = Plain::ENDLESS.world(FileStore::open(&path).unwrap());
        assert!(matches!(FileStore::open(&path).unwrap_err().problem, Problem::InUse));
        // Workers and a save are still busy when it goes.
        world.stream_around([0.0; 3].into(), 20).unwrap();
        world.set_block([16 * round, 0, 0], GOLD).unwrap();
        world.start_save(&[]).unwrap();
    }
    assert_eq!(FileStore::open(&path).unwrap().positions().unwrap().len(), 20);
}

#[test]
fn damage_is_reported_and_never_gives_other_blocks_or_an_older_save() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let path = folder.path().join("world");
    let whole = saved_file(&path);
    for length in [17, 20, 4096, 4200, whole.len() / 2] {
        assert!(matches!(refusal(&path, &whole[..length]), Problem::Damaged(_)), "at {length}");
    }
    let used: Vec<_> = (4096..whole.len()).filter(|&at| whole[at] != 0).collect();
    let mut reported = 0;
    for round in 0..200 {
        let mut bytes = whole.clone();
        // The database's own header comes first.
        bytes[if round < 60 { 4096 + random.usize(..320) } else { used[random.usize(..used.len())] }] ^=
            1 << random.u8(..8);
        fs::write(&path, bytes).unwrap();
        match FileStore::open(&path) {
            Ok(store) => {
                assert_eq!(store.data().unwrap(), b"later", "in round {round}");
                assert_eq!(loaded(&REGISTRY, store).counts(), [0, 0, 0, 181 * 181]);
            }
            Err(error) => {
                assert!(matches!(error.problem, Problem::Damaged(_)), "{error}");
                reported += 1;
            }
        }
    }
    assert!(reported > 40, "{reported}");
}

#[test]
fn a_file_whose_making_was_cut_short_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world");
    for content in [Vec::new(), [&b"unfinished save\0"[..], &[7; 9000]].concat()] {
        fs::write(&path, content).unwrap();
        let store = FileStore::open(&path).unwrap();
        assert!(store.data().unwrap().is_empty() && store.positions().unwrap().is_empty());
    }
}
