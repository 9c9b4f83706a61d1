//! What the tests share.

use ashvox::atlas::{AtlasOptions, Atlases, ImageId, Placement};
use ashvox::glam::UVec2;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Blend, Layer, Sprite};
use ashvox::{Frame, Gpu, GpuOptions, Headless};
use fastrand::Rng;

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Runs a test on a target under validation, which must be silent until the device is gone.
pub fn with_target(size: impl Into<UVec2>, test: impl FnOnce(&Gpu, &mut Headless)) {
    let gpu = Gpu::new(&GpuOptions { validate: true, ..GpuOptions::default() }).unwrap();
    let log = gpu.validation_log().clone();
    test(&gpu, &mut Headless::new(&gpu, size).unwrap());
    drop(gpu);
    log.check().unwrap();
}

pub fn plain(size: [u32; 2], colour: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(size[0], size[1], Rgba(colour))
}

pub fn noise(random: &mut Rng, size: impl Into<UVec2>) -> RgbaImage {
    let size = size.into();
    RgbaImage::from_fn(size.x, size.y, |_, _| Rgba(random.u32(..).to_le_bytes()))
}

pub fn size_up_to(random: &mut Rng, most: u32) -> UVec2 {
    UVec2::new(random.u32(1..=most), random.u32(1..=most))
}

pub fn options(side: u32, fixed: bool) -> AtlasOptions {
    AtlasOptions { size: UVec2::splat(side), fixed }
}

/// Three images of noise on each of so many atlases, of which the first is automatic; and one that is unmanaged.
pub fn noisy_images(random: &mut Rng, atlases: &mut Atlases, count: usize) -> Vec<ImageId> {
    let named = (1..count).map(|_| atlases.create_atlas("noise", options(8, false)).unwrap().into());
    let places: Vec<_> = [Placement::Automatic].into_iter().chain(named).flat_map(|place| [place; 3]).collect();
    let add = |place| {
        let size = size_up_to(random, 12);
        atlases.add_to(place, noise(random, size)).unwrap()
    };
    places.into_iter().chain([Placement::Unmanaged]).map(add).collect()
}

/// A sprite somewhere in a square of 100, with every field that shows set at random.
pub fn random_sprite(random: &mut Rng, images: &[ImageId], key_mask: u32) -> Sprite {
    let image = *random.choice(images).unwrap();
    let mut length = || (4.0 + 30.0 * random.f32()) * if random.u8(..8) == 0 { -1.0 } else { 1.0 };
    Sprite {
        scale: [length(), length()].into(),
        anchor: [random.f32(), random.f32()].into(),
        rotation: if random.bool() { 0.0 } else { 40.0 * random.f32() - 20.0 },
        depth_key: random.u32(..) & key_mask,
        tint: random.u32(..).to_le_bytes().map(|byte| byte | 64),
        blend: if random.u8(..3) == 0 { Blend::Additive } else { Blend::Alpha },
        ..Sprite::new(image, [100.0 * random.f32(), 100.0 * random.f32()])
    }
}

pub fn built(sprites: &[Sprite]) -> Batcher {
    let mut batcher = Batcher::new(sprites.len().max(1)).unwrap();
    for &sprite in sprites {
        batcher.add(sprite).unwrap();
    }
    batcher.build().unwrap();
    batcher
}

/// An image, a texel to a pixel, with its top left at a point.
pub fn unscaled(image: ImageId, corner: [f32; 2]) -> Sprite {
    Sprite { anchor: [0.0; 2].into(), ..Sprite::new(image, corner) }
}

/// Starts a frame of sprites on the screen, and leaves it in flight.
pub fn submit(target: &mut Headless, atlases: &Atlases, sprites: &[Sprite]) -> ashvox::Result<()> {
    target.submit(&Frame::of_sprites(atlases, &[Layer::screen(built(sprites).batches()?)]))
}

pub fn picture(target: &mut Headless, atlases: &Atlases, sprites: &[Sprite]) -> RgbaImage {
    submit(target, atlases, sprites).unwrap();
    target.read().unwrap()
}
