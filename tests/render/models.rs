//! Triangle meshes, and registries at the size that the design is for.

use std::cell::Cell;

use ashvox::glam::{Vec2, Vec3};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::{Block, BlockId, Bounds, Camera, Error, Face, Model, Projection, RegistryBuilder, Surface, Vertex, World};

use crate::oracle;
use crate::support::{Studio, count, differing, is_near, point};

/// A cube whose sides are each a mesh of `2 * cuts^2` triangles.
fn tessellated_cube(cuts: u32) -> Model {
    Face::ALL.into_iter().fold(Model::new(), |model, face| {
        let [origin, below, _, beside] = face.corners(Vec3::ZERO, Vec3::ONE);
        let vertex = |index: u32| {
            let uv = Vec2::new((index % (cuts + 1)) as f32, (index / (cuts + 1)) as f32) / cuts as f32;
            Vertex { position: origin + (beside - origin) * uv.x + (below - origin) * uv.y, uv }
        };
        let corners = (0..cuts * cuts).map(|square| square + square / cuts);
        let triangles = corners.flat_map(|at| [[at, at + cuts + 1, at + 1], [at + 1, at + cuts + 1, at + cuts + 2]]);
        let surface = Surface { slot: face.index(), ..Surface::default() };
        model.mesh((0..(cuts + 1).pow(2)).map(vertex).collect(), triangles.collect(), surface)
    })
}

#[test]
fn meshes_of_every_batch_size_look_like_the_cubes_that_they_copy() {
    let mut builder = RegistryBuilder::new();
    for (id, cuts) in [(1, 1), (2, 2), (3, 8)] {
        let model = builder.add_model(tessellated_cube(cuts)).unwrap();
        let textures: Vec<_> = (0..6).map(|face| builder.add_colour(oracle::colour(BlockId(id), face))).collect();
        builder.add_block(&id.to_string(), Block::new(model, textures)).unwrap();
    }
    let (mut world, mut random) = (World::new(&builder.finish().unwrap()), fastrand::Rng::with_seed(1));
    for _ in 0..500 {
        world.set_block(point(&mut random, -10.0, 10.0).as_ivec3() * 2, BlockId(random.u16(1..=3))).unwrap();
    }
    let mut studio = Studio::new([200, 150]);
    for _ in 0..5 {
        let camera = oracle::camera_in(&world, &mut random, 30.0);
        // Triangles have the rasteriser's rounding, which on a grid of 256 steps is held to a thousandth of the pixels.
        let wrong = differing(&studio.shoot(&world, camera), &oracle::trace(&world, camera, [200, 150]), 2);
        assert!(wrong <= 30 * 256 / *crate::grid::STEPS as usize, "{wrong} pixels differ");
    }
}

#[test]
fn a_model_that_reaches_into_view_from_another_chunk_is_drawn() {
    let mut builder = RegistryBuilder::new();
    let (white, pole) =
        (builder.add_colour([255; 4]), builder.add_model(Model::new().cuboid([0.0; 3], [1.0, 6.5, 1.0])).unwrap());
    let pole = builder.add_block("pole", Block::new(pole, [white])).unwrap();
    let mut world = World::new(&builder.finish().unwrap());
    world.set_block([0, 15, 0], pole).unwrap();
    let camera =
        Camera::look_at([0.5, 20.5, 5.0], [0.5, 20.5, 0.0]).with_projection(Projection::Orthographic { height: 0.5 });
    assert_eq!(count(&Studio::new([8, 8]).shoot(&world, camera), [255; 4]), 64);
}

#[test]
fn thirty_thousand_states_with_five_thousand_textures_each_show_their_own() {
    let colour =
        |texture: usize| [(texture % 20 * 12) as u8, (texture / 20 % 20 * 12) as u8, (texture / 400 * 12) as u8, 255];
    let (mut builder, loads) = (RegistryBuilder::new(), Cell::new(0));
    for state in 0..30_000 {
        let image = || Ok::<_, Error>(RgbaImage::from_pixel(16, 16, Rgba(colour(state % 5000))));
        let texture = builder.load_texture(&format!("textures/{}", state % 5000), image).unwrap();
        let slab = || {
            loads.set(loads.get() + 1);
            Ok::<_, Error>(Model::new().cuboid([0.0; 3], [1.0, (state % 16 + 1) as f32 / 16.0, 1.0]))
        };
        let model = builder.load_model(&format!("models/{}", state % 16), slab).unwrap();
        builder.add_block(&state.to_string(), Block::new(model, [texture])).unwrap();
    }
    assert_eq!(loads.get(), 16);
    let mut world = World::new(&builder.finish().unwrap());
    for (id, cell) in (1..).zip(Bounds::new([0; 3], [199, 0, 149]).cells()) {
        world.set_block(cell, BlockId(id)).unwrap();
    }
    let camera = Camera::look_at([100.0, 9.0, 75.0], [100.0, 0.0, 75.0])
        .with_projection(Projection::Orthographic { height: 150.0 });
    let picture = Studio::new([200, 150]).shoot(&world, camera);
    assert!(picture.pixels().enumerate().all(|(state, pixel)| is_near(pixel.0, colour(state % 5000), 1)));
}

#[test]
fn variants_follow_their_weights_and_tints_multiply() {
    let mut builder = RegistryBuilder::new();
    let white = builder.add_colour([255; 4]);
    let choices = [(3, Block::cube(white).tint([255, 0, 0])), (1, Block::cube(white).tint([0, 128, 255]))];
    let mixed = builder.add_block("mixed", Block::one_of(choices)).unwrap();
    let mut world = World::new(&builder.finish().unwrap());
    world.fill(Bounds::new([-32, 0, -32], [31, 0, 31]), mixed).unwrap();
    let camera = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 64.0 });
    let picture = Studio::new([64, 64]).shoot(&world, camera);
    let (red, blue) = (count(&picture, [255, 0, 0, 255]), count(&picture, [0, 128, 255, 255]));
    assert!(red + blue == 4096 && blue.abs_diff(1024) < 100, "{red} red, {blue} blue");
}

#[test]
fn bad_registrations_are_errors() {
    let (mut builder, mut other) = (RegistryBuilder::new(), RegistryBuilder::new());
    let (own, foreign) = (builder.add_colour([0; 4]), other.add_colour([0; 4]));
    assert!(builder.add_block("air", Block::cube(own)).is_err());
    assert!(builder.add_block("foreign", Block::cube(foreign)).is_err());
    assert!(builder.add_block("no choice", Block::one_of([(0, Block::cube(own))])).is_err());
    assert!(
        builder.add_texture(RgbaImage::new(0, 4)).is_err() && builder.add_texture(RgbaImage::new(2049, 1)).is_err()
    );
    assert!(builder.add_model(Model::new().cuboid([0.0; 3], [f32::NAN; 3])).is_err());
    assert!(builder.add_model(Model::new().mesh(Vec::new(), vec![[0, 1, 2]], Surface::default())).is_err());
    assert!(World::new(&builder.finish().unwrap()).set_block([0; 3], BlockId(1)).is_err());
}
