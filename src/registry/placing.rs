//! Puts a block's look somewhere else in its cell, as a part of another.

use glam::{Affine3A, Vec3};

use super::block::{Piece, Variant};
use super::{Block, RegistryBuilder};
use crate::error::Result;
use crate::model::{Model, Surface};

impl RegistryBuilder {
    /// A block's first look, moved about its cell's least corner. It has no light or fluid, and nothing hides it.
    pub(crate) fn moved(&mut self, block: &Block, motion: Affine3A) -> Result<Block> {
        let about_middle =
            Affine3A::from_translation(Vec3::splat(-0.5)) * motion * Affine3A::from_translation(Vec3::splat(0.5));
        self.remodelled(block, |model| {
            restyled(model.moved(about_middle), |surface| (surface.cull, surface.occluded) = (None, false))
        })
    }

    /// A block's first look, at full brightness however dark its surroundings.
    pub(crate) fn glowing(&mut self, block: &Block) -> Result<Block> {
        self.remodelled(block, |model| restyled(model, |surface| surface.glows = true))
    }

    fn remodelled(&mut self, block: &Block, change: impl Fn(Model) -> Model) -> Result<Block> {
        let mut pieces = Vec::new();
        for piece in first_pieces(block) {
            let model = change(piece.model.map_or_else(Model::cube, |id| self.models[id.index as usize].clone()));
            pieces.push(Piece { model: Some(self.add_model(model)?), biome_tint: None, ..piece.clone() });
        }
        Ok(Block { variants: vec![Variant { weight: 1, pieces }], ..Block::invisible() })
    }

    /// Of a block's first look.
    pub(crate) fn face_count(&self, block: &Block) -> usize {
        self.models_of(block).map(|model| model.vertices().count().div_ceil(4)).sum()
    }

    /// The lowest and the highest point of a block's first look.
    pub(crate) fn height_range(&self, block: &Block) -> [f32; 2] {
        let heights = || self.models_of(block).flat_map(Model::vertices).map(|vertex| vertex.position.y);
        [f32::min, f32::max].map(|pick| heights().reduce(pick).unwrap_or(0.0))
    }

    fn models_of(&self, block: &Block) -> impl Iterator<Item = &Model> {
        first_pieces(block).filter_map(|piece| Some(&self.models[piece.model?.index as usize]))
    }
}

fn restyled(mut model: Model, change: impl Fn(&mut Surface)) -> Model {
    let meshes = model.meshes.iter_mut().map(|mesh| &mut mesh.surface);
    model.quads.iter_mut().map(|quad| &mut quad.surface).chain(meshes).for_each(change);
    model
}

fn first_pieces(block: &Block) -> impl Iterator<Item = &Piece> {
    block.variants.iter().take(1).flat_map(|variant| &variant.pieces)
}
