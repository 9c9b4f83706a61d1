//! Finds the block that a ray meets.

use glam::{DVec3, IVec3};

use super::World;
use crate::geom::{CHUNK_SIDE, Face, cross_box};
use crate::registry::BlockId;

/// Where a ray meets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The block's cell.
    pub position: IVec3,
    /// What is there.
    pub block: BlockId,
    /// The side by which the ray enters, or that a slanted surface is nearest to facing.
    /// A block placed against it goes at `position + face.normal()`.
    pub face: Face,
    /// From the ray's origin, in blocks. Zero if it starts inside the block.
    pub distance: f64,
}

impl World {
    /// The first block within `reach` that `stops` accepts and whose shape the ray meets inside its cell.
    ///
    /// The shape is that of the variant that is drawn: its [boxes](Self::block_boxes), but the very triangles of its
    /// meshes and slanted quads. Fluids have none, and chunks that are not loaded count as air.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        stops: impl Fn(BlockId) -> bool,
    ) -> Option<Hit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        let [min, max] = self.held_box()?;
        let (start, _, end) = cross_box(origin, direction, min, max)?;

        let rising = direction.cmpgt(DVec3::ZERO);
        let mut cell = (origin + direction * start).floor().clamp(min, max - 1.0);
        let mut travelled = start;
        while travelled <= reach.min(end) {
            let (position, whole_cell) = (cell.as_ivec3(), [DVec3::ZERO, DVec3::ONE]);
            let block = self.block(position);
            if block != BlockId::AIR
                && let collider = self.registry.collider(block, position)
                && !collider.is_empty()
                && stops(block)
                && let Some((distance, face)) = collider.meet_ray(origin - cell, direction, whole_cell)
            {
                return (distance <= reach).then_some(Hit { position, block, face, distance });
            }
            // Each crossing is computed afresh from the origin, so that no error builds up.
            let crossings = (DVec3::select(rising, cell + 1.0, cell) - origin) / direction;
            let crossings = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, crossings);
            let axis = crossings.min_position();
            cell[axis] += direction[axis].signum();
            travelled = crossings[axis];
        }
        None
    }

    /// The least and greatest corner of the space that the chunks in memory take.
    pub(super) fn held_box(&self) -> Option<[DVec3; 2]> {
        let extent = Some(self.held_extent()).filter(|extent| !extent.is_empty())?;
        Some([extent.min.as_dvec3(), extent.max.as_dvec3() + 1.0].map(|corner| corner * f64::from(CHUNK_SIDE)))
    }
}
