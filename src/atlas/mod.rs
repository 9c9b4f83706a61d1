//! Texture atlases with explicit lifetimes, for [sprites](crate::sprite).
//!
//! [`Atlases`] holds every image's pixels and place, and needs no device. A renderer copies an atlas when a frame
//! first draws from it, follows its changes, and gives the memory back once it is freed.
//!
//! ```
//! use ashvox::atlas::{AtlasOptions, Atlases};
//! use ashvox::image::RgbaImage;
//!
//! let mut atlases = Atlases::new();
//! let cursor = atlases.add(RgbaImage::new(16, 16))?;
//!
//! let level = atlases.create_atlas("level 1", AtlasOptions::default())?;
//! let tree = atlases.add_to(level, RgbaImage::new(48, 96))?;
//! atlases.free_atlas(level)?;
//! assert!(atlases.contains(cursor) && !atlases.contains(tree));
//! # Ok::<(), ashvox::Error>(())
//! ```

mod handle;
mod journal;
mod mips;
mod packer;
mod page;
mod set;
mod shelves;
mod stitch;
mod texture;

pub(crate) use handle::next_serial;
pub use handle::{AtlasId, AtlasOptions, ImageId, Placement, Usage};
pub(crate) use mips::Opacity;
pub(crate) use page::Page;
pub use set::Atlases;
pub(crate) use stitch::{MAX_PAGE_SIDE, MAX_TEXTURE_SIDE, Stitched, Texels, Tile};
pub(crate) use texture::{Moment, Texture};
