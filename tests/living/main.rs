//! A world that streams, changes and keeps to a memory budget. Whatever happened before, a picture must equal that
//! of a fresh load, and the validation layer must have nothing to say.

mod bodies;
mod budget;
mod churn;
#[path = "../sprites/counting.rs"]
mod counting;
mod edits;
mod history;
mod host;
mod land;
mod levels;
#[path = "../saving/memory_store.rs"]
mod memory_store;
mod pool;
mod saves;
mod sources;
mod split;
mod streaming;
mod support;
