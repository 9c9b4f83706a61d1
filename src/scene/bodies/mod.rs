//! The shapes of a frame's bodies. Each is extracted as the world's chunks are, into pages that all shapes share, and
//! stays there while bodies use it. A view then lists each body's segments with its pose.

mod listing;
mod resident;

pub use listing::{BodyList, Lister};

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::ThreadPool;
use rustc_hash::FxHashMap;

use super::follower::Baking;
use super::pages::{Allowance, Pages};
use super::workers::Workers;
use crate::body::{Body, Shape};
use crate::error::{Error, Result, ensure};
use crate::registry::Registry;
use crate::sizing::{Load, PageFormat, PageSize};
use resident::{Place, Resident};

/// A shape that no body has had for so many frames is freed.
const IDLE_FRAMES: u64 = 1024;

/// The shapes that [`Shapes::recent`] has room for.
const RECENT: usize = 4096;

/// A shape of one piece that a frame has found to be up to date.
#[derive(Clone, Copy, Default)]
struct Recent {
    key: usize,
    frame: u64,
    place: Place,
}

/// What a frame has to spare for shapes.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub registry: &'a Registry,
    pub baking: Baking,
    pub format: PageFormat,
    /// With the bytes that are free now, and those that their pages hold.
    pub allowance: Allowance,
    /// The bytes that their pages could have if the world's gave way.
    pub most: u64,
    pub upload_bytes: u64,
    pub frames_in_flight: u64,
}

#[derive(Default)]
pub struct Shapes {
    pub pages: Pages,
    /// The bytes that the world's pages must leave free, for shapes that wait for a place.
    pub reserve: u64,
    /// The chunks that the latest frame extracted.
    pub extracted: u64,
    by_key: FxHashMap<usize, Resident>,
    /// By a hash of the key. It spares most of a crowd the search of the map.
    recent: Vec<Recent>,
    workers: Workers,
    frame: u64,
    /// Whether a shape of the latest frame has chunks that are not yet placed.
    is_loading: bool,
    /// Whether one of those found no room.
    is_short: bool,
    /// The bodies whose shapes are not up to date.
    deferred: Vec<usize>,
}

/// A block's number, or else an address, which is greater than any of those.
#[inline]
fn key(shape: Shape) -> usize {
    match shape {
        Shape::Block(block) => block.index(),
        Shape::World(world) => world.journal().address(),
    }
}

