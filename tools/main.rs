//! `ashvox`: draws, times and inspects voxel worlds.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed or full stream")]

mod animation;
mod bench;
mod builds;
mod composition;
mod crd;
mod data;
mod drawing;
mod frames;
mod front;
mod inspect;
mod json;
mod labels;
mod layers;
mod names;
mod painter;
mod parts;
mod path;
mod plan;
mod poster;
mod render;
mod shared;
mod shots;
mod silhouette;
mod sink;
mod studio;
mod tiles;

use std::process::ExitCode;

use anyhow::Result;
use ashvox::Gpu;
use clap::Parser;

use crate::shared::print;

/// Draws, times and inspects voxel worlds.
#[derive(Parser)]
#[command(name = "ashvox", version)]
enum Command {
    /// Draw worlds to pictures
    Render(Box<render::Args>),
    /// Time the frames of a camera path
    Bench(Box<bench::Args>),
    /// Count a world's blocks, and list what the packs lack
    Inspect(inspect::Args),
    /// Size the instance buffer for a chunk render distance, or find the distance that fits
    Crd(crd::Args),
    /// List the Vulkan devices, by the numbers that --gpu takes
    Devices,
}

fn main() -> ExitCode {
    shared::exit_code(match Command::parse() {
        Command::Render(args) => render::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Crd(args) => crd::run(&args),
        Command::Devices => list_devices(),
    })
}

fn list_devices() -> Result<()> {
    for (number, device) in Gpu::devices()?.iter().enumerate() {
        let lacks = device.lacks.map(|lacks| format!(", lacks {lacks}")).unwrap_or_default();
        print(format_args!("{number}: {} ({:?}{lacks})", device.name, device.kind))?;
    }
    Ok(())
}
