//! `ashvox-demo`: a small game of walking, flying and building, made of the library's public API alone.

mod app;
mod body;
mod controls;
mod files;
mod game;
mod hotbar;
mod hud;
mod level;
mod materials;
mod player;
#[path = "../tools/shared/mod.rs"]
mod shared;
mod solidity;
mod terrain;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use ashvox::Gpu;
use clap::Parser;
use winit::event_loop::EventLoop;

use crate::game::Game;
use crate::level::Level;
use crate::materials::Materials;
use crate::shared::input::Input;
use crate::shared::output::Pending;
use crate::shared::view::View;

/// Walk, fly and build in an endless landscape, or in a world of your own. The controls are shown on screen.
#[derive(Parser)]
#[command(name = "ashvox-demo", version)]
struct Args {
    /// Anything that `ashvox render` takes. It is never written to [default: an endless landscape]
    world: Option<PathBuf>,
    /// Which landscape
    #[arg(long, value_name = "N", default_value_t = 14, allow_negative_numbers = true)]
    seed: i128,
    /// Write the first view to this PNG file instead of opening a window
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Colour a block with a GLSL fragment shader, which reloads when it changes. Needs the shaderc feature
    #[arg(long, value_name = "BLOCK=FILE", value_parser = materials::assignment)]
    material: Vec<(String, PathBuf)>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    view: View,
}

fn main() -> ExitCode {
    shared::exit_code(run(&Args::parse()))
}

fn run(args: &Args) -> Result<()> {
    let mut level = match &args.world {
        Some(path) => Level::open(path, &args.input)?,
        None => Level::generate(args.seed as u64, &args.input)?,
    };
    level.materials = Materials::load(&args.material, level.world.registry())?;
    match args.output.is_none().then(EventLoop::new) {
        Some(Ok(events)) => app::run(events, level, &args.view),
        Some(Err(_)) => {
            eprintln!("There is no display to open a window on, so here is a picture instead.");
            write_picture(level, args, None)
        }
        None => write_picture(level, args, args.output.as_deref()),
    }
}

fn write_picture(level: Level, args: &Args, output: Option<&Path>) -> Result<()> {
    let gpu = Gpu::new(&args.view.gpu_options())?;
    // One picture can afford to look as far as a GPU does in every frame.
    let mut game = Game::new(level, &args.view, game::FAR)?;
    let picture = game.photograph(&gpu, args.view.size, args.view.msaa.unwrap_or(4))?;
    let path = match output {
        Some(path) => {
            shared::output::ensure_apart(args.world.as_deref(), path)?;
            Pending::png(&picture, path)?.commit()?;
            std::path::absolute(path)?
        }
        None => files::save_picture(&picture)?,
    };
    shared::print(format_args!("Saved {}", path.display()))
}
