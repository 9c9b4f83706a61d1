//! Puts the models and textures that a block state needs into a registry builder, each once.

use std::collections::HashMap;

use image::RgbaImage;

use super::assets::{Assets, Content, full_id};
use super::bake::{self, Baked, Layer};
use super::blockstate::{self, Choices, Placement};
use crate::import::error::{Outcome, blaming, require};
use crate::import::{limits, picture};
use crate::registry::{Block, RegistryBuilder, TextureId};
use crate::{builtin, colour};

/// What has been added to the builder so far.
#[derive(Default)]
pub struct Added {
    /// By placement and tint.
    pieces: HashMap<(Placement, [u8; 3]), Block>,
    /// By the mesh's id.
    mesh_textures: HashMap<String, Vec<TextureId>>,
    budget: picture::Budget,
}

impl Added {
    /// For when the stack has changed, and an id may mean another file.
    pub fn forget_models(&mut self) {
        self.pieces.clear();
        self.mesh_textures.clear();
    }
}

pub struct Assembler<'a> {
    pub assets: &'a mut Assets,
    pub added: &'a mut Added,
    pub builder: &'a mut RegistryBuilder,
}

impl Assembler<'_> {
    /// The parts of a state as one block, unless a model is missing.
    pub fn assemble(&mut self, state: &str, parts: &[&Choices]) -> Outcome<Option<Block>> {
        let placements = || parts.iter().flat_map(|part| &part.0);
        require!(placements().count() <= limits::CHOICES, "its blockstate applies over {} models", limits::CHOICES);
        let models = placements().map(|placement| self.assets.model(&placement.model));
        let Some(models) = models.collect::<Result<Vec<_>, _>>()?.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        if let Some(first) = models.first().filter(|_| models.iter().all(|model| model.is_empty()))
            && let Content::Elements(file) = &first.content
        {
            let particle = match blaming(&first.path, || file.texture("particle"))? {
                Some(id) if self.assets.has_texture(id)? => Some(self.texture(id)?),
                _ => None,
            };
            return Ok(Some(builtin::shape_for_empty_model(self.builder, state, particle)?));
        }
        let tint = builtin::tint(state);
        let mut ways = Vec::new();
        for (weight, picks) in blockstate::combinations(parts) {
            let mut block = Block::invisible();
            for (part, pick) in parts.iter().zip(picks) {
                block = block.with(self.piece(&part.0[pick], tint)?);
            }
            ways.push((weight, block));
        }
        Ok(Some(builtin::biome_tint(state).into_iter().fold(Block::one_of(ways), Block::biome_tint)))
    }

    fn piece(&mut self, placement: &Placement, tint: [u8; 3]) -> Outcome<Block> {
        let key = (Placement { weight: None, ..placement.clone() }, tint);
        if let Some(known) = self.added.pieces.get(&key) {
            return Ok(known.clone());
        }
        let Some(resolved) = self.assets.model(&placement.model)? else { return Ok(Block::invisible()) };
        let piece = blaming(&resolved.path, || {
            let (model, textures) = match &resolved.content {
                Content::Elements(file) => {
                    let Baked { model, slots } = bake::bake(file, placement)?;
                    (model, slots.iter().map(|layers| self.layered(layers, tint)).collect::<Outcome<_>>()?)
                }
                Content::Mesh(mesh) => {
                    let textures = self.added.mesh_textures.entry(full_id(&placement.model)).or_default();
                    for image in &mesh.textures[textures.len()..] {
                        textures.push(self.builder.add_texture(self.added.budget.admit(image.clone())?)?);
                    }
                    (mesh.model(bake::turn(placement)? * mesh.fit()), textures.clone())
                }
            };
            if textures.is_empty() {
                return Ok(Block::invisible());
            }
            Ok(Block::new(self.builder.add_model(model)?, textures).tint(tint))
        })?;
        Ok(self.added.pieces.entry(key).or_insert(piece).clone())
    }

    pub fn texture(&mut self, id: &str) -> Outcome<TextureId> {
        self.layered(&[Layer { texture: id.to_owned(), tinted: false }], [255; 3])
    }

    fn layered(&mut self, layers: &[Layer], tint: [u8; 3]) -> Outcome<TextureId> {
        let Self { assets, added, builder } = self;
        if let [only] = layers {
            return builder
                .load_texture(&format!("pack/{}", full_id(&only.texture)), || image(assets, added, &only.texture));
        }
        builder.load_texture(&format!("pack/{layers:?}{tint:?}"), || {
            let tinted = |layer: &Layer| {
                let [r, g, b] = if layer.tinted { tint } else { [255; 3] };
                Ok((image(assets, added, &layer.texture)?, colour::premultiply([r, g, b, 255])))
            };
            Ok(picture::composite(&layers.iter().map(tinted).collect::<Outcome<Vec<_>>>()?))
        })
    }
}

/// A texture's first frame, or a stand-in.
fn image(assets: &mut Assets, added: &mut Added, id: &str) -> Outcome<RgbaImage> {
    let Some((sprite, path)) = assets.sprite(id)? else {
        assets.note_missing(&format!("texture {}", if id.starts_with('#') { id.to_owned() } else { full_id(id) }));
        return Ok(builtin::texture(id.rsplit([':', '/']).next().unwrap_or(id)));
    };
    Ok(blaming(&path, || added.budget.admit(sprite.first_frame()))?)
}
