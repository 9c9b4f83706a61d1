//! Moves a box through the blocks.

use glam::{BVec3, DVec3, IVec3, Vec3};

use super::World;
use crate::geom::{Bounds, Face, cross_box};
use crate::registry::BlockId;

/// Boxes that overlap by no more than this only touch. It is 32 times the spacing of `f64` at the farthest block.
const SKIN: f64 = 1.0 / 65536.0;
/// A long way is searched in pieces of so many blocks, since the box around a diagonal is mostly beside it.
const PIECE: f64 = 4.0;

/// Where a moving box meets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The block's cell.
    pub position: IVec3,
    /// What is there.
    pub block: BlockId,
    /// The side of the block that the box meets.
    pub face: Face,
    /// The part of the motion that brings the box to rest against that side.
    pub motion: DVec3,
}

/// How far a box got, from [`World::slide_box`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// What to add to its position.
    pub motion: DVec3,
    /// The axes on which a block stopped it. A falling box that is stopped on y stands on the ground.
    pub stopped: BVec3,
}

/// A box on its way into an obstacle. Times are shares of the motion.
struct Approach {
    face: Face,
    /// From the box to the obstacle along each axis: below zero where they overlap.
    gaps: DVec3,
    touches: f64,
    /// When it would be through the skin.
    pierces: f64,
}

impl Approach {
    fn of([low, high]: [DVec3; 2], motion: DVec3, [near, far]: [DVec3; 2]) -> Option<Self> {
        let (rising, still, speed) = (motion.cmpgt(DVec3::ZERO), motion.cmpeq(DVec3::ZERO), motion.abs());
        let gaps = DVec3::select(rising, near - high, low - far);
        let ways_past = DVec3::select(rising, far - low, high - near);
        if (still & (-gaps).min(ways_past).cmple(DVec3::splat(SKIN))).any() {
            return None;
        }
        // It counts as inside only at twice the depth at which it collides, so that rounding cannot take it there.
        let is_ahead = !still & gaps.cmpge(DVec3::splat(-2.0 * SKIN));
        let piercings = DVec3::select(is_ahead, (gaps + SKIN) / speed, DVec3::NEG_INFINITY);
        let leaves = DVec3::select(still, DVec3::INFINITY, (ways_past - SKIN) / speed).min_element();
        let axis = piercings.max_position();
        // The face itself has no skin, or a box that skims a floor would sink a little into each block.
        let mut meetings = piercings;
        meetings[axis] = gaps[axis] / speed[axis];
        (is_ahead.any() && meetings.max_element().max(0.0) < leaves).then(|| Self {
            face: Face::ALL[2 * axis + usize::from(motion[axis] < 0.0)],
            gaps,
            touches: DVec3::select(is_ahead, gaps / speed, DVec3::ZERO).max_element().max(0.0),
            pierces: piercings[axis],
        })
    }
}

impl World {
    /// The [boxes](crate::Registry::block_boxes) of the variant that is drawn at a position, relative to its cell.
    pub fn block_boxes(&self, position: impl Into<IVec3>) -> &[[Vec3; 2]] {
        let position = position.into();
        self.registry.collider(self.block(position), position).boxes()
    }

