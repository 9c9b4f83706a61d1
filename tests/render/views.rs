//! Several views of one world in a frame.

use ashvox::atlas::Atlases;
use ashvox::glam::{DVec3, IVec3};
use ashvox::image::imageops::crop_imm;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{BlockId, Bounds, Camera, Error, Frame, GpuOptions, Lighting, Projection, Viewport};

use crate::oracle::{ALL, OPAQUE, camera_in, empty_world, random_world, trace};
use crate::support::{GRAZING_PIXELS, MAGENTA, Studio, count, differing};

fn part(picture: &RgbaImage, frame: &Frame) -> RgbaImage {
    let Viewport { origin, size } = frame.viewport.unwrap();
    crop_imm(picture, origin.x, origin.y, size.x, size.y).to_image()
}

#[test]
fn each_of_six_views_equals_its_ray_cast_and_what_none_covers_is_clear() {
    let (world, mut random) = (random_world(30, ALL, 24), fastrand::Rng::with_seed(30));
    let mut studio = Studio::new([200, 130]);
    let mut cameras = [0; 6].map(|_| camera_in(&world, &mut random, 45.0));
    cameras[5] = cameras[5].with_projection(Projection::Orthographic { height: 1.0 }).framing(world.bounds(), 1.0);
    for step in 0..3 {
        let views: [_; 6] = std::array::from_fn(|view| {
            cameras[view].direction = cameras[view].direction.rotate_y(0.03);
            let origin = [1 + 66 * (view as u32 % 3), 3 + 62 * (view as u32 / 3)];
            Frame::new(&world, cameras[view]).with_settings(studio.settings).with_viewport(origin, [65, 61])
        });
        let picture = studio.target.render(&views).unwrap();
        for (number, view) in views.iter().enumerate() {
            let wrong = differing(&part(&picture, view), &trace(&world, view.camera, [65, 61]), 2);
            assert!(wrong <= GRAZING_PIXELS, "{wrong} pixels differ: step {step}, view {number}");
        }
        assert_eq!(count(&picture, [0; 4]), 200 * 130 - 6 * 65 * 61);
    }
}

#[test]
fn a_minimap_lies_over_the_main_view_with_its_own_settings_and_sprites_and_no_more_instances() {
    let (world, mut atlases) = (random_world(31, OPAQUE, 30), Atlases::new());
    let red = atlases.add(RgbaImage::from_pixel(4, 4, Rgba([255, 0, 0, 255]))).unwrap();
    let mut batcher = Batcher::new(1).unwrap();
    batcher.add(Sprite::new(red, [10.0, 12.0])).unwrap();
    let layers = [Layer::screen(batcher.build().unwrap())];
    for samples in [1, 4] {
        let [mut both, mut main_alone] = [0; 2].map(|_| Studio::with([160, 100], samples, GpuOptions::default()));
        let mut map_alone = Studio::with([48, 40], samples, GpuOptions::default());
        let mut main = Frame::new(&world, Camera::look_at([41.3, 22.1, 37.7], [0.0; 3]));
        main.settings.lighting = Lighting::Smooth;
        let above = Camera::look_at([0.3, 50.0, 0.2], [0.3, 0.0, 0.2])
            .with_projection(Projection::Orthographic { height: 80.0 });
        let map = Frame::new(&world, above).with_settings(both.settings).with_sprites(&atlases, &layers);
        let views = [main, map.with_viewport([101, 7], [48, 40])];

        let (mut expected, inset) = (main_alone.target.render(&main).unwrap(), map_alone.target.render(&map).unwrap());
        assert_eq!(count(&inset, [255, 0, 0, 255]), 16);
        ashvox::image::imageops::replace(&mut expected, &inset, 101, 7);
        for _ in 0..2 {
            assert!(differing(&both.target.render(&views).unwrap(), &expected, 1) <= GRAZING_PIXELS);
        }
        let [shared, single] = [&both, &main_alone].map(|studio| studio.target.renderer().statistics());
        assert_eq!((shared.instances, shared.page_bytes), (single.instances, single.page_bytes));
        assert!(shared.drawn_instances > single.drawn_instances / 4 && shared.drawn_instances < shared.instances);
    }
}

#[test]
fn views_far_apart_load_their_own_ranges_and_nothing_between() {
    let (mut world, mut studio) = (empty_world(), Studio::new([64, 32]));
    let places = [0, 500_000, 1_000_000].map(|x| IVec3::new(x, 0, 0));
    places.iter().for_each(|&place| world.fill(Bounds::new(place, place + 3), BlockId(1)).unwrap());
    studio.settings.distance = 2;
    let view = |place: IVec3, left| {
        let camera = Camera::look_at(place.as_dvec3() + DVec3::new(7.0, 8.0, 9.0), place.as_dvec3());
        Frame::new(&world, camera).with_settings(studio.settings).with_viewport([left, 0], [32, 32])
    };
    let views = [view(places[0], 0), view(places[2], 32)];
    let picture = studio.target.render(&views).unwrap();
    assert!(count(&picture, MAGENTA) < 64 * 30 && part(&picture, &views[0]) == part(&picture, &views[1]));
    assert_eq!(studio.target.renderer().statistics().chunks, 2);
}

#[test]
fn views_that_make_no_frame_are_refused() {
    let (worlds, mut studio) = ([empty_world(), empty_world()], Studio::new([16, 16]));
    let [one, other] = worlds.each_ref().map(|world| Frame::new(world, Camera::look_at([1.0; 3], [0.0; 3])));
    let outside = [[[8, 8], [9, 8]], [[0, 0], [0, 4]], [[u32::MAX, 0], [2, 2]]]
        .map(|[origin, size]| one.with_viewport(origin, size));
    for views in [&[][..], &[one, other], &[one; 65], &outside[..1], &outside[1..2], &outside[2..]] {
        assert!(matches!(studio.target.render(views), Err(Error::Invalid(_))));
    }
    studio.target.render(&one).unwrap();
}

#[test]
fn a_timed_frame_reports_the_passes_that_it_ran() {
    let (world, mut studio) = (random_world(32, ALL, 20), Studio::new([256, 256]));
    for timed in [true, true, false] {
        studio.settings.timed = timed;
        studio.shoot(&world, Camera::look_at([33.0; 3], [0.0; 3]));
        let times = studio.target.renderer().statistics().pass_times;
        assert_eq!(times.is_some(), timed);
        if let Some(times) = times {
            assert!(
                times.sky.is_zero() && !(times.culling + times.pyramid + times.blocks + times.translucency).is_zero()
            );
        }
    }
}
