//! Runs extraction: in the background, or at once on all cores.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use glam::IVec3;
use rayon::ThreadPool;
use rayon::prelude::*;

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

impl Job {
    fn run(self, registry: &Registry) -> Outcome {
        Outcome { at: self.around.at, ticket: self.ticket, chunk: extract(registry.looks(), &self.around) }
    }
}

pub struct Workers {
    /// Without one, rayon's current pool.
    pool: Option<Arc<ThreadPool>>,
    sender: Sender<Vec<Outcome>>,
    receiver: Receiver<Vec<Outcome>>,
    /// Jobs whose outcome has not been taken.
    pub busy: usize,
}

impl Default for Workers {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Workers {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        let (sender, receiver) = channel();
        Self { pool, sender, receiver, busy: 0 }
    }

    /// The same threads, with none of the jobs that were started.
    pub fn afresh(&self) -> Self {
        Self::new(self.pool.clone())
    }

    pub fn run_now(&self, registry: &Registry, jobs: Vec<Job>) -> Vec<Outcome> {
        if jobs.len() < PARALLEL_FROM {
            return jobs.into_iter().map(|job| job.run(registry)).collect();
        }
        let run = || jobs.into_par_iter().with_max_len(JOBS_PER_TASK).map(|job| job.run(registry)).collect();
        match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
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
        self.receiver.try_iter().flatten().inspect(|_| self.busy -= 1)
    }
}
