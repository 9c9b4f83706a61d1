//! An endless list of blocks, in which each of the first few brings something that no earlier one has.

use ashvox::image::{Rgba, RgbaImage};
use ashvox::{BiomeTint, Block, BlockId, Fluid, Model, Registry, RegistryBuilder, Result, builtin};

/// So small that the atlas soon needs more pages.
const ATLAS_SIDE: u32 = 64;

fn noise(seed: usize, [width, height]: [u32; 2], alphas: [u8; 2]) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    RgbaImage::from_fn(width, height, |_, _| {
        Rgba([random.u8(..), random.u8(..), random.u8(..), alphas[random.usize(..2)]])
    })
}

/// The id of a block of the list, which the builder gains if it lacks it.
pub fn add(builder: &mut RegistryBuilder, number: usize) -> Result<BlockId> {
    if let Some(id) = builder.id(&number.to_string()) {
        return Ok(id);
    }
    let mut texture = |size, alphas| builder.add_texture(noise(number, size, alphas));
    let block = match number % 12 {
        0 => Block::cube(texture([2, 2], [255; 2])?).biome_tint(BiomeTint::Grass),
        1 => Block::cube(texture([16, 16], [255; 2])?),
        2 | 3 => Block::cube(texture([8, 8], [90, 160])?).family("glass"),
        4 => {
            let leaf = texture([20, 12], [0, 255])?;
            Block::new(builder.add_model(Model::cross())?, [leaf])
        }
        5 | 6 => {
            let fluid = builder.load_texture("fluid", || Ok::<_, ashvox::Error>(noise(0, [4, 4], [120, 200])))?;
            let (tint, murk) = ([255, number as u8 * 5, 255], [0; 3]);
            let fluid =
                Fluid { still: fluid, flowing: fluid, tint, biome_tint: None, murk, visibility: 9.0, glows: false };
            let holder = if number % 12 == 5 { builtin::block(builder, "oak_fence")? } else { Block::invisible() };
            holder.holding(builder.add_fluid(fluid)?, 14)
        }
        7 => Block::cube(builder.add_animation([1, 2].map(|seed| (noise(seed, [8, 8], [255; 2]), 1.0)), true)?),
        8 => builtin::block(builder, "oak_stairs[waterlogged=true]")?,
        9 => builtin::block(builder, "water")?,
        10 => Block::cube(texture([32, 32], [255; 2])?).emit(9, [255, 160, 40]),
        _ => Block::one_of([
            (1, Block::cube(texture([32, 32], [0, 255])?)),
            (2, Block::cube(texture([3, 5], [255; 2])?)),
        ]),
    };
    builder.add_block(&number.to_string(), block)
}

pub fn builder() -> RegistryBuilder {
    let mut builder = RegistryBuilder::new();
    builder.set_atlas_side(ATLAS_SIDE).unwrap();
    builder
}

/// With the first so many blocks, the last of them first.
pub fn finished(mut builder: RegistryBuilder, count: usize) -> Registry {
    (0..count).rev().for_each(|number| _ = add(&mut builder, number).unwrap());
    builder.finish().unwrap()
}
