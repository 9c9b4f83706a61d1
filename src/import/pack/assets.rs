//! Reads blockstates and models from a stack of packs, each once, and notes what is missing or broken.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::atlas::{Atlas, Origin};
use super::blockstate::Blockstate;
use super::files::{Kind, Pack};
use super::manifest::NEWEST;
use super::model::ModelFile;
use super::parents;
use crate::import::allowance::Allowance;
use crate::import::error::{Error, blaming, plain_text, require};
use crate::import::mesh::Mesh;
use crate::import::state::split_id;
use crate::import::{json, limits};

pub enum Content {
    /// With all that it inherits.
    Elements(ModelFile),
    Mesh(Mesh),
}

/// A model, and the file to blame for it.
pub struct Resolved {
    pub path: PathBuf,
    pub content: Content,
    /// The memory that a child takes to inherit it.
    footprint: usize,
}

impl Resolved {
    /// Whether it leaves the drawing to the game's code.
    pub fn is_empty(&self) -> bool {
        matches!(&self.content, Content::Elements(file) if file.elements.is_none())
    }
}

pub struct Assets {
    /// The one that wins comes first.
    pub packs: Vec<Pack>,
    pub allowance: Allowance,
    pub unresolved: BTreeSet<String>,
    broken: BTreeSet<String>,
    blockstates: HashMap<(usize, String), Option<Arc<Blockstate>>>,
    models: HashMap<String, Option<Arc<Resolved>>>,
    pub(super) textures: HashMap<String, Option<Origin>>,
    /// They are read with the first texture.
    pub(super) atlases: Vec<Atlas>,
}

/// An id with its namespace spelt out.
pub fn full_id(id: &str) -> String {
    let (namespace, path) = split_id(id);
    format!("{namespace}:{path}")
}

impl Assets {
    pub fn new(packs: Vec<Pack>, allowance: Allowance) -> Result<Self, Error> {
        let (unresolved, broken, blockstates, models, textures, atlases) = Default::default();
        let mut assets = Self { packs, allowance, unresolved, broken, blockstates, models, textures, atlases };
        assets.follow_manifests()?;
        Ok(assets)
    }

    fn follow_manifests(&mut self) -> Result<(), Error> {
        let mut manifests = Vec::new();
        for pack in 0..self.packs.len() {
            let manifest = self.packs[pack].manifest();
            manifests.push(self.forgive(manifest)?.unwrap_or_default());
        }
        let game = self.packs.iter().rposition(Pack::is_the_games);
        let exact = game.map_or(Ok(None), |game| self.packs[game].game_format());
        let exact = self.forgive(exact)?;
        // Without the game's word, it is the newest that its assets and the pack were both made for.
        let newest = game.and_then(|game| manifests[game].format()).unwrap_or(NEWEST);
        for (pack, manifest) in manifests.iter().enumerate() {
            self.packs[pack].add_overlays(manifest, exact.unwrap_or(newest.min(manifest.ceiling().unwrap_or(newest))));
            let filter = self.packs[pack].filter(manifest).map(|filter| (!filter.is_empty()).then(|| Arc::new(filter)));
            if let Some(filter) = self.forgive(filter)? {
                self.packs[pack].is_used = true;
                self.packs[pack + 1..].iter_mut().for_each(|below| below.filters.push(filter.clone()));
            }
        }
        Ok(())
    }

    /// Makes a warning of a broken asset, which then counts as missing. Only the stack's own limit is an error.
    pub fn forgive<T>(&mut self, result: Result<Option<T>, Error>) -> Result<Option<T>, Error> {
        match result {
            Err(error) if self.allowance.check().is_ok() => {
                self.broken.insert(format!("{error}, so it is skipped"));
                Ok(None)
            }
            result => result,
        }
    }

