//! What `ashvox` and `ashvox-demo` have in common: flags, opening a world and saving a picture.

pub mod framing;
pub mod input;
pub mod output;
pub mod values;
pub mod view;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Writes a line of results. Unlike `println!`, it does not panic when the reader has gone.
pub fn print(line: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

/// Reports a failure as one message.
pub fn exit_code(result: anyhow::Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the results has seen enough.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
