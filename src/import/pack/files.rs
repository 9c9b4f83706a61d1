//! Finds an asset by its id in one pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::manifest::{self, Filter, Format, Manifest};
use crate::import::allowance::Allowance;
use crate::import::error::{Error, Outcome, blaming};
use crate::import::mesh::{self, Mesh};
use crate::import::state::split_id;
use crate::import::store::{Asset, Store};
use crate::import::{json, limits};

const MANIFEST: &str = "pack.mcmeta";

/// What an asset is. A resource pack has a folder for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Atlas,
    Blockstate,
    Model,
    Texture,
    /// By its folder.
    Other(&'static str),
}

impl Kind {
    const ALL: [Self; 4] = [Self::Atlas, Self::Blockstate, Self::Model, Self::Texture];

    fn folder(self) -> &'static str {
        match self {
            Self::Atlas => "atlases",
            Self::Blockstate => "blockstates",
            Self::Model => "models",
            Self::Texture => "textures",
            Self::Other(folder) => folder,
        }
    }
}

enum Layout {
    /// A resource pack, with the ways to its namespaces, such as `assets/`. Those of overlays come first.
    Assets(Vec<String>),
    /// Files anywhere, by their own names in lower case.
    Loose(BTreeMap<String, String>),
}

impl Layout {
    fn loose(mut names: Vec<String>) -> Self {
        // A data pack's recipes and loot tables are named after blocks too.
        let is_data = |name: &str| name.split('/').rev().skip(3).any(|folder| folder == "data");
        names.retain(|name| !(name.ends_with(".json") && is_data(name)));
        // The shallowest of several files with one name wins.
        names.sort_by_key(|name| std::cmp::Reverse(name.matches('/').count()));
        Self::Loose(names.into_iter().map(|name| (last_part(&name).to_lowercase(), name)).collect())
    }
}

pub struct Pack {
    pub store: Store,
    layout: Layout,
    /// The folder that `pack.mcmeta` belongs in, with a closing slash unless it is the store's own.
    root: String,
    /// The filters of the packs above.
    pub filters: Vec<Arc<Filter>>,
    /// Whether a file has been read from it.
    pub is_used: bool,
}

/// The way to the shallowest folder of namespaces. Archiving a pack, or unpacking one, often wraps it in others.
fn find_assets(store: &Path, names: &[String]) -> Option<String> {
    let assets_in = |name: &String| {
        let parts: Vec<_> = name.split('/').collect();
        let is_kind = |folder| Kind::ALL.map(Kind::folder).contains(&folder);
        let depth = (0..parts.len().saturating_sub(1)).find(|&depth| {
            let parent = depth.checked_sub(1).map_or(store, |above| Path::new(parts[above]));
            parent.ends_with("assets") && is_kind(parts[depth + 1])
        })?;
        Some(parts[..depth].iter().flat_map(|part| [part, "/"]).collect::<String>())
    };
    let assets = names.iter().filter_map(assets_in).min_by_key(|assets| (assets.matches('/').count(), assets.len()));
    // All of a pack's files may be in overlays, or of kinds that are not read here.
    let roots =
        names.iter().filter_map(|name| name.strip_suffix(MANIFEST).filter(|root| !root.ends_with(|end| end != '/')));
    let root = roots.min_by_key(|root| root.len()).filter(|root| {
        let rest = assets.as_ref().and_then(|assets| assets.strip_prefix(root));
        let has_own = names.iter().any(|name| name.strip_prefix(root).is_some_and(|rest| rest.starts_with("assets/")));
        rest.map_or(has_own && assets.is_none(), |rest| has_own || rest.matches('/').count() == 2)
    });
    root.map(|root| format!("{root}assets/")).or(assets)
}

impl Pack {
    pub fn open(path: &Path, allowance: &Allowance) -> Result<Self, Error> {
        let store = Store::open(path, allowance)?;
        if let Some(assets) = find_assets(path, &store.names(4)?) {
            return Ok(Self::new(store, Layout::Assets(vec![assets])));
        }
        let names = store.names(limits::DEPTH)?;
        let layout =
            find_assets(path, &names).map_or_else(|| Layout::loose(names), |assets| Layout::Assets(vec![assets]));
        Ok(Self::new(store, layout))
    }

    fn new(store: Store, layout: Layout) -> Self {
        let root = match &layout {
            Layout::Assets(ways) => ways[0].strip_suffix("assets/").unwrap_or_default().to_owned(),
            Layout::Loose(_) => String::new(),
        };
        Self { store, layout, root, filters: Vec::new(), is_used: false }
    }

