//! Reads the JSON files that flags name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ashvox::import;
use serde::de::DeserializeOwned;

/// Hours of a path's frames.
const MOST_BYTES: u64 = 64_000_000;

/// Parses a file, which should be `what`, and hands it to `convert`. Every error names the file.
pub fn read<Stored: DeserializeOwned, T>(
    file: &Path,
    what: &str,
    convert: impl FnOnce(Stored) -> Result<T>,
) -> Result<T> {
    let read = || {
        let mut bytes = Vec::new();
        let length = File::open(file)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(length as u64 <= MOST_BYTES, "it holds more than the limit of {} MB", MOST_BYTES / 1_000_000);
        convert(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| format!("not {what}"))?)
    };
    Ok(read().map_err(|cause| import::Error::new(file, format!("{cause:#}")))?)
}
