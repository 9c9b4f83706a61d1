//! The project's own blocks, and stand-ins for Minecraft's that need none of the game's assets.
//!
//! One set of rules serves both. The words of a name choose a painted material, its last words choose a shape, and
//! the properties bend that shape, so `ashvox:birch_stairs[half=top]` and a mod's `marble_slab` work as well.
//!
//! ```
//! # use ashvox::{RegistryBuilder, builtin};
//! let mut blocks = RegistryBuilder::new();
//! for name in builtin::names() {
//!     let block = builtin::block(&mut blocks, name)?;
//!     blocks.add_block(name, block)?;
//! }
//! assert!(blocks.finish()?.id("ashvox:oak_log").is_some());
//! # Ok::<(), ashvox::Error>(())
//! ```

#[cfg(feature = "import")]
mod bulk;
mod colour;
#[cfg(feature = "import")]
mod greenery;
mod icon;
mod materials;
mod paint;
mod rules;
mod shape;
mod state;
#[cfg(test)]
mod tests;
mod traits;

#[cfg(feature = "import")]
pub(crate) use self::{
    bulk::bulk,
    colour::{Rgb, blend, channels},
    greenery::shape_in_biomes,
    state::{FACE_NAMES, face_named},
    traits::Liquid,
};
#[cfg(feature = "import")]
pub(crate) use shape::is_invisible;
pub(crate) use traits::animate;

use image::RgbaImage;

use self::paint::Paint;
use self::rules::Rules;
use self::shape::Piece;
use crate::error::{Error, Result};
use crate::geom::Face;
use crate::registry::{BiomeTint, Block, BlockState, RegistryBuilder, TextureId};

const NAMES: &str = "
    ashvox:grass_block ashvox:dirt ashvox:stone ashvox:cobblestone ashvox:mossy_cobblestone ashvox:stone_bricks
    ashvox:bricks ashvox:oak_planks ashvox:birch_planks ashvox:spruce_planks ashvox:glass ashvox:lamp ashvox:torch
    ashvox:oak_log ashvox:birch_log ashvox:spruce_log ashvox:oak_leaves ashvox:birch_leaves ashvox:spruce_leaves
    ashvox:maple_leaves ashvox:cherry_leaves ashvox:sand ashvox:sandstone ashvox:red_sandstone ashvox:terracotta
    ashvox:gravel ashvox:clay ashvox:snow_block ashvox:ice ashvox:tuff ashvox:deepslate ashvox:bedrock ashvox:coal_ore
    ashvox:iron_ore ashvox:gold_ore ashvox:deepslate_diamond_ore ashvox:crystal ashvox:water ashvox:short_grass
    ashvox:fern ashvox:poppy ashvox:dandelion ashvox:daisy ashvox:lupin ashvox:red_mushroom ashvox:dead_bush
    ashvox:reeds ashvox:lily_pad ashvox:cactus ashvox:oak_fence ashvox:stone_brick_slab ashvox:spruce_slab
    ashvox:spruce_stairs[facing=north] ashvox:spruce_stairs[facing=east] ashvox:spruce_stairs[facing=south]
    ashvox:spruce_stairs[facing=west] ashvox:oak_fence[east=true,west=true] ashvox:oak_fence[north=true,south=true]
    ashvox:grass_block[snowy=true]
";

/// The states of the project's own blocks that make a landscape and a hut, those to build with first.
pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split_whitespace()
}

/// Whether a state is of one of the project's own `ashvox:` blocks.
pub fn is_own(state: &str) -> bool {
    BlockState::parse(state).namespace == "ashvox"
}

/// The look of a block state such as `minecraft:oak_stairs[facing=north,half=top]`, in any namespace or none.
///
/// A name that no rule knows gets a plain colour that depends on the name alone. Properties that are missing or
/// malformed take a default. The builder keeps one copy of each texture and model.
///
/// # Errors
/// Only if the builder's [atlas side](RegistryBuilder::set_atlas_side) is below 16.
pub fn block(builder: &mut RegistryBuilder, state: &str) -> Result<Block> {
    let shape = assemble(builder, state, None)?;
    animate(builder, state, shape, |_, _| Ok(None))
}

