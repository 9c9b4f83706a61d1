//! The names of atlases and images, and the plain values that describe them.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{U16Vec2, UVec2};

/// No number is used twice in a process, so a handle that is stale, or of another set, is never taken for a live one.
pub fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Names an atlas. Later atlases compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtlasId(u64);

impl AtlasId {
    pub(super) fn new() -> Self {
        Self(next_serial())
    }
}

/// Names an image, wherever growth and compaction move its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId {
    pub(crate) serial: u64,
    atlas: AtlasId,
    size: U16Vec2,
}

impl ImageId {
    pub(super) fn new(atlas: AtlasId, size: UVec2) -> Self {
        Self { serial: next_serial(), atlas, size: size.as_u16vec2() }
    }

    /// The atlas that it lives on, which never changes.
    #[inline]
    pub fn atlas(self) -> AtlasId {
        self.atlas
    }

    /// Its width and height, in texels.
    #[inline]
    pub fn size(self) -> UVec2 {
        self.size.as_uvec2()
    }
}

/// Where an image lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// On an atlas that the set makes, grows and frees by itself.
    #[default]
    Automatic,
    /// On an atlas from [`Atlases::create_atlas`](super::Atlases::create_atlas).
    Named(AtlasId),
    /// Alone on a texture of its own size, which is freed with it.
    Unmanaged,
}

impl From<AtlasId> for Placement {
    fn from(atlas: AtlasId) -> Self {
        Self::Named(atlas)
    }
}

/// The size of a named atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtlasOptions {
    /// The initial width and height, each a power of two. The default is 256 by 256.
    pub size: UVec2,
    /// Whether an image that does not fit is an error. By default the atlas grows.
    pub fixed: bool,
}

impl Default for AtlasOptions {
    fn default() -> Self {
        Self { size: UVec2::splat(256), fixed: false }
    }
}

/// How well an atlas uses its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage<'a> {
    /// The atlas.
    pub atlas: AtlasId,
    /// The name that it was given, or "automatic" or "unmanaged".
    pub name: &'a str,
    /// Its width and height now.
    pub size: UVec2,
    /// How many images have room on it.
    pub images: usize,
    /// The bytes of its texture that those images fill.
    pub used_bytes: u64,
    /// The rest of its texture. An atlas without images has no texture, and wastes nothing.
    pub wasted_bytes: u64,
}
