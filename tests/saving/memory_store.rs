//! A store in memory that can be made to fail or to wait.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ashvox::glam::IVec3;
use ashvox::{BoxError, ChunkStore};

#[derive(Default)]
pub struct MemoryStore {
    pub chunks: Mutex<HashMap<IVec3, Vec<u8>>>,
    pub data: Mutex<Vec<u8>>,
    pub is_broken: AtomicBool,
    /// A write waits while this is locked.
    pub gate: Mutex<()>,
}

impl MemoryStore {
    fn check(&self) -> Result<(), BoxError> {
        if self.is_broken.load(Ordering::SeqCst) { Err("the disk is gone".into()) } else { Ok(()) }
    }
}

impl ChunkStore for MemoryStore {
    fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
        self.check().map(|()| self.chunks.lock().unwrap().keys().copied().collect())
    }

    fn read(&self, chunk: IVec3) -> Result<Vec<u8>, BoxError> {
        self.check().map(|()| self.chunks.lock().unwrap()[&chunk].clone())
    }

    fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, data: &[u8]) -> Result<(), BoxError> {
        drop(self.gate.lock());
        self.check()?;
        self.chunks.lock().unwrap().extend(chunks);
        *self.data.lock().unwrap() = data.into();
        Ok(())
    }
}
