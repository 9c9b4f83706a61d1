//! The chunks above one another at one place and level of detail.

use std::sync::Arc;

use super::Chunk;

/// A column of chunks, from [`ChunkSource::load_coarse`](super::ChunkSource::load_coarse). Collect one from chunks
/// and their y, in any order. Whatever it lacks is air.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// Ascending by y, without air.
    chunks: Vec<(i32, Arc<Chunk>)>,
}

impl Column {
    /// Of two chunks with one y, the later counts.
    pub(crate) fn of_shared(chunks: impl IntoIterator<Item = (i32, Arc<Chunk>)>) -> Self {
        let mut chunks = Vec::from_iter(chunks);
        chunks.reverse();
        chunks.sort_by_key(|&(y, _)| y);
        chunks.dedup_by_key(|&mut (y, _)| y);
        chunks.retain(|(_, chunk)| !chunk.is_air());
        Self { chunks }
    }

    /// The chunks that are not air, each with its y, from the bottom up.
    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = (i32, &Chunk)> + ExactSizeIterator {
        self.chunks.iter().map(|(y, chunk)| (*y, &**chunk))
    }

    pub(crate) fn shared(&self) -> &[(i32, Arc<Chunk>)] {
        &self.chunks
    }

    pub(crate) fn chunk(&self, y: i32) -> Option<&Arc<Chunk>> {
        Some(&self.chunks[self.chunks.binary_search_by_key(&y, |&(y, _)| y).ok()?].1)
    }
}

impl FromIterator<(i32, Chunk)> for Column {
    fn from_iter<I: IntoIterator<Item = (i32, Chunk)>>(chunks: I) -> Self {
        Self::of_shared(chunks.into_iter().map(|(y, chunk)| (y, Arc::new(chunk))))
    }
}
