//! The size of the translucency lists.

use glam::UVec2;

use super::{Limits, bytes};

/// The buffers of the translucency lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListsSize {
    pub head_bytes: u64,
    pub node_bytes: u64,
    /// The fewest bands of rows whose heads fit.
    pub least_bands: u32,
}

impl ListsSize {
    pub const HEADER_BYTES: u64 = 5 * bytes::<u32>();
    const NODE_BYTES: u64 = bytes::<[u32; 4]>();
    /// For a world with nothing translucent, whose descriptors still need buffers.
    pub const UNUSED: Self = Self { head_bytes: 32, node_bytes: Self::NODE_BYTES, least_bands: 1 };

    /// Room for about one surface on each sample, within a small share of the budget.
    pub fn new(picture: UVec2, samples: u32, limits: Limits, budget: u64) -> Self {
        if picture.min_element() == 0 || samples == 0 {
            return Self::UNUSED;
        }
        let most = limits.largest_buffer(budget / 16).0.min(limits.max_storage_buffer_range).min(64 << 20);
        let row = u64::from(picture.x) * u64::from(samples);
        let nodes = row.saturating_mul(picture.y.into()).max(1 << 16).min(most / Self::NODE_BYTES).max(2);
        let rows = (nodes / row).clamp(1, picture.y.into());
        let head_bytes = (rows * row).saturating_mul(bytes::<u32>()).min(1 << 62) + Self::HEADER_BYTES;
        Self { head_bytes, node_bytes: nodes * Self::NODE_BYTES, least_bands: picture.y.div_ceil(rows as u32) }
    }

    pub fn nodes(self) -> u32 {
        (self.node_bytes / Self::NODE_BYTES) as u32
    }
}
