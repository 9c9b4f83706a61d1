//! Keeps the chunks around a moving point loaded.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use rayon::ThreadPool;
use rustc_hash::FxHashSet;

use super::loader::{self, ChunkSource, Loader, Request};
use super::{Change, Chunk, World};
use crate::error::{Error, Result, ensure};
use crate::geom::{Bounds, chunk_at};
use crate::registry::Registry;

/// Chunks stay until they are this much further than those that load, so pacing across a border loads nothing.
const HYSTERESIS: u32 = 1;
/// Bounds the time of one call that does not wait.
const ARRIVALS_PER_CALL: usize = 512;
/// Where the source ends within so many more chunks above the range, those load too, since they cast shadows.
const SHADOW_CHUNKS: i32 = 24;
const MAX_CHUNKS_IN_RANGE: u64 = 1 << 24;
const MAX_KEPT_ERRORS: usize = 1024;

pub struct Stream {
    source: Arc<dyn ChunkSource>,
    loader: Loader,
    /// Where the source has anything.
    extent: Bounds,
    centre: IVec3,
    wanted: Bounds,
    kept: Bounds,
    /// How many wanted chunks are not loaded.
    missing: usize,
    /// Chunks that differ from the source's, and so are never unloaded.
    edited: FxHashSet<IVec3>,
    errors: Vec<Error>,
}

impl World {
    /// A world that takes its chunks from a source, on worker threads, as [`Self::stream_around`] asks.
    pub fn streamed(registry: &Registry, source: impl ChunkSource) -> Self {
        let source: Arc<dyn ChunkSource> = Arc::new(source);
        let stream = Stream {
            loader: Loader::start(&source, None),
            extent: source.bounds().intersection(Bounds::ALL.chunks()),
            source,
            centre: IVec3::ZERO,
            wanted: Bounds::EMPTY,
            kept: Bounds::EMPTY,
            missing: 0,
            edited: FxHashSet::default(),
            errors: Vec::new(),
        };
        Self { stream: Some(stream), ..Self::new(registry) }
    }

