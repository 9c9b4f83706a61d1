//! Real frames in real windows, each test on a display server of its own, judged by what reaches the screen.
#![cfg(all(feature = "demo", target_os = "linux"))]

mod demo;
mod display;
mod faults;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/folder.rs"]
mod folder;
mod hook;
mod opener;
mod samples;
#[path = "../faults/stage.rs"]
mod stage;
#[path = "../faults/sweep.rs"]
mod sweep;
mod target;
mod wayland;