impl Shapes {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        Self { workers: Workers::new(pool), ..Self::default() }
    }

    pub fn is_complete(&self) -> bool {
        !self.is_loading && self.workers.failure.is_none()
    }

    pub fn take_failure(&mut self) -> Option<Error> {
        self.workers.failure.take()
    }

    /// Frees the shapes that are no longer used: after one frame if memory is short.
    pub fn begin_frame(&mut self) {
        let patience = if std::mem::take(&mut self.is_short) { 0 } else { IDLE_FRAMES };
        let is_unused = |shape: &Resident| {
            shape.last_used < self.frame && (shape.last_used + patience < self.frame || shape.world_is_dropped())
        };
        self.by_key.extract_if(|_, shape| is_unused(shape)).for_each(|(_, shape)| shape.free(&mut self.pages));
        self.pages.list.iter_mut().for_each(|page| page.changed.clear());
        let before = self.pages.list.len();
        self.pages.list.retain(|page| page.used.instances > 0);
        if self.pages.list.len() != before {
            self.by_key.values_mut().for_each(|shape| shape.index(&self.pages));
        }
        (self.frame, self.extracted, self.reserve, self.is_loading) = (self.frame + 1, 0, 0, false);
    }

    /// Lists the bodies that a view may show. Their shapes are first brought up to date.
    pub fn list(&mut self, bodies: &[Body], lister: &mut Lister, means: &mut Means) -> Result<()> {
        let most = crate::layout::BODY_TINT.limit() as usize - 1;
        ensure!(bodies.len() <= most, Limit, "a view has {} bodies, and may have {most}", bodies.len());
        lister.fit(&self.pages.list);
        self.deferred.clear();
        self.recent.resize(RECENT, Recent::default());
        for (number, body) in bodies.iter().enumerate() {
            let key = key(body.shape);
            let recent = &mut self.recent[(key ^ key >> 12) % RECENT];
            if (recent.key, recent.frame) == (key, self.frame) && lister.add_if_small(number, body, recent.place) {
                continue;
            }
            match self.by_key.get_mut(&key).and_then(|shape| shape.if_current(body.shape, self.frame)) {
                Some(shape) => {
                    *recent = shape.only.map_or(*recent, |place| Recent { key, frame: self.frame, place });
                    lister.add(number, body, shape);
                }
                None => self.deferred.push(number),
            }
        }
        if !self.deferred.is_empty() {
            self.refresh(bodies, means)?;
            lister.fit(&self.pages.list);
            for &number in &self.deferred {
                lister.add(number, &bodies[number], &self.by_key[&key(bodies[number].shape)]);
            }
        }
        Ok(())
    }

    /// Lists bodies that [`Self::list`] has had in this frame, but for those in front, which cast no shadow.
    pub fn list_casters(&self, bodies: &[Body], lister: &mut Lister) {
        lister.fit(&self.pages.list);
        for body in bodies.iter().filter(|body| !body.in_front) {
            self.by_key.get(&key(body.shape)).into_iter().for_each(|shape| lister.add(0, body, shape));
        }
    }

    /// Extracts what is new or has changed of the deferred bodies' shapes, and places it.
    fn refresh(&mut self, bodies: &[Body], means: &mut Means) -> Result<()> {
        let (mut keys, mut jobs) = (Vec::new(), Vec::new());
        for shape in self.deferred.iter().map(|&number| bodies[number].shape) {
            let resident = match self.by_key.entry(key(shape)) {
                Entry::Occupied(known) if known.get().last_used == self.frame => continue,
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(Resident::new(shape, means)?),
            };
            resident.last_used = self.frame;
            self.extracted += resident.follow(shape, &mut self.workers, &mut self.pages);
            jobs.extend(resident.first_jobs(shape, means.registry, keys.len() as u64)?);
            keys.push(key(shape));
        }
        self.extracted += jobs.len() as u64;
        for outcome in self.workers.run_now(means.registry, jobs) {
            self.by_key.get_mut(&keys[outcome.ticket as usize]).expect("it was just refreshed").receive(outcome);
        }
        self.place(&keys, means)
    }

    /// Places what some shapes have extracted, as far as there is room, and asks for the room that is lacking.
    fn place(&mut self, keys: &[usize], means: &mut Means) -> Result<()> {
        let shapes = || keys.iter().map(|key| &self.by_key[key]);
        let mut coming = shapes().fold(Load::default(), |sum, shape| sum.plus(shape.unplaced_load()));
        // Each frame in flight may stage this much more than its share, in blocks that double in size.
        let at_once = shapes().map(Resident::least_upload).max().unwrap_or(0);
        let staging = 2 * means.frames_in_flight * at_once.saturating_sub(means.upload_bytes);
        let allowance = Allowance { bytes: means.allowance.bytes.saturating_sub(staging), ..means.allowance };
        let mut is_short = staging > 0 && allowance.bytes < self.pages.bytes();
        for key in keys {
            let shape = self.by_key.get_mut(key).expect("it was just refreshed");
            is_short = is_short || shape.place(&mut self.pages, &mut coming, allowance, means).is_err();
            self.is_loading |= !shape.is_placed();
        }
        self.reserve = self.reserve.max(staging);
        if is_short {
            let wanted = PageSize { capacity: coming, format: means.format }.bytes();
            (self.is_short, self.reserve) = (true, staging + wanted + (wanted + self.pages.bytes()) / 8);
            let needed = self.reserve + self.pages.bytes();
            let (most, can_free) = (means.most, self.by_key.values().any(|shape| shape.last_used < self.frame));
            ensure!(
                needed <= most || can_free,
                Limit,
                "the bodies' shapes need {needed} bytes, and the memory budget leaves them {most}"
            );
        }
        Ok(())
    }
}
