//! Colours that depend on a block's name and state.

use super::rules::Rules;
use super::state::State;

/// An sRGB colour, written `0xRRGGBB`.
pub type Rgb = u32;

const GRASS: Rgb = 0x8cbf55;
const FOLIAGE: Rgb = 0x6fae38;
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

static TINTS: Rules<fn(State) -> Rgb> = Rules::new(&[
    ("grass grass_block fern sugar_cane pink_petals wildflowers bush", |_| GRASS),
    ("leaves vine", |_| FOLIAGE),
    ("spruce_leaves", |_| 0x5e9464),
    ("birch_leaves", |_| 0x85a852),
    ("cherry_leaves azalea_leaves pale_oak_leaves", |_| WHITE),
    ("leaf_litter", |_| 0xa3774a),
    ("lily_pad", |_| 0x2c8438),
    ("water water_cauldron bubble_column", |_| 0x4079e0),
    ("redstone_wire", |state| blend(0x540404, 0xff3008, state.number("power").unwrap_or(0), 15)),
    ("melon_stem pumpkin_stem", |state| blend(0x20e820, 0xdcc420, state.number("age").unwrap_or(7), 7)),
]);

/// What the game multiplies a block's grey textures by, in a temperate biome.
pub fn tint(state: State) -> Rgb {
    TINTS.by_ending(state.name).map_or(WHITE, |tint| tint(state))
}
