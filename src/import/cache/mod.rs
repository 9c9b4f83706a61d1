//! Keeps the records of a save's scan in a database: a [`Cache`] for later runs, or a [`Scratch`] for this one.
//!
//! Both may lose anything at any time, since the save can be read again. So their failures are logged and not returned.

mod folder;
mod scratch;
mod tables;

pub use scratch::Scratch;
pub use tables::Key;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use glam::IVec2;
use redb::{Builder, CompactionMode, ConcurrencyMode, Database, DatabaseError, ReadOnlyDatabase, ReadableDatabase};

use self::tables::attempt;
use super::error::{Outcome, require};
use super::limits::CACHE_BYTES;
use crate::geom::Node;

/// One save's file in a cache folder. Any number of programs may use it at once.
pub struct Cache {
    file: PathBuf,
    access: Access,
    /// Set by the first write that fails.
    is_full: AtomicBool,
}

enum Access {
    None,
    /// A reader leaves the file as it is, so it needs no writable disk and may be killed freely.
    Read(ReadOnlyDatabase),
    Write(Database),
}

impl Cache {
    /// Opens the cache of the save at a path, for reading. It fails if the folder is inside one of the save's own.
    pub fn open(folder: &Path, save: &Path, own_folders: &[PathBuf]) -> Outcome<Self> {
        let folder = folder::resolve(folder)?;
        require!(!own_folders.iter().any(|own| folder.starts_with(own)), "it is inside the save");
        let file = folder::file_for(&folder, save)?;
        folder::mark_used(&file);
        Ok(Self { access: read(&file), file, is_full: false.into() })
    }

    /// Repairs or replaces a file that needs it, and drops the regions that the save has lost.
    pub fn begin_writing(&mut self, has_region: impl Fn(IVec2) -> bool) {
        // The program may be killed before it ends its writing.
        folder::evict(&self.file, CACHE_BYTES);
        self.access = Access::None;
        self.access = match write(&self.file) {
            Some(database) => {
                attempt("tidy", || tables::retain(&database, has_region));
                Access::Write(database)
            }
            None => read(&self.file),
        };
    }

    /// Shrinks the file and the folder, and goes back to reading.
    pub fn end_writing(mut self) -> Self {
        match std::mem::replace(&mut self.access, Access::None) {
            Access::Write(mut database) => {
                attempt("compact", move || Ok(database.compact(CompactionMode::Balanced)?));
                if *self.is_full.get_mut() {
                    // A failed write leaves the file in need of a repair, which only a writer makes.
                    drop(write(&self.file));
                }
                folder::evict(&self.file, CACHE_BYTES);
                Self { access: read(&self.file), ..self }
            }
            access => Self { access, ..self },
        }
    }

    /// Replaces the region's records of this kind, all or none, and tells which.
    pub fn put(&self, key: Key, summary: &[u8], columns: &[(Node, Vec<u8>)]) -> bool {
        let Access::Write(database) = &self.access else { return false };
        if self.is_full.load(Ordering::Relaxed) {
            return false;
        }
        // The file grows by doubling.
        let may_grow = fs::metadata(&self.file).is_ok_and(|file| file.len() <= CACHE_BYTES / 2);
        let is_kept = attempt("write", || tables::replace(database, key, summary, columns, may_grow));
        self.is_full.fetch_or(is_kept.is_none(), Ordering::Relaxed);
        is_kept == Some(true)
    }

    pub fn summary(&self, key: Key) -> Option<Vec<u8>> {
        let database = self.database()?;
        attempt("read", || tables::summary(database, key))?
    }

    pub fn column(&self, key: Key, node: Node) -> Option<Vec<u8>> {
        let database = self.database()?;
        attempt("read", || tables::column(database, key.revision, node))?
    }

    fn database(&self) -> Option<&dyn ReadableDatabase> {
        match &self.access {
            Access::None => None,
            Access::Read(database) => Some(database),
            Access::Write(database) => Some(database),
        }
    }
}

/// Without the check, redb trusts a file, and a damaged one could make it panic or hang.
fn checked() -> Builder {
    let mut builder = tables::builder();
    builder.set_concurrency_mode(ConcurrencyMode::MultiWriter).set_check_integrity_on_open(true);
    builder
}

fn read(file: &Path) -> Access {
    let database = file.is_file().then(|| attempt("open", || Ok(checked().open_read_only(file)?)));
    database.flatten().map_or(Access::None, Access::Read)
}

fn write(file: &Path) -> Option<Database> {
    let create = || {
        attempt("open", || {
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            // A link could lead into a save.
            require!(fs::symlink_metadata(file).ok().is_none_or(|file| file.is_file()), "it is not an ordinary file");
            match checked().create(file) {
                Err(DatabaseError::DatabaseAlreadyOpen | DatabaseError::LockProtocolMismatch) => Ok(None),
                opened => Ok(Some(opened?)),
            }
        })
    };
    create().or_else(|| fs::remove_file(file).ok().and_then(|()| create()))?
}
