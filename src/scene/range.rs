//! Which chunks a frame's views want resident.

use glam::{DVec3, IVec3};

use super::fit::{Circumstances, Fit};
use super::pages::Allowance;
use crate::geom::{Bounds, ChunkSet, chunk_at, chunk_distance};
use crate::layout::MAX_DISTANCE;
use crate::world::World;

/// Resident chunks stay until they are this many shells further out than those that load.
const HYSTERESIS: u32 = 1;

/// The chunk that a view looks out from, and how far.
#[derive(Clone, Copy, PartialEq)]
pub struct Focus {
    centre: IVec3,
    /// Counting the camera's own chunk as the first.
    shells: u32,
}

impl Focus {
    pub fn new(eye: DVec3, distance: u32) -> Self {
        Self { centre: chunk_at(eye), shells: distance.min(MAX_DISTANCE) + 1 }
    }

    /// Its first shells, up to `most` of them, and `margin` more.
    fn cube(self, most: u32, margin: u32) -> Bounds {
        let radius = (self.shells.min(most) + margin).checked_sub(1);
        radius.map_or(Bounds::EMPTY, |radius| Bounds::around(self.centre, radius))
    }
}

/// The chunks that are within a view's distance, within what a streamed world was asked for, and within the budget.
#[derive(Default)]
pub struct ChunkRange {
    foci: Vec<Focus>,
    /// As [`World::shown`].
    shown: ChunkSet,
    /// How often those two have changed.
    moves: u64,
    fit: Fit,
    /// The moves and the shells that `wanted` was made for.
    settled: Option<(u64, u32)>,
    wanted: ChunkSet,
}

impl ChunkRange {
    /// Takes a frame's foci, each with no more shells than reach the world's chunks.
    pub fn aim(&mut self, foci: impl Iterator<Item = Focus> + Clone, world: &World) {
        let extent = world.extent();
        let trimmed = foci.map(|focus| Focus { shells: focus.shells.min(extent.farthest(focus.centre) + 1), ..focus });
        if !trimmed.clone().eq(self.foci.iter().copied()) || self.shown.0 != world.shown() {
            (self.foci, self.shown) = (trimmed.collect(), ChunkSet(world.shown().to_vec()));
            self.moves += 1;
        }
    }

    /// Brings the wanted chunks up to date. If they may have changed, returns those that were wanted before.
    pub fn settle(&mut self) -> Option<ChunkSet> {
        let now = Some((self.moves, self.loaded_shells()));
        (std::mem::replace(&mut self.settled, now) != now).then(|| {
            let wanted = self.with_margin(0);
            std::mem::replace(&mut self.wanted, wanted)
        })
    }

    pub fn wanted(&self) -> &ChunkSet {
        &self.wanted
    }

    /// Whether a resident chunk may stay. One that is not wanted may stay only where no view would draw it, or a
    /// picture would depend on where the camera has been.
    pub fn keeps(&self) -> impl Fn(IVec3) -> bool {
        let (near, hull, shells) = (self.with_margin(HYSTERESIS), self.shown.hull(), self.loaded_shells());
        let is_drawn = move |at| hull.contains(at) && self.foci.iter().any(|focus| focus.cube(shells, 0).contains(at));
        move |at| self.wanted.contains(at) || near.contains(at) && !is_drawn(at)
    }

    /// The chunks that may stay, and their neighbours.
    pub fn surroundings(&self) -> ChunkSet {
        self.with_margin(HYSTERESIS + 1)
    }

    /// To the nearest focus.
    pub fn distance(&self, at: IVec3) -> u32 {
        self.foci.iter().map(|focus| chunk_distance(at, focus.centre)).min().unwrap_or(0)
    }

    /// A key that ascends towards the nearest focus, a whole shell at a time, and is the same from run to run.
    pub fn nearness(&self, at: IVec3) -> impl Ord + use<> {
        std::cmp::Reverse((self.distance(at), at.x, at.z, at.y))
    }

    /// The shells that are drawn, if the budget allows fewer than the views want.
    pub fn cut(&self) -> Option<u32> {
        Some(self.fit.drawn(self.shells())).filter(|&drawn| drawn < self.shells())
    }

    /// Gives up all but so many shells, since the next does not fit.
    pub fn cut_to(&mut self, shells: u32) {
        if shells < self.loaded_shells() {
            self.fit = Fit::Cut { shells };
            self.settle();
        }
    }

    /// Tries one more shell, if the budget has cut some off and they might fit now. Returns whether it does.
    pub fn try_further(&mut self, allowance: Allowance, instances: u64) -> bool {
        self.fit.advance(self.shells(), Circumstances { moves: self.moves, allowance, instances })
    }

    fn shells(&self) -> u32 {
        self.foci.iter().map(|focus| focus.shells).max().unwrap_or(0)
    }

    fn loaded_shells(&self) -> u32 {
        self.fit.loaded(self.shells())
    }

    fn with_margin(&self, margin: u32) -> ChunkSet {
        let cubes = self.foci.iter().map(|focus| focus.cube(self.loaded_shells(), margin));
        let boxes = cubes.flat_map(|cube| self.shown.0.iter().map(move |shown| cube.intersection(shown.grown(margin))));
        ChunkSet(boxes.filter(|bounds| !bounds.is_empty()).collect())
    }
}
