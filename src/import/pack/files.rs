//! Finds an asset by its id in one pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::import::allowance::Allowance;
use crate::import::error::{Error, Outcome};
use crate::import::mesh::{self, Mesh};
use crate::import::state::split_id;
use crate::import::store::{Asset, Store};
use crate::import::{json, limits};

/// What an asset is. A resource pack has a folder for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blockstate,
    Model,
    Texture,
    /// By its folder.
    Other(&'static str),
}

impl Kind {
    const ALL: [Self; 3] = [Self::Blockstate, Self::Model, Self::Texture];

    fn folder(self) -> &'static str {
        match self {
            Self::Blockstate => "blockstates",
            Self::Model => "models",
            Self::Texture => "textures",
            Self::Other(folder) => folder,
        }
    }
}

enum Layout {
    /// A resource pack, with the way to its namespaces, such as `assets/`.
    Assets(String),
    /// Files anywhere, by their own names in lower case.
    Loose(BTreeMap<String, String>),
}

pub struct Pack {
    pub store: Store,
    layout: Layout,
}

impl Pack {
    pub fn open(path: &Path, allowance: &Allowance) -> Result<Self, Error> {
        let store = Store::open(path, allowance)?;
        // Archiving a pack, or unpacking one, often wraps it in one more folder.
        let assets_in = |name: &String| {
            let parts: Vec<_> = name.split('/').collect();
            let is_kind = |folder| Kind::ALL.map(Kind::folder).contains(&folder);
            let depth = (0..parts.len().saturating_sub(1)).find(|&depth| {
                let parent = depth.checked_sub(1).map_or(path, |above| Path::new(parts[above]));
                parent.ends_with("assets") && is_kind(parts[depth + 1])
            })?;
            Some(parts[..depth].iter().flat_map(|part| [part, "/"]).collect())
        };
        if let Some(assets) = store.names(4)?.iter().filter_map(assets_in).min_by_key(String::len) {
            return Ok(Self { store, layout: Layout::Assets(assets) });
        }
        Self::loose(store, limits::DEPTH)
    }

    /// The pack that a model file is in, and the model's id.
    pub fn around_model(path: &Path, allowance: &Allowance) -> Outcome<(Self, String)> {
        let (file, path) = (path, path.canonicalize()?.with_extension(""));
        let has_name =
            |folder: &Path, levels, name| folder.ancestors().nth(levels).is_some_and(|up| up.ends_with(name));
        if let Some(models) =
            path.ancestors().find(|folder| folder.ends_with("models") && has_name(folder, 2, "assets"))
        {
            let namespace = models.with_file_name("");
            let name = path.strip_prefix(models)?.to_string_lossy().replace('\\', "/");
            let id = format!("{}:{name}", namespace.file_name().unwrap_or_default().display());
            let store = Store::open(&namespace.with_file_name(""), allowance)?;
            return Ok((Self { store, layout: Layout::Assets(String::new()) }, id));
        }
        let (store, _) = Store::around(file, allowance)?;
        Ok((Self::loose(store, 2)?, path.file_name().unwrap_or_default().to_string_lossy().into()))
    }

    fn loose(store: Store, depth: usize) -> Result<Self, Error> {
        let mut names = store.names(depth)?;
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
            Layout::Assets(assets) => Some(format!("{assets}{namespace}/{}/{path}.{extension}", kind.folder())),
            Layout::Loose(_) if kind == Kind::Blockstate => None,
            Layout::Loose(files) => {
                let name = format!("{}.{extension}", last_part(path)).to_lowercase();
                files.get(&format!("{namespace}_{name}")).or(files.get(&name)).cloned()
            }
        }
    }

    pub fn read(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<Asset>, Error> {
        let limit = if extension == "png" { limits::ASSET_BYTES } else { limits::TEXT_BYTES };
        self.locate(kind, id, extension).map_or(Ok(None), |name| self.store.read(&name, limit))
    }

    pub fn has(&self, kind: Kind, id: &str, extension: &str) -> Result<bool, Error> {
        self.locate(kind, id, extension).map_or(Ok(false), |name| self.store.has(&name))
    }

    pub fn mesh(&mut self, id: &str) -> Result<Option<(Mesh, PathBuf)>, Error> {
        for name in mesh::EXTENSIONS.map(|extension| self.locate(Kind::Model, id, extension)).into_iter().flatten() {
            if let Some(mesh) = Mesh::read(&mut self.store, &name)? {
                return Ok(Some((mesh, self.store.path().join(name))));
            }
        }
        Ok(None)
    }

    pub fn json<T: DeserializeOwned>(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<T>, Error> {
        self.read(kind, id, extension)?.map(|asset| asset.decode(json::parse)).transpose()
    }

    /// The names of the blocks that the pack defines.
    pub fn blocks(&self) -> Result<BTreeSet<String>, Error> {
        Ok(match &self.layout {
            Layout::Assets(assets) => {
                let block = |name: &String| {
                    let (namespace, rest) = name.strip_prefix(assets)?.split_once('/')?;
                    Some(format!("{namespace}:{}", rest.strip_prefix("blockstates/")?.strip_suffix(".json")?))
                };
                self.store.names(limits::DEPTH)?.iter().filter_map(block).collect()
            }
            Layout::Loose(files) => {
                let split = files.keys().filter_map(|name| name.rsplit_once('.'));
                let assets = split.filter(|(_, extension)| *extension == "png" || mesh::EXTENSIONS.contains(extension));
                assets.map(|(name, _)| name.to_owned()).collect()
            }
        })
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
