//! Hands a world's edited chunks to a store, from which they come back.

mod archive;
mod index;
mod record;

pub(crate) use archive::Archive;
pub use archive::ChunkStore;

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Chunk, World};
use crate::error::{Error, Result, ensure};
use crate::geom::Bounds;

#[derive(Default)]
pub struct Saver {
    archive: Option<Arc<Archive>>,
    /// The chunks edited since the latest save began.
    edited: FxHashSet<IVec3>,
    /// Those that the save under way is writing.
    writing: FxHashSet<IVec3>,
    writer: Option<JoinHandle<Result<()>>>,
}

impl Saver {
    pub fn note_edit(&mut self, chunk: IVec3) {
        self.edited.insert(chunk);
    }

    pub fn is_unsaved(&self, chunk: IVec3) -> bool {
        self.edited.contains(&chunk) || self.writing.contains(&chunk)
    }

    fn join(&mut self) -> Option<Result<()>> {
        Some(self.writer.take()?.join().unwrap_or_else(|_| Err(Error::Store("its thread panicked".into()))))
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.join() {
            log::error!("the last save of a dropped world failed: {error}");
        }
        self.archive.iter().for_each(|archive| archive.close());
    }
}

impl World {
    /// Gives the world the store that it [saves](Self::save) to, and whose chunks take the place of its source's. A
    /// streamed world reads them as they come into range, and any other reads them all now.
    ///
    /// Dropping the world waits for a save that is under way and drops the store. It starts no save.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world has a store, or if this one holds chunks and the world has been edited or
    /// streamed. [`Error::Store`] or [`Error::Source`] if it cannot be read. The world is then as it was.
    pub fn set_store(&mut self, store: impl ChunkStore) -> Result<()> {
        ensure!(self.saver.archive.is_none(), Invalid, "the world already has a store");
        let archive = Arc::new(Archive::new(store)?);
        ensure!(
            archive.index().hull.is_empty() || self.held_extent().is_empty() && !self.has_streamed(),
            Invalid,
            "the store holds a saved world: set it before the world is edited or streamed"
        );
        if self.stream.is_some() {
            self.stream_from(&archive);
        } else {
            let read = |chunk| match archive.read(chunk, &self.registry) {
                Ok(loaded) => Ok((chunk, Arc::new(loaded))),
                Err(cause) => Err(Error::Source { chunk, cause }),
            };
            let positions = archive.index().within(Bounds::ALL);
            for (at, chunk) in positions.into_par_iter().map(read).collect::<Result<Vec<_>>>()? {
                *self.edit(Bounds::of_chunk(at)) = chunk;
                self.saver.edited.remove(&at);
            }
        }
        self.saver.archive = Some(archive);
        Ok(())
    }

    /// The positions of the chunks with edits that no finished save holds, in no order.
    pub fn unsaved_chunks(&self) -> impl Iterator<Item = IVec3> {
        self.saver.edited.union(&self.saver.writing).copied()
    }

    /// The names of the blocks that the registry lacked in the saved chunks read so far, sorted. They show as air,
    /// and stay in the store until their cells are set.
    pub fn unknown_blocks(&self) -> Vec<String> {
        self.saver.archive.as_ref().map(|archive| archive.unknown_blocks()).unwrap_or_default()
    }

    /// Writes every [unsaved chunk](Self::unsaved_chunks) and the game's own `data` to the store, all or nothing, and
    /// waits for that. A streamed world then unloads those chunks like any others.
    ///
    /// A save that is under way ends first. If it has failed, this one takes over its chunks.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world has no store. [`Error::Store`] if that fails: the chunks stay unsaved.
    pub fn save(&mut self, data: &[u8]) -> Result<()> {
        self.finish_save();
        let outcome = self.prepare_save(data)?();
        self.settle_save(outcome)
    }

    /// As [`Self::save`], but on a thread of its own. It saves the world as it is now, and later edits are left for
    /// the next save. [`Self::poll_save`] ends it.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world has no store or [is saving](Self::is_saving), and [`Error::Store`] if no thread
    /// can be started.
    pub fn start_save(&mut self, data: &[u8]) -> Result<()> {
        ensure!(!self.is_saving(), Invalid, "a save is under way: wait until `poll_save` gives its outcome");
        match thread::Builder::new().name("ashvox save".into()).spawn(self.prepare_save(data)?) {
            Ok(writer) => self.saver.writer = Some(writer),
            Err(cause) => self.settle_save(Err(Error::Store(cause.into())))?,
        }
        Ok(())
    }

    /// Whether a save has been started whose outcome [`Self::poll_save`] has not given yet.
    pub fn is_saving(&self) -> bool {
        self.saver.writer.is_some()
    }

    /// The outcome of [`Self::start_save`], once, when it has one. Call it every frame; it never waits.
    #[must_use = "the save may have failed"]
    pub fn poll_save(&mut self) -> Option<Result<()>> {
        if self.saver.writer.as_ref()?.is_finished() { self.finish_save() } else { None }
    }

    fn finish_save(&mut self) -> Option<Result<()>> {
        self.saver.join().map(|outcome| self.settle_save(outcome))
    }

    /// The work of a save. It shares the chunks, so an edit meanwhile copies its chunk.
    fn prepare_save(&mut self, data: &[u8]) -> Result<impl FnOnce() -> Result<()> + use<>> {
        let Some(archive) = self.saver.archive.clone() else {
            return Err(Error::Invalid("the world has nowhere to save to: call `set_store`".into()));
        };
        self.saver.writing = std::mem::take(&mut self.saver.edited);
        let chunks: Vec<(_, Arc<Chunk>)> = self.saver.writing.iter().map(|at| (*at, self.chunks[at].clone())).collect();
        let (data, registry) = (data.to_vec(), self.registry.clone());
        Ok(move || archive.write(&chunks, &data, &registry))
    }

    fn settle_save(&mut self, outcome: Result<()>) -> Result<()> {
        let written = std::mem::take(&mut self.saver.writing);
        if outcome.is_err() {
            self.saver.edited.extend(written);
        } else if let Some(archive) = self.saver.archive.clone() {
            archive.note_save(written);
            self.unpin_saved(&archive);
        }
        outcome
    }
}
