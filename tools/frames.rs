//! The files of a sequence in its folder, and those that an earlier run left there.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::data;
use crate::shared::input::shown;
use crate::shared::output::start_of;
use crate::shared::picture;

pub fn picture(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number:04}.png"))
}

pub fn block_names(folder: &Path) -> PathBuf {
    folder.join("blocks.json")
}

/// The frames that we wrote in a folder, and their data sets. Fails if another program's picture would pass for the
/// frame after the last of `count` new ones.
pub fn of_earlier_run(folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", shown(folder)))?,
    };
    let number = |entry: fs::DirEntry| entry.file_name().to_str()?.split_once('.')?.0.parse().ok();
    let numbers: BTreeSet<usize> = entries.flatten().filter_map(number).collect();
    let starts =
        |path: &Path, test: fn(&[u8]) -> bool| path.is_file() && start_of(path).is_ok_and(|start| test(&start));

    let next = picture(folder, count);
    ensure!(
        !starts(&next, |start| picture::is_picture(start) && !picture::is_ours(start)),
        "{} would pass for the next frame, and has no mark of ashvox's: move it, or give -o another folder",
        shown(&next)
    );
    let pictures = numbers.into_iter().map(|number| picture(folder, number));
    let (ours, foreign): (Vec<_>, Vec<_>) = pictures.partition(|path| starts(path, picture::is_ours));
    let deleted = foreign.iter().filter(|path| !path.exists());
    let data = ours.iter().chain(deleted).flat_map(|picture| data::files(&data::Format::ALL, true, picture));
    let data = data.chain([(block_names(folder), data::BLOCK_NAMES)]).filter(|(path, kind)| starts(path, kind.starts));
    Ok(data.map(|(path, _)| path).chain(ours.iter().cloned()).collect())
}
