//! Where a world's edited chunks are saved.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use glam::IVec3;

use super::index::Index;
use crate::error::{BoxError, Error, Result, catch_panic};
use crate::geom::Bounds;
use crate::registry::Registry;
use crate::world::Chunk;

/// Keeps a [`World`](crate::World)'s saved chunks, as [bytes](Chunk::to_bytes) by chunk position.
///
/// The feature `store` has one that keeps them in a file. While a world has a store, nothing else may write to it.
pub trait ChunkStore: Send + Sync + 'static {
    /// The position of every chunk that it holds. It is called once.
    ///
    /// # Errors
    /// Any, which [`World::set_store`](crate::World::set_store) returns.
    fn positions(&self) -> Result<Vec<IVec3>, BoxError>;

    /// The bytes last written for a chunk that it holds. It is called from several threads at once, also during a
    /// [write](Self::write).
    ///
    /// # Errors
    /// Any. The chunk shows as air, and edits of a part of it fail until it can be read.
    fn read(&self, chunk: IVec3) -> Result<Vec<u8>, BoxError>;

    /// Adds or replaces chunks, and replaces the game's own bytes: all of them or none, and for good by the time that
    /// it returns. One write runs at a time. The chunks are encoded as the iterator yields them.
    ///
    /// # Errors
    /// Any. The world keeps the chunks, and gives them again with its next save.
    fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, data: &[u8]) -> Result<(), BoxError>;
}

impl<S: ChunkStore + ?Sized> ChunkStore for Arc<S> {
    fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
        S::positions(self)
    }

    fn read(&self, chunk: IVec3) -> Result<Vec<u8>, BoxError> {
        S::read(self, chunk)
    }

    fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, data: &[u8]) -> Result<(), BoxError> {
        S::write(self, chunks, data)
    }
}

/// A user's store, as the world, its workers and its renderers share it.
pub struct Archive {
    /// `None` once the world is gone.
    store: RwLock<Option<Box<dyn ChunkStore>>>,
    index: RwLock<Index>,
    unknown_blocks: Mutex<BTreeSet<String>>,
}

impl Archive {
    pub fn new(store: impl ChunkStore) -> Result<Self> {
        let positions = guarded(|| store.positions()).map_err(Error::Store)?;
        if let Some(at) = positions.iter().find(|&&at| !Bounds::ALL.chunks().contains(at)) {
            return Err(Error::Store(format!("it lists a chunk at {at}, outside the range of positions").into()));
        }
        let (store, index) = (RwLock::new(Some(Box::new(store) as _)), RwLock::new(Index::new(positions)));
        Ok(Self { store, index, unknown_blocks: Mutex::default() })
    }

    pub fn index(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// From now on these are read from the store.
    pub fn note_save(&self, chunks: impl IntoIterator<Item = IVec3>) {
        self.index.write().unwrap_or_else(PoisonError::into_inner).add_save(chunks);
    }

    pub fn read(&self, at: IVec3, registry: &Registry) -> Result<Chunk, BoxError> {
        let chunk = Chunk::from_bytes(&self.with_store(|store| store.read(at))?, registry)?;
        if let Some(unknown) = chunk.unknown() {
            let mut names = self.unknown_blocks.lock().unwrap_or_else(PoisonError::into_inner);
            names.extend(unknown.blocks.names.iter().cloned());
        }
        Ok(chunk)
    }

    pub fn write(&self, chunks: &[(IVec3, Arc<Chunk>)], data: &[u8], registry: &Registry) -> Result<()> {
        let encode = |chunk: &Chunk| chunk.to_bytes(registry).expect("a world holds only its registry's ids");
        let mut records = chunks.iter().map(|(at, chunk)| (*at, encode(chunk)));
        self.with_store(|store| store.write(&mut records, data)).map_err(Error::Store)?;
        if records.len() == 0 { Ok(()) } else { Err(Error::Store("it did not take every chunk".into())) }
    }

    pub fn unknown_blocks(&self) -> Vec<String> {
        self.unknown_blocks.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// Drops the store, so that its file can be opened again while workers and renderers still hold the archive.
    pub fn close(&self) {
        self.store.write().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn with_store<T>(&self, call: impl FnOnce(&dyn ChunkStore) -> Result<T, BoxError>) -> Result<T, BoxError> {
        let store = self.store.read().unwrap_or_else(PoisonError::into_inner);
        guarded(|| call(store.as_deref().ok_or("its world has been dropped")?))
    }
}

fn guarded<T>(call: impl FnOnce() -> Result<T, BoxError>) -> Result<T, BoxError> {
    catch_panic(call).unwrap_or_else(|text| Err(format!("the store panicked: {text}").into()))
}
