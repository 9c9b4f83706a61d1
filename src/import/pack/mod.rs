//! Resource packs and folders of loose assets.

mod assets;
mod bake;
mod blockstate;
mod files;
mod lookup;
mod model;
mod parents;
mod pieces;
mod sprite;

pub use sprite::Sprite;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use self::assets::Assets;
use self::files::Pack;
use self::pieces::{Added, Assembler};
use super::biomes::Biomes;
use super::error::{Error, blaming, require};
use crate::registry::{Block, RegistryBuilder};

/// A stack of packs that gives block states their looks. It reads only the files that those need.
///
/// It remembers what it has added to a builder, so one stack serves one builder.
pub struct Packs {
    assets: Assets,
    added: Added,
}

impl Packs {
    /// Opens folders, .zip and .jar files. The last wins.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut packs = paths.into_iter().map(|path| Pack::open(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
        packs.reverse();
        Ok(Self { assets: Assets::new(packs), added: Added::default() })
    }

    /// Adds the game's biomes, in the colours of the packs' colour maps or else the project's own.
    ///
    /// Call it before [`Self::block`], and only for a world with biomes: from then on, tinted overlays such as a grass
    /// block's fringe are quads of their own, which take longer to draw.
    pub fn biomes(&mut self, builder: &mut RegistryBuilder) -> Result<Biomes, Error> {
        let maps = [self.assets.colour_map("grass")?, self.assets.colour_map("foliage")?];
        self.added.has_biomes = true;
        blaming(Path::new("biomes"), || Ok(Biomes::register(builder, maps)?))
    }

    /// The look of a block state, or a [built-in](crate::builtin::block) stand-in if the packs lack it.
    pub fn block(&mut self, builder: &mut RegistryBuilder, state: &str) -> Result<Block, Error> {
        blaming(Path::new(state), || self.assembler(builder).block(state))
    }

    /// The look of a model file, as Blockbench saves it. The pack that it is in, or else its folder, joins the top
    /// of the stack to supply its textures.
    pub fn model_file(&mut self, builder: &mut RegistryBuilder, path: impl AsRef<Path>) -> Result<Block, Error> {
        let path = path.as_ref();
        blaming(path, || {
            let (pack, id) = Pack::around_model(path)?;
            self.assets.push_top(pack);
            self.added.forget_models();
            let model = self.assets.model(&id)?.ok_or("its parent is missing: pass the pack that has it")?;
            require!(!model.is_empty(), "it is not a block model with elements");
            Ok(self.assembler(builder).lone_model(&id, id.clone())?.unwrap_or_else(Block::invisible))
        })
    }

    /// The names of the blocks that the packs define, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let names = self.assets.packs.iter().map(Pack::blocks).collect::<Result<Vec<_>, _>>()?;
        Ok(Vec::from_iter(names.into_iter().flatten().collect::<BTreeSet<_>>()))
    }

    /// The texture with an id such as `minecraft:block/water_still`.
    pub fn sprite(&mut self, id: &str) -> Result<Option<Sprite>, Error> {
        Ok(self.assets.sprite(id)?.map(|(sprite, _)| sprite))
    }

    /// What was asked for so far and is missing, sorted: block states, `model ID`, `texture ID` and `file NAME`.
    pub fn unresolved(&self) -> Vec<String> {
        self.assets.unresolved.iter().cloned().collect()
    }

    fn assembler<'a>(&'a mut self, builder: &'a mut RegistryBuilder) -> Assembler<'a> {
        Assembler { assets: &mut self.assets, added: &mut self.added, builder }
    }
}

impl fmt::Debug for Packs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.assets.packs.iter().rev().map(|pack| pack.store.path())).finish()
    }
}
