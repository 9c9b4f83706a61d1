//! What a world does with a store.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Barrier, Once};

use ashvox::glam::IVec3;
use ashvox::rayon::ThreadPoolBuilder;
use ashvox::{BlockId, Bounds, BoxError, Chunk, ChunkStore, Error, World, chunk_of};

use crate::counting::HELD;
use crate::memory_store::MemoryStore;
use crate::support::*;

fn unsaved(world: &World) -> HashSet<IVec3> {
    world.unsaved_chunks().collect()
}

#[test]
fn no_order_of_edits_moves_saves_failures_and_restarts_loses_a_saved_block() {
    for (seed, plain) in (0..6).zip([false, true].map(|is_listed| Plain { is_listed }).into_iter().cycle()) {
        let (mut random, store) = (fastrand::Rng::with_seed(seed), Arc::new(MemoryStore::default()));
        let (mut world, mut eye) = (plain.world(store.clone()), IVec3::ZERO);
        let [mut blocks, mut saving, mut saved] = [(); 3].map(|()| HashMap::<IVec3, BlockId>::new());
        for _ in 0..1500 {
            // Also above and below the source, and beside its columns.
            let cell = IVec3::new(random.i32(-12..12) * 8, random.i32(-5..5) * 8, random.i32(-2..3) * 8);
            match random.u8(..40) {
                0..16 => {
                    let block = BlockId(random.u16(..4));
                    world.set_block(cell, block).unwrap();
                    blocks.insert(cell, block);
                }
                16..24 => {
                    eye = cell;
                    world.stream_around(eye.as_dvec3(), random.u32(..3)).unwrap();
                }
                24..28 if !world.is_saving() => {
                    world.start_save(&[]).unwrap();
                    saving = blocks.clone();
                }
                24..28 => {
                    wait_for_save(&mut world).unwrap();
                    saved = saving.clone();
                }
                28..30 => {
                    world.save(&[]).unwrap();
                    saved = blocks.clone();
                    assert!(unsaved(&world).is_empty());
                    assert!(world.chunks().all(|(at, _)| (at - chunk_of(eye)).with_y(0).abs().max_element() <= 4));
                }
                30..32 if !world.is_saving() => {
                    store.is_broken.store(true, Ordering::SeqCst);
                    let before = unsaved(&world);
                    assert!(matches!(world.save(&[]), Err(Error::Store(_))));
                    assert_eq!(unsaved(&world), before);
                    store.is_broken.store(false, Ordering::SeqCst);
                    // Loads may have failed too.
                    world.wait_until_ready();
                    visit(&mut world, [9999, 0, 0]);
                    visit(&mut world, eye);
                    assert!(world.take_errors().iter().all(|error| error.to_string().contains("the disk is gone")));
                }
                32 => {
                    blocks = if world.is_saving() { saving.clone() } else { saved };
                    drop(world);
                    (world, saved) = (plain.world(store.clone()), blocks.clone());
                }
                _ => {
                    visit(&mut world, eye);
                    let near =
                        Bounds::around(chunk_of(eye), 1).cells().flat_map(|at| Bounds::new(2 * at, 2 * at + 1).cells());
                    for cell in near.map(|cell| cell * 8) {
                        let expected = blocks.get(&cell).copied().unwrap_or_else(|| plain.block(cell));
                        assert_eq!(world.block(cell), expected, "at {cell} with seed {seed}");
                    }
                    assert!(world.take_errors().is_empty());
                }
            }
        }
        assert!(saved.len() > 100);
    }
}

#[test]
fn an_edit_during_a_save_is_left_for_the_next() {
    let (store, far) = (Arc::new(MemoryStore::default()), IVec3::new(500, 0, 0));
    let mut world = Plain::ENDLESS.world(store.clone());
    [IVec3::ZERO, far].into_iter().for_each(|cell| world.set_block(cell, WOOD).unwrap());
    let gate = store.gate.lock().unwrap();
    world.start_save(b"first").unwrap();
    world.set_block(far, GOLD).unwrap();
    assert!(world.poll_save().is_none() && world.is_saving());
    assert!(matches!(world.start_save(b"too soon"), Err(Error::Invalid(_))));
    assert_eq!(unsaved(&world), [IVec3::ZERO, chunk_of(far)].into());
    drop(gate);
    wait_for_save(&mut world).unwrap();
    assert_eq!((unsaved(&world), world.chunks().len(), world.block(far)), ([chunk_of(far)].into(), 1, GOLD));
    assert_eq!(loaded(&REGISTRY, store.clone()).block(far), WOOD);
    assert_eq!(*store.data.lock().unwrap(), b"first");
    world.save(b"second").unwrap();
    assert_eq!(loaded(&REGISTRY, store).block(far), GOLD);
}

