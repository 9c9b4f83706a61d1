//! The landscape from afar: the spot in the middle of each cell, with no caves or small plants.

use ashvox::glam::{IVec2, Vec3Swizzles};
use ashvox::{BlockId, CHUNK_SIDE, Chunk, Column};

use super::Terrain;
use super::column::Ground;
use super::land::{FLOOR, SEA_LEVEL};
use super::plot::{Placed, Plot, raise, square};

/// Up to this level, a tree's foot is surveyed. Beyond it, the ground under each of its leaves serves.
const LAST_WITH_TRUE_TREES: u32 = 2;
/// From this level on, low leaves reach the ground, as they do in the library's own halving. Woods would be too pale.
const FIRST_WITH_CLOSED_CROWNS: u32 = 2;
/// In blocks. A higher gap stays open.
const HIGHEST_GAP: i32 = 6;
/// Beyond this level, a building is smaller than a cell.
const LAST_WITH_BUILDINGS: u32 = 3;

impl Terrain {
    pub(super) fn coarse_column(&self, level: u32, column: IVec2) -> Column {
        let mut placed = Vec::new();
        let ground = square(CHUNK_SIDE).map(|cell| {
            let spot = ((column * CHUNK_SIDE + cell) << level) + (1 << level) / 2;
            let [site, east, south] = [IVec2::ZERO, IVec2::X, IVec2::Y].map(|step| self.land.site(spot + step));
            let (ground, mut plot) =
                (self.ground(spot, site, site.biome(east, south), site.height()), Plot::of_spot(spot));
            if level <= LAST_WITH_TRUE_TREES {
                self.plant_trees(&mut plot, |foot| self.land.survey(foot));
            } else if ground.height >= SEA_LEVEL {
                self.plant_trees(&mut plot, |_| (ground.height, ground.biome));
            }
            if level >= FIRST_WITH_CLOSED_CROWNS {
                close_crown(&mut plot, ground.height);
            }
            placed.extend(plot.placed.into_iter().map(|block| Placed { cell: raise(cell, block.cell.y), ..block }));
            ground
        });
        let ground: Vec<_> = ground.collect();
        for offset in square(if level <= LAST_WITH_BUILDINGS { 1 << level } else { 0 }) {
            let mut plot = Plot::new((column << level) + offset);
            self.build(&mut plot);
            // The first block in a cell keeps it, so that rooms do not open up their walls.
            let shrunk = |block: Placed| Placed {
                cell: raise(block.cell.xz() >> level, block.cell.y),
                replaces: false,
                ..block
            };
            placed.extend(plot.placed.into_iter().filter(|placed| placed.block != BlockId::AIR).map(shrunk));
        }

        let tops = ground.iter().map(|ground| ground.height).chain(placed.iter().map(|placed| placed.cell.y));
        let (summit, rock_top) =
            (tops.fold(SEA_LEVEL, i32::max), ground.iter().map(Ground::rock_top).fold(i32::MAX, i32::min));
        let chunk = |y: i32| {
            let heights = CHUNK_SIDE * y..CHUNK_SIDE * (y + 1);
            if heights.end - 1 <= rock_top {
                return Chunk::filled(self.blocks.stone);
            }
            let mut cells = [self.blocks.stone; Chunk::VOLUME];
            self.cover_rock(&mut cells, &ground, heights.clone());
            placed
                .iter()
                .filter(|placed| heights.contains(&placed.cell.y))
                .for_each(|placed| placed.put_in(&mut cells));
            Chunk::from_blocks(&cells)
        };
        (FLOOR.div_euclid(CHUNK_SIDE)..=summit.div_euclid(CHUNK_SIDE)).map(|y| (y, chunk(y))).collect()
    }
}

/// For the plot of one spot: drops its trunk, and fills the gap under its lowest leaves.
fn close_crown(plot: &mut Plot, ground: i32) {
    plot.placed.retain(|placed| !placed.replaces);
    let lowest = plot.placed.iter().min_by_key(|placed| placed.cell.y).map(|placed| (placed.cell, placed.block));
    if let Some((cell, block)) = lowest.filter(|(cell, _)| cell.y - ground - 1 <= HIGHEST_GAP) {
        plot.placed.extend((ground + 1..cell.y).map(|y| Placed { cell: cell.with_y(y), block, replaces: false }));
    }
}
