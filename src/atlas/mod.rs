//! Texture atlases: packing, mips, and the stitched atlas of a block registry.

mod mips;
mod packer;
mod stitch;

pub(crate) use mips::Opacity;
pub(crate) use stitch::{MAX_PAGE_SIDE, Stitched, Tile};
