//! What goes wrong on other people's machines gives an error, and never a panic, a hang or a leak.
#![cfg(target_os = "linux")]

mod assisted;
mod failures;
mod inputs;
mod leaks;
mod stage;
mod sweep;
