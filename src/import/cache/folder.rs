//! A cache folder: a file for each save, and a limit on them all.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// Around the hash in a file's name. Nothing else in the folder is touched.
const PREFIX: &str = "ashvox-save-";
const SUFFIX: &str = ".redb";

/// Where a folder is or would be, with every link followed.
pub fn resolve(folder: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(folder)?.components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
            }
            root => resolved.push(root),
        }
    }
    Ok(resolved)
}

pub fn file_for(folder: &Path, save: &Path) -> io::Result<PathBuf> {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(fs::canonicalize(save)?);
    Ok(folder.join(format!("{PREFIX}{hash:016x}{SUFFIX}")))
}

/// Puts a file last in line for [`evict`], if the disk allows.
pub fn mark_used(file: &Path) {
    if fs::symlink_metadata(file).is_ok_and(|file| file.is_file()) {
        let _ = File::options().write(true).open(file).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Removes the files beside one, those unused for longest first, until all fit in a number of bytes.
pub fn evict(kept: &Path, limit: u64) {
    let entries = kept.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let mut files = Vec::from_iter(ours.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))));
    files.sort_by_key(|(file, metadata)| (file != kept, Reverse(metadata.modified().ok())));
    let mut total = 0_u64;
    for (file, metadata) in files {
        total = total.saturating_add(metadata.len());
        if total > limit && file != kept {
            let _ = fs::remove_file(file);
        }
    }
}
