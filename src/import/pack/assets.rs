//! Reads blockstates, models and textures from a stack of packs, each once, and notes what is missing.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use image::RgbaImage;

use super::blockstate::Blockstate;
use super::files::{Kind, Pack};
use super::model::ModelFile;
use super::parents;
use super::sprite::{Animation, Metadata, Sprite};
use crate::import::allowance::Allowance;
use crate::import::error::{Error, blaming, plain_text, require};
use crate::import::mesh::Mesh;
use crate::import::state::split_id;
use crate::import::{json, limits, picture};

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
    blockstates: HashMap<(usize, String), Option<Arc<Blockstate>>>,
    models: HashMap<String, Option<Arc<Resolved>>>,
    /// Whether each exists.
    textures: HashMap<String, bool>,
}

/// An id with its namespace spelt out.
pub fn full_id(id: &str) -> String {
    let (namespace, path) = split_id(id);
    format!("{namespace}:{path}")
}

impl Assets {
    pub fn new(packs: Vec<Pack>, allowance: Allowance) -> Self {
        let (unresolved, blockstates, models, textures) = Default::default();
        Self { packs, allowance, unresolved, blockstates, models, textures }
    }

    pub fn push_top(&mut self, pack: Pack) {
        self.packs.insert(0, pack);
        self.blockstates.clear();
        self.models.clear();
        self.textures.clear();
    }

    pub fn note_missing(&mut self, what: &str) {
        self.unresolved.insert(plain_text(what).into());
    }

    pub fn blockstate(&mut self, pack: usize, block: &str) -> Result<Option<Arc<Blockstate>>, Error> {
        let key = (pack, block.to_owned());
        if let Some(known) = self.blockstates.get(&key) {
            return Ok(known.clone());
        }
        let file = self.packs[pack].json(Kind::Blockstate, block, "json")?.map(Arc::new);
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
        let mut model = self.read_model(&id)?;
        if model.is_none() {
            self.note_missing(&format!("model {id}"));
        }
        if let Some(Resolved { path, content: Content::Elements(file), footprint }) = &mut model {
            let mut is_orphan = false;
            if let Some(parent) = file.parent.as_deref().map(full_id) {
                children.push(id.clone());
                blaming(path, || {
                    require!(
                        !children.contains(&parent),
                        "its parents form a cycle: {} -> {parent}",
                        children.join(" -> ")
                    );
                    require!(children.len() <= limits::DEPTH, "a model has more than {} parents", limits::DEPTH);
                    limits::check_name(&parent)
                })?;
                match self.model_for(parent, children)? {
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
            if file.elements.is_none() && (is_orphan || file.loader.is_some()) {
                model = None;
            }
        }
        Ok(self.models.entry(id).or_insert(model.map(Arc::new)).clone())
    }

    fn read_model(&mut self, id: &str) -> Result<Option<Resolved>, Error> {
        for pack in &mut self.packs {
            if let Some(asset) = pack.read(Kind::Model, id, "json")? {
                let (content, footprint) =
                    (Content::Elements(asset.decode(json::parse)?), json::footprint(&asset.bytes));
                return Ok(Some(Resolved { content, footprint, path: asset.path }));
            }
            if let Some((mesh, path)) = pack.mesh(id)? {
                self.unresolved.extend(mesh.unresolved().iter().cloned());
                return Ok(Some(Resolved { content: Content::Mesh(mesh), path, footprint: 0 }));
            }
        }
        Ok(parents::model(id).map(|file| Resolved { content: Content::Elements(file), path: id.into(), footprint: 0 }))
    }

    pub fn has_texture(&mut self, id: &str) -> Result<bool, Error> {
        if let Some(&known) = self.textures.get(id) {
            return Ok(known);
        }
        let found = self
            .packs
            .iter()
            .try_fold(false, |found, pack| Ok::<_, Error>(found || pack.has(Kind::Texture, id, "png")?))?;
        Ok(*self.textures.entry(id.to_owned()).or_insert(found))
    }

    /// The game's colour map of `grass` or `foliage`. A loose file of that name is a block's texture instead.
    pub fn colour_map(&mut self, name: &str) -> Result<Option<RgbaImage>, Error> {
        let id = format!("colormap/{name}");
        let mut packs = self.packs.iter_mut().filter(|pack| !pack.is_loose());
        let asset = packs.find_map(|pack| pack.read(Kind::Texture, &id, "png").transpose()).transpose()?;
        asset.map(|asset| asset.decode(picture::decode)).transpose()
    }

    /// A texture, and the file that it is from.
    pub fn sprite(&mut self, id: &str) -> Result<Option<(Sprite, PathBuf)>, Error> {
        for index in 0..self.packs.len() {
            let Some(asset) = self.packs[index].read(Kind::Texture, id, "png")? else { continue };
            let sheet = asset.decode(picture::decode)?;
            // A pack may animate a texture of one below it, but not of one above.
            let mut above = self.packs[..=index].iter_mut();
            let metadata = above.find_map(|pack| pack.json::<Metadata>(Kind::Texture, id, "png.mcmeta").transpose());
            // Luanti says in code that a texture is a strip of frames, and by convention in its name.
            let is_strip = self.packs[index].is_loose() && id.contains("animated");
            let animation = metadata.transpose()?.map_or(is_strip.then(Animation::of_strip), |file| file.animation);
            return Ok(Some((blaming(&asset.path, || Sprite::new(sheet, animation))?, asset.path)));
        }
        Ok(None)
    }
}
