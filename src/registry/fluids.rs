//! What a user says about a fluid.

use super::{BiomeTint, TextureId};

/// The height of a still fluid's surface, in sixteenths of a block.
pub const SOURCE_HEIGHT: u8 = 14;

/// Water, lava or the like. Blocks [hold](super::Block::holding) it, with or without a model of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    /// The texture of its top and bottom.
    pub still: TextureId,
    /// The texture of its sides.
    pub flowing: TextureId,
    /// An sRGB colour that multiplies both.
    pub tint: [u8; 3],
    /// The biome colour that replaces the tint where the world has biomes.
    pub biome_tint: Option<BiomeTint>,
    /// The sRGB colour that the view fades into from inside it.
    pub murk: [u8; 3],
    /// How many blocks one can see from inside it.
    pub visibility: f32,
    /// Whether smooth lighting draws it at full brightness. The light that it gives is its blocks' to
    /// [emit](super::Block::emit).
    pub glows: bool,
}

/// A fluid of one [`RegistryBuilder`](super::RegistryBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FluidId {
    pub(super) builder: u32,
    pub(super) index: u32,
}
