//! How blocks are drawn.

use glam::Vec3;

use crate::error::{Result, ensure};

/// How surfaces are lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lighting {
    /// The textures' colours, unchanged.
    None,
    /// A shade for each direction, in linear light: 1.0 up, 0.8 north and south, 0.6 east and west, 0.5 down.
    Flat,
    /// A stronger shade, with ambient occlusion, sky light by the time of day, and coloured light from blocks.
    #[default]
    Smooth,
}

/// Whether distant blocks fade into the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fog {
    /// Where the render distance, the streamed range or the memory budget cuts the world off, and inside a fluid.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never.
    Off,
}

/// What lies behind the blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The sky at the time of day.
    #[default]
    Sky,
    /// An sRGB colour with alpha.
    Colour([u8; 4]),
}

/// How textures are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest texel of the nearest mip level.
    Fast,
    /// Blended mip levels, and up to four taps on surfaces that are seen at a slant.
    #[default]
    Best,
}

/// How the edges of opaque faces are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// Exact for [`Headless`](crate::Headless), and fast for a window or a [`Renderer`](crate::Renderer).
    #[default]
    Auto,
    /// Each sample is what a ray cast gives, the same in every run. Only the triangles of meshes are left to the
    /// rasteriser.
    Exact,
    /// By the rasteriser, so no opaque shader writes coverage or depth. There is no crack, and a few pixels in a
    /// thousand, all on edges, show the face beside the right one. A device whose rasteriser has fewer than 256 steps
    /// in a pixel draws exact edges instead.
    Fast,
}

/// How much distant blocks may be simplified.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Detail {
    /// Not at all. Every chunk in range is resident, and a streamed world is drawn as far as it is streamed.
    #[default]
    Full,
    /// Blocks merge into coarse cells, which span at most so many pixels in the middle of the picture: 1 for stills,
    /// and about 4 for games. The renderer loads what its views need from the world's source itself. With zero, it does
    /// so for every block.
    Pixels(f32),
}

/// Which of the game's skies, fogs and lights a world has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// Days and nights.
    #[default]
    Overworld,
    /// A red haze and a dim light everywhere, with no sun and no shadows.
    Nether,
    /// A dark violet sky, and a pale light that never moves.
    End,
}

/// An endless level ground, which takes shadows. It is seen only from above, and is no part of a data set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Its y.
    pub height: f64,
    /// In sRGB. With an alpha of zero only the shadows show, as translucent black.
    pub colour: [u8; 4],
}

/// The choices that can change from one frame to the next. Set its fields, or chain the method that each has:
///
/// ```
/// # use ashvox::{Fog, Settings};
/// let settings = Settings::default().with_distance(12).with_time_of_day(21.0).with_fog(Fog::On);
/// assert_eq!((settings.distance, settings.time_of_day, settings.fog), (12, 21.0, Fog::On));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The chunk render distance (CRD): how many chunks are drawn on each side of the camera's own.
    /// The default, and the most that counts, is 8,192.
    pub distance: u32,
    /// The levels of detail. A change to or from [`Detail::Full`] in all views extracts every chunk anew.
    pub detail: Detail,
    /// How surfaces are lit. A change to or from [`Lighting::Smooth`] extracts every chunk anew.
    pub lighting: Lighting,
    /// The hour, which moves the sun and colours the sky, the fog and sky light. The default is 10.
    pub time_of_day: f32,
    /// The direction towards the sun, if not that of the hour. Its height then decides the colours. Any length but zero.
    pub sun: Option<Vec3>,
    /// Whether, with smooth lighting, the sun and the moon cast shadows. They take up to an eighth of the budget.
    pub shadows: bool,
    /// The sky, fog and light.
    pub dimension: Dimension,
    /// What lies under the blocks.
    pub ground: Option<Ground>,
    /// The seconds that animated textures have run for.
    pub time: f64,
    /// The linear light, from 0 to 1, that smooth lighting gives even the darkest place. The default, 0.02, leaves
    /// caves dark; about 0.2 keeps the rooms of a build readable. A change extracts every chunk anew.
    pub min_light: f32,
    /// Whether distant blocks fade.
    pub fog: Fog,
    /// What lies behind the blocks.
    pub background: Background,
    /// How textures are sampled.
    pub filter: Filter,
    /// How edges are found. Data sets and translucent faces always have exact ones.
    pub edges: Edges,
    /// Whether what cannot be seen is skipped. Turning it off is slow and, with exact edges, changes no pixel.
    pub culling: bool,
    /// Whether the device times the frame's passes, for [`Statistics::pass_times`](crate::Statistics::pass_times).
    pub timed: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (lighting, fog, background, filter, edges) = Default::default();
        Self {
            distance: crate::layout::MAX_DISTANCE,
            detail: Detail::Full,
            lighting,
            time_of_day: 10.0,
            sun: None,
            shadows: false,
            dimension: Dimension::Overworld,
            ground: None,
            time: 0.0,
            min_light: 0.02,
            fog,
            background,
            filter,
            edges,
            culling: true,
            timed: false,
        }
    }
}

macro_rules! setters {
    ($($method:ident($field:ident: $kind:ty);)*) => {$(
        #[doc = concat!("The same settings with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $method(self, $field: $kind) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl Settings {
    setters! {
        with_distance(distance: u32);
        with_detail(detail: Detail);
        with_lighting(lighting: Lighting);
        with_time_of_day(time_of_day: f32);
        with_sun(sun: Option<Vec3>);
        with_shadows(shadows: bool);
        with_dimension(dimension: Dimension);
        with_ground(ground: Option<Ground>);
        with_time(time: f64);
        with_min_light(min_light: f32);
        with_fog(fog: Fog);
        with_background(background: Background);
        with_filter(filter: Filter);
        with_edges(edges: Edges);
        with_culling(culling: bool);
        with_timed(timed: bool);
    }

    /// [`Self::min_light`], or what the dimension has everywhere.
    pub(crate) fn least_light(&self) -> f32 {
        self.min_light.max(match self.dimension {
            Dimension::Overworld => 0.0,
            Dimension::Nether => 0.3,
            Dimension::End => 0.1,
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        let has_direction = self.sun.is_none_or(|sun| sun.try_normalize().is_some());
        ensure!(has_direction, Invalid, "the sun's direction must be finite, and not zero");
        let is_in_range = self.ground.is_none_or(|ground| ground.height.abs() <= i32::MAX.into());
        ensure!(is_in_range, Invalid, "the ground's height is outside the range of block positions");
        ensure!(self.time_of_day.is_finite() && self.time.is_finite(), Invalid, "the time must be finite");
        ensure!(
            (0.0..=1.0).contains(&self.min_light),
            Invalid,
            "min_light must be from 0 to 1, not {}",
            self.min_light
        );
        if let Detail::Pixels(pixels) = self.detail {
            ensure!(pixels >= 0.0 && pixels.is_finite(), Invalid, "a cell cannot span {pixels} pixels");
        }
        Ok(())
    }
}
