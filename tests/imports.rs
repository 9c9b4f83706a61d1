//! Imports between the library's modules run one way.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may import those before it.
const ORDER: [&str; 20] = [
    "error", "colour", "layout", "geom", "sizing", "atlas", "model", "registry", "world", "store", "body", "light",
    "extract", "sprite", "frame", "scene", "vulkan", "game", "builtin", "import",
];

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_module_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let rank = |name: &str| ORDER.iter().position(|&module| module == name);
    for file in files_under(&source).iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let module =
            file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if module == "lib" {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("{module} has no place in the order"));
        for line in fs::read_to_string(file).unwrap().lines() {
            let imported =
                line.strip_prefix("use crate::").and_then(|rest| rest.split([':', ';']).next()).and_then(rank);
            assert!(imported <= Some(own), "{}: {line}", file.display());
        }
    }
}
