//! Writes files so that a failure leaves no partial file and keeps an existing one.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::image::{ImageFormat, RgbaImage};
use tempfile::{NamedTempFile, TempPath};

/// A finished file that is not yet in its place. Dropping it removes it.
pub struct Pending {
    /// `None` if the destination is a pipe or a device, and has been written already.
    written: Option<TempPath>,
    destination: PathBuf,
}

impl Pending {
    pub fn png(picture: &RgbaImage, destination: &Path) -> Result<Self> {
        Self::new(destination, || {
            let mut png = Cursor::new(Vec::new());
            picture.write_to(&mut png, ImageFormat::Png)?;
            Ok(png.into_inner())
        })
    }

    pub fn new(destination: &Path, encode: impl FnOnce() -> Result<Vec<u8>>) -> Result<Self> {
        let write = || {
            ensure!(!destination.is_dir(), "it is a folder");
            let bytes = encode()?;
            if destination.exists() && !destination.is_file() {
                fs::write(destination, bytes)?;
                return Ok(Self { written: None, destination: destination.into() });
            }
            // A link stays a link.
            let destination = destination.canonicalize().or_else(|_| std::path::absolute(destination))?;
            let folder = destination.parent().context("it has no folder")?;
            ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
            let mut file = temporary_file(folder)?;
            file.write_all(&bytes)?;
            Ok(Self { written: Some(file.into_temp_path()), destination })
        };
        write().with_context(|| format!("cannot write {}", destination.display()))
    }

    pub fn commit(self) -> Result<()> {
        let moved = self.written.map_or(Ok(()), |written| written.persist(&self.destination));
        moved.map_err(|failure| failure.error).with_context(|| format!("cannot write {}", self.destination.display()))
    }
}

/// A hidden file that goes when it is dropped, with the permissions of an ordinary one.
pub fn temporary_file(folder: &Path) -> std::io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".ashvox").make_in(folder, |path| fs::File::create_new(path))
}

/// Refuses to write over the file that was read.
pub fn ensure_apart(input: Option<&Path>, output: &Path) -> Result<()> {
    let input = input.filter(|input| input.is_file()).and_then(|input| input.canonicalize().ok());
    let is_input = input.is_some() && input == output.canonicalize().ok();
    ensure!(!is_input, "{} is the input, and would be overwritten", output.display());
    Ok(())
}
