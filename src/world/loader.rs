//! Worker threads that ask a source for chunks, nearest first.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use glam::IVec3;
use rayon::{ThreadPool, Yield};

use super::{Chunk, Source};
use crate::error::Result;
use crate::geom::ChunkSet;

/// The most chunks that a worker takes at a time.
const MAX_COLUMN: usize = 32;
/// Chunks are handed over together for so long, since waking a thread for each would take longer than loading it.
const BATCH_TIME: Duration = Duration::from_millis(1);
/// The columns that wait in a caller's pool for each of its threads: a frame's worth, which holds its own tasks up
/// only a little.
const TASKS_PER_THREAD: usize = 4;

/// A move of the range: chunks outside it are no longer wanted, and `entering` now are.
pub struct Request {
    pub centres: Vec<IVec3>,
    pub range: ChunkSet,
    pub entering: Vec<IVec3>,
}

/// Only workers lock this, so the calling thread never waits while it is sorted.
struct Queue {
    requests: Receiver<Request>,
    /// The nearest last.
    wanted: Vec<IVec3>,
}

impl Queue {
    /// A column of chunks to load. If it may `wait` for one, `None` means that the world is gone.
    fn next(&mut self, wait: bool) -> Option<Vec<IVec3>> {
        let mut centres = None;
        loop {
            let request = match self.requests.try_recv() {
                Ok(request) => request,
                Err(TryRecvError::Empty) if wait && self.wanted.is_empty() => self.requests.recv().ok()?,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return None,
            };
            self.wanted.retain(|&chunk| request.range.contains(chunk));
            self.wanted.extend(request.entering);
            centres = Some(request.centres);
        }
        if let Some(centres) = centres {
            // A column stays together, since stores and generators do much of their work once for each.
            self.wanted.sort_unstable_by_key(|&chunk| {
                let offsets = centres.iter().map(|centre| chunk.as_dvec3() - centre.as_dvec3());
                let distances =
                    offsets.map(|offset| (offset.with_y(0.0).length_squared() as u64, offset.y.abs() as u32));
                Reverse(distances.min().map(|(aside, height)| (aside, chunk.x, chunk.z, height)))
            });
        }
        let nearest = *self.wanted.last()?;
        let column =
            self.wanted.iter().rev().take_while(|chunk| chunk.with_y(0) == nearest.with_y(0)).take(MAX_COLUMN).count();
        Some(self.wanted.split_off(self.wanted.len() - column))
    }
}

pub struct Arrival {
    pub at: IVec3,
    /// The world's last save when the load began.
    pub after_save: u64,
    pub result: Result<Chunk>,
}

/// What all workers share.
struct Work {
    queue: Mutex<Queue>,
    source: Arc<Source>,
    arrivals: Sender<Vec<Arrival>>,
    /// The tasks in a caller's pool that have not begun.
    waiting: AtomicUsize,
}

impl Work {
    /// `None` if there was no column to load, or the world is gone.
    fn load_column(&self, wait: bool) -> Option<()> {
        let column = self.queue.lock().unwrap_or_else(PoisonError::into_inner).next(wait)?;
        let (mut batch, mut start) = (Vec::new(), Instant::now());
        for (left, chunk) in column.into_iter().enumerate().rev() {
            let after_save = self.source.last_save();
            batch.push(Arrival { at: chunk, after_save, result: self.source.load(chunk) });
            if left == 0 || start.elapsed() >= BATCH_TIME {
                self.arrivals.send(std::mem::take(&mut batch)).ok()?;
                start = Instant::now();
            }
        }
        Some(())
    }
}

/// The calling thread's ends of the workers' channels. Dropping it stops them after their current batch.
pub struct Loader {
    requests: Sender<Request>,
    /// In a mutex only so that a world can be shared between threads; it is never locked.
    arrivals: Mutex<Receiver<Vec<Arrival>>>,
    /// The rest of the latest batch.
    batch: std::vec::IntoIter<Arrival>,
    work: Arc<Work>,
    pool: Option<Arc<ThreadPool>>,
}

impl Loader {
    pub fn start(source: &Arc<Source>, pool: Option<Arc<ThreadPool>>) -> Self {
        let ((requests, request_receiver), (arrival_sender, arrivals)) = (channel(), channel());
        let queue = Mutex::new(Queue { requests: request_receiver, wanted: Vec::new() });
        let work = Arc::new(Work { queue, source: source.clone(), arrivals: arrival_sender, waiting: 0.into() });
        if pool.is_none() {
            // Threads of their own, because a store may block on a disk or a network.
            for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
                let work = work.clone();
                thread::spawn(move || while work.load_column(true).is_some() {});
            }
        }
        Self { requests, arrivals: Mutex::new(arrivals), batch: Default::default(), work, pool }
    }

    pub fn request(&self, request: Request) {
        self.requests.send(request).expect("the loader holds the queue");
    }

    /// Gives a caller's pool its next few columns. Tasks that spawned their successors would starve the caller's
    /// own, since rayon's threads prefer the work that they made.
    pub fn feed_pool(&self) {
        let Some(pool) = &self.pool else { return };
        for _ in self.work.waiting.load(Ordering::SeqCst)..TASKS_PER_THREAD * pool.current_num_threads() {
            let work = self.work.clone();
            work.waiting.fetch_add(1, Ordering::SeqCst);
            pool.spawn_fifo(move || {
                work.waiting.fetch_sub(1, Ordering::SeqCst);
                work.load_column(false);
            });
        }
    }

    pub fn try_next(&mut self) -> Option<Arrival> {
        if self.batch.len() == 0 {
            self.batch = self.receiver().try_recv().ok()?.into_iter();
        }
        self.batch.next()
    }

    /// Waits for a chunk. One must have been asked for.
    pub fn next(&mut self) -> Arrival {
        self.feed_pool();
        loop {
            if let Some(arrival) = self.try_next() {
                return arrival;
            }
            // This may be the pool's only thread.
            if self.pool.as_ref().and_then(|pool| pool.yield_now()) != Some(Yield::Executed) {
                self.batch = self.receiver().recv().expect("the loader holds a sender").into_iter();
            }
        }
    }

    fn receiver(&mut self) -> &Receiver<Vec<Arrival>> {
        self.arrivals.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
