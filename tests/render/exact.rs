//! The picture is the ray cast's, whatever culling does.

use ashvox::glam::{DVec3, IVec3};
use ashvox::{BlockId, Bounds, Camera, Edges, Face, GpuOptions, Lighting, Limits, Projection};

use crate::oracle::{self, OPAQUE, OPAQUE_CUBES, camera_in, random_world, trace};
use crate::support::{GRAZING_PIXELS, MAGENTA, Studio, count, differing, is_near, point};

#[test]
fn pictures_equal_a_ray_cast_after_jumps_and_at_odd_sizes() {
    let mut studio = Studio::new([8, 8]);
    for (seed, size) in [(1, [160, 90]), (2, [131, 67]), (3, [37, 203]), (4, [1, 1]), (5, [301, 2])] {
        let (world, mut random) = (random_world(seed, OPAQUE, 30), fastrand::Rng::with_seed(seed));
        studio.target.resize(size).unwrap();
        for shot in 0..6 {
            let mut camera = camera_in(&world, &mut random, 25.0 + 20.0 * f64::from(shot));
            if shot == 5 {
                camera = camera.with_projection(Projection::Orthographic { height: 1.0 }).framing(world.bounds(), 1.0);
            }
            let wrong = differing(&studio.shoot(&world, camera), &trace(&world, camera, size), 2);
            let allowed = GRAZING_PIXELS.min((size[0] * size[1]) as usize / 500);
            assert!(wrong <= allowed, "{wrong} pixels differ: seed {seed}, shot {shot}");
        }
    }
}

#[test]
fn culling_changes_no_pixel_along_an_orbit_and_skips_most_instances() {
    let world = random_world(6, OPAQUE, 40);
    for (edges, samples) in [(Edges::Exact, 1), (Edges::Exact, 4), (Edges::Fast, 1), (Edges::Fast, 4)] {
        let mut studios = [true, false].map(|culling| {
            let mut studio = Studio::with([157, 101], samples, GpuOptions::default());
            (studio.settings.culling, studio.settings.edges) = (culling, edges);
            studio
        });
        let mut random = fastrand::Rng::with_seed(6);
        let mut camera = camera_in(&world, &mut random, 30.0);
        let mut drawn = [0, 0];
        for step in 0..24 {
            camera.eye += DVec3::new(0.3, 0.1, 0.0).rotate_y(f64::from(step));
            camera.direction = camera.direction.rotate_y(0.2);
            if step % 10 == 9 {
                camera = camera_in(&world, &mut random, 70.0);
            }
            let [on, off] = studios.each_mut().map(|studio| studio.shoot(&world, camera));
            // Where fast faces overlap in one plane, the order of drawing decides.
            let allowed = if edges == Edges::Fast { 157 * 101 * 3 / 1000 } else { 0 };
            let wrong = differing(&on, &off, 0);
            assert!(wrong <= allowed, "{wrong} pixels differ: step {step}, {edges:?}, {samples} samples");
            (0..2).for_each(|index| drawn[index] += studios[index].target.renderer().statistics().drawn_instances);
        }
        assert!(drawn[0] * 5 < drawn[1], "{drawn:?}");
    }
}

