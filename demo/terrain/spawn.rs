//! The search for a good first view.

use std::f32::consts::TAU;

use ashvox::glam::{DVec3, IVec2, Vec2, Vec3Swizzles};
use ashvox::{CHUNK_SIDE, Camera};

use super::Terrain;
use super::land::{Biome, SEA_LEVEL};
use super::plot::{raise, square};

const EYE_HEIGHT: f64 = 1.62;
const CANDIDATES: usize = 500;
const BEARINGS: usize = 16;
/// How many kinds of thing are worth seeing.
const SIGHTS: usize = 5;

impl Terrain {
    /// A camera at eye height in a high meadow near the origin, turned to the best view of water, mountains and
    /// horizon.
    pub fn spawn(&self) -> Camera {
        // A sunflower spiral covers the plane evenly, nearest first.
        let spiral = (0..).map(|turn| (Vec2::from_angle(turn as f32 * 2.4) * 22.0 * (turn as f32).sqrt()).as_ivec2());
        let high =
            spiral.filter(|&spot| self.land.site(spot).height() > SEA_LEVEL + 22 && self.land.woodedness(spot) < 0.05);
        let meadows = high.filter(|&spot| {
            let (height, biome) = self.land.survey(spot);
            biome == Biome::Green
                && square(2).all(|step| (self.land.site(spot + step * 6 - 3).height() - height).abs() <= 1)
        });
        let mut views: Vec<_> = meadows.take(CANDIDATES).map(|spot| (self.best_view(spot), spot)).collect();
        views.sort_by(|((a, _), _), ((b, _), _)| b.total_cmp(a));
        let ((_, bearing), spot) =
            *views.iter().find(|&&((_, bearing), spot)| self.is_clear(spot, bearing)).unwrap_or(&views[0]);
        let eye = raise(spot, self.land.site(spot).height() + 1).as_dvec3() + DVec3::new(0.5, EYE_HEIGHT, 0.5);
        Camera::look_at(eye, eye + DVec3::new(bearing.x.into(), -0.03, bearing.y.into()))
    }

    /// The score and direction of the best view from a spot. A view is three bearings wide.
    fn best_view(&self, spot: IVec2) -> (f32, Vec2) {
        let bearing = |index: usize| Vec2::from_angle(index as f32 * TAU / BEARINGS as f32);
        let sights: [_; BEARINGS] = std::array::from_fn(|index| self.sights(spot, bearing(index)));
        let views = (0..BEARINGS).map(|middle| {
            let seen = [BEARINGS - 1, 0, 1].map(|turn| sights[(middle + turn) % BEARINGS]);
            // Roots favour some of everything over much of one thing.
            let score = (0..SIGHTS).map(|kind| seen.iter().map(|amounts| amounts[kind]).sum::<f32>().sqrt()).sum();
            (score, bearing(middle))
        });
        views.fold((0.0, Vec2::X), |best, view| if view.0 > best.0 { view } else { best })
    }

    /// How much water, forest, mountain, building and horizon shows along a line from a spot.
    fn sights(&self, spot: IVec2, bearing: Vec2) -> [f32; SIGHTS] {
        let eye = self.land.site(spot).height() as f32 + 2.0;
        let (mut skyline, [mut water, mut forest, mut mountain, mut building]) = (-0.5, [0.0; SIGHTS - 1]);
        let mut openness = 1.0;
        for distance in [4.0, 9.0, 18.0, 32.0, 50.0, 75.0, 105.0, 140.0, 180.0, 260.0, 400.0] {
            let there = spot + (bearing * distance).as_ivec2();
            let height = self.land.site(there).height();
            let canopy = if height > SEA_LEVEL { 8.0 * self.land.woodedness(there) } else { 0.0 };
            let rise = (height.max(SEA_LEVEL) as f32 + canopy - eye) / distance;
            let shown = (rise - skyline).max(0.0);
            match height {
                _ if (25.0..60.0).contains(&distance) && rise > skyline - 0.05 && self.is_built_on(there) => {
                    building = 0.4
                }
                ..SEA_LEVEL => water += 3.0 * shown,
                55.. if distance > 100.0 => mountain += 2.0 * shown,
                _ if distance > 40.0 => forest += shown * canopy / 8.0,
                _ => {}
            }
            skyline += shown;
            if distance < 80.0 && skyline > 0.15 || distance < 10.0 && rise > -0.2 {
                openness = 0.1;
            }
        }
        // A slope close ahead spoils whatever shows above it.
        let horizon = if skyline < 0.0 { 0.5 } else { 0.0 };
        [water, forest, mountain, building, horizon].map(|amount| amount * openness)
    }

    /// Whether nothing stands on a spot, and nothing close in front of it reaches eye level.
    fn is_clear(&self, spot: IVec2, bearing: Vec2) -> bool {
        const RADIUS: i32 = 12;
        let (ahead, knee) = (spot + (bearing * 8.0).as_ivec2(), self.land.site(spot).height() + 1);
        let columns = square(3).map(|step| (ahead - RADIUS).div_euclid(IVec2::splat(CHUNK_SIDE)) + step);
        let cells = columns.flat_map(|column| self.column(column).plot.placed).map(|placed| placed.cell);
        let mut near = cells.filter(|cell| cell.xz().distance_squared(ahead) < RADIUS * RADIUS);
        near.all(|cell| cell.xz() != spot && cell.y <= knee)
    }
}
