//! The two programs, run as a user or a script runs them.
#![cfg(feature = "demo")]

mod cameras;
mod crd;
mod data;
mod failures;
mod folder;
mod results;
