//! Puts the models and textures that a block state needs into a registry builder, each once.

use std::collections::HashMap;
use std::path::PathBuf;

use super::assets::{Assets, Content, full_id};
use super::bake::{self, Baked, Layer, Merge};
use super::blockstate::{self, Choices, ModelUse};
use super::model::TextureName;
use super::sprite::{Role, Sprite};
use crate::import::error::{Outcome, blaming, require};
use crate::import::furnishings::{Furnisher, Workshop};
use crate::import::{limits, picture};
use crate::registry::{Block, BlockState, RegistryBuilder, TextureId};
use crate::{builtin, colour, game};

const TICK_SECONDS: f64 = 0.05;

/// A layer's full id, and the colour that multiplies it.
type TintedId = (String, [u8; 3]);

/// The most memory that a face or a triangle takes, in a model or in a registry.
const FACE_BYTES: usize = 128;

/// A model with its textures.
#[derive(Clone)]
struct Piece {
    block: Block,
    quads: usize,
    /// The memory that each use of it takes.
    footprint: usize,
}

impl Piece {
    fn empty() -> Self {
        Self { block: Block::invisible(), quads: 0, footprint: FACE_BYTES }
    }
}

/// What has been added to the builder so far.
#[derive(Default)]
pub struct Added {
    /// Which builder's handles these are.
    pub builder: Option<u32>,
    pub has_biomes: bool,
    pub workshop: Workshop,
    /// By placement and tint.
    pieces: HashMap<(ModelUse, [u8; 3], Merge), Piece>,
    textures: HashMap<(Vec<TintedId>, Role, bool), TextureId>,
    /// By texture.
    coloured: HashMap<String, bool>,
    /// By the mesh's id.
    mesh_textures: HashMap<String, Vec<TextureId>>,
}

impl Added {
    pub fn for_builder(builder: &RegistryBuilder) -> Self {
        Self { builder: Some(builder.id), ..Self::default() }
    }

    /// For when the stack has changed, and an id may mean another file.
    pub fn forget_models(&mut self) {
        self.pieces.clear();
        self.textures.clear();
        self.coloured.clear();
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
        // Before 1.15, a skull named the model of soul sand, only for its particles.
        let is_empty = !models.is_empty() && models.iter().all(|model| model.is_empty());
        if (is_empty || placements().any(|placement| placement.model.ends_with("block/soul_sand")))
            && let Some(shape) = Furnisher(self).shape(state)?
        {
            return Ok(Some(shape));
        }
        if let Some(first) = models.first().filter(|_| is_empty)
            && let Content::Elements(file) = &first.content
        {
            let particle = match file.texture("particle").map(TextureName::name) {
                Some(id) if self.assets.has_texture(id)? => Some(self.texture(id)?),
                _ => None,
            };
            return Ok(Some(builtin::shape_for_empty_model(self.builder, state, particle)?));
        }
        let (mut tint, mut biome_tint) = (builtin::tint(state), builtin::biome_tint(state));
        // A mod's tint is a guess from its name, and its red leaves inherit a tint index that it does not use.
        if tint != [255; 3]
            && !game::is_vanilla(BlockState::parse(state).namespace)
            && let Some(Content::Elements(file)) = models.first().map(|model| &model.content)
            && let Some(texture) = file.tinted_texture()
            && self.is_coloured(texture)?
        {
            (tint, biome_tint) = ([255; 3], None);
        }
        let merge = if self.added.has_biomes && biome_tint.is_some() { Merge::Untinted } else { Merge::All };
        let mut ways = Vec::new();
        for (weight, picks) in blockstate::combinations(parts) {
            let (mut block, mut quads) = (Block::invisible(), 0);
            for (part, pick) in parts.iter().zip(picks) {
                let piece = self.piece(&part.0[pick], tint, merge)?;
                (block, quads) = (block.with(piece.block), quads + piece.quads);
                require!(quads <= limits::FACES, "its models have more than {} faces together", limits::FACES);
                self.assets.allowance.spend(piece.footprint)?;
            }
            ways.push((weight, block));
        }
        Ok(Some(biome_tint.into_iter().fold(Block::one_of(ways), Block::biome_tint)))
    }

