//! A column of chunks: its surface is worked out once, and each chunk is cut from that.

use std::ops::Range;

use ashvox::glam::{IVec2, IVec3, Vec3Swizzles};
use ashvox::{BlockId, CHUNK_SIDE, Chunk};

use super::Terrain;
use super::land::{Biome, SEA_LEVEL, Site};
use super::plot::{Plot, raise, square};

/// What lies on the rock at one spot.
pub struct Ground {
    pub height: i32,
    pub biome: Biome,
    is_frozen: bool,
    /// How far the layers of bare rock are bent down.
    dip: i32,
    /// The greatest y that a cave may reach.
    cave_roof: i32,
}

impl Ground {
    /// The y of the highest rock under its soil.
    pub fn rock_top(&self) -> i32 {
        self.height
            - match self.biome {
                Biome::Crag => 3,
                Biome::Snowfield => 2,
                Biome::Desert | Biome::Mesa => 14,
                _ => 4,
            }
    }
}

pub struct Column {
    /// In the order of [`square`].
    ground: Vec<Ground>,
    pub plot: Plot,
    /// The greatest y of any block.
    summit: i32,
}

impl Terrain {
    pub(super) fn column(&self, column: IVec2) -> Column {
        const PADDED: i32 = CHUNK_SIDE + 2;
        let mut plot = Plot::new(column);
        let corner = plot.corner();
        let sites: Vec<_> = square(PADDED).map(|spot| self.land.site(corner + spot - 1)).collect();
        let ground = square(CHUNK_SIDE).map(|spot| {
            let here = (spot.x + 1 + (spot.y + 1) * PADDED) as usize;
            let around @ [site, east, south, ..] =
                [0, 1, PADDED, -1, -PADDED].map(|step| sites[here.wrapping_add_signed(step as isize)]);
            let (height, biome) = (site.height(), site.biome(east, south));
            let lowest = around.iter().fold(height, |lowest, site| lowest.min(site.height()));
            if !site.is_freezing() {
                self.sow(&mut plot, raise(corner + spot, height), biome);
            }
            self.ground(corner + spot, site, biome, lowest)
        });
        let ground: Vec<_> = ground.collect();
        self.plant_trees(&mut plot, |foot| self.land.survey(foot));
        self.build(&mut plot);
        let tops = ground.iter().map(|ground| ground.height).chain(plot.placed.iter().map(|placed| placed.cell.y));
        Column { summit: tops.fold(SEA_LEVEL, i32::max), ground, plot }
    }

    /// `lowest` is the least height of the spot and its neighbours.
    pub(super) fn ground(&self, spot: IVec2, site: Site, biome: Biome, lowest: i32) -> Ground {
        // Caves open only in bare rock, so that they neither drain water nor undercut a plant.
        let (height, is_bare) = (site.height(), matches!(biome, Biome::Crag | Biome::Mesa) && lowest > SEA_LEVEL);
        let dip = if is_bare { (5.0 * self.land.patch(spot)) as i32 } else { 0 };
        Ground {
            height,
            biome,
            is_frozen: site.is_freezing(),
            dip,
            cave_roof: if is_bare { height } else { lowest - 3 },
        }
    }

    pub(super) fn cut(&self, column: &Column, chunk: IVec3) -> Chunk {
        let origin = chunk * CHUNK_SIDE;
        if origin.y > column.summit {
            return Chunk::default();
        }
        let heights = origin.y..origin.y + CHUNK_SIDE;
        let mut cells = self.rock(origin);
        self.cover_rock(&mut cells, &column.ground, heights.clone());
        if column.ground.iter().any(|ground| ground.cave_roof >= origin.y) {
            let roof = |spot: IVec2| column.ground[Chunk::index(raise(spot, 0))].cave_roof;
            self.carve(&mut cells, origin, |cell| cell.y <= roof(cell.xz()));
        }
        column
            .plot
            .placed
            .iter()
            .filter(|placed| heights.contains(&placed.cell.y))
            .for_each(|placed| placed.put_in(&mut cells));
        Chunk::from_blocks(&cells)
    }

    /// Puts soil, water and air in a chunk of rock that spans some heights.
    pub(super) fn cover_rock(&self, cells: &mut [BlockId; Chunk::VOLUME], ground: &[Ground], heights: Range<i32>) {
        for (spot, ground) in square(CHUNK_SIDE).zip(ground) {
            for y in heights.start.max(ground.rock_top() + 1)..heights.end {
                cells[Chunk::index(raise(spot, y))] = self.cover(ground, y);
            }
        }
    }

    /// The block at a height above the rock.
    fn cover(&self, ground: &Ground, y: i32) -> BlockId {
        let blocks = &self.blocks;
        match (ground.biome, ground.height - y) {
            (_, ..0) if y > SEA_LEVEL => BlockId::AIR,
            (_, ..0) if y == SEA_LEVEL && ground.is_frozen => blocks.ice,
            (_, ..0) => blocks.water,
            (Biome::Water, _) if ground.height < SEA_LEVEL - 16 => blocks.clay,
            (Biome::Water, _) if ground.height < SEA_LEVEL - 7 => blocks.gravel,
            (Biome::Water | Biome::Beach, _) | (Biome::Desert, 0) => blocks.sand,
            (Biome::Desert | Biome::Mesa, _) => match y % 11 {
                ..=1 | 6 => blocks.sandstone,
                3 | 8 | 9 => blocks.terracotta,
                _ => blocks.red_sandstone,
            },
            (Biome::Crag, _) if matches!((y + ground.dip).rem_euclid(13), 0..=2 | 7) => blocks.tuff,
            (Biome::Crag, _) => blocks.stone,
            (Biome::Snowfield, _) => blocks.snow_block,
            (Biome::Tundra, 0) => blocks.snowy_grass,
            (_, 0) => blocks.grass_block,
            _ => blocks.dirt,
        }
    }
}
