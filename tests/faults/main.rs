//! What goes wrong on other people's machines gives an error, and never a panic, a hang or a leak.
#![cfg(target_os = "linux")]

mod assisted;
mod bodies;
#[allow(dead_code, reason = "the sprites' tests use the rest")]
#[path = "../sprites/counting.rs"]
mod counting;
mod failures;
#[allow(dead_code, reason = "the tests of living worlds use the rest")]
#[path = "../living/host.rs"]
mod host;
mod inputs;
mod leaks;
mod memory;
mod pipeline_cache;
mod stage;
mod sweep;
mod threads;
