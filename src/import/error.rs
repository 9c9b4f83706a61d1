//! The importers' error type.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::BoxError;

/// How much of each end of a long cause is shown.
const SHOWN_BYTES: usize = 400;

/// The result of a step that does not know which file it is reading.
pub type Outcome<T> = Result<T, BoxError>;

/// Why a file could not be read or written. It displays as one line that names the file and the cause.
#[derive(Debug)]
pub struct Error {
    path: PathBuf,
    cause: BoxError,
}

impl Error {
    /// Blames a file, unless the cause already names one.
    pub fn new(path: impl Into<PathBuf>, cause: impl Into<BoxError>) -> Self {
        cause.into().downcast().map_or_else(|cause| Self { path: path.into(), cause }, |named| *named)
    }

    /// The file at fault. One inside an archive continues the archive's path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // A cause may quote a name of any length from the file.
        let cause = self.cause.to_string();
        let (head, tail) = (cause.floor_char_boundary(SHOWN_BYTES), cause.len().saturating_sub(SHOWN_BYTES));
        let (gap, tail) = if tail > head { ("...", cause.ceil_char_boundary(tail)) } else { ("", head) };
        formatter.write_str(&plain_text(&format!("{}: {}{gap}{}", self.path.display(), &cause[..head], &cause[tail..])))
    }
}

impl std::error::Error for Error {}

/// Runs a step and blames a file for its failure.
pub fn blaming<T>(path: &Path, step: impl FnOnce() -> Outcome<T>) -> Result<T, Error> {
    step().map_err(|cause| Error::new(path, cause))
}

/// Escapes what a terminal would obey instead of showing: control characters and changes of writing direction.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let steers = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || steers {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// Returns a formatted cause.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err(format!($($message)+).into())
    };
}

/// Returns a formatted cause unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::import::error::refuse!($($message)+);
        }
    };
}
pub(super) use {refuse, require};
