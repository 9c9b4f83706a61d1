//! The two programs, run as a user or a script runs them.
#![cfg(feature = "demo")]

mod blanks;
mod cache;
mod cameras;
mod composition;
mod crd;
mod data;
mod failures;
mod flags;
mod folder;
mod formats;
mod levels;
mod light;
mod outputs;
mod placed;
mod results;
mod sequences;
#[cfg(target_os = "linux")]
mod streams;
