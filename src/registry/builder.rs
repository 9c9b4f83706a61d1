//! Collects textures, models and blocks.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use image::{Rgba, RgbaImage};

use super::bake::Baker;
use super::block::{Piece, Variant};
use super::coarse::coarsen;
use super::surfaces::Painter;
use super::{Biome, BiomeId, Block, BlockId, Fluid, FluidId, ModelId, Registry, Tables, TextureId};
use crate::atlas::{MAX_PAGE_SIDE, MAX_TEXTURE_SIDE, Stitched, Texture};
use crate::colour;
use crate::error::{Error, Result, ensure};
use crate::model::Model;

const MAX_VARIANTS: usize = 4096;

/// Registers blocks, then [finishes](Self::finish) into a [`Registry`].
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
    textures: Vec<Texture>,
    fluids: Vec<Fluid>,
    /// Each with the name that a file knows it by, if it has one.
    biomes: Vec<(Biome, Option<&'static str>)>,
    fluid_paths: HashMap<String, FluidId>,
    models: Vec<Model>,
    texture_paths: HashMap<String, TextureId>,
    model_paths: HashMap<String, ModelId>,
    blocks: Vec<Block>,
    names: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, BlockId>,
    atlas_side: u32,
}

impl Default for RegistryBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RegistryBuilder").field("blocks", &self.blocks.len()).finish_non_exhaustive()
    }
}

impl RegistryBuilder {
    /// A builder that holds only air.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let air: Arc<str> = "air".into();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            textures: Vec::new(),
            fluids: Vec::new(),
            biomes: Vec::new(),
            fluid_paths: HashMap::new(),
            models: Vec::new(),
            texture_paths: HashMap::new(),
            model_paths: HashMap::new(),
            blocks: vec![Block::invisible()],
            names: vec![air.clone()],
            ids: HashMap::from([(air, BlockId::AIR)]),
            atlas_side: MAX_PAGE_SIDE,
        }
    }

    /// Limits an atlas page to a side that is a power of two up to the default, 4,096. A texture's side
    /// is at most half of it.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other side.
    pub fn set_atlas_side(&mut self, side: u32) -> Result<()> {
        let valid = side.is_power_of_two() && side <= MAX_PAGE_SIDE;
        ensure!(valid, Invalid, "an atlas side must be a power of two up to {MAX_PAGE_SIDE}, not {side}");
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
        let mut texture = Texture { frames: Vec::new(), ends: Vec::new(), interpolate };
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
        self.textures.push(texture);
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
        self.add_named_biome(biome, None)
    }

    pub(crate) fn add_named_biome(&mut self, biome: Biome, name: Option<&'static str>) -> Result<BiomeId> {
        ensure!(self.biomes.len() < u8::MAX.into(), Limit, "there are more than {} biomes", u8::MAX);
        self.biomes.push((biome, name));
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

    /// Registers a block under a new name. A registry holds up to 65,535 besides air.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the name is taken, a handle is another builder's, a model has no texture or no choice
    /// has a weight. [`Error::Limit`] for one block too many, or for more than 4,096 choices.
    pub fn add_block(&mut self, name: &str, mut block: Block) -> Result<BlockId> {
        ensure!(!self.ids.contains_key(name), Invalid, "the block {name:?} is already registered: choose another name");
        ensure!(self.blocks.len() <= u16::MAX.into(), Limit, "there are more than {} block types", u16::MAX);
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
        let (id, name) = (BlockId(self.blocks.len() as u16), Arc::<str>::from(name));
        self.blocks.push(block);
        self.names.push(name.clone());
        self.ids.insert(name, id);
        Ok(id)
    }

    /// Stitches the atlas and gives each block its own copy of its models in the shared buffers.
    ///
    /// # Errors
    /// [`Error::Limit`] past 250 million texels with their mip levels, 2^22 faces and vertices in all, or 2^17 mesh
    /// vertices in one block.
    pub fn finish(self) -> Result<Registry> {
        let atlas = Stitched::new(&self.textures, self.atlas_side)?;
        let mut baker =
            Baker::new(Painter::new(&self.textures, &atlas.tiles), &self.models, &self.fluids, &self.blocks);
        for (id, block) in self.blocks.iter().enumerate() {
            baker.add(BlockId(id as u16), block)?;
        }
        let Baker { mut looks, silhouettes, geometry, .. } = baker;
        let roots = |biome: &Biome| [biome.grass, biome.foliage, biome.water].map(|tint| tint.map(colour::to_root));
        let biome_names;
        (looks.biomes, biome_names) = self.biomes.iter().map(|(biome, name)| (roots(biome), *name)).unzip();
        let (coarse_looks, bulks) = coarsen(&looks, silhouettes);
        let plain_colours = self.blocks.iter().map(|block| plain_colour(block, &self.textures)).collect();
        let (geometry, max_padding) = (geometry.finish(), looks.max_padding());
        let animations =
            self.textures.into_iter().enumerate().filter(|(_, texture)| texture.frames.len() > 1).collect();
        Ok(Registry(Arc::new(Tables {
            names: self.names,
            ids: self.ids,
            biome_names,
            plain_colours,
            looks,
            coarse_looks,
            bulks,
            geometry,
            atlas,
            animations,
            max_padding,
        })))
    }
}

/// The colour of a block that is nothing but a cube of one.
fn plain_colour(block: &Block, textures: &[Texture]) -> Option<[u8; 4]> {
    let [Variant { pieces, .. }] = &block.variants[..] else { return None };
    let [piece @ Piece { model: None, tint: [255, 255, 255], .. }] = &pieces[..] else { return None };
    let [texture] = piece.textures[..] else { return None };
    let [image] = &textures[texture.index as usize].frames[..] else { return None };
    image.as_raw()[..].try_into().ok()
}
