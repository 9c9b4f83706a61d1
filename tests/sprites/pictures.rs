//! Pictures of sprites, against the CPU compositor.

use ashvox::atlas::{Atlases, ImageId, Placement};
use ashvox::glam::{DVec2, Vec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Blend, Camera2d, Layer, Sheet, Sprite, Submission, UvRect};
use ashvox::{Error, Frame, Headless};
use fastrand::Rng;

use crate::compositor::Composite;
use crate::support::*;

/// Wide, so that a rotation in clip space would skew.
const SIZE: [u32; 2] = [200, 100];

/// Overlapping sprites with many equal keys, some showing a flipped or partial rectangle.
fn crowd(random: &mut Rng, images: &[ImageId], count: usize) -> Vec<Sprite> {
    let sprite = |_| {
        let sprite = random_sprite(random, images, 15);
        let size = sprite.image.size();
        let mut edges = |side: u32| {
            let first = random.u32(..=side);
            [first, (first + random.u32(1..=side)) % (side + 1)].map(|edge| edge as f32 / side as f32)
        };
        let ([left, right], [top, bottom]) = (edges(size.x), edges(size.y));
        if random.bool() { sprite } else { Sprite { uv: UvRect::new([left, top], [right, bottom]), ..sprite } }
    };
    (0..count).map(sprite).collect()
}

fn back_to_front(atlases: &Atlases, sprites: &[Sprite], smooth: bool) -> Composite {
    let mut sorted = sprites.to_vec();
    sorted.sort_by_key(|sprite| sprite.depth_key);
    Composite::new(plain(SIZE, BLACK), atlases, &sorted, smooth)
}

fn render(target: &mut Headless, atlases: &Atlases, layers: &[Layer]) -> (RgbaImage, usize) {
    let picture = target.render(&Frame::of_sprites(atlases, layers)).unwrap();
    (picture, target.renderer().sprite_statistics().draws)
}

#[test]
fn translucent_and_additive_sprites_of_many_atlases_blend_back_to_front() {
    with_target(SIZE, |_, target| {
        for (seed, count, smooth) in [(1, 1, false), (2, 4, false), (3, 3, true), (4, 40, false), (5, 300, false)] {
            let (random, mut atlases) = (&mut Rng::with_seed(seed), Atlases::new());
            let images = noisy_images(random, &mut atlases, count);
            let sprites = crowd(random, &images, 150);
            let batcher = built(&sprites);
            let layer = Layer { smooth, ..Layer::screen(batcher.batches().unwrap()) };
            let (picture, draws) = render(target, &atlases, &[layer]);
            back_to_front(&atlases, &sprites, smooth).assert_equals(&picture);
            assert_eq!(draws, 1, "with {count} atlases");
        }
    });
}

#[test]
fn grouped_submission_draws_group_after_group() {
    let (random, mut atlases) = (&mut Rng::with_seed(6), Atlases::new());
    let images = noisy_images(random, &mut atlases, 4);
    let mut sprites = crowd(random, &images, 150);
    let batcher = built(&sprites);
    let layer = Layer { submission: Submission::Grouped, ..Layer::screen(batcher.batches().unwrap()) };
    with_target(SIZE, |_, target| {
        let (picture, draws) = render(target, &atlases, &[layer]);
        assert_eq!((draws, batcher.batches().unwrap().groups().len()), (10, 10));
        assert!(back_to_front(&atlases, &sprites, false).differences(&picture).len() > 1000);
        sprites.sort_by_key(|sprite| (sprite.image.atlas(), sprite.blend, sprite.depth_key));
        Composite::new(plain(SIZE, BLACK), &atlases, &sprites, false).assert_equals(&picture);
    });
}

#[test]
fn an_isometric_scene_lies_where_its_camera_says_and_under_a_later_layer() {
    let (random, mut atlases) = (&mut Rng::with_seed(7), Atlases::new());
    let images = noisy_images(random, &mut atlases, 2);
    let camera = Camera2d { zoom: 1.5, ..Camera2d::isometric([1003.0, 1002.0], [32.0, 16.0]) };
    let stand = |_| {
        let ground = Vec2::new(random.f32(), random.f32()) * 5.0 + 1000.0;
        random_sprite(random, &images, 0).standing_at(ground, random.i32(0..3), 0)
    };
    let scene: Vec<_> = (0..40).map(stand).collect();
    let in_pixels = |sprite: &Sprite| {
        let [x, y, z] = (sprite.position.as_dvec3() - camera.centre).to_array();
        let pixel = DVec2::new(100.0, 50.0) + 1.5 * DVec2::new(16.0 * (x - y), 8.0 * (x + y - z));
        let ground = camera.ground_at(pixel + DVec2::Y * 12.0 * z, SIZE);
        assert!(ground.abs_diff_eq(sprite.position.truncate().as_dvec2(), 1e-9));
        Sprite { position: pixel.as_vec2().extend(0.0), scale: sprite.scale * 1.5, ..*sprite }
    };
    let badge = Sprite::new(atlases.add(plain([20, 20], RED)).unwrap(), [100.0, 50.0]);
    let expected: Vec<_> = scene.iter().map(in_pixels).chain([Sprite { depth_key: u32::MAX, ..badge }]).collect();
    let (scene, hud) = (built(&scene), built(&[badge]));
    let layers = [Layer::plane(scene.batches().unwrap(), camera), Layer::screen(hud.batches().unwrap())];
    with_target(SIZE, |_, target| {
        back_to_front(&atlases, &expected, false).assert_equals(&render(target, &atlases, &layers).0);
        let lost = [Layer::plane(scene.batches().unwrap(), Camera2d { zoom: f64::NAN, ..camera })];
        assert!(matches!(target.submit(&Frame::of_sprites(&atlases, &lost)), Err(Error::Invalid(_))));
    });
}

