//! The quadtree that levels of detail are chosen from.

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{Bounds, Face};

/// The coarsest level of detail. Its cells are 4,096 blocks wide.
pub const MAX_LEVEL: u32 = 12;

/// A column of chunks at a level of detail. Its cells are `2^level` blocks wide, and one block high at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub level: u32,
    /// In columns of its own level.
    pub place: IVec2,
}

impl Node {
    pub const SIDES: [Face; 4] = [Face::West, Face::East, Face::North, Face::South];

    /// The node of a level that holds a chunk of the world.
    pub fn holding(chunk: IVec3, level: u32) -> Self {
        Self { level, place: chunk.xz() >> level }
    }

    /// It and the nodes that hold it, up to the coarsest.
    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        (self.level..=MAX_LEVEL).map(move |level| Self { level, place: self.place >> (level - self.level) })
    }

    /// With x varying fastest.
    pub fn children(self) -> [Self; 4] {
        [0, 1, 2, 3]
            .map(|index| Self { level: self.level - 1, place: 2 * self.place + IVec2::new(index & 1, index >> 1) })
    }

    /// It and its eight neighbours, with x varying fastest.
    pub fn around(self) -> [Self; 9] {
        std::array::from_fn(|index| Self {
            place: self.place + IVec2::new(index as i32 % 3, index as i32 / 3) - 1,
            ..self
        })
    }

    /// The width of a cell, in blocks.
    pub fn scale(self) -> i32 {
        1 << self.level
    }

    /// The position of one of its chunks among those of its level.
    pub fn chunk(self, y: i32) -> IVec3 {
        IVec3::new(self.place.x, y, self.place.y)
    }

    /// The chunks of the world that it stands for.
    pub fn chunks(self) -> Bounds {
        let (least, last) = (self.place << self.level, self.scale() - 1);
        Bounds {
            min: IVec3::new(least.x, i32::MIN, least.y),
            max: IVec3::new(least.x + last, i32::MAX, least.y + last),
        }
    }
}
