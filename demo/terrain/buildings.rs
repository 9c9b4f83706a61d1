//! Huts and ruins. Each lies within one column of chunks.

use ashvox::glam::{IVec2, IVec3};
use ashvox::{BlockId, CHUNK_SIDE};

use super::Terrain;
use super::land::Biome;
use super::plot::{Plot, raise, square};

/// The side of a building's square, and its distance from the column's edge.
const SIDE: i32 = 10;
const MARGIN: i32 = (CHUNK_SIDE - SIDE) / 2;

/// The hut's layers from the floor up, each with north at the top. `_` is air, and `.` leaves what is there.
const HUT: &str = "
    .......... .......... .......... .......... >.......<. .>.....<.. ..>...<... ...>s<.... ....-.....
    .ccccccc.. .LcccccL.. .LwwGwwL.. .LwwwwwL.. >LLLLLLL<. .>wwGww<.. ..>www<... ...>w<.... ....-.....
    .cpppppcc. .c_____cB. .w.....wB. .w.....wB. >w.....wB. .>.....<B. ..>...<.B. ...>s<.... ....-.....
    .cpppppc.. .c_____c.. .G.....G.. .w.....w.. >w.....w<. .>.....<.. ..>.*.<... ...>s<.... ....-.....
    .cpppppc.. .c_____c.. .G.....G.. .w.....w.. >w.....w<. .>.....<.. ..>...<... ...>s<.... ....-.....
    .cpppppc.. .c_____c.. .w.....w.. .w.....w.. >w.....w<. .>.....<.. ..>...<... ...>s<.... ....-.....
    .ccccccc.. .Lcc_ccL.. .LGw.wGL.. .LwwwwwL.. >LLLLLLL<. .>wwGww<.. ..>www<... ...>w<.... ....-.....
    .ppppppp.. .|_____|.. .......... .......... >.......<. .>.....<.. ..>...<... ...>s<.... ....-.....
    .ppppppp.. .L=I_I=L.. .t.....t.. .......... .......... .......... .......... .......... ..........
    ....^..... ...._..... .......... .......... .......... .......... .......... .......... ..........
";

impl Terrain {
    pub(super) fn is_built_on(&self, spot: IVec2) -> bool {
        self.building_site(spot & -CHUNK_SIDE).is_some()
    }

    /// The least corner of the floor, in the few columns that are chosen and are level and dry.
    fn building_site(&self, column_corner: IVec2) -> Option<IVec3> {
        if !self.dice.at(raise(column_corner, i32::MAX)).chance(0.06) {
            return None;
        }
        let (corner, mut lowest, mut highest) = (column_corner + MARGIN, i32::MAX, i32::MIN);
        for (height, biome) in square(4).map(|probe| self.land.survey(corner + probe * (SIDE - 1) / 3)) {
            (lowest, highest) = (lowest.min(height), highest.max(height));
            if highest - lowest > 1 || !matches!(biome, Biome::Green | Biome::Taiga | Biome::Tundra) {
                return None;
            }
        }
        Some(raise(corner, highest))
    }

    pub(super) fn build(&self, plot: &mut Plot) {
        match self.building_site(plot.corner()) {
            Some(corner) if self.dice.at(corner - IVec3::Y).chance(0.7) => self.hut(plot, corner),
            Some(corner) => self.ruin(plot, corner),
            None => {}
        }
    }

    fn hut(&self, plot: &mut Plot, corner: IVec3) {
        let blocks = &self.blocks;
        for (z, line) in (0..).zip(HUT.trim().lines()) {
            for (y, row) in (0..).zip(line.split_whitespace()) {
                for (x, mark) in (0..).zip(row.chars()) {
                    let block = match mark {
                        '_' => BlockId::AIR,
                        'c' => blocks.cobblestone,
                        'p' => blocks.oak_planks,
                        'w' => blocks.birch_planks,
                        's' => blocks.spruce_planks,
                        'L' => blocks.oak_log,
                        'G' => blocks.glass,
                        'B' => blocks.bricks,
                        '*' => blocks.lamp,
                        't' => blocks.torch,
                        'I' => blocks.oak_fence,
                        '=' => blocks.fence_along_x,
                        '|' => blocks.fence_along_z,
                        '-' => blocks.spruce_slab,
                        '>' => blocks.stairs_east,
                        '<' => blocks.stairs_west,
                        '^' => blocks.stairs_north,
                        _ => continue,
                    };
                    plot.put(corner + IVec3::new(x, y, z), block);
                }
            }
        }
    }

    /// The stump of a round tower, with a crystal on a lamp inside.
    fn ruin(&self, plot: &mut Plot, corner: IVec3) {
        let blocks = &self.blocks;
        let centre = corner + raise(IVec2::splat(SIDE / 2), 0);
        for offset in square(9).map(|spot| spot - 4).filter(|offset| offset.length_squared() <= 20) {
            let foot = centre + raise(offset, 0);
            let mut dice = self.dice.at(foot);
            let is_wall = offset.length_squared() > 10 && offset != IVec2::new(0, 4);
            let height = if is_wall { (4 - offset.y + offset.x / 2 + dice.between(-1, 1)).max(0) } else { 0 };
            for up in 0..=height {
                let stone =
                    if dice.chance(0.6 - 0.08 * up as f32) { blocks.mossy_cobblestone } else { blocks.stone_bricks };
                plot.put(foot + IVec3::Y * up, stone);
            }
            let cap = if is_wall && dice.chance(0.5) { blocks.stone_brick_slab } else { BlockId::AIR };
            plot.put(foot + IVec3::Y * (height + 1), cap);
        }
        plot.put(centre + IVec3::Y, blocks.lamp);
        plot.put(centre + IVec3::Y * 2, blocks.crystal);
    }
}