#[test]
fn a_closed_room_shows_no_crack() {
    let (mut world, mut random) = (oracle::empty_world(), fastrand::Rng::with_seed(7));
    let (outside, inside) = (Bounds::new([-41, -9, -41], [40, 24, 40]), Bounds::new([-40, -8, -40], [39, 23, 39]));
    world.fill(outside, BlockId(1)).unwrap();
    for _ in 0..4000 {
        let corner = point(&mut random, -44.0, 44.0).as_ivec3();
        let patch = Bounds::new(corner, corner + point(&mut random, 0.0, 7.0).as_ivec3());
        world.fill(patch.intersection(outside), BlockId(random.u16(1..=OPAQUE_CUBES))).unwrap();
    }
    world.fill(inside, BlockId::AIR).unwrap();
    for _ in 0..600 {
        world
            .set_block(point(&mut random, -40.0, 40.0).as_ivec3().with_y(-8), BlockId(random.u16(1..=OPAQUE)))
            .unwrap();
    }

    for (edges, samples) in [(Edges::Exact, 1), (Edges::Exact, 4), (Edges::Fast, 1), (Edges::Fast, 4)] {
        let mut studio = Studio::with([481, 271], samples, GpuOptions::default());
        studio.settings.edges = edges;
        let mut is_sealed = |camera| {
            let on_magenta = studio.shoot(&world, camera);
            // Under multisampling a crack only tints a pixel, which another background brings out.
            let mut settings = studio.settings;
            settings.background = ashvox::Background::Colour([0; 4]);
            let on_nothing = studio.target.render(&ashvox::Frame::new(&world, camera).with_settings(settings)).unwrap();
            count(&on_magenta, MAGENTA) == 0 && on_nothing.pixels().all(|pixel| pixel[3] == 255)
        };
        for shot in 0..48 / samples {
            let eye = point(&mut random, -38.0, 38.0).with_y(-6.0 + 29.0 * random.f64());
            let mut camera = Camera::look_at(eye, point(&mut random, -40.0, 40.0));
            // Rays from the grid along the grid run exactly through edges and corners.
            if shot % 2 == 0 {
                let direction = [IVec3::ONE, IVec3::X, IVec3::new(1, 0, -1), IVec3::NEG_Y, IVec3::new(-1, 1, -1)]
                    [shot as usize / 2 % 5];
                let eye = (eye * 2.0).round() / 2.0;
                camera = Camera::look_at(eye, eye + direction.as_dvec3())
                    .with_projection(Projection::Perspective { fov: 90.0 });
            }
            assert!(is_sealed(camera), "{camera:?}, {edges:?}, {samples} samples");
        }
    }
}

#[test]
fn the_picture_is_the_same_far_out_and_below_zero() {
    let (world, mut studio) = (random_world(8, OPAQUE, 20), Studio::new([120, 80]));
    let camera = Camera::look_at([31.25, 17.5, -28.125], [0.0; 3]);
    let at_the_origin = studio.shoot(&world, camera);
    for chunks in [IVec3::new(1_875_000, 0, -1_875_000), IVec3::new(-3, -4, -5), IVec3::splat((i32::MAX >> 4) - 2)] {
        let mut moved = ashvox::World::new(world.registry());
        world.chunks().for_each(|(at, chunk)| moved.set_chunk(at + chunks, chunk.clone()).unwrap());
        let camera = Camera { eye: camera.eye + chunks.as_dvec3() * 16.0, ..camera };
        assert_eq!(differing(&studio.shoot(&moved, camera), &at_the_origin, 0), 0, "{chunks}");
    }
}

#[test]
fn small_device_limits_page_the_buffer_and_keep_the_picture() {
    let (world, size) = (random_world(9, OPAQUE, 40), [64, 48]);
    let camera = Camera::look_at([70.3, 51.1, 64.7], [0.0; 3]);
    let small = 384 << 10;
    for limits in [
        Limits { max_storage_buffer_range: small / 2, ..Limits::NONE },
        Limits { max_buffer_size: small, ..Limits::NONE },
        Limits { max_memory_allocation_size: small, ..Limits::NONE },
    ] {
        let mut studio = Studio::with(size, 1, GpuOptions { limits, ..GpuOptions::default() });
        assert!(differing(&studio.shoot(&world, camera), &trace(&world, camera, size), 2) <= GRAZING_PIXELS);
        assert!(studio.target.renderer().statistics().pages > 1, "{limits:?}");
    }
}

#[test]
fn flat_lighting_shades_each_direction_in_linear_light() {
    let (mut world, mut studio) = (oracle::empty_world(), Studio::new([9, 9]));
    world.set_block([0; 3], BlockId(1)).unwrap();
    studio.settings.lighting = Lighting::Flat;
    for (face, shade) in Face::ALL.into_iter().zip([0.6, 0.6, 0.5, 1.0, 0.8, 0.8]) {
        let picture = studio.shoot(&world, Camera::look_at(face.normal().as_dvec3() * 3.0 + 0.5, [0.5; 3]));
        let [r, g, b, _] =
            oracle::colour(BlockId(1), face.index()).map(|byte| oracle::encode(oracle::decode(byte) * shade));
        assert!(is_near(picture[(4, 4)].0, [r, g, b, 255], 1), "{face:?}");
    }
}

