//! Builds that have been saved and unloaded. The oracle is a world with the same edits and no store.

use super::*;
use crate::memory_store::MemoryStore;
use crate::support::{assert_same, with_gpu};

/// Three columns of the scenery, so that most builds stand where the source has nothing.
struct Islands(Scenery);

impl ChunkSource for Islands {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        self.0.load(at)
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([0, HEIGHTS[0], 0], [9, HEIGHTS[1], 9])
    }

    fn columns(&self) -> Option<Vec<IVec2>> {
        Some(vec![IVec2::ZERO, IVec2::new(4, 1), IVec2::new(6, 2)])
    }
}

#[test]
fn saved_builds_show_from_afar_at_once_and_after_a_restart() {
    let worlds: [fn() -> World; 2] =
        [|| Scenery::new(hills).generated(), || World::streamed(&REGISTRY, Islands(Scenery::new(hills)))];
    with_gpu(|gpu| {
        for make in worlds {
            let (store, mut random) = (Arc::new(MemoryStore::default()), fastrand::Rng::with_seed(1));
            let (camera, settings) = (flying(0.0, 0.0, 0.3), settings(4.0, 32));
            let (mut world, mut oracle, mut target) = (make(), make(), Headless::new(gpu, SIZE).unwrap());
            world.set_store(store.clone()).unwrap();
            let bare = target.render(&frame(&world, camera, settings)).unwrap();
            let mut expected = bare.clone();
            for round in 0..10 {
                // Some rise above the source's top, and some take away what was built.
                let corner = IVec3::new(random.i32(30..130), random.i32(0..30), random.i32(0..50));
                let (tower, block) = (Bounds::new(corner, corner + 18), [BRICKS, LOG, BRICKS, AIR][round % 4]);
                [&mut world, &mut oracle].into_iter().for_each(|world| world.fill(tower, block).unwrap());
                // A frame sees an edit before it is saved, or only after, or beside another that is saved already.
                if round % 3 != 0 {
                    world.save(&[]).unwrap();
                    assert_eq!(world.chunks().len(), 0);
                }
                if round % 3 == 2 {
                    [&mut world, &mut oracle].into_iter().for_each(|world| world.set_block([60, 25, 20], LOG).unwrap());
                }
                expected = fresh(gpu, frame(&oracle, camera, settings));
                assert_same(&target.render(&frame(&world, camera, settings)).unwrap(), &expected, &round.to_string());
            }
            world.save(&[]).unwrap();
            drop(world);

            // The store is set after a frame has been drawn without it.
            let mut world = make();
            assert!(target.render(&frame(&world, camera, settings)).unwrap() == bare && bare != expected);
            world.set_store(store).unwrap();
            assert_same(&target.render(&frame(&world, camera, settings)).unwrap(), &expected, "after a restart");
            assert!(world.chunks().len() == 0 && world.take_errors().is_empty());
        }
    });
}

#[test]
fn a_window_shows_a_build_that_is_saved_between_two_frames_where_there_was_nothing() {
    with_gpu(|gpu| {
        let (camera, settings) = (flying(0.0, 0.0, 0.3), settings(4.0, 32));
        let mut world = World::streamed(&REGISTRY, Islands(Scenery::new(hills)));
        world.set_store(MemoryStore::default()).unwrap();
        let mut host = Host::new(gpu, SIZE).unwrap();
        settle(&mut host, frame(&world, camera, settings), drop);
        let before = holes(&host.picture(0));
        world.fill(Bounds::new([32, 0, 32], [47, 15, 47]), BRICKS).unwrap();
        world.save(&[]).unwrap();
        settle(&mut host, frame(&world, camera, settings), drop);
        assert!(holes(&host.picture(0)) + 100 < before);
    });
}
