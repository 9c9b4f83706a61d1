//! Resource packs and folders of loose assets.

mod assets;
mod atlas;
mod bake;
mod blockstate;
mod files;
mod furnish;
mod lookup;
mod manifest;
mod model;
mod parents;
mod pieces;
mod position;
mod sprite;
mod textures;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use self::assets::Assets;
use self::files::{Kind, Pack};
use self::model::ModelFile;
use self::pieces::{Added, Assembler};
use super::biomes::Biomes;
use super::error::{Error, blaming, plain_text, require};
use super::store;
use crate::registry::{Block, RegistryBuilder};

/// A stack of packs that gives block states their looks. It reads only the files that those need.
///
/// An asset that is broken gives way to that of the pack below, and is listed in [`Self::warnings`].
///
/// It remembers what it has added to a builder, and starts afresh when it is given another.
pub struct Packs {
    assets: Assets,
    added: Added,
}

impl Packs {
    /// Opens folders, .zip and .jar files. The last wins.
    ///
    /// # Errors
    /// If one is missing, is not a whole archive, or holds too many files.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let allowance = store::allowance();
        let mut packs =
            paths.into_iter().map(|path| Pack::open(path.as_ref(), &allowance)).collect::<Result<Vec<_>, _>>()?;
        packs.reverse();
        Ok(Self { assets: Assets::new(packs, allowance)?, added: Added::default() })
    }

    /// Adds the game's biomes, in the colours of the packs' colour maps or else the project's own.
    ///
    /// Call it before [`Self::block`], and only for a world with biomes: from then on, tinted overlays such as a grass
    /// block's fringe are quads of their own, which take longer to draw.
    ///
    /// # Errors
    /// If the packs are past their limit of memory, or the builder has no room for the biomes.
    pub fn biomes(&mut self, builder: &mut RegistryBuilder) -> Result<Biomes, Error> {
        let maps = [
            self.assets.colour_map("grass")?,
            self.assets.colour_map("foliage")?,
            self.assets.colour_map("dry_foliage")?,
        ];
        self.assembler(builder).added.has_biomes = true;
        blaming(Path::new("biomes"), || Ok(Biomes::register(builder, maps)?))
    }

    /// The look of a block state, or a [built-in](crate::builtin::block) stand-in if the packs lack it.
    ///
    /// # Errors
    /// If all that has been read from the packs is past their limit of memory.
    pub fn block(&mut self, builder: &mut RegistryBuilder, state: &str) -> Result<Block, Error> {
        blaming(Path::new(state), || self.assembler(builder).block(state))
    }

    /// The look of a model file, as Blockbench saves it. The pack that it is in, or else its folder, joins the top
    /// of the stack to supply its textures.
    ///
    /// # Errors
    /// As for [`Self::block`], and if the file is damaged or no model with elements, or its parent is missing.
    pub fn model_file(&mut self, builder: &mut RegistryBuilder, path: impl AsRef<Path>) -> Result<Block, Error> {
        let path = path.as_ref();
        blaming(path, || {
            let (mut pack, id) = Pack::around_model(path, &self.assets.allowance)?;
            // No other file may stand in for the one that was asked for.
            pack.read(Kind::Model, &id, "json")?.map(|asset| asset.decode(ModelFile::parse)).transpose()?;
            self.assets.push_top(pack);
            self.added.forget_models();
            let model = self.assets.model(&id)?.ok_or("its parent is missing: pass the pack that has it")?;
            require!(!model.is_empty(), "it is not a block model with elements");
            Ok(self.assembler(builder).lone_model(&id, id.clone())?.unwrap_or_else(Block::invisible))
        })
    }

    /// The names of the blocks that the packs define, sorted.
    ///
    /// # Errors
    /// If a folder cannot be listed, or holds too many files.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let names = self.assets.packs.iter().map(Pack::blocks).collect::<Result<Vec<_>, _>>()?;
        Ok(Vec::from_iter(names.iter().flatten().map(|name| plain_text(name).into_owned()).collect::<BTreeSet<_>>()))
    }

    /// What was asked for so far and is missing, sorted: block states, `model ID`, `texture ID` and `file NAME`.
    pub fn unresolved(&self) -> Vec<String> {
        self.assets.unresolved.iter().cloned().collect()
    }

    /// The broken assets that were skipped so far, and then the packs that have had no effect. Each is one line that
    /// names the file.
    pub fn warnings(&self) -> Vec<String> {
        self.assets.warnings()
    }

    /// Whether one of the packs is Minecraft's own assets. Other packs inherit its basic models and lack them.
    pub fn has_game_assets(&self) -> bool {
        self.assets.packs.iter().any(Pack::is_the_games)
    }

    pub(super) fn has_resource_pack(&self) -> bool {
        !self.assets.packs.iter().all(Pack::is_loose)
    }

    fn assembler<'a>(&'a mut self, builder: &'a mut RegistryBuilder) -> Assembler<'a> {
        if self.added.builder != Some(builder.id) {
            self.added = Added::for_builder(builder);
        }
        Assembler { assets: &mut self.assets, added: &mut self.added, builder }
    }
}

impl fmt::Debug for Packs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.assets.packs.iter().rev().map(|pack| pack.store.path())).finish()
    }
}
