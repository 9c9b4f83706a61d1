//! Block types: a builder, and snapshots of the growing tables that extraction and drawing read.

mod bake;
mod biomes;
mod block;
mod builder;
mod coarse;
mod collider;
mod family;
mod fluids;
mod geometry;
mod looks;
#[cfg(feature = "import")]
mod placing;
mod scatter;
mod state;
mod surfaces;
mod table;

#[cfg(feature = "import")]
pub(crate) use bake::GLOWS_FROM;
pub use biomes::{Biome, BiomeId, BiomeTint};
pub use block::{Block, BlockId, ModelId, TextureId};
pub use builder::RegistryBuilder;
pub(crate) use coarse::Bulk;
pub(crate) use fluids::SOURCE_HEIGHT;
pub use fluids::{Fluid, FluidId};
pub(crate) use geometry::{Batch, Geometry, Pass, Shape};
pub(crate) use looks::{BakedFluid, Class, FluidLevel, FluidParts, Glow, Look, Looks, MAX_LIGHT, Optics, Part};
#[cfg(feature = "import")]
pub(crate) use scatter::Scatter;
pub use state::BlockState;
pub(crate) use state::pairs;
pub(crate) use table::Table;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::atlas::{Opacity, Stitched, Texels, Texture, Tile};
use crate::error::Error;
use family::Family;

/// A later generation has all of an earlier one's entries in the same places. Clones share the large tables.
#[derive(Clone, Default)]
struct Tables {
    generation: u64,
    names: Table<Arc<str>>,
    /// From biome 1 on.
    biome_names: Vec<Option<&'static str>>,
    /// By block.
    plain_colours: Table<Option<[u8; 4]>>,
    looks: Looks,
    coarse_looks: Looks,
    /// By block.
    bulks: Vec<Bulk>,
    geometry: Geometry,
    atlas: Stitched,
    texels: Table<Texels>,
    animations: Table<(Tile, Arc<Texture>)>,
    max_padding: u32,
}

/// A set of block types, with its atlas and model buffers. It can [grow](Self::extend) while it is in use.
///
/// A value is a cheap snapshot, which never changes. All snapshots of one registry are equal.
#[derive(Clone)]
pub struct Registry(Arc<Tables>, Arc<Family>);

impl Registry {
    /// Adds blocks, and the textures, models, fluids and biomes that they need, through the builder that made the
    /// registry. Its handles are still good. Returns what `add` does.
    ///
    /// Ids stay. Every world of this registry takes the new ones at once, and renderers upload only what is new. Any
    /// thread may call it, a [source's](crate::ChunkSource) too, and calls take turns. This snapshot stays as it is:
    /// [`Self::latest`] has the additions.
    ///
    /// ```
    /// # use ashvox::{Block, RegistryBuilder, World};
    /// let registry = RegistryBuilder::new().finish()?;
    /// let mut world = World::new(&registry);
    /// let ruby = registry.extend(|blocks| {
    ///     let red = blocks.add_colour([200, 20, 60, 255]);
    ///     blocks.add_block("ruby", Block::cube(red))
    /// })?;
    /// world.set_block([0, 0, 0], ruby)?;
    /// assert_eq!(registry.latest().id("ruby"), Some(ruby));
    /// # Ok::<(), ashvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `add` and of [`RegistryBuilder::finish`], and [`Error::Invalid`] for a call from within `add`. Then
    /// none of its blocks is added, and their ids will go to others. Its other handles stay good.
    pub fn extend<T, E: From<Error>>(&self, add: impl FnOnce(&mut RegistryBuilder) -> Result<T, E>) -> Result<T, E> {
        self.1.extend(add)
    }

    /// A snapshot with all that has been added so far. It does not wait for an extension that is under way.
    #[must_use]
    pub fn latest(&self) -> Self {
        Self(self.1.latest(), self.1.clone())
    }

    /// Becomes the latest snapshot. It costs one load if it already is.
    pub(crate) fn catch_up(&mut self) {
        if self.1.has_outgrown(&self.0) {
            self.0 = self.1.latest();
        }
    }

    /// The block with this name.
    pub fn id(&self, name: &str) -> Option<BlockId> {
        self.1.ids.get(name).filter(|id| id.index() < self.0.names.len())
    }

    /// A block's name, if the id is one of this registry's.
    pub fn name(&self, block: BlockId) -> Option<&str> {
        self.0.names.get(block.index()).map(|name| &**name)
    }

    /// Every block and its name, air first.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (BlockId, &str)> {
        (0..self.0.names.len()).map(|index| (BlockId(index as u16), &*self.0.names[index]))
    }

    /// The least and greatest corner of the box around all that a block draws, relative to its cell.
    pub fn block_box(&self, block: BlockId) -> Option<[Vec3; 2]> {
        self.0.looks.blocks.get(block.index())?.bounding_box
    }

    /// How much of a block's cell a fluid fills, if it holds one.
    pub fn fluid_height(&self, block: BlockId) -> Option<f32> {
        Some(f32::from(self.0.looks.blocks.get(block.index())?.fluid?.height) / 16.0)
    }

    /// The number of atlas pages.
    pub fn atlas_pages(&self) -> u32 {
        self.0.atlas.pages()
    }

    /// The name that files know a biome by.
    #[cfg_attr(not(feature = "import"), allow(dead_code))]
    pub(crate) fn biome_name(&self, biome: BiomeId) -> Option<&'static str> {
        *self.0.biome_names.get(usize::from(biome.0).checked_sub(1)?)?
    }

    /// The colour of a block that is nothing but a cube of one.
    #[cfg_attr(not(feature = "import"), allow(dead_code))]
    pub(crate) fn plain_colour(&self, block: BlockId) -> Option<[u8; 4]> {
        self.0.plain_colours[block.index()]
    }

    pub(crate) fn animations(&self) -> &Table<(Tile, Arc<Texture>)> {
        &self.0.animations
    }

    /// What is in the atlas: whole mip levels as it was first stitched, and then tiles that go over those.
    pub(crate) fn texels(&self) -> &Table<Texels> {
        &self.0.texels
    }

    pub(crate) fn has_translucency(&self) -> bool {
        self.0.geometry.passes.iter().any(|pass| pass.opacity == Opacity::Translucent)
    }

    /// The greatest `SHAPE_PADDING` of any part.
    pub(crate) fn max_padding(&self) -> u32 {
        self.0.max_padding
    }

    /// The batches of a block's own surfaces, or of its fluid if that is all there is to it.
    pub(crate) fn batches_of(&self, block: BlockId) -> Range<usize> {
        let found = &self.0.looks.blocks[block.index()];
        match found.fluid {
            Some(level) if found.bounding_box.is_none() => self.0.looks.fluids[level.fluid].batches.clone(),
            _ => self.0.geometry.batches_by_block[block.index()].clone(),
        }
    }

    pub(crate) fn looks(&self) -> &Looks {
        &self.0.looks
    }

    pub(crate) fn looks_at(&self, level: u32) -> &Looks {
        if level == 0 { &self.0.looks } else { &self.0.coarse_looks }
    }

    pub(crate) fn bulks(&self) -> &[Bulk] {
        &self.0.bulks
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    pub(crate) fn atlas(&self) -> &Stitched {
        &self.0.atlas
    }
}

impl PartialEq for Registry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.1, &other.1)
    }
}

impl Eq for Registry {}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Registry").field("blocks", &self.0.names.len()).finish_non_exhaustive()
    }
}
