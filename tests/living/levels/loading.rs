//! What is loaded, and when edits show.

use ashvox::image::imageops::crop_imm;
use ashvox::{Error, Planes};

use super::*;
use crate::support::{assert_same, with_gpu};

#[test]
fn with_no_coarse_cell_the_picture_is_that_of_full_detail_also_in_the_frame_after_an_edit() {
    with_gpu(|gpu| {
        let (scenery, mut random) = (Scenery::new(hills), fastrand::Rng::with_seed(2));
        let (camera, following) = (Camera::look_at([3.0, 34.0, 5.0], [12.0, 10.0, 14.0]), settings(0.0, 3));
        let mut full = following;
        full.detail = Detail::Full;
        for mut world in [scenery.held(5), scenery.generated()] {
            let (mut host, mut oracle) = (Host::new(gpu, SIZE).unwrap(), Headless::new(gpu, SIZE).unwrap());
            world.stream_around(camera.eye, 3).unwrap();
            world.wait_until_ready();
            settle(&mut host, frame(&world, camera, following), drop);
            for edit in 0..30 {
                assert_same(
                    &host.picture(0),
                    &oracle.render(&frame(&world, camera, full)).unwrap(),
                    &format!("edit {edit}"),
                );
                let corner = IVec3::new(random.i32(0..24), random.i32(-4..28), random.i32(0..24));
                let block = [AIR, AIR, BRICKS, TORCH, WATER][random.usize(..5)];
                world.fill(Bounds::new(corner, corner + [0, 0, 3, 9][random.usize(..4)]), block).unwrap();
                host.submit(&frame(&world, camera, following)).unwrap();
            }
        }
    });
}

#[test]
fn each_view_has_its_own_levels() {
    with_gpu(|gpu| {
        let world = Scenery::new(hills).generated();
        let views = [(flying(0.0, 0.0, 0.3), 4.0), (flying(150.0, 40.0, 3.4), 8.0), (map([0.0, 90.0, 0.0]), 2.0)];
        let views = views.map(|(camera, pixels)| frame(&world, camera, settings(pixels, 64)));
        let stacked: Vec<_> = (0..).zip(views).map(|(row, view)| view.with_viewport([0, row * SIZE.y], SIZE)).collect();
        let picture = Headless::new(gpu, SIZE.with_y(3 * SIZE.y)).unwrap().render(&stacked).unwrap();
        for (row, view) in (0..).zip(views) {
            let (part, alone) = (crop_imm(&picture, 0, row * SIZE.y, SIZE.x, SIZE.y).to_image(), fresh(gpu, view));
            // A viewport's rays are rounded from another corner.
            let differing =
                part.pixels().zip(alone.pixels()).filter(|(a, b)| (0..3).any(|c| a[c].abs_diff(b[c]) > 2)).count();
            assert!(differing < 40, "{differing} pixels of view {row}");
        }
    });
}

#[test]
fn a_picture_loads_what_it_shows_and_the_horizon_costs_little_more_than_the_near_field() {
    with_gpu(|gpu| {
        let cost = |camera, pixels, distance| {
            let (scenery, mut target) = (Scenery::new(hills), Headless::new(gpu, SIZE).unwrap());
            target.render(&frame(&scenery.generated(), camera, settings(pixels, distance))).unwrap();
            (scenery.loads.load(Ordering::Relaxed), target.renderer().statistics())
        };
        // The picture is 10 by 6 columns, and one more on each side is read for its faces.
        assert!(cost(map([0.0, 900.0, 0.0]), 0.0, 8192).0 <= 14 * 10 * 3);
        let horizon = Camera::look_at([0.0, 40.0, 0.0], [50.0, 35.0, 20.0]);
        let [(near_loads, near), (far_loads, far)] = [32, 8192].map(|distance| cost(horizon, 4.0, distance));
        assert!(
            far_loads == near_loads && far.chunks > near.chunks && far.chunks < 4 * near.chunks,
            "{near:?} {far:?}"
        );
    });
}

/// Two columns, far apart.
struct Outposts(Scenery);

impl ChunkSource for Outposts {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        self.0.load(at)
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([0, 0, 0], [6000, 0, 6000])
    }

    fn columns(&self) -> Option<Vec<IVec2>> {
        Some(vec![IVec2::ZERO, IVec2::splat(6000)])
    }
}

