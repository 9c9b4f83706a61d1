//! Finds the chunks whose light an edit changes: it spreads outwards in waves, for as long as the light at a shared
//! side has changed.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::workers::{Job, Outcome, Workers};
use crate::geom::{Bounds, Face};
use crate::light::Seams;
use crate::registry::Optics;
use crate::world::World;

/// Resident chunks, as edits see them.
pub trait Editable {
    /// Of a chunk that is resident as it was before the edits.
    fn seams(&self, at: IVec3) -> Option<Seams>;
    /// The job that brings a chunk up to date, if there is one to run now.
    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job>;
    fn workers(&mut self) -> &mut Workers;
}

/// Extracts the edited chunks and, if they have `light`, those that the edits relight. `lowest` is the y of the lowest
/// chunk in range.
pub fn extract_edits(
    chunks: &mut impl Editable,
    world: &World,
    edited: Vec<IVec3>,
    light: bool,
    lowest: i32,
) -> Vec<Outcome> {
    let (mut relighting, mut wave) = Relighting::new(world, edited, lowest);
    let mut outcomes = Vec::new();
    while !wave.is_empty() {
        let before: Vec<_> = wave.iter().map(|&at| chunks.seams(at)).collect();
        let jobs = wave.iter().filter_map(|&at| chunks.renew(world, at)).collect();
        let start = outcomes.len();
        outcomes.extend(chunks.workers().run_now(world.registry(), jobs));
        if !light {
            break;
        }
        let mut extracted = outcomes[start..].iter().peekable();
        let seams = wave.into_iter().zip(before).map(|(at, before)| {
            let after = extracted.next_if(|outcome| outcome.at == at).and_then(|outcome| outcome.chunk.seams);
            (at, before.zip(after))
        });
        wave = relighting.next_wave(world, seams);
    }
    outcomes
}

struct Relighting {
    visited: FxHashSet<IVec3>,
    /// Light goes at most one chunk aside or up, but a shadow falls all the way.
    columns: FxHashSet<IVec3>,
    heights: std::ops::RangeInclusive<i32>,
    is_first_wave: bool,
}

impl Relighting {
    /// Returns the first wave too.
    fn new(world: &World, mut edited: Vec<IVec3>, lowest: i32) -> (Self, Vec<IVec3>) {
        let mut visited = FxHashSet::default();
        edited.retain(|&at| visited.insert(at));
        let columns = edited.iter().flat_map(|at| Bounds::around(at.with_y(0), 1).cells()).filter(|at| at.y == 0);
        let top = edited.iter().map(|at| at.y + 1).max().unwrap_or(0);
        let bottom = lowest.saturating_sub(2).max(world.extent().min.y.saturating_sub(1));
        (Self { visited, columns: columns.collect(), heights: bottom..=top, is_first_wave: true }, edited)
    }

    /// The wave after one whose chunks had these seams before and after they were extracted, where both are known.
    fn next_wave(&mut self, world: &World, wave: impl Iterator<Item = (IVec3, Option<(Seams, Seams)>)>) -> Vec<IVec3> {
        let (mut next, is_first_wave) = (Vec::new(), std::mem::take(&mut self.is_first_wave));
        for (at, seams) in wave {
            let has_changed = |face: &Face| match seams {
                Some((before, after)) => before[face.index()] != after[face.index()],
                None => is_first_wave || !is_solid(world, at),
            };
            let neighbours = Face::ALL.into_iter().filter(has_changed).map(|face| at + face.normal());
            let is_affected = |at: &IVec3| self.heights.contains(&at.y) && self.columns.contains(&at.with_y(0));
            next.extend(neighbours.filter(is_affected).filter(|&at| self.visited.insert(at)));
        }
        next
    }
}

fn is_solid(world: &World, at: IVec3) -> bool {
    let blocks = &world.registry().looks().blocks;
    world
        .chunk(at)
        .is_some_and(|chunk| chunk.palette().iter().all(|block| blocks[block.index()].optics == Optics::Solid))
}
