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
    pub chunk: IVec3,
    /// The middle of its box within that chunk.
    pub middle: Vec3A,
    pub place: Place,
}

/// All that a view needs of a shape that is one piece at its origin, as a block is.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub slot: u32,
    /// Twice its page's index, and one more if it is translucent.
    pub list: u32,
    /// How far it reaches from its middle, and from its chunk's corner.
    pub radius: f32,
    pub reach: f32,
}

pub struct Resident {
    /// The frame in which it was last brought up to date.
    pub last_used: u64,
    /// Of its one piece, if it has no other and that is at its origin.
    pub only: Option<Place>,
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
        Ok(Self {
            last_used: 0,
            only: None,
            pieces,
            extent: Bounds::EMPTY,
            follower,
            is_new: true,
            is_arriving: true,
            seams,
            locations,
            unplaced,
        })
    }

    /// Itself, unless this frame has yet to bring it up to date.
    #[inline]
    pub fn if_current(&mut self, shape: Shape, frame: u64) -> Option<&Self> {
        if self.last_used != frame {
            let is_edited = matches!(shape, Shape::World(world) if !self.follower.has_caught_up(world));
            if is_edited || !self.is_placed() {
                return None;
            }
            self.last_used = frame;
        }
        Some(self)
    }

    pub fn is_placed(&self) -> bool {
        self.unplaced.is_empty()
    }

    pub fn world_is_dropped(&self) -> bool {
        self.follower.world_is_dropped()
    }

    pub fn free(self, pages: &mut Pages) {
        self.locations.into_values().for_each(|location| pages.remove(location));
    }

    /// Extracts what has changed in its world, and returns how many chunks that was.
    pub fn follow(&mut self, shape: Shape, workers: &mut Workers, pages: &mut Pages) -> u64 {
        let Shape::World(world) = shape else { return 0 };
        let mut news = self.follower.catch_up(world);
        if news.all_edited {
            news.edited = self.seams.keys().copied().chain(world.chunks().map(|(at, _)| at)).collect();
        }
        news.edited.extend(news.unblocked);
        // A streamed world does not say which chunks it unloads.
        news.edited.extend(self.seams.keys().filter(|&&at| world.source().is_some() && world.chunk(at).is_none()));
        let (light, lowest) = (self.follower.baking.has_light(), world.held_extent().min.y);
        let outcomes = extract_edits(&mut Editing { shape: self, workers, pages }, world, news.edited, light, lowest);
        outcomes.into_iter().map(|outcome| self.receive(outcome)).count() as u64
    }

    /// The jobs for all its chunks, the first time that it is asked.
    pub fn first_jobs(&mut self, shape: Shape, registry: &Registry, ticket: u64) -> Result<Vec<Job>> {
        if !std::mem::take(&mut self.is_new) {
            return Ok(Vec::new());
        }
        let mut alone = World::new(registry);
        let world = match shape {
            Shape::World(world) => world,
            Shape::Block(block) => alone.set_block(IVec3::ZERO, block).map(|()| &alone)?,
        };
        let snapshots = world.chunks().filter_map(|(at, _)| self.follower.snapshot(world, at));
        Ok(snapshots.map(|around| Job { ticket, around }).collect())
    }

    pub fn receive(&mut self, Outcome { at, chunk, .. }: Outcome) {
        self.seams.insert(at, chunk.seams);
        self.unplaced.insert(at, chunk);
    }

    pub fn unplaced_load(&self) -> Load {
        self.unplaced.values().fold(Load::default(), |sum, chunk| sum.plus(chunk.load()))
    }

    /// The bytes that must be copied in one frame: all its changes, or the largest chunk of a shape that is new.
    pub fn least_upload(&self) -> u64 {
        let sizes = self.unplaced.values().map(|chunk| chunk.load().upload_bytes());
        if self.is_arriving { sizes.max().unwrap_or(0) } else { sizes.sum() }
    }

    /// Places what the frame has the means for. `coming` is all that waits for a place, of any shape.
    pub fn place(
        &mut self,
        pages: &mut Pages,
        coming: &mut Load,
        allowance: Allowance,
        means: &mut Means,
    ) -> Result<(), NoRoom> {
        let Self { locations, unplaced, is_arriving, .. } = self;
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
        let Self { only, pieces, extent, locations, .. } = self;
        pieces.clear();
        for (&chunk, location) in &*locations {
            let page = pages.list.iter().position(|page| page.id == location.page).expect("a page in use stays");
            pieces.extend(location.slots.iter().map(|&slot| {
                let segment = &pages.list[page].slots[slot as usize];
                let [least, greatest] = unpack_box(segment.header.bounds, Vec3::ZERO, Vec3::ONE).map(Vec3A::from);
                let list = 2 * page as u32 + u32::from(segment.is_translucent());
                let (radius, reach) = (least.distance(greatest) / 2.0, least.abs().max(greatest.abs()).length());
                Piece { chunk, middle: (least + greatest) / 2.0, place: Place { slot, list, radius, reach } }
            }));
        }
        *extent = locations.keys().fold(Bounds::EMPTY, |extent, &at| extent.union(Bounds { min: at, max: at }));
        *only = pieces
            .first()
            .copied()
            .filter(|piece| pieces.len() == 1 && piece.chunk == IVec3::ZERO)
            .map(|piece| piece.place);
    }
}

struct Editing<'a> {
    shape: &'a mut Resident,
    workers: &'a mut Workers,
    pages: &'a mut Pages,
}

impl Editable for Editing<'_> {
    fn seams(&self, at: IVec3) -> Option<Seams> {
        *self.shape.seams.get(&at)?
    }

    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let around = self.shape.follower.snapshot(world, at);
        if around.is_none() {
            self.shape.seams.remove(&at);
            self.shape.unplaced.remove(&at);
            self.shape.locations.remove(&at).into_iter().for_each(|location| self.pages.remove(location));
        }
        around.map(|around| Job { ticket: 0, around })
    }

    fn workers(&mut self) -> &mut Workers {
        self.workers
    }
}
