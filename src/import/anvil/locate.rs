//! Finds the region files of a save.

use std::fs;
use std::path::{Path, PathBuf};

use crate::import::error::{Outcome, refuse, require};
use crate::import::nbt::TOO_OLD;
use crate::import::store::extension;

/// Where a save or a dimension keeps its regions. A server gives the Nether and the End each a save of their own.
const REGION_FOLDERS: [&str; 7] = [
    "",
    "dimensions/minecraft/overworld/region",
    "region",
    "dimensions/minecraft/the_nether/region",
    "DIM-1/region",
    "dimensions/minecraft/the_end/region",
    "DIM1/region",
];

/// Whether a path is meant as a save, readable or not.
pub fn is_save(path: &Path) -> bool {
    let has_regions = |folder: &&str| ["mca", "mcr"].iter().any(|kind| !files(&path.join(folder), kind).is_empty());
    matches!(&*extension(path), "mca" | "mcr")
        || path.ends_with("level.dat")
        || path.join("level.dat").exists()
        || REGION_FOLDERS.iter().any(has_regions)
}

pub fn region_files(path: &Path) -> Outcome<Vec<PathBuf>> {
    let is_folder = fs::metadata(path)?.is_dir();
    if !is_folder && !path.ends_with("level.dat") {
        require!(extension(path) != "mcr", "{TOO_OLD}");
        return Ok(vec![path.to_owned()]);
    }
    let save = if is_folder { path.to_owned() } else { std::path::absolute(path)?.with_file_name("") };
    for folder in REGION_FOLDERS.map(|folder| save.join(folder)) {
        let regions = files(&folder, "mca");
        if !regions.is_empty() {
            return Ok(regions);
        }
        require!(files(&folder, "mcr").is_empty(), "{TOO_OLD}");
    }
    require!(!save.join("db").is_dir(), "Bedrock Edition's saves are not supported: convert it for Java Edition");
    refuse!("it holds no region files (.mca)")
}

/// The folders that belong to the save of a path: the one that it names, its dimension's, and any around it that
/// has a `level.dat`.
pub fn own_folders(path: &Path, regions: &Path) -> Outcome<Vec<PathBuf>> {
    let mut own = Vec::new();
    for path in [std::path::absolute(path)?, fs::canonicalize(path)?, fs::canonicalize(regions)?] {
        let is_own = |folder: &&Path| {
            let has_regions = path.ancestors().take(2).any(|regions| regions == folder.join("region"));
            *folder == path || has_regions || folder.join("level.dat").exists()
        };
        own.extend(path.ancestors().filter(is_own).flat_map(fs::canonicalize));
    }
    Ok(own)
}

pub fn files(folder: &Path, kind: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| extension(path) == kind).collect();
    paths.sort_unstable();
    paths
}
