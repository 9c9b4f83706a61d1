//! The region files of one dimension, and the part of them that is wanted.

use std::path::{Path, PathBuf};

use glam::{IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::column::{self, Column};
use super::locate;
use super::region::{self, Region};
use crate::error::BoxError;
use crate::geom::{Bounds, CHUNK_SIDE};
use crate::import::allowance::Allowance;
use crate::import::biomes::Detail;
use crate::import::error::Outcome;
use crate::import::limits;
use crate::import::options::Options;

#[derive(Debug, thiserror::Error)]
#[error("chunk {}, {} (at x {}, z {}): {cause}", at.x, at.y, at.x * CHUNK_SIDE, at.y * CHUNK_SIDE)]
pub struct InColumn {
    at: IVec2,
    #[source]
    pub cause: BoxError,
}

pub struct Regions {
    /// The folder of the region files, or the one file that was named.
    pub path: PathBuf,
    by_position: FxHashMap<IVec2, Region>,
    /// The blocks that are not cropped away.
    pub kept: Bounds,
    /// The chunks whose columns are read.
    pub wanted: Bounds,
    /// For what their columns decompress to.
    pub allowance: Allowance,
}

impl Regions {
    pub fn find(path: &Path, options: &Options) -> Outcome<Self> {
        let kept = options.kept();
        let wanted = kept.intersection(options.within.unwrap_or(Bounds::ALL)).chunks();
        let (files, mut by_position) = (locate::region_files(path)?, FxHashMap::default());
        let stored = files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).fold(0, u64::saturating_add);
        let most = stored.saturating_mul(limits::SAVE_RATIO).saturating_add(limits::SAVE_BYTES);
        let allowance = Allowance::new(most, "for files of their size, its chunks decompress to");
        let place = files[0].parent().filter(|_| files[0] != path).unwrap_or(path).to_owned();
        for file in files {
            let position = match Region::position_in_name(&file) {
                Some(position) => position,
                None if file == path => position_in_content(path, &allowance)?,
                // The game ignores such a file in a folder too: it is someone's backup copy.
                None => continue,
            };
            by_position.insert(position, Region { path: file, position, hidden: options.hidden.clone() });
        }
        Ok(Self { path: place, by_position, kept, wanted, allowance })
    }

    /// The regions that hold a wanted column.
    pub fn wanted_regions(&self) -> Vec<&Region> {
        let touches = |region: &&Region| self.wants(region.position * region::SIDE, region::SIDE);
        self.by_position.values().filter(touches).collect()
    }

    /// Whether any of a square of columns is wanted.
    pub fn wants(&self, least: IVec2, side: i32) -> bool {
        let Bounds { min, max } = self.wanted;
        !self.wanted.is_empty() && least.cmple(max.xz()).all() && (least + side).cmpgt(min.xz()).all()
    }

    /// The columns that a region has data for, and that are wanted.
    pub fn wanted_columns(&self, region: &Region) -> Outcome<Vec<IVec2>> {
        Ok(region.columns()?.into_iter().filter(|&at| self.wants(at, 1)).collect())
    }

    pub fn holding(&self, column: IVec2) -> Option<&Region> {
        self.by_position.get(&(column >> region::LEVEL))
    }
}

/// Hands a column to a function, unless the region lacks it.
pub fn visit<T>(
    region: &Region,
    at: IVec2,
    allowance: &Allowance,
    detail: Detail,
    visit: impl FnOnce(Column) -> Outcome<T>,
) -> Result<Option<T>, InColumn> {
    let visited = || {
        region
            .read(at, allowance)?
            .map(|bytes| visit(Column::parse(&bytes, at, detail)?.without(&region.hidden)))
            .transpose()
    };
    visited().map_err(|cause| InColumn { at, cause })
}

/// Where a region file that was renamed belongs, going by its columns.
fn position_in_content(path: &Path, allowance: &Allowance) -> Outcome<IVec2> {
    let region = Region { path: path.to_owned(), position: IVec2::ZERO, hidden: Vec::new() };
    let first = region.columns()?.into_iter().find_map(|at| column::position(&region.read(at, allowance).ok()??));
    let position = first.map(|at| at.div_euclid(IVec2::splat(region::SIDE)));
    Ok(position.filter(|&position| Region::is_in_range(position)).unwrap_or_default())
}
