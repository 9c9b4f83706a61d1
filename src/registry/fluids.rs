//! Fluids and biomes: what a user says about them.

use super::TextureId;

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

/// The sRGB colours that a biome gives to blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Biome {
    /// For [`BiomeTint::Grass`].
    pub grass: [u8; 3],
    /// For [`BiomeTint::Foliage`].
    pub foliage: [u8; 3],
    /// For [`BiomeTint::Water`].
    pub water: [u8; 3],
}

/// Which of a [`Biome`]'s colours tints a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BiomeTint {
    /// [`Biome::grass`].
    Grass,
    /// [`Biome::foliage`].
    Foliage,
    /// [`Biome::water`].
    Water,
}

/// A biome. Ids count up from 1 in the order of registration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BiomeId(pub u8);

impl BiomeId {
    /// No biome: blocks keep their own tints. An id that the registry lacks is the same.
    pub const NONE: Self = Self(0);
}
