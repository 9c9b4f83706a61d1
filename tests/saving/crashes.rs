//! Programs that are killed, or run out of disk, as they save. Each test runs itself again as such a program.

use std::collections::HashMap;
use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use ashvox::glam::IVec3;
use ashvox::store::{FileStore, Problem};
use ashvox::{BlockId, Chunk};

use crate::support::*;

const FILE: &str = "ASHVOX_TEST_SAVE";

fn this_test() -> [String; 3] {
    [std::thread::current().name().unwrap(), "--exact", "--nocapture"].map(String::from)
}

/// What is built between the save before and the one of a number.
fn edits(save: u64) -> impl Iterator<Item = (IVec3, BlockId)> {
    let mut random = fastrand::Rng::with_seed(save);
    (0..8).map(move |_| {
        (IVec3::new(random.i32(-64..64), random.i32(0..32), random.i32(-32..32)), BlockId(random.u16(..4)))
    })
}

/// The game's data is the number of its save.
fn last_save(store: &FileStore) -> u64 {
    store.data().unwrap().try_into().map_or(0, u64::from_le_bytes)
}

fn save_for_ever(path: &str) {
    println!("\nopening");
    let store = FileStore::open(path).unwrap();
    let first = last_save(&store) + 1;
    let mut world = Plain::ENDLESS.world(store);
    for save in first..=u64::MAX {
        // These edits are made while the save before is under way.
        edits(save).for_each(|(cell, block)| world.set_block(cell, block).unwrap());
        if world.is_saving() {
            wait_for_save(&mut world).unwrap();
            // This also ends the program if the test is gone.
            println!("saved {}", save - 1);
        }
        world.start_save(&save.to_le_bytes()).unwrap();
    }
}

#[test]
fn a_program_that_is_killed_a_hundred_times_loses_nothing_that_it_called_saved() {
    if let Ok(path) = env::var(FILE) {
        return save_for_ever(&path);
    }
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (mut blocks, mut stored) = (HashMap::new(), 0);
    for round in 0..150 {
        // Thirty are killed about when they make their file, a hundred as they save, and the rest as they recover.
        let path = folder.path().join(round.min(30).to_string());
        if round <= 30 {
            (blocks, stored) = (HashMap::new(), 0);
        }
        let mut command = Command::new(env::current_exe().unwrap());
        let mut child = command.args(this_test()).env(FILE, &path).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let number = |line: String| line.strip_prefix("saved ")?.parse::<u64>().ok();
        lines.find(|line| line == "opening").unwrap();
        let mut promised = stored;
        if (30..130).contains(&round) {
            promised = lines.by_ref().find_map(number).unwrap();
            assert!(matches!(FileStore::open(&path).unwrap_err().problem, Problem::InUse));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..8000)));
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        child.kill().unwrap();
        child.wait().unwrap();
        promised = lines.filter_map(number).last().unwrap_or(promised);

        // A copy is checked, so that the next program finds the file as it was left.
        let copy = folder.path().join("copy");
        std::fs::write(&copy, std::fs::read(&path).unwrap_or_default()).unwrap();
        let store = FileStore::open(copy).unwrap();
        let found = last_save(&store);
        assert!((promised..=promised + 1).contains(&found), "round {round}: save {found} after {promised}");
        blocks.extend((stored + 1..=found).flat_map(edits));
        stored = found;
        let world = loaded(&REGISTRY, store);
        assert!(blocks.iter().all(|(&cell, &block)| world.block(cell) == block), "round {round}");
        let built = blocks.values().filter(|&&block| block != AIR).count() as u64;
        assert_eq!(world.counts().iter().sum::<u64>(), built, "round {round} has a part of a later save");
    }
    assert!(stored >= 100);
}

#[cfg(unix)]
fn save_to_a_full_disk(path: &str) {
    let (mut world, mut random) = (Plain::ENDLESS.world(FileStore::open(path).unwrap()), fastrand::Rng::with_seed(1));
    world.set_block([0; 3], GOLD).unwrap();
    world.save(b"small").unwrap();
    let noise = || (1..3000).map(|x| IVec3::X * x);
    noise().for_each(|at| world.set_chunk(at, Chunk::from_fn(|_| BlockId(random.u16(..4)))).unwrap());
    let error = world.save(b"large").unwrap_err().to_string();
    assert!(error.contains("too large") && world.unsaved_chunks().count() == noise().count(), "{error}");

    // The store still reads, and takes a save that fits.
    world.set_block([1, 0, 0], WOOD).unwrap();
    noise().for_each(|at| world.set_chunk(at, Chunk::default()).unwrap());
    world.save(b"small again").unwrap();
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_one_save_and_no_later_one() {
    if let Ok(path) = env::var(FILE) {
        return save_to_a_full_disk(&path);
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, mut shell) = (folder.path().join("world"), Command::new("sh"));
    shell.args(["-c", "trap '' XFSZ; ulimit -f 4096; exec \"$@\"", "sh"]).arg(env::current_exe().unwrap());
    let output = shell.args(this_test()).env(FILE, &path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let store = FileStore::open(&path).unwrap();
    assert_eq!(store.data().unwrap(), b"small again");
    assert_eq!(loaded(&REGISTRY, store).counts(), [0, 0, 1, 1]);
}
