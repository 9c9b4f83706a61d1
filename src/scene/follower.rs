//! Follows a world: reads its journal, and knows when all that a chunk's extraction reads is loaded.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::range::ChunkRange;
use crate::extract::{Sunlight, Surroundings};
use crate::frame::Views;
use crate::geom::Bounds;
use crate::world::{Bookmark, Change, World};

/// The settings that are baked into a chunk's instances.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Baking {
    /// For smooth lighting, the square root of the least light.
    pub light: Option<u8>,
}

impl Baking {
    /// Views without smooth light can use what is baked for one that has it.
    pub fn of(views: Views) -> Self {
        let lit = views.list.iter().find(|frame| frame.is_lit());
        Self { light: lit.map(|frame| (frame.settings.least_light().sqrt() * 255.0).round() as u8) }
    }

    pub fn has_light(self) -> bool {
        self.light.is_some()
    }
}

/// What has happened to a world since the last frame.
#[derive(Default)]
pub struct News {
    /// Chunks whose instances are out of date.
    pub edited: Vec<IVec3>,
    /// Chunks that may have become ready to extract.
    pub unblocked: Vec<IVec3>,
    /// Whether more has changed than the journal could list.
    pub all_edited: bool,
}

#[derive(Default)]
pub struct Follower {
    pub baking: Baking,
    bookmark: Option<Bookmark>,
    columns: Columns,
    ceiling: i32,
    /// For a chunk that is not loaded, those in range that cannot be extracted without it.
    waiting: FxHashMap<IVec3, Vec<IVec3>>,
}

impl Follower {
    pub fn new(baking: Baking) -> Self {
        Self { baking, ..Self::default() }
    }

    pub fn follows(&self, world: &World) -> bool {
        self.bookmark.as_ref().is_some_and(|bookmark| bookmark.is_in(world.journal()))
    }

    pub fn has_caught_up(&self, world: &World) -> bool {
        self.bookmark.as_ref().is_some_and(|bookmark| world.journal().ends_at(bookmark))
    }

    pub fn world_is_dropped(&self) -> bool {
        self.bookmark.as_ref().is_some_and(Bookmark::is_orphaned)
    }

    pub fn catch_up(&mut self, world: &World) -> News {
        let previous = self.bookmark.replace(world.journal().end());
        let old_ceiling = std::mem::replace(&mut self.ceiling, world.ceiling());
        let Some(changes) = previous.as_ref().and_then(|bookmark| world.journal().since(bookmark)) else {
            self.columns = Columns::default();
            return News { all_edited: previous.is_some(), ..News::default() };
        };
        let mut news = News::default();
        for change in changes {
            let (Change::Edited(at) | Change::Arrived(at)) = change;
            let casts_a_new_shadow = self.columns.touch(at) && world.shared_chunk(at).is_some();
            if matches!(change, Change::Edited(_)) || casts_a_new_shadow {
                news.edited.push(at);
            }
            if matches!(change, Change::Arrived(_)) {
                news.unblocked.extend(self.waiting.remove(&at).into_iter().flatten().chain([at]));
            }
        }

        if old_ceiling != self.ceiling && self.baking.has_light() {
            let passed = old_ceiling.min(self.ceiling) + 1..=old_ceiling.max(self.ceiling);
            let crossed = world.chunks().filter(|(at, chunk)| passed.contains(&at.y) && !chunk.is_air());
            news.edited.extend(crossed.map(|(at, _)| at));
            self.columns.forget_heights();
            // What waited for a chunk above the new ceiling need wait no more.
            news.unblocked.extend(std::mem::take(&mut self.waiting).into_values().flatten());
        }
        news
    }

    /// Whether a chunk has blocks, and all that decides its instances is loaded. If something is not, the chunk is
    /// among the [`News::unblocked`] when that arrives.
    pub fn can_extract(&mut self, world: &World, at: IVec3) -> bool {
        if world.shared_chunk(at).is_none() {
            return false;
        }
        let mut needed = Bounds::around(at, 1);
        if self.baking.has_light() {
            needed.max.y = world.ceiling().max(needed.max.y);
        }
        let Some(missing) = world.first_missing(needed) else { return true };
        let waiting = self.waiting.entry(missing).or_default();
        if !waiting.contains(&at) {
            waiting.push(at);
        }
        false
    }

    /// What a worker needs of a chunk, if it [can be extracted](Self::can_extract).
    pub fn snapshot(&mut self, world: &World, at: IVec3) -> Option<Surroundings> {
        self.can_extract(world, at).then(|| {
            let sunlight = self.baking.light.map(|least| Sunlight { heights: self.columns.around(world, at), least });
            Surroundings::of(world, at, sunlight)
        })?
    }

    /// Forgets the chunks that wait, and all heights.
    pub fn forget(&mut self) {
        (self.columns, self.waiting) = Default::default();
    }

    /// Forgets what it knows of chunks out of range.
    pub fn keep_within(&mut self, range: &ChunkRange) {
        self.columns.keep_within(&range.surroundings());
        self.waiting.retain(|_, waiting| {
            waiting.retain(|&at| range.wanted().contains(at));
            !waiting.is_empty()
        });
    }
}
