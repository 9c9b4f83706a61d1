//! Finds the region files of a save, and tells which dimension they are of.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::region::Region;
use crate::import::error::{Outcome, plain_text, refuse, require};
use crate::import::store::{self, extension};
use crate::import::{formats, mesh};

const OVERWORLD: &str = "minecraft:overworld";
const NETHER: &str = "minecraft:the_nether";
const END: &str = "minecraft:the_end";

/// Where a save or a dimension keeps its regions, by preference.
const REGION_FOLDERS: [&str; 6] = [
    "dimensions/minecraft/overworld/region",
    "region",
    "dimensions/minecraft/the_nether/region",
    "DIM-1/region",
    "dimensions/minecraft/the_end/region",
    "DIM1/region",
];
/// A server may give the Nether and the End each a save of their own, named after the overworld's.
const SERVER_SAVES: [(&str, &str); 2] = [("_nether", NETHER), ("_the_end", END)];
/// How many folders deep a dimension's name, or a save in an archive, is looked for, and how many folders in all.
const SEARCH_DEPTH: usize = 6;
const SEARCHED_FOLDERS: usize = 4096;
const PROPERTIES_BYTES: u64 = 1 << 16;

/// The region files of one dimension.
pub struct Located {
    pub files: Files,
    /// Their folder, or the one file that was named.
    pub place: PathBuf,
    pub regions: Vec<PathBuf>,
    pub dimension: Option<String>,
    /// Names the custom dimensions that were passed over.
    pub warning: Option<String>,
}

/// Whether a path is meant as a save, readable or not.
pub fn is_save(path: &Path) -> bool {
    let Ok(files) = Files::of(path) else { return false };
    if path.ends_with("level.dat") {
        return true;
    }
    if files.size(path).is_some() {
        return files.head(path, 1 << 13).is_ok_and(|head| Region::is_header(&head))
            || has_region_extension(path) && !formats::is_structure(path) && !mesh::is_mesh(path);
    }
    has_region_extension(path) && !path.exists()
        || !files.saves_in(path).is_empty()
        || !files.regions_in(path).is_empty()
}

pub fn locate(path: &Path) -> Outcome<Located> {
    let (files, mut warning) = (Files::of(path)?, None);
    if files.archive().is_none() {
        fs::metadata(path)?;
    }
    let is_file = files.size(path).is_some();
    let (place, regions) = if is_file && !path.ends_with("level.dat") {
        (path.to_owned(), vec![path.to_owned()])
    } else {
        let folder = path.parent().filter(|_| is_file).unwrap_or(path);
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let save = match &files.saves_in(folder)[..] {
            [] => folder.to_owned(),
            [save] => save.clone(),
            saves => refuse!("it holds several saves: pass one of {}", listed(saves)),
        };
        let place = match files.usual_regions(&save) {
            Some(place) => place,
            None => {
                let mut custom = files.custom_regions(&save).into_iter();
                let place = custom.next().unwrap_or_else(|| save.clone());
                let others = Vec::from_iter(custom.map(|regions| regions.with_file_name("")));
                warning = (!others.is_empty()).then(|| {
                    format!(
                        "read {}; its other dimensions are {}",
                        listed(&[place.with_file_name("")]),
                        listed(&others)
                    )
                });
                place
            }
        };
        let regions = files.regions_in(&place);
        let is_bedrock = regions.is_empty() && !files.list(&save.join("db")).is_empty();
        require!(!is_bedrock, "Bedrock Edition's saves are not supported: convert it for Java Edition");
        require!(!regions.is_empty(), "it holds no region files (.mca)");
        (place, regions)
    };
    let dimension = dimension_of(&std::path::absolute(&regions[0])?);
    Ok(Located { files, place, regions, dimension, warning })
}

