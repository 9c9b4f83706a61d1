//! A picture depends on the world as it is, and a renderer keeps what it will need again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ashvox::atlas::{Atlases, Placement};
use ashvox::glam::{IVec3, UVec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{BoxError, Chunk, ChunkSource, Error, Forecast, Frame, Headless, Limits, World};

use crate::host::Host;
use crate::land::{Land, REGISTRY};
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu, with_limits};

#[test]
fn a_default_frame_of_a_streamed_world_ends_in_fog_where_streaming_does() {
    with_gpu(|gpu| {
        let (land, mut view) = (Land::default(), View::new(2));
        let (mut world, mut target, mut fresh) =
            (land.world(), Headless::new(gpu, SIZE).unwrap(), Headless::new(gpu, SIZE).unwrap());
        for step in 0..40 {
            // Some steps lead back over chunks that the world still holds.
            view = view.moved(if step % 4 == 3 { [-16.0, 0.0, -16.0] } else { [23.0, 0.0, 9.0] });
            view.load(&mut world);
            let picture = target.render(&Frame::new(&world, view.camera)).unwrap();
            assert!(target.renderer().statistics().chunks <= 7 * 7 * 3);

            let mut wider = land.world();
            View { distance: 4, ..view }.load(&mut wider);
            let mut frame = Frame::new(&wider, view.camera);
            frame.settings.distance = view.distance;
            assert_same(&picture, &fresh.render(&frame).unwrap(), &format!("step {step}"));
        }
    });
}

#[test]
fn one_view_over_two_streamed_ranges_shows_nothing_of_where_they_were() {
    with_gpu(|gpu| {
        let (land, mut random) = (Land::default(), fastrand::Rng::with_seed(1));
        let (mut world, mut target, mut fresh) =
            (land.world(), Headless::new(gpu, SIZE).unwrap(), Headless::new(gpu, SIZE).unwrap());
        let camera = ashvox::Camera::look_at([40.0, 190.0, 40.0], [40.0, 0.0, 41.0]);
        for step in 0..12 {
            let eyes =
                [0.0, 64.0].map(|start| ([start + random.f64() * 32.0, 9.0, start + random.f64() * 32.0].into(), 1));
            let pictures = [(&mut world, &mut target), (&mut land.world(), &mut fresh)].map(|(world, target)| {
                world.stream_around_each(&eyes).unwrap();
                world.wait_until_ready();
                target.render(&Frame::new(world, camera)).unwrap()
            });
            assert_same(&pictures[0], &pictures[1], &format!("step {step}"));
            assert!(target.renderer().statistics().drawn_instances > 100);
        }
    });
}

/// The land, which cannot load the chunk under the camera's gaze while it is broken.
struct Flaky(Arc<AtomicBool>);

impl ChunkSource for Flaky {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        if at == IVec3::new(1, 0, 1) && self.0.load(Ordering::Relaxed) {
            Err("broken".into())
        } else {
            Land::default().load(at)
        }
    }

    fn bounds(&self) -> ashvox::Bounds {
        Land::default().bounds()
    }
}

#[test]
fn a_chunk_that_failed_and_came_back_between_two_frames_is_drawn_whole() {
    with_gpu(|gpu| {
        let (broken, view, mut target) =
            (Arc::new(AtomicBool::new(true)), View::new(2), Headless::new(gpu, SIZE).unwrap());
        let mut world = World::streamed(&REGISTRY, Flaky(broken.clone()));
        let holed = view.render(&mut target, &mut world);
        broken.store(false, Ordering::Relaxed);
        view.moved([999.0, 0.0, 0.0]).load(&mut world);
        let whole = view.render(&mut target, &mut world);
        assert_ne!(holed, whole);
        Oracle::new(gpu).check(&whole, &Land::default(), view);
    });
}

#[test]
fn blocks_stay_through_frames_without_them_until_the_world_is_dropped_or_the_caller_asks() {
    with_gpu(|gpu| {
        let (mut host, mut world, view) = (Host::new(gpu, SIZE).unwrap(), Land::default().world(), View::new(2));
        let (held, expected) = (view.settle(&mut host, &mut world, drop), host.picture(0));
        let pause = |host: &mut Host| {
            (0..8).for_each(|_| _ = host.submit(&Frame::without_blocks(view.camera)).unwrap());
            host.renderer.statistics().page_bytes
        };
        assert_eq!(pause(&mut host), held.page_bytes);
        assert_ne!(host.picture(0), expected);
        assert_eq!(view.play(&mut host, &mut world).uploaded_instances, 0);
        assert_same(&host.picture(0), &expected, "the first frame after a pause");

        let before = gpu.allocated_bytes();
        host.renderer.release_memory();
        assert!(pause(&mut host) == 0 && gpu.allocated_bytes() + held.page_bytes <= before);
        view.settle(&mut host, &mut world, drop);
        assert_same(&host.picture(0), &expected, "after a release");
        drop(world);
        assert!(pause(&mut host) == 0 && gpu.allocated_bytes() + held.page_bytes <= before);
    });
}

#[test]
fn a_limit_that_is_not_the_budget_evicts_nothing() {
    with_limits(Limits { max_memory_allocation_size: 1 << 20, ..Limits::NONE }, |gpu| {
        let (mut target, mut world, view) = (Headless::new(gpu, SIZE).unwrap(), Land::default().world(), View::new(2));
        view.load(&mut world);
        let mut atlases = Atlases::new();
        let [small, huge] = [8, 600].map(|side| {
            let mut batcher = Batcher::new(1).unwrap();
            let image = atlases.add_to(Placement::Unmanaged, RgbaImage::new(side, side)).unwrap();
            batcher.add(Sprite::new(image, [0.0, 0.0])).unwrap();
            batcher.build().unwrap();
            batcher
        });
        let draw = |target: &mut Headless, batcher: &Batcher| {
            target.submit(&view.frame(&world).with_sprites(&atlases, &[Layer::screen(batcher.batches().unwrap())]))?;
            let renderer = target.renderer();
            Ok((renderer.statistics().extraction_time, renderer.sprite_statistics().uploaded_bytes))
        };
        let (extracted, _) = draw(&mut target, &small).unwrap();
        assert!(matches!(draw(&mut target, &huge), Err(Error::Limit(_))));
        assert!(matches!(target.resize([600, 600]), Err(Error::Limit(_))));
        target.resize(SIZE).unwrap();
        let held = target.renderer().statistics();
        assert!(held.instances > 0 && held.extraction_time == extracted);
        assert_eq!(draw(&mut target, &small).unwrap().1, 0);
        assert_eq!(target.renderer().statistics().uploaded_instances, 0);
    });
}

#[test]
fn the_forecast_of_translucency_takes_any_size() {
    let (world, bytes) = (World::new(&REGISTRY), Forecast::translucency_bytes);
    let of = |size: [u32; 2], samples| bytes(&world, UVec2::from(size), samples, Limits::GUARANTEED, 1 << 30);
    assert!([of([0, 0], 1), of([9, 0], 4), of([0, 9], 0)].iter().all(|&empty| empty < of([9, 9], 1)));
    assert!(of([u32::MAX; 2], u32::MAX) > 0);
}
