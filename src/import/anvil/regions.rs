//! The region files of one dimension, and the part of them that is wanted.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::column::{self, Column};
use super::connect::{Kinds, connect};
use super::files::Files;
use super::furnish::{Sources, entities_of};
use super::locate::{self, Located};
use super::mods::ModBlocks;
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
    pub files: Arc<Files>,
    pub dimension: Option<String>,
    /// About the choice of the dimension.
    pub warning: Option<String>,
    mod_blocks: OnceLock<ModBlocks>,
    by_position: FxHashMap<IVec2, Region>,
    /// The files of their entities, by position.
    pub entities: FxHashMap<IVec2, Region>,
    /// False if blocks are only to be counted.
    pub is_furnished: bool,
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
        let Located { files, place, regions, dimension, warning } = locate::locate(path)?;
        let (files, mut by_position) = (Arc::new(files), FxHashMap::default());
        let stored = regions.iter().filter_map(|file| files.size(file)).fold(0, u64::saturating_add);
        let most = stored.saturating_mul(limits::SAVE_RATIO).saturating_add(limits::SAVE_BYTES);
        let allowance = Allowance::new(most, "for files of their size, its chunks decompress to");
        for path in regions {
            let mut region =
                Region { files: files.clone(), path, position: IVec2::ZERO, hidden: options.hidden.clone() };
            region.position = match Region::position_in_name(&region.path) {
                Some(position) => position,
                None => position_in_content(&region, &allowance)?,
            };
            by_position.insert(region.position, region);
        }
        let entities = by_position.values().filter_map(entities_of).map(|it| (it.position, it)).collect();
        Ok(Self {
            path: place,
            entities,
            is_furnished: true,
            files,
            dimension,
            warning,
            mod_blocks: OnceLock::new(),
            by_position,
            kept,
            wanted,
            allowance,
        })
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

    /// Hands a column to a function, unless the region lacks it.
    pub fn visit<T>(
        &self,
        region: &Region,
        at: IVec2,
        allowance: &Allowance,
        detail: Detail,
        visit: impl FnOnce(Column) -> Outcome<T>,
    ) -> Result<Option<T>, InColumn> {
        let visited = || -> Outcome<_> {
            let Some(bytes) = region.read(at, allowance)? else { return Ok(None) };
            let mut column = Column::parse(&bytes, at, detail)?;
            if column.is_unconnected {
                self.mod_blocks().name(&mut column.sections);
                connect(&mut column.sections, |beside| self.kinds(beside).unwrap_or_default())?;
            }
            let entities = self.entities.get(&region.position);
            Sources { at, bytes: &bytes, entities, allowance, kept: self.kept }.furnish(&mut column, self.is_furnished);
            visit(column.without(&region.hidden)).map(Some)
        };
        visited().map_err(|cause| InColumn { at, cause })
    }

    pub fn mod_blocks(&self) -> &ModBlocks {
        self.mod_blocks.get_or_init(|| ModBlocks::read(&self.files, &self.path).unwrap_or_default())
    }

    /// The column's own visit pays for it, and reports its damage.
    fn kinds(&self, at: IVec2) -> Option<Kinds> {
        let bytes = self.holding(at)?.read(at, &Allowance::new(u64::MAX, "")).ok()??;
        Some(Kinds::of(&Column::parse(&bytes, at, Detail::Blocks).ok()?.sections))
    }
}

/// Where a region file that was renamed belongs, going by its columns.
fn position_in_content(region: &Region, allowance: &Allowance) -> Outcome<IVec2> {
    let first = region.columns()?.into_iter().find_map(|at| column::position(&region.read(at, allowance).ok()??));
    let position = first.map(|at| at.div_euclid(IVec2::splat(region::SIDE)));
    Ok(position.filter(|&position| Region::is_in_range(position)).unwrap_or_default())
}
