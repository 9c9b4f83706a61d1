//! The ids of the built-in blocks that the landscape is made of.

use anyhow::{Context, Result};
use ashvox::{BlockId, Registry};

/// Declares a field for each block, named as the block is unless a state is given.
macro_rules! blocks {
    ($($field:ident $(= $state:literal)?),* $(,)?) => {
        pub struct Palette {
            $(pub $field: BlockId,)*
        }

        impl Palette {
            pub fn find(registry: &Registry) -> Result<Self> {
                let find = |state: &str| {
                    let name = format!("ashvox:{state}");
                    registry.id(&name).with_context(|| format!("the terrain needs the block {name}"))
                };
                Ok(Self { $($field: find([$($state,)? stringify!($field)][0])?,)* })
            }
        }
    };
}

blocks! {
    grass_block, snowy_grass = "grass_block[snowy=true]", dirt, sand, gravel, clay, snow_block,
    stone, tuff, deepslate, bedrock, sandstone, red_sandstone, terracotta,
    coal_ore, iron_ore, gold_ore, deepslate_diamond_ore, crystal,
    water, ice,
    oak_log, birch_log, spruce_log, oak_leaves, birch_leaves, spruce_leaves, maple_leaves, cherry_leaves,
    short_grass, fern, poppy, dandelion, daisy, lupin, red_mushroom, dead_bush, reeds, lily_pad, cactus,
    cobblestone, mossy_cobblestone, stone_bricks, stone_brick_slab, bricks, oak_planks, birch_planks, glass,
    spruce_planks, spruce_slab, lamp, torch, oak_fence,
    fence_along_x = "oak_fence[east=true,west=true]", fence_along_z = "oak_fence[north=true,south=true]",
    stairs_east = "spruce_stairs[facing=east]", stairs_west = "spruce_stairs[facing=west]",
    stairs_north = "spruce_stairs[facing=north]",
}
