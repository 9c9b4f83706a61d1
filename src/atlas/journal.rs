//! The latest writes to an atlas, so that a copy of it can catch up without taking every texel again.

use std::collections::VecDeque;

use glam::UVec2;

/// A copy that is further behind than this takes the changed images whole.
const LENGTH: usize = 64;

/// The least corner of a rectangle of an image, and the corner just past it.
pub type Area = [UVec2; 2];

#[derive(Default)]
pub struct Journal {
    /// Counts the changes.
    version: u64,
    /// The serial number of the image and the area of each of the latest changes, the newest first.
    writes: VecDeque<(u64, Area)>,
}

impl Journal {
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Returns the new version.
    pub fn note(&mut self, image: u64, area: Area) -> u64 {
        self.writes.truncate(LENGTH - 1);
        self.writes.push_front((image, area));
        self.version += 1;
        self.version
    }

    /// The box around all that was written to an image after a version, if the journal goes back so far.
    pub fn written_since(&self, version: u64, image: u64) -> Option<Area> {
        let missed = usize::try_from(self.version - version).ok().filter(|&missed| missed <= self.writes.len())?;
        let areas = self.writes.range(..missed).filter(|write| write.0 == image).map(|write| write.1);
        areas.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    }
}
