//! What the snapshots of one registry share: the builder that adds to it, and its latest tables.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::thread::{self, ThreadId};

use super::{BlockId, RegistryBuilder, Tables};
use crate::error::{Error, Result, ensure};

/// Every block's id by name, with those of an extension that is under way.
#[derive(Clone, Default)]
pub struct Ids(Arc<RwLock<HashMap<Arc<str>, BlockId>>>);

impl Ids {
    pub fn get(&self, name: &str) -> Option<BlockId> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).copied()
    }

    pub fn insert(&self, name: Arc<str>, id: BlockId) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(name, id);
    }

    pub fn remove(&self, name: &str) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(name);
    }
}

/// Only extensions wait for one another. The other locks are held for an instant, and never two at once.
pub struct Family {
    pub ids: Ids,
    builder_id: u32,
    builder: Mutex<RegistryBuilder>,
    /// The thread that has the builder.
    extender: Mutex<Option<ThreadId>>,
    latest: Mutex<Arc<Tables>>,
    /// That of the latest tables.
    generation: AtomicU64,
}

/// A thread's hold on the builder.
struct Turn<'a> {
    builder: MutexGuard<'a, RegistryBuilder>,
    extender: &'a Mutex<Option<ThreadId>>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(self.extender) = None;
    }
}

impl Family {
    pub fn new(builder: RegistryBuilder, tables: Arc<Tables>) -> Self {
        Self {
            ids: builder.ids.clone(),
            builder_id: builder.id,
            builder: Mutex::new(builder),
            extender: Mutex::default(),
            generation: tables.generation.into(),
            latest: Mutex::new(tables),
        }
    }

    pub fn latest(&self) -> Arc<Tables> {
        lock(&self.latest).clone()
    }

    pub fn has_outgrown(&self, tables: &Tables) -> bool {
        self.generation.load(Ordering::Acquire) > tables.generation
    }

    pub fn extend<T, E: From<Error>>(&self, add: impl FnOnce(&mut RegistryBuilder) -> Result<T, E>) -> Result<T, E> {
        let (mut turn, old) = (self.take_turn()?, self.latest());
        let builder = &mut *turn.builder;
        self.check(builder)?;
        // An error or a panic may have ended the last turn.
        builder.roll_back(&old);
        let outcome = add(builder)?;
        self.check(builder)?;
        if builder.has_news(&old) {
            let tables = Arc::new(builder.bake(Some(&old))?);
            let generation = tables.generation;
            *lock(&self.latest) = tables;
            self.generation.store(generation, Ordering::Release);
        }
        Ok(outcome)
    }

    fn take_turn(&self) -> Result<Turn<'_>> {
        let this = Some(thread::current().id());
        let is_nested = *lock(&self.extender) == this;
        ensure!(!is_nested, Invalid, "a registry cannot be extended from within its own extension: use the builder");
        let turn = Turn { builder: lock(&self.builder), extender: &self.extender };
        *lock(&self.extender) = this;
        Ok(turn)
    }

    fn check(&self, builder: &RegistryBuilder) -> Result<()> {
        ensure!(builder.id == self.builder_id, Invalid, "an extension has replaced the registry's builder");
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
