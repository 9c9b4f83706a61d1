//! Screenshots and exports, numbered in the working folder. Each appears whole, and replaces nothing.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ashvox::image::{ImageFormat, RgbaImage};
use ashvox::{Bounds, World, import};

use crate::shared::output::temporary_file;

pub fn save_picture(picture: &RgbaImage) -> Result<PathBuf> {
    save_new("png", |path| Ok(picture.save_with_format(path, ImageFormat::Png)?))
}

pub fn save_schematic(world: &World, bounds: Bounds) -> Result<PathBuf> {
    save_new("schem", |path| Ok(import::write_schem(world, bounds, path)?))
}

fn save_new(extension: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = std::env::current_dir().context("there is no working folder to write in")?;
    let save = || {
        let mut written = temporary_file(&folder)?.into_temp_path();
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
