//! Colours that depend on a block's name and state.

use super::rules::Rules;
use crate::registry::BiomeTint::{self, Foliage, Grass, Water};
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

/// Where the colour of a block's grey textures comes from.
#[derive(Clone, Copy)]
enum Tint {
    Biome(BiomeTint),
    Fixed(Rgb),
    ByState(fn(BlockState) -> Rgb),
}

static TINTS: Rules<Tint> = Rules::new(&[
    ("grass grass_block fern sugar_cane pink_petals wildflowers bush", Tint::Biome(Grass)),
    ("leaves vine", Tint::Biome(Foliage)),
    ("water water_cauldron bubble_column", Tint::Biome(Water)),
    ("cherry_leaves azalea_leaves pale_oak_leaves", Tint::Fixed(WHITE)),
    ("dead_bush rose_bush berry_bush firefly_bush azalea_bush dry_grass", Tint::Fixed(WHITE)),
    ("spruce_leaves", Tint::Fixed(0x5e9464)),
    ("birch_leaves", Tint::Fixed(0x85a852)),
    ("leaf_litter", Tint::Fixed(0xa3774a)),
    ("lily_pad", Tint::Fixed(0x2c8438)),
    ("redstone_wire", Tint::ByState(|state| blend(0x540404, 0xff3008, state.number("power").unwrap_or(0), 15))),
    ("melon_stem pumpkin_stem", Tint::ByState(|state| blend(0x20e820, 0xdcc420, state.number("age").unwrap_or(7), 7))),
]);

/// What the game multiplies a block's grey textures by, in a temperate biome.
pub fn tint(state: BlockState) -> Rgb {
    match TINTS.by_ending(state.name).unwrap_or(Tint::Fixed(WHITE)) {
        Tint::Biome(Grass) => 0x8cbf55,
        Tint::Biome(Foliage) => 0x6fae38,
        Tint::Biome(Water) => 0x4079e0,
        Tint::Fixed(colour) => colour,
        Tint::ByState(colour) => colour(state),
    }
}

pub fn biome_tint(state: BlockState) -> Option<BiomeTint> {
    if let Tint::Biome(kind) = TINTS.by_ending(state.name)? { Some(kind) } else { None }
}
