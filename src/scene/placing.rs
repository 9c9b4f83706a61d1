//! Gives extracted chunks a place in the pages, and answers too little memory, or too much.

use glam::IVec3;

use super::grid::Grid;
use super::pages::{Allowance, NoRoom, Retry};
use super::queue::Queue;
use super::range::ChunkRange;
use super::workers::Outcome;
use crate::sizing::{Load, PageFormat};

pub struct Placer<'a> {
    pub grid: &'a mut Grid,
    pub queue: &'a mut Queue,
    pub range: &'a mut ChunkRange,
    pub allowance: Allowance,
    pub format: PageFormat,
}

impl Placer<'_> {
    /// Places the nearest outcomes, up to a number of chunks and of bytes, and leaves the others in the list.
    pub fn place(&mut self, outcomes: &mut Vec<Outcome>, mut chunks_left: usize, bytes_left: &mut u64) {
        outcomes.sort_by_cached_key(|outcome| self.range.nearness(outcome.at));
        while let Some(next) = outcomes.last().filter(|_| chunks_left > 0 && *bytes_left > 0) {
            if !self.queue.is_current(next.at, next.ticket) {
                outcomes.pop();
                continue;
            }
            let load = next.chunk.load();
            let coming =
                || outcomes.iter().rev().skip(1).map(|outcome| outcome.chunk.load()).fold(Load::default(), Load::plus);
            let mut page = None;
            if load.instances > 0 {
                match self.grid.pages.make_room(load, coming, self.format, self.allowance) {
                    Ok(index) => page = Some(index),
                    Err(NoRoom::AtAll) if self.give_way(next.at) => continue,
                    Err(_) => return,
                }
                chunks_left -= 1;
                *bytes_left = bytes_left.saturating_sub(load.upload_bytes());
            }
            let Some(Outcome { at, chunk, .. }) = outcomes.pop() else { return };
            self.queue.remove(at);
            self.grid.insert(at, chunk, page);
        }
    }

    /// Frees the least valuable memory for a chunk that has found no room, or gives the chunk up.
    /// Returns false if the chunk must wait for a later frame.
    fn give_way(&mut self, needy: IVec3) -> bool {
        if let Some(retry) = self.grid.pages.may_have_room() {
            return retry == Retry::Now;
        }
        if self.grid.remove(needy) {
            return true;
        }
        let placed = self.grid.placed().map(|(at, _)| at);
        let outermost = placed.chain([needy]).map(|at| self.range.distance(at)).max().unwrap_or(0);
        let stays = |at| self.range.distance(at) < outermost;
        self.grid.retain(stays);
        self.queue.retain(stays);
        self.range.cut_to(outermost);
        true
    }

    /// Frees the newest pages while there are more than a lowered budget allows. Their chunks load again.
    pub fn shed_pages(&mut self) {
        while self.grid.pages.bytes() > self.allowance.bytes
            && let Some(page) = self.grid.pages.list.pop()
        {
            self.move_out_of(page.id);
        }
    }

    /// Starts to empty a page that is mostly unused. Returns whether there was one.
    pub fn drain_a_page(&mut self) -> bool {
        self.grid.pages.start_draining(self.allowance).is_some_and(|page| self.move_out_of(page))
    }

    /// Queues a page's chunks, which stay drawn until they have their new place. Returns whether there were any.
    fn move_out_of(&mut self, page: u64) -> bool {
        let on_page = self.grid.placed().filter(|&(_, found)| found == page);
        on_page.map(|(at, _)| self.queue.push(at)).count() > 0
    }
}
