//! The size of the translucency lists.

use glam::UVec2;

use super::{Limits, bytes, greatest};
use crate::layout::MAX_WORKGROUPS;
use crate::layout::lists::*;

/// The two buffers of the translucency lists: one of heads, for the pixels of a band, and one of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListsSize {
    /// Of the largest band.
    pub band: UVec2,
    pub samples: u32,
    pub nodes: u32,
}

impl ListsSize {
    /// All views' lists take at most one in so many of the bytes that they share with the pages.
    pub const SHARE: u64 = 12;
    /// For a view with nothing translucent, whose descriptors still need buffers.
    pub const UNUSED: Self = Self { band: UVec2::ZERO, samples: 0, nodes: 1 };

    /// Heads for the whole picture, and `nodes` or one for each pixel, as far as the limits and `most` bytes allow.
    pub fn choose(picture: UVec2, samples: u32, nodes: u64, limits: Limits, most: u64) -> Self {
        if picture.min_element() == 0 || samples == 0 {
            return Self::UNUSED;
        }
        let largest = |most| limits.largest_buffer(most).0.min(limits.max_storage_buffer_range);
        let with_rows = |rows| Self { band: picture.with_y(rows as u32), samples: samples.min(8), nodes: 0 };
        let fits = |rows| {
            with_rows(rows).tiles() <= MAX_WORKGROUPS.into() && with_rows(rows).head_bytes() <= largest(most / 4)
        };
        let heads = with_rows(greatest(picture.y.into(), fits).unwrap_or(0).max(1));
        let room = largest(most.saturating_sub(heads.head_bytes())) / bytes::<ListNode>();
        let nodes = nodes.max(picture.as_u64vec2().element_product()).max(1 << 16);
        Self { nodes: nodes.min(room).clamp(2, LINK_NODE.limit().into()) as u32, ..heads }
    }

    pub fn tiles_across(self) -> u32 {
        self.band.x.div_ceil(LIST_TILE)
    }

    pub fn tiles(self) -> u64 {
        u64::from(self.tiles_across()) * u64::from(self.band.y.div_ceil(LIST_TILE))
    }

    /// After the header come the tiles' flags, the tiles to sort, the tiles to blend for each sample, and the heads.
    pub fn heads_start(self) -> u64 {
        self.tiles() * u64::from(2 + self.samples)
    }

    pub fn head_bytes(self) -> u64 {
        bytes::<ListHeader>() + (self.heads_start() + self.band.as_u64vec2().element_product()).max(1) * bytes::<u32>()
    }

    pub fn node_bytes(self) -> u64 {
        u64::from(self.nodes) * bytes::<ListNode>()
    }

    pub fn bytes(self) -> u64 {
        self.head_bytes() + self.node_bytes()
    }
}
