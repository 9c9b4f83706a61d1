//! A snapshot of a chunk and its six neighbours, which a worker can extract while the world moves on.

use std::sync::Arc;

use glam::IVec3;

use super::uniform_class;
use crate::geom::{CHUNK_SIDE, Face};
use crate::registry::{BlockId, Class, Looks};
use crate::world::{Chunk, World};

pub struct Surroundings {
    pub at: IVec3,
    pub(super) centre: Arc<Chunk>,
    /// `None` is air.
    pub(super) neighbours: [Option<Arc<Chunk>>; 6],
}

impl Surroundings {
    /// `None` if the chunk is air, or if it or a neighbour is not loaded.
    pub fn of(world: &World, at: IVec3) -> Option<Self> {
        Self::are_known(world, at).then_some(())?;
        let neighbours = Face::ALL.map(|face| world.shared_chunk(at + face.normal()).cloned());
        Some(Self { at, centre: world.shared_chunk(at)?.clone(), neighbours })
    }

    /// Whether [`Self::of`] would succeed.
    pub fn are_known(world: &World, at: IVec3) -> bool {
        world.shared_chunk(at).is_some() && Face::ALL.into_iter().all(|face| world.is_loaded(at + face.normal()))
    }

    pub(super) fn is_buried(&self, looks: &Looks) -> bool {
        let solid = |chunk: &Arc<Chunk>| uniform_class(looks, chunk) == Some(Class::Cube);
        solid(&self.centre) && self.neighbours.iter().all(|chunk| chunk.as_ref().is_some_and(solid))
    }

    /// The block next to a cell. `inside` reads the chunk itself, which the caller may have unpacked.
    #[inline]
    pub(super) fn beside(&self, cell: IVec3, face: Face, inside: impl FnOnce(IVec3) -> BlockId) -> BlockId {
        let next = cell + face.normal();
        if (0..CHUNK_SIDE).contains(&next[face.axis()]) {
            inside(next)
        } else {
            self.neighbours[face.index()].as_ref().map_or(BlockId::AIR, |chunk| chunk.get(next))
        }
    }

    pub(super) fn position(&self, cell: IVec3) -> IVec3 {
        (self.at * CHUNK_SIDE).wrapping_add(cell)
    }
}