impl Files {
    /// A save that was converted from McRegion keeps its old files beside the new.
    fn regions_in(&self, folder: &Path) -> Vec<PathBuf> {
        let named =
            Vec::from_iter(self.list(folder).into_iter().filter(|file| Region::position_in_name(file).is_some()));
        let of_kind = |kind: &str| Vec::from_iter(named.iter().filter(|file| extension(file) == kind).cloned());
        ["mca", "mcr"].into_iter().map(of_kind).find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The game leaves files behind for regions that it never filled.
    fn has_columns(&self, folder: &Path) -> bool {
        let is_used = |file: &PathBuf| self.head(file, 1 << 12).is_ok_and(|table| table.iter().any(|&byte| byte != 0));
        self.regions_in(folder).iter().any(is_used)
    }

    fn usual_regions(&self, save: &Path) -> Option<PathBuf> {
        let mut folders = REGION_FOLDERS.map(|folder| save.join(folder));
        // The Nether's own save may also have an overworld that nobody uses.
        let meant = server_save(save).map(|(_, dimension)| dimension);
        let is_meant = |folder: &PathBuf| dimension_of(&folder.join("r")).as_deref() == meant;
        folders.sort_by_key(|folder| meant.map(|_| (!is_meant(folder), *folder == save.join("region"))));
        let unused = || folders.iter().find(|folder| !self.regions_in(folder).is_empty());
        let unused = || unused().filter(|_| self.custom_regions(save).is_empty());
        folders.iter().find(|folder| self.has_columns(folder)).or_else(unused).cloned()
    }

    /// The region folders of a data pack's dimensions, and of a mod's numbered ones.
    fn custom_regions(&self, save: &Path) -> Vec<PathBuf> {
        let is_dimension = |folder: &Path| self.has_columns(&folder.join("region"));
        let mut found = self.search(&save.join("dimensions"), SEARCH_DEPTH, is_dimension);
        found.extend(
            self.list(save).into_iter().filter(|folder| name(folder).starts_with("DIM") && is_dimension(folder)),
        );
        found.into_iter().map(|dimension| dimension.join("region")).collect()
    }

    fn is_save_folder(&self, folder: &Path) -> bool {
        self.size(&folder.join("level.dat")).is_some()
            || REGION_FOLDERS.iter().any(|regions| !self.regions_in(&folder.join(regions)).is_empty())
            || !self.custom_regions(folder).is_empty()
    }

    /// The folder itself, a server's main save, or else the saves in an archive.
    fn saves_in(&self, folder: &Path) -> Vec<PathBuf> {
        let properties = self.head(&folder.join("server.properties"), PROPERTIES_BYTES).ok();
        let main = properties.as_deref().and_then(level_name).unwrap_or_else(|| "world".into());
        if let Some(save) = [folder.to_owned(), folder.join(main)].into_iter().find(|save| self.is_save_folder(save)) {
            return vec![save];
        }
        // On the disk, any folder but a server's or one that wraps a save may be a pack, or a folder of builds.
        let visible = self.list(folder).iter().filter(|path| !store::is_hidden(name(path))).count();
        let is_wrapper = properties.is_some() || visible == 1;
        let depth = if self.archive().is_some() { SEARCH_DEPTH } else { usize::from(is_wrapper) };
        let saves = self.search(folder, depth, |folder| self.is_save_folder(folder));
        let is_main = |save: &&PathBuf| server_save(save).is_none_or(|(main, _)| !saves.contains(&main));
        let saves = Vec::from_iter(saves.iter().filter(is_main).cloned());
        if saves.is_empty() { self.search(folder, depth, |folder| self.has_columns(folder)) } else { saves }
    }

    /// The folders that pass a test, of those under one that are least deep.
    fn search(&self, root: &Path, depth: usize, test: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut level = vec![root.to_owned()];
        for _ in 0..depth {
            let below = level.iter().flat_map(|folder| self.list(folder));
            let folders = below.filter(|path| !store::is_hidden(name(path)) && self.size(path).is_none());
            level = folders.take(SEARCHED_FOLDERS).collect();
            let found = Vec::from_iter(level.iter().filter(|folder| test(folder)).cloned());
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn level_name(properties: &[u8]) -> Option<String> {
    let text = store::text(properties);
    let mut settings = text.split(['\r', '\n']).filter_map(|line| line.split_once(['=', ':']));
    store::normalise(settings.rfind(|(key, _)| key.trim() == "level-name")?.1.trim())
}

fn has_region_extension(path: &Path) -> bool {
    matches!(&*extension(path), "mca" | "mcr")
}

fn listed(paths: &[PathBuf]) -> String {
    plain_text(&Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ")).into_owned()
}

/// The main save that a folder such as `world_nether` would belong to, and its dimension.
fn server_save(save: &Path) -> Option<(PathBuf, &'static str)> {
    SERVER_SAVES
        .iter()
        .find_map(|&(ending, dimension)| Some((save.with_file_name(name(save).strip_suffix(ending)?), dimension)))
}

/// The dimension of a region file, going by the folders that it is in.
fn dimension_of(file: &Path) -> Option<String> {
    let folder = file.parent().filter(|regions| regions.ends_with("region"))?.parent()?;
    let names = Vec::from_iter(folder.ancestors().map(name).take(SEARCH_DEPTH + 1));
    let is_own_save = || folder.join("level.dat").exists();
    if let Some(depth @ 2..) = names.iter().position(|&name| name == "dimensions").filter(|_| !is_own_save()) {
        let path = Vec::from_iter(names[..depth - 1].iter().rev().copied()).join("/");
        return Some(plain_text(&format!("{}:{path}", names[depth - 1])).into_owned());
    }
    let of_server = server_save(folder).filter(|(main, _)| main.ends_with("world") || main.join("level.dat").exists());
    match names[0].strip_prefix("DIM").and_then(|number| number.parse::<i32>().ok()) {
        Some(-1) => Some(NETHER),
        Some(1) => Some(END),
        Some(_) => None,
        None => Some(of_server.map_or(OVERWORLD, |(_, dimension)| dimension)),
    }
    .map(str::to_owned)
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
