//! Lends a stack of packs to the furnishings.

use image::RgbaImage;
use serde_json::Value;

use super::files::Kind;
use super::pieces::Assembler;
use crate::import::error::Outcome;
use crate::import::furnishings::{Assets, Workshop};
use crate::registry::{Block, RegistryBuilder};

/// Loose files are left out: they are matched by their last names alone, and `red.png` is no bed.
impl Assets for Assembler<'_> {
    fn builder(&mut self) -> &mut RegistryBuilder {
        self.builder
    }

    fn workshop(&mut self) -> &mut Workshop {
        &mut self.added.workshop
    }

    fn depth(&mut self, texture: &str) -> Outcome<Option<usize>> {
        // An id comes from a world's file, so one that no pack may have is only missing.
        Ok(self
            .assets
            .packs
            .iter()
            .position(|pack| !pack.is_loose() && pack.has(Kind::Texture, texture, "png").unwrap_or(false)))
    }

    fn image(&mut self, texture: &str) -> Outcome<Option<RgbaImage>> {
        Ok(self.assets.sprite(texture)?.map(|(sprite, _)| sprite.first_frame()))
    }

    fn documents(&mut self, folder: &'static str, id: &str) -> Outcome<Vec<Value>> {
        let kind = Kind::Other(folder);
        let mut documents = Vec::new();
        for index in 0..self.assets.packs.len() {
            let pack = &mut self.assets.packs[index];
            if !pack.is_loose() && pack.has(kind, id, "json").unwrap_or(false) {
                let document = pack.json(kind, id, "json");
                documents.extend(self.assets.forgive(document)?);
            }
        }
        Ok(documents)
    }

    fn block(&mut self, state: &str) -> Outcome<Block> {
        Assembler::block(self, state)
    }

    fn model(&mut self, id: &str, block: &str) -> Outcome<Option<Block>> {
        self.unless_broken(id, |this| this.lone_model(block, id.into()))
    }

    fn note_missing(&mut self, what: &str) {
        self.assets.note_missing(what);
    }
}
