//! A real save and the game's own models, which the project cannot hold.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use ashvox::import::{self, Options, Packs, Structure};
use ashvox::{Bounds, RegistryBuilder};

use crate::files::Input;
use crate::row::{Row, Size, Unset, Work};
use crate::support::{self, Scratch};
use crate::{drawing, programs, reading};

fn path_from(variable: &'static str) -> Result<PathBuf> {
    Ok(std::path::absolute(std::env::var_os(variable).ok_or(Unset(variable))?)?)
}

fn vanilla() -> Result<PathBuf> {
    path_from("ASHVOX_VANILLA")
}

/// One region of a 1.18.1 landscape, or ten copies of it in two rows.
fn save(size: Size) -> Result<Input> {
    let region = fs::read(path_from("ASHVOX_SAMPLES")?.join("worlds/1.18.1_terrain/region/r.0.0.mca"))?;
    let scratch = Scratch::new();
    for copy in 0..size.times(1) {
        scratch.write(&format!("region/r.{}.{}.mca", copy / 2, copy % 2), &region);
    }
    let path = scratch.path("region");
    Ok(Input { amount: import::inspect(&path, &Options::default())?.blocks, path, scratch })
}

/// The whole of the same landscape, or a square at its middle with a tenth of its blocks.
fn cropped(size: Size) -> Result<(Input, Options)> {
    let (path, reach) = (path_from("ASHVOX_SAMPLES")?.join("worlds/1.18.1_terrain"), size.pick(61, 999));
    let crop = Some(Bounds::new([-reach, -999, -reach], [reach, 999, reach]));
    let options = Options { packs: vec![vanilla()?], crop, ..Options::default() };
    Ok((Input { amount: import::inspect(&path, &options)?.blocks, path, scratch: Scratch::new() }, options))
}

fn program(line: &str, size: Size) -> Result<Work> {
    let (Input { path, amount, scratch }, options) = cropped(size)?;
    let Bounds { min, max } = options.crop.unwrap_or(Bounds::ALL);
    let line = format!("{line} -o out.png --crop {},{},{}:{},{},{}", min.x, min.y, min.z, max.x, max.y, max.z);
    let mut command = programs::command(&line, &scratch);
    command.arg(path).arg("--pack").args(options.packs);
    programs::running(amount, command, scratch)
}

fn frame(size: Size) -> Result<Work> {
    let (input, options) = cropped(size)?;
    drawing::frames(input.amount, support::load(&input.path, &options).world, [1280, 720])
}

/// Every state of 1.20.2, or every tenth.
fn states(size: Size) -> Result<Work> {
    let file = path_from("ASHVOX_SAMPLES")?.join("schematics/all_states_1.20.2_v3.schem");
    let (structure, pack) = (Structure::open(file, &Options::default())?, vanilla()?);
    let states: Vec<_> = structure.states().iter().step_by(size.pick(10, 1)).map(|state| state.0.to_owned()).collect();
    Work::new(states.len(), move || {
        let (mut packs, mut builder) = (Packs::open([&pack])?, RegistryBuilder::new());
        for state in &states {
            let block = packs.block(&mut builder, state)?;
            builder.add_block(state, block)?;
        }
        Ok(builder.finish()?)
    })
}

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("real save: library", "blocks", |size| reading::loading(save(size)?)),
        Row::new("real save: library, count", "blocks", |size| reading::counting(save(size)?)),
        Row::new("real save: fastanvil, count", "blocks", |size| reading::counting_with_fastanvil(save(size)?)),
        Row::new("vanilla: library, a registry", "states", states),
        Row::new("vanilla: library, a frame", "blocks", frame),
        Row::new("vanilla: ashvox render", "blocks", |size| program("ashvox render", size)),
        Row::new("vanilla: demo", "blocks", |size| program("ashvox-demo", size)),
    ]
}
