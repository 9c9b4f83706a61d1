//! Block types: a builder, and the frozen tables that extraction and drawing read.

mod bake;
mod biomes;
mod block;
mod builder;
mod coarse;
mod collider;
mod fluids;
mod geometry;
mod looks;
mod surfaces;

pub use biomes::{Biome, BiomeId, BiomeTint};
pub use block::{Block, BlockId, ModelId, TextureId};
pub use builder::RegistryBuilder;
pub(crate) use coarse::Bulk;
pub(crate) use fluids::SOURCE_HEIGHT;
pub use fluids::{Fluid, FluidId};
pub(crate) use geometry::{Batch, Geometry, Pass, Shape};
pub(crate) use looks::{BakedFluid, Class, FluidLevel, FluidParts, Glow, Look, Looks, MAX_LIGHT, Optics, Part};

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use crate::atlas::{Opacity, Stitched, Texture};

struct Tables {
    names: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, BlockId>,
    /// From biome 1 on.
    biome_names: Vec<Option<&'static str>>,
    /// By block.
    plain_colours: Vec<Option<[u8; 4]>>,
    looks: Looks,
    coarse_looks: Looks,
    /// By block.
    bulks: Vec<Bulk>,
    geometry: Geometry,
    atlas: Stitched,
    /// Each with the index of its tile.
    animations: Vec<(usize, Texture)>,
    max_padding: u32,
}

/// A finished set of block types, with its atlas and model buffers. Clones share them, and are equal.
#[derive(Clone)]
pub struct Registry(Arc<Tables>);

impl Registry {
    /// The block with this name.
    pub fn id(&self, name: &str) -> Option<BlockId> {
        self.0.ids.get(name).copied()
    }

    /// A block's name, if the id is one of this registry's.
    pub fn name(&self, block: BlockId) -> Option<&str> {
        self.0.names.get(block.index()).map(|name| &**name)
    }

    /// Every block and its name, air first.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (BlockId, &str)> {
        self.0.names.iter().enumerate().map(|(index, name)| (BlockId(index as u16), &**name))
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
        self.0.atlas.pages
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

    pub(crate) fn animations(&self) -> &[(usize, Texture)] {
        &self.0.animations
    }

    pub(crate) fn has_translucency(&self) -> bool {
        self.0.geometry.passes.iter().any(|pass| pass.opacity == Opacity::Translucent)
    }

    /// The greatest `SHAPE_PADDING` of any part.
    pub(crate) fn max_padding(&self) -> u32 {
        self.0.max_padding
    }

    /// The batches of a block's own surfaces, or of its fluid if that is all there is to it.
    pub(crate) fn batches_of(&self, block: BlockId) -> std::ops::Range<usize> {
        let Tables { looks, geometry: Geometry { batches, .. }, .. } = &*self.0;
        let found = &looks.blocks[block.index()];
        match found.fluid {
            Some(level) if found.bounding_box.is_none() => looks.fluids[level.fluid].batches.clone(),
            // Air may have a fluid filed under it.
            _ if found.bounding_box.is_none() => 0..0,
            _ => {
                batches.partition_point(|batch| batch.block < block)
                    ..batches.partition_point(|batch| batch.block <= block)
            }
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
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Registry {}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Registry").field("blocks", &self.0.names.len()).finish_non_exhaustive()
    }
}
