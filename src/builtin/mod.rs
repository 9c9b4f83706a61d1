//! The project's own blocks, and stand-ins for Minecraft's that need none of the game's assets.
#![allow(dead_code)]

mod colour;
mod rules;
mod state;

use image::{Rgba, RgbaImage};

use self::state::State;
use crate::error::{Error, Result};
use crate::registry::{Block, RegistryBuilder, TextureId};

/// The look of a block state such as `minecraft:oak_stairs[facing=north,half=top]`, in any namespace or none.
pub fn block(builder: &mut RegistryBuilder, state: &str) -> Result<Block> {
    let name = State::parse(state).name;
    if matches!(name, "air" | "cave_air" | "void_air" | "barrier" | "light" | "moving_piston" | "structure_void") {
        return Ok(Block::invisible());
    }
    Ok(Block::cube(builder.load_texture(&format!("builtin/{name}"), || Ok::<_, Error>(icon(state)))?))
}

/// Whether a state is of one of the project's own `ashvox:` blocks.
pub fn is_own(state: &str) -> bool {
    State::parse(state).namespace == "ashvox"
}

/// The states of the project's own blocks.
pub fn names() -> impl Iterator<Item = &'static str> {
    ["ashvox:grass_block", "ashvox:dirt", "ashvox:stone"].into_iter()
}

/// A small picture of a block, for a hotbar.
pub fn icon(state: &str) -> RgbaImage {
    let [r, g, b] = colour::channels(colour::of_unknown(State::parse(state).name));
    RgbaImage::from_pixel(48, 48, Rgba([r, g, b, 255]))
}

/// The look of a block whose model in a resource pack has no elements.
pub(crate) fn shape_for_empty_model(
    builder: &mut RegistryBuilder,
    state: &str,
    particle: Option<TextureId>,
) -> Result<Block> {
    particle.map_or_else(|| block(builder, state), |texture| Ok(Block::cube(texture)))
}

/// The colour for the faces of a pack's model that have a tint index.
pub(crate) fn tint(state: &str) -> [u8; 3] {
    colour::channels(colour::tint(State::parse(state)))
}

/// The [family](Block::family) within which a block's see-through faces are left out.
pub(crate) fn family(state: &str) -> Option<String> {
    static FAMILIES: rules::Rules<Option<&str>> = rules::Rules::new(&[
        ("water bubble_column", Some("water")),
        ("lava glass pane bars ice grate slime_block honey_block", None),
    ]);
    let name = State::parse(state).name;
    FAMILIES.by_ending(name).map(|shared| shared.unwrap_or(name).to_owned())
}
