//! Finishing registries, and adding to them.

use anyhow::Result;
use ashvox::{Block, BlockId, Bounds, Camera, Frame, Model, RegistryBuilder, World, builtin};
use fastrand::Rng;

use crate::assets::texture;
use crate::row::{Row, Size, Work, time};
use crate::{drawing, files, programs};

/// 3,000 or 30,000 states of stairs, fences, slabs, plants and cubes, in the game's style.
fn states(size: Size) -> Vec<String> {
    so_many_states(size.times(3000))
}

fn so_many_states(count: usize) -> Vec<String> {
    let state = |number: usize| {
        let (kind, facing) = (number / 40, ["north", "east", "south", "west"][number % 4]);
        let material = ["oak", "stone", "brick", "spruce", "sandstone", "glass", "copper"][kind % 7];
        let shape = ["stairs", "fence", "slab", "wall", "sapling", "block"][kind % 6];
        format!("ashvox:k{kind}_{material}_{shape}[facing={facing},{facing}=true,power={}]", number % 40 / 4)
    };
    (0..count).map(state).collect()
}

fn builder_of(states: &[String]) -> Result<RegistryBuilder> {
    let mut builder = RegistryBuilder::new();
    for state in states {
        let block = builtin::block(&mut builder, state)?;
        builder.add_block(state, block)?;
    }
    Ok(builder)
}

/// Times only `finish`, of a new builder each time.
fn finishing(amount: usize, builder: impl Fn() -> Result<RegistryBuilder> + 'static) -> Result<Work> {
    Work::timing_itself(amount, move || builder().and_then(|builder| time(|| Ok(builder.finish()?))))
}

fn textures(size: Size) -> Result<Work> {
    let (count, mut random) = (size.times(1500), Rng::with_seed(1));
    let image = |_| {
        let [width, height] = random.choice([[16, 16], [16, 16], [16, 16], [32, 32], [16, 32], [8, 8]]).unwrap();
        texture(&mut random, width, height)
    };
    let images: Vec<_> = (0..count).map(image).collect();
    finishing(count, move || {
        let mut builder = RegistryBuilder::new();
        for (number, image) in images.iter().enumerate() {
            let texture = builder.add_texture(image.clone())?;
            builder.add_block(&number.to_string(), Block::cube(texture))?;
        }
        Ok(builder)
    })
}

/// One model of many small boxes, as a sculpting tool makes.
fn sculpture(size: Size) -> Result<Work> {
    let (count, cells) = (size.times(100), Bounds::new([0; 3], [15; 3]).cells());
    let corners = cells.step_by(3).take(count).map(|cell| cell.as_vec3() / 16.0);
    let model = corners.fold(Model::new(), |model, corner| model.cuboid(corner, corner + 1.0 / 16.0));
    finishing(count, move || {
        let mut builder = RegistryBuilder::new();
        let block = Block::new(builder.add_model(model.clone())?, [builder.add_colour([200; 4])]);
        builder.add_block("sculpture", block)?;
        Ok(builder)
    })
}

/// Adds stairs with a new texture and model to as many states as Minecraft 1.20.2 has, or a tenth, places them, and
/// records and submits the frame that shows them. The device's time is left out.
fn growing(size: Size) -> Result<Work> {
    let (count, mut random) = (size.pick(2_428, 24_272), Rng::with_seed(1));
    let registry = builder_of(&so_many_states(count))?.finish()?;
    let (mut world, mut target) = (World::new(&registry), drawing::target([64, 64])?);
    let camera = Camera::look_at([8.0, 12.0, -8.0], [8.0, 0.0, 8.0]);
    world.fill(Bounds::new([0; 3], [15, 0, 15]), BlockId(1))?;
    target.render(&Frame::new(&world, camera))?;
    Work::timing_itself(count, move || {
        let (image, name) = (texture(&mut random, 16, 16), random.u64(..).to_string());
        let stairs = Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0]).cuboid([0.0, 0.5, 0.0], [1.0, 1.0, 0.5]);
        let taken = time(|| {
            let block = registry.extend(|builder| {
                let block = Block::new(builder.add_model(stairs)?, [builder.add_texture(image)?]);
                builder.add_block(&name, block)
            })?;
            world.set_block([8, 1, 8], block)?;
            Ok(target.submit(&Frame::new(&world, camera))?)
        })?;
        Ok(target.wait().map(|()| taken)?)
    })
}

/// A schematic with one block of each state.
fn schem_of_states(size: Size) -> Result<files::Input> {
    let states = states(size);
    let mut world = World::new(&builder_of(&states)?.finish()?);
    for (cell, id) in Bounds::new([0; 3], [199, 0, 199]).cells().zip(1..=states.len() as u16) {
        world.set_block(cell, BlockId(id))?;
    }
    files::schem_of(&world)
}

pub fn rows() -> Vec<Row> {
    let program = |name, line| Row::new(name, "states", move |size| programs::running_on(line, schem_of_states(size)?));
    vec![
        Row::new("registry: add built-in states", "states", |size| {
            let states = states(size);
            Work::new(states.len(), move || builder_of(&states))
        }),
        Row::new("registry: finish", "states", |size| {
            let states = states(size);
            finishing(states.len(), move || builder_of(&states))
        }),
        Row::new("registry: finish, many textures", "textures", textures),
        Row::new("registry: finish, one large model", "cuboids", sculpture),
        Row::new("registry: add a block, in a frame", "states", growing),
        program("registry: ashvox render", "ashvox render -o out.png"),
    ]
}