    fn is_coloured(&mut self, id: &str) -> Outcome<bool> {
        if let Some(&known) = self.added.coloured.get(id) {
            return Ok(known);
        }
        let is_coloured = self.assets.sprite(id)?.is_some_and(|(sprite, _)| sprite.is_coloured());
        Ok(*self.added.coloured.entry(id.to_owned()).or_insert(is_coloured))
    }

    fn piece(&mut self, placement: &ModelUse, tint: [u8; 3], merge: Merge) -> Outcome<Piece> {
        let key = (ModelUse { weight: None, ..placement.clone() }, tint, merge);
        if let Some(known) = self.added.pieces.get(&key) {
            return Ok(known.clone());
        }
        let Some(resolved) = self.assets.model(&placement.model)? else { return Ok(Piece::empty()) };
        let piece = blaming(&resolved.path, || {
            let (model, textures) = match &resolved.content {
                Content::Elements(file) => {
                    let Baked { model, slots } = bake::bake(file, placement, merge)?;
                    (model, slots.iter().map(|layers| self.layered(layers, tint, Role::Block)).collect::<Outcome<_>>()?)
                }
                Content::Mesh(mesh) => {
                    let textures = self.added.mesh_textures.entry(full_id(&placement.model)).or_default();
                    for image in &mesh.textures[textures.len()..] {
                        self.assets.allowance.spend(image.len())?;
                        textures.push(self.builder.add_texture(image.clone())?);
                    }
                    (mesh.model(bake::turn(placement) * mesh.fit()), textures.clone())
                }
            };
            if textures.is_empty() {
                return Ok(Piece::empty());
            }
            let (quads, footprint) = (model.quads.len(), (1 + model.faces()) * FACE_BYTES);
            self.assets.allowance.spend(footprint)?;
            Ok(Piece { block: Block::new(self.builder.add_model(model)?, textures).tint(tint), quads, footprint })
        })?;
        Ok(self.added.pieces.entry(key).or_insert(piece).clone())
    }

    pub fn texture(&mut self, id: &str) -> Outcome<TextureId> {
        self.texture_for(id, Role::Block)
    }

    pub fn texture_for(&mut self, id: &str, role: Role) -> Outcome<TextureId> {
        self.layered(&[Layer { texture: id.to_owned(), ..Layer::default() }], [255; 3], role)
    }

    fn layered(&mut self, layers: &[Layer], tint: [u8; 3], role: Role) -> Outcome<TextureId> {
        let tint_of = |layer: &Layer| if layer.tinted { tint } else { [255; 3] };
        let blends = layers.iter().any(|layer| layer.blends);
        let key = (Vec::from_iter(layers.iter().map(|layer| (full_id(&layer.texture), tint_of(layer)))), role, blends);
        if let Some(&known) = self.added.textures.get(&key) {
            return Ok(known);
        }
        let sprites = layers.iter().map(|layer| self.sprite(&layer.texture)).collect::<Outcome<Vec<_>>>()?;
        // The layer with the most frames sets the pace, and the others step along with it.
        let (leader, path) =
            sprites.iter().max_by_key(|(sprite, _)| sprite.ticks().len()).ok_or("it has no texture")?;
        let frame = |sprite: &Sprite, step| -> Outcome<_> {
            let image = sprite.frame(step, role);
            // A lone frame takes the place of its sheet, which was counted as it was decoded.
            self.assets.allowance.spend(if step == 0 { 0 } else { size_of::<image::RgbaImage>() + image.len() })?;
            Ok(picture::fit(image))
        };
        let image = |step| -> Outcome<_> {
            if let [(only, _)] = &sprites[..] {
                return frame(only, step);
            }
            let tinted = sprites
                .iter()
                .zip(&key.0)
                .map(|((sprite, _), &(_, [r, g, b]))| Ok((frame(sprite, step)?, colour::premultiply([r, g, b, 255]))));
            // Layers of different shapes stretch to more pixels than they have.
            let image = picture::composite(&tinted.collect::<Outcome<Vec<_>>>()?);
            self.assets.allowance.spend(image.len())?;
            Ok(image)
        };
        let frames =
            leader.ticks().enumerate().map(|(step, ticks)| Ok((image(step)?, f64::from(ticks) * TICK_SECONDS)));
        let id = blaming(path, || {
            Ok(self.builder.add_frames(frames.collect::<Outcome<Vec<_>>>()?, leader.interpolates(), blends)?)
        })?;
        Ok(*self.added.textures.entry(key).or_insert(id))
    }

