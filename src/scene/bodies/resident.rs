//! One shape's chunks in the pages, and how they follow the edits of its world.

use glam::{IVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::Means;
use crate::body::Shape;
use crate::error::{Result, ensure};
use crate::extract::{Extracted, unpack_box};
use crate::geom::Bounds;
use crate::light::Seams;
use crate::registry::Registry;
use crate::scene::follower::Follower;
use crate::scene::page::Location;
use crate::scene::pages::{Allowance, NoRoom, Pages};
use crate::scene::relight::{Editable, extract_edits};
use crate::scene::workers::{Job, Outcome, Workers};
use crate::sizing::Load;
use crate::world::World;

/// A segment of a shape, with what a view needs to list it.
#[derive(Clone, Copy)]
pub struct Piece {
    /// The middle of its box within its chunk, and half the box's size.
    pub middle: Vec3A,
    pub half: Vec3A,
    pub chunk: IVec3,
    pub slot: u32,
    /// Twice its page's index, and one more if it is translucent.
    pub list: u32,
}

pub struct Resident {
    /// The frame in which it was last brought up to date.
    pub last_used: u64,
    /// Its one piece, if it has no other and that is at its origin, as a block's is.
    pub only: Option<Piece>,
    /// Apart, so that the many shapes of a crowd stay in the processor's cache.
    pub details: Box<Details>,
}

pub struct Details {
    pub pieces: Vec<Piece>,
    /// Of the pieces' chunks.
    pub extent: Bounds,
    follower: Follower,
    is_new: bool,
    /// Until all its chunks have had a place.
    is_arriving: bool,
    /// The chunks that have been extracted.
    seams: FxHashMap<IVec3, Option<Seams>>,
    locations: FxHashMap<IVec3, Location>,
    /// Newer than what the pages have.
    unplaced: FxHashMap<IVec3, Extracted>,
}

impl Resident {
    pub fn new(shape: Shape, means: &Means) -> Result<Self> {
        match shape {
            Shape::Block(block) => {
                ensure!(means.registry.name(block).is_some(), Invalid, "a body is {block:?}, which the registry lacks");
            }
            Shape::World(world) => {
                ensure!(
                    world.registry() == means.registry,
                    Invalid,
                    "a body's world has another registry than the frame's: make both from one"
                );
            }
        }
        let (pieces, seams, locations, unplaced) = Default::default();
        let follower = Follower::new(means.baking);
        let details = Details {
            pieces,
            extent: Bounds::EMPTY,
            follower,
            is_new: true,
            is_arriving: true,
            seams,
            locations,
            unplaced,
        };
        Ok(Self { last_used: 0, only: None, details: Box::new(details) })
    }

    /// Itself, unless this frame has yet to bring it up to date.
    #[inline]
    pub fn if_current(&mut self, shape: Shape, frame: u64) -> Option<&Self> {
        if self.last_used != frame {
            let is_edited = matches!(shape, Shape::World(world) if !self.details.follower.has_caught_up(world));
            if is_edited || !self.is_placed() {
                return None;
            }
            self.last_used = frame;
        }
        Some(self)
    }

    pub fn is_placed(&self) -> bool {
        self.details.unplaced.is_empty()
    }

    pub fn world_is_dropped(&self) -> bool {
        self.details.follower.world_is_dropped()
    }

    pub fn free(self, pages: &mut Pages) {
        self.details.locations.into_values().for_each(|location| pages.remove(location));
    }

    /// Extracts what has changed in its world, and returns how many chunks that was.
    pub fn follow(&mut self, shape: Shape, workers: &mut Workers, pages: &mut Pages) -> u64 {
        let (Shape::World(world), details) = (shape, &mut *self.details) else { return 0 };
        let mut news = details.follower.catch_up(world);
        if news.all_edited {
            news.edited = details.seams.keys().copied().chain(world.chunks().map(|(at, _)| at)).collect();
        }
        news.edited.extend(news.unblocked);
        // A streamed world does not say which chunks it unloads.
        news.edited.extend(details.seams.keys().filter(|&&at| world.source().is_some() && world.chunk(at).is_none()));
        let (light, lowest) = (details.follower.baking.has_light(), world.held_extent().min.y);
        let outcomes = extract_edits(&mut Editing { details, workers, pages }, world, news.edited, light, lowest);
        outcomes.into_iter().map(|outcome| self.receive(outcome)).count() as u64
    }

    /// The jobs for all its chunks, the first time that it is asked.
    pub fn first_jobs(&mut self, shape: Shape, registry: &Registry, ticket: u64) -> Result<Vec<Job>> {
        if !std::mem::take(&mut self.details.is_new) {
            return Ok(Vec::new());
        }
        let mut alone = World::new(registry);
        let world = match shape {
            Shape::World(world) => world,
            Shape::Block(block) => alone.set_block(IVec3::ZERO, block).map(|()| &alone)?,
        };
        let snapshots = world.chunks().filter_map(|(at, _)| self.details.follower.snapshot(world, at));
        Ok(snapshots.map(|around| Job { ticket, around }).collect())
    }

    pub fn receive(&mut self, Outcome { at, chunk, .. }: Outcome) {
        self.details.seams.insert(at, chunk.seams);
        self.details.unplaced.insert(at, chunk);
    }

    pub fn unplaced_load(&self) -> Load {
        self.details.unplaced.values().fold(Load::default(), |sum, chunk| sum.plus(chunk.load()))
    }

    /// The bytes that must be copied in one frame: all its changes, or the largest chunk of a shape that is new.
    pub fn least_upload(&self) -> u64 {
        let sizes = self.details.unplaced.values().map(|chunk| chunk.load().upload_bytes());
        if self.details.is_arriving { sizes.max().unwrap_or(0) } else { sizes.sum() }
    }

    /// Places what the frame has the means for. `coming` is all that waits for a place, of any shape.
    pub fn place(
        &mut self,
        pages: &mut Pages,
        coming: &mut Load,
        allowance: Allowance,
        means: &mut Means,
    ) -> Result<(), NoRoom> {
        let Details { locations, unplaced, is_arriving, .. } = &mut *self.details;
        // A shape's changes show together, so only a new one is spread over frames.
        let mut result = Ok(());
        unplaced.retain(|&at, chunk| {
            let load = chunk.load();
            if result.is_err() || means.upload_bytes == 0 && *is_arriving {
                return true;
            }
            let page =
                (load.instances > 0).then(|| pages.make_room(load, || coming.minus(load), means.format, allowance));
            let old = match page {
                Some(Ok(page)) => locations.insert(at, pages.list[page].insert(std::mem::take(chunk))),
                Some(Err(why)) => {
                    result = Err(why);
                    return true;
                }
                None => locations.remove(&at),
            };
            old.into_iter().for_each(|location| pages.remove(location));
            (*coming, means.upload_bytes) =
                (coming.minus(load), means.upload_bytes.saturating_sub(load.upload_bytes()));
            false
        });
        *is_arriving &= !unplaced.is_empty();
        self.index(pages);
        result
    }

    /// Makes its pieces anew, from where its chunks are now.
    pub fn index(&mut self, pages: &Pages) {
        let Details { pieces, extent, locations, .. } = &mut *self.details;
        pieces.clear();
        for (&chunk, location) in &*locations {
            let page = pages.list.iter().position(|page| page.id == location.page).expect("a page in use stays");
            pieces.extend(location.slots.iter().map(|&slot| {
                let segment = &pages.list[page].slots[slot as usize];
                let [least, greatest] = unpack_box(segment.header.bounds, Vec3::ZERO, Vec3::ONE).map(Vec3A::from);
                let list = 2 * page as u32 + u32::from(segment.is_translucent());
                Piece { middle: (least + greatest) / 2.0, half: (greatest - least) / 2.0, chunk, slot, list }
            }));
        }
        *extent = locations.keys().fold(Bounds::EMPTY, |extent, &at| extent.union(Bounds { min: at, max: at }));
        self.only = pieces.first().copied().filter(|piece| pieces.len() == 1 && piece.chunk == IVec3::ZERO);
    }
}

struct Editing<'a> {
    details: &'a mut Details,
    workers: &'a mut Workers,
    pages: &'a mut Pages,
}

impl Editable for Editing<'_> {
    fn seams(&self, at: IVec3) -> Option<Seams> {
        *self.details.seams.get(&at)?
    }

    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let around = self.details.follower.snapshot(world, at);
        if around.is_none() {
            self.details.seams.remove(&at);
            self.details.unplaced.remove(&at);
            self.details.locations.remove(&at).into_iter().for_each(|location| self.pages.remove(location));
        }
        around.map(|around| Job { ticket: 0, around })
    }

    fn workers(&mut self) -> &mut Workers {
        self.workers
    }
}
