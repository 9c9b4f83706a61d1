//! What a streamed world asks of its source, and how it bears a slow or a broken one. No device is needed.

use std::sync::{Arc, Mutex, RwLock, mpsc};
use std::thread;

use ashvox::glam::{DVec3, IVec3, Vec3Swizzles};
use ashvox::{BlockId, Bounds, BoxError, Chunk, ChunkSource, Error, World};

use crate::land::{Land, REGISTRY, block};
use crate::support::PATIENCE;

/// How far beyond the render distance a chunk may stay: one for its neighbour's faces, and one of hysteresis.
const MARGIN: u32 = 2;

fn load(world: &mut World, centre: impl Into<IVec3>, distance: u32) {
    world.stream_around(centre.into().as_dvec3() * 16.0 + 8.0, distance).unwrap();
    world.wait_until_ready();
    assert!(world.is_ready());
}

/// A world of stone, and the chunks that it has asked for.
fn recorded() -> (World, Arc<Mutex<Vec<IVec3>>>) {
    let (asked, stone) = (Arc::new(Mutex::new(Vec::new())), block("stone"));
    let log = asked.clone();
    let source = move |at| {
        log.lock().unwrap().push(at);
        Ok(Chunk::filled(stone))
    };
    (World::streamed(&REGISTRY, source), asked)
}

#[test]
fn the_cube_around_the_camera_is_loaded_and_little_else_at_any_distance() {
    let (mut world, _) = recorded();
    let (mut random, mut centre) = (fastrand::Rng::with_seed(1), IVec3::ZERO);
    for _ in 0..200 {
        let (stride, distance) = (if random.u8(..10) == 0 { 100_000 } else { 2 }, random.u32(..4));
        centre += IVec3::from_array([(); 3].map(|()| random.i32(-stride..=stride)));
        world.stream_around(centre.as_dvec3() * 16.0, distance).unwrap();
        if random.bool() {
            world.wait_until_ready();
        }
        assert!(!world.is_ready() || Bounds::around(centre, distance).cells().all(|at| world.chunk(at).is_some()));
        assert!(world.chunks().all(|(at, _)| at.chebyshev_distance(centre) <= distance + MARGIN));
    }
}

#[test]
fn columns_load_nearest_first_and_once_each() {
    let (mut world, asked) = recorded();
    load(&mut world, [0; 3], 6);
    let asked = asked.lock().unwrap();
    assert_eq!(asked.len(), world.chunks().len());
    let columns: Vec<_> = asked.iter().filter(|at| at.y == 0).map(|at| at.xz().length_squared()).collect();
    let workers = thread::available_parallelism().unwrap().get();
    for (turn, distance) in columns.iter().enumerate() {
        let overtaken = columns[turn..].iter().filter(|later| *later < distance).count();
        assert!(overtaken < workers, "only those that other workers hold may come later");
    }
}

#[test]
fn pacing_across_a_border_loads_nothing_twice() {
    let (mut world, asked) = recorded();
    (0..20).for_each(|step| load(&mut world, [step % 2, 0, 0], 2));
    assert_eq!(asked.lock().unwrap().len(), world.chunks().len());
}

#[test]
fn a_stuck_source_holds_up_neither_frames_nor_edits_and_its_late_answer_is_void() {
    let (gate, caller) = (Arc::new(RwLock::new(())), thread::current().id());
    let (closed, (started, has_started)) = (gate.write().unwrap(), mpsc::channel());
    let open = gate.clone();
    let source = move |at| {
        if thread::current().id() != caller {
            started.send(at)?;
            drop(open.read());
        }
        Ok(Chunk::filled(block("stone")))
    };
    let mut world = World::streamed(&REGISTRY, source);
    world.stream_around(DVec3::ZERO, 1).unwrap();
    let cell = has_started.recv_timeout(PATIENCE).unwrap() * 16 + 5;
    world.set_block(cell, block("bricks")).unwrap();
    world.stream_around(DVec3::ZERO, 1).unwrap();
    assert!(!world.is_ready());

    drop(closed);
    world.wait_until_ready();
    assert_eq!([world.block(cell), world.block(cell + 1)], ["bricks", "stone"].map(block));
}

#[test]
fn a_broken_source_is_reported_and_the_rest_loads() {
    let source = |at: IVec3| -> Result<Chunk, BoxError> {
        match at.to_array() {
            [1, 0, 0] => Err("the disk is gone".into()),
            [0, 1, 0] => panic!("a bug at {at}"),
            [0, 0, 1] => Ok(Chunk::filled(BlockId(999))),
            _ => Ok(Chunk::filled(block("stone"))),
        }
    };
    let mut world = World::streamed(&REGISTRY, source);
    assert!(matches!(world.fill(Bounds::new([14, 1, 1], [17, 1, 1]), block("glass")), Err(Error::Source { .. })));
    // More rounds than there are workers, each of which must outlive its panic.
    for _ in 0..=thread::available_parallelism().unwrap().get() {
        load(&mut world, [0; 3], 1);
        let mut errors: Vec<_> = world.take_errors().iter().map(Error::to_string).collect();
        errors.sort();
        assert_eq!(errors.len(), 3);
        for (error, cause) in
            errors.iter().zip(["not in this world's registry", "a bug at [0, 1, 0]", "the disk is gone"])
        {
            assert!(error.contains(cause), "{error}");
        }
        for at in Bounds::around(IVec3::ZERO, 1).cells() {
            let expected = Chunk::filled(if IVec3::AXES.contains(&at) { BlockId::AIR } else { block("stone") });
            assert_eq!(world.chunk(at).unwrap().blocks(), expected.blocks());
        }
        load(&mut world, [50, 0, 0], 1);
        assert!(world.take_errors().is_empty());
    }
}

#[test]
fn edits_survive_leaving_whether_or_not_their_chunk_was_loaded() {
    let mut land = Land::default();
    let mut world = land.world();
    load(&mut world, [0; 3], 1);
    land.edit(&mut world, Bounds::new([3, 2, 3], [3, 2, 3]), block("lamp"));
    land.edit(&mut world, Bounds::new([-20, -3, 10], [70, 4, 18]), block("bricks"));
    land.replace(&mut world, IVec3::new(-4, -1, 0), Chunk::default());
    load(&mut world, [900, 0, 0], 1);
    assert!(!world.is_loaded(IVec3::new(0, 0, -1)));
    load(&mut world, [0; 3], 4);
    for at in Bounds::around(IVec3::ZERO, 4).intersection(land.bounds()).cells() {
        assert!(world.chunk(at).unwrap().blocks() == land.load(at).unwrap().blocks(), "{at}");
    }
}

#[test]
fn a_range_too_large_to_hold_is_refused_and_changes_nothing() {
    let (mut world, _) = recorded();
    load(&mut world, [0; 3], 1);
    assert!(matches!(world.stream_around(DVec3::ZERO, u32::MAX), Err(Error::Limit(_))));
    assert!(world.is_ready() && world.block([0; 3]) == block("stone"));
}
