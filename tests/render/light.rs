//! Smooth light: its look, and that edits leave it as a fresh world has it.

use ashvox::glam::IVec3;
use ashvox::image::{RgbaImage, imageops};
use ashvox::{
    Biome, BiomeId, BiomeTint, Block, BlockId, Bounds, Camera, Chunk, Edges, Lighting, Model, Projection,
    RegistryBuilder, World,
};

use crate::support::{Studio, differing, is_near, point};

const WHITE: BlockId = BlockId(1);
const RED_LAMP: BlockId = BlockId(2);
const BLUE_LAMP: BlockId = BlockId(3);
const SLAB: BlockId = BlockId(4);
const PLANT: BlockId = BlockId(5);

fn empty_world() -> World {
    let mut builder = RegistryBuilder::new();
    let white = builder.add_colour([255; 4]);
    let slab = builder.add_model(Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0])).unwrap();
    let cross = builder.add_model(Model::cross()).unwrap();
    let cube = || Block::cube(white);
    let blocks = [
        cube(),
        cube().emit(15, [255, 0, 0]),
        cube().emit(11, [0, 0, 255]),
        Block::new(slab, [white]),
        Block::new(cross, [white]),
    ];
    for (name, block) in blocks.into_iter().enumerate() {
        builder.add_block(&name.to_string(), block).unwrap();
    }
    World::new(&builder.finish().unwrap())
}

fn studio(size: [u32; 2]) -> Studio {
    let mut studio = Studio::new(size);
    (studio.settings.lighting, studio.settings.time_of_day, studio.settings.min_light) = (Lighting::Smooth, 12.0, 0.0);
    studio
}

/// A closed room whose floor is at y = 0, from -15 to 15 on x and z.
fn room() -> World {
    let mut world = empty_world();
    world.fill(Bounds::new([-16, -1, -16], [16, 5, 16]), WHITE).unwrap();
    world.fill(Bounds::new([-15, 0, -15], [15, 4, 15]), BlockId::AIR).unwrap();
    world
}

/// The room's floor from above, at eight pixels a block.
fn floor_plan(studio: &mut Studio, world: &World) -> RgbaImage {
    studio.shoot(
        world,
        Camera::look_at([0.5, 3.5, 0.5], [0.5, 0.0, 0.5]).with_projection(Projection::Orthographic { height: 31.0 }),
    )
}

fn at(plan: &RgbaImage, x: i32, z: i32) -> [u8; 4] {
    plan[((8 * (x + 15) + 4) as u32, (8 * (z + 15) + 4) as u32)].0
}

#[test]
fn one_skylight_lights_a_floor_alike_in_all_four_directions() {
    let (mut world, mut studio) = (room(), studio([248, 248]));
    assert!(floor_plan(&mut studio, &world).pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]), "a closed room is dark");
    world.set_block([0, 5, 0], BlockId::AIR).unwrap();
    let plan = floor_plan(&mut studio, &world);
    assert_eq!(differing(&plan, &imageops::rotate90(&plan), 1), 0);
    assert_eq!(differing(&plan, &imageops::flip_horizontal(&plan), 1), 0);
    assert!((0..13).all(|x| at(&plan, x, 0)[1] > at(&plan, x + 1, 0)[1]) && at(&plan, 0, 0)[1] > 220);
    let lit_instances = studio.target.renderer().statistics().instances;
    studio.settings.lighting = Lighting::Flat;
    floor_plan(&mut studio, &world);
    assert_eq!(studio.target.renderer().statistics().instances, lit_instances, "light breaks no merged face");
}

#[test]
fn lamps_give_their_own_colours_which_mix_and_do_not_pass_walls() {
    let (mut world, mut studio) = (room(), studio([248, 248]));
    world.set_block([-4, 0, 0], RED_LAMP).unwrap();
    world.set_block([4, 0, 0], BLUE_LAMP).unwrap();
    world.fill(Bounds::new([-15, 0, 3], [15, 4, 3]), WHITE).unwrap();
    let plan = floor_plan(&mut studio, &world);
    let lit = |x, z| at(&plan, x, z).map(|channel| channel > 40)[..3].to_vec();
    assert_eq!([lit(-9, 0), lit(0, 0), lit(11, 0)], [[true, false, false], [true, false, true], [false, false, true]]);
    assert_eq!((at(&plan, -4, 0), at(&plan, -4, 4)), ([255; 4], [0, 0, 0, 255]));
}

#[test]
fn corners_are_darker_and_the_night_changes_no_instance() {
    let (mut world, mut studio) = (empty_world(), studio([248, 248]));
    world.fill(Bounds::new([-16, -1, -16], [16, -1, 16]), WHITE).unwrap();
    world.set_block([0, 0, 0], WHITE).unwrap();
    let day = floor_plan(&mut studio, &world);
    assert!(is_near(at(&day, 5, 5), [255; 4], 1) && at(&day, 1, 0)[0] < at(&day, 1, 1)[0] && at(&day, 1, 1)[0] < 250);
    studio.settings.time_of_day = 0.0;
    assert!(at(&floor_plan(&mut studio, &world), 5, 5)[0] < 70);
    assert_eq!(studio.target.renderer().statistics().uploaded_instances, 0);
}

