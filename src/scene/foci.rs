//! The places that a frame's views look out from, and the chunks around them.

use glam::{DVec3, IVec3};

use crate::geom::{Bounds, Region, chunk_at, chunk_distance};
use crate::layout::MAX_DISTANCE;

#[derive(Clone, Copy, PartialEq)]
pub struct Focus {
    centre: IVec3,
    /// The shells of chunks that the view wants, counting the camera's own chunk as the first.
    shells: u32,
}

impl Focus {
    pub fn new(eye: DVec3, distance: u32) -> Self {
        Self { centre: chunk_at(eye), shells: distance.min(MAX_DISTANCE) + 1 }
    }
}

#[derive(Default)]
pub struct Foci {
    list: Vec<Focus>,
    /// How often they have changed.
    pub moves: u64,
}

impl Foci {
    /// Takes new ones, with no more shells than reach the world's chunks.
    pub fn set(&mut self, foci: &[Focus], extent: Bounds) {
        let trim = |&Focus { centre, shells }| Focus { centre, shells: shells.min(farthest(extent, centre) + 1) };
        if !foci.iter().map(trim).eq(self.list.iter().copied()) {
            (self.list, self.moves) = (foci.iter().map(trim).collect(), self.moves + 1);
        }
    }

    /// The most shells that any wants.
    pub fn shells(&self) -> u32 {
        self.list.iter().map(|focus| focus.shells).max().unwrap_or(0)
    }

    /// To the nearest centre.
    pub fn distance(&self, at: IVec3) -> u32 {
        self.list.iter().map(|focus| chunk_distance(at, focus.centre)).min().unwrap_or(0)
    }

    /// The chunks in each one's first shells, up to `most` of them, and in `margin` more.
    pub fn region(&self, most: u32, margin: u32) -> Region {
        Region(self.boxes(most, margin).collect())
    }

    /// Whether a region is the one with no margin.
    pub fn span(&self, most: u32, region: &Region) -> bool {
        self.boxes(most, 0).eq(region.0.iter().copied())
    }

    fn boxes(&self, most: u32, margin: u32) -> impl Iterator<Item = Bounds> {
        let around =
            move |focus: &Focus| Some(Bounds::around(focus.centre, (focus.shells.min(most) + margin).checked_sub(1)?));
        self.list.iter().filter_map(around)
    }
}

/// The distance of the farthest chunk of a box.
pub fn farthest(chunks: Bounds, centre: IVec3) -> u32 {
    if chunks.is_empty() { 0 } else { chunk_distance(chunks.min, centre).max(chunk_distance(chunks.max, centre)) }
}
