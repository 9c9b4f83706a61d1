//! What `ashvox` and `ashvox-demo` have in common: flags, opening and framing a world, and saving a picture.

pub mod aim;
pub mod destination;
pub mod device;
pub mod framing;
pub mod input;
pub mod outline;
pub mod output;
pub mod picture;
pub mod placed;
pub mod sight;
pub mod signals;
pub mod subject;
pub mod sunlight;
pub mod values;
pub mod view;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

/// Flags that contradict each other or would have no effect. It ends a program with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUsage(pub String);

/// Fails with [`WrongUsage`] if the condition holds.
pub fn refuse_if(is_wrong: bool, message: impl Display) -> Result<()> {
    if is_wrong { Err(WrongUsage(message.to_string()).into()) } else { Ok(()) }
}

/// Writes a line of results. Unlike `println!`, it does not panic, and a reader that has seen enough is no error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it goes on if that is closed or full.
pub fn tell(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn warn(problem: impl Display) {
    tell(format_args!("warning: {problem:#}"));
}

/// Reports a failure as one message.
pub fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    tell(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
}

/// The programs' part of the user's cache folder.
fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("ashvox"))
}