#[test]
fn light_after_random_edits_equals_light_computed_afresh() {
    let (mut world, mut random) = (empty_world(), fastrand::Rng::with_seed(3));
    world.fill(Bounds::new([-40, -50, -40], [40, -48, 40]), WHITE).unwrap();
    let (mut edited, mut fresh) = (studio([200, 200]), studio([200, 200]));
    for round in 0..120 {
        for _ in 0..random.usize(1..3) {
            let corner = point(&mut random, -34.0, 34.0)
                .as_ivec3()
                .with_y(random.choice([-47, -47, -46, -40, -33, -32, -20, 30]).unwrap());
            match random.u8(..8) {
                0 | 1 => {
                    world.fill(Bounds::new(corner, corner + IVec3::new(random.i32(0..40), 0, random.i32(0..40))), WHITE)
                }
                2 => world.fill(
                    Bounds::new(corner, corner + IVec3::new(random.i32(0..9), 70, random.i32(0..9))),
                    BlockId::AIR,
                ),
                3 => world.fill(Bounds::new(corner, corner + IVec3::new(0, 7, random.i32(0..30))), WHITE),
                _ => world.set_block(corner, random.choice([RED_LAMP, BLUE_LAMP, SLAB, PLANT, BlockId::AIR]).unwrap()),
            }
            .unwrap();
        }
        let height = [-43.5, -25.5][round % 2];
        let camera = Camera::look_at([0.0, height, 0.0], [0.0, -60.0, 0.0])
            .with_projection(Projection::Orthographic { height: 84.0 });
        let mut copy = World::new(world.registry());
        world.chunks().for_each(|(at, chunk)| copy.set_chunk(at, chunk.clone()).unwrap());
        assert_eq!(differing(&edited.shoot(&world, camera), &fresh.shoot(&copy, camera), 0), 0, "round {round}");
    }
}

#[test]
fn biome_tints_replace_a_blocks_own_and_blend_across_chunks() {
    let mut builder = RegistryBuilder::new();
    let white = builder.add_colour([255; 4]);
    let grass = builder.add_block("grass", Block::cube(white).tint([0, 255, 0]).biome_tint(BiomeTint::Grass)).unwrap();
    let mut biome = |grass| builder.add_biome(Biome { grass, foliage: [0; 3], water: [0; 3] }).unwrap();
    let (red, blue) = (biome([255, 0, 0]), biome([0, 0, 255]));
    let mut world = World::new(&builder.finish().unwrap());
    for (x, z, biome) in [(-1, 0, red), (0, 0, blue), (-1, -1, BiomeId::NONE)] {
        world.set_chunk(IVec3::new(x, -1, z), Chunk::filled(grass).with_biomes([biome; 64])).unwrap();
    }
    world.set_block([-9, -9, 9], BlockId::AIR).unwrap();
    for lighting in [Lighting::Flat, Lighting::Smooth] {
        let mut studio = studio([248, 248]);
        studio.settings.lighting = lighting;
        let plan = floor_plan(&mut studio, &world);
        assert_eq!(
            [at(&plan, -12, 8), at(&plan, 12, 8), at(&plan, -12, -12)],
            [[255, 0, 0, 255], [0, 0, 255, 255], [0, 255, 0, 255]]
        );
        assert!(
            (-4..3).all(|x| at(&plan, x, 8)[0] > at(&plan, x + 1, 8)[0] && at(&plan, x, 8)[2] < at(&plan, x + 1, 8)[2])
        );
    }
}

#[test]
fn fast_edges_show_the_same_light_as_exact_ones() {
    let (mut world, mut random) = (room(), fastrand::Rng::with_seed(3));
    for step in 0..120 {
        let cell = point(&mut random, -15.0, 15.0).as_ivec3().with_y(random.i32(0..2));
        world.set_block(cell, [WHITE, SLAB, WHITE, RED_LAMP, SLAB, BLUE_LAMP][step % 6]).unwrap();
    }
    let mut studio = studio([320, 200]);
    for eye in [[12.3, 4.1, 13.7], [-3.2, 2.6, 0.4]] {
        let [exact, fast] = [Edges::Exact, Edges::Fast].map(|edges| {
            studio.settings.edges = edges;
            studio.shoot(&world, Camera::look_at(eye, [1.0, 0.0, -4.0]))
        });
        assert!(differing(&exact, &fast, 3) <= 320 * 200 * 3 / 1000, "from {eye:?}");
    }
}

#[test]
fn even_light_takes_far_less_room_than_light_that_varies() {
    let bytes_with_lamps = |lamp| {
        let (mut world, mut studio) = (empty_world(), studio([8, 8]));
        world.fill(Bounds::new([-200, -1, -200], [200, -1, 200]), WHITE).unwrap();
        Bounds::new([-12, 0, -12], [12, 0, 12]).cells().for_each(|at| world.set_block(16 * at, lamp).unwrap());
        studio.shoot(&world, Camera::look_at([0.0, 30.0, 0.0], [9.0, 0.0, 9.0]));
        studio.target.renderer().statistics().page_bytes
    };
    let [even, varied] = [BlockId::AIR, RED_LAMP].map(bytes_with_lamps);
    assert!(3 * even < varied, "{even} and {varied} bytes");
}
