//! A grid: resident chunks that share one system of coordinates, and the pages that hold their instances.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::page::Location;
use super::pages::Pages;
use crate::extract::Extracted;
use crate::light::Seams;

/// A chunk that has been extracted.
struct Resident {
    /// `None` if it has no instances.
    location: Option<Location>,
    seams: Option<Seams>,
}

#[derive(Default)]
pub struct Grid {
    pub pages: Pages,
    residents: FxHashMap<IVec3, Resident>,
    /// How many of them have a location.
    placed: u64,
}

impl Grid {
    /// Forgets every chunk and page.
    pub fn clear(&mut self) {
        self.pages.list.clear();
        (self.residents, self.placed) = Default::default();
    }

    pub fn contains(&self, at: IVec3) -> bool {
        self.residents.contains_key(&at)
    }

    pub fn chunks(&self) -> impl Iterator<Item = IVec3> {
        self.residents.keys().copied()
    }

    /// The chunks that have instances, each with the id of its page.
    pub fn placed(&self) -> impl Iterator<Item = (IVec3, u64)> {
        self.residents.iter().filter_map(|(&at, resident)| Some((at, resident.location.as_ref()?.page)))
    }

    pub fn placed_count(&self) -> u64 {
        self.placed
    }

    pub fn seams(&self, at: IVec3) -> Option<Seams> {
        self.residents.get(&at)?.seams
    }

    /// Puts a chunk in place of what was there. If it has instances, `page` is the index of one with room for them.
    pub fn insert(&mut self, at: IVec3, chunk: Extracted, page: Option<usize>) {
        let seams = chunk.seams;
        let location = page.map(|index| self.pages.list[index].insert(chunk));
        self.placed += u64::from(location.is_some());
        let old = self.residents.insert(at, Resident { location, seams });
        self.free(old);
    }

    /// Returns whether that freed any room.
    pub fn remove(&mut self, at: IVec3) -> bool {
        let old = self.residents.remove(&at);
        self.free(old)
    }

    pub fn retain(&mut self, stays: impl Fn(IVec3) -> bool) {
        let going: Vec<_> = self.chunks().filter(|&at| !stays(at)).collect();
        going.into_iter().for_each(|at| _ = self.remove(at));
    }

    fn free(&mut self, resident: Option<Resident>) -> bool {
        let Some(location) = resident.and_then(|resident| resident.location) else { return false };
        self.placed -= 1;
        self.pages.remove(location);
        true
    }
}
