//! Edits, light and streaming.

use anyhow::Result;
use ashvox::glam::{DVec3, IVec3, Vec3Swizzles};
use ashvox::{Block, BlockId, Bounds, Detail, Forecast, Lighting, Limits, RegistryBuilder, Settings, World};
use fastrand::Rng;

use crate::files;
use crate::game::{Game, landscape, place};
use crate::row::{Row, Size, Work, time};

/// The render distances with 121 and 1,225 columns.
fn distance(size: Size) -> u32 {
    size.pick(5, 17)
}

fn columns(distance: u32) -> u32 {
    (2 * distance + 1).pow(2)
}

/// The wall time of a frame, short of the device's, in which `count` cubes of a block appear on the ground.
fn editing(amount: u32, distance: u32, name: &str, count: usize, side: i32) -> Result<Work> {
    let (mut game, mut random) = (Game::new(Lighting::Smooth, distance, Detail::Full)?, Rng::with_seed(1));
    let block = game.block(name)?;
    Work::timing_itself(amount, move || {
        let corners = (0..count).map(|_| game.surface(&mut random, 64)).collect::<Result<Vec<_>>>()?;
        let [wall, _] = game.frame(|world| corners.iter().try_for_each(|&at| place(world, at, side, block)))?;
        game.settle().map(|()| wall)
    })
}

fn setting_blocks(size: Size) -> Result<Work> {
    let (mut world, mut random, count) = (files::land(6)?, Rng::with_seed(1), size.times(20_000));
    let kinds = world.registry().blocks().len() as u16;
    Work::new(count, move || {
        let mut set = |_| world.set_block([(); 3].map(|()| random.i32(0..96)), BlockId(random.u16(..kinds)));
        Ok((0..count).try_for_each(&mut set)?)
    })
}

fn casting_rays(size: Size) -> Result<Work> {
    let (world, mut random, count) = (files::land(6)?, Rng::with_seed(1), size.times(1000));
    Work::new(count, move || {
        let mut direction = || DVec3::new(random.f64() - 0.5, -1.0, random.f64() - 0.5);
        Ok((0..count)
            .filter_map(|_| world.cast_ray(DVec3::new(48.0, 100.0, 48.0), direction(), 200.0, |_| true))
            .count())
    })
}

/// Extracting and lighting every chunk, which a forecast does without a device.
fn lighting(amount: u64, world: World) -> Result<Work> {
    Work::new(amount, move || {
        Ok(Forecast::new(&world, DVec3::ZERO, &Settings::default(), Limits::GUARANTEED, u64::MAX))
    })
}

/// A hall of 64 by 64 blocks with lamps all over its floor, of so many colours.
fn hall(lamps: usize, colours: usize) -> Result<World> {
    let (mut builder, mut random) = (RegistryBuilder::new(), Rng::with_seed(1));
    let white = Block::cube(builder.add_colour([255; 4]));
    let wall = builder.add_block("wall", white.clone())?;
    let lamp =
        |number: usize| builder.add_block(&number.to_string(), white.clone().emit(14, [(); 3].map(|()| random.u8(..))));
    let kinds = (0..colours).map(lamp).collect::<Result<Vec<_>, _>>()?;
    let mut world = World::new(&builder.finish()?);
    world.fill(Bounds::new([0; 3], [63, 31, 63]), wall)?;
    world.fill(Bounds::new([1; 3], [62, 30, 62]), BlockId::AIR)?;
    for &kind in kinds.iter().cycle().take(lamps) {
        world.set_block(IVec3::new(random.i32(1..63), random.i32(1..63), 1).xzy(), kind)?;
    }
    Ok(world)
}

fn generating(size: Size) -> Result<Work> {
    Work::timing_itself(columns(distance(size)), move || {
        let (registry, terrain) = landscape()?;
        let mut world = World::streamed(&registry, terrain);
        time(|| Ok(world.stream_around(DVec3::ZERO, distance(size)).map(|()| world.wait_until_ready())?))
    })
}

/// From a step into the next chunk until all that came into range is on the device.
fn stepping(size: Size) -> Result<Work> {
    let mut game = Game::new(Lighting::Smooth, distance(size), Detail::Full)?;
    Work::new(columns(distance(size)), move || {
        game.eye.x += 16.0;
        game.settle()
    })
}

pub fn rows() -> Vec<Row> {
    let many =
        |name, block| Row::new(name, "blocks", move |size| editing(size.times(10) as u32, 5, block, size.times(10), 1));
    vec![
        Row::new("edits: set_block alone", "blocks", setting_blocks),
        Row::new("edits: cast_ray", "rays", casting_rays),
        Row::new("edits: one block in a frame", "columns", |size| {
            editing(columns(distance(size)), distance(size), "ashvox:bricks", 1, 1)
        }),
        many("edits: blocks in a frame", "ashvox:bricks"),
        Row::new("edits: a fill in a frame", "blocks", |size| {
            let side = size.pick(30_u32, 65);
            editing(side.pow(3), 5, "ashvox:stone", 1, side as i32)
        }),
        many("light: torches in a frame", "ashvox:torch"),
        Row::new("light: a landscape", "blocks", |size| {
            files::usual_land(size).and_then(|world| lighting(files::blocks_in(&world), world))
        }),
        Row::new("light: lamps in a hall", "lamps", |size| lighting(size.times(100) as u64, hall(size.times(100), 4)?)),
        Row::new("light: colours in a hall", "colours", |size| {
            lighting(size.times(25) as u64, hall(1000, size.times(25))?)
        }),
        Row::new("streaming: generate the range", "columns", generating),
        Row::new("streaming: step a chunk", "columns", stepping),
    ]
}
