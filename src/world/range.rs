//! The chunks that a streamed world wants, or keeps.

use glam::IVec3;

use crate::geom::Bounds;

/// A box of chunks around each eye. They may overlap.
#[derive(Clone, Default)]
pub struct Range(pub Vec<Bounds>);

impl Range {
    pub fn contains(&self, chunk: IVec3) -> bool {
        self.0.iter().any(|bounds| bounds.contains(chunk))
    }

    /// The box around all of it.
    pub fn hull(&self) -> Bounds {
        self.0.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Each chunk that this has and another lacks, once.
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = IVec3> + 'a {
        let pieces = self.0.iter().enumerate().flat_map(|(index, &bounds)| {
            let holes = other.0.iter().chain(&self.0[..index]);
            holes.fold(vec![bounds], |left, &hole| left.into_iter().flat_map(|piece| piece.without(hole)).collect())
        });
        pieces.flat_map(Bounds::cells)
    }
}
