//! Finds the block that a ray meets.

use glam::{DVec3, IVec3};

use super::World;
use crate::geom::Face;
use crate::registry::BlockId;

/// Where a ray meets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The block's cell.
    pub position: IVec3,
    /// What is there.
    pub block: BlockId,
    /// The side by which the ray enters. A block placed against it goes at `position + face.normal()`.
    pub face: Face,
    /// From the ray's origin, in blocks. Zero if it starts inside the block.
    pub distance: f64,
}

impl World {
    /// The first block within `reach` that `stops` accepts and whose [box](crate::Registry::block_box) the ray
    /// meets inside its cell. Chunks that are not loaded count as air.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        stops: impl Fn(BlockId) -> bool,
    ) -> Option<Hit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        let extent = Some(self.held_extent()).filter(|extent| !extent.is_empty())?;
        let (min, max) = (extent.min.as_dvec3() * 16.0, (extent.max.as_dvec3() + 1.0) * 16.0);
        let (start, _, end) = cross_box(origin, direction, min, max)?;

        let rising = direction.cmpgt(DVec3::ZERO);
        let mut cell = (origin + direction * start).floor().clamp(min, max - 1.0);
        let mut travelled = start;
        while travelled <= reach.min(end) {
            let block = self.block(cell.as_ivec3());
            if let Some([low, high]) = self.registry.block_box(block).filter(|_| stops(block)) {
                let [low, high] = [low, high].map(|corner| cell + corner.as_dvec3().clamp(DVec3::ZERO, DVec3::ONE));
                if let Some((distance, face, _)) = cross_box(origin, direction, low, high) {
                    return (distance <= reach).then_some(Hit { position: cell.as_ivec3(), block, face, distance });
                }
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
}

/// The distance at which a ray enters a box, by which face, and the distance at which it leaves.
fn cross_box(origin: DVec3, direction: DVec3, min: DVec3, max: DVec3) -> Option<(f64, Face, f64)> {
    let parallel = direction.cmpeq(DVec3::ZERO);
    if (parallel & (origin.cmplt(min) | origin.cmpgt(max))).any() {
        return None;
    }
    let (a, b) = ((min - origin) / direction, (max - origin) / direction);
    let entries = DVec3::select(parallel, DVec3::NEG_INFINITY, a.min(b));
    let exit = DVec3::select(parallel, DVec3::INFINITY, a.max(b)).min_element();
    let axis = entries.max_position();
    let entry = entries[axis].max(0.0);
    (entry <= exit).then_some((entry, Face::ALL[2 * axis + usize::from(direction[axis] < 0.0)], exit))
}
