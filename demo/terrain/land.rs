//! The lie of the land: height and climate as functions of x and z.

use ashvox::glam::{FloatExt, IVec2, IVec3};
use fastnoise_lite::{FastNoiseLite, FractalType};

use super::dice::Dice;

/// The y of the highest water.
pub const SEA_LEVEL: i32 = 0;
/// The y of the bedrock.
pub const FLOOR: i32 = -48;
/// The greatest y of any block.
pub const CEILING: i32 = 143;
/// Leaves room for a tree on any summit.
const HIGHEST_GROUND: i32 = CEILING - 16;

/// What covers the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Biome {
    Water,
    Beach,
    Desert,
    /// Banded cliffs in the desert.
    Mesa,
    /// Meadow or forest, by [`Land::woodedness`].
    Green,
    Taiga,
    Tundra,
    /// Ground too steep for soil.
    Crag,
    Snowfield,
}

/// One spot of the surface.
#[derive(Clone, Copy)]
pub struct Site {
    elevation: f32,
    /// From about -1 to 1. It falls with height.
    warmth: f32,
    is_arid: bool,
}

impl Site {
    /// The y of the top block of the ground.
    pub fn height(self) -> i32 {
        (self.elevation.floor() as i32).clamp(FLOOR + 8, HIGHEST_GROUND)
    }

    pub fn is_freezing(self) -> bool {
        self.warmth < -0.62
    }

    /// The cover that suits the site, given its neighbours to the east and south.
    pub fn biome(self, east: Self, south: Self) -> Biome {
        let slope = (east.elevation - self.elevation).hypot(south.elevation - self.elevation);
        match self.warmth {
            _ if self.height() < SEA_LEVEL => Biome::Water,
            _ if self.is_arid && slope > 0.8 => Biome::Mesa,
            _ if self.is_arid => Biome::Desert,
            ..-0.72 if slope < 2.5 * -self.warmth => Biome::Snowfield,
            _ if slope > 1.35 => Biome::Crag,
            _ if self.is_freezing() => Biome::Tundra,
            _ if self.elevation < 1.5 + 1.5 * self.warmth => Biome::Beach,
            ..-0.3 => Biome::Taiga,
            _ => Biome::Green,
        }
    }
}

/// Layers of simplex noise, from about -1 to 1.
pub struct Field(FastNoiseLite);

impl Field {
    /// `scale` is the width of the largest features, in blocks.
    pub fn new(dice: &mut Dice, scale: f32, octaves: i32) -> Self {
        // Octaves count up from the seed, which must not overflow.
        let mut noise = FastNoiseLite::with_seed((dice.bits() >> 34) as i32);
        noise.set_frequency(Some(1.0 / scale));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise.set_fractal_octaves(Some(octaves));
        Self(noise)
    }

    fn ridged(mut self) -> Self {
        self.0.set_fractal_type(Some(FractalType::Ridged));
        self.0.set_fractal_weighted_strength(Some(0.4));
        self
    }

    pub fn at(&self, spot: IVec2) -> f32 {
        self.0.get_noise_2d(spot.x as _, spot.y as _)
    }

    pub fn within(&self, cell: IVec3) -> f32 {
        self.0.get_noise_3d(cell.x as _, cell.y as _, cell.z as _)
    }
}

pub struct Land {
    continents: Field,
    hills: Field,
    ranges: Field,
    ridges: Field,
    bumps: Field,
    rivers: Field,
    warmth: Field,
    woods: Field,
    patches: Field,
}

impl Land {
    pub fn new(dice: &mut Dice) -> Self {
        Self {
            continents: Field::new(dice, 1100.0, 2),
            hills: Field::new(dice, 170.0, 4),
            ranges: Field::new(dice, 750.0, 1),
            ridges: Field::new(dice, 330.0, 5).ridged(),
            bumps: Field::new(dice, 30.0, 2),
            rivers: Field::new(dice, 900.0, 3),
            warmth: Field::new(dice, 1500.0, 1),
            woods: Field::new(dice, 240.0, 2),
            patches: Field::new(dice, 70.0, 1),
        }
    }

    pub fn site(&self, spot: IVec2) -> Site {
        let (inland, hills) = (self.continents.at(spot) + 0.33, self.hills.at(spot));
        let climate = 0.75 * self.warmth.at(spot) + 0.06 * hills + 0.05;
        let dryness = ramp(0.44, 0.56, climate);
        let from_river = (self.rivers.at(spot) + 0.035 * hills).abs();

        let mut elevation =
            inland * if inland < 0.0 { 45.0 } else { 15.0 } + hills * (5.0 + 11.0 * ramp(0.0, 0.6, inland));
        // Mountains keep back from coasts and rivers, which gives them foothills and wide valleys.
        let range = ramp(-0.2, 0.6, self.ranges.at(spot)) * ramp(0.0, 0.45, inland) * ramp(0.0, 0.4, from_river);
        if range > 0.0 {
            let ridge = 0.5 + 0.55 * self.ridges.at(spot);
            let rise = range * (10.0 + 120.0 * ridge * ridge);
            elevation += rise.lerp(terraced(0.5 * rise), dryness);
        }
        // High ground is rough and lowland nearly smooth.
        elevation += self.bumps.at(spot) * (0.6 + 3.6 * ramp(4.0, 55.0, elevation)) * (1.0 - 0.8 * dryness);
        // Easing off near the top of the world keeps summits pointed.
        elevation -= 0.5 * (elevation - 85.0).max(0.0);
        let river_bed = elevation.min(-3.5 + 2.0 * hills);
        elevation = river_bed.lerp(elevation, ramp(0.0, 0.06 + 0.007 * elevation.max(0.0), from_river));

        let is_arid = climate > 0.45;
        Site { elevation, warmth: climate.min(0.15) - elevation.max(0.0) / 95.0, is_arid }
    }

    /// The height and cover of one spot, for callers that do not have its neighbours to hand.
    pub fn survey(&self, spot: IVec2) -> (i32, Biome) {
        let site = self.site(spot);
        (site.height(), site.biome(self.site(spot + IVec2::X), self.site(spot + IVec2::Y)))
    }

    /// From 0 in open meadow to 1 in deep forest.
    pub fn woodedness(&self, spot: IVec2) -> f32 {
        ramp(-0.15, 0.35, self.woods.at(spot))
    }

    /// From -1 to 1, alike over a few dozen blocks, so that flowers and trees of a kind grow together.
    pub fn patch(&self, spot: IVec2) -> f32 {
        self.patches.at(spot)
    }
}

/// Rises smoothly from 0 to 1 between two values.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let along = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// Turns a slope into plateaus and cliffs.
fn terraced(rise: f32) -> f32 {
    const STEP: f32 = 13.0;
    let steps = rise / STEP;
    (steps.floor() + ramp(0.45, 0.62, steps.fract())) * STEP
}