/// The built-in shape alone, for [`animate`] to finish.
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub(crate) fn shape(builder: &mut RegistryBuilder, state: &str) -> Result<Block> {
    assemble(builder, state, None)
}

/// A 48 by 48 picture of a block for a hotbar: isometric, or flat for a plant.
pub fn icon(state: &str) -> RgbaImage {
    icon::draw(&shape::pieces(BlockState::parse(state)))
}

/// The look of a block whose model in a resource pack has no elements, because the game draws it with code.
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub(crate) fn shape_for_empty_model(
    builder: &mut RegistryBuilder,
    state: &str,
    particle: Option<TextureId>,
) -> Result<Block> {
    /// Whether the particle texture is the block's own. A bed's, for one, is planks.
    static DRAWN_BY_CODE: Rules<bool> = Rules::new(&[
        ("sign shulker_box decorated_pot golem_statue", true),
        ("chest bed banner head skull conduit end_portal end_gateway", false),
    ]);
    let parsed = BlockState::parse(state);
    let is_foreign = !matches!(parsed.namespace, "" | "minecraft");
    match (DRAWN_BY_CODE.by_ending(parsed.name), particle) {
        (Some(true), Some(_)) => Ok(assemble(builder, state, particle)?.tint(tint(state))),
        (Some(_), _) => shape(builder, state),
        (None, Some(_)) if is_foreign => assemble(builder, state, particle),
        (None, _) => Ok(Block::invisible()),
    }
}

/// A state's built-in shape, all in one texture of a pack's.
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub(crate) fn textured(builder: &mut RegistryBuilder, state: &str, texture: TextureId) -> Result<Block> {
    assemble(builder, state, Some(texture))
}

/// A stand-in for one of the game's textures, such as `oak_planks` or `oak_log_top`.
pub(crate) fn texture(name: &str) -> RgbaImage {
    static ENDS: Rules<Face> = Rules::new(&[("top end", Face::Up), ("bottom", Face::Down)]);
    materials::paint_or_plain(BlockState::parse(name)).on(ENDS.by_ending(name).unwrap_or(Face::North)).image()
}

/// The colour for the faces of a pack's model that have a tint index.
pub(crate) fn tint(state: &str) -> [u8; 3] {
    colour::channels(colour::tint(BlockState::parse(state)))
}

/// The biome colour that replaces a state's [`tint`].
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub(crate) fn biome_tint(state: &str) -> Option<BiomeTint> {
    colour::biome_tint(BlockState::parse(state))
}

/// The [family](Block::family) within which a block's see-through faces are left out.
pub(crate) fn family(state: &str) -> Option<String> {
    /// Each such name is a family of its own.
    static FAMILIES: Rules<()> = Rules::new(&[("glass pane bars ice grate slime_block honey_block nether_portal", ())]);
    let name = BlockState::parse(state).name;
    FAMILIES.by_ending(name).map(|()| name.to_owned())
}

/// Registers a state's pieces, with their own paint unless a texture is given.
fn assemble(builder: &mut RegistryBuilder, state: &str, texture: Option<TextureId>) -> Result<Block> {
    let pieces = shape::pieces(BlockState::parse(state));
    let mut block = Block::invisible();
    for piece in &pieces {
        let path = format!("builtin/{:?}/{:?}", piece.solid, piece.pose);
        let model = builder.load_model(&path, || Ok::<_, Error>(piece.model()))?;
        block = block.with(match texture {
            Some(texture) => Block::new(model, [texture]),
            None => Block::new(model, textures(builder, piece)?),
        });
    }
    Ok(family(state).into_iter().fold(block, Block::family))
}

/// A piece's textures, in the order of [`Face::index`].
fn textures(builder: &mut RegistryBuilder, piece: &Piece) -> Result<[TextureId; 6]> {
    let mut load = |paint: Paint| builder.load_texture(&format!("builtin/{paint:?}"), || Ok::<_, Error>(paint.image()));
    let mut textures = [load(piece.paint)?; 6];
    for end in [Face::Down, Face::Up].into_iter().filter(|&end| piece.paint.on(end) != piece.paint) {
        textures[end.index()] = load(piece.paint.on(end))?;
    }
    Ok(textures)
}
