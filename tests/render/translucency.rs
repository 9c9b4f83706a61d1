//! Translucent surfaces blend in the order in which a ray meets them.

use ashvox::atlas::Atlases;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{BlockId, Bounds, Camera, Frame, GpuOptions, Limits, Settings};

use crate::oracle::{self, ALL, OPAQUE, camera_in, decode, encode, random_world, trace};
use crate::support::{MAGENTA, Studio, differing, is_near};

const GLASS: BlockId = BlockId(OPAQUE + 1);
const WATER: BlockId = BlockId(OPAQUE + 2);

#[test]
fn pictures_equal_a_ray_cast_that_composites_in_order() {
    let (size, mut studio) = ([160, 100], Studio::new([160, 100]));
    for seed in 20..24 {
        let (world, mut random) = (random_world(seed, ALL, 20), fastrand::Rng::with_seed(seed));
        let mut camera = camera_in(&world, &mut random, 30.0);
        for step in 0..6 {
            camera = if step == 3 {
                camera_in(&world, &mut random, 18.0)
            } else {
                Camera { direction: camera.direction.rotate_y(0.1), ..camera }
            };
            let wrong = differing(&studio.shoot(&world, camera), &trace(&world, camera, size), 2);
            assert!(wrong <= 3, "{wrong} pixels differ: seed {seed}, step {step}");
        }
    }
}

#[test]
fn glass_water_glass_across_a_chunk_border_blends_from_both_sides() {
    let mut world = oracle::empty_world();
    for (x, block) in [(-2, GLASS), (-1, WATER), (0, WATER), (1, GLASS)] {
        world.fill(Bounds::new([x, -20, -20], [x, 20, 20]), block).unwrap();
    }
    for samples in [1, 4] {
        let mut studio = Studio::with([48, 48], samples, GpuOptions::default());
        for x in [-9.3, 9.3] {
            let camera = Camera::look_at([x, 0.4, 0.7], [0.0; 3]);
            assert_eq!(
                differing(&studio.shoot(&world, camera), &trace(&world, camera, [48, 48]), 2),
                0,
                "from {x}, {samples} samples"
            );
        }
    }
}

#[test]
fn far_more_layers_than_the_lists_hold_at_once_still_blend_in_order() {
    let mut world = oracle::empty_world();
    for z in 0..24 {
        world
            .fill(Bounds::new([-40, -40, 2 * z], [40, 40, 2 * z]), if z % 5 == 4 { GLASS } else { BlockId(OPAQUE + 3) })
            .unwrap();
    }
    let (camera, mut studio) = (Camera::look_at([0.3, 0.2, -3.0], [1.0, 2.0, 40.0]), Studio::new([128, 128]));
    assert!(differing(&studio.shoot(&world, camera), &trace(&world, camera, [128, 128]), 2) <= 3);
}

#[test]
fn culling_changes_no_pixel_behind_glass_under_multisampling() {
    let (world, mut random) = (random_world(25, ALL, 24), fastrand::Rng::with_seed(25));
    let mut studios = [true, false].map(|culling| {
        let mut studio = Studio::with([90, 60], 4, GpuOptions::default());
        studio.settings.culling = culling;
        studio
    });
    let mut camera = camera_in(&world, &mut random, 20.0);
    for _ in 0..8 {
        camera.direction = camera.direction.rotate_y(0.3);
        let [on, off] = studios.each_mut().map(|studio| studio.shoot(&world, camera));
        assert_eq!(differing(&on, &off, 0), 0);
    }
}

#[test]
fn a_billboard_blends_between_the_blocks_before_and_behind_it() {
    const SPRITE: [u8; 4] = [255, 255, 0, 140];
    let mut world = oracle::empty_world();
    world.fill(Bounds::new([-9, -9, 0], [9, 9, 0]), GLASS).unwrap();
    world.fill(Bounds::new([-9, -9, -4], [9, 9, -4]), WATER).unwrap();
    let mut atlases = Atlases::new();
    let image = atlases.add(RgbaImage::from_pixel(1, 1, Rgba(SPRITE))).unwrap();
    let (mut studio, mut batcher) = (Studio::new([16, 16]), Batcher::new(1).unwrap());
    let [glass, water] = [GLASS, WATER].map(|block| oracle::colour(block, ashvox::Face::South.index()));
    for (z, order) in [(2.0, [SPRITE, glass, water]), (-1.5, [glass, SPRITE, water]), (-6.0, [glass, water, SPRITE])] {
        batcher.begin();
        batcher
            .add(Sprite {
                position: [0.0, 0.0, z].into(),
                scale: [8.0, 8.0].into(),
                anchor: [0.5, 0.5].into(),
                ..Sprite::new(image, [0.0, 0.0])
            })
            .unwrap();
        let layers = [Layer::billboards(batcher.build().unwrap(), [0.0; 3])];
        let frame = Frame::new(&world, Camera::look_at([0.1, 0.1, 6.0], [0.0; 3])).with_settings(studio.settings);
        let picture = studio.target.render(&frame.with_sprites(&atlases, &layers)).unwrap();
        let over = |behind: f64, front: &[u8; 4], channel: usize| {
            behind + (decode(front[channel]) - behind) * f64::from(front[3]) / 255.0
        };
        let [r, g, b] = [0, 1, 2].map(|channel| {
            encode(order.iter().rfold(decode(MAGENTA[channel]), |behind, front| over(behind, front, channel)))
        });
        assert!(is_near(picture[(8, 8)].0, [r, g, b, 255], 2), "{:?} at z = {z}", picture[(8, 8)]);
    }
}

