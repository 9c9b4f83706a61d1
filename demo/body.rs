//! An upright box that moves among the blocks and never enters one.

use ashvox::glam::{BVec3, DVec3, IVec3};
use ashvox::{BlockId, Bounds, World};

use crate::solidity::Solidity;

/// The corners of the body, from the point between its feet.
const CORNERS: [DVec3; 2] = [DVec3::new(-0.3, 0.0, -0.3), DVec3::new(0.3, 1.8, 0.3)];
/// The highest ledge that is climbed without a jump.
const STEP: f64 = 0.55;
/// Boxes that overlap by less than this only touch. It is well above the rounding error at any block position.
const SLACK: f64 = 1e-5;

/// The blocks, as obstacles.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub world: &'a World,
    pub solidity: &'a Solidity,
}

impl Ground<'_> {
    pub fn is_fluid(self, point: DVec3) -> bool {
        let cell = point.floor().as_ivec3();
        let height = |cell| self.world.registry().fluid_height(self.world.block(cell));
        let is_covered = height(cell.saturating_add(IVec3::Y)).is_some();
        height(cell).is_some_and(|height| is_covered || point.y - f64::from(cell.y) < height.into())
    }

    /// The box around what a block draws in a cell, in world coordinates.
    pub fn drawn_box(self, block: BlockId, cell: IVec3) -> Option<[DVec3; 2]> {
        let corners = self.world.registry().block_box(block)?;
        Some(corners.map(|corner| cell.as_dvec3() + corner.as_dvec3().clamp(DVec3::ZERO, DVec3::ONE)))
    }

    /// Whether a block in a cell would be in a body's way.
    pub fn would_trap(self, block: BlockId, cell: IVec3, feet: DVec3) -> bool {
        self.obstacle(block, cell).is_some_and(|obstacle| overlap(CORNERS.map(|corner| feet + corner), obstacle).all())
    }

    /// Moves a body as far as it can go, sliding along walls. Returns where it ends, and the axes that stopped it.
    pub fn slide(self, feet: DVec3, motion: DVec3, may_step: bool) -> (DVec3, BVec3) {
        let across = |from| self.sweep(self.sweep(from, 0, motion.x), 2, motion.z);
        let fallen = self.sweep(feet, 1, motion.y);
        let mut end = across(fallen);
        if may_step {
            let stepped = self.sweep(across(self.sweep(fallen, 1, STEP)), 1, -STEP);
            let progress = |end: DVec3| (end - feet).with_y(0.0).length();
            if progress(stepped) > progress(end) + SLACK {
                end = stepped;
            }
        }
        (end, (end.with_y(fallen.y) - feet - motion).abs().cmpgt(DVec3::splat(SLACK)))
    }

    fn obstacle(self, block: BlockId, cell: IVec3) -> Option<[DVec3; 2]> {
        self.drawn_box(block, cell).filter(|_| self.solidity.of(block))
    }

    /// Moves along one axis up to the first obstacle. One that the body is inside already lets it out.
    fn sweep(self, feet: DVec3, axis: usize, mut distance: f64) -> DVec3 {
        let body @ [low, high] = CORNERS.map(|corner| feet + corner);
        let motion = DVec3::AXES[axis] * distance;
        let swept = Bounds::new(low.min(low + motion).floor().as_ivec3(), high.max(high + motion).floor().as_ivec3());
        for obstacle @ [near, far] in swept.cells().filter_map(|cell| self.obstacle(self.world.block(cell), cell)) {
            let mut in_line = overlap(body, obstacle);
            in_line.set(axis, true);
            let (ahead, behind) = (near[axis] - high[axis], far[axis] - low[axis]);
            if in_line.all() && distance > 0.0 && ahead > -SLACK {
                distance = distance.min(ahead.max(0.0));
            } else if in_line.all() && distance < 0.0 && behind < SLACK {
                distance = distance.max(behind.min(0.0));
            }
        }
        feet + DVec3::AXES[axis] * distance
    }
}

fn overlap([low, high]: [DVec3; 2], [other_low, other_high]: [DVec3; 2]) -> BVec3 {
    (low + SLACK).cmplt(other_high) & (other_low + SLACK).cmplt(high)
}