    /// What the first pack gives that has an asset, and whose file is sound.
    pub fn first<T>(
        &mut self,
        mut read: impl FnMut(&mut Self, usize) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        for pack in 0..self.packs.len() {
            let result = read(self, pack);
            if let Some(found) = self.forgive(result)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub fn warnings(&self) -> Vec<String> {
        let is_asked = !self.blockstates.is_empty();
        let idle = self.packs.iter().filter(|pack| is_asked && !pack.is_used && !self.has_anything_wanted(pack));
        let idle = idle.map(|pack| {
            let cause = if pack.is_loose() { "no assets folder, and no file named after" } else { "nothing for" };
            Error::new(pack.store.path(), format!("the pack has no effect, as it holds {cause} any of these blocks"))
        });
        self.broken.iter().cloned().chain(idle.map(|warning| warning.to_string())).collect()
    }

    /// A pack that another one covers is not idle, and nor is one of colour maps in a world without biomes.
    fn has_anything_wanted(&self, pack: &Pack) -> bool {
        let blocks = self.blockstates.keys().map(|(_, id)| (Kind::Blockstate, &**id, "json"));
        let models = self.models.keys().map(|id| (Kind::Model, &**id, "json"));
        let maps = ["colormap/grass", "colormap/foliage"].into_iter().filter(|_| !pack.is_loose());
        let images = self.textures.values().flatten().map(|origin| &*origin.file).chain(maps);
        let mut wanted = images.map(|id| (Kind::Texture, id, "png")).chain(models).chain(blocks);
        wanted.any(|(kind, id, extension)| pack.has(kind, id, extension).unwrap_or(true))
    }

    pub fn push_top(&mut self, pack: Pack) {
        self.packs.insert(0, pack);
        self.blockstates.clear();
        self.models.clear();
        self.textures.clear();
        self.atlases.clear();
    }

    pub fn note_missing(&mut self, what: &str) {
        self.unresolved.insert(plain_text(what).into());
    }

    pub fn blockstate(&mut self, pack: usize, block: &str) -> Result<Option<Arc<Blockstate>>, Error> {
        let key = (pack, block.to_owned());
        if let Some(known) = self.blockstates.get(&key) {
            return Ok(known.clone());
        }
        let file = self.packs[pack].json(Kind::Blockstate, block, "json");
        let file = self.forgive(file)?.map(Arc::new);
        Ok(self.blockstates.entry(key).or_insert(file).clone())
    }

    /// A model, unless it or a parent that it needs is missing.
    pub fn model(&mut self, id: &str) -> Result<Option<Arc<Resolved>>, Error> {
        self.model_for(full_id(id), &mut Vec::new())
    }

    fn model_for(&mut self, id: String, children: &mut Vec<String>) -> Result<Option<Arc<Resolved>>, Error> {
        if let Some(known) = self.models.get(&id) {
            return Ok(known.clone());
        }
        let found = self.first(|assets, pack| {
            let model = assets.read_model(pack, &id)?;
            model.map(|model| assets.with_parents(&id, model, children)).transpose()
        })?;
        let built_in = || {
            let content = Content::Elements(parents::model(&id)?);
            Some(Some(Arc::new(Resolved { content, path: id.clone().into(), footprint: 0 })))
        };
        let model = found.or_else(built_in).unwrap_or_else(|| {
            self.note_missing(&format!("model {id}"));
            None
        });
        Ok(self.models.entry(id).or_insert(model).clone())
    }

    fn read_model(&mut self, pack: usize, id: &str) -> Result<Option<Resolved>, Error> {
        let pack = &mut self.packs[pack];
        if let Some(asset) = pack.read(Kind::Model, id, "json")? {
            let (content, footprint) =
                (Content::Elements(asset.decode(ModelFile::parse)?), json::footprint(&asset.bytes));
            return Ok(Some(Resolved { content, footprint, path: asset.path }));
        }
        let Some((mesh, path)) = pack.mesh(id)? else { return Ok(None) };
        self.unresolved.extend(mesh.unresolved().iter().cloned());
        Ok(Some(Resolved { content: Content::Mesh(mesh), path, footprint: 0 }))
    }

    /// `None` if it takes its shape from a parent that is missing, or from a mod's code.
    fn with_parents(
        &mut self,
        id: &str,
        mut model: Resolved,
        children: &mut Vec<String>,
    ) -> Result<Option<Arc<Resolved>>, Error> {
        let Resolved { path, content: Content::Elements(file), footprint } = &mut model else {
            return Ok(Some(Arc::new(model)));
        };
        // A parent under `builtin` is the game's code for items, which no pack lacks or has.
        let mut parent = file.parent.as_deref().map(full_id);
        let mut is_orphan = parent.take_if(|id| id.starts_with("minecraft:builtin/")).is_some();
        if let Some(parent) = parent {
            blaming(path, || {
                let line = || Vec::from_iter(children.iter().map(String::as_str).chain([id, &parent])).join(" -> ");
                require!(parent != id && !children.contains(&parent), "its parents form a cycle: {}", line());
                require!(children.len() < limits::DEPTH, "a model has more than {} parents", limits::DEPTH);
                Ok(())
            })?;
            children.push(id.to_owned());
            let parent = self.model_for(parent, children);
            children.pop();
            match parent? {
                Some(parent) => match &parent.content {
                    Content::Elements(inherited) => {
                        blaming(path, || Ok(self.allowance.spend(parent.footprint)?))?;
                        *footprint += parent.footprint;
                        file.inherit(inherited);
                    }
                    Content::Mesh(_) => return Ok(Some(parent)),
                },
                None => is_orphan = true,
            }
        }
        if file.elements.is_none() && file.loader.is_some() {
            self.note_missing(&format!("model {id}"));
        }
        Ok((file.elements.is_some() || !is_orphan && file.loader.is_none()).then(|| Arc::new(model)))
    }
}
