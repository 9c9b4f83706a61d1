//! What extraction needs to know of each block: its parts, and what they hide.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::collider::Collider;
use super::scatter::Spots;
use super::{BiomeId, BlockId, Fluid, Table};
use crate::geom::Face;
use crate::layout::{Instance, SHAPE_PADDING};
use crate::model::Cover;

/// How extraction treats a block. The values are bits, so that it can build masks from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Class {
    Empty = 0,
    /// Six opaque sheets on the cell's sides and nothing else, in every variant.
    Cube = 1,
    Other = 2,
}

/// What becomes one instance wherever it is not hidden.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The instance, short of its position and size.
    pub instance: Instance,
    pub cull: Option<Face>,
    /// How much of that side the neighbour must cover to hide it.
    pub cover: Cover,
    /// Whether a neighbour of the same family hides it even with a see-through surface.
    pub joins: bool,
}

/// One variant of a block.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// For each facing, the part that merges with its like in neighbouring cells.
    pub sheets: [Option<Part>; 6],
    /// The other parts, in [`Looks::parts`].
    pub parts: Range<usize>,
    /// What opaque surfaces fill of each side.
    pub opaque: [Cover; 6],
    /// What any surface fills of each side.
    pub filled: [Cover; 6],
    pub family: u32,
    /// The sum of the weights up to and including this variant's.
    pub weight_so_far: u64,
    pub collider: Arc<Collider>,
}

impl Look {
    /// As for [`Class::Cube`].
    pub fn is_cube(&self) -> bool {
        let is_plain = |face: Face| self.sheets[face.index()].is_some_and(|sheet| sheet.cull == Some(face));
        self.parts.is_empty() && self.opaque == [Cover::FULL; 6] && Face::ALL.into_iter().all(is_plain)
    }
}

/// The brightest level of light.
pub const MAX_LIGHT: u8 = 15;

/// What a block does to light. All but the first end direct sunlight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optics {
    Clear,
    /// Ends direct sunlight, as a fluid does. Light still spreads through it.
    Shading,
    /// The same, and it darkens the corners around it.
    Foliage,
    /// Is lit, but hands no light on: a slab or stairs, whose top or bottom is closed.
    Stopping,
    /// Is closed on every side, so it stops light too, and darkens the corners around it.
    Solid,
}

/// The light that a block gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glow {
    pub level: u8,
    /// The square roots of the linear channels.
    pub colour: [u8; 3],
}

#[derive(Clone, Copy, Debug)]
pub struct FluidLevel {
    /// In [`Looks::fluids`].
    pub fluid: usize,
    /// In sixteenths.
    pub height: u8,
}

/// A fluid's instances, short of their position and size.
#[derive(Clone, Default)]
pub struct FluidParts {
    /// The sides of a full cell.
    pub full: [Instance; 6],
    /// A level surface at the height of a source, from above and from below.
    pub top: Instance,
    pub underside: Instance,
    /// Meshes whose top corners take their heights from the instance.
    pub sloping: [Instance; 6],
}

#[derive(Clone)]
pub struct BakedFluid {
    pub parts: FluidParts,
    pub batches: Range<usize>,
    pub murk: [u8; 3],
    pub visibility: f32,
    pub glows: bool,
}

impl BakedFluid {
    pub fn without_parts(&Fluid { murk, visibility, glows, .. }: &Fluid) -> Self {
        Self { parts: FluidParts::default(), batches: 0..0, murk, visibility, glows }
    }
}

#[derive(Clone)]
pub struct BlockLooks {
    pub optics: Optics,
    pub glow: Option<Glow>,
    /// Whether its parts with the tint of foliage take that of dry foliage.
    pub is_dry: bool,
    pub fluid: Option<FluidLevel>,
    pub class: Class,
    /// Its variants in the middle of the cell, in [`Looks::looks`]. They follow again for each of its spots.
    pub variants: Range<usize>,
    pub spots: Option<Spots>,
    /// The way to the cell whose position picks its variant.
    pub chooser: IVec3,
    pub bounding_box: Option<[Vec3; 2]>,
}

impl BlockLooks {
    pub fn has_one_look(&self) -> bool {
        self.variants.len() == 1 && self.spots.is_none()
    }
}

#[derive(Clone, Default)]
pub struct Looks {
    pub blocks: Table<BlockLooks>,
    pub looks: Table<Look>,
    pub parts: Table<Part>,
    pub fluids: Vec<BakedFluid>,
    /// From biome 1 on: the square roots of each colour, by `BiomeTint`.
    pub biomes: Vec<[[u8; 3]; 4]>,
}

impl Looks {
    pub fn class(&self, block: BlockId) -> Class {
        self.blocks[block.index()].class
    }

    /// Of the parts that an earlier generation lacks.
    pub fn max_padding_since(&self, old: &Self) -> u32 {
        let sheets = self.looks.iter_from(old.looks.len()).flat_map(|look| look.sheets.iter().flatten());
        let parts = sheets.chain(self.parts.iter_from(old.parts.len()));
        parts.map(|part| SHAPE_PADDING.get(part.instance.shape)).fold((!self.fluids.is_empty()).into(), u32::max)
    }

    pub fn biome(&self, biome: BiomeId) -> Option<&[[u8; 3]; 4]> {
        self.biomes.get(usize::from(biome.0).checked_sub(1)?)
    }

    /// How a block looks at a position in the world, which is asked for only if it matters.
    #[inline]
    pub fn look(&self, block: BlockId, position: impl FnOnce() -> IVec3) -> &Look {
        let block = &self.blocks[block.index()];
        if block.has_one_look() { &self.looks[block.variants.clone()][0] } else { self.choose(block, position()) }
    }

    fn choose(&self, block: &BlockLooks, position: IVec3) -> &Look {
        let count = block.variants.len();
        let first = block.variants.start + block.spots.map_or(0, |spots| (1 + spots.at(position)) * count);
        let variants = &self.looks[first..first + count];
        let roll = scramble(position.wrapping_add(block.chooser)) % variants[count - 1].weight_so_far;
        &variants[variants.partition_point(|look| look.weight_so_far <= roll)]
    }
}

fn scramble(position: IVec3) -> u64 {
    position.to_array().into_iter().fold(0, |bits: u64, coordinate| {
        let bits = (bits ^ u64::from(coordinate as u32)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
    })
}
