//! Writes files so that each appears whole, and replaces only a file of its own kind.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::input::shown;
use super::picture;
use super::signals::Postponed;

/// Enough of a file to tell its kind.
const START_BYTES: u64 = 4096;
/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// A kind of file that the programs write.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// Whether a file that starts with these bytes is one.
    pub starts: fn(&[u8]) -> bool,
}

pub const PICTURE: Kind = Kind { name: "a picture", starts: picture::is_picture };

/// A file that is yet to be written.
pub struct Output {
    pub path: PathBuf,
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

/// Files that are written but not yet in their places. Dropping it removes them.
pub struct Staged {
    files: Vec<(TempPath, PathBuf)>,
    /// Last, so that it outlives the temporary files.
    _signals: Postponed,
}

impl Staged {
    pub fn new(outputs: &[Output]) -> Result<Self> {
        let mut staged = Self { files: Vec::new(), _signals: Postponed::new() };
        outputs.iter().try_for_each(|Output { path, kind, bytes }| staged.add(path, *kind, &**bytes))?;
        Ok(staged)
    }

    pub fn add(&mut self, path: &Path, kind: Kind, mut content: impl Read) -> Result<()> {
        ensure_replaceable(path, kind)?;
        let mut stage = || {
            // A link stays a link.
            let place = links_from(path).last().expect("the path itself comes first");
            let mut file = temporary_file(folder_of(&place))?;
            io::copy(&mut content, file.as_file_mut())?;
            io::Result::Ok((file.into_temp_path(), place))
        };
        self.files.push(stage().with_context(|| cannot_write(path))?);
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        self.files.drain(..).try_for_each(|(file, place)| {
            file.persist(&place).map_err(|failure| failure.error).with_context(|| cannot_write(&place))
        })
    }
}

/// Fails unless a path is free, or has an empty file or one of this kind.
pub fn ensure_replaceable(path: &Path, kind: Kind) -> Result<()> {
    let check = || {
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            metadata => metadata?,
        };
        ensure!(metadata.is_file(), "it is not an ordinary file");
        let is_same_kind = metadata.len() == 0 || (kind.starts)(&start_of(path)?);
        ensure!(is_same_kind, "it exists and is not {}, so it is kept. Give -o another name", kind.name);
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        Ok(())
    };
    check().with_context(|| cannot_write(path))
}

/// The first bytes of an ordinary file.
pub fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// A path, and then each that it leads to as a symbolic link. The last need not exist.
pub fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS + 1)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", shown(folder)))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", shown(path))
}

/// A file that goes when it is dropped, with the permissions of an ordinary one. It is not hidden, because SIGKILL
/// can leave it behind.
pub fn temporary_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix("ashvox-").suffix(".part").make_in(folder, |path| File::create_new(path))
}
