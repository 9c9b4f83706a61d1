//! An engine's own threads do the loading and the extraction.

use std::sync::{Arc, mpsc};

use ashvox::glam::DVec3;
use ashvox::rayon::{ThreadPool, ThreadPoolBuilder};
use ashvox::{Chunk, RendererOptions, World};

use crate::host::Host;
use crate::land::{Land, REGISTRY, block};
use crate::support::{Oracle, SIZE, View, with_gpu};

fn one_thread() -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(1).build().unwrap())
}

#[test]
fn a_world_loads_on_the_pool_even_when_its_only_thread_is_the_one_that_waits() {
    let (pool, stone) = (one_thread(), block("stone"));
    let expected = pool.clone();
    let source = move |_| expected.current_thread_index().map(|_| Chunk::filled(stone)).ok_or("another thread".into());
    let mut world = World::streamed(&REGISTRY, source);
    world.set_thread_pool(pool.clone());
    let mut load = |x| {
        world.stream_around(DVec3::X * x, 3).unwrap();
        world.wait_until_ready();
        assert!(world.take_errors().is_empty());
        assert_eq!(world.block([x as i32 + 70, 0, 0]), stone);
    };
    load(0.0);
    pool.install(|| load(1000.0));
}

#[test]
fn nothing_appears_while_the_pool_is_busy_and_all_of_it_afterwards() {
    with_gpu(|gpu| {
        let (pool, land, view) = (one_thread(), Land::default(), View::new(2));
        let options = RendererOptions { thread_pool: Some(pool.clone()), ..RendererOptions::default() };
        let (mut host, mut world) = (Host::with(gpu, SIZE, options).unwrap(), land.world());
        view.load(&mut world);
        let (release, released) = mpsc::channel::<()>();
        pool.spawn(move || released.recv().unwrap_or_default());
        assert!((0..20).all(|_| view.play(&mut host, &mut world).instances == 0));
        drop(release);

        // The pool takes over what the world's own threads have not delivered.
        let view = view.moved([64.0, 0.0, 0.0]);
        view.stream(&mut world);
        world.set_thread_pool(pool);
        view.settle(&mut host, &mut world, |_| {});
        Oracle::new(gpu).check(&host.picture(0), &land, view);
    });
}
