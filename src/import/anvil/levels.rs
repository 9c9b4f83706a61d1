//! Where the coarse columns of a scanned save are.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::region;
use super::scan::FIRST_KEPT_LEVEL;
use crate::geom::Node;
use crate::import::cache::{Cache, Key, Scratch};

pub struct Levels {
    cache: Option<Cache>,
    /// By region. The others are in the scratch.
    cached: FxHashMap<IVec2, Key>,
    scratch: Scratch,
}

impl Levels {
    pub fn new(cache: Option<Cache>, cached: Vec<Key>, scratch: Scratch) -> Self {
        Self { cache, cached: cached.into_iter().map(|key| (key.region, key)).collect(), scratch }
    }

    /// `None` if it was not kept or is lost, as when the disk is full or another program has replaced it.
    pub fn record(&self, node: Node) -> Option<Vec<u8>> {
        match self.cached.get(&(node.place >> (region::LEVEL - node.level))) {
            _ if node.level < FIRST_KEPT_LEVEL => None,
            Some(&key) => self.cache.as_ref()?.column(key, node),
            None => self.scratch.column(node),
        }
    }
}
