//! Opens a world as the flags say, and reports what it lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use ashvox::glam::IVec3;
use ashvox::import::{self, Imported, Library, Packs, Patch, Pattern};
use ashvox::{BlockState, Bounds, World};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{refuse_if, values, warn};

/// How many missing things the warning names.
const NAMED: usize = 24;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Resource pack: a folder, .zip or .jar. Repeat it to stack them; the last wins
    #[arg(long = "pack", value_name = "PACK")]
    pub packs: Vec<PathBuf>,
    /// Where the least corner of a structure goes
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::cell, allow_hyphen_values = true)]
    origin: IVec3,
    /// Keep only the blocks between two corners, to look inside
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = values::bounds, allow_hyphen_values = true)]
    pub crop: Option<Bounds>,
    /// Leave blocks out, as in jigsaw,barrier or '*_leaves' or 'oak_slab[type=top]'. Repeatable
    #[arg(long = "hide", value_name = "BLOCKS", value_parser = values::patterns)]
    hidden: Vec<Box<[Pattern]>>,
    /// Fail if the packs lack a block, model or texture, or if part of the world is damaged
    #[arg(long)]
    pub strict: bool,
    /// Where to keep what was read of saves [default: ashvox/saves in the user's cache folder]
    #[arg(long, value_name = "DIR|off")]
    cache: Option<PathBuf>,
}

impl Input {
    /// Refuses flags that would have no effect on any of these worlds, or of the files that are placed in them.
    pub fn check<'a>(&self, worlds: &[PathBuf], placed: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let is_origin_unused = self.origin != IVec3::ZERO && !worlds.iter().any(import::uses_origin);
        refuse_if(is_origin_unused, "--origin moves a structure, but a save keeps its coordinates")?;
        let are_packs_unused = !self.packs.is_empty()
            && !worlds.iter().any(import::uses_packs)
            && !placed.into_iter().any(import::uses_packs);
        if are_packs_unused {
            // A pack that cannot be read is the more useful thing to hear of.
            Packs::open(&self.packs)?;
        }
        refuse_if(are_packs_unused, "--pack has no effect on a .vox file or a mesh, which bring their own colours")
    }

    /// Runs one of the importer's functions under a progress bar. `within` is all that cameras will see, and `levels`
    /// asks a save for its levels of detail.
    pub fn read<T>(
        &self,
        within: Option<Bounds>,
        levels: bool,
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
            hidden: self.hidden.concat(),
            within,
            levels,
            cache: self.cache_folder(),
            progress: Some(progress),
        })?)
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        let usual = || Some(super::cache_folder()?.join("saves"));
        self.cache.clone().or_else(usual).filter(|folder| folder.as_os_str() != "off")
    }

    pub fn open(&self, path: &Path, within: Option<Bounds>, levels: bool) -> Result<Imported> {
        let imported = self.read(within, levels, |options| import::open(path, options))?;
        self.checked(path, imported)
    }

    /// Opens a file whole and at its own origin, beside one that is open.
    pub fn open_into(&self, library: &Library, path: &Path) -> Result<Imported> {
        let whole = |options: &import::Options| import::Options { origin: IVec3::ZERO, crop: None, ..options.clone() };
        self.checked(path, self.read(None, false, |options| library.open(path, &whole(options)))?)
    }

    /// Reports what a file lacks.
    pub fn checked(&self, path: &Path, imported: Imported) -> Result<Imported> {
        let lacking = describe_lacking(path, &imported.unresolved, imported.has_game_assets);
        self.report(imported.warnings.iter().cloned().chain(lacking))?;
        // Nothing is wrong with such a file, so `--strict` lets it pass.
        describe_left_out(path, &imported.left_out).iter().for_each(warn);
        Ok(imported)
    }

    /// Where a world that was opened `within` a box has blocks that can be seen. Fails if it has none.
    pub fn patches(&self, path: &Path, imported: &Imported, within: Option<Bounds>) -> Result<Vec<Patch>> {
        let patches = imported.patches();
        if !patches.is_empty() {
            return Ok(patches);
        }
        let is_part = within.is_some() && !import::uses_origin(path);
        let place = match (self.crop.is_some(), is_part) {
            (true, true) => " inside --crop and within the camera's render distance",
            (true, false) => " inside --crop",
            (false, true) => " within the camera's render distance",
            (false, false) => "",
        };
        let what = if imported.bounds.is_empty() { "no block" } else { "only invisible blocks" };
        let but = if self.hidden.is_empty() { "" } else { ", but for those that --hide names" };
        let advice = if place.is_empty() { "" } else { "; `ashvox inspect` tells where its blocks are" };
        bail!("{}: there is nothing to draw, as it has {what}{place}{but}{advice}", shown(path))
    }

    /// Warns of what is missing or damaged, or fails on it under `--strict`.
    pub fn report(&self, problems: impl IntoIterator<Item = String>) -> Result<()> {
        let problems = Vec::from_iter(problems);
        ensure!(!self.strict || problems.is_empty(), "{}", problems.join("\n"));
        problems.iter().for_each(warn);
        Ok(())
    }

    /// The same for the chunks that a file's world has failed to load.
    pub fn report_errors(&self, world: &mut World, file: &Path) -> Result<()> {
        self.report(world.take_errors().iter().map(|error| format!("{}: {error}", shown(file))))
    }
}

/// One message for all that the packs lack, with advice only if the game's assets would supply some of it.
pub fn describe_lacking(path: &Path, unresolved: &[String], has_game_assets: bool) -> Option<String> {
    // The states of one block are one name.
    let mut names: Vec<_> = unresolved.iter().map(|name| BlockState::parse(name).id).collect();
    names.sort_unstable();
    names.dedup();
    let is_the_games = |name: &&str| {
        let id = ["model ", "texture "].iter().find_map(|kind| name.strip_prefix(kind)).unwrap_or(name);
        id.starts_with("minecraft:")
    };
    let advice = match !has_game_assets && names.iter().any(is_the_games) {
        true => ". For Minecraft's own look, add --pack .minecraft/versions/VERSION/VERSION.jar before any other pack",
        false => "",
    };
    let names = listed(&names, " (`ashvox inspect` lists all)");
    (!unresolved.is_empty())
        .then(|| format!("{}: no pack defines {names}, so built-in stand-ins are used{advice}", shown(path)))
}

/// The first of some names, and how many more there are, with a note if there are any.
pub fn listed(names: &[&str], note: &str) -> String {
    let more = names.len().saturating_sub(NAMED);
    let more = if more > 0 { format!(" and {more} more{note}") } else { String::new() };
    names[..names.len().min(NAMED)].join(", ") + &more
}

fn describe_left_out(path: &Path, left_out: &BTreeMap<String, u64>) -> Option<String> {
    let mut kinds = Vec::from_iter(left_out);
    kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let named = Vec::from_iter(kinds.iter().take(NAMED).map(|(kind, count)| format!("{count} {kind}"))).join(", ");
    let more = if kinds.len() > NAMED { " and more (`ashvox inspect` lists all)" } else { "" };
    (!kinds.is_empty()).then(|| format!("{}: not drawn: {named}{more}", shown(path)))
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
