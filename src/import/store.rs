//! A folder or a zip archive from which files are read by name, and which they cannot lead out of.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::allowance::{Allowance, Metered};
use super::error::{Error, Outcome, blaming, require};
use super::limits;

/// A file's content, with the path to blame for it.
pub struct Asset {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    allowance: Allowance,
}

impl Asset {
    pub fn decode<T>(&self, decode: impl FnOnce(&[u8], &Allowance) -> Outcome<T>) -> Result<T, Error> {
        blaming(&self.path, || decode(&self.bytes, &self.allowance))
    }
}

enum Content {
    /// With every link resolved.
    Folder(PathBuf),
    Zip(ZipArchive<Metered<BufReader<File>>>),
}

enum Place {
    File(PathBuf),
    Entry(usize),
}

/// Names are relative, with `/` between folders.
pub struct Store {
    path: PathBuf,
    content: Content,
    pub allowance: Allowance,
}

/// For the stores of one stack of packs, or of one mesh.
pub fn allowance() -> Allowance {
    Allowance::new(limits::ASSET_MEMORY, "with it, the assets in use take")
}

impl Store {
    pub fn open(path: &Path, allowance: &Allowance) -> Result<Self, Error> {
        blaming(path, || {
            let content =
                if path.is_dir() { Content::Folder(path.canonicalize()?) } else { Content::Zip(open_zip(path)?) };
            Ok(Self { path: path.to_owned(), content, allowance: allowance.clone() })
        })
    }

    /// The folder that a file is in, and the file's name.
    pub fn around(file: &Path, allowance: &Allowance) -> Result<(Self, String), Error> {
        let real = file.canonicalize().map_err(|cause| Error::new(file, cause))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok((Self::open(&real.with_file_name(""), allowance)?, name))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file of up to a number of bytes, if it exists.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Option<Asset>, Error> {
        let path = self.path.join(self.inside(name)?);
        let bytes = blaming(&path, || {
            let bytes = match (self.find(name)?, &mut self.content) {
                (Some(Place::File(real)), _) => limits::read_file(&real, limit)?,
                (Some(Place::Entry(index)), Content::Zip(archive)) => {
                    let entry = archive.by_index(index)?;
                    let size = entry.size();
                    limits::check_size(size, limit)?;
                    limits::decompress(entry, size, limit)?
                }
                _ => return Ok(None),
            };
            self.allowance.spend(bytes.len())?;
            Ok(Some(bytes))
        })?;
        Ok(bytes.map(|bytes| Asset { path, bytes, allowance: self.allowance.clone() }))
    }

    pub fn has(&self, name: &str) -> Result<bool, Error> {
        Ok(self.find(name)?.is_some())
    }

    fn inside(&self, name: &str) -> Result<String, Error> {
        normalise(name).ok_or_else(|| Error::new(&self.path, format!("the name {name:?} leads outside its folder")))
    }

    fn find(&self, name: &str) -> Result<Option<Place>, Error> {
        let name = self.inside(name)?;
        let root = match &self.content {
            Content::Zip(archive) => return Ok(archive.index_for_name(&name).map(Place::Entry)),
            Content::Folder(root) => root,
        };
        blaming(&self.path.join(&name), || match root.join(&name).canonicalize() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            real => {
                let real = real?;
                require!(real.starts_with(root), "it is a link that leads outside its folder");
                Ok(Some(Place::File(real)))
            }
        })
    }

    /// The names of the files, sorted and cut off at a number of levels, without what systems hide. Folders may be
    /// listed too.
    pub fn names(&self, depth: usize) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        match &self.content {
            Content::Folder(root) => blaming(&self.path, || list(root, "", depth, &mut names))?,
            Content::Zip(archive) => {
                for name in archive.file_names().flatten() {
                    let end = name.match_indices('/').nth(depth - 1).map_or(name.len(), |(end, _)| end);
                    let name = name[..end].trim_end_matches('/');
                    if names.last().is_none_or(|last| last != name) && !name.split('/').any(is_hidden) {
                        names.push(name.to_owned());
                    }
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}

pub fn open_zip(path: &Path) -> Outcome<ZipArchive<Metered<BufReader<File>>>> {
    let index = Allowance::new(limits::ARCHIVE_INDEX_BYTES, "its list of files takes");
    let archive = ZipArchive::new(index.meter(BufReader::new(limits::open_file(path)?)));
    index.check()?;
    index.lift();
    Ok(archive.map_err(|cause| format!("it is not a folder or a whole .zip or .jar ({cause})"))?)
}

/// Whether a file begins as a zip archive does, whatever its name.
pub fn is_zip(path: &Path) -> bool {
    limits::head(path, 4).is_ok_and(|head| matches!(head[..], [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]))
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn list(root: &Path, prefix: &str, depth: usize, names: &mut Vec<String>) -> Outcome<()> {
    for entry in fs::read_dir(root.join(prefix))? {
        let entry = entry?;
        let Some(name) = entry.file_name().into_string().ok().filter(|name| !is_hidden(name)) else { continue };
        require!(names.len() < limits::LOOSE_FILES, "it holds more than {} files", limits::LOOSE_FILES);
        names.push(format!("{prefix}{name}"));
        if depth > 1 && entry.file_type()?.is_dir() {
            list(root, &format!("{prefix}{name}/"), depth - 1, names)?;
        }
    }
    Ok(())
}

/// The name without `.` and `..`, unless it is absolute or climbs out.
pub fn normalise(name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    (!name.starts_with(['/', '\\']) && !name.contains(':')).then(|| parts.join("/"))
}
