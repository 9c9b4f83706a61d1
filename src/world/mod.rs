//! Blocks in palette-compressed chunks at any position: edits, streaming, saving, rays and collision.

mod chunk;
mod classes;
mod column;
mod halve;
mod journal;
mod loader;
mod optics;
mod raycast;
mod save;
mod source;
mod stream;
mod sweep;
mod tally;
mod unknown;

pub use chunk::Chunk;
pub(crate) use classes::Classes;
pub use column::Column;
#[cfg(feature = "import")]
pub(crate) use halve::HALVE_VERSION;
pub(crate) use halve::halve;
pub(crate) use journal::{Bookmark, Change, Journal};
pub(crate) use optics::{ChunkOptics, Rows, set_bits};
pub use raycast::Hit;
pub use save::ChunkStore;
pub use source::ChunkSource;
pub(crate) use source::Source;
pub use sweep::{Contact, Slide};
pub(crate) use tally::Tally;

use std::fmt;
use std::sync::Arc;

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::{Result, ensure};
use crate::geom::{Bounds, chunk_of};
use crate::registry::{BlockId, Registry};

const MAX_FILL_CHUNKS: u64 = 1 << 24;

/// Blocks at any `i32` position. Whatever was never set is air.
///
/// A world knows nothing of the device. Any number of renderers can draw it, and each shows an edit in its next
/// frame. An edit that fails changes nothing.
pub struct World {
    registry: Registry,
    /// Shared with workers that extract them; an edit copies a chunk that is in use.
    chunks: FxHashMap<IVec3, Arc<Chunk>>,
    air: Arc<Chunk>,
    /// The box around every chunk that was edited.
    written: Bounds,
    journal: Journal,
    stream: Option<stream::Stream>,
    saver: save::Saver,
}

impl World {
    /// A world of air.
    pub fn new(registry: &Registry) -> Self {
        let (chunks, air) = Default::default();
        Self {
            registry: registry.clone(),
            chunks,
            air,
            written: Bounds::EMPTY,
            journal: Journal::default(),
            stream: None,
            saver: save::Saver::default(),
        }
    }

    /// The block types that the world is made of, as of its latest edit or load. [`Registry::latest`] has any newer.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The block at a position: air where nothing is loaded.
    pub fn block(&self, position: impl Into<IVec3>) -> BlockId {
        let position = position.into();
        self.chunk(chunk_of(position)).map_or(BlockId::AIR, |chunk| chunk.get(position))
    }

    /// The chunk at a chunk position, if the world holds one there.
    pub fn chunk(&self, at: IVec3) -> Option<&Chunk> {
        self.chunks.get(&at).map(|chunk| &**chunk)
    }

