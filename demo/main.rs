//! `ashvox-demo`: a small game of walking, flying and building, made of the library's public API alone.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed or full stream")]

mod animals;
mod app;
mod controls;
mod cracks;
mod edits;
mod files;
mod game;
mod ground;
mod hand;
mod hotbar;
mod hud;
mod items;
mod level;
mod materials;
mod outdoors;
mod pace;
mod player;
mod save;
#[path = "../tools/shared/mod.rs"]
mod shared;
mod ship;
mod solidity;
mod terrain;
#[cfg(test)]
mod testing;
mod walker;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;
use winit::event_loop::EventLoop;

use crate::game::Game;
use crate::level::Level;
use crate::materials::Materials;
use crate::save::Save;
use crate::shared::destination::Destination;
use crate::shared::input::Input;
use crate::shared::output::{Output, PICTURE, Staged, make_folder};
use crate::shared::view::View;

/// Walk, fly, sail and build in an endless landscape, or in a world of your own. The controls are shown on screen.
#[derive(Parser)]
#[command(name = "ashvox-demo", version)]
#[command(group = clap::ArgGroup::new("reading").args(["origin", "crop", "strict"]).multiple(true).requires("world"))]
struct Args {
    /// Anything that `ashvox render` takes. It is never written to [default: an endless landscape]
    world: Option<PathBuf>,
    /// Which landscape [default: that of the save, or 14]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "world")]
    seed: Option<i128>,
    /// The file in which the landscape is saved [default: ashvox/saves/seed-N.ashvox in the user's data folder]
    #[arg(long, value_name = "PATH|off")]
    save: Option<PathBuf>,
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
    let is_save_off = args.save.as_ref().is_some_and(|path| path.as_os_str() == "off");
    let has_save_path = args.save.is_some() && !is_save_off;
    shared::refuse_if(
        has_save_path && args.world.is_some(),
        "--save is for the landscape: edits of a WORLD are exported",
    )?;
    shared::refuse_if(
        has_save_path && args.output.is_some(),
        "--save needs a window: --output reads and writes no save",
    )?;
    let destination = args.output.as_ref().map(|name| Destination::open(name, &args.view)).transpose()?;
    args.view.check()?;
    if let Some(world) = &args.world {
        args.input.check(std::slice::from_ref(world), args.view.places.files())?;
    }
    let destination = destination.ok_or_else(EventLoop::new);
    let mut view = args.view.clone().with_detail(args.view.detail.or(Some(game::DETAIL)));
    let mut level = match &args.world {
        Some(path) => Level::open(path, &args.input, &view)?,
        None => {
            let (seed, has_window) = (args.seed.map(|seed| seed as u64), matches!(destination, Err(Ok(_))));
            let save = (has_window && !is_save_off).then(|| Save::open(args.save.as_deref(), seed)).transpose();
            let save =
                save.map_err(|error| anyhow!("{error:#}\nTo play without it, pass --save PATH or --save off."))?;
            Level::generate(save::seed_or_default(seed), save, &args.input, &view)?
        }
    };
    level.materials = Materials::load(&args.material, &level.world.registry().latest())?;
    let destination = match destination {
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
    let mut target = view.headless(view.size())?;
    // One picture can afford to look as far as a GPU does in every frame.
    let mut game = Game::new(level, view, game::FAR)?;
    game.settings.shadows = view.sunlight.shadows.unwrap_or(!shared::device::is_software(target.renderer().gpu()));
    let picture = game.first_picture(&mut target)?;
    shared::device::keep_pipelines(target.renderer().gpu());
    let path = match destination {
        Destination::Stream(mut stream) => return stream.write(&*stream.format.encode(&picture)?),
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
