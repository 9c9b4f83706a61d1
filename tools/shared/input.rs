//! Opens a world as the flags say, and reports what it lacks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use ashvox::Bounds;
use ashvox::glam::IVec3;
use ashvox::import::{self, Imported};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::values;

/// How many missing things the warning names.
const NAMED: usize = 24;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Resource pack: a folder, .zip or .jar. Repeat it to stack them; the last wins
    #[arg(long = "pack", value_name = "PACK")]
    packs: Vec<PathBuf>,
    /// Where the least corner of a structure goes
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::cell, allow_hyphen_values = true)]
    origin: IVec3,
    /// Keep only the blocks between two corners, to look inside
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = values::bounds, allow_hyphen_values = true)]
    crop: Option<Bounds>,
    /// Fail if the packs lack a block, model or texture, or if part of the world is damaged
    #[arg(long)]
    strict: bool,
}

impl Input {
    /// Runs one of the importer's functions under a progress bar. `within` is all that cameras will see.
    pub fn read<T>(
        &self,
        within: Option<Bounds>,
        read: impl FnOnce(&import::Options) -> Result<T, import::Error>,
    ) -> Result<T> {
        let bar = progress_bar("Reading", 0);
        let progress = Arc::new(move |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        });
        Ok(read(&import::Options {
            packs: self.packs.clone(),
            origin: self.origin,
            crop: self.crop,
            within,
            progress: Some(progress),
        })?)
    }

    pub fn open(&self, path: &Path, within: Option<Bounds>) -> Result<Imported> {
        let imported = self.read(within, |options| import::open(path, options))?;
        self.report(path, &imported.unresolved, &imported.warnings)?;
        Ok(imported)
    }

    /// Warns of what is missing or damaged, or fails on it under `--strict`.
    pub fn report(&self, path: &Path, unresolved: &[String], warnings: &[String]) -> Result<()> {
        let mut problems = warnings.to_vec();
        if !unresolved.is_empty() {
            // The states of one block are one name.
            let mut names: Vec<_> = unresolved.iter().map(|name| name.split('[').next().unwrap_or(name)).collect();
            names.sort_unstable();
            names.dedup();
            let more = names.len().saturating_sub(NAMED);
            let more = if more > 0 { format!(" and {more} more (`ashvox inspect` lists all)") } else { String::new() };
            let names = names[..names.len().min(NAMED)].join(", ");
            problems.push(format!(
                "{}: no pack defines {names}{more}, so built-in stand-ins are used. For Minecraft's own look, add \
                 --pack .minecraft/versions/VERSION/VERSION.jar",
                shown(path),
            ));
        }
        ensure!(!self.strict || problems.is_empty(), "{}", problems.join("\n"));
        problems.iter().for_each(|problem| eprintln!("warning: {problem}"));
        Ok(())
    }
}

/// A path as plain text, since a name that a wildcard matched may hold anything.
pub fn shown(path: &Path) -> String {
    import::Error::new(path, "").to_string().trim_end_matches(": ").to_owned()
}

/// A bar on standard error, if that is a terminal, which vanishes when it is dropped.
pub fn progress_bar(doing: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}").expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}
