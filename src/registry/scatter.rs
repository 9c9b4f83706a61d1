//! Moves plants off the middle of their cells, by Minecraft's hash of the column.
//!
//! The game has 16 offsets along each axis. A block here gets a look for each of a few spots, and shows the nearest.

use glam::{IVec3, Vec3};

use crate::layout::UNITS_PER_BLOCK;

/// The offsets along an axis that the hash chooses from.
const LEVELS: usize = 16;
/// The most faces and triangles that the copies of one block take together.
const MAX_FACES: usize = 1 << 13;

/// How far a block may be moved, in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub struct Scatter {
    pub sideways: f32,
    pub down: f32,
}

/// The places that a block has looks for.
#[derive(Clone, Copy, Debug)]
pub struct Spots {
    scatter: Scatter,
    /// How many there are along x and along z, and along y.
    across: usize,
    depths: usize,
}

impl Spots {
    /// As many as a block of so many faces, in all its variants, can afford. Four each way are within a texel of the
    /// game's.
    pub fn new(scatter: Scatter, faces: usize) -> Option<Self> {
        let depths = if scatter.down > 0.0 { 2 } else { 1 };
        let grids = [(4, depths), (4, 1), (2, 1)].map(|(across, depths)| Self { scatter, across, depths });
        grids.into_iter().find(|spots| (1..=MAX_FACES).contains(&(faces * spots.count())))
    }

    pub fn count(self) -> usize {
        self.across * self.across * self.depths
    }

    /// The spot of a block. It does not depend on the height, so a tall plant stays in one piece.
    pub fn at(self, position: IVec3) -> usize {
        let bits = i64::from(position.x.wrapping_mul(3_129_871)) ^ (i64::from(position.z) * 116_129_781);
        let hash = (bits.wrapping_mul(bits).wrapping_mul(42_317_861).wrapping_add(bits * 11) >> 16) as usize;
        let step = |shift: u32, steps: usize| (hash >> shift) % LEVELS * steps / LEVELS;
        step(0, self.across) + self.across * (step(8, self.across) + self.across * step(4, self.depths))
    }

    /// In model units.
    pub fn shift(self, spot: usize) -> IVec3 {
        // The mean of the offsets that a step stands for, from 0 to 1.
        let mean = |step: usize, steps: usize| ((step as f32 + 0.5) / steps as f32 * 16.0 - 0.5) / 15.0;
        let Scatter { sideways, down } = self.scatter;
        let aside = |step| ((mean(step, self.across) - 0.5) / 2.0).clamp(-sideways, sideways);
        let (column, depth) = (spot % self.across.pow(2), spot / self.across.pow(2));
        let drop = (mean(depth, self.depths) - 1.0) * down;
        let blocks = Vec3::new(aside(column % self.across), drop, aside(column / self.across));
        // No two columns then put the sheets of neighbouring plants in one plane, whether straight or diagonal.
        let apart = IVec3::new(2, 0, 1) * (2 * column as i32 + 1 - self.across.pow(2) as i32);
        (blocks * UNITS_PER_BLOCK as f32).round().as_ivec3() + apart
    }
}

#[cfg(all(test, feature = "import"))]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::model::Model;
    use crate::registry::{Block, RegistryBuilder};

    const FLOWER: Scatter = Scatter { sideways: 0.25, down: 0.0 };

    #[test]
    fn no_two_spots_share_a_straight_or_diagonal_plane() {
        let spots = Spots::new(FLOWER, 4).unwrap();
        for normal in [[1, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, -1]] {
            let planes = (0..spots.count()).map(|spot| spots.shift(spot).dot(normal.into()));
            assert_eq!(HashSet::<_>::from_iter(planes).len(), 16);
        }
    }

    #[test]
    fn coarse_levels_keep_a_block_in_the_middle() {
        let mut builder = RegistryBuilder::new();
        let (green, pad) = (builder.add_colour([0, 99, 0, 255]), Model::new().cuboid([0.0; 3], [1.0, 0.25, 1.0]));
        let block = Block::new(builder.add_model(pad).unwrap(), [green]).placed(IVec3::ZERO, Some(FLOWER));
        let pad = builder.add_block("pad", block).unwrap();
        let registry = builder.finish().unwrap();
        for position in (0..50).map(|step| IVec3::new(step, 0, 7 * step)) {
            // Only a top that spans its cell is a sheet.
            let has_sheets = |level| registry.looks_at(level).look(pad, || position).sheets.iter().any(Option::is_some);
            assert_eq!([0, 1].map(has_sheets), [false, true]);
        }
    }
}
