//! Runs extraction: in the background, or at once on all cores.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use glam::IVec3;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::error::{Error, catch_panic};
use crate::extract::{Extracted, Surroundings, extract};
use crate::registry::Registry;

/// A kind of extraction.
pub trait Work: Send + 'static {
    type Outcome: Send;
    const JOBS_PER_TASK: usize;
    /// Fewer jobs than this are done sooner than busy workers could be got to help.
    const PARALLEL_FROM: usize;

    fn run(self, registry: &Registry) -> Attempt<Self::Outcome>;
}

/// An outcome, which lacks whatever panicked, and the error in that case.
pub type Attempt<Outcome> = (Outcome, Option<Error>);

/// One extraction of one chunk. A result counts only while its ticket is the chunk's latest.
pub struct Job {
    pub ticket: u64,
    pub around: Surroundings,
}

pub struct Outcome {
    pub at: IVec3,
    pub ticket: u64,
    pub chunk: Extracted,
}

impl Work for Job {
    type Outcome = Outcome;
    const JOBS_PER_TASK: usize = 16;
    const PARALLEL_FROM: usize = 512;

    fn run(self, registry: &Registry) -> Attempt<Outcome> {
        let (at, ticket) = (self.around.at, self.ticket);
        match catch_panic(|| extract(registry, &self.around)) {
            Ok(chunk) => (Outcome { at, ticket, chunk }, None),
            Err(cause) => {
                (Outcome { at, ticket, chunk: Extracted::default() }, Some(Error::Extraction { chunk: at, cause }))
            }
        }
    }
}

/// Keeps the error, unless there is an earlier one.
pub fn outcome_of<T>((outcome, error): Attempt<T>, failure: &mut Option<Error>) -> T {
    *failure = failure.take().or(error);
    outcome
}

pub struct Workers<W: Work = Job> {
    /// Without one, rayon's current pool.
    pub pool: Option<Arc<ThreadPool>>,
    sender: Sender<Vec<Attempt<W::Outcome>>>,
    receiver: Receiver<Vec<Attempt<W::Outcome>>>,
    /// Jobs whose outcome has not been taken.
    pub busy: usize,
    /// The first panic that has not been reported.
    pub failure: Option<Error>,
}

impl<W: Work> Default for Workers<W> {
    fn default() -> Self {
        Self::new(None)
    }
}

impl<W: Work> Workers<W> {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        let (sender, receiver) = channel();
        Self { pool, sender, receiver, busy: 0, failure: None }
    }

    /// The same threads, with none of the jobs that were started.
    pub fn afresh(&self) -> Self {
        Self::new(self.pool.clone())
    }

    /// Runs a function whose parallel iterators are to use the workers' threads.
    pub fn install<T: Send>(&self, run: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
    }

    pub fn run_now(&mut self, registry: &Registry, jobs: Vec<W>) -> Vec<W::Outcome> {
        let attempts: Vec<_> = if jobs.len() < W::PARALLEL_FROM {
            jobs.into_iter().map(|job| job.run(registry)).collect()
        } else {
            self.install(|| jobs.into_par_iter().with_max_len(W::JOBS_PER_TASK).map(|job| job.run(registry)).collect())
        };
        attempts.into_iter().map(|attempt| outcome_of(attempt, &mut self.failure)).collect()
    }

    pub fn start(&mut self, registry: &Registry, mut jobs: impl Iterator<Item = W>) {
        loop {
            let task: Vec<_> = jobs.by_ref().take(W::JOBS_PER_TASK).collect();
            if task.is_empty() {
                return;
            }
            self.busy += task.len();
            let (registry, sender) = (registry.clone(), self.sender.clone());
            let run = move || {
                // The scene may be gone, and then nobody needs the outcomes.
                let _ = sender.send(task.into_iter().map(|job| job.run(&registry)).collect());
            };
            match &self.pool {
                Some(pool) => pool.spawn_fifo(run),
                None => rayon::spawn_fifo(run),
            }
        }
    }

    pub fn finished(&mut self) -> impl Iterator<Item = W::Outcome> {
        self.receiver
            .try_iter()
            .flatten()
            .inspect(|_| self.busy -= 1)
            .map(|attempt| outcome_of(attempt, &mut self.failure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Block, RegistryBuilder, World};

    #[test]
    fn a_panic_is_an_error_on_the_spot_and_in_the_background_and_spoils_no_later_chunk() {
        let mut builder = RegistryBuilder::new();
        let stone = Block::cube(builder.add_colour([255; 4]));
        let stone = builder.add_block("stone", stone).unwrap();
        let mut world = World::new(&builder.finish().unwrap());
        world.set_block([16, 0, 0], stone).unwrap();
        let jobs = || vec![Job { ticket: 0, around: Surroundings::of(&world, IVec3::X, None).unwrap() }];
        // This registry lacks the block.
        let (mut workers, wrong) = (<Workers>::default(), RegistryBuilder::new().finish().unwrap());
        workers.run_now(&wrong, jobs());
        assert!(matches!(workers.failure.take(), Some(Error::Extraction { chunk: IVec3::X, .. })));

        workers.start(&wrong, jobs().into_iter());
        while workers.finished().next().is_none() {
            std::thread::yield_now();
        }
        assert!(workers.failure.take().is_some() && workers.busy == 0);
        assert_eq!(workers.run_now(world.registry(), jobs())[0].chunk.load().instances, 6);
    }
}
