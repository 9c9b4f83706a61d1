//! Why a store's file cannot be used.

use std::io;
use std::path::PathBuf;

/// A failure of a [`FileStore`](super::FileStore).
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The store's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// The kinds of [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Another store has it open, in this program or another.
    #[error("the saved world is already open: close the other program that uses it")]
    InUse,
    /// It is some other kind of file, and is left untouched.
    #[error("it is not a saved world: choose another path")]
    Foreign,
    /// It has this format version, which only a later release reads, and is left untouched.
    #[error("the saved world has format {0}, newer than {version}: update the program", version = super::file::VERSION)]
    Newer(u32),
    /// Its content fails a check.
    #[error("the saved world is damaged ({0}): restore it from a copy")]
    Damaged(String),
    /// The system could not read or write it.
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl Problem {
    pub(super) fn of_database(error: impl Into<redb::Error>) -> Self {
        use io::ErrorKind::{InvalidData, UnexpectedEof};
        match error.into() {
            redb::Error::Io(cause) if !matches!(cause.kind(), InvalidData | UnexpectedEof) => Self::Io(cause),
            cause @ (redb::Error::PreviousIo | redb::Error::ValueTooLarge(_)) => {
                Self::Io(io::Error::other(cause.to_string()))
            }
            cause => Self::Damaged(cause.to_string()),
        }
    }
}
