//! Colours that depend on a block's name and state.

use super::rules::Rules;
use crate::game::{self, Tint};
use crate::registry::BiomeTint::{self, DryFoliage, Foliage, Grass, Water};
use crate::registry::BlockState;

/// An sRGB colour, written `0xRRGGBB`.
pub type Rgb = u32;

pub const WHITE: Rgb = 0xffffff;

pub fn channels(colour: Rgb) -> [u8; 3] {
    let [_, channels @ ..] = colour.to_be_bytes();
    channels
}

/// The colour that is `part` out of `whole` of the way from one colour to another.
pub fn blend(from: Rgb, to: Rgb, part: u8, whole: u8) -> Rgb {
    let (part, whole) = (u32::from(part.min(whole)), u32::from(whole));
    let channel = |shift: u32| (((from >> shift & 255) * (whole - part) + (to >> shift & 255) * part) / whole) << shift;
    channel(16) | channel(8) | channel(0)
}

/// A muted colour that depends on the name alone, the same in every release.
pub fn of_unknown(name: &str) -> Rgb {
    let hash = name.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    0x505050 + (hash >> 8 & 0x7f7f7f)
}

/// For blocks that are not the game's. A mod's most likely takes the tint of the game's that it is named after.
static NAMESAKES: Rules<&str> = Rules::new(&[
    ("grass grass_block fern sugar_cane pink_petals wildflowers bush", "grass_block"),
    ("leaves vine", "oak_leaves"),
    ("water water_cauldron bubble_column", "water"),
    ("cherry_leaves azalea_leaves poplar_leaves", "cherry_leaves"),
    ("dead_bush rose_bush berry_bush azalea_bush dry_grass", "dead_bush"),
]);

fn tint_source(state: BlockState) -> Option<Tint> {
    let same_name = || game::tint(BlockState::parse(state.name));
    game::tint(state).or_else(same_name).or_else(|| game::tint(BlockState::parse(NAMESAKES.by_ending(state.name)?)))
}

/// What the game multiplies a block's grey textures by, in a temperate biome.
pub fn tint(state: BlockState) -> Rgb {
    match tint_source(state).unwrap_or(Tint::Fixed(WHITE)) {
        Tint::Biome(Grass) => 0x8cbf55,
        Tint::Biome(Foliage) => 0x6fae38,
        Tint::Biome(Water) => 0x4079e0,
        Tint::Biome(DryFoliage) => 0xa3774a,
        Tint::Fixed(colour) => colour,
    }
}

pub fn biome_tint(state: BlockState) -> Option<BiomeTint> {
    if let Tint::Biome(kind) = tint_source(state)? { Some(kind) } else { None }
}