    /// Loads chunks on your pool from now on, instead of on threads of the world's own. Each call of
    /// [`Self::stream_around`] gives it a few short tasks. A world that is not streamed ignores the call.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        let Some(stream) = &mut self.stream else { return };
        stream.loader = Loader::start(&stream.source, Some(pool));
        let entering = stream.wanted.cells().filter(|chunk| !self.chunks.contains_key(chunk)).collect();
        stream.loader.request(Request { centre: stream.centre, range: stream.wanted, entering });
    }

    /// Asks for what a camera at `eye` needs at a chunk render distance, takes in what the workers have finished
    /// and unloads what is far away, edited chunks aside. Call it once a frame; it never waits.
    ///
    /// It loads one chunk further than the distance, to know which faces are hidden and how they are lit. A world
    /// that is not streamed ignores the call.
    ///
    /// # Errors
    /// [`Error::Limit`] if more than 2^24 chunks are in range. The source's failures go to [`Self::take_errors`].
    pub fn stream_around(&mut self, eye: DVec3, distance: u32) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let centre = chunk_at(eye);
        let range = |margin| {
            let mut range = Bounds::around(centre, distance.saturating_add(margin));
            if range.max.y.saturating_add(SHADOW_CHUNKS) >= stream.extent.max.y {
                range.max.y = stream.extent.max.y;
            }
            range.intersection(stream.extent)
        };
        let (wanted, kept) = (range(1), range(1 + HYSTERESIS));
        let count = wanted.volume();
        ensure!(count <= MAX_CHUNKS_IN_RANGE, Limit, "{count} chunks are in range: choose a smaller render distance");

        if wanted != stream.wanted {
            let absent = |within: Bounds, outside| {
                within.without(outside).flat_map(Bounds::cells).filter(|chunk| !self.chunks.contains_key(chunk))
            };
            let entering: Vec<_> = absent(wanted, stream.wanted).collect();
            stream.missing = stream.missing + entering.len() - absent(stream.wanted, wanted).count();
            (stream.centre, stream.wanted) = (centre, wanted);
            stream.loader.request(Request { centre, range: wanted, entering });
        }
        for chunk in stream.kept.without(kept).flat_map(Bounds::cells).filter(|chunk| !stream.edited.contains(chunk)) {
            self.chunks.remove(&chunk);
        }
        stream.kept = kept;
        if stream.missing > 0 {
            stream.loader.feed_pool();
        }

        for _ in 0..ARRIVALS_PER_CALL {
            let Some((at, result)) = self.stream.as_mut().and_then(|stream| stream.loader.try_next()) else {
                break;
            };
            self.receive(at, result);
        }
        Ok(())
    }

    /// Whether everything that [`Self::stream_around`] last asked for is loaded.
    pub fn is_ready(&self) -> bool {
        self.stream.as_ref().is_none_or(|stream| stream.missing == 0)
    }

    /// Blocks until [`Self::is_ready`].
    pub fn wait_until_ready(&mut self) {
        while let Some(stream) = self.stream.as_mut().filter(|stream| stream.missing > 0) {
            let (at, result) = stream.loader.next();
            self.receive(at, result);
        }
    }

    /// The source's failures since the last call, up to 1,024. Each such chunk is air until it is loaded anew.
    pub fn take_errors(&mut self) -> Vec<Error> {
        self.stream.as_mut().map(|stream| std::mem::take(&mut stream.errors)).unwrap_or_default()
    }

    /// Whether a chunk's blocks are known. In a world that is not streamed they always are.
    pub fn is_loaded(&self, chunk: IVec3) -> bool {
        self.stream.as_ref().is_none_or(|stream| !stream.extent.contains(chunk) || self.chunks.contains_key(&chunk))
    }

    /// The chunks that may hold a block, loaded or not.
    pub fn extent(&self) -> Bounds {
        self.stream.as_ref().map_or(self.written, |stream| stream.extent.union(self.written))
    }

    /// A box around the chunks that are in memory.
    pub(crate) fn held_extent(&self) -> Bounds {
        self.stream.as_ref().map_or(self.written, |stream| stream.kept.union(self.written))
    }

    /// The chunk y above which the sky counts as open.
    pub(crate) fn ceiling(&self) -> i32 {
        self.stream
            .as_ref()
            .filter(|stream| stream.wanted.max.y < stream.extent.max.y)
            .map_or(i32::MAX, |stream| stream.wanted.max.y)
    }

    /// A chunk of a box that is not loaded: if it can, the one that will be last to arrive.
    pub(crate) fn first_missing(&self, chunks: Bounds) -> Option<IVec3> {
        let stream = self.stream.as_ref()?;
        let chunks = Some(chunks.intersection(stream.extent)).filter(|chunks| !chunks.is_empty())?;
        if stream.missing == 0 && stream.wanted.intersection(chunks) == chunks {
            return None;
        }
        let farthest = IVec3::select(
            (chunks.min - stream.centre).abs().cmpgt((chunks.max - stream.centre).abs()),
            chunks.min,
            chunks.max,
        );
        [farthest].into_iter().chain(chunks.cells()).find(|chunk| !self.chunks.contains_key(chunk))
    }

    fn receive(&mut self, at: IVec3, result: Result<Chunk>) {
        let result = result.and_then(|chunk| self.accept(at, chunk));
        let Some(stream) = &mut self.stream else { return };
        // A chunk that is already here may have been edited since it was asked for.
        if !stream.kept.contains(at) || self.chunks.contains_key(&at) {
            return;
        }
        let chunk = result.unwrap_or_else(|error| {
            if stream.errors.len() < MAX_KEPT_ERRORS {
                stream.errors.push(error);
            }
            Chunk::default()
        });
        self.arrive(at, chunk);
    }

    fn accept(&self, at: IVec3, chunk: Chunk) -> Result<Chunk> {
        self.check(chunk.palette()).map_err(|error| Error::Source { chunk: at, cause: error.into() })?;
        Ok(chunk)
    }

    fn arrive(&mut self, at: IVec3, chunk: Chunk) {
        if let Some(stream) = &mut self.stream {
            stream.missing -= usize::from(stream.wanted.contains(at));
        }
        self.chunks.insert(at, if chunk.is_air() && !chunk.has_biomes() { self.air.clone() } else { Arc::new(chunk) });
        self.journal.write(Change::Arrived(at));
    }

    /// Makes sure that a chunk is here, loading it on this thread if need be, so that an edit has its true base.
    pub(super) fn fetch(&mut self, at: IVec3) -> Result<()> {
        if let Some(stream) = self.stream.as_ref().filter(|_| !self.is_loaded(at)) {
            let chunk = self.accept(at, loader::load(&*stream.source, at)?)?;
            self.arrive(at, chunk);
            self.pin(at);
        }
        Ok(())
    }

    /// Keeps a chunk that is about to be edited for good.
    pub(super) fn pin(&mut self, at: IVec3) {
        if !self.is_loaded(at) {
            self.arrive(at, Chunk::default());
        }
        if let Some(stream) = &mut self.stream {
            stream.edited.insert(at);
        }
    }
}
