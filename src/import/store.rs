//! A folder or a zip archive from which files are read by name, and which they cannot lead out of but to other assets.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use zip::ZipArchive;
use zip::read::ZipReadOptions;

use super::allowance::{Allowance, Metered};
use super::error::{Error, Outcome, blaming, require};
use super::limits;

/// Folders whose files a link may lead to from outside. Packs are put together from links to their parts, but one from a
/// stranger must not show the user's own pictures.
const LINKABLE: [&str; 7] = ["assets", "atlases", "blockstates", "font", "items", "models", "textures"];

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
    /// With the entries whose names are not in their plain form, such as those with backslashes, by that form.
    Zip(ZipArchive<Metered<BufReader<File>>>, HashMap<String, usize>),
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
            let content = if path.is_dir() {
                Content::Folder(path.canonicalize()?)
            } else {
                let archive = open_zip(path)?;
                let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((name.ok()?, index)));
                let odd = names.filter(|(name, _)| is_odd(name)).map(|(name, index)| (plain(name).into(), index));
                let odd = odd.collect();
                Content::Zip(archive, odd)
            };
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
            Ok(match (self.find(name)?, &mut self.content) {
                (Some(Place::File(real)), _) => {
                    let bytes = limits::read_file(&real, limit)?;
                    self.allowance.spend(bytes.len())?;
                    Some(bytes)
                }
                (Some(Place::Entry(index)), Content::Zip(archive, _)) => {
                    // The game reads no checksums, and tools that protect packs spoil them.
                    let entry = archive.by_index_with_options(index, ZipReadOptions::new().ignore_crc32(true))?;
                    let size = entry.size();
                    limits::check_size(size, limit)?;
                    // What fails is paid for too, since a caller may go on to the next file.
                    let bytes = limits::decompress(self.allowance.meter(entry), size, limit);
                    self.allowance.check()?;
                    Some(bytes?)
                }
                _ => None,
            })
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
            Content::Zip(archive, odd) => {
                return Ok(archive.index_for_name(&name).or_else(|| odd.get(&name).copied()).map(Place::Entry));
            }
            Content::Folder(root) => root,
        };
        blaming(&self.path.join(&name), || match root.join(&name).canonicalize() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            real => {
                let real = real?;
                require!(
                    real.starts_with(root) || is_linked_part(name.as_ref(), &real),
                    "it is a link that leads outside its folder"
                );
                Ok(Some(Place::File(real)))
            }
        })
    }

    /// The names of the files, sorted and cut off at a number of levels, without what systems hide. Folders may be
    /// listed too.
    pub fn names(&self, depth: usize) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        match &self.content {
            Content::Folder(root) => blaming(&self.path, || list(root, "", depth, &mut names, &mut HashSet::new()))?,
            Content::Zip(archive, _) => {
                for name in archive.file_names().flatten().map(plain) {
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

fn is_odd(entry: &str) -> bool {
    entry.starts_with(['/', '.']) || entry.contains('\\')
}

/// An entry's name as it would be unpacked.
fn plain(entry: Cow<'_, str>) -> Cow<'_, str> {
    if is_odd(&entry) { normalise(entry.trim_start_matches(['/', '\\'])).map_or(entry, Cow::Owned) } else { entry }
}

/// Whether a link leads from a folder of assets into another of the same name.
fn is_linked_part(link: &Path, real: &Path) -> bool {
    let is_under = |path: &Path, folder: &str| path.iter().any(|part| part == folder);
    LINKABLE.iter().any(|folder| is_under(link, folder) && is_under(real, folder))
}

/// `linked` has the folders that links have led to, so that a loop ends.
fn list(
    root: &Path,
    prefix: &str,
    depth: usize,
    names: &mut Vec<String>,
    linked: &mut HashSet<PathBuf>,
) -> Outcome<()> {
    for entry in fs::read_dir(root.join(prefix))? {
        let entry = entry?;
        let Some(name) = entry.file_name().into_string().ok().filter(|name| !is_hidden(name)) else { continue };
        require!(names.len() < limits::LOOSE_FILES, "it holds more than {} files", limits::LOOSE_FILES);
        let (name, kind) = (format!("{prefix}{name}"), entry.file_type()?);
        let mut is_new_part = |real: PathBuf| {
            let is_part = real.join("assets").is_dir() || name.split('/').any(|folder| LINKABLE.contains(&folder));
            is_part && real.is_dir() && linked.insert(real)
        };
        let is_folder = kind.is_dir() || kind.is_symlink() && entry.path().canonicalize().is_ok_and(&mut is_new_part);
        if depth > 1 && is_folder {
            list(root, &format!("{name}/"), depth - 1, names, linked)?;
        }
        names.push(name);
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
