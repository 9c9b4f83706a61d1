//! Finds an asset by its id in one pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::import::error::{Error, Outcome};
use crate::import::limits;
use crate::import::state::split_id;
use crate::import::store::{Asset, Store};

/// What an asset is. A resource pack has a folder for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blockstate,
    Model,
    Texture,
}

impl Kind {
    fn folder(self) -> &'static str {
        match self {
            Self::Blockstate => "blockstates",
            Self::Model => "models",
            Self::Texture => "textures",
        }
    }
}

enum Layout {
    /// A resource pack, with the name of its `assets` folder.
    Assets(String),
    /// Files anywhere, by their own names in lower case.
    Loose(BTreeMap<String, String>),
}

pub struct Pack {
    pub store: Store,
    layout: Layout,
}

impl Pack {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let store = Store::open(path)?;
        // Archiving a pack, or unpacking one, often wraps it in one more folder.
        let assets = store.names(2)?.into_iter().filter(|name| last_part(name) == "assets").min_by_key(String::len);
        if let Some(assets) = assets {
            return Ok(Self { store, layout: Layout::Assets(assets) });
        }
        let mut names = store.names(limits::DEPTH)?;
        // The shallowest of several files with one name wins.
        names.sort_by_key(|name| std::cmp::Reverse(name.matches('/').count()));
        let files = names.into_iter().map(|name| (last_part(&name).to_lowercase(), name)).collect();
        Ok(Self { store, layout: Layout::Loose(files) })
    }

    pub fn is_loose(&self) -> bool {
        matches!(self.layout, Layout::Loose(_))
    }

    /// Where the pack would keep an asset. Among loose files, `mod:block/ore` is `mod_ore` or else `ore`.
    pub fn locate(&self, kind: Kind, id: &str, extension: &str) -> Option<String> {
        let (namespace, path) = split_id(id);
        match &self.layout {
            Layout::Assets(assets) => Some(format!("{assets}/{namespace}/{}/{path}.{extension}", kind.folder())),
            Layout::Loose(_) if kind == Kind::Blockstate => None,
            Layout::Loose(files) => {
                let name = format!("{}.{extension}", last_part(path)).to_lowercase();
                files.get(&format!("{namespace}_{name}")).or(files.get(&name)).cloned()
            }
        }
    }

    pub fn read(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<Asset>, Error> {
        let limit = if extension == "png" { limits::ASSET_BYTES } else { limits::JSON_BYTES };
        self.locate(kind, id, extension).map_or(Ok(None), |name| self.store.read(&name, limit))
    }

    pub fn json<T: DeserializeOwned>(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<T>, Error> {
        self.read(kind, id, extension)?.map(|asset| asset.decode(parse_json)).transpose()
    }

    /// The names of the blocks that the pack defines.
    pub fn blocks(&self) -> Result<BTreeSet<String>, Error> {
        Ok(match &self.layout {
            Layout::Assets(assets) => {
                let block = |name: &String| {
                    let (namespace, rest) = name.strip_prefix(assets)?.strip_prefix('/')?.split_once('/')?;
                    Some(format!("{namespace}:{}", rest.strip_prefix("blockstates/")?.strip_suffix(".json")?))
                };
                self.store.names(limits::DEPTH)?.iter().filter_map(block).collect()
            }
            Layout::Loose(files) => {
                let split = files.keys().filter_map(|name| name.rsplit_once('.'));
                let assets = split.filter(|(_, extension)| ["png", "glb", "gltf", "obj"].contains(extension));
                assets.map(|(name, _)| name.to_owned()).collect()
            }
        })
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Reads JSON as the game does: a byte-order mark is skipped, and the last of two equal keys counts.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Outcome<T> {
    let text = String::from_utf8_lossy(bytes);
    let value: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    Ok(serde_json::from_value(value)?)
}
