//! The colours that biomes give to blocks.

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
    /// The colour of leaf litter in Minecraft's biomes, and [`Biome::foliage`] in any other.
    DryFoliage,
}

impl BiomeTint {
    /// An instance has room to tell only three tints apart, so dry foliage is told from the living by its block.
    pub(crate) fn in_instances(self) -> Self {
        if self == Self::DryFoliage { Self::Foliage } else { self }
    }
}

/// A biome. Ids count up from 1 in the order of registration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BiomeId(pub u8);

impl BiomeId {
    /// No biome: blocks keep their own tints. An id that the registry lacks is the same.
    pub const NONE: Self = Self(0);
}
