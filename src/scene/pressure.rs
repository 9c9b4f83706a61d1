//! How a scene answers too little memory, or too much.

use glam::IVec3;

use super::reach::{Circumstances, Reach};
use super::{Allowance, Scene};
use crate::world::World;

impl Scene {
    /// Frees the least valuable memory for a chunk that has found no room, or gives the chunk up.
    /// Returns false if the chunk must wait for a later frame.
    pub(super) fn give_way(&mut self, needy: IVec3) -> bool {
        if self.pages.list.iter_mut().fold(false, |any, page| std::mem::take(&mut page.draining) | any) {
            return true;
        }
        if self.pages.list.iter().any(|page| page.used.chunks == 0) {
            // An empty page that is too small is freed at the frame's end, and a larger one can follow.
            return false;
        }
        if let Some(old) = self.entries.get_mut(&needy).and_then(|entry| entry.placement.take()) {
            self.pages.remove(old);
            return true;
        }
        let resident = self.entries.iter().filter(|(_, entry)| entry.placement.is_some()).map(|(&at, _)| at);
        let outermost = resident.chain([needy]).map(|at| self.foci.distance(at)).max().unwrap_or(0);
        let kept = self.foci.region(outermost, 0);
        self.forget_where(|at| !kept.contains(at));
        if outermost < self.reach.loaded(self.foci.shells()) {
            (self.reach, self.range) = (Reach::Cut { shells: outermost }, kept);
        }
        true
    }

    /// Frees the newest pages while there are more than a lowered budget allows. Their chunks load again.
    pub(super) fn fit_allowance(&mut self, allowance: Allowance) {
        while self.pages.bytes() > allowance.bytes
            && let Some(page) = self.pages.list.pop()
        {
            self.move_out_of(page.id);
        }
    }

    /// With everything in range resident: tries another shell, or starts to empty a page that is mostly unused.
    pub(super) fn find_more_work(&mut self, world: &World, allowance: Allowance) -> bool {
        let now = Circumstances { moves: self.foci.moves, allowance, instances: self.pages.used().instances };
        if self.reach.advance(self.foci.shells(), now) {
            self.move_range(world);
            return true;
        }
        self.pages.start_draining(allowance).is_some_and(|page| self.move_out_of(page))
    }

    /// Queues a page's chunks, which stay drawn until they have their new place. Returns whether there were any.
    fn move_out_of(&mut self, page: u64) -> bool {
        let on_page =
            self.entries.iter().filter(|(_, entry)| entry.placement.as_ref().is_some_and(|old| old.page == page));
        let moving: Vec<_> = on_page.map(|(&at, _)| at).collect();
        moving.iter().for_each(|&at| self.enqueue(at));
        !moving.is_empty()
    }
}