#[test]
fn a_load_that_a_save_overtakes_does_not_bring_the_old_blocks_back() {
    let (cell, meeting, once) = (IVec3::ZERO, Arc::new(Barrier::new(2)), Once::new());
    let worker = meeting.clone();
    let mut world = World::streamed(&REGISTRY, move |at| {
        if at == IVec3::ZERO && ashvox::rayon::current_thread_index().is_some() {
            once.call_once(|| (0..2).for_each(|_| _ = worker.wait()));
        }
        Ok(Chunk::filled(STONE))
    });
    world.set_thread_pool(Arc::new(ThreadPoolBuilder::new().num_threads(1).build().unwrap()));
    world.set_store(MemoryStore::default()).unwrap();
    world.stream_around(cell.as_dvec3(), 0).unwrap();
    meeting.wait();
    world.set_block(cell, GOLD).unwrap();
    world.stream_around([999.0; 3].into(), 0).unwrap();
    world.save(&[]).unwrap();
    assert!(!world.is_loaded(IVec3::ZERO));
    meeting.wait();
    visit(&mut world, cell);
    assert_eq!(world.block(cell), GOLD);
}

#[test]
fn what_a_world_holds_stays_flat_however_much_is_built() {
    /// It keeps nothing, so that all the memory is the world's.
    struct Shredder;

    impl ChunkStore for Shredder {
        fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
            Ok(Vec::new())
        }

        fn read(&self, chunk: IVec3) -> Result<Vec<u8>, BoxError> {
            Err(format!("{chunk} was left behind").into())
        }

        fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, _: &[u8]) -> Result<(), BoxError> {
            chunks.for_each(drop);
            Ok(())
        }
    }

    let registry = registry_of((0..20).map(|number| number.to_string()));
    let (mut world, building) =
        (World::streamed(&registry, Plain::ENDLESS), Chunk::from_fn(|cell| BlockId(cell.element_sum() as u16 % 20)));
    world.set_store(Shredder).unwrap();
    // Nothing is streamed, so this thread allocates and frees all of it.
    let mut build = |steps: std::ops::Range<i32>| {
        for x in steps {
            let row = Bounds::new([x, 100, -2], [x, 101, 2]);
            row.cells().for_each(|at| world.set_chunk(at, building.clone()).unwrap());
            world.save(&[]).unwrap();
            assert_eq!(world.chunks().len(), 0);
        }
        HELD.get()
    };
    // The journal for renderers grows to a fixed size, and the list of saved chunks with their number.
    let [early, late] = [0..200, 200..400].map(&mut build);
    let per_chunk = late.wrapping_sub(early) / 2000;
    assert!(per_chunk < 150, "{per_chunk} bytes are held for each saved chunk of 4,096");
}

#[test]
fn a_builder_on_the_move_holds_only_the_chunks_in_range() {
    let store = Arc::new(MemoryStore::default());
    let mut world = Plain::ENDLESS.world(store.clone());
    let wall = |x: i32| Bounds::new([16 * x, -3, -16], [16 * x, 20, 31]);
    for x in 0..300 {
        visit(&mut world, [16 * x, 0, 0]);
        world.fill(wall(x), WOOD).unwrap();
        world.start_save(&[]).unwrap();
        wait_for_save(&mut world).unwrap();
        assert!(world.chunks().len() <= 5 * 5 * 3);
    }
    assert_eq!(store.chunks.lock().unwrap().len(), 300 * 9);
    for x in (0..300).rev() {
        visit(&mut world, [16 * x, 0, 0]);
        assert!(wall(x).cells().all(|cell| world.block(cell) == WOOD) && world.chunks().len() <= 5 * 5 * 3);
    }
}

#[test]
fn a_chunk_that_cannot_be_read_is_not_saved_over() {
    let store = Arc::new(MemoryStore::default());
    let mut world = Plain::ENDLESS.world(store.clone());
    world.set_block([1, 1, 1], GOLD).unwrap();
    world.save(&[]).unwrap();
    store.is_broken.store(true, Ordering::SeqCst);
    visit(&mut world, [0; 3]);
    assert!(matches!(world.take_errors()[..], [Error::Source { chunk: IVec3::ZERO, .. }]));
    assert!(matches!(world.set_block([2, 2, 2], WOOD), Err(Error::Source { .. })));
    assert!(world.fill(Bounds::new([2; 3], [3; 3]), WOOD).is_err() && unsaved(&world).is_empty());
    store.is_broken.store(false, Ordering::SeqCst);
    world.set_block([2, 2, 2], WOOD).unwrap();
    assert_eq!([[1; 3], [2; 3]].map(|cell| world.block(cell)), [GOLD, WOOD]);
}

#[test]
fn a_store_that_panics_or_skips_chunks_loses_nothing() {
    struct Faulty(bool);

    impl ChunkStore for Faulty {
        fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
            Ok(Vec::new())
        }

        fn read(&self, _: IVec3) -> Result<Vec<u8>, BoxError> {
            unreachable!("it has saved nothing")
        }

        fn write(&self, _: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, _: &[u8]) -> Result<(), BoxError> {
            if self.0 { panic!("a bug") } else { Ok(()) }
        }
    }

    for (panics, message) in [(true, "the store panicked: a bug"), (false, "did not take every chunk")] {
        let mut world = Plain::ENDLESS.world(Faulty(panics));
        world.set_block([0; 3], GOLD).unwrap();
        world.start_save(&[]).unwrap();
        assert!(wait_for_save(&mut world).unwrap_err().to_string().contains(message));
        assert_eq!((world.block([0; 3]), unsaved(&world)), (GOLD, [IVec3::ZERO].into()));
    }
}

