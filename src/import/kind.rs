//! Tells which reader a path is for. Content decides, and an extension only where the content is no format's.

use std::path::Path;

use super::store::{self, extension};
use super::{anvil, formats, limits, mesh};

/// How far into a file the brace that opens its JSON is sought.
const HEAD_BYTES: u64 = 1024;

pub enum Kind {
    Save,
    Structure,
    Mesh,
    Model,
    Pack,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let is_json =
            || limits::head(path, HEAD_BYTES).is_ok_and(|head| store::text(&head).trim_start().starts_with('{'));
        match &*extension(path) {
            _ if anvil::is_save(path) => Self::Save,
            _ if formats::is_structure(path) => Self::Structure,
            _ if mesh::is_mesh(path) => Self::Mesh,
            // That reader refuses Bedrock Edition's files by name.
            "mcpack" | "mctemplate" | "mcworld" if !path.is_dir() => Self::Structure,
            _ if path.is_dir() || store::is_zip(path) => Self::Pack,
            _ if is_json() => Self::Model,
            "json" if path.is_file() => Self::Model,
            "zip" | "jar" => Self::Pack,
            _ => Self::Structure,
        }
    }
}
