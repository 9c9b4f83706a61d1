//! The device's copies of atlases, with frames in flight.

use ashvox::atlas::{Atlases, Placement};
use ashvox::sprite::{Layer, Sprite};
use ashvox::{Block, Bounds, Camera, Error, Frame, Headless, RegistryBuilder, World};
use fastrand::Rng;

use crate::atlases::Modelled;
use crate::compositor::Composite;
use crate::support::*;

#[test]
fn two_renderers_follow_growth_compaction_writes_and_freeing() {
    const SIZE: [u32; 2] = [240, 240];
    with_target(SIZE, |gpu, eager| {
        let lagging = &mut Headless::new(gpu, SIZE).unwrap();
        let (random, mut model) = (&mut Rng::with_seed(2), Modelled::new());
        for frame in 0..300 {
            (0..random.u8(..4)).for_each(|_| model.step(random));
            let cells = (0..100).map(|cell| [cell % 10, cell / 10].map(|at| 24.0 * at as f32));
            let sprites: Vec<_> = model.images.iter().zip(cells).map(|((image, _), at)| unscaled(*image, at)).collect();
            submit(eager, &model.atlases, &sprites).unwrap();
            if frame % 25 == 24 {
                let expected = Composite::new(plain(SIZE, BLACK), &model.atlases, &sprites, false);
                expected.assert_equals(&eager.read().unwrap());
                if frame % 100 == 99 {
                    expected.assert_equals(&picture(lagging, &model.atlases, &sprites));
                }
            }
        }
    });
}

#[test]
fn a_thousand_scene_changes_leave_the_allocator_at_its_starting_size() {
    with_target([16, 16], |gpu, target| {
        let mut atlases = Atlases::new();
        let hud = unscaled(atlases.add(plain([4, 4], RED)).unwrap(), [0.0; 2]);
        // Staging memory outlasts a pause of some five hundred frames.
        let settled_bytes = |target: &mut Headless, atlases: &Atlases| {
            (0..600).for_each(|_| submit(target, atlases, &[hud]).unwrap());
            gpu.allocated_bytes()
        };
        let (start, mut peak) = (settled_bytes(target, &atlases), 0);
        for scene in 0..1000 {
            let level = atlases.create_atlas("level", options(32, false)).unwrap();
            let alone = atlases.add_to(Placement::Unmanaged, plain([9, 9], GREEN)).unwrap();
            for side in [20, 40 + scene % 200] {
                let image = atlases.add_to(level, plain([side, side], GREEN)).unwrap();
                submit(target, &atlases, &[hud, unscaled(image, [4.0; 2]), unscaled(alone, [8.0; 2])]).unwrap();
            }
            atlases.free_atlas(level).unwrap();
            atlases.free(alone).unwrap();
            peak = gpu.allocated_bytes().max(peak);
        }
        assert!(peak > start && peak < start + (4 << 20), "{start} grew to {peak}");
        assert_eq!(settled_bytes(target, &atlases), start);
    });
}

#[test]
fn memory_returns_on_a_wait_when_an_atlas_is_compacted_or_its_set_is_dropped() {
    with_target([4, 4], |gpu, target| {
        let mut atlases = Atlases::new();
        let [large, small] = [1000, 4].map(|side| atlases.add(plain([side, side], RED)).unwrap());
        let sprites = [unscaled(small, [0.0; 2])];
        let mut returned = |atlases: &mut Atlases, change: &dyn Fn(&mut Atlases)| {
            assert_eq!(picture(target, atlases, &sprites), plain([4, 4], RED));
            submit(target, atlases, &sprites).unwrap();
            let before = gpu.allocated_bytes();
            change(atlases);
            target.wait().unwrap();
            before - gpu.allocated_bytes()
        };
        assert_eq!(returned(&mut atlases, &|atlases| atlases.free(large).unwrap()), 0);
        assert!(returned(&mut atlases, &|atlases| atlases.compact(small.atlas()).unwrap()) >= 4 << 20);
        assert!(returned(&mut atlases, &|atlases| *atlases = Atlases::new()) >= 256 << 10);
    });
}

#[test]
fn only_what_was_written_is_uploaded() {
    with_target([4, 4], |_, target| {
        let mut atlases = Atlases::new();
        let image = atlases.add(plain([100, 100], RED)).unwrap();
        let mut uploaded = |atlases: &Atlases| {
            submit(target, atlases, &[unscaled(image, [0.0; 2])]).unwrap();
            target.renderer().sprite_statistics().uploaded_bytes
        };
        assert_eq!([uploaded(&atlases), uploaded(&atlases)], [40_000, 0]);
        atlases.write(image, [50, 7], &plain([3, 2], GREEN)).unwrap();
        assert_eq!(uploaded(&atlases), 24);
    });
}