    /// A texture or a stand-in, and what to blame for it.
    fn sprite(&mut self, id: &str) -> Outcome<(Sprite, PathBuf)> {
        if let Some(found) = self.assets.sprite(id)? {
            return Ok(found);
        }
        self.assets.note_missing(&format!("texture {}", if id.starts_with('#') { id.to_owned() } else { full_id(id) }));
        Ok((Sprite::new(builtin::texture(id.rsplit([':', '/']).next().unwrap_or(id)), None)?, id.into()))
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgba, RgbaImage};

    use super::super::Packs;
    use super::*;

    #[test]
    fn an_animation_keeps_its_frames_and_times_under_a_still_overlay() {
        let folder = tempfile::tempdir().unwrap();
        let strip = RgbaImage::from_fn(2, 6, |_, y| Rgba([y as u8 / 2 * 100, 0, 0, 255]));
        strip.save(folder.path().join("strip.png")).unwrap();
        let metadata =
            r#"{"animation": {"frametime": 4, "interpolate": true, "frames": [2, {"index": 1, "time": 10}]}}"#;
        std::fs::write(folder.path().join("strip.png.mcmeta"), metadata).unwrap();
        let spots = RgbaImage::from_fn(2, 2, |x, _| Rgba([255, 255, 255, 255 * x as u8]));
        spots.save(folder.path().join("spots.png")).unwrap();

        let (mut packs, mut builder) = (Packs::open([folder.path()]).unwrap(), RegistryBuilder::new());
        let layers =
            [("strip", false), ("spots", true)].map(|(id, tinted)| Layer { texture: id.into(), tinted, blends: false });
        for count in [1, 2, 1] {
            packs.assembler(&mut builder).layered(&layers[..count], [0, 80, 0], Role::Block).unwrap();
        }
        let registry = builder.finish().unwrap();
        let [(_, alone), (_, covered)] = &registry.animations()[0..registry.animations().len()] else {
            panic!("each texture is added once")
        };
        for (texture, right) in [(alone, [100, 0, 0, 255]), (covered, [0, 80, 0, 255])] {
            assert_eq!((&texture.ends[..], texture.interpolate), (&[0.2, 0.7][..], true));
            assert_eq!(texture.frames.iter().map(|frame| frame[(0, 0)][0]).collect::<Vec<_>>(), [200, 100]);
            assert_eq!(texture.frames[1][(1, 0)].0, right);
        }
    }

    #[test]
    fn a_loose_strip_plays_only_if_its_name_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["stone", "lava_animated"];
        names.iter().for_each(|name| RgbaImage::new(2, 6).save(folder.path().join(format!("{name}.png"))).unwrap());
        let mut packs = Packs::open([folder.path()]).unwrap();
        assert_eq!(names.map(|id| packs.assets.sprite(id).unwrap().unwrap().0.ticks().len()), [1, 3]);
    }

    #[test]
    fn water_is_thickened_and_shows_a_quarter_of_its_flowing_texture() {
        let folder = tempfile::tempdir().unwrap();
        for (name, side) in [("water_still.png", 2), ("water_flow.png", 4)] {
            let strip = RgbaImage::from_fn(side, 2 * side, |x, y| Rgba([x as u8, y as u8, 0, 180]));
            strip.save(folder.path().join(name)).unwrap();
            std::fs::write(folder.path().join(format!("{name}.mcmeta")), r#"{"animation": {}}"#).unwrap();
        }
        let mut builder = RegistryBuilder::new();
        let _ = Packs::open([folder.path()]).unwrap().block(&mut builder, "water").unwrap();
        let registry = builder.finish().unwrap();
        let last_frames = registry.animations().iter_from(0).map(|(_, texture)| &texture.frames[1]);
        let seen: Vec<_> = last_frames.map(|frame| (frame.dimensions(), frame[(1, 1)].0)).collect();
        assert_eq!(seen, [((2, 2), [1, 3, 0, 230]), ((2, 2), [1, 5, 0, 230])]);
    }
}
