//! A store's file: a header of our own, and a redb database after it.
//!
//! redb writes to any database that it opens, and cannot look into one that was not closed without repairing it. The
//! header says whose the file is before redb sees it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};

use super::Problem;

pub const VERSION: u32 = 1;
const MAGIC: &[u8; 16] = b"ashvox world\r\n\x1a\0";
/// Stands in for [`MAGIC`] until the database is whole, so that a file whose making was cut short is made again.
const UNFINISHED: &[u8; 16] = b"unfinished save\0";
/// A whole page, so that the database's pages stay aligned with the disk's.
const HEADER_BYTES: u64 = 4096;

/// No other store can open the file while this lives.
#[derive(Debug)]
pub struct LockedFile(File);

impl LockedFile {
    /// `fill` makes the database of a new file.
    pub fn open(path: &Path, fill: impl FnOnce(&Self) -> Result<(), Problem>) -> Result<Self, Problem> {
        let folder = path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(Problem::Foreign);
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Problem::InUse,
            TryLockError::Error(cause) => Problem::Io(cause),
        })?;
        let (file, mut header) = (Self(file), Vec::new());
        (&file.0).take(MAGIC.len() as u64 + 4).read_to_end(&mut header)?;
        if header.is_empty() || header.starts_with(UNFINISHED) {
            file.write_header(UNFINISHED)?;
            file.0.set_len(HEADER_BYTES)?;
            fill(&file)?;
            file.write_header(MAGIC)?;
            // Or a loss of power could take the file's name away.
            #[cfg(unix)]
            File::open(folder)?.sync_all()?;
            return Ok(file);
        }
        match header.strip_prefix(MAGIC).ok_or(Problem::Foreign)?.try_into().map(u32::from_le_bytes) {
            Ok(version) if version > VERSION => Err(Problem::Newer(version)),
            Ok(VERSION) if file.0.metadata()?.len() > HEADER_BYTES => Ok(file),
            _ => Err(Problem::Damaged("it has no version, or nothing after its header".into())),
        }
    }

    pub fn body(&self) -> io::Result<Body> {
        Ok(Body(FileBackend::new(self.0.try_clone()?)))
    }

    fn write_header(&self, magic: &[u8; 16]) -> io::Result<()> {
        let mut file = &self.0;
        file.rewind()?;
        file.write_all(&[&magic[..], &VERSION.to_le_bytes()].concat())?;
        file.sync_all()
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started holds a copy of the handle.
        _ = self.0.unlock();
    }
}

/// All that follows the header.
#[derive(Debug)]
pub struct Body(FileBackend);

impl StorageBackend for Body {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.len()?.saturating_sub(HEADER_BYTES))
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.0.read(offset.saturating_add(HEADER_BYTES), out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.0.set_len(len.saturating_add(HEADER_BYTES))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.0.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.0.write(offset.saturating_add(HEADER_BYTES), data)
    }
}