#[test]
fn fog_hides_the_edge_of_the_render_distance() {
    let (mut world, mut studio) = (oracle::empty_world(), Studio::new([64, 64]));
    world.fill(Bounds::new([-200, 0, -200], [200, 0, 200]), BlockId(1)).unwrap();
    (studio.settings.distance, studio.settings.fog) = (3, ashvox::Fog::Auto);
    let picture = studio.shoot(&world, Camera::look_at([0.5, 12.0, 0.5], [0.5, 0.0, -20.0]));
    let column: Vec<_> = (0..64).map(|y| picture[(32, y)].0).collect();
    assert_eq!((column[0], column[63]), (MAGENTA, oracle::colour(BlockId(1), Face::Up.index())));
    let between = column.iter().filter(|&pixel| ![column[0], column[63]].contains(pixel)).count();
    assert!(between >= 6, "{column:?}");
}

#[test]
fn one_target_follows_worlds_of_different_registries() {
    let (mut studio, camera) = (Studio::new([40, 30]), Camera::look_at([3.1, 2.2, 4.3], [0.5; 3]));
    let mut builder = ashvox::RegistryBuilder::new();
    let white = builder.add_colour([255; 4]);
    let only = builder.add_block("only", ashvox::Block::cube(white)).unwrap();
    let mut small = ashvox::World::new(&builder.finish().unwrap());
    small.set_block([0; 3], only).unwrap();
    let mut large = oracle::empty_world();
    large.set_block([0; 3], BlockId(OPAQUE)).unwrap();
    for _ in 0..2 {
        assert!(count(&studio.shoot(&small, camera), [255; 4]) > 20);
        assert_eq!(differing(&studio.shoot(&large, camera), &trace(&large, camera, [40, 30]), 2), 0);
    }
}

#[test]
fn a_first_picture_of_a_large_world_is_exact_and_already_culled() {
    let (world, size) = (random_world(11, oracle::ALL, 56), [120, 80]);
    let mut studio = Studio::new(size);
    for eye in [[91.3, 40.1, 84.7], [-70.2, -66.1, 75.9]] {
        let camera = Camera::look_at(eye, [0.0; 3]);
        assert!(differing(&studio.shoot(&world, camera), &trace(&world, camera, size), 2) <= GRAZING_PIXELS);
        let statistics = studio.target.renderer().statistics();
        assert!(
            statistics.instances > 100_000 && statistics.drawn_instances * 4 < statistics.instances,
            "{statistics:?}"
        );
    }
}

#[test]
fn a_registry_with_more_batches_than_half_a_word_counts_draws_its_last_block() {
    use ashvox::{Block, RegistryBuilder, World};
    let mut builder = RegistryBuilder::new();
    let [grey, red, glass] =
        [[90, 90, 90, 255], [255, 0, 0, 255], [0, 0, 0, 9]].map(|colour| builder.add_colour(colour));
    // Each has an opaque batch and a translucent one.
    (0..33_000).for_each(|number| {
        builder.add_block(&number.to_string(), Block::cube(grey).face(Face::Down, glass)).unwrap();
    });
    let last = builder.add_block("last", Block::cube(red)).unwrap();
    let (mut world, mut studio) = (World::new(&builder.finish().unwrap()), Studio::new([30, 10]));
    (0..).zip([BlockId(1), last, BlockId(2)]).for_each(|(x, block)| world.set_block([x, 0, 0], block).unwrap());
    let camera =
        Camera::look_at([1.5, 0.5, 5.0], [1.5, 0.5, 0.0]).with_projection(Projection::Orthographic { height: 1.0 });
    let picture = studio.shoot(&world, camera);
    assert_eq!([count(&picture, [255, 0, 0, 255]), count(&picture, [90, 90, 90, 255])], [100, 200]);
    let statistics = studio.target.renderer().statistics();
    assert_eq!(statistics.instance_bytes, 8 * statistics.instances);
}
