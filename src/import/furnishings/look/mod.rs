//! Gives furnishings their looks, from a pack's entity textures, fonts and item models.

mod banners;
mod blocks;
mod cuboid;
mod entities;
mod figures;
mod font;
mod items;
mod signs;
mod stands;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use image::RgbaImage;
use serde_json::Value;

use self::cuboid::Cuboid;
pub use self::entities::display_motion;
use self::font::Font;
use super::data::Furnishings;
use crate::game;
use crate::import::error::Outcome;
use crate::import::state::split_id;
use crate::import::{limits, picture};
use crate::model::Model;
use crate::registry::{Block, BlockState, RegistryBuilder, TextureId};

/// What all furnishings together may take of a registry, which must keep room for the blocks.
const MOST_FACES: usize = 1 << 19;
const MOST_TEXELS: usize = 1 << 26;

/// A stack of packs, and the builder that it adds to. Ids are as in a pack's files.
pub trait Assets {
    fn builder(&mut self) -> &mut RegistryBuilder;
    fn workshop(&mut self) -> &mut Workshop;
    /// How many packs lie above the topmost that has a texture.
    fn depth(&mut self, texture: &str) -> Outcome<Option<usize>>;
    /// A texture's first frame.
    fn image(&mut self, texture: &str) -> Outcome<Option<RgbaImage>>;
    /// A JSON file in a folder such as `font`, from each pack that has it, the topmost first.
    fn documents(&mut self, folder: &'static str, id: &str) -> Outcome<Vec<Value>>;
    fn block(&mut self, state: &str) -> Outcome<Block>;
    /// A model's elements, tinted as they are on a block.
    fn model(&mut self, id: &str, block: &str) -> Outcome<Option<Block>>;
    fn note_missing(&mut self, what: &str);
}

/// What has been read, and added to one builder.
#[derive(Default)]
pub struct Workshop {
    images: HashMap<String, Option<Arc<RgbaImage>>>,
    /// By a description of the image. With its height over its width.
    textures: HashMap<String, Option<(TextureId, f32)>>,
    documents: HashMap<(&'static str, String), Option<Arc<Value>>>,
    /// Parts that many furnishings share, by a description.
    parts: HashMap<String, Option<Block>>,
    font: Option<Arc<Font>>,
    faces: usize,
    texels: usize,
}

pub struct Furnisher<'a>(pub &'a mut dyn Assets);

/// A texture, and its height over its width.
type Sheet = (TextureId, f32);

impl Furnisher<'_> {
    /// The look of a block whose model has no elements. `None` if its shape or its texture is not known.
    pub fn shape(&mut self, name: &str) -> Outcome<Option<Block>> {
        let state = BlockState::parse(name);
        if split_id(state.id).0 != "minecraft" {
            return Ok(None);
        }
        self.block_shape(state, Furnishings::of(name).block.as_ref())
    }

    /// Adds to a block's look what the game draws besides, such as a bell's body, and the entities in its cell.
    pub fn furnish(&mut self, name: &str, mut block: Block) -> Outcome<Block> {
        let (state, Furnishings { block: data, entities }) = (BlockState::parse(name), Furnishings::of(name));
        let mut room = limits::FACES;
        // Each is made only once the last has been found to fit.
        for entity in [None].into_iter().chain(entities.iter().map(Some)) {
            let extra = match entity {
                Some(entity) => self.entity(entity)?,
                None if split_id(state.id).0 == "minecraft" => self.attachment(state, data.as_ref())?,
                None => None,
            };
            let Some(extra) = extra else { continue };
            let faces = self.0.builder().face_count(&extra);
            if faces > room || self.0.workshop().faces + faces > MOST_FACES {
                self.0.note_missing("furnishings past the limit of faces");
                break;
            }
            (room, block) = (room - faces, block.with(extra));
            self.0.workshop().faces += faces;
        }
        Ok(block)
    }

