//! Chooses the part of a world that a camera frames.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use ashvox::glam::{DVec3, I64Vec2, IVec2, IVec3, Vec3Swizzles};
use ashvox::import::Patch;
use ashvox::{Bounds, CHUNK_SIDE, chunk_of};

use super::framing::middle;

/// A part is framed without the rest only if it would otherwise shrink by more than this.
const MOST_SHRINKING: f64 = 3.0;
/// A shorter part, in blocks, counts as this long, so that a small scene is always framed whole.
const SMALL: i64 = 32;
/// Blocks that are attached to the part, such as a mast, are left out only of a world longer than this.
const LARGE: i64 = 256;
/// Places with this share of the fullest one's ground are as good, and the most central of them is framed.
const NEARLY_AS_FULL: f64 = 0.9;

pub fn hull<'a>(patches: impl IntoIterator<Item = &'a Patch>) -> Bounds {
    patches.into_iter().map(|patch| patch.bounds).fold(Bounds::EMPTY, Bounds::union)
}

pub fn longest(bounds: Bounds) -> i64 {
    bounds.size().max_element()
}

/// From a point to the nearest of a box.
pub fn gap(bounds: Bounds, point: DVec3) -> f64 {
    point.distance(point.clamp(bounds.min.as_dvec3(), bounds.max.as_dvec3() + 1.0))
}

pub fn touching(patches: &[Patch], bounds: Bounds) -> impl Iterator<Item = &Patch> {
    patches.iter().filter(move |patch| !patch.bounds.intersection(bounds).is_empty())
}

/// The box around all the patches, unless some lie so far out that most of the blocks would be a speck.
pub fn bulk(patches: &[Patch]) -> Bounds {
    let whole = hull(patches);
    // With the square root, a line or a sheet of evenly spread blocks scores best as a whole.
    let scored = |bounds: Bounds| {
        let blocks: f64 = touching(patches, bounds).map(|patch| f64::from(patch.blocks)).sum();
        (bounds, blocks / (longest(bounds).max(SMALL) as f64).sqrt())
    };
    let sides = std::iter::successors(Some(SMALL), |side| Some(2 * side)).take_while(|&side| side < longest(whole));
    let parts: Vec<_> = sides.map(|side| fullest_cube(patches, side)).chain([whole]).map(scored).collect();
    let best = parts.iter().map(|&(_, score)| score).fold(0.0, f64::max);
    let good = parts.iter().filter(|&&(_, score)| score * MOST_SHRINKING.sqrt() >= best);
    let core = good.map(|&(bounds, _)| bounds).max_by_key(|&bounds| longest(bounds)).unwrap_or(whole);

    let bulk = hull(touching(patches, grown(core, longest(core) / 2)));
    let cuts_through = hull(touching(patches, grown(bulk, 1))) != bulk;
    if cuts_through && longest(whole) <= LARGE { whole } else { bulk }
}

/// As [`bulk`], of the patches around a point that lies away from the world's bulk, such as an outpost.
pub fn bulk_near(patches: &[Patch], point: DVec3) -> Bounds {
    let main = bulk(patches);
    let is_near = |patch: &&Patch| gap(patch.bounds, point) < gap(main, point) / 2.0;
    let near: Vec<_> = patches.iter().filter(is_near).copied().collect();
    if near.is_empty() { main } else { bulk(&near) }
}

/// What lies within a radius of the ground: of that nearest a point, or else of where there is most.
pub fn part_within(patches: &[Patch], radius: u32, point: Option<DVec3>) -> Bounds {
    let whole = hull(patches);
    if longest(whole) <= 2 * i64::from(radius) {
        return whole;
    }
    let spot = point.unwrap_or_else(|| fullest_ground(patches, radius).with_y(whole.max.y.into()));
    // Without a point, the patch that is highest in the nearest column.
    let order = |&&Patch { bounds, .. }: &&Patch| {
        let spot = point.unwrap_or(spot.with_y(bounds.max.y.into()));
        (gap(bounds, spot) as u64, Reverse(bounds.max.y))
    };
    let Some(nearest) = patches.iter().min_by_key(order) else { return whole };
    let range = Bounds::around(spot.floor().as_ivec3().clamp(nearest.bounds.min, nearest.bounds.max), radius);
    hull(touching(patches, range)).intersection(range)
}

/// The box around the patches in the cube of twice a side that holds the most blocks.
fn fullest_cube(patches: &[Patch], side: i64) -> Bounds {
    let cell = |patch: &Patch| (middle(patch.bounds) / side as f64).floor().as_ivec3();
    let cells = sums(patches.iter().map(|patch| (cell(patch), patch.blocks.into())));
    // Cubes of two cells a side overlap, so that no cluster is split by the grid.
    let corners = |cell: IVec3| Bounds::new(cell - 1, cell).cells();
    let cubes = sums(cells.into_iter().flat_map(|(cell, blocks)| corners(cell).map(move |corner| (corner, blocks))));
    let fullest = cubes.into_iter().max_by_key(|&(corner, blocks)| (blocks, corner.to_array()));
    let cube = fullest.map_or(Bounds::EMPTY, |(corner, _)| Bounds::new(corner, corner + 1));
    hull(patches.iter().filter(|patch| cube.contains(cell(patch))))
}

/// The middle of the ground in the square, about twice a radius wide, that has the most of it.
fn fullest_ground(patches: &[Patch], radius: u32) -> DVec3 {
    let columns = sums(patches.iter().map(|patch| (chunk_of(patch.bounds.min).xz(), patch.blocks.into())));
    let side = IVec2::splat((radius as i32 / CHUNK_SIDE).max(1));
    let (mut squares, mut all) = (HashMap::<IVec2, Ground>::new(), Ground::default());
    for (column, blocks) in columns {
        all.add(column, blocks);
        for offset in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            squares.entry(column.div_euclid(side) - offset).or_default().add(column, blocks);
        }
    }
    let most = squares.values().map(|ground| ground.area).max().unwrap_or(0);
    let full = squares.values().filter(|ground| ground.area as f64 >= NEARLY_AS_FULL * most as f64);
    let order = |spot: &DVec3| (spot.distance_squared(all.middle()) as u64, spot.as_ivec3().to_array());
    full.map(Ground::middle).min_by_key(order).unwrap_or_default()
}

/// Chunk columns, each weighed by about how much of the map it covers.
#[derive(Default)]
struct Ground {
    area: i64,
    moment: I64Vec2,
}

impl Ground {
    fn add(&mut self, column: IVec2, blocks: i64) {
        let area = blocks.min((CHUNK_SIDE * CHUNK_SIDE).into());
        self.area += area;
        self.moment += column.as_i64vec2() * area;
    }

    fn middle(&self) -> DVec3 {
        let middle = (self.moment.as_dvec2() / self.area as f64 + 0.5) * f64::from(CHUNK_SIDE);
        DVec3::new(middle.x, 0.0, middle.y)
    }
}

fn sums<Key: Eq + Hash>(amounts: impl Iterator<Item = (Key, i64)>) -> HashMap<Key, i64> {
    let mut sums = HashMap::new();
    amounts.for_each(|(key, amount)| *sums.entry(key).or_default() += amount);
    sums
}

fn grown(bounds: Bounds, margin: i64) -> Bounds {
    let margin = margin.try_into().unwrap_or(u32::MAX);
    if bounds.is_empty() {
        bounds
    } else {
        Bounds::around(bounds.min, margin).union(Bounds::around(bounds.max, margin))
    }
}
