//! The chunks around several eyes.

use glam::IVec3;

use super::Bounds;

/// Boxes of chunks, which may overlap.
#[derive(Clone, Default)]
pub struct ChunkSet(pub Vec<Bounds>);

impl ChunkSet {
    pub fn contains(&self, chunk: IVec3) -> bool {
        self.0.iter().any(|bounds| bounds.contains(chunk))
    }

    pub fn contains_column(&self, x: i32, z: i32) -> bool {
        self.0.iter().any(|bounds| bounds.contains(IVec3::new(x, bounds.min.y, z)))
    }

    /// The box around all of it.
    pub fn hull(&self) -> Bounds {
        self.0.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// What this has and another lacks, in boxes that do not overlap.
    pub fn pieces_without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Bounds> + Clone + 'a {
        self.0.iter().enumerate().flat_map(|(index, &bounds)| {
            let holes = other.0.iter().chain(&self.0[..index]);
            holes.fold(vec![bounds], |left, &hole| left.into_iter().flat_map(|piece| piece.without(hole)).collect())
        })
    }
}
