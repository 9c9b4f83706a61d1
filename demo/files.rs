//! Screenshots and exports, numbered in a folder. Each appears whole, and replaces nothing.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ashvox::image::RgbaImage;
use ashvox::{Bounds, World, import};

use crate::shared::output::temporary_file;
use crate::shared::picture::Format;
use crate::shared::signals::Postponed;
use crate::shared::{print, tell};

pub fn working_folder() -> Result<PathBuf> {
    std::env::current_dir().context("there is no working folder to write in")
}

/// Says where a file is, on standard error if standard output is full.
pub fn announce(path: &Path) {
    let line = format!("Saved {}", path.display());
    print(&line).unwrap_or_else(|_| tell(&line));
}

pub fn save_picture(picture: &RgbaImage, folder: &Path) -> Result<PathBuf> {
    let png = Format::Png.encode(picture)?;
    save_new(folder, "png", |path| Ok(std::fs::write(path, png)?))
}

pub fn save_schematic(world: &World, bounds: Bounds, folder: &Path) -> Result<PathBuf> {
    save_new(folder, "schem", |path| Ok(import::write_schem(world, bounds, path)?))
}

fn save_new(folder: &Path, extension: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let _signals = Postponed::new();
    let save = || {
        let mut written = temporary_file(folder)?.into_temp_path();
        write(&written)?;
        let mut number = 0;
        loop {
            number += 1;
            let path = folder.join(format!("ashvox-{number:04}.{extension}"));
            match written.persist_noclobber(&path) {
                Ok(()) => return anyhow::Ok(path),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => written = taken.path,
                Err(failure) => return Err(failure.error.into()),
            }
        }
    };
    save().with_context(|| format!("cannot write in {}", folder.display()))
}
