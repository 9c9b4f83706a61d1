//! Tells whether a region is still what it was when it was scanned.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::census::Depth;
use super::connect::STEPS;
use super::record;
use super::region::{self, Region};
use super::regions::Regions;
use crate::geom::Bounds;
use crate::import::cache::Key;
use crate::import::error::Outcome;
use crate::import::store::extension;
use crate::world::HALVE_VERSION;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    pub key: Key,
    /// False if a file was written so lately that another write could leave its time as it is.
    pub is_settled: bool,
}

pub struct Revisions {
    /// The chunks whose columns are read.
    wanted: Bounds,
    depth: Depth,
    /// The files of single columns and of entities, by region.
    external: FxHashMap<IVec2, Vec<PathBuf>>,
}

impl Revisions {
    pub fn new(regions: &Regions, depth: Depth) -> Self {
        // A relative path may have an empty parent.
        let place =
            if regions.files.archive().is_some() { regions.path.clone() } else { Path::new(".").join(&regions.path) };
        let folder = place.parent().filter(|_| regions.files.size(&regions.path).is_some()).unwrap_or(&place);
        let mut external = FxHashMap::<_, Vec<_>>::default();
        for file in regions.files.list(folder).into_iter().filter(|file| extension(file) == "mcc") {
            Region::owner_of(&file).into_iter().for_each(|owner| external.entry(owner).or_default().push(file.clone()));
        }
        regions.entities.iter().for_each(|(&at, file)| external.entry(at).or_default().push(file.path.clone()));
        Self { wanted: regions.wanted, depth, external }
    }

    /// Changes with what only columns from before 1.13 depend on: the four regions beside theirs, and mods' names.
    pub fn around(&self, region: &Region, regions: &Regions) -> u64 {
        let beside = STEPS.map(|step| regions.holding((region.position + step) * region::SIDE));
        let revisions = beside.map(|it| Some(self.of(it?).ok()?.key.revision));
        BuildHasherDefault::<DefaultHasher>::default().hash_one((revisions, regions.mod_blocks()))
    }

    /// Covers all of a region's own that decides what an uncropped scan finds.
    pub fn of(&self, region: &Region) -> Outcome<Revision> {
        let whole = region.node().chunks();
        let part = Bounds { min: self.wanted.min.with_y(i32::MIN), max: self.wanted.max.with_y(i32::MAX) };
        let (part, mut hasher, mut is_settled) = (part.intersection(whole), DefaultHasher::new(), true);
        (env!("CARGO_PKG_VERSION"), record::VERSION, HALVE_VERSION, self.depth, part, &region.hidden).hash(&mut hasher);
        for file in [&region.path].into_iter().chain(self.external.get(&region.position).into_iter().flatten()) {
            is_settled &= region.files.stamp(file, &mut hasher)?;
        }
        region.header()?.hash(&mut hasher);
        // A view of a part, or one without levels, does not push out the scan of the whole.
        let kind = u8::from(part == whole) | u8::from(self.depth == Depth::Levels) << 1;
        let kind = kind | u8::from(!region.hidden.is_empty()) << 2;
        Ok(Revision { key: Key { region: region.position, kind, revision: hasher.finish() }, is_settled })
    }
}
