//! Follows the world's journal: finds what can now be extracted, and redoes what an edit has touched or relit.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::Scene;
use super::workers::Outcome;
use crate::geom::{Bounds, Face};
use crate::registry::Optics;
use crate::world::{Change, World};

impl Scene {
    /// Queues what the arrivals complete, and returns the edited chunks.
    pub(super) fn follow(&mut self, world: &World) -> Vec<IVec3> {
        let mut edited = Vec::new();
        let previous = self.bookmark.replace(world.journal().end());
        let Some(changes) = previous.and_then(|bookmark| world.journal().since(bookmark)) else {
            // Too much has changed to be listed, unless the scene is new.
            self.columns = Default::default();
            edited.extend(
                self.entries.keys().copied().chain(world.chunks().map(|(at, _)| at)).filter(|_| previous.is_some()),
            );
            self.ceiling = world.ceiling();
            return edited;
        };
        for change in changes {
            let (Change::Edited(at) | Change::Arrived(at)) = change;
            let shades_the_lit = self.columns.touch(at) && world.shared_chunk(at).is_some();
            if matches!(change, Change::Edited(_)) || shades_the_lit {
                edited.push(at);
            }
            if matches!(change, Change::Arrived(_)) {
                self.waiting.remove(&at).into_iter().flatten().chain([at]).for_each(|at| self.discover(world, at));
            }
        }

        let (old, new) = (std::mem::replace(&mut self.ceiling, world.ceiling()), world.ceiling());
        if old != new && self.baking.light.is_some() {
            let passed = old.min(new) + 1..=old.max(new);
            edited.extend(
                world.chunks().filter(|(at, chunk)| passed.contains(&at.y) && !chunk.is_air()).map(|(at, _)| at),
            );
            self.columns.forget_heights();
            // What waited for a chunk above the new ceiling need wait no more.
            std::mem::take(&mut self.waiting).into_values().flatten().for_each(|at| self.discover(world, at));
        }
        edited
    }

    /// Whether all that decides a chunk's instances is loaded. If not, it is looked at again when that arrives.
    pub(super) fn can_extract(&mut self, world: &World, at: IVec3) -> bool {
        let mut needed = Bounds::around(at, 1);
        if self.baking.light.is_some() {
            needed.max.y = world.ceiling().max(needed.max.y);
        }
        let Some(missing) = world.first_missing(needed) else { return true };
        let waiting = self.waiting.entry(missing).or_default();
        if !waiting.contains(&at) {
            waiting.push(at);
        }
        false
    }

    /// Extracts the edited chunks, then their neighbours for as long as the light at a shared side has changed.
    pub(super) fn extract_edits(&mut self, world: &World, edited: Vec<IVec3>) -> Vec<Outcome> {
        let mut visited = FxHashSet::default();
        let mut wave: Vec<_> = edited.into_iter().filter(|&at| visited.insert(at)).collect();
        // Light goes at most one chunk aside or up, but a shadow falls all the way.
        let columns: FxHashSet<_> =
            wave.iter().flat_map(|at| Bounds::around(at.with_y(0), 1).cells()).filter(|at| at.y == 0).collect();
        let top = wave.iter().map(|at| at.y + 1).max().unwrap_or(0);
        let bottom = self.range.hull().min.y.saturating_sub(2).max(world.extent().min.y.saturating_sub(1));
        let is_affected = |at: &IVec3| (bottom..=top).contains(&at.y) && columns.contains(&at.with_y(0));

        let (mut outcomes, mut is_first_wave) = (Vec::new(), true);
        while !wave.is_empty() {
            let seams: Vec<_> = wave
                .iter()
                .map(|at| self.entries.get(at).and_then(|entry| entry.seams.filter(|_| entry.ticket.is_none())))
                .collect();
            let jobs = wave.iter().filter_map(|&at| self.renew(world, at)).collect();
            let start = outcomes.len();
            outcomes.extend(self.workers.run_now(world.registry(), jobs));
            if self.baking.light.is_none() {
                break;
            }
            let mut extracted = outcomes[start..].iter().peekable();
            let mut next = Vec::new();
            for (at, before) in wave.into_iter().zip(seams) {
                let after = extracted.next_if(|outcome| outcome.at == at).and_then(|outcome| outcome.chunk.seams);
                let changed = |face: &Face| match before.zip(after) {
                    Some((before, after)) => before[face.index()] != after[face.index()],
                    None => is_first_wave || !is_solid(world, at),
                };
                let neighbours = Face::ALL.into_iter().filter(changed).map(|face| at + face.normal());
                next.extend(neighbours.filter(is_affected).filter(|&at| visited.insert(at)));
            }
            (wave, is_first_wave) = (next, false);
        }
        outcomes
    }
}

fn is_solid(world: &World, at: IVec3) -> bool {
    let blocks = &world.registry().looks().blocks;
    world
        .chunk(at)
        .is_some_and(|chunk| chunk.palette().iter().all(|block| blocks[block.index()].optics == Optics::Solid))
}
