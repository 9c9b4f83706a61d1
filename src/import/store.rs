//! A folder or a zip archive from which files are read by name, and which they cannot lead out of.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use zip::ZipArchive;

use super::error::{Error, Outcome, blaming, require};
use super::limits;

/// A file's content, with the path to blame for it.
pub struct Asset {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Asset {
    pub fn decode<T>(&self, decode: impl FnOnce(&[u8]) -> Outcome<T>) -> Result<T, Error> {
        blaming(&self.path, || decode(&self.bytes))
    }
}

enum Content {
    /// With every link resolved.
    Folder(PathBuf),
    Zip(ZipArchive<BufReader<File>>),
}

/// Names are relative, with `/` between folders.
pub struct Store {
    path: PathBuf,
    content: Content,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Error> {
        blaming(path, || {
            let content = if path.is_dir() {
                Content::Folder(path.canonicalize()?)
            } else {
                let archive = ZipArchive::new(BufReader::new(limits::open_file(path)?));
                Content::Zip(archive.map_err(|cause| format!("it is not a folder or a whole .zip or .jar ({cause})"))?)
            };
            Ok(Self { path: path.to_owned(), content })
        })
    }

    /// The folder that a file is in, and the file's name.
    pub fn around(file: &Path) -> Result<(Self, String), Error> {
        let real = file.canonicalize().map_err(|cause| Error::new(file, cause))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok((Self::open(&real.with_file_name(""))?, name))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file of up to a number of bytes, if it exists.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Option<Asset>, Error> {
        let outside = || format!("the name {name:?} leads outside its folder");
        let name = normalise(name).ok_or_else(|| Error::new(&self.path, outside()))?;
        let path = self.path.join(&name);
        let bytes = blaming(&path, || match &mut self.content {
            Content::Folder(root) => match root.join(&name).canonicalize() {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
                real => {
                    let real = real?;
                    require!(real.starts_with(root), "it is a link that leads outside its folder");
                    limits::read_file(&real, limit).map(Some)
                }
            },
            Content::Zip(archive) => {
                let index = archive.index_for_name(&name);
                index.map(|index| limits::read_all(archive.by_index(index)?, limit)).transpose()
            }
        })?;
        Ok(bytes.map(|bytes| Asset { path, bytes }))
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

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Going by way of a value lets the last of two equal keys count, as it does in the game.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Outcome<T> {
    let commas = bytes.iter().filter(|&&byte| byte == b',').count();
    require!(commas < limits::JSON_VALUES, "it has more than {} values", limits::JSON_VALUES);
    let mut value = serde_json::from_str(&text(bytes)).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    drop_zero_fractions(&mut value);
    Ok(serde_json::from_value(value)?)
}

/// Lets `90.0` stand where a whole number belongs.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(entries) => entries.values_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| f64::from(number as i32) == number) {
                *value = (number as i32).into();
            }
        }
    }
}

fn is_hidden(name: &str) -> bool {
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