#[test]
fn sheet_frames_run_row_by_row_and_never_show_their_neighbours() {
    // Three by two frames of 5x4, with a border of 2 and a spacing of 1, among red.
    let mut pixels = plain([23, 13], RED);
    let colour = |frame: u32| [0, 255 * (frame & 1) as u8, [0, 128, 255][frame as usize / 2], 255];
    for frame in 0..6 {
        let (x, y) = (2 + 6 * (frame % 3), 2 + 5 * (frame / 3));
        ashvox::image::imageops::replace(&mut pixels, &plain([5, 4], colour(frame)), x.into(), y.into());
    }
    let mut atlases = Atlases::new();
    let image = atlases.add(pixels).unwrap();
    let sheet = Sheet::new(image, [5, 4], 2, 1).unwrap();
    assert!(sheet.frames() == 6 && sheet.frame(6, [0.0; 2]).is_err());
    assert!(
        [([0, 4], 0), ([24, 4], 0), ([5, 4], 5), ([1, 1], u32::MAX)]
            .iter()
            .all(|&(size, border)| Sheet::new(image, size, border, 0).is_err())
    );

    let place = |frame| sheet.frame(frame, [20.3 + 32.0 * frame as f32, 50.0]).unwrap();
    let turned = |frame| Sprite { scale: Vec2::splat(21.7), rotation: 0.4, ..place(frame) };
    let batcher = built(&(0..6).map(turned).collect::<Vec<_>>());
    with_target(SIZE, |gpu, _| {
        let target = &mut Headless::with_samples(gpu, SIZE, 4).unwrap();
        let (picture, _) =
            render(target, &atlases, &[Layer { smooth: true, ..Layer::screen(batcher.batches().unwrap()) }]);
        assert!(picture.pixels().all(|pixel| pixel[0] == 0));
        for frame in 0..6 {
            let shown = picture.get_pixel(20 + 32 * frame, 50);
            assert!(place(frame).frame == frame && (0..4).all(|at| shown[at].abs_diff(colour(frame)[at]) <= 1));
        }
    });
}

#[test]
fn sprites_drawn_into_an_image_are_read_back_and_drawn_again() {
    let (random, mut atlases) = (&mut Rng::with_seed(8), Atlases::new());
    let images = noisy_images(random, &mut atlases, 2);
    let mut before = noise(random, SIZE);
    before.pixels_mut().for_each(|pixel| pixel[3] = 255);
    let canvas = atlases.add_to(Placement::Unmanaged, before.clone()).unwrap();
    let sprites: Vec<_> = (0..30).map(|_| random_sprite(random, &images, 0)).collect();
    let expected = Composite::new(before.clone(), &atlases, &sprites, false);
    with_target(SIZE, |_, target| {
        let shown = [unscaled(canvas, [0.0; 2])];
        submit(target, &atlases, &shown).unwrap();
        target.draw_into(&mut atlases, canvas, &[Layer::screen(built(&sprites).batches().unwrap())]).unwrap();
        let after = atlases.read(canvas).unwrap();
        expected.assert_equals(&after);
        assert!(after.enumerate_pixels().all(|(x, y, pixel)| x < 160 || pixel == before.get_pixel(x, y)));
        Composite::new(plain(SIZE, BLACK), &atlases, &shown, false).assert_equals(&picture(target, &atlases, &shown));
    });
}

#[test]
fn drawing_into_an_image_brings_it_back_and_refuses_its_own_atlas() {
    let mut atlases = Atlases::new();
    let [source, neighbour] = [RED, GREEN].map(|colour| atlases.add(plain([1, 1], colour)).unwrap());
    let canvas = atlases.add_to(Placement::Unmanaged, plain([3, 1], GREEN)).unwrap();
    let batcher =
        built(&[unscaled(source, [0.0; 2]), Sprite { blend: Blend::Additive, ..unscaled(source, [1.0, 0.0]) }]);
    let batches = batcher.batches().unwrap();
    with_target(SIZE, |_, target| {
        for (image, layer) in [(neighbour, Layer::screen(batches)), (canvas, Layer::billboards(batches, [0.0; 3]))] {
            assert!(matches!(target.draw_into(&mut atlases, image, &[layer]), Err(Error::Invalid(_))));
        }
        atlases.deallocate(canvas).unwrap();
        target.draw_into(&mut atlases, canvas, &[Layer::screen(batches)]).unwrap();
        assert_eq!(atlases.read(canvas).unwrap().into_raw(), [RED, RED, [0; 4]].concat());
        atlases.free(canvas).unwrap();
        assert!(matches!(target.draw_into(&mut atlases, canvas, &[]), Err(Error::Invalid(_))));
    });
}
