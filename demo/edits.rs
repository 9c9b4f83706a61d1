//! The areas that the player has changed, and their export.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ashvox::glam::IVec3;
use ashvox::{Bounds, World, chunk_of};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::shared::values::written;
use crate::shared::{framing, tell};

/// An export holds this many blocks around the edits, so that a hole comes with the ground that it is in.
const MARGIN: u32 = 2;
/// An edit that would stretch every area beyond this many blocks a side starts a new one.
const LONGEST: i64 = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edits(Vec<Area>);

#[derive(Clone, Serialize, Deserialize)]
struct Area {
    #[serde(with = "Corners")]
    bounds: Bounds,
    /// Whether an export holds it as it is.
    is_saved: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Bounds")]
struct Corners {
    min: IVec3,
    max: IVec3,
}

impl Edits {
    pub fn add(&mut self, cell: IVec3) {
        let around = Bounds::around(cell, MARGIN);
        let fitting = self.0.iter_mut().filter(|area| area.bounds.union(around).size().max_element() <= LONGEST);
        match fitting.min_by_key(|area| area.bounds.union(around).volume() - area.bounds.volume()) {
            Some(area) => area.bounds = area.bounds.union(around),
            None => self.0.push(Area { bounds: around, is_saved: false }),
        }
        // Areas may overlap.
        self.0.iter_mut().filter(|area| area.bounds.contains(cell)).for_each(|area| area.is_saved = false);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_unsaved(&self) -> bool {
        self.0.iter().any(|area| !area.is_saved)
    }

    pub fn export_all(&mut self, world: &mut World, folder: &Path) -> Result<Vec<PathBuf>> {
        self.0.iter_mut().map(|area| area.export(world, folder)).collect()
    }

    pub fn export_unsaved(&mut self, world: &mut World, folder: &Path) -> Result<()> {
        self.0.iter_mut().filter(|area| !area.is_saved).try_for_each(|area| area.export(world, folder).map(drop))
    }
}

impl Area {
    fn export(&mut self, world: &mut World, folder: &Path) -> Result<PathBuf> {
        // The player may have walked away from the chunks between the edits.
        if !self.bounds.chunks().cells().all(|chunk| world.is_loaded(chunk)) {
            let middle = framing::middle(self.bounds);
            let radius = chunk_of(middle.floor().as_ivec3()).chebyshev_distance(self.bounds.chunks().min);
            world.stream_around(middle, radius)?;
            world.wait_until_ready();
        }
        let path = files::save_schematic(world, self.bounds, folder)?;
        self.is_saved = true;
        files::announce(&path);
        tell(format_args!("It holds the blocks from {} to {}.", written(self.bounds.min), written(self.bounds.max)));
        Ok(path)
    }
}
