//! Runs extraction: in the background, or at once on all cores.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use glam::IVec3;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::error::{Error, catch_panic};
use crate::extract::{Extracted, Surroundings, extract};
use crate::registry::Registry;

const JOBS_PER_TASK: usize = 16;
/// Fewer chunks than this are done sooner than busy workers could be got to help.
const PARALLEL_FROM: usize = 512;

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

/// An outcome, which is empty if extraction panicked, and the error in that case.
type Attempt = (Outcome, Option<Error>);

impl Job {
    fn run(self, registry: &Registry) -> Attempt {
        let (at, ticket) = (self.around.at, self.ticket);
        match catch_panic(|| extract(registry.looks(), &self.around)) {
            Ok(chunk) => (Outcome { at, ticket, chunk }, None),
            Err(cause) => {
                (Outcome { at, ticket, chunk: Extracted::default() }, Some(Error::Extraction { chunk: at, cause }))
            }
        }
    }
}

/// Keeps the error, unless there is an earlier one.
fn outcome_of((outcome, error): Attempt, failure: &mut Option<Error>) -> Outcome {
    *failure = failure.take().or(error);
    outcome
}

pub struct Workers {
    /// Without one, rayon's current pool.
    pool: Option<Arc<ThreadPool>>,
    sender: Sender<Vec<Attempt>>,
    receiver: Receiver<Vec<Attempt>>,
    /// Jobs whose outcome has not been taken.
    pub busy: usize,
    /// The first panic that has not been reported.
    pub failure: Option<Error>,
}

impl Default for Workers {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Workers {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        let (sender, receiver) = channel();
        Self { pool, sender, receiver, busy: 0, failure: None }
    }

    /// The same threads, with none of the jobs that were started.
    pub fn afresh(&self) -> Self {
        Self::new(self.pool.clone())
    }

    pub fn run_now(&mut self, registry: &Registry, jobs: Vec<Job>) -> Vec<Outcome> {
        let in_parallel =
            |jobs: Vec<Job>| jobs.into_par_iter().with_max_len(JOBS_PER_TASK).map(|job| job.run(registry)).collect();
        let attempts: Vec<_> = match &self.pool {
            _ if jobs.len() < PARALLEL_FROM => jobs.into_iter().map(|job| job.run(registry)).collect(),
            Some(pool) => pool.install(|| in_parallel(jobs)),
            None => in_parallel(jobs),
        };
        attempts.into_iter().map(|attempt| outcome_of(attempt, &mut self.failure)).collect()
    }

    pub fn start(&mut self, registry: &Registry, mut jobs: impl Iterator<Item = Job>) {
        loop {
            let task: Vec<_> = jobs.by_ref().take(JOBS_PER_TASK).collect();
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

    pub fn finished(&mut self) -> impl Iterator<Item = Outcome> {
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
        let (mut workers, wrong) = (Workers::default(), RegistryBuilder::new().finish().unwrap());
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
