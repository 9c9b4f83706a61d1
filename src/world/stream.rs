//! Keeps the chunks around moving points loaded.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use rayon::ThreadPool;
use rustc_hash::FxHashSet;

use super::loader::{Arrival, Loader, Request};
use super::save::Archive;
use super::{Change, Chunk, ChunkSource, Source, World};
use crate::error::{Error, Result, ensure};
use crate::geom::{Bounds, ChunkSet, chunk_at, chunk_distance};
use crate::registry::Registry;

/// Chunks stay until they are this much further than those that load, so pacing across a border loads nothing.
const HYSTERESIS: u32 = 1;
/// Bounds the time of one call that does not wait.
const ARRIVALS_PER_CALL: usize = 512;
/// Where the source ends within so many more chunks above the range, those load too, since they cast shadows.
const SHADOW_CHUNKS: i32 = 24;
const MAX_CHUNKS_IN_RANGE: u64 = 1 << 24;

pub struct Stream {
    source: Arc<Source>,
    loader: Loader,
    /// The source's extent, with the saved chunks.
    extent: Bounds,
    /// The eyes and distances that were last asked for.
    views: Vec<(DVec3, u32)>,
    centres: Vec<IVec3>,
    /// The cube that was asked for around each centre.
    shown: Vec<Bounds>,
    wanted: ChunkSet,
    kept: ChunkSet,
    /// How many wanted chunks are not loaded.
    missing: usize,
    /// Chunks that differ from the source's, and so stay loaded until they are saved.
    edited: FxHashSet<IVec3>,
    /// Chunks that are air only because the source failed.
    failed: FxHashSet<IVec3>,
}

impl Stream {
    /// The chunks that one set has and another lacks, if the source may have them.
    fn chunks_between<'a>(&'a self, with: &'a ChunkSet, without: &'a ChunkSet) -> impl Iterator<Item = IVec3> + 'a {
        with.pieces_without(without).flat_map(|piece| self.source.within(piece)).flat_map(Bounds::cells)
    }
}

impl World {
    /// A world that takes its chunks from a source, on worker threads, as [`Self::stream_around`] asks.
    pub fn streamed(registry: &Registry, source: impl ChunkSource) -> Self {
        let source = Arc::new(Source::new(source, registry));
        let stream = Stream {
            loader: Loader::start(&source, None),
            extent: source.extent,
            views: Vec::new(),
            source,
            centres: Vec::new(),
            shown: Vec::new(),
            failed: FxHashSet::default(),
            wanted: ChunkSet::default(),
            kept: ChunkSet::default(),
            missing: 0,
            edited: FxHashSet::default(),
        };
        Self { stream: Some(stream), ..Self::new(registry) }
    }

