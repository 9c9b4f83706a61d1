//! Fluids, and textures that move.

use ashvox::image::{Rgba, RgbaImage};
use ashvox::{Block, BlockId, Bounds, Camera, Fluid, Fog, Model, Projection, RegistryBuilder, World};

use crate::support::{MAGENTA, Studio, count, is_near, plain_fluid};

const BLUE: [u8; 4] = [0, 0, 255, 255];
const MURK: [u8; 3] = [0, 90, 90];
const SOURCE: BlockId = BlockId(1);
const LOW: BlockId = BlockId(2);
const WET_POST: BlockId = BlockId(3);

/// An opaque fluid, whose outline is easy to measure.
fn empty_world() -> World {
    let mut builder = RegistryBuilder::new();
    let (blue, white) = (builder.add_colour(BLUE), builder.add_colour([255; 4]));
    let fluid = Fluid {
        still: blue,
        flowing: blue,
        tint: [255; 3],
        biome_tint: None,
        murk: MURK,
        visibility: 8.0,
        glows: true,
    };
    let fluid = builder.add_fluid(fluid).unwrap();
    let post = builder.add_model(Model::new().cuboid([0.25, 0.0, 0.25], [0.75, 1.0, 0.75])).unwrap();
    for (name, block, height) in
        [("source", Block::invisible(), 14), ("low", Block::invisible(), 4), ("post", Block::new(post, [white]), 14)]
    {
        builder.add_block(name, block.holding(fluid, height)).unwrap();
    }
    World::new(&builder.finish().unwrap())
}

#[test]
fn a_surface_is_level_at_its_height_and_slopes_to_meet_its_neighbours() {
    let (mut world, mut studio) = (empty_world(), Studio::new([256, 128]));
    // Across a chunk border: a fall, a source, and two low cells.
    for (cell, block) in [
        ([-3, 0, 0], SOURCE),
        ([-3, 1, 0], SOURCE),
        ([-2, 0, 0], SOURCE),
        ([-1, 0, 0], SOURCE),
        ([0, 0, 0], LOW),
        ([1, 0, 0], LOW),
    ] {
        world.set_block(cell, block).unwrap();
    }
    let picture = studio.shoot(
        &world,
        Camera::look_at([0.0, 2.0, 9.0], [0.0, 2.0, 0.0]).with_projection(Projection::Orthographic { height: 4.0 }),
    );
    // In 32nds of a block, over the middle of each cell.
    let heights =
        [-3, -2, -1, 0, 1, 2].map(|x: i32| (0..128).filter(|&y| picture[((144 + 32 * x) as u32, y)].0 == BLUE).count());
    assert_eq!(heights, [60, 30, 28, 18, 8, 0]);
}

#[test]
fn a_lake_merges_around_what_stands_in_it_and_shows_from_below() {
    let (mut world, mut studio) = (empty_world(), Studio::new([64, 64]));
    world.fill(Bounds::new([0; 3], [15, 3, 15]), SOURCE).unwrap();
    world.set_block([8, 3, 8], WET_POST).unwrap();
    let above =
        Camera::look_at([8.0, 9.0, 8.0], [8.0, 0.0, 8.0]).with_projection(Projection::Orthographic { height: 16.0 });
    let picture = studio.shoot(&world, above);
    assert_eq!((count(&picture, [255; 4]), count(&picture, BLUE)), (4, 64 * 64 - 4));
    // The top, its underside, the bottom, each side's full part and 16 sloping cells, and the post.
    assert_eq!(studio.target.renderer().statistics().instances, 3 + 4 * 17 + 6);

    let upwards = Camera::look_at([4.0, 3.0, 4.0], [4.0, 9.0, 4.1]);
    assert_eq!(count(&studio.shoot(&world, upwards), BLUE), 64 * 64);
    studio.settings.fog = Fog::Auto;
    let sideways = studio.shoot(&world, Camera::look_at([1.0, 1.5, 1.0], [15.0, 1.5, 2.0]));
    assert_eq!(count(&sideways, MAGENTA), 0);
    assert!(is_near(sideways[(32, 32)].0, [MURK[0], MURK[1], MURK[2], 255], 1));
}

#[test]
fn animations_step_or_blend_with_time_and_upload_no_instance() {
    let frames = || {
        [([255, 0, 0, 255], 1.0), ([0, 255, 0, 255], 2.0)]
            .map(|(colour, seconds)| (RgbaImage::from_pixel(16, 16, Rgba(colour)), seconds))
    };
    let mut builder = RegistryBuilder::new();
    for (name, interpolate) in [("steps", false), ("blends", true)] {
        let texture = builder.add_animation(frames(), interpolate).unwrap();
        builder.add_block(name, Block::cube(texture)).unwrap();
    }
    // At four pixels a block, so that a coarse mip level shows.
    let (mut world, mut studio) = (World::new(&builder.finish().unwrap()), Studio::new([8, 4]));
    (0..2).for_each(|x| world.set_block([x, 0, 0], BlockId(x as u16 + 1)).unwrap());
    let camera =
        Camera::look_at([1.0, 0.5, 5.0], [1.0, 0.5, 0.0]).with_projection(Projection::Orthographic { height: 1.0 });
    let (red, green, half) = ([255, 0, 0, 255], [0, 255, 0, 255], [188, 188, 0, 255]);
    for (time, expected) in [
        (0.0, [red, red]),
        (0.5, [red, half]),
        (1.0, [green, green]),
        (2.0, [green, half]),
        (300.0, [red, red]),
        (-1.0, [green, half]),
    ] {
        studio.settings.time = time;
        let picture = studio.shoot(&world, camera);
        assert_eq!([picture[(1, 1)].0, picture[(6, 1)].0], expected, "at {time}");
        assert_eq!(studio.target.renderer().statistics().uploaded_instances == 0, time != 0.0);
    }
}

#[test]
fn a_fluid_is_filed_under_its_own_block_or_else_under_air() {
    for has_own_block in [true, false] {
        let mut builder = RegistryBuilder::new();
        let blue = builder.add_colour(BLUE);
        let fluid = builder.add_fluid(plain_fluid(blue)).unwrap();
        let pebble = builder.add_model(Model::new().cuboid([0.4; 3], [0.6; 3])).unwrap();
        let wet = builder.add_block("wet", Block::new(pebble, [blue]).holding(fluid, 14)).unwrap();
        let mut expected = BlockId::AIR;
        for height in [4, 14].into_iter().filter(|_| has_own_block) {
            expected = builder.add_block(&height.to_string(), Block::invisible().holding(fluid, height)).unwrap();
        }
        let (mut world, mut studio) = (World::new(&builder.finish().unwrap()), Studio::new([32, 32]));
        world.set_block([0; 3], wet).unwrap();
        studio.settings.culling = false;
        studio.shoot(&world, Camera::look_at([3.0; 3], [0.0; 3]));
        let ranges = studio.target.renderer().type_ranges();
        let of = |block| ranges.iter().filter(|range| range.block == block).map(|range| range.count).sum::<u32>();
        // The fluid's top is seen from below too.
        assert_eq!([of(wet), of(expected)], [6, 7]);
    }
}
