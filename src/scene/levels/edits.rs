//! Shows edits in the next frame where a view has full detail, by extracting single chunks. Coarse nodes follow in the
//! background.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::Room;
use super::residents::Residents;
use crate::geom::Node;
use crate::light::Seams;
use crate::scene::follower::Follower;
use crate::scene::relight::{Editable, extract_edits};
use crate::scene::workers::{Job, Outcome, Workers};
use crate::world::World;

pub struct Editor<'a> {
    pub residents: &'a mut Residents,
    pub follower: &'a mut Follower,
    pub workers: &'a mut Workers,
    /// Chunks that have become air.
    pub emptied: Vec<IVec3>,
}

impl Editor<'_> {
    pub fn apply(mut self, world: &World, edited: Vec<IVec3>, room: &mut Room) {
        let own = edited.iter().filter(|&&at| world.edited_chunk(at).is_some() || world.is_saved(at));
        // One that was saved before any frame saw it may be in a column that had nothing.
        self.residents.epoch += u64::from(own.clone().any(|&at| world.edited_chunk(at).is_none()));
        let holders: FxHashSet<_> = own.flat_map(|&at| Node::holding(at, 0).and_ancestors()).collect();
        // Their faces and their light depend on their neighbours.
        let coarse = holders.into_iter().filter(|node| node.level > 0);
        coarse.flat_map(Node::around).for_each(|node| self.residents.mark_stale(node));

        let light = self.follower.baking.has_light();
        let outcomes = extract_edits(&mut self, world, edited, light, world.held_extent().min.y);
        self.follower.forget();
        room.lend(outcomes.iter().map(|outcome| outcome.chunk.load().upload_bytes()).sum());
        self.emptied.iter().for_each(|&at| self.residents.replace(at, None, room.pages));
        for Outcome { at, chunk, .. } in outcomes {
            if chunk.segments.is_empty() {
                self.residents.replace(at, None, room.pages);
            } else if let Ok(page) = room.take(chunk.load(), Default::default) {
                self.residents.replace(at, Some((chunk, page)), room.pages);
            } else {
                self.residents.mark_stale(Node::holding(at, 0));
            }
        }
    }
}

impl Editable for Editor<'_> {
    fn seams(&self, at: IVec3) -> Option<Seams> {
        self.residents.seams(at)
    }

    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let caps = Some(self.residents.begin_edit(at)?);
        if world.is_loaded(at) && world.shared_chunk(at).is_none() {
            self.emptied.push(at);
            return None;
        }
        // Under a ceiling, the world would give the chunk another sky than its node has.
        let around = self.follower.snapshot(world, at).filter(|_| world.ceiling() == i32::MAX);
        if around.is_none() {
            self.residents.mark_stale(Node::holding(at, 0));
        }
        around.map(|around| Job { ticket: 0, around: around.with_caps(caps) })
    }

    fn workers(&mut self) -> &mut Workers {
        self.workers
    }
}
