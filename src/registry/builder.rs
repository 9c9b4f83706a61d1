//! Collects textures, models and blocks.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use image::{Rgba, RgbaImage};

use super::bake::{Baker, Shared};
use super::block::{Piece, Variant};
use super::coarse::coarsen;
use super::family::{Family, Ids};
use super::surfaces::Painter;
use super::{Biome, BiomeId, Block, BlockId, Fluid, FluidId, Looks, ModelId, Registry, Tables, TextureId};
use crate::atlas::{MAX_PAGE_SIDE, MAX_TEXTURE_SIDE, Stitched, Texture, Tile};
use crate::colour;
use crate::error::{Error, Result, ensure};
use crate::model::Model;

const MAX_VARIANTS: usize = 4096;

/// Registers blocks, then [finishes](Self::finish) into a [`Registry`]. [`Registry::extend`] lends it again.
///
/// ```
/// # use ashvox::{Block, Face, RegistryBuilder};
/// let mut blocks = RegistryBuilder::new();
/// let (brown, green) = (blocks.add_colour([120, 85, 60, 255]), blocks.add_colour([90, 160, 60, 255]));
/// let grass = blocks.add_block("grass", Block::cube(brown).face(Face::Up, green))?;
/// assert_eq!(blocks.finish()?.id("grass"), Some(grass));
/// # Ok::<(), ashvox::Error>(())
/// ```
pub struct RegistryBuilder {
    /// Tells this builder's handles from another's.
    pub(crate) id: u32,
    textures: Vec<Arc<Texture>>,
    /// By texture, its place once it is in the atlas.
    tiles: Vec<Option<Tile>>,
    fluids: Vec<Fluid>,
    /// Each with the name that a file knows it by, if it has one.
    /// With their colours by `BiomeTint`.
    biomes: Vec<([[u8; 3]; 4], Option<&'static str>)>,
    fluid_paths: HashMap<String, FluidId>,
    pub(super) models: Vec<Model>,
    texture_paths: HashMap<String, TextureId>,
    model_paths: HashMap<String, ModelId>,
    /// How many blocks are in the registry's tables.
    baked: usize,
    /// The blocks that are not, their names, and the textures that have been given a tile for them.
    blocks: Vec<Block>,
    names: Vec<Arc<str>>,
    stitched: Vec<usize>,
    pub(super) ids: Ids,
    shared: Shared,
    atlas_side: u32,
}

impl Default for RegistryBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("RegistryBuilder")
            .field("blocks", &(self.baked + self.blocks.len()))
            .finish_non_exhaustive()
    }
}

