//! Model files, and what they inherit from their parents.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::import::error::{Outcome, refuse};
use crate::import::limits;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ModelFile {
    pub parent: Option<String>,
    #[serde(default)]
    pub textures: BTreeMap<String, TextureName>,
    pub elements: Option<Vec<Element>>,
    pub ambientocclusion: Option<bool>,
    /// Set where a mod's own code draws the model.
    pub loader: Option<serde_json::Value>,
}

/// A texture's id, or `#` and the name of another variable.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a texture must be a string, or an object with a \"sprite\"")]
pub enum TextureName {
    Plain(String),
    Object { sprite: String },
}

/// A box, in sixteenths of a block.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Element {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub rotation: Option<Rotation>,
    pub shade: Option<bool>,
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
    pub rescale: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ElementFace {
    /// A variable, with or without its `#`.
    pub texture: String,
    pub uv: Option<[f32; 4]>,
    #[serde(default)]
    pub rotation: i32,
    pub cullface: Option<String>,
    pub tintindex: Option<i32>,
}

impl ModelFile {
    /// Takes from the parent whatever this model does not say itself.
    pub fn inherit(&mut self, parent: &Self) {
        for (variable, texture) in &parent.textures {
            self.textures.entry(variable.clone()).or_insert_with(|| texture.clone());
        }
        self.elements = self.elements.take().or_else(|| parent.elements.clone());
        self.ambientocclusion = self.ambientocclusion.or(parent.ambientocclusion);
        self.loader = self.loader.take().or_else(|| parent.loader.clone());
    }

    /// The id of the texture that a variable leads to, if it is set.
    pub fn texture(&self, variable: &str) -> Outcome<Option<&str>> {
        limits::check_name(variable)?;
        let mut next = variable.trim_start_matches('#');
        for _ in 0..limits::DEPTH {
            let Some(TextureName::Plain(name) | TextureName::Object { sprite: name }) = self.textures.get(next) else {
                return Ok(None);
            };
            limits::check_name(name)?;
            match name.strip_prefix('#') {
                // Templates mark a variable that their children must set by pointing it at itself.
                Some(other) if other == next => return Ok(None),
                Some(other) => next = other,
                None => return Ok(Some(name)),
            }
        }
        refuse!("the texture variable {variable:?} leads round in a cycle")
    }
}
