//! `ashvox-demo`: a small game of walking, flying and building, made of the library's public API alone.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed or full stream")]

mod app;
mod body;
mod controls;
mod edits;
mod files;
mod game;
mod hotbar;
mod hud;
mod level;
mod materials;
mod pace;
mod player;
#[path = "../tools/shared/mod.rs"]
mod shared;
mod solidity;
mod terrain;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use winit::event_loop::EventLoop;

use crate::game::Game;
use crate::level::Level;
use crate::materials::Materials;
use crate::shared::destination::Destination;
use crate::shared::input::Input;
use crate::shared::output::{Output, PICTURE, Staged, make_folder};
use crate::shared::view::View;

/// Walk, fly and build in an endless landscape, or in a world of your own. The controls are shown on screen.
#[derive(Parser)]
#[command(name = "ashvox-demo", version)]
#[command(group = clap::ArgGroup::new("reading").args(["origin", "crop", "strict"]).multiple(true).requires("world"))]
struct Args {
    /// Anything that `ashvox render` takes. It is never written to [default: an endless landscape]
    world: Option<PathBuf>,
    /// Which landscape
    #[arg(long, value_name = "N", default_value_t = 14, allow_negative_numbers = true, conflicts_with = "world")]
    seed: i128,
    /// Write the first view to a .png or .jpg file, a folder or - instead of opening a window
    #[arg(short, long, value_name = "OUT")]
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
    let destination = args.output.as_ref().map(|name| Destination::open(name, &args.view)).transpose()?;
    args.view.check()?;
    args.world.iter().try_for_each(|world| args.input.check(std::slice::from_ref(world)))?;
    let mut view = args.view.clone().with_detail(args.view.detail.or(Some(game::DETAIL)));
    let mut level = match &args.world {
        Some(path) => Level::open(path, &args.input, &view)?,
        None => Level::generate(args.seed as u64, &args.input)?,
    };
    level.materials = Materials::load(&args.material, level.world.registry())?;
    let destination = match destination.ok_or_else(EventLoop::new) {
        Ok(destination) => destination,
        Err(Ok(events)) => {
            // Screenshots are to show what the window does.
            view.edges = view.edges.or(Some(ashvox::Edges::Fast));
            return app::run(events, level, &view);
        }
        Err(Err(_)) => {
            shared::tell("There is no display to open a window on, so here is a picture instead.");
            Destination::Folder(files::working_folder()?)
        }
    };
    write_picture(level, &view, destination)
}

fn write_picture(level: Level, view: &View, destination: Destination) -> Result<()> {
    let mut target = view.headless()?;
    // One picture can afford to look as far as a GPU does in every frame.
    let picture = Game::new(level, view, game::FAR)?.first_picture(&mut target)?;
    shared::device::keep_pipelines(target.renderer().gpu());
    let path = match destination {
        Destination::Stream(mut stream) => return stream.write(&stream.format.encode(&picture)?),
        Destination::Picture(path, format) => {
            Staged::new(&[Output { path: path.clone(), kind: PICTURE, bytes: format.encode(&picture)? }])?.commit()?;
            path
        }
        Destination::Folder(folder) => {
            make_folder(&folder)?;
            files::save_picture(&picture, &folder)?
        }
    };
    files::announce(&std::path::absolute(path)?);
    Ok(())
}
