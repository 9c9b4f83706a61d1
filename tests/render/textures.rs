//! Textures come out whole and upright, and their mips keep to themselves.

use ashvox::image::{Rgba, RgbaImage};
use ashvox::{Block, BlockId, Bounds, Camera, Edges, Face, Filter, GpuOptions, Projection, RegistryBuilder, World};

use crate::support::{MAGENTA, Studio, count, differing};

fn cubes_of(textures: impl IntoIterator<Item = RgbaImage>, atlas_side: u32) -> World {
    let mut builder = RegistryBuilder::new();
    builder.set_atlas_side(atlas_side).unwrap();
    for (number, image) in textures.into_iter().enumerate() {
        let texture = builder.add_texture(image).unwrap();
        builder.add_block(&number.to_string(), Block::cube(texture)).unwrap();
    }
    World::new(&builder.finish().unwrap())
}

fn noise(seed: u64, width: u32, height: u32) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| Rgba([random.u8(..), random.u8(..), random.u8(..), 255]))
}

#[test]
fn textures_of_mixed_sizes_on_several_pages_repeat_whole_and_upright() {
    let sizes =
        [(16, 16), (32, 32), (128, 128), (16, 32), (24, 12), (1, 1), (128, 64), (128, 128), (96, 128), (128, 96)];
    let textures: Vec<_> = (0..).zip(sizes).map(|(seed, (width, height))| noise(seed, width, height)).collect();
    let mut world = cubes_of(textures.clone(), 256);
    assert!(world.registry().atlas_pages() > 1);
    // Two blocks each way, at 384 pixels a block, which every size divides.
    let mut studio = Studio::new([768, 768]);
    for ((id, texture), face) in (1..).zip(&textures).zip(Face::ALL.into_iter().cycle()) {
        world.fill(Bounds::new([0; 3], [1; 3]), BlockId(id)).unwrap();
        let camera = Camera::look_at(face.normal().as_dvec3() * 5.0 + 1.0, [1.0; 3]);
        let camera = camera.with_projection(Projection::Orthographic { height: 2.0 });
        let expected = RgbaImage::from_fn(768, 768, |x, y| {
            texture[(x % 384 * texture.width() / 384, y % 384 * texture.height() / 384)]
        });
        assert_eq!(differing(&studio.shoot(&world, camera), &expected, 1), 0, "texture {id} on {face:?}");
    }
}

#[test]
fn a_green_floor_among_red_tiles_has_no_red_and_no_seam() {
    const GREEN: [u8; 4] = [0, 200, 0, 255];
    let tile = |number: usize| {
        RgbaImage::from_pixel(
            [16, 64, 20][number % 3],
            16 << (number % 2),
            Rgba(if number == 18 { GREEN } else { [255, 0, 0, 255] }),
        )
    };
    let mut world = cubes_of((0..40).map(tile), 4096);
    world.fill(Bounds::new([-900, 0, -900], [900, 0, 20]), BlockId(19)).unwrap();
    for samples in [1, 4] {
        let mut studio = Studio::with([200, 120], samples, GpuOptions::default());
        for (filter, edges) in
            [Filter::Fast, Filter::Best].into_iter().flat_map(|filter| [(filter, Edges::Exact), (filter, Edges::Fast)])
        {
            (studio.settings.filter, studio.settings.edges) = (filter, edges);
            let picture = studio.shoot(
                &world,
                Camera::look_at([0.3, 9.0, 0.7], [5.0, -3.7, -20.0])
                    .with_projection(Projection::Perspective { fov: 60.0 }),
            );
            assert_eq!(count(&picture, GREEN), 200 * 120, "{filter:?}, {edges:?}, {samples} samples");
        }
    }
}

#[test]
fn distant_textures_fade_to_their_mean_in_linear_light() {
    let checker = RgbaImage::from_fn(16, 16, |x, y| Rgba(if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let (mut world, mut studio) = (cubes_of([checker], 4096), Studio::new([32, 32]));
    world.fill(Bounds::new([-40, -40, 0], [40, 40, 0]), BlockId(1)).unwrap();
    for (filter, distance) in [(Filter::Fast, 5.0), (Filter::Fast, 50.0), (Filter::Best, 5.0), (Filter::Best, 50.0)] {
        studio.settings.filter = filter;
        assert_eq!(
            count(&studio.shoot(&world, Camera::look_at([0.1, 0.2, distance], [0.1, 0.2, 0.0])), [188, 188, 188, 255]),
            32 * 32
        );
    }
}

#[test]
fn cutouts_keep_their_colour_and_coverage_at_every_distance() {
    const GREEN: [u8; 4] = [0, 200, 0, 255];
    let mut random = fastrand::Rng::with_seed(1);
    let leaves = RgbaImage::from_fn(16, 16, |_, _| Rgba(if random.f32() < 0.75 { GREEN } else { [0; 4] }));
    let (mut world, mut studio) = (cubes_of([leaves], 4096), Studio::new([101, 101]));
    world.fill(Bounds::new([-90, -90, 0], [90, 90, 0]), BlockId(1)).unwrap();
    for filter in [Filter::Fast, Filter::Best] {
        studio.settings.filter = filter;
        for height in [3.1, 9.7, 17.3, 41.9, 130.3] {
            let camera =
                Camera::look_at([0.1, 0.2, 9.0], [0.1, 0.2, 0.0]).with_projection(Projection::Orthographic { height });
            let picture = studio.shoot(&world, camera);
            assert_eq!(count(&picture, GREEN) + count(&picture, MAGENTA), 101 * 101, "{filter:?} at {height}");
            let coverage = count(&picture, GREEN) as f64 / (101.0 * 101.0);
            assert!((coverage - 0.75).abs() < 0.08, "{coverage}: {filter:?} at {height}");
        }
    }
}
