//! Decides which of a stack's files give a block state its look.

use super::blockstate::{Choices, ModelUse};
use super::files::Kind;
use super::pieces::Assembler;
use super::position;
use super::sprite::Role;
use crate::builtin;
use crate::game;
use crate::geom::Face;
use crate::import::error::{Outcome, blaming};
use crate::import::furnishings::Furnisher;
use crate::import::mesh;
use crate::import::state::{State, split_furnishings};
use crate::registry::Block;

/// Endings of the blocks that are cut from another and show its texture.
const CUTS: [&str; 7] = ["_stairs", "_slab", "_wall", "_fence", "_fence_gate", "_button", "_pressure_plate"];
/// Blocks whose texture is a sheet of small parts, which only their own model can wear.
const SHEETS: [&str; 7] =
    ["lantern", "soul_lantern", "lever", "brewing_stand", "sea_pickle", "flower_pot", "turtle_egg"];

impl Assembler<'_> {
    pub fn block(&mut self, text: &str) -> Outcome<Block> {
        let state = State::parse(text);
        let block = match self.defined(text, &state)? {
            Some(block) => builtin::family(text).into_iter().fold(block, Block::family),
            None if state.is_air() => Block::invisible(),
            None => {
                if !builtin::is_own(text) {
                    self.assets.note_missing(split_furnishings(text).0);
                }
                self.stand_in(text, &state)?
            }
        };
        let block = Furnisher(self).furnish(text, block)?;
        let block = position::place(block, &state);
        let Self { assets, added, builder } = self;
        builtin::animate(builder, text, block, |builder, liquid: builtin::Liquid| {
            let [still, flowing] = ["still", "flow"].map(|kind| format!("minecraft:block/{}_{kind}", liquid.name()));
            if !(assets.has_texture(&still)? && assets.has_texture(&flowing)?) {
                return Ok(None);
            }
            let mut assembler = Assembler { assets, added, builder };
            Ok(Some([
                assembler.texture_for(&still, Role::StillFluid)?,
                assembler.texture_for(&flowing, Role::FlowingFluid)?,
            ]))
        })
    }

    /// The built-in shape. Most packs only replace the game's textures, so it wears one that is named after it.
    fn stand_in(&mut self, text: &str, state: &State) -> Outcome<Block> {
        let is_sheet =
            SHEETS.contains(&state.name) || ["candle", "chain", "_rod"].iter().any(|end| state.name.ends_with(end));
        let material = CUTS.iter().find_map(|cut| state.name.strip_suffix(cut));
        let endings: &[_] = if material.is_some() { &["", "s", "_planks"] } else { &[""] };
        for ending in endings {
            let id = format!("{}:block/{}{ending}", state.namespace, material.unwrap_or(state.name));
            if !is_sheet && self.assets.has_texture(&id)? {
                let texture = self.texture(&id)?;
                let block = builtin::textured(self.builder, text, texture)?.tint(builtin::tint(text));
                return Ok(builtin::biome_tint(text).into_iter().fold(block, Block::biome_tint));
            }
        }
        let shape = if self.added.has_biomes { builtin::shape_in_biomes } else { builtin::shape };
        Ok(shape(self.builder, text)?)
    }

    /// A model on its own, as a state shows it.
    pub fn lone_model(&mut self, state: &str, model: String) -> Outcome<Option<Block>> {
        self.assemble(state, &[&Choices(vec![ModelUse { model, ..ModelUse::default() }])])
    }

    fn defined(&mut self, text: &str, state: &State) -> Outcome<Option<Block>> {
        for spelling in game::spellings(text) {
            let state = &State::parse(&spelling);
            let id = format!("{}:{}", state.namespace, state.name);
            for index in 0..self.assets.packs.len() {
                let file = self.assets.blockstate(index, &id)?;
                if let Some(parts) = file.as_ref().and_then(|file| file.parts(state))
                    && let Some(block) = self.unless_broken(&id, |this| this.assemble(text, &parts))?
                {
                    return Ok(Some(block));
                }
                if ["json"].iter().chain(&mesh::EXTENSIONS).any(|kind| self.is_loose(index, Kind::Model, &id, kind)) {
                    return self.unless_broken(&id, |this| this.lone_model(text, id.clone()));
                }
            }
        }
        self.loose_cube(&format!("{}:{}", state.namespace, state.name))
    }

    /// A look that cannot be put together is a warning, and counts as missing.
    pub fn unless_broken(
        &mut self,
        id: &str,
        assemble: impl FnOnce(&mut Self) -> Outcome<Option<Block>>,
    ) -> Outcome<Option<Block>> {
        let block = blaming(id.as_ref(), || assemble(self));
        Ok(self.assets.forgive(block)?)
    }

    fn is_loose(&self, pack: usize, kind: Kind, id: &str, extension: &str) -> bool {
        let pack = &self.assets.packs[pack];
        pack.is_loose() && pack.has(kind, id, extension).unwrap_or(true)
    }

    /// A cube of the loose images that are named after a block.
    fn loose_cube(&mut self, id: &str) -> Outcome<Option<Block>> {
        let exists =
            |id: &String| (0..self.assets.packs.len()).any(|pack| self.is_loose(pack, Kind::Texture, id, "png"));
        let image = |face| {
            let endings: &[&str] = match face {
                Face::Up => &["_top", "", "_side"],
                Face::Down => &["_bottom", "_top", "", "_side"],
                Face::North => &["_front", "_side", ""],
                _ => &["_side", ""],
            };
            endings.iter().map(|ending| format!("{id}{ending}")).find(exists)
        };
        let Some(images) = Face::ALL.map(image).into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let textures = images.iter().map(|id| self.texture(id)).collect::<Outcome<Vec<_>>>()?;
        let cube = Block::cube(textures[0]);
        Ok(Some(Face::ALL.into_iter().zip(textures).fold(cube, |cube, (face, texture)| cube.face(face, texture))))
    }
}
