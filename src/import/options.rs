//! What a caller may ask of an import.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use glam::IVec3;

use super::pattern::Pattern;
use crate::geom::Bounds;

/// Is told how much of a long read is done, and the total. Worker threads call it.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// How to read a file. The default reads all of it, with the built-in blocks.
#[derive(Clone, Default)]
pub struct Options {
    /// Resource packs and folders of loose assets. The last wins.
    pub packs: Vec<PathBuf>,
    /// Where a structure's least corner goes. A save keeps its own coordinates.
    pub origin: IVec3,
    /// Everything outside this box of blocks, in world coordinates, is air.
    pub crop: Option<Bounds>,
    /// Blocks that match one of these are air.
    pub hidden: Vec<Pattern>,
    /// The box of blocks that cameras can see. A save leaves out the chunk columns that do not touch it.
    pub within: Option<Bounds>,
    /// Whether the scan of a save also makes its [levels of detail](crate::ChunkSource::levels), which takes about
    /// twice as long.
    pub levels: bool,
    /// A folder that keeps what the scan of a save finds, so that only changed regions are scanned again. It never
    /// changes a result. It is not used with a crop, if it lies inside the save, or if it fails.
    pub cache: Option<PathBuf>,
    /// Follows the scan of a save, in chunk columns.
    pub progress: Option<Progress>,
}

impl Options {
    pub(super) fn kept(&self) -> Bounds {
        self.crop.unwrap_or(Bounds::ALL)
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { packs, origin, crop, hidden, within, levels, cache, progress: _ } = self;
        let mut fields = formatter.debug_struct("Options");
        fields.field("packs", packs).field("origin", origin).field("crop", crop).field("within", within);
        fields.field("hidden", hidden).field("levels", levels).field("cache", cache).finish_non_exhaustive()
    }
}
