//! How blocks are drawn.

/// How surfaces are lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lighting {
    /// The textures' colours, unchanged.
    None,
    /// A shade for each direction, in linear light: 1.0 up, 0.8 north and south, 0.6 east and west, 0.5 down.
    Flat,
    /// The best lighting that the library has, which today equals [`Self::Flat`].
    #[default]
    Smooth,
}

/// Whether distant blocks fade into the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fog {
    /// Only where the render distance or the memory budget cuts the world off.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never.
    Off,
}

/// What lies behind the blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    /// A daytime sky.
    #[default]
    Sky,
    /// An sRGB colour with alpha.
    Colour([u8; 4]),
}

/// How textures are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The nearest texel of the nearest mip level.
    Fast,
    /// Blended mip levels, and up to four taps on surfaces that are seen at a slant.
    #[default]
    Best,
}

/// The choices that can change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The chunk render distance (CRD): how many chunks are drawn on each side of the camera's own.
    /// The default, and the most that counts, is 2,047.
    pub distance: u32,
    /// How surfaces are lit.
    pub lighting: Lighting,
    /// Whether distant blocks fade.
    pub fog: Fog,
    /// What lies behind the blocks.
    pub background: Background,
    /// How textures are sampled.
    pub filter: Filter,
    /// Whether what cannot be seen is skipped. Turning it off gives the same picture, slowly.
    pub culling: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (lighting, fog, background, filter) = Default::default();
        Self { distance: crate::layout::MAX_DISTANCE, lighting, fog, background, filter, culling: true }
    }
}
