//! From a program's start to its first picture.

use std::process::Command;

use anyhow::{Result, ensure};
use ashvox::import::{self, Options};
use ashvox::{Camera, Frame, Gpu, GpuOptions, Headless};

use crate::files::{self, Input};
use crate::row::{Row, Size, Work};
use crate::support::Scratch;

/// A command line that starts with `ashvox` or `ashvox-demo`, to run in a folder.
pub fn command(line: &str, folder: &Scratch) -> Command {
    let mut words = line.split_whitespace();
    let is_demo = words.next() == Some("ashvox-demo");
    let mut command =
        Command::new(if is_demo { env!("CARGO_BIN_EXE_ashvox-demo") } else { env!("CARGO_BIN_EXE_ashvox") });
    command.args(words).current_dir(folder.path(""));
    command
}

/// The whole life of a process, whose folder stays until the work is dropped.
pub fn running(amount: u64, mut command: Command, folder: Scratch) -> Result<Work> {
    Work::new(amount, move || {
        let output = command.output()?;
        ensure!(
            output.status.success(),
            "in {}: {}",
            folder.path("").display(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    })
}

/// A command line with the input's path at its end.
pub fn running_on(line: &str, Input { path, amount, scratch }: Input) -> Result<Work> {
    let mut command = command(line, &scratch);
    command.arg(path);
    running(amount, command, scratch)
}

fn library(size: Size) -> Result<Work> {
    let input = files::schem(size)?;
    Work::new(input.amount, move || {
        let imported = import::open(input.path(), &Options::default())?;
        let camera = Camera::look_at([1.0; 3], [0.0; 3]).framing(imported.bounds, 16.0 / 9.0);
        let mut target = Headless::new(&Gpu::new(&GpuOptions::default())?, [1280, 720])?;
        Ok((target.render(&Frame::new(&imported.world, camera))?, target, imported))
    })
}

/// As on a machine where the program has never run, for Mesa's drivers.
fn without_shader_cache(size: Size) -> Result<Work> {
    let Input { path, amount, scratch } = files::schem(size)?;
    let mut command = command("ashvox render -o out.png", &scratch);
    command.arg(path).env("MESA_SHADER_CACHE_DISABLE", "true");
    running(amount, command, scratch)
}

fn landscape(size: Size) -> Result<Work> {
    let (distance, scratch) = (size.pick(3_u64, 11), Scratch::new());
    let command = command(&format!("ashvox-demo -o out.png --distance {distance}"), &scratch);
    running((2 * distance + 1).pow(2), command, scratch)
}

pub fn rows() -> Vec<Row> {
    let on_schem = |name, line| Row::new(name, "blocks", move |size| running_on(line, files::schem(size)?));
    vec![
        Row::new("start: library", "blocks", library),
        on_schem("start: ashvox render", "ashvox render -o out.png"),
        Row::new("start: ashvox, no shader cache", "blocks", without_shader_cache),
        on_schem("start: demo, a file", "ashvox-demo -o out.png"),
        Row::new("start: demo, the landscape", "columns", landscape),
        on_schem("forecast: ashvox crd", "ashvox crd --distance 32 --world"),
    ]
}
