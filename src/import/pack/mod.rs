//! Resource packs and folders of loose assets.

mod assets;
mod bake;
mod blockstate;
mod files;
mod model;
mod sprite;

pub use sprite::Sprite;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use image::{Rgba, RgbaImage};

use self::assets::{Assets, full_id};
use self::bake::{Baked, Layer};
use self::blockstate::{Choices, Placement};
use self::files::Pack;
use super::error::{Error, Outcome, blaming, require};
use super::state::State;
use super::{limits, picture};
use crate::registry::{Block, RegistryBuilder, TextureId};
use crate::{builtin, colour};

/// A stack of packs that gives block states their looks. It reads only the files that those need.
pub struct Packs {
    assets: Assets,
    /// By placement and tint. `None` is a model without elements.
    pieces: HashMap<(Placement, [u8; 3]), Option<Block>>,
}

impl Packs {
    /// Opens folders, .zip and .jar files. The last wins.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut packs = paths.into_iter().map(|path| Pack::open(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
        packs.reverse();
        Ok(Self { assets: Assets::new(packs), pieces: HashMap::new() })
    }

    /// The look of a block state, or a built-in stand-in if the packs lack it. Pass the same builder every time.
    pub fn block(&mut self, builder: &mut RegistryBuilder, state: &str) -> Result<Block, Error> {
        blaming(Path::new(state), || {
            let Some(block) = self.defined(builder, state)? else {
                if !builtin::is_own(state) {
                    self.assets.note_missing(state);
                }
                return Ok(builtin::block(builder, state)?);
            };
            Ok(builtin::family(state).into_iter().fold(block, Block::family))
        })
    }

    /// The names of the blocks that the packs define, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let mut names = std::collections::BTreeSet::new();
        for pack in &self.assets.packs {
            names.append(&mut pack.blocks()?);
        }
        Ok(names.into_iter().collect())
    }

    /// The texture with an id such as `minecraft:block/water_still`.
    pub fn sprite(&mut self, id: &str) -> Result<Option<Sprite>, Error> {
        Ok(self.assets.sprite(id)?.map(|(sprite, _)| sprite))
    }

    /// What was asked for so far and is missing, sorted: block states, `model ID` and `texture ID`.
    pub fn unresolved(&self) -> Vec<String> {
        self.assets.unresolved.iter().cloned().collect()
    }

    fn defined(&mut self, builder: &mut RegistryBuilder, text: &str) -> Outcome<Option<Block>> {
        let state = State::parse(text);
        let name = format!("{}:{}", state.namespace, state.name);
        for pack in 0..self.assets.packs.len() {
            let file = self.assets.blockstate(pack, &name)?;
            if let Some(parts) = file.as_ref().and_then(|file| file.parts(&state)) {
                return self.assemble(builder, text, &parts);
            }
        }
        Ok(None)
    }

    fn assemble(&mut self, builder: &mut RegistryBuilder, state: &str, parts: &[&Choices]) -> Outcome<Option<Block>> {
        let placements = || parts.iter().flat_map(|part| &part.0);
        require!(placements().count() <= limits::CHOICES, "its blockstate applies over {} models", limits::CHOICES);
        let models = placements().map(|placement| self.assets.model(&placement.model));
        let Some(models) = models.collect::<Result<Vec<_>, _>>()?.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        if let Some(first) = models.first().filter(|_| models.iter().all(|model| model.file.elements.is_none())) {
            let particle = blaming(&first.path, || first.file.texture("particle"))?;
            let particle = particle.map(|id| self.texture(builder, id)).transpose()?;
            return Ok(Some(builtin::shape_for_empty_model(builder, state, particle)?));
        }
        let tint = builtin::tint(state);
        let mut ways = Vec::new();
        for (weight, picks) in blockstate::combinations(parts) {
            let mut block = Block::invisible();
            for (part, pick) in parts.iter().zip(picks) {
                block = self.piece(builder, &part.0[pick], tint)?.into_iter().fold(block, Block::with);
            }
            ways.push((weight, block));
        }
        Ok(Some(Block::one_of(ways)))
    }

    fn piece(&mut self, builder: &mut RegistryBuilder, placement: &Placement, tint: [u8; 3]) -> Outcome<Option<Block>> {
        let key = (Placement { weight: None, ..placement.clone() }, tint);
        if let Some(known) = self.pieces.get(&key) {
            return Ok(known.clone());
        }
        let Some(resolved) = self.assets.model(&placement.model)? else { return Ok(None) };
        let Baked { model, slots } = blaming(&resolved.path, || bake::bake(&resolved.file, placement))?;
        let textures = slots.iter().map(|layers| self.layered(builder, layers, tint)).collect::<Outcome<Vec<_>>>()?;
        let piece =
            if slots.is_empty() { None } else { Some(Block::new(builder.add_model(model)?, textures).tint(tint)) };
        Ok(self.pieces.entry(key).or_insert(piece).clone())
    }

    fn layered(&mut self, builder: &mut RegistryBuilder, layers: &[Layer], tint: [u8; 3]) -> Outcome<TextureId> {
        if let [only] = layers {
            return self.texture(builder, &only.texture);
        }
        builder.load_texture(&format!("pack/{layers:?}{tint:?}"), || {
            let tinted = |layer: &Layer| {
                let [r, g, b] = if layer.tinted { tint } else { [255; 3] };
                Ok((self.image(&layer.texture)?, colour::premultiply([r, g, b, 255])))
            };
            Ok(picture::composite(&layers.iter().map(tinted).collect::<Outcome<Vec<_>>>()?))
        })
    }

    fn texture(&mut self, builder: &mut RegistryBuilder, id: &str) -> Outcome<TextureId> {
        builder.load_texture(&format!("pack/{}", full_id(id)), || self.image(id))
    }

    fn image(&mut self, id: &str) -> Outcome<RgbaImage> {
        let Some((sprite, _)) = self.assets.sprite(id)? else {
            self.assets.note_missing(&format!("texture {}", full_id(id)));
            return Ok(RgbaImage::from_pixel(1, 1, Rgba([128, 128, 128, 255])));
        };
        Ok(sprite.first_frame())
    }
}

impl fmt::Debug for Packs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.assets.packs.iter().rev().map(|pack| pack.store.path())).finish()
    }
}
