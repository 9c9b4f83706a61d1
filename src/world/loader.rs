//! Worker threads that ask a [`ChunkSource`] for chunks, nearest first.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use glam::IVec3;

use super::Chunk;
use crate::error::{BoxError, Error, Result};
use crate::geom::Bounds;

/// The most chunks that a worker takes at a time.
const MAX_COLUMN: usize = 32;

/// A generator or a store that a streamed [`World`](super::World) takes its chunks from.
///
/// A closure `Fn(IVec3) -> Result<Chunk, BoxError>` is one.
pub trait ChunkSource: Send + Sync + 'static {
    /// The chunk at a chunk position. It is called from several threads at once, and again for a chunk that
    /// comes back into range, when it must give the same blocks.
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError>;

    /// The chunk positions outside which all is air. [`Self::load`] is never asked for those.
    fn bounds(&self) -> Bounds {
        Bounds::ALL
    }
}

impl<F: Fn(IVec3) -> Result<Chunk, BoxError> + Send + Sync + 'static> ChunkSource for F {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        self(chunk)
    }
}

/// Calls the source, turning its errors and panics into [`Error::Source`].
pub fn load(source: &dyn ChunkSource, chunk: IVec3) -> Result<Chunk> {
    let outcome = catch_unwind(AssertUnwindSafe(|| source.load(chunk))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("the source panicked: {}", text.unwrap_or("no message")).into())
    });
    outcome.map_err(|cause| Error::Source { chunk, cause })
}

/// A move of the range: chunks outside it are no longer wanted, and `entering` now are.
pub struct Request {
    pub centre: IVec3,
    pub range: Bounds,
    pub entering: Vec<IVec3>,
}

/// Only workers lock this, so the calling thread never waits while it is sorted.
struct Queue {
    requests: Receiver<Request>,
    /// The nearest last.
    wanted: Vec<IVec3>,
}

impl Queue {
    /// Waits for a column of chunks to load. `None` means that the world is gone.
    fn next(&mut self) -> Option<Vec<IVec3>> {
        let mut centre = None;
        loop {
            let request = match self.requests.try_recv() {
                Ok(request) => request,
                Err(TryRecvError::Empty) if self.wanted.is_empty() => self.requests.recv().ok()?,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return None,
            };
            self.wanted.retain(|&chunk| request.range.contains(chunk));
            self.wanted.extend(request.entering);
            centre = Some(request.centre);
        }
        if let Some(centre) = centre {
            // A column stays together, since stores and generators do much of their work once for each.
            self.wanted.sort_unstable_by_key(|&chunk| {
                let offset = (chunk - centre).as_i64vec3();
                Reverse((offset.with_y(0).length_squared(), offset.x, offset.z, offset.y.abs()))
            });
        }
        let nearest = *self.wanted.last()?;
        let column =
            self.wanted.iter().rev().take_while(|chunk| chunk.with_y(0) == nearest.with_y(0)).take(MAX_COLUMN).count();
        Some(self.wanted.split_off(self.wanted.len() - column))
    }
}

/// The calling thread's ends of the workers' channels. Dropping it stops them after their current chunk.
pub struct Loader {
    requests: Sender<Request>,
    /// In a mutex only so that a world can be shared between threads; it is never locked.
    results: Mutex<Receiver<(IVec3, Result<Chunk>)>>,
}

impl Loader {
    pub fn start(source: &Arc<dyn ChunkSource>) -> Self {
        let (requests, request_receiver) = channel();
        let (result_sender, results) = channel();
        let queue = Arc::new(Mutex::new(Queue { requests: request_receiver, wanted: Vec::new() }));
        // Threads of their own, because a store may block on a disk or a network.
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let (queue, source, results) = (queue.clone(), source.clone(), result_sender.clone());
            thread::spawn(move || {
                let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
                let mut chunks = std::iter::from_fn(next).flat_map(|column| column.into_iter().rev());
                // Sending fails once the world is gone.
                chunks.try_for_each(|chunk| results.send((chunk, load(&*source, chunk))).ok());
            });
        }
        Self { requests, results: Mutex::new(results) }
    }

    pub fn request(&self, request: Request) {
        self.requests.send(request).expect("the workers run until the loader is dropped");
    }

    pub fn results(&mut self) -> &Receiver<(IVec3, Result<Chunk>)> {
        self.results.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
