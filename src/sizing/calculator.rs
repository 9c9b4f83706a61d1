//! The size of the instance buffer at a chunk render distance, and the distance that a size allows.

use super::{Limit, Limits, Load, MAX_SEGMENT_INSTANCES, PageFormat, PageSize, bytes, greatest};
use crate::error::{Error, Result, ensure};
use crate::layout::Segment;

/// The pages of a world of one unlit cube.
const CUBES: PageFormat = PageFormat { batches: 1, lit: false };

/// A way to store the instances of the chunks in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceLayout {
    /// A 64-byte matrix for every cell, in one buffer: the design that this renderer improves on.
    Matrix,
    /// This renderer's: 6 bytes for each merged face, in pages. Sizes are for the worst world of opaque cubes, a
    /// chequerboard; a [`Forecast`](crate::Forecast) gives a real world's.
    Packed,
}

/// The size of the chunked instance buffer at a chunk render distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BufferSize {
    /// `(2 distance + 1)^3`.
    pub chunks: u64,
    /// One chunk's instances.
    pub chunk_bytes: u64,
    /// All chunks' instances.
    pub buffer_bytes: u64,
    /// The memory that this takes. Pages also hold boxes, and what views have seen.
    pub allocated_bytes: u64,
}

impl InstanceLayout {
    /// The size for chunks of any side.
    ///
    /// # Errors
    ///
    /// If the side is zero, or the size passes 2^62 bytes.
    pub fn size(self, distance: u64, side: u64) -> Result<BufferSize> {
        ensure!(side > 0, Invalid, "a chunk's side must be at least one block");
        let bytes_per_cell = match self {
            Self::Matrix => bytes::<glam::Mat4>(),
            // Every other cell shows six faces.
            Self::Packed => 3 * CUBES.instance_bytes(),
        };
        let sizes = || {
            let chunks = distance.checked_mul(2)?.checked_add(1)?.checked_pow(3)?;
            let chunk_bytes = side.checked_pow(3)?.checked_mul(bytes_per_cell)?;
            let bookkeeping = chunks.checked_mul(bytes::<Segment>())?;
            chunks
                .checked_mul(chunk_bytes)
                .filter(|&total| total.max(bookkeeping) < 1 << 62)
                .map(|total| (chunks, chunk_bytes, total))
        };
        let too_large =
            || Error::Limit(format!("at distance {distance} and side {side}, the size overflows 2^62 bytes"));
        let (chunks, chunk_bytes, buffer_bytes) = sizes().ok_or_else(too_large)?;
        let allocated_bytes = match self {
            Self::Matrix => buffer_bytes,
            Self::Packed => {
                let instances = buffer_bytes / CUBES.instance_bytes();
                let segments = chunks.max(instances / MAX_SEGMENT_INSTANCES as u64);
                PageSize { capacity: Load { instances, segments, ..Load::default() }, format: CUBES }.bytes()
            }
        };
        Ok(BufferSize { chunks, chunk_bytes, buffer_bytes, allocated_bytes })
    }

    /// The most memory that the layout can use within a budget, and the limit that sets it.
    pub fn limit(self, limits: Limits, budget: u64) -> (u64, Limit) {
        match self {
            Self::Matrix => limits.largest_buffer(budget),
            Self::Packed => Limits { heap_size: limits.heap_size, ..Limits::NONE }.largest_buffer(budget),
        }
    }

    /// The largest chunk render distance whose [allocation](BufferSize::allocated_bytes) fits so many bytes.
    ///
    /// # Errors
    ///
    /// If not even one chunk fits.
    pub fn max_distance(self, bytes: u64, side: u64) -> Result<u64> {
        let one = self.size(0, side)?.allocated_bytes;
        let fits = |distance| self.size(distance, side).is_ok_and(|size| size.allocated_bytes <= bytes);
        greatest(u32::MAX.into(), fits)
            .ok_or_else(|| Error::Limit(format!("{bytes} bytes do not hold even one chunk, which takes {one}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matrix_layout_gives_the_known_table() {
        let matrix = InstanceLayout::Matrix;
        assert_eq!(
            [5, 7, 11].map(|distance| matrix.size(distance, 16).unwrap().buffer_bytes),
            [348_913_664, 884_736_000, 3_189_506_048]
        );
        assert_eq!(
            [1_000_000_000, 4_000_000_000, 4 << 30].map(|bytes| matrix.max_distance(bytes, 16).unwrap()),
            [7, 11, 12]
        );
        assert_eq!(matrix.size(1, 32).unwrap().buffer_bytes, 27 * 32_768 * 64);
    }

    #[test]
    fn extremes_are_errors() {
        for layout in [InstanceLayout::Matrix, InstanceLayout::Packed] {
            assert!(
                layout.size(u64::MAX, 16).is_err() && layout.size(1, u64::MAX).is_err() && layout.size(1, 0).is_err()
            );
            assert!(layout.max_distance(1000, 16).is_err());
            assert!(layout.max_distance(u64::MAX, 1).unwrap() > 100_000);
        }
    }
}
