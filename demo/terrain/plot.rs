//! What stands on the ground of one column of chunks.

use ashvox::glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use ashvox::{BlockId, Bounds, CHUNK_SIDE, Chunk};

use super::dice::Dice;
use super::land::{CEILING, FLOOR};

pub struct Placed {
    pub cell: IVec3,
    pub block: BlockId,
    /// Whether it takes the place of what is there, rather than only of air.
    pub replaces: bool,
}

impl Placed {
    pub fn put_in(&self, chunk: &mut [BlockId; Chunk::VOLUME]) {
        let cell = &mut chunk[Chunk::index(self.cell)];
        if self.replaces || *cell == BlockId::AIR {
            *cell = self.block;
        }
    }
}

/// Takes blocks at any position and keeps those in its column. Every column that a tree reaches draws all of it.
pub struct Plot {
    pub bounds: Bounds,
    pub placed: Vec<Placed>,
}

impl Plot {
    pub fn new(column: IVec2) -> Self {
        let corner = column * CHUNK_SIDE;
        Self {
            bounds: Bounds::new(raise(corner, FLOOR), raise(corner + (CHUNK_SIDE - 1), CEILING)),
            placed: Vec::new(),
        }
    }

    /// One that keeps only the blocks over a spot.
    pub fn of_spot(spot: IVec2) -> Self {
        Self { bounds: Bounds::new(raise(spot, FLOOR), raise(spot, CEILING)), placed: Vec::new() }
    }

    /// The least x and z.
    pub fn corner(&self) -> IVec2 {
        self.bounds.min.xz()
    }

    pub fn put(&mut self, cell: IVec3, block: BlockId) {
        if self.bounds.contains(cell) {
            self.placed.push(Placed { cell, block, replaces: true });
        }
    }

    pub fn stack(&mut self, foot: IVec3, height: i32, block: BlockId) {
        (0..height).for_each(|up| self.put(foot + IVec3::Y * up, block));
    }

    /// Fills the air in a ragged ellipsoid with a horizontal and a vertical radius.
    pub fn blob(&mut self, centre: IVec3, [across, up]: [f32; 2], block: BlockId, dice: Dice) {
        let radii = Vec3::new(across, up, across);
        let (min, max) = (centre - radii.as_ivec3(), centre + radii.as_ivec3());
        for cell in (Bounds { min: min.max(self.bounds.min), max: max.min(self.bounds.max) }).cells() {
            let depth = 1.0 - ((cell - centre).as_vec3() / radii).length_squared();
            if depth > 0.25 || depth > 0.0 && dice.at(cell).chance(0.6) {
                self.placed.push(Placed { cell, block, replaces: false });
            }
        }
    }
}

/// The cell at a height over a spot.
pub fn raise(spot: IVec2, y: i32) -> IVec3 {
    IVec3::new(spot.x, y, spot.y)
}

/// The spots of a square with its least corner at the origin, x varying fastest.
pub fn square(side: i32) -> impl Iterator<Item = IVec2> {
    (0..side * side).map(move |index| IVec2::new(index % side, index / side))
}
