//! A snapshot of a chunk and its neighbours, which a worker can extract while the world moves on.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::{IVec3, Vec3};

use crate::geom::{Bounds, CHUNK_SIDE, Face, Node};
use crate::light::{Heights, Neighbourhood};
use crate::registry::{BiomeId, BiomeTint, BlockId, Looks};
use crate::world::{Chunk, Classes, Column, World};

/// What smooth lighting needs besides the blocks.
#[derive(Clone)]
pub struct Sunlight {
    /// Of the nine columns, x varying fastest.
    pub heights: [Arc<Heights>; 9],
    /// The square root of the least light that a surface gets.
    pub least: u8,
}

pub struct Surroundings {
    /// Among the chunks of its level.
    pub at: IVec3,
    pub level: u32,
    /// For a chunk of a node: a bit for each facing that gets [caps](super::caps).
    pub caps: Option<u8>,
    pub(super) centre: Arc<Chunk>,
    pub(super) chunks: Neighbourhood,
    pub(super) sunlight: Option<Sunlight>,
    /// If the chunks beside it all have the same one, which spares blending.
    one_biome: OnceCell<Option<BiomeId>>,
}

/// The place in a [`Neighbourhood`] of the chunk at an offset.
fn place(offset: IVec3) -> usize {
    (offset + 1).dot(IVec3::new(1, 9, 3)) as usize
}

impl Surroundings {
    /// `None` if the chunk is air. Chunks that are not loaded count as air.
    pub fn of(world: &World, at: IVec3, sunlight: Option<Sunlight>) -> Option<Self> {
        let (centre, looks) = (world.shared_chunk(at)?.clone(), world.registry().looks());
        let has_fluid = || centre.palette().iter().any(|block| looks.blocks[block.index()].fluid.is_some());
        let needs_diagonals = sunlight.is_some() || centre.has_biomes() || has_fluid();
        let mut chunks = Neighbourhood::default();
        let mut fetch = |offset| chunks[place(offset)] = world.shared_chunk(at + offset).cloned();
        if needs_diagonals {
            Bounds::around(IVec3::ZERO, 1).cells().for_each(fetch);
        } else {
            Face::ALL.into_iter().for_each(|face| fetch(face.normal()));
        }
        chunks[place(IVec3::ZERO)] = Some(centre.clone());
        Some(Self { at, level: 0, caps: None, centre, chunks, sunlight, one_biome: OnceCell::new() })
    }

    /// A chunk of a node, given the columns of [`Node::around`]. `None` if it is air.
    pub fn in_node(node: Node, y: i32, columns: [&Column; 9], caps: u8, sunlight: Option<Sunlight>) -> Option<Self> {
        let chunks = std::array::from_fn(|place| columns[place % 9].chunk(y + place as i32 / 9 - 1).cloned());
        let centre = columns[4].chunk(y)?.clone();
        Some(Self {
            at: node.chunk(y),
            level: node.level,
            caps: Some(caps),
            centre,
            chunks,
            sunlight,
            one_biome: OnceCell::new(),
        })
    }

    pub fn with_caps(self, caps: Option<u8>) -> Self {
        Self { caps, ..self }
    }

    pub(super) fn neighbour(&self, face: Face) -> Option<&Chunk> {
        self.chunks[place(face.normal())].as_deref()
    }

    pub(super) fn is_buried(&self, looks: &Looks) -> bool {
        let solid = |chunk: &Chunk| matches!(chunk.classes(looks), Classes::Cubes);
        solid(&self.centre) && Face::ALL.into_iter().all(|face| self.neighbour(face).is_some_and(solid))
    }

    fn holder(&self, cell: IVec3) -> Option<&Chunk> {
        self.chunks[place(cell >> CHUNK_SIDE.ilog2())].as_deref()
    }

    /// The block in a cell of the chunk, or of a neighbour.
    #[inline]
    pub(super) fn block(&self, cell: IVec3) -> BlockId {
        self.holder(cell).map_or(BlockId::AIR, |chunk| chunk.get(cell))
    }

    pub(super) fn position(&self, cell: IVec3) -> IVec3 {
        (self.at * CHUNK_SIDE).wrapping_add(cell)
    }

    /// A colour of the biomes around a cell, blended over twelve blocks, as for `Paint::colour`. Zero for none.
    pub(super) fn tint(&self, looks: &Looks, cell: IVec3, kind: usize) -> u32 {
        const STEP: i32 = Chunk::BIOME_SIDE;
        let is_dry = kind == BiomeTint::Foliage as usize && looks.blocks[self.centre.get(cell).index()].is_dry;
        let kind = if is_dry { BiomeTint::DryFoliage as usize } else { kind };
        let uniform = self.one_biome.get_or_init(|| {
            let mut beside = self.chunks[9..18].iter().flatten().filter(|chunk| chunk.has_biomes());
            self.centre.one_biome().filter(|&biome| beside.all(|chunk| chunk.one_biome() == Some(biome)))
        });
        if let Some(biome) = *uniform {
            return looks.biome(biome).map_or(0, |colours| opaque(colours[kind]));
        }
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        for offset in Bounds::new([-1, 0, -1], [1, 0, 1]).cells() {
            let corner = (cell & !(STEP - 1)) + offset * STEP;
            let biome = self.holder(corner).map_or(BiomeId::NONE, |chunk| chunk.biome(corner));
            if let Some(colours) = looks.biome(biome) {
                let nearness = 1.5 * STEP as f32 - ((corner - cell).as_vec3() + (STEP - 1) as f32 / 2.0).abs();
                sum += Vec3::from(colours[kind].map(f32::from)) * nearness.x * nearness.z;
                total += nearness.x * nearness.z;
            }
        }
        if total > 0.0 { opaque((sum / total).round().to_array().map(|root| root as u8)) } else { 0 }
    }
}

fn opaque([r, g, b]: [u8; 3]) -> u32 {
    u32::from_le_bytes([r, g, b, 255])
}
