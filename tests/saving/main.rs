//! Worlds that are saved and come back. The oracle is a plain map of the blocks that were set.

#[path = "../sprites/counting.rs"]
#[allow(dead_code)]
mod counting;
#[cfg(feature = "store")]
mod crashes;
#[cfg(feature = "store")]
mod files;
mod memory_store;
mod records;
mod support;
mod worlds;