#[test]
fn a_ship_is_built_saved_and_loaded_whole_and_no_other_world_overwrites_it() {
    let (store, mut ship) = (Arc::new(MemoryStore::default()), World::new(&REGISTRY));
    let hull = Bounds::new([-20, 0, -3], [20, 2, 3]);
    ship.fill(hull, WOOD).unwrap();
    assert!(matches!(ship.save(&[]), Err(Error::Invalid(_))));
    ship.set_store(store.clone()).unwrap();
    assert!(matches!(ship.set_store(MemoryStore::default()), Err(Error::Invalid(_))));
    ship.save(&[]).unwrap();
    assert_eq!((ship.bounds(), unsaved(&ship).len()), (hull, 0));

    let again = loaded(&REGISTRY, store.clone());
    assert_eq!((again.bounds(), again.counts(), unsaved(&again).len()), (hull, ship.counts(), 0));
    let (mut edited, mut streamed) = (World::new(&REGISTRY), World::streamed(&REGISTRY, Plain::ENDLESS));
    edited.set_block([0; 3], GOLD).unwrap();
    streamed.stream_around([0.0, 900.0, 0.0].into(), 1).unwrap();
    assert!(
        [edited, streamed].iter_mut().all(|world| matches!(world.set_store(store.clone()), Err(Error::Invalid(_))))
    );

    store.chunks.lock().unwrap().insert(IVec3::Y, b"\x01rubbish".into());
    let mut refused = World::new(&REGISTRY);
    assert!(matches!(refused.set_store(store), Err(Error::Source { chunk: IVec3::Y, .. })));
    assert_eq!(refused.chunks().len(), 0);
}

#[test]
fn unknown_blocks_outlive_edits_and_saves_of_their_chunk() {
    let store = Arc::new(MemoryStore::default());
    let mut world = loaded(&REGISTRY, store.clone());
    world.fill(Bounds::new([0, 0, 0], [31, 0, 0]), GOLD).unwrap();
    world.set_block([0, 1, 0], WOOD).unwrap();
    world.save(&[]).unwrap();

    // The second chunk is nothing but air to this registry.
    let other = registry_of(["clay", "wood", "sand", "stone"]);
    let [clay, wood, sand, stone] = [1, 2, 3, 4].map(BlockId);
    let mut world = World::streamed(&other, |_| Ok(Chunk::default()));
    world.set_store(store.clone()).unwrap();
    visit(&mut world, [0; 3]);
    assert_eq!((world.block([0, 0, 0]), world.block([0, 1, 0])), (AIR, wood));
    assert_eq!(world.unknown_blocks(), ["gold"]);
    for x in [0, 16] {
        (0..).zip([clay, sand, stone]).for_each(|(z, block)| world.set_block([x, 5, z], block).unwrap());
        world.set_block([x + 1, 0, 0], stone).unwrap();
        world.set_block([x + 2, 0, 0], AIR).unwrap();
        world.fill(Bounds::new([x + 4, 0, 0], [x + 5, 3, 3]), AIR).unwrap();
        world.save(&[]).unwrap();
        visit(&mut world, [999, 0, 0]);
    }

    let world = loaded(&REGISTRY, store);
    let expected = [&[GOLD, STONE, AIR, GOLD, AIR, AIR][..], &[GOLD; 10]].concat().repeat(2);
    assert_eq!(Vec::from_iter((0..32).map(|x| world.block([x, 0, 0]))), expected);
    assert_eq!(world.unknown_blocks(), ["clay", "sand"]);
}

#[test]
fn a_block_that_is_added_later_is_saved_and_read_by_its_name() {
    let (store, far) = (Arc::new(MemoryStore::default()), IVec3::X * 500);
    let mut world = loaded(&REGISTRY, store.clone());
    world.set_block([0; 3], GOLD).unwrap();
    world.save(&[]).unwrap();

    let registry = registry_of(["stone"]);
    let mut world = World::streamed(&registry, Plain::ENDLESS);
    world.set_store(store.clone()).unwrap();
    visit(&mut world, [0; 3]);
    let gold = registry.extend(|builder| builder.add_block("gold", ashvox::Block::invisible())).unwrap();
    [IVec3::X, far].into_iter().for_each(|cell| world.set_block(cell, gold).unwrap());
    world.save(&[]).unwrap();
    for cell in [far, IVec3::ZERO, IVec3::X] {
        visit(&mut world, cell);
        assert_eq!(world.block(cell), gold);
    }
    assert_eq!(loaded(&REGISTRY, store).counts()[GOLD.index()], 3);
    assert!(Chunk::filled(gold).to_bytes(&registry).unwrap().ends_with(b"gold\0\0"));
}