    /// Versions keep a texture under different ids. The topmost pack that has one of them decides.
    fn choose<'i>(&mut self, ids: &[&'i str]) -> Outcome<Option<&'i str>> {
        let depths =
            ids.iter().map(|&id| Ok(self.0.depth(id)?.map(|depth| (depth, id)))).collect::<Outcome<Vec<_>>>()?;
        Ok(depths.into_iter().flatten().min_by_key(|found| found.0).map(|found| found.1))
    }

    fn image(&mut self, ids: &[&str]) -> Outcome<Option<Arc<RgbaImage>>> {
        if let Some(known) = self.0.workshop().images.get(ids[0]) {
            return Ok(known.clone());
        }
        let image = self.choose(ids)?.map(|id| self.0.image(id)).transpose()?.flatten().map(picture::fit);
        Ok(self.0.workshop().images.entry(ids[0].into()).or_insert(image.map(Arc::new)).clone())
    }

    fn document(&mut self, folder: &'static str, id: &str) -> Outcome<Option<Arc<Value>>> {
        let key = (folder, id.to_owned());
        if let Some(known) = self.0.workshop().documents.get(&key) {
            return Ok(known.clone());
        }
        let document = self.0.documents(folder, id)?.into_iter().next().map(Arc::new);
        Ok(self.0.workshop().documents.entry(key).or_insert(document).clone())
    }

    fn sheet(&mut self, ids: &[&str]) -> Outcome<Option<Sheet>> {
        self.painted(ids[0].into(), |this| Ok(this.image(ids)?.map(|image| RgbaImage::clone(&image))))
    }

    /// The texture of a description. `paint` runs only the first time.
    fn painted(
        &mut self,
        key: String,
        paint: impl FnOnce(&mut Self) -> Outcome<Option<RgbaImage>>,
    ) -> Outcome<Option<Sheet>> {
        if let Some(&known) = self.0.workshop().textures.get(&key) {
            return Ok(known);
        }
        if self.0.workshop().texels > MOST_TEXELS {
            self.0.note_missing("furnishings past the limit of texels");
            return Ok(None);
        }
        let mut sheet = None;
        if let Some(image) = paint(self)?.map(picture::fit) {
            self.0.workshop().texels += image.len() / 4;
            let shape = image.height() as f32 / image.width() as f32;
            sheet = Some((self.0.builder().add_texture(image)?, shape));
        }
        Ok(*self.0.workshop().textures.entry(key).or_insert(sheet))
    }

    /// The part of a description. `make` runs only the first time.
    fn shared(
        &mut self,
        key: String,
        make: impl FnOnce(&mut Self) -> Outcome<Option<Block>>,
    ) -> Outcome<Option<Block>> {
        if let Some(known) = self.0.workshop().parts.get(&key) {
            return Ok(known.clone());
        }
        let part = make(self)?;
        Ok(self.0.workshop().parts.entry(key).or_insert(part).clone())
    }

    /// `None` without a texture, or if the model is too far from its cell.
    fn dress(&mut self, model: Model, sheet: Option<Sheet>) -> Option<Block> {
        let (texture, _) = sheet?;
        Some(Block::new(self.0.builder().add_model(model).ok()?, [texture]))
    }

    /// Cuboids in a texture whose layout is `width` texels wide.
    fn build(&mut self, sheet: Option<Sheet>, width: u16, cuboids: &[Cuboid], motion: Affine3A) -> Option<Block> {
        let size = glam::Vec2::new(1.0, sheet?.1) * f32::from(width);
        self.dress(cuboids.iter().fold(Model::new(), |model, cuboid| cuboid.add_to(model, size, motion)), sheet)
    }

    /// As [`Self::build`], in a texture of the packs.
    fn carve(&mut self, ids: &[&str], width: u16, cuboids: &[Cuboid], motion: Affine3A) -> Outcome<Option<Block>> {
        let sheet = self.sheet(ids)?;
        Ok(self.build(sheet, width, cuboids, motion))
    }

    fn moved(&mut self, block: Option<Block>, motion: Affine3A) -> Option<Block> {
        self.0.builder().moved(&block?, motion).ok()
    }
}

/// All of the parts that there are.
fn together(parts: impl IntoIterator<Item = Option<Block>>) -> Option<Block> {
    parts.into_iter().flatten().reduce(Block::with)
}

/// An id with a folder put before its path.
fn within(folder: &str, id: &str) -> String {
    let (namespace, path) = split_id(id);
    format!("{namespace}:{folder}/{path}")
}

/// In blocks.
fn shift(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

fn scale(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::new(x, y, z))
}

/// Anticlockwise about x, then y, then z, in degrees.
fn turn(x: f32, y: f32, z: f32) -> Affine3A {
    let [x, y, z] = [x, y, z].map(f32::to_radians);
    Affine3A::from_rotation_z(z) * Affine3A::from_rotation_y(y) * Affine3A::from_rotation_x(x)
}

/// From the middle of a cell's floor, with +z towards where a state faces.
fn stance(state: BlockState) -> Affine3A {
    let facing = ["south", "west", "north", "east"].iter().position(|&side| game::value(state, "facing") == Some(side));
    let rotation = game::value(state, "rotation").and_then(|sixteenths| sixteenths.parse::<u8>().ok());
    let yaw = facing.map_or(f32::from(rotation.unwrap_or(0)) * 22.5, |quarters| quarters as f32 * 90.0);
    shift(0.5, 0.0, 0.5) * turn(0.0, -yaw, 0.0)
}

/// Multiplies as the game does, in sRGB.
fn tinted(texel: [u8; 4], colour: [u8; 3]) -> [u8; 4] {
    std::array::from_fn(|channel| {
        (u16::from(texel[channel]) * u16::from(*colour.get(channel).unwrap_or(&255)) / 255) as u8
    })
}

/// Lays tinted images over each other in sRGB, the last on top, each stretched to the greatest size.
fn layered(layers: &[(Arc<RgbaImage>, [u8; 3])]) -> Option<RgbaImage> {
    let (width, height) = layers.iter().map(|(image, _)| image.dimensions()).max()?;
    Some(RgbaImage::from_fn(width, height, |x, y| {
        let mut texels = layers.iter().map(|(image, colour)| {
            image::Rgba(tinted(image[(x * image.width() / width, y * image.height() / height)].0, *colour))
        });
        let first = texels.next().expect("there is a layer");
        texels.fold(first, |mut below, above| {
            // Blending can round an opaque texel's alpha down.
            let least = below[3].max(above[3]);
            image::Pixel::blend(&mut below, &above);
            below[3] = below[3].max(least);
            below
        })
    }))
}
