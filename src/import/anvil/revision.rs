//! Tells whether a region is still what it was when it was scanned.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::census::Depth;
use super::region::Region;
use super::regions::Regions;
use super::{locate, record};
use crate::geom::Bounds;
use crate::import::cache::Key;
use crate::import::error::Outcome;
use crate::world::HALVE_VERSION;

/// The steps in which files' times advance: where they are whole seconds, and elsewhere.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(20);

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
    /// The files of single columns, by region.
    external: FxHashMap<IVec2, Vec<PathBuf>>,
}

impl Revisions {
    pub fn new(regions: &Regions, depth: Depth) -> Self {
        // A relative path may have an empty parent.
        let place = Path::new(".").join(&regions.path);
        let folder = place.parent().filter(|_| !place.is_dir()).unwrap_or(&place);
        let mut external = FxHashMap::<_, Vec<_>>::default();
        for file in locate::files(folder, "mcc") {
            Region::owner_of(&file).into_iter().for_each(|owner| external.entry(owner).or_default().push(file.clone()));
        }
        Self { wanted: regions.wanted, depth, external }
    }

    /// Covers all that decides what an uncropped scan finds.
    pub fn of(&self, region: &Region) -> Outcome<Revision> {
        let whole = region.node().chunks();
        let part = Bounds { min: self.wanted.min.with_y(i32::MIN), max: self.wanted.max.with_y(i32::MAX) };
        let (part, mut hasher, mut is_settled) = (part.intersection(whole), DefaultHasher::new(), true);
        (env!("CARGO_PKG_VERSION"), record::VERSION, HALVE_VERSION, self.depth, part, &region.hidden).hash(&mut hasher);
        for file in [&region.path].into_iter().chain(self.external.get(&region.position).into_iter().flatten()) {
            let metadata = fs::metadata(file)?;
            (file.file_name(), metadata.len(), metadata.modified()?, change_time(&metadata)).hash(&mut hasher);
            is_settled &= !is_recent(metadata.modified()?);
        }
        region.header()?.hash(&mut hasher);
        // A view of a part, or one without levels, does not push out the scan of the whole.
        let kind = u8::from(part == whole) | u8::from(self.depth == Depth::Levels) << 1;
        let kind = kind | u8::from(!region.hidden.is_empty()) << 2;
        Ok(Revision { key: Key { region: region.position, kind, revision: hasher.finish() }, is_settled })
    }
}

fn is_recent(time: SystemTime) -> bool {
    let is_coarse = time.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < if is_coarse { COARSE_TICK } else { FINE_TICK }
}

/// Unlike the time of modification, a program cannot set it back.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> impl Hash {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> impl Hash {
    metadata.created().ok()
}
