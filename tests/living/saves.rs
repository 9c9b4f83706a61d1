//! A renderer at full detail, as saved chunks go and come back.

use std::sync::Arc;

use ashvox::glam::IVec3;
use ashvox::{Bounds, Headless};

use crate::land::{Land, any_block};
use crate::memory_store::MemoryStore;
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu};

#[test]
fn saving_changes_no_picture() {
    with_gpu(|gpu| {
        let (store, mut random) = (Arc::new(MemoryStore::default()), fastrand::Rng::with_seed(1));
        let (mut land, mut oracle, mut target) = (Land::default(), Oracle::new(gpu), Headless::new(gpu, SIZE).unwrap());
        let (mut world, here) = (land.world(), View::new(2));
        world.set_store(store.clone()).unwrap();
        for round in 0..12 {
            let corner = IVec3::new(random.i32(8..36), random.i32(0..20), random.i32(4..30));
            land.edit(&mut world, Bounds::new(corner, corner + 4), any_block(&mut random));
            let away = here.moved([[0.0, 64.0, 200.0][round % 3], 0.0, 0.0]);
            away.load(&mut world);
            world.save(&[]).unwrap();
            if round % 2 == 0 {
                oracle.check(&away.render(&mut target, &mut world), &land, away);
            }
            oracle.check(&here.render(&mut target, &mut world), &land, here);
        }

        // Above the source's top.
        world.fill(Bounds::new([10, 33, 10], [40, 33, 40]), crate::land::block("stone")).unwrap();
        let roofed = here.render(&mut target, &mut world);
        assert_ne!(roofed, oracle.picture(&land, here));
        world.save(&[]).unwrap();
        assert_same(&here.render(&mut target, &mut world), &roofed, "after the save");
        world = Land::default().world();
        world.set_store(store).unwrap();
        assert_same(&here.render(&mut target, &mut world), &roofed, "after a restart");
    });
}