    /// Loads chunks on your pool from now on, instead of on threads of the world's own. Each call of
    /// [`Self::stream_around`] gives it a few short tasks. A world that is not streamed ignores the call.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        let Some(stream) = &mut self.stream else { return };
        stream.loader = Loader::start(&stream.source, Some(pool));
        let entering = stream
            .chunks_between(&stream.wanted, &ChunkSet::default())
            .filter(|chunk| !self.chunks.contains_key(chunk))
            .collect();
        stream.loader.request(Request { centres: stream.centres.clone(), range: stream.wanted.clone(), entering });
    }

    /// Asks for what a camera at `eye` needs at a chunk render distance, takes in what the workers have finished
    /// and unloads what is far away, unsaved edits aside. Call it once a frame; it never waits.
    ///
    /// No frame draws beyond that distance from `eye`, whatever its own, unless it has [levels of
    /// detail](crate::Detail) and the source has [levels](ChunkSource::levels) or a [list](ChunkSource::columns). One
    /// chunk further is loaded, to know which faces are hidden and how they are lit.
    /// A world that is not streamed ignores the call.
    ///
    /// # Errors
    /// [`Error::Limit`] if more than 2^24 chunks are in range. The source's failures go to [`Self::take_errors`].
    pub fn stream_around(&mut self, eye: DVec3, distance: u32) -> Result<()> {
        self.stream_around_each(&[(eye, distance)])
    }

    /// As [`Self::stream_around`], for several eyes at once, each with its distance, as on a split screen. All load
    /// as high up as the highest, so that they share one sky.
    ///
    /// # Errors
    /// [`Error::Limit`] if more than 2^24 chunks are in their ranges together.
    pub fn stream_around_each(&mut self, views: &[(DVec3, u32)]) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let [wanted, kept] =
            [1, 1 + HYSTERESIS].map(|margin| ranges(views, margin, stream.extent, stream.source.extent.max.y));
        let has_moved = !wanted.clone().eq(stream.wanted.0.iter().copied());
        let boxes = wanted.clone().filter(|_| has_moved).flat_map(|range| stream.source.within(range));
        let count = boxes.map(Bounds::volume).fold(0, u64::saturating_add);
        ensure!(count <= MAX_CHUNKS_IN_RANGE, Limit, "{count} chunks are in range: choose a smaller render distance");
        views.clone_into(&mut stream.views);
        stream.shown.clear();
        stream.shown.extend(views.iter().map(|&(eye, distance)| Bounds::around(chunk_at(eye), distance)));

        if has_moved {
            let (wanted, is_absent) = (ChunkSet(wanted.collect()), |chunk: &IVec3| !self.chunks.contains_key(chunk));
            let entering: Vec<_> = stream.chunks_between(&wanted, &stream.wanted).filter(is_absent).collect();
            stream.missing = stream.missing + entering.len()
                - stream.chunks_between(&stream.wanted, &wanted).filter(is_absent).count();
            (stream.centres, stream.wanted) = (views.iter().map(|&(eye, _)| chunk_at(eye)).collect(), wanted.clone());
            stream.loader.request(Request { centres: stream.centres.clone(), range: wanted, entering });
        }
        if !kept.clone().eq(stream.kept.0.iter().copied()) {
            let before = std::mem::replace(&mut stream.kept, ChunkSet(kept.collect()));
            let leaving = stream.chunks_between(&before, &stream.kept).filter(|chunk| !stream.edited.contains(chunk));
            for chunk in Vec::from_iter(leaving) {
                self.chunks.remove(&chunk);
                if stream.failed.remove(&chunk) {
                    // It may come back with blocks, and a renderer that draws no frame meanwhile has these as they
                    // were.
                    Bounds::around(chunk, 1).cells().for_each(|stale| self.journal.write(Change::Edited(stale)));
                }
            }
        }
        if stream.missing > 0 {
            stream.loader.feed_pool();
        }

        for _ in 0..ARRIVALS_PER_CALL {
            let Some(arrival) = self.stream.as_mut().and_then(|stream| stream.loader.try_next()) else {
                break;
            };
            self.receive(arrival);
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
            let arrival = stream.loader.next();
            self.receive(arrival);
        }
    }

    /// The source's failures since the last call, up to 1,024. Each such chunk is air until it is loaded anew.
    pub fn take_errors(&mut self) -> Vec<Error> {
        self.source().map(|source| source.take_errors()).unwrap_or_default()
    }

    /// Whether a chunk's blocks are known. In a world that is not streamed they always are.
    pub fn is_loaded(&self, chunk: IVec3) -> bool {
        self.stream.as_ref().is_none_or(|stream| self.chunks.contains_key(&chunk) || !stream.source.has(chunk))
    }

    /// The chunks that may hold a block, loaded or not.
    pub fn extent(&self) -> Bounds {
        self.stream.as_ref().map_or(self.written, |stream| stream.extent.union(self.written))
    }

    pub(crate) fn source(&self) -> Option<&Arc<Source>> {
        self.stream.as_ref().map(|stream| &stream.source)
    }

    /// Whether a streamed world's store holds a chunk.
    pub(crate) fn is_saved(&self, at: IVec3) -> bool {
        self.source().is_some_and(|source| source.save_of(at) > 0)
    }

    /// The chunk at a position, if it is neither the source's nor that store's.
    pub(crate) fn edited_chunk(&self, at: IVec3) -> Option<&Arc<Chunk>> {
        self.chunks.get(&at).filter(|_| self.stream.as_ref().is_none_or(|stream| stream.edited.contains(&at)))
    }

    /// Boxes of the chunks that may be drawn. A streamed world holds more, but which depends on where it has been.
    pub(crate) fn shown(&self) -> &[Bounds] {
        self.stream.as_ref().map_or(&[Bounds::ALL], |stream| &stream.shown)
    }

    /// The box around those.
    pub(crate) fn shown_hull(&self) -> Bounds {
        self.shown().iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// How many chunks from an eye in this one streaming ends, if the eye is in the streamed range and the world goes
    /// on.
    pub(crate) fn streamed_distance(&self, eye: IVec3) -> Option<u32> {
        let (extent, around) = (self.extent(), self.shown().iter().filter(|cube| cube.contains(eye)));
        let to_the_edge = |cube: &Bounds| {
            let aside = |corner: IVec3| eye.x.abs_diff(corner.x).min(eye.z.abs_diff(corner.z));
            if cube.intersection(extent) == extent { u32::MAX } else { aside(cube.min).min(aside(cube.max)) }
        };
        around.map(to_the_edge).max().filter(|&distance| distance < u32::MAX && !extent.is_empty())
    }

    /// A box around the chunks that are in memory.
    pub(crate) fn held_extent(&self) -> Bounds {
        self.stream.as_ref().map_or(self.written, |stream| stream.kept.hull().union(self.written))
    }

    /// The chunk y above which the sky counts as open.
    pub(crate) fn ceiling(&self) -> i32 {
        let top = |stream: &Stream| Some(stream.wanted.hull().max.y).filter(|&top| top < stream.extent.max.y);
        self.stream.as_ref().and_then(top).unwrap_or(i32::MAX)
    }

    /// A chunk of a box that is not loaded: if it can, the one that will be last to arrive.
    pub(crate) fn first_missing(&self, chunks: Bounds) -> Option<IVec3> {
        let stream = self.stream.as_ref()?;
        let chunks = Some(chunks.intersection(stream.extent)).filter(|chunks| !chunks.is_empty())?;
        if stream.missing == 0 && stream.wanted.0.iter().any(|wanted| wanted.intersection(chunks) == chunks) {
            return None;
        }
        let centre = stream.centres.iter().min_by_key(|&&centre| chunk_distance(centre, chunks.min));
        let centre = centre.copied().unwrap_or_default();
        let farthest =
            IVec3::select((chunks.min - centre).abs().cmpgt((chunks.max - centre).abs()), chunks.min, chunks.max);
        [farthest].into_iter().chain(chunks.cells()).find(|&chunk| !self.is_loaded(chunk))
    }

    fn receive(&mut self, Arrival { at, after_save, result }: Arrival) {
        let Some(stream) = &mut self.stream else { return };
        // A chunk that is already here may have been edited since it was asked for. So may one that has been saved
        // and unloaded, and that is asked for again when it is wanted.
        if !stream.kept.contains(at) || self.chunks.contains_key(&at) || stream.source.save_of(at) > after_save {
            return;
        }
        let chunk = result.unwrap_or_else(|error| {
            stream.failed.insert(at);
            stream.source.report(error);
            Chunk::default()
        });
        self.arrive(at, chunk);
    }

    fn arrive(&mut self, at: IVec3, chunk: Chunk) {
        self.registry.catch_up();
        if let Some(stream) = &mut self.stream {
            stream.missing -= usize::from(stream.wanted.contains(at));
        }
        let is_blank = chunk.is_air() && !chunk.has_biomes() && chunk.unknown().is_none();
        self.chunks.insert(at, if is_blank { self.air.clone() } else { Arc::new(chunk) });
        self.journal.write(Change::Arrived(at));
    }

    /// Makes sure that a chunk is here, loading it on this thread if need be, so that an edit has its true base.
    pub(super) fn fetch(&mut self, at: IVec3) -> Result<()> {
        let Some(stream) = &self.stream else { return Ok(()) };
        if !self.is_loaded(at) {
            let chunk = stream.source.load(at)?;
            self.arrive(at, chunk);
            self.pin(at);
        } else if stream.failed.contains(&at) && !stream.edited.contains(&at) && stream.source.last_save() > 0 {
            // Or the air that stands in for it would be saved over its blocks.
            *self.edit(Bounds::of_chunk(at)) = Arc::new(stream.source.load(at)?);
        }
        Ok(())
    }

    /// Keeps a chunk that is about to be edited, until it is saved.
    pub(super) fn pin(&mut self, at: IVec3) {
        if !self.is_loaded(at) {
            self.arrive(at, Chunk::default());
        }
        if let Some(stream) = &mut self.stream {
            stream.edited.insert(at);
        }
    }

    pub(super) fn has_streamed(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| !stream.views.is_empty())
    }

    pub(super) fn stream_from(&mut self, archive: &Arc<Archive>) {
        let Some(stream) = &mut self.stream else { return };
        stream.extent = stream.extent.union(stream.source.archive.get_or_init(|| archive.clone()).index().hull);
    }

    /// Lets the chunks that have no unsaved edits come and go like any others.
    pub(super) fn unpin_saved(&mut self, archive: &Arc<Archive>) {
        self.stream_from(archive);
        let Some(views) = self.stream.as_ref().map(|stream| stream.views.clone()) else { return };
        // The ranges must first take in what was built outside the source. If they get too large, the game's own next
        // call says so.
        _ = self.stream_around_each(&views);
        let Some(stream) = &mut self.stream else { return };
        for at in stream.edited.extract_if(|&at| !self.saver.is_unsaved(at)) {
            stream.failed.remove(&at);
            if !stream.kept.contains(at) {
                self.chunks.remove(&at);
            }
        }
        stream.edited.shrink_to_fit();
        self.chunks.shrink_to(2 * self.chunks.len());
    }
}

/// For each view, the chunks of an extent that are within its distance and a margin.
fn ranges(
    views: &[(DVec3, u32)],
    margin: u32,
    extent: Bounds,
    source_top: i32,
) -> impl Iterator<Item = Bounds> + Clone {
    let boxes =
        views.iter().map(move |&(eye, distance)| Bounds::around(chunk_at(eye), distance.saturating_add(margin)));
    let top = boxes.clone().map(|range| range.max.y).max().unwrap_or_default();
    // A build far above the source must not take the shadows of its mountains away.
    let near_tops = [source_top, extent.max.y].into_iter().filter(|&end| end <= top.saturating_add(SHADOW_CHUNKS));
    let top = near_tops.fold(top, i32::max);
    boxes.map(move |range| Bounds { max: range.max.with_y(top), ..range }.intersection(extent))
}
