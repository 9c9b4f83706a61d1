//! Model files, and what they inherit from their parents.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::builtin::face_named;
use crate::import::allowance::Allowance;
use crate::import::error::{Outcome, require};
use crate::import::{json, limits};
use crate::layout::MAX_REACH;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ModelFile {
    #[serde(default, deserialize_with = "json::word")]
    pub parent: Option<String>,
    #[serde(default)]
    pub textures: BTreeMap<String, TextureName>,
    pub elements: Option<Vec<Element>>,
    #[serde(default, deserialize_with = "json::flag")]
    pub ambientocclusion: Option<bool>,
    /// Set where a mod's own code draws the model.
    pub loader: Option<serde_json::Value>,
}

/// A texture's id, or `#` and the name of another variable.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a texture must be a string, or an object with a \"sprite\"")]
pub enum TextureName {
    Plain(String),
    Object {
        sprite: String,
        #[serde(default, deserialize_with = "json::flag")]
        force_translucent: bool,
    },
}

/// A box, in sixteenths of a block.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Element {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub rotation: Option<Rotation>,
    #[serde(default, deserialize_with = "json::flag")]
    pub shade: Option<bool>,
    /// The side whose shade all its faces take. It does not turn with the block.
    pub shade_direction_override: Option<String>,
    #[serde(default, deserialize_with = "json::whole")]
    pub light_emission: i32,
    #[serde(default)]
    pub faces: BTreeMap<String, ElementFace>,
}

/// In degrees: either `angle` about `axis`, or `x`, then `y`, then `z`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Rotation {
    pub origin: [f32; 3],
    pub axis: Option<Axis>,
    pub angle: f32,
    pub x: f32,
    pub y: f32,
    pub z: f32,
    #[serde(deserialize_with = "json::flag")]
    pub rescale: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Axis {
    #[serde(alias = "x")]
    X,
    #[serde(alias = "y")]
    Y,
    #[serde(alias = "z")]
    Z,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ElementFace {
    /// A variable, with or without its `#`.
    #[serde(deserialize_with = "json::word")]
    pub texture: String,
    pub uv: Option<[f32; 4]>,
    #[serde(default, deserialize_with = "json::whole")]
    pub rotation: i32,
    #[serde(default, deserialize_with = "json::word")]
    pub cullface: Option<String>,
    #[serde(default, deserialize_with = "json::whole")]
    pub tintindex: Option<i32>,
}

impl ModelFile {
    /// Refuses here whatever is wrong with the file alone, while the one in the pack below can still take its place.
    pub fn parse(bytes: &[u8], allowance: &Allowance) -> Outcome<Self> {
        let mut file: Self = json::parse(bytes, allowance)?;
        file.parent.take_if(|parent| parent.is_empty());
        let elements = file.elements.as_deref().unwrap_or_default();
        require!(elements.len() <= limits::ELEMENTS, "it has more than {} elements", limits::ELEMENTS);
        for element in elements {
            let is_near =
                element.from.iter().chain(&element.to).all(|at| (at / 16.0 - 0.5).abs() <= MAX_REACH as f32 + 0.5);
            require!(is_near, "an element is more than {MAX_REACH} blocks outside its cell");
            for name in element.faces.keys().chain(&element.shade_direction_override) {
                require!(face_named(name).is_some(), "{name:?} is not a face");
            }
            for ElementFace { rotation, texture, .. } in element.faces.values() {
                require!(rotation % 90 == 0, "a face's rotation of {rotation} is not a multiple of 90");
                limits::check_name(texture)?;
            }
        }
        let mut names = file.textures.values().map(TextureName::name).chain(file.parent.as_deref());
        names.try_for_each(limits::check_name)?;
        Ok(file)
    }

    /// Takes from the parent whatever this model does not say itself.
    pub fn inherit(&mut self, parent: &Self) {
        for (variable, texture) in &parent.textures {
            self.textures.entry(variable.clone()).or_insert_with(|| texture.clone());
        }
        self.elements = self.elements.take().or_else(|| parent.elements.clone());
        self.ambientocclusion = self.ambientocclusion.or(parent.ambientocclusion);
        self.loader = self.loader.take().or_else(|| parent.loader.clone());
    }

    /// The id of the texture on its first tinted face.
    pub fn tinted_texture(&self) -> Option<&str> {
        let mut faces = self.elements.iter().flatten().flat_map(|element| element.faces.values());
        Some(self.texture(&faces.find(|face| face.tintindex >= Some(0))?.texture)?.name())
    }

    /// The texture that a variable leads to, unless it is not set or leads round in a cycle.
    pub fn texture(&self, variable: &str) -> Option<&TextureName> {
        let first = self.textures.get(variable.trim_start_matches('#'));
        let chain = std::iter::successors(first, |texture| self.textures.get(texture.name().strip_prefix('#')?));
        chain.take(limits::DEPTH).find(|texture| !texture.name().starts_with('#'))
    }
}

impl TextureName {
    pub fn name(&self) -> &str {
        let (Self::Plain(name) | Self::Object { sprite: name, .. }) = self;
        name
    }

    pub fn is_forced_translucent(&self) -> bool {
        matches!(self, Self::Object { force_translucent: true, .. })
    }
}
