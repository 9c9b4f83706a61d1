//! The chunks that wait to be extracted, and then placed.
//!
//! Each holds a ticket. A chunk that is queued again gets a new one, which voids the results of older jobs.

use std::sync::Arc;

use glam::IVec3;
use rayon::ThreadPool;
use rustc_hash::FxHashMap;

use super::range::ChunkRange;
use super::workers::{Job, Outcome, Workers};
use crate::extract::Surroundings;
use crate::registry::Registry;

/// Bounds the calling thread's work in a frame that does not wait.
pub const CHUNKS_PER_FRAME: usize = 256;

#[derive(Default)]
pub struct Queue {
    tickets: FxHashMap<IVec3, u64>,
    last_ticket: u64,
    unstarted: Vec<(IVec3, u64)>,
    pub workers: Workers,
    /// Extracted, and not yet placed.
    pub extracted: Vec<Outcome>,
}

impl Queue {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        Self { workers: Workers::new(pool), ..Self::default() }
    }

    /// Forgets every chunk, and keeps the threads.
    pub fn clear(&mut self) {
        *self = Self { workers: self.workers.afresh(), ..Self::default() };
    }

    pub fn is_empty(&self) -> bool {
        self.tickets.is_empty()
    }

    pub fn contains(&self, at: IVec3) -> bool {
        self.tickets.contains_key(&at)
    }

    pub fn chunks(&self) -> impl Iterator<Item = IVec3> {
        self.tickets.keys().copied()
    }

    pub fn is_current(&self, at: IVec3, ticket: u64) -> bool {
        self.tickets.get(&at) == Some(&ticket)
    }

    pub fn push(&mut self, at: IVec3) {
        let ticket = self.issue_ticket(at);
        self.unstarted.push((at, ticket));
    }

    pub fn remove(&mut self, at: IVec3) {
        self.tickets.remove(&at);
    }

    pub fn retain(&mut self, stays: impl Fn(IVec3) -> bool) {
        self.tickets.retain(|&at, _| stays(at));
    }

    /// A job that the caller is about to run.
    pub fn job(&mut self, around: Surroundings) -> Job {
        Job { ticket: self.issue_ticket(around.at), around }
    }

    /// Collects what the workers have finished, and takes the chunks to start next: all, or a frame's worth of the
    /// nearest.
    pub fn take_next(&mut self, range: &ChunkRange, all: bool) -> Vec<IVec3> {
        self.extracted.extend(self.workers.finished());
        if all && self.workers.busy > 0 {
            // Doing the background's jobs again beats blocking on a pool that this thread may be part of.
            self.workers = self.workers.afresh();
            self.unstarted = self.tickets.iter().map(|(&at, &ticket)| (at, ticket)).collect();
        }
        let room = (4 * CHUNKS_PER_FRAME).saturating_sub(self.workers.busy + self.extracted.len());
        let start = if all { 0 } else { self.unstarted.len().saturating_sub(room.min(CHUNKS_PER_FRAME)) };
        if (1..self.unstarted.len()).contains(&start) {
            self.unstarted.select_nth_unstable_by_key(start, |&(at, _)| range.nearness(at));
        }
        let next = self.unstarted.split_off(start).into_iter();
        next.filter(|&(at, ticket)| self.is_current(at, ticket)).map(|(at, _)| at).collect()
    }

    /// Runs jobs on the spot, or else starts them in the background.
    pub fn run(&mut self, registry: &Registry, jobs: Vec<Job>, wait: bool) {
        if wait {
            self.extracted.extend(self.workers.run_now(registry, jobs));
        } else {
            self.workers.start(registry, jobs.into_iter());
        }
    }

    fn issue_ticket(&mut self, at: IVec3) -> u64 {
        self.last_ticket += 1;
        self.tickets.insert(at, self.last_ticket);
        self.last_ticket
    }
}
