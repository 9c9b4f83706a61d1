//! Finds the builds in folders, and lets many share one reading of the packs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ashvox::RegistryBuilder;
use ashvox::import::{self, Library};

use crate::shared::input::shown;

const EXTENSIONS: [&str; 5] = ["vox", "schem", "schematic", "litematic", "nbt"];
/// A library with more block states than this may have no room for another build's.
const MOST_SHARED_STATES: usize = 24_000;

/// The worlds that a path stands for: those in a folder of builds, or else itself.
pub fn within(path: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if path.is_dir() && !is_save(path) && !path.join("assets").is_dir() {
        collect(path, &mut found)?;
    }
    Ok(if found.is_empty() { vec![path.into()] } else { found })
}

fn is_save(path: &Path) -> bool {
    !import::uses_origin(path)
}

fn collect(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.with_context(|| format!("cannot list {}", shown(folder)))?;
    // Such as the `._NAME.schem` that macOS leaves beside each file.
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort_unstable();
    for path in paths {
        let is_build = path.extension().is_some_and(|kind| EXTENSIONS.iter().any(|it| kind.eq_ignore_ascii_case(it)));
        if is_build && !path.is_dir() || is_save(&path) {
            found.push(path);
        } else if path.is_dir() && !path.is_symlink() && collect(&path, found).is_err() {
            // It then fails in its turn, and costs no other picture.
            found.push(path);
        }
    }
    Ok(())
}

/// The library that the builds of one command are opened into.
#[derive(Default)]
pub struct Shelf(Option<Library>);

impl Shelf {
    pub fn library(&mut self, packs: &[PathBuf]) -> Result<&Library> {
        let kept = self.0.take().filter(|library| library.registry().blocks().len() <= MOST_SHARED_STATES);
        let open = || anyhow::Ok(Library::new(&RegistryBuilder::new().finish()?, packs)?.with_biomes()?);
        Ok(self.0.insert(kept.map_or_else(open, Ok)?))
    }

    /// A library reports what its packs lack only once, and under `--strict` each build that needs it must fail.
    pub fn forget_if_lacking(&mut self) {
        self.0.take_if(|library| !library.unresolved().is_empty());
    }
}
