//! Sprites among the blocks.

use ashvox::atlas::Atlases;
use ashvox::glam::{DVec3, IVec3};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Layer, Space, Sprite, view_depth_key};
use ashvox::{Block, Bounds, Camera, Frame, Headless, Lighting, RegistryBuilder, World};

use crate::support::*;

const SIZE: [u32; 2] = [120, 60];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

/// A blue wall over the left half of the view, between a far red billboard and a near green one, under a white dot.
fn scene(target: &mut Headless, origin: IVec3) -> RgbaImage {
    let mut blocks = RegistryBuilder::new();
    let blue = blocks.add_colour(BLUE);
    let wall = blocks.add_block("wall", Block::cube(blue)).unwrap();
    let mut world = World::new(&blocks.finish().unwrap());
    world.fill(Bounds::new(origin + IVec3::new(-20, -9, -6), origin + IVec3::new(-1, 9, -6)), wall).unwrap();
    let eye = origin.as_dvec3();
    let camera = Camera::look_at(eye, eye - DVec3::Z).with_projection(ashvox::Projection::Perspective { fov: 90.0 });

    let mut atlases = Atlases::new();
    let mut billboard = |colour, depth: f32, side: f32| {
        let (position, image) = (ashvox::glam::Vec3::NEG_Z * depth, atlases.add(plain([2, 2], colour)).unwrap());
        let depth_key = view_depth_key(&camera, eye + position.as_dvec3());
        Sprite { position, depth_key, scale: [side; 2].into(), ..Sprite::new(image, [0.0; 2]) }
    };
    let billboards = built(&[billboard(GREEN, 3.0, 1.0), billboard(RED, 10.0, 10.0)]);
    let hud = built(&[Sprite::new(atlases.add(plain([2, 2], WHITE)).unwrap(), [60.0, 30.0])]);
    let layers = [Layer::screen(hud.batches().unwrap()), Layer::billboards(billboards.batches().unwrap(), eye)];
    let mut frame = Frame::new(&world, camera).with_sprites(&atlases, &layers);
    frame.settings.lighting = Lighting::None;
    // The second frame draws the wall in the first phase of occlusion culling.
    let first = target.render(&frame).unwrap();
    assert_eq!(first, target.render(&frame).unwrap());
    first
}

#[test]
fn blocks_hide_billboards_and_the_screen_covers_both_however_far_out() {
    with_target(SIZE, |gpu, target| {
        for target in [target, &mut Headless::with_samples(gpu, SIZE, 4).unwrap()] {
            let picture = scene(target, IVec3::ZERO);
            let row: Vec<_> = (0..75).map(|x| picture.get_pixel(x, 30).0).collect();
            assert_eq!(row, [&[BLUE; 55][..], &[GREEN; 4], &[WHITE; 2], &[GREEN; 4], &[RED; 10]].concat());
            assert_eq!(picture.pixels().filter(|pixel| pixel.0 == RED).count(), 15 * 30 - 5 * 10);
            assert_eq!(picture, scene(target, IVec3::new(30_000_000, 0, -30_000_000)));
        }
    });
}

#[test]
fn an_upright_billboard_shortens_from_above_and_keeps_its_head_up() {
    let mut atlases = Atlases::new();
    let image = atlases.add(RgbaImage::from_raw(1, 2, [RED, GREEN].concat()).unwrap()).unwrap();
    let batcher = built(&[Sprite { scale: [10.0, 40.0].into(), ..Sprite::new(image, [0.0; 2]) }]);
    let camera = Camera::look_at([50.0, 50.0 * 3.0_f64.sqrt(), 0.0], [0.0; 3]);
    let camera = camera.with_projection(ashvox::Projection::Orthographic { height: 60.0 });
    with_target(SIZE, |_, target| {
        for (upright, half) in [(false, 20), (true, 10)] {
            let space = Space::World { origin: DVec3::ZERO, upright };
            let layers = [Layer { space, ..Layer::screen(batcher.batches().unwrap()) }];
            let picture = target.render(&Frame::without_blocks(camera).with_sprites(&atlases, &layers)).unwrap();
            let rows = |colour| (0..60).filter(|&y| picture.get_pixel(60, y).0 == colour).collect::<Vec<_>>();
            assert_eq!([rows(RED), rows(GREEN)], [30 - half..30, 30..30 + half].map(Vec::from_iter));
        }
    });
}