    /// Every chunk that the world holds, with its position, in no order.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = (IVec3, &Chunk)> {
        self.chunks.iter().map(|(&at, chunk)| (at, &**chunk))
    }

    /// Sets one block.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if the world's registry has no such id, and
    /// [`Source`](crate::Error::Source) if a [streamed](Self::streamed) world cannot load the chunk.
    pub fn set_block(&mut self, position: impl Into<IVec3>, block: BlockId) -> Result<()> {
        let position = position.into();
        check_ids(&self.registry, &[block])?;
        self.fetch(chunk_of(position))?;
        let chunk = self.chunk(chunk_of(position)).unwrap_or(&self.air);
        if chunk.get(position) != block || chunk.unknown().is_some_and(|unknown| unknown.has_block(position)) {
            Arc::make_mut(self.edit(Bounds { min: position, max: position })).set(position, block);
        }
        Ok(())
    }

    /// Sets every block of a box.
    ///
    /// # Errors
    /// As for [`Self::set_block`], and [`Limit`](crate::Error::Limit) if the box touches over 2^24 chunks.
    pub fn fill(&mut self, bounds: Bounds, block: BlockId) -> Result<()> {
        check_ids(&self.registry, &[block])?;
        let count = bounds.chunks().volume();
        ensure!(
            count <= MAX_FILL_CHUNKS,
            Limit,
            "a fill may touch {MAX_FILL_CHUNKS} chunks, not {count}: split the box"
        );
        let pieces = || bounds.chunks().cells().map(|at| (at, bounds.intersection(Bounds::of_chunk(at))));
        for (at, _) in pieces().filter(|&(at, piece)| piece != Bounds::of_chunk(at)) {
            self.fetch(at)?;
        }
        let whole = Arc::new(Chunk::filled(block));
        for (at, piece) in pieces() {
            let chunk = self.edit(piece);
            *chunk = if piece == Bounds::of_chunk(at) && !chunk.has_biomes() {
                whole.clone()
            } else {
                let mut blocks = chunk.blocks();
                piece.cells().for_each(|cell| blocks[Chunk::index(cell)] = block);
                let mut filled = chunk.with_blocks(&blocks);
                filled.forget_unknown(piece);
                Arc::new(filled)
            };
        }
        Ok(())
    }

    /// Replaces the chunk at a chunk position.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if it holds an id that the world's registry lacks, or if its blocks would
    /// lie outside the range of `i32`.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Chunk) -> Result<()> {
        ensure!(Bounds::ALL.chunks().contains(at), Invalid, "the chunk at {at} is outside the range of positions");
        check_ids(&self.registry, chunk.palette())?;
        *self.edit(Bounds::of_chunk(at)) = Arc::new(chunk);
        Ok(())
    }

    /// The tight box around the loaded blocks that are not air.
    pub fn bounds(&self) -> Bounds {
        self.chunks().filter(|(_, chunk)| !chunk.is_air()).fold(Bounds::EMPTY, |bounds, (at, chunk)| {
            if bounds.union(Bounds::of_chunk(at)) == bounds { bounds } else { bounds.union(chunk.bounds_at(at)) }
        })
    }

    /// How many of each block are loaded, by [`BlockId::index`]. Air is not counted.
    pub fn counts(&self) -> Vec<u64> {
        let ids = self.registry.blocks().len();
        let count = |mut tally: Tally, (_, chunk): (_, &Arc<Chunk>)| {
            tally.grow(ids);
            match *chunk.palette() {
                [only] => tally.add_many(only, Chunk::VOLUME as u64),
                _ => tally.add(&chunk.blocks()),
            }
            tally
        };
        let list = |tally: Tally| self.registry.blocks().map(|(block, _)| tally.count(block)).collect();
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let mut counts = self.chunks.par_iter().fold(Tally::default, count).map(list).reduce(|| vec![0; ids], add);
        counts[BlockId::AIR.index()] = 0;
        counts
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The chunk at a position, unless it is air or not loaded.
    pub(crate) fn shared_chunk(&self, at: IVec3) -> Option<&Arc<Chunk>> {
        self.chunks.get(&at).filter(|chunk| !chunk.is_air())
    }

    /// The chunk that holds a box of blocks, noted as edited along with the neighbours that the box touches.
    fn edit(&mut self, blocks: Bounds) -> &mut Arc<Chunk> {
        let at = chunk_of(blocks.min);
        self.registry.catch_up();
        self.pin(at);
        self.written = self.written.union(Bounds { min: at, max: at });
        self.journal.write(Change::Edited(at));
        self.saver.note_edit(at);
        let touched = Bounds { min: blocks.min.saturating_sub(IVec3::ONE), max: blocks.max.saturating_add(IVec3::ONE) };
        for neighbour in
            touched.chunks().cells().filter(|neighbour| *neighbour != at && self.chunks.contains_key(neighbour))
        {
            self.journal.write(Change::Edited(neighbour));
        }
        self.chunks.entry(at).or_insert_with(|| self.air.clone())
    }
}

fn check_ids(registry: &Registry, blocks: &[BlockId]) -> Result<()> {
    let greatest = blocks.iter().copied().max().unwrap_or_default();
    ensure!(
        registry.name(greatest).is_some() || registry.latest().name(greatest).is_some(),
        Invalid,
        "{greatest:?} is not in this world's registry: look its name up with `Registry::id`"
    );
    Ok(())
}

impl Chunk {
    /// [`Self::bounds`] in a world that has the chunk at a chunk position.
    pub(crate) fn bounds_at(&self, at: IVec3) -> Bounds {
        let (local, corner) = (self.bounds(), Bounds::of_chunk(at).min);
        if local.is_empty() { local } else { Bounds { min: corner + local.min, max: corner + local.max } }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("World").field("chunks", &self.chunks.len()).finish_non_exhaustive()
    }
}