#[test]
fn bands_change_no_pixel_under_the_default_settings() {
    let (world, size) = (random_world(26, ALL, 24), [203, 131]);
    let mut studios = [u64::MAX, 512 << 10].map(|max_storage_buffer_range| {
        let limits = Limits { max_storage_buffer_range, ..Limits::NONE };
        let mut studio = Studio::with(size, 4, GpuOptions { limits, ..GpuOptions::default() });
        studio.settings = Settings::default();
        studio
    });
    for _ in 0..3 {
        let camera = Camera::look_at([33.3, 20.1, 30.7], [0.0; 3]);
        let [whole, banded] = studios.each_mut().map(|studio| studio.shoot(&world, camera));
        assert_eq!(differing(&whole, &banded, 0), 0);
    }
    let [whole, banded] = studios.each_mut().map(|studio| studio.target.renderer().statistics().bands);
    assert!(whole == 1 && banded > 1, "{whole} and {banded} bands");
}

#[test]
fn with_four_samples_every_row_of_deep_layers_equals_the_ray_cast() {
    let (mut world, size) = (oracle::empty_world(), [301, 170]);
    for z in 0..12 {
        world
            .fill(Bounds::new([-60, -40, 2 * z], [60, 40, 2 * z]), if z % 3 == 0 { GLASS } else { BlockId(OPAQUE + 3) })
            .unwrap();
    }
    let camera = Camera::look_at([0.3, 0.2, -3.0], [1.0, 2.0, 40.0]);
    let mut studio = Studio::with(size, 4, GpuOptions::default());
    assert_eq!(differing(&studio.shoot(&world, camera), &trace(&world, camera, size), 2), 0);
    assert!(studio.target.renderer().statistics().bands > 1);
}

#[test]
fn glass_behind_a_wall_does_not_tint_the_samples_at_its_edge() {
    let (mut world, mut studio) = (oracle::empty_world(), Studio::with([120, 80], 4, GpuOptions::default()));
    // Against a backdrop of the wall's own colour, only the glass can change a pixel.
    world.fill(Bounds::new([-40, -40, -9], [40, 40, -9]), BlockId(1)).unwrap();
    world.fill(Bounds::new([-3, -3, 0], [3, 3, 0]), BlockId(1)).unwrap();
    let camera = Camera::look_at([0.3, 0.2, 9.0], [1.0, 1.3, 0.0]);
    let bare = studio.shoot(&world, camera);
    world.fill(Bounds::new([-40, -40, -4], [40, 40, -4]), GLASS).unwrap();
    let picture = studio.shoot(&world, camera);
    let (wall, tinted) = (bare[(60, 40)].0, picture[(1, 1)].0);
    assert!(picture[(60, 40)].0 == wall && !is_near(wall, tinted, 8));
    // Each pixel is a mix of whole samples, in linear light.
    let mixes = |pixel: &Rgba<u8>, share: f64| {
        let linear = [0, 1, 2, 3].map(|at| encode(decode(wall[at]) * (1.0 - share) + decode(tinted[at]) * share));
        is_near(pixel.0, linear, 3)
    };
    let shares = [0.0, 0.25, 0.5, 0.75, 1.0];
    assert!(picture.pixels().all(|pixel| shares.iter().any(|&share| mixes(pixel, share))));
    assert!(picture.pixels().filter(|pixel| mixes(pixel, 0.5)).count() > 20);
}

#[test]
fn no_band_is_drawn_while_nothing_translucent_is_in_view() {
    let (mut world, mut studio) = (oracle::empty_world(), Studio::new([64, 48]));
    world.fill(Bounds::new([-9, -9, -40], [9, 9, -40]), BlockId(1)).unwrap();
    world.fill(Bounds::new([-9, -9, 40], [9, 9, 40]), GLASS).unwrap();
    for (z, bands) in [(-1.0, 0), (1.0, 1), (-1.0, 0)] {
        let camera = Camera::look_at([0.3, 0.2, 0.0], [0.3, 0.2, z]);
        assert_eq!(differing(&studio.shoot(&world, camera), &trace(&world, camera, [64, 48]), 2), 0);
        assert_eq!(studio.target.renderer().statistics().bands, bands);
    }
}