impl RegistryBuilder {
    /// A builder that holds only air.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let (air, ids) = (Arc::<str>::from("air"), Ids::default());
        ids.insert(air.clone(), BlockId::AIR);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            textures: Vec::new(),
            tiles: Vec::new(),
            fluids: Vec::new(),
            biomes: Vec::new(),
            fluid_paths: HashMap::new(),
            models: Vec::new(),
            texture_paths: HashMap::new(),
            model_paths: HashMap::new(),
            blocks: vec![Block::invisible()],
            names: vec![air],
            baked: 0,
            stitched: Vec::new(),
            ids,
            shared: Shared::default(),
            atlas_side: MAX_PAGE_SIDE,
        }
    }

    /// Limits an atlas page to a side that is a power of two up to the default, 4,096. A texture's side
    /// is at most half of it.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other side, or once the registry is finished.
    pub fn set_atlas_side(&mut self, side: u32) -> Result<()> {
        let valid = side.is_power_of_two() && side <= MAX_PAGE_SIDE;
        ensure!(valid, Invalid, "an atlas side must be a power of two up to {MAX_PAGE_SIDE}, not {side}");
        ensure!(self.baked == 0, Invalid, "the atlas side cannot change once the registry is finished");
        self.atlas_side = side;
        Ok(())
    }

    /// Adds an sRGB texture of any size from 1 to 2,048 pixels a side.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it has no pixels, and [`Error::Limit`] if it is too large.
    pub fn add_texture(&mut self, image: RgbaImage) -> Result<TextureId> {
        self.check_size(&image)?;
        Ok(self.push_texture(Texture::still(image)))
    }

    /// Adds a texture whose frames, all of one size, each show for so many seconds of
    /// [`Settings::time`](crate::Settings::time), over and over. With `interpolate`, each fades into the next.
    ///
    /// # Errors
    /// As for [`Self::add_texture`], and [`Error::Invalid`] if there are no frames, their sizes differ, or a time is
    /// not above zero.
    pub fn add_animation(
        &mut self,
        frames: impl IntoIterator<Item = (RgbaImage, f64)>,
        interpolate: bool,
    ) -> Result<TextureId> {
        self.add_frames(frames, interpolate, false)
    }

    /// As [`Self::add_animation`]. With `blends`, a cutout is drawn as if it were translucent.
    pub(crate) fn add_frames(
        &mut self,
        frames: impl IntoIterator<Item = (RgbaImage, f64)>,
        interpolate: bool,
        blends: bool,
    ) -> Result<TextureId> {
        let mut texture = Texture { frames: Vec::new(), ends: Vec::new(), interpolate, blends };
        for (image, seconds) in frames {
            self.check_size(&image)?;
            ensure!(seconds > 0.0 && seconds < 1e9, Invalid, "a frame cannot last {seconds} seconds");
            let matches = texture.frames.first().is_none_or(|first| first.dimensions() == image.dimensions());
            ensure!(matches, Invalid, "the frames of an animation differ in size");
            texture.ends.push(texture.ends.last().unwrap_or(&0.0) + seconds);
            texture.frames.push(image);
        }
        ensure!(!texture.frames.is_empty(), Invalid, "an animation has no frames");
        Ok(self.push_texture(texture))
    }

    fn check_size(&self, image: &RgbaImage) -> Result<()> {
        let (width, height) = image.dimensions();
        ensure!(width > 0 && height > 0, Invalid, "a texture has no pixels");
        let side = MAX_TEXTURE_SIDE.min(self.atlas_side / 2);
        ensure!(
            width.max(height) <= side,
            Limit,
            "a texture is {width}x{height}, and at most {side} a side fits: shrink it"
        );
        Ok(())
    }

    /// Adds a texture of one sRGB colour with alpha.
    pub fn add_colour(&mut self, colour: [u8; 4]) -> TextureId {
        self.push_texture(Texture::still(RgbaImage::from_pixel(1, 1, Rgba(colour))))
    }

    fn push_texture(&mut self, texture: Texture) -> TextureId {
        self.textures.push(texture.into());
        self.tiles.push(None);
        TextureId { builder: self.id, index: self.textures.len() as u32 - 1 }
    }

    /// Adds a model.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an index past its vertices or a texture coordinate that is not finite, and
    /// [`Error::Limit`] for a vertex that is not within 6 blocks of the cell.
    pub fn add_model(&mut self, model: Model) -> Result<ModelId> {
        model.check()?;
        self.models.push(model);
        Ok(ModelId { builder: self.id, index: self.models.len() as u32 - 1 })
    }

    /// Adds a fluid.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a texture is another builder's, or the visibility is not above zero.
    pub fn add_fluid(&mut self, fluid: Fluid) -> Result<FluidId> {
        ensure!(
            [fluid.still.builder, fluid.flowing.builder] == [self.id; 2],
            Invalid,
            "a fluid uses another builder's texture: add it to this one"
        );
        ensure!(fluid.visibility > 0.0, Invalid, "a fluid's visibility must be above zero, not {}", fluid.visibility);
        self.fluids.push(fluid);
        Ok(FluidId { builder: self.id, index: self.fluids.len() as u32 - 1 })
    }

    /// The fluid of a name. `make` runs only the first time that it is named.
    pub(crate) fn load_fluid<E: From<Error>>(
        &mut self,
        name: &str,
        make: impl FnOnce(&mut Self) -> Result<Fluid, E>,
    ) -> Result<FluidId, E> {
        if let Some(&id) = self.fluid_paths.get(name) {
            return Ok(id);
        }
        let fluid = make(self)?;
        let id = self.add_fluid(fluid)?;
        self.fluid_paths.insert(name.to_owned(), id);
        Ok(id)
    }

    /// Adds a biome, for [`Chunk::with_biomes`](crate::Chunk::with_biomes). A registry holds up to 255.
    ///
    /// # Errors
    /// [`Error::Limit`] for one more.
    pub fn add_biome(&mut self, biome: Biome) -> Result<BiomeId> {
        self.add_game_biome(biome, biome.foliage, None)
    }

    pub(crate) fn add_game_biome(
        &mut self,
        biome: Biome,
        dry_foliage: [u8; 3],
        name: Option<&'static str>,
    ) -> Result<BiomeId> {
        ensure!(self.biomes.len() < u8::MAX.into(), Limit, "there are more than {} biomes", u8::MAX);
        self.biomes.push(([biome.grass, biome.foliage, biome.water, dry_foliage], name));
        Ok(BiomeId(self.biomes.len() as u8))
    }

    /// The texture asset at a path. `load` runs only the first time that the path is named.
    ///
    /// # Errors
    /// Those of `load` and of [`Self::add_texture`].
    pub fn load_texture<E: From<Error>>(
        &mut self,
        path: &str,
        load: impl FnOnce() -> Result<RgbaImage, E>,
    ) -> Result<TextureId, E> {
        if let Some(&id) = self.texture_paths.get(path) {
            return Ok(id);
        }
        let id = self.add_texture(load()?)?;
        self.texture_paths.insert(path.to_owned(), id);
        Ok(id)
    }

    /// The model asset at a path. `load` runs only the first time that the path is named.
    ///
    /// # Errors
    /// Those of `load` and of [`Self::add_model`].
    pub fn load_model<E: From<Error>>(
        &mut self,
        path: &str,
        load: impl FnOnce() -> Result<Model, E>,
    ) -> Result<ModelId, E> {
        if let Some(&id) = self.model_paths.get(path) {
            return Ok(id);
        }
        let id = self.add_model(load()?)?;
        self.model_paths.insert(path.to_owned(), id);
        Ok(id)
    }

    /// The block with this name. Threads that [extend](Registry::extend) a registry ask first, since another may just
    /// have added it.
    pub fn id(&self, name: &str) -> Option<BlockId> {
        self.ids.get(name)
    }

    /// Registers a block under a new name. A registry holds up to 65,535 besides air.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the name is taken, a handle is another builder's, a model has no texture or no choice
    /// has a weight. [`Error::Limit`] for one block too many, or for more than 4,096 choices.
    pub fn add_block(&mut self, name: &str, mut block: Block) -> Result<BlockId> {
        ensure!(self.id(name).is_none(), Invalid, "the block {name:?} is already registered: choose another name");
        let count = self.baked + self.blocks.len();
        ensure!(count <= u16::MAX.into(), Limit, "there are more than {} block types", u16::MAX);
        block.variants.retain(|variant| variant.weight > 0);
        let variants = block.variants.len();
        ensure!(variants > 0, Invalid, "the block {name:?} has no choice with a weight above zero");
        ensure!(variants <= MAX_VARIANTS, Limit, "the block {name:?} has more than {MAX_VARIANTS} choices");
        for piece in block.variants.iter().flat_map(|variant| &variant.pieces) {
            ensure!(!piece.textures.is_empty(), Invalid, "the block {name:?} has a model without a texture");
            let mut builders = piece.textures.iter().map(|id| id.builder).chain(piece.model.map(|id| id.builder));
            ensure!(
                builders.all(|id| id == self.id),
                Invalid,
                "the block {name:?} uses another builder's handle: add its models and textures to this one"
            );
        }
        ensure!(
            block.fluid.is_none_or(|(fluid, _)| fluid.builder == self.id),
            Invalid,
            "the block {name:?} holds another builder's fluid: add it to this one"
        );
        let (id, name) = (BlockId(count as u16), Arc::<str>::from(name));
        self.blocks.push(block);
        self.names.push(name.clone());
        self.ids.insert(name, id);
        Ok(id)
    }

    /// Stitches the atlas and gives each block its own copy of its models in the shared buffers.
    ///
    /// # Errors
    /// [`Error::Limit`] past 250 million texels with their mip levels, or 2^22 faces and vertices in all.
    pub fn finish(mut self) -> Result<Registry> {
        let tables = Arc::new(self.bake(None)?);
        Ok(Registry(tables.clone(), Arc::new(Family::new(self, tables))))
    }

    pub(super) fn has_news(&self, tables: &Tables) -> bool {
        !self.blocks.is_empty() || self.biomes.len() > tables.biome_names.len()
    }

    /// The next generation of the tables. After an error, [`Self::roll_back`] must follow.
    pub(super) fn bake(&mut self, old: Option<&Tables>) -> Result<Tables> {
        let mut tables = old.cloned().unwrap_or_default();
        self.stitch(&mut tables)?;
        let painter = Painter::new(&self.textures, &self.tiles);
        let mut baker = Baker::new(painter, &self.models, &self.fluids, &self.blocks, &mut self.shared, &mut tables)?;
        for (id, block) in (self.baked..).zip(&self.blocks) {
            baker.add(BlockId(id as u16), block)?;
        }
        let silhouettes = baker.silhouettes;
        let roots = |biome: &[[u8; 3]; 4]| biome.map(|tint| tint.map(colour::to_root));
        (tables.looks.biomes, tables.biome_names) =
            self.biomes.iter().map(|(biome, name)| (roots(biome), *name)).unzip();
        coarsen(&tables.looks, silhouettes, &mut tables.coarse_looks, &mut tables.bulks);
        tables.geometry.order();
        let padding = tables.looks.max_padding_since(old.map_or(&Looks::default(), |old| &old.looks));
        tables.max_padding = tables.max_padding.max(padding);
        tables.plain_colours.extend(take(&mut self.blocks).iter().map(|block| plain_colour(block, &self.textures)));
        tables.names.extend(take(&mut self.names));
        tables.generation += 1;
        (self.baked, self.stitched) = (tables.names.len(), Vec::new());
        Ok(tables)
    }

    /// Gives tiles to all textures at first. Later only those that a block shows get one, so that the textures of a
    /// failed extension take no room, and cannot fail the next.
    fn stitch(&mut self, tables: &mut Tables) -> Result<()> {
        let (tiles, texels);
        if self.baked == 0 {
            self.stitched = (0..self.textures.len()).collect();
            (tables.atlas, tiles, texels) = Stitched::new(&self.textures_to_stitch(), self.atlas_side)?;
        } else {
            let fluids = self.blocks.iter().filter_map(|block| Some(self.fluids[block.fluid?.0.index as usize]));
            let shown =
                self.blocks.iter().flat_map(Block::textures).chain(fluids.flat_map(|it| [it.still, it.flowing]));
            let new = shown.map(|texture| texture.index as usize).filter(|&index| self.tiles[index].is_none());
            self.stitched = Vec::from_iter(BTreeSet::from_iter(new));
            (tiles, texels) = tables.atlas.add(&self.textures_to_stitch(), self.atlas_side)?;
        }
        tables.texels.extend(texels);
        for (&index, tile) in self.stitched.iter().zip(tiles) {
            self.tiles[index] = Some(tile);
            if self.textures[index].frames.len() > 1 {
                tables.animations.push((tile, self.textures[index].clone()));
            }
        }
        Ok(())
    }

    fn textures_to_stitch(&self) -> Vec<&Texture> {
        self.stitched.iter().map(|&index| &*self.textures[index]).collect()
    }

    /// Forgets the blocks that did not get into the tables. Other handles stay good, as callers may have kept them.
    pub(super) fn roll_back(&mut self, tables: &Tables) {
        if !take(&mut self.blocks).is_empty() {
            self.shared.roll_back(tables);
        }
        self.names.drain(..).for_each(|name| self.ids.remove(&name));
        self.stitched.drain(..).for_each(|index| self.tiles[index] = None);
    }
}

/// The colour of a block that is nothing but a cube of one.
fn plain_colour(block: &Block, textures: &[Arc<Texture>]) -> Option<[u8; 4]> {
    let [Variant { pieces, .. }] = &block.variants[..] else { return None };
    let [piece @ Piece { model: None, tint: [255, 255, 255], .. }] = &pieces[..] else { return None };
    let [texture] = piece.textures[..] else { return None };
    let [image] = &textures[texture.index as usize].frames[..] else { return None };
    image.as_raw()[..].try_into().ok()
}