#[test]
fn the_space_between_listed_columns_costs_nothing_and_data_sets_reach_across_it() {
    with_gpu(|gpu| {
        let scenery = Scenery::new(|_| BRICKS);
        let mut world = World::streamed(&REGISTRY, Outposts(scenery.clone()));
        let camera = Camera::look_at([8.0, 9000.0, 8.0], [96_008.0, 16.0, 96_008.0]);
        let camera = camera.with_projection(Projection::Perspective { fov: 0.02 });
        world.stream_around(camera.eye, 8192).unwrap();
        world.wait_until_ready();
        assert_eq!((world.chunks().len(), scenery.loads.load(Ordering::Relaxed)), (2, 2));

        // The data set has to find its blocks in the source.
        world.stream_around(camera.eye, 0).unwrap();
        assert_eq!(world.chunks().len(), 0);
        let mut target = Headless::new(gpu, SIZE).unwrap();
        target.start_capture(&frame(&world, camera, settings(1.0, 8192)), Planes::ColourAndData).unwrap();
        let capture = target.next_capture().unwrap().unwrap();
        let data = capture.data.unwrap();
        let hits: Vec<_> =
            data.positions().into_iter().zip(data.blocks()).filter(|(position, _)| *position != IVec3::ZERO).collect();
        assert!(hits.len() > 1000 && hits.len() + holes(&capture.picture) == data.depths().len());
        assert!(hits.iter().all(|&(position, block)| block == BRICKS && position.x >= 96_000));
    });
}

#[test]
fn an_orthographic_view_is_as_deep_as_the_world() {
    with_gpu(|gpu| {
        let mut world = World::new(&REGISTRY);
        world.fill(Bounds::new([-100, -60, 100_000], [100, 60, 100_000]), BRICKS).unwrap();
        for detail in [Detail::Full, Detail::Pixels(2.0)] {
            let mut settings = settings(0.0, 8192);
            settings.detail = detail;
            assert_eq!(holes(&fresh(gpu, frame(&world, map([0.0, 0.0, -1.0]), settings))), 0);
        }
    });
}

#[test]
fn an_orthographic_view_down_on_endless_land_keeps_the_precision_of_its_depth() {
    let (world, camera) = (Scenery::new(hills).generated(), map([90.0, 120.0, 60.0]));
    assert_eq!(frame(&world, camera, settings(4.0, 8192)).clip_from_eye(1.5), camera.clip_from_eye(1.5));
}

#[test]
fn a_source_without_levels_is_halved_as_far_as_it_is_streamed() {
    with_gpu(|gpu| {
        let scenery = Scenery::new(|cell| if cell.y < 0 { STONE } else { AIR });
        let (mut world, camera) = (World::streamed(&REGISTRY, move |at| scenery.load(at)), map([0.0, 20.0, 0.0]));
        world.stream_around(camera.eye, 2).unwrap();
        let shown = SIZE.element_product() as usize - holes(&fresh(gpu, frame(&world, camera, settings(3.0, 8192))));
        // Five chunks lie in three nodes, and the picture ends within the southernmost.
        assert_eq!(shown, 96 * 80);
    });
}

struct Broken;

impl ChunkSource for Broken {
    fn load(&self, _: IVec3) -> Result<Chunk, BoxError> {
        Ok(Chunk::default())
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([-4, 0, -4], [3, 0, 3])
    }

    fn levels(&self) -> u32 {
        2
    }

    fn load_coarse(&self, _: u32, column: IVec2) -> Result<Column, BoxError> {
        match column.to_array() {
            [0, 0] => Err("the disk is gone".into()),
            [0, _] => panic!("the generator has a bug"),
            [_, 0] => Ok([(0, Chunk::filled(BlockId(999)))].into_iter().collect()),
            _ => Ok([(0, Chunk::filled(STONE))].into_iter().collect()),
        }
    }
}

#[test]
fn a_coarse_column_that_fails_is_air_and_is_reported() {
    with_gpu(|gpu| {
        let mut world = World::streamed(&REGISTRY, Broken);
        let picture = fresh(gpu, frame(&world, map([0.0, 90.0, 0.0]), settings(6.0, 64)));
        assert_eq!(holes(&picture), SIZE.element_product() as usize - 64 * 48);
        let errors = world.take_errors();
        assert!(errors.len() == 3 && errors.iter().all(|error| matches!(error, Error::Source { .. })), "{errors:?}");
    });
}