#[test]
fn freed_foreign_and_unaffordable_images_are_errors_that_the_next_frame_survives() {
    with_target([4, 4], |gpu, target| {
        let mut atlases = Atlases::new();
        let level = atlases.create_atlas("level", options(8, true)).unwrap();
        let places = [Placement::Automatic, Placement::Automatic, level.into()];
        let [kept, freed, orphan] = places.map(|place| atlases.add_to(place, plain([4, 4], GREEN)).unwrap());
        let foreign = Atlases::new().add(plain([4, 4], RED)).unwrap();
        let large = atlases.add_to(Placement::Unmanaged, plain([1024, 1024], RED)).unwrap();
        atlases.free(freed).unwrap();
        atlases.free_atlas(level).unwrap();
        gpu.set_budget(Some(gpu.allocated_bytes() + (2 << 20)));
        for image in [large, freed, orphan, foreign] {
            let error = submit(target, &atlases, &[kept, image].map(|image| unscaled(image, [0.0; 2]))).unwrap_err();
            assert!(if image == large { matches!(error, Error::Limit(_)) } else { matches!(error, Error::Invalid(_)) });
            assert_eq!(picture(target, &atlases, &[unscaled(kept, [0.0; 2])]), plain([4, 4], GREEN));
        }
    });
}

#[test]
fn more_atlases_than_a_draw_can_read_are_followed_and_freed_too() {
    // With the smaller limit, even the pages that gather them are too many for one draw.
    for max_side in [4096, 8] {
        with_target([160, 80], |_, target| {
            let (random, mut atlases) = (&mut Rng::with_seed(3), Atlases::with_max_side(max_side));
            let images: Vec<_> =
                (0..200).map(|_| atlases.add_to(Placement::Unmanaged, noise(random, [8, 8])).unwrap()).collect();
            let cell = |at: usize| unscaled(images[at], [at % 20, at / 20].map(|at| 8.0 * at as f32));
            let sprites: Vec<_> = (0..200).map(cell).collect();
            for _ in 0..4 {
                let expected = Composite::new(plain([160, 80], BLACK), &atlases, &sprites, false);
                expected.assert_equals(&picture(target, &atlases, &sprites));
                assert_eq!(target.renderer().sprite_statistics().draws == 1, max_side == 4096);
                for &image in &images {
                    match random.u8(..5) {
                        0 => atlases.deallocate(image).unwrap(),
                        1 => atlases.write(image, [2, 3], &noise(random, [4, 4])).unwrap(),
                        _ => {}
                    }
                }
            }
            submit(target, &atlases, &sprites).unwrap();
            images.into_iter().for_each(|image| atlases.free(image).unwrap());
            target.wait().unwrap();
            assert_eq!(target.renderer().sprite_statistics().atlas_bytes, 0);
        });
    }
}

#[test]
fn far_chunks_make_way_for_a_new_atlas_when_the_budget_is_full() {
    let mut blocks = RegistryBuilder::new();
    let red = blocks.add_colour(RED);
    let block = blocks.add_block("red", Block::cube(red)).unwrap();
    let mut world = World::new(&blocks.finish().unwrap());
    let checker = Bounds::new([0; 3], [255, 15, 63]).cells().filter(|cell| cell.element_sum() % 2 == 0);
    checker.for_each(|cell| world.set_block(cell, block).unwrap());
    let frame = Frame::new(&world, Camera::look_at([-1.0, 8.0, 8.0], [-9.0, 8.0, 8.0]));
    let mut atlases = Atlases::new();
    let batcher = built(&[Sprite::new(atlases.add(plain([512, 512], GREEN)).unwrap(), [0.0; 2])]);
    with_target([4, 4], |gpu, target| {
        (0..5).for_each(|_| target.submit(&frame).unwrap());
        gpu.set_budget(Some(gpu.allocated_bytes()));
        let layers = [Layer::screen(batcher.batches().unwrap())];
        assert_eq!(target.render(&frame.with_sprites(&atlases, &layers)).unwrap(), plain([4, 4], GREEN));
        assert!(target.renderer().statistics().instances > 0 && gpu.allocated_bytes() <= gpu.budget());
    });
}