    /// The first block that `is_solid` accepts and whose [boxes](Self::block_boxes) a box meets as it moves in a
    /// straight line. The box is given by two opposite corners.
    ///
    /// It passes what it only grazes, and can leave a block that it starts in. Blocks end at their cell's sides, and
    /// chunks that are not loaded count as air. A box or a motion that is not finite meets nothing.
    pub fn sweep_box(&self, corners: [DVec3; 2], motion: DVec3, is_solid: impl Fn(BlockId) -> bool) -> Option<Contact> {
        let [low, high] = [corners[0].min(corners[1]), corners[0].max(corners[1])];
        // A box that is all skin would slip between two blocks.
        let padding = (2.0 * SKIN - (high - low) / 2.0).max(DVec3::ZERO);
        let body @ [low, high] = [low - padding, high + padding];
        let [min, max] = self.held_box().filter(|_| is_finite(corners, motion) && motion != DVec3::ZERO)?;
        let (start, _, end) = cross_box(DVec3::ZERO, motion, min - high - 1.0, max - low + 1.0)?;
        let (end, held) = (end.min(1.0), Bounds::new(min.as_ivec3(), (max - 1.0).as_ivec3()));

        let pieces = ((end - start) * motion.abs().max_element() / PIECE).ceil() as u64;
        (0..pieces).find_map(|piece| {
            let times = [piece, piece + 1].map(|piece| end - (end - start) * (pieces - piece) as f64 / pieces as f64);
            let [from, to] = times.map(|time| motion * time);
            let swept = [low + from.min(to) - 2.0 * SKIN, high + from.max(to) + 2.0 * SKIN];
            let [first, last] = swept.map(|corner| corner.floor().as_ivec3());
            let approaches = || {
                let blocks = Bounds::new(first, last).intersection(held).cells().map(|cell| (cell, self.block(cell)));
                let solid = blocks.filter(|&(_, block)| block != BlockId::AIR && is_solid(block));
                solid.flat_map(|(cell, block)| {
                    self.registry.collider(block, cell).boxes_in_cell().filter_map(move |obstacle| {
                        Some((cell, block, Approach::of(body, motion, obstacle.map(|end| end + cell.as_dvec3()))?))
                    })
                })
            };
            let time = approaches().map(|(.., approach)| approach.touches).reduce(f64::min)?;
            // On a floor it also touches the hidden side of the next block, but would pierce the floor sooner.
            let is_touching = |approach: &Approach| (approach.gaps - time * motion.abs()).max_element() <= SKIN;
            let touching = approaches().filter(|(.., approach)| time <= times[1] && is_touching(approach));
            let (position, block, Approach { face, gaps, .. }) =
                touching.min_by(|a, b| a.2.pierces.total_cmp(&b.2.pierces))?;
            // This also takes it back out of the skin, so that rounding errors cannot add up.
            let mut allowed = motion * time;
            allowed[face.axis()] = gaps[face.axis()] * motion[face.axis()].signum();
            Some(Contact { position, block, face, motion: allowed })
        })
    }

    /// Moves a box as [`Self::sweep_box`] does, and then on along whatever it meets.
    ///
    /// Unless it is rising, it climbs ledges up to `step` high. Give zero for a box that is not on the ground.
    pub fn slide_box(
        &self,
        corners: [DVec3; 2],
        motion: DVec3,
        step: f64,
        is_solid: impl Fn(BlockId) -> bool,
    ) -> Slide {
        if !is_finite(corners, motion) {
            return Slide::default();
        }
        let go_on = |mut slide: Slide, mut rest: DVec3| {
            // Each contact ends the motion along one more axis.
            while let Some(contact) = self.sweep_box(corners.map(|corner| corner + slide.motion), rest, &is_solid) {
                slide.motion += contact.motion;
                slide.stopped.set(contact.face.axis(), true);
                rest = DVec3::select(rest.cmpeq(DVec3::ZERO), DVec3::ZERO, rest - contact.motion);
                rest[contact.face.axis()] = 0.0;
            }
            Slide { motion: slide.motion + rest, ..slide }
        };
        let direct = go_on(Slide::default(), motion);
        if !(step > 0.0 && step.is_finite() && motion.y <= 0.0 && (direct.stopped.x || direct.stopped.z)) {
            return direct;
        }
        let raised = go_on(Slide::default(), DVec3::Y * step).motion;
        let across = go_on(Slide { motion: raised, ..Slide::default() }, motion.with_y(0.0));
        let stepped = go_on(across, DVec3::Y * (motion.y - raised.y));
        let progress = |slide: Slide| slide.motion.with_y(0.0).length();
        if progress(stepped) > progress(direct) + SKIN { stepped } else { direct }
    }
}

fn is_finite([a, b]: [DVec3; 2], motion: DVec3) -> bool {
    a.is_finite() && b.is_finite() && motion.is_finite()
}
