//! Worker threads that ask a [`ChunkSource`] for chunks, nearest first.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use glam::{IVec2, IVec3};
use rayon::{ThreadPool, Yield};

use super::{Chunk, Column};
use crate::error::{BoxError, Error, Result, catch_panic};
use crate::geom::{Bounds, ChunkSet};

/// The most chunks that a worker takes at a time.
const MAX_COLUMN: usize = 32;
/// Chunks are handed over together for so long, since waking a thread for each would take longer than loading it.
const BATCH_TIME: Duration = Duration::from_millis(1);
/// The columns that wait in a caller's pool for each of its threads: a frame's worth, which holds its own tasks up
/// only a little.
const TASKS_PER_THREAD: usize = 4;

/// A generator or a store that a streamed [`World`](super::World) takes its chunks from.
///
/// A closure `Fn(IVec3) -> Result<Chunk, BoxError>` is one.
pub trait ChunkSource: Send + Sync + 'static {
    /// The chunk at a chunk position. It is called from several threads at once, and again for a chunk that
    /// comes back into range, when it must give the same blocks.
    ///
    /// # Errors
    /// Any. The chunk counts as air, and the error comes through [`World::take_errors`](super::World::take_errors).
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError>;

    /// The chunk positions outside which all is air. [`Self::load`] is never asked for those.
    fn bounds(&self) -> Bounds {
        Bounds::ALL
    }

    /// The x and z of every column of chunks that may hold a block, if the source can list them, as a save can. No other
    /// column is asked for, so the space between them costs nothing. It is called once.
    fn columns(&self) -> Option<Vec<IVec2>> {
        None
    }

    /// The coarsest level of detail that [`Self::load_coarse`] gives, up to [`MAX_LEVEL`](crate::MAX_LEVEL). Coarser
    /// ones are made by halving that one.
    fn levels(&self) -> u32 {
        0
    }

    /// A column at a level of detail from 1 to [`Self::levels`], made without its blocks being loaded.
    ///
    /// Its cells are `2^level` blocks wide and one block high. Column (x, z) stands for the columns of chunks from
    /// `2^level (x, z)` on. A good cell is the block in its middle, with no caves and no small plants.
    ///
    /// # Errors
    /// As for [`Self::load`].
    fn load_coarse(&self, level: u32, column: IVec2) -> Result<Column, BoxError> {
        Err(format!("the source has no level {level} for the column {column}").into())
    }
}

impl<F: Fn(IVec3) -> Result<Chunk, BoxError> + Send + Sync + 'static> ChunkSource for F {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        self(chunk)
    }
}

/// Calls the source, turning its errors and panics into [`Error::Source`].
pub fn load(source: &dyn ChunkSource, chunk: IVec3) -> Result<Chunk> {
    let outcome =
        catch_panic(|| source.load(chunk)).unwrap_or_else(|text| Err(format!("the source panicked: {text}").into()));
    outcome.map_err(|cause| Error::Source { chunk, cause })
}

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

type Arrival = (IVec3, Result<Chunk>);

/// What all workers share.
struct Work {
    queue: Mutex<Queue>,
    source: Arc<dyn ChunkSource>,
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
            batch.push((chunk, load(&*self.source, chunk)));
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
    pub fn start(source: &Arc<dyn ChunkSource>, pool: Option<Arc<ThreadPool>>) -> Self {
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