    pub fn manifest(&mut self) -> Result<Option<Manifest>, Error> {
        self.root_json(MANIFEST)
    }

    pub fn filter(&self, manifest: &Manifest) -> Result<Filter, Error> {
        blaming(&self.store.path().join(&self.root).join(MANIFEST), || manifest.filter(&self.store.allowance))
    }

    /// Of the game whose own archive this is.
    pub fn game_format(&mut self) -> Result<Option<Format>, Error> {
        Ok(self.root_json("version.json")?.as_ref().and_then(manifest::game_format))
    }

    fn root_json<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, Error> {
        let asset = self.store.read(&format!("{}{name}", self.root), limits::TEXT_BYTES)?;
        asset.map(|asset| asset.decode(json::parse)).transpose()
    }

    /// Takes up the overlays that a game of some format would.
    pub fn add_overlays(&mut self, manifest: &Manifest, format: Format) {
        if let Layout::Assets(ways) = &mut self.layout {
            let overlays = manifest.overlays().rev().filter(|(_, formats)| formats.contains(&format));
            let overlays = overlays.map(|(folder, _)| format!("{}{folder}/assets/", self.root));
            ways.splice(..0, overlays.take(limits::OVERLAYS));
        }
    }

    /// Other packs inherit the game's basic models, and lack them.
    pub fn is_the_games(&self) -> bool {
        self.has(Kind::Model, "minecraft:block/cube_all", "json").unwrap_or(false)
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
            return Ok((Self::new(store, Layout::Assets(vec![String::new()])), id));
        }
        let (store, _) = Store::around(file, allowance)?;
        let layout = Layout::loose(store.names(2)?);
        Ok((Self::new(store, layout), path.file_name().unwrap_or_default().to_string_lossy().into()))
    }

    pub fn is_loose(&self) -> bool {
        matches!(self.layout, Layout::Loose(_))
    }

    /// Where the pack may keep an asset. Among loose files, `mod:block/ore` is `mod_ore` or else `ore`.
    fn places(&self, kind: Kind, id: &str, extension: &str) -> Vec<String> {
        let (namespace, path) = split_id(id);
        let file = format!("{}/{path}.{extension}", kind.folder());
        match &self.layout {
            _ if self.filters.iter().any(|filter| filter.hides(namespace, &file)) => Vec::new(),
            Layout::Assets(ways) => ways.iter().map(|assets| format!("{assets}{namespace}/{file}")).collect(),
            Layout::Loose(files) if matches!(kind, Kind::Model | Kind::Texture) => {
                let name = last_part(&file).to_lowercase();
                Vec::from_iter(files.get(&format!("{namespace}_{name}")).or(files.get(&name)).cloned())
            }
            Layout::Loose(_) => Vec::new(),
        }
    }

    pub fn read(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<Asset>, Error> {
        let limit = if extension == "png" { limits::ASSET_BYTES } else { limits::TEXT_BYTES };
        self.first(kind, id, extension, |store, name| store.read(name, limit))
    }

    pub fn has(&self, kind: Kind, id: &str, extension: &str) -> Result<bool, Error> {
        self.places(kind, id, extension).iter().try_fold(false, |found, name| Ok(found || self.store.has(name)?))
    }

    pub fn mesh(&mut self, id: &str) -> Result<Option<(Mesh, PathBuf)>, Error> {
        let read =
            |store: &mut Store, name: &str| Ok(Mesh::read(store, name)?.map(|mesh| (mesh, store.path().join(name))));
        mesh::EXTENSIONS
            .iter()
            .find_map(|extension| self.first(Kind::Model, id, extension, read).transpose())
            .transpose()
    }

    fn first<T>(
        &mut self,
        kind: Kind,
        id: &str,
        extension: &str,
        read: impl Fn(&mut Store, &str) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let found = self.places(kind, id, extension).iter().find_map(|name| read(&mut self.store, name).transpose());
        self.is_used |= found.is_some();
        found.transpose()
    }

    pub fn json<T: DeserializeOwned>(&mut self, kind: Kind, id: &str, extension: &str) -> Result<Option<T>, Error> {
        self.read(kind, id, extension)?.map(|asset| asset.decode(json::parse)).transpose()
    }

    /// The names of the blocks that the pack defines.
    pub fn blocks(&self) -> Result<BTreeSet<String>, Error> {
        Ok(match &self.layout {
            Layout::Assets(ways) => {
                let block = |name: &String| {
                    let (namespace, rest) =
                        ways.iter().find_map(|assets| name.strip_prefix(assets))?.split_once('/')?;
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
