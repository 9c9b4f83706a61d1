//! Chooses a view's cascades: the size of their texels, and the side of their maps.
//!
//! Texels are powers of two of a block, and a point's distance from the eye decides which it gets. So turning the camera
//! changes no shadow, and neither does the size of the maps.

use glam::DVec2;

use super::map::{TILE, Tiles};
use super::reach::Reach;
use super::slant::Slant;
use crate::frame::Lens;
use crate::layout::MAX_CASCADES;

/// The pixels that a texel spans at the far end of its cascade, and twice as many at the near end.
const PIXELS_IN_A_PICTURE: f64 = 0.8;
const PIXELS_IN_A_GAME: f64 = 1.6;
/// A game's texels grow with a picture whose diagonal has more pixels than this.
const GAME_DIAGONAL: f64 = 2400.0;
/// The first cascade reaches at least so many blocks.
const LEAST_REACH: f64 = 8.0;
/// A texel is at least two to the power of this many blocks.
const FINEST: i32 = -9;
/// In texels. It covers the filter, and the middle of a face that is drawn as a point.
const MARGIN: f64 = 12.0;
/// Sides are multiples of this, and at most the other, which every device allows.
const SIDE_STEP: u32 = 256;
const MOST_SIDE: u32 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ladder {
    /// The first cascade's texels are two to the power of this many blocks.
    first: i32,
    pub count: usize,
    /// A texel's size over the distance at which its cascade ends. Zero for an orthographic view, which has one.
    spread: f64,
}

/// What a ladder must suit.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    pub reach: &'a Reach,
    pub lens: Lens,
    pub slant: Slant,
    pub is_exact: bool,
    /// How many times coarser than usual texels may be.
    pub blur: f64,
    pub maps_per_cascade: usize,
    pub most_bytes: u64,
}

impl Ladder {
    /// Returns it with the side that its maps need. Texels double until those fit.
    pub fn choose(demand: Demand) -> (Self, u32) {
        let Demand { reach, lens, slant, .. } = demand;
        let for_a_game = PIXELS_IN_A_GAME * (lens.picture.as_dvec2().length() / GAME_DIAGONAL).max(1.0);
        // A low light draws each texel out along the ground.
        let for_a_picture = PIXELS_IN_A_PICTURE * (2.0 * slant.light.y).clamp(0.6, 1.0);
        let mut pixels = demand.blur * if demand.is_exact { for_a_picture } else { for_a_game };
        // All tiles of a picture must come to the same texels, so each tries the needs of the same few.
        let spare = lens.picture.saturating_sub(lens.size).as_dvec2();
        let places = (0..9).map(|index| DVec2::new((index % 3).into(), (index / 3).into()) * spare / 2.0);
        let lenses = || places.clone().filter(|_| spare != DVec2::ZERO).map(|corner| Lens { corner, ..lens });
        loop {
            let ladder = Self::new(demand, pixels * lens.pixel);
            let sides = |lens| (0..ladder.count).map(move |index| ladder.needed(index, reach, lens, slant).size());
            let tiles = lenses().chain([lens]).flat_map(sides).map(|size| size.max_element()).max().unwrap_or(0);
            let side = (tiles.clamp(1, MOST_SIDE.into()) as u32 * TILE).next_multiple_of(SIDE_STEP);
            let bytes = map_bytes(side) * (ladder.count * demand.maps_per_cascade) as u64;
            if side <= MOST_SIDE && bytes <= demand.most_bytes || side == SIDE_STEP {
                return (ladder, side);
            }
            pixels *= 2.0;
        }
    }

    /// In blocks.
    pub fn texel(self, index: usize) -> f64 {
        f64::from(self.first + index as i32).exp2()
    }

    /// As `ShadowMaps::first_reach`.
    pub fn first_reach(self) -> f32 {
        (self.spread / self.texel(0)).powi(2) as f32
    }

    /// Whether a cascade of each that has the same index has the same texels.
    pub fn agrees_with(self, other: Self) -> bool {
        self.first == other.first
    }

    /// The tiles of a cascade that a view reads.
    pub fn needed(self, index: usize, reach: &Reach, lens: Lens, slant: Slant) -> Tiles {
        let (texel, end) = (self.texel(index), self.texel(index) / self.spread);
        let distances = [if index == 0 { 0.0 } else { 0.499 * end }, 1.001 * end];
        reach.flatten(lens, distances, slant).map_or_default(|shown| Tiles::touching(shown, texel, MARGIN))
    }

    fn new(Demand { reach, lens, is_exact, .. }: Demand, spread: f64) -> Self {
        let at = |distance: f64| ((spread * distance).log2().ceil() as i32).max(FINEST);
        if lens.is_orthographic {
            return Self { first: at(1.0), count: 1, spread: 0.0 };
        }
        // A game keeps its near cascades while it flies above the world, since a change starts all afresh.
        let [nearest, farthest] = reach.distances();
        let last = at(farthest.max(LEAST_REACH));
        let first = at(if is_exact { nearest.max(LEAST_REACH) } else { LEAST_REACH }).max(last + 1 - MAX_CASCADES);
        Self { first, count: (last + 1 - first) as usize, spread }
    }
}

pub fn map_bytes(side: u32) -> u64 {
    4 * u64::from(side).pow(2)
}
