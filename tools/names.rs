//! Names each world's pictures after it.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// Each world once, with the shortest name that no other has: `hut`, else `hut.vox`, else `village-hut.vox` and so on
/// up its folders. Only worlds that even then have the same name are numbered.
pub fn of_worlds(worlds: &[PathBuf]) -> Vec<(&Path, OsString)> {
    let mut seen = HashSet::new();
    let distinct =
        worlds.iter().map(|world| (&**world, full_path(world))).filter(|(_, full)| seen.insert(full.clone()));
    let choices: Vec<_> = distinct.map(|(world, full)| (world, choices(&full))).collect();
    let mut claims = HashMap::<_, usize>::new();
    for (_, names) in &choices {
        names.iter().for_each(|name| *claims.entry(folded(name)).or_default() += 1);
    }
    let named = choices.into_iter().enumerate().map(|(index, (world, names))| {
        let own = names.iter().find(|name| claims[&folded(name)] == 1).cloned();
        let numbered = || {
            let names = (index + 1..).map(|number| [&*names[0], number.to_string().as_ref()].join("-".as_ref()));
            names.into_iter().find(|name| !claims.contains_key(&folded(name))).expect("the numbers do not end")
        };
        let name = own.unwrap_or_else(numbered);
        claims.entry(folded(&name)).or_insert(1);
        (world, name)
    });
    named.collect()
}

/// A link keeps its own name.
fn full_path(world: &Path) -> PathBuf {
    let full = if world.file_name().is_some() { std::path::absolute(world) } else { world.canonicalize() };
    full.unwrap_or_else(|_| world.into())
}

/// A world's names, from the shortest.
fn choices(world: &Path) -> Vec<OsString> {
    let parts = world.components().filter(|part| matches!(part, Component::Normal(_))).map(Component::as_os_str);
    let parts: Vec<_> = parts.collect();
    let stem = if world.is_dir() { world.file_name() } else { world.file_stem() };
    let mut names = vec![stem.unwrap_or("world".as_ref()).to_owned()];
    names.extend((0..parts.len()).rev().map(|first| parts[first..].join("-".as_ref())));
    names.dedup();
    names
}

/// Some file systems take no notice of case.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
