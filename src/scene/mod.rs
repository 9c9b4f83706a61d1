//! Decides which chunks are resident and where, and what the device must copy. It needs no device itself.
//!
//! A chunk that comes into range is queued, extracted by a worker, and placed in a page, nearest first. An edited
//! chunk skips the queue: it is extracted and placed within the frame, under a new ticket that voids any older job.

mod changes;
mod foci;
mod forecast;
mod page;
mod pages;
mod pressure;
mod reach;
mod spans;
mod sunlight;
mod workers;

pub use foci::{Focus, farthest};
pub use forecast::Forecast;
pub use page::{Page, Ranges};
pub use pages::{Allowance, Pages};

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;
use rayon::ThreadPool;
use rustc_hash::FxHashMap;

use crate::extract::{Sunlight, Surroundings};
use crate::geom::{Bounds, Region};
use crate::light::Seams;
use crate::settings::{Lighting, Settings};
use crate::sizing::Load;
use crate::world::{Bookmark, World};
use foci::Foci;
use page::Placement;
use pages::NoRoom;
use reach::Reach;
use sunlight::Columns;
use workers::{Job, Outcome, Workers};

/// Resident chunks stay until they are this much further than those that load.
const HYSTERESIS: u32 = 1;
/// Bounds the calling thread's work in a frame that does not wait.
const CHUNKS_PER_FRAME: usize = 256;

/// The settings that are baked into a chunk's instances.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Baking {
    /// For smooth lighting, the square root of the least light.
    light: Option<u8>,
}

impl Baking {
    pub fn of(settings: &Settings) -> Self {
        Self {
            light: (settings.lighting == Lighting::Smooth).then(|| (settings.min_light.sqrt() * 255.0).round() as u8),
        }
    }
}

/// What a frame asks of the scene.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub foci: &'a [Focus],
    pub baking: Baking,
    pub allowance: Allowance,
    /// Placing stops after this many bytes. Edits go on for as long as the allowance can stage them.
    pub upload_bytes: u64,
    /// Whether to extract on the spot instead of in the background.
    pub wait: bool,
}

/// A chunk in range that is not air.
#[derive(Default)]
struct Entry {
    /// The extraction that it awaits, if any.
    ticket: Option<u64>,
    placement: Option<Placement>,
    seams: Option<Seams>,
}

#[derive(Default)]
pub struct Scene {
    pub pages: Pages,
    /// The time spent waiting for queued chunks to be extracted.
    pub extraction_time: Duration,
    bookmark: Option<Bookmark>,
    baking: Baking,
    columns: Columns,
    ceiling: i32,
    /// For a chunk that is not loaded, those in range that cannot be extracted without it.
    waiting: FxHashMap<IVec3, Vec<IVec3>>,
    foci: Foci,
    reach: Reach,
    /// Every chunk in here that can be extracted has an entry.
    range: Region,
    entries: FxHashMap<IVec3, Entry>,
    last_ticket: u64,
    /// How many entries have a ticket.
    awaited: usize,
    queue: Vec<(IVec3, u64)>,
    workers: Workers,
    extracted: Vec<Outcome>,
}

impl Scene {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        Self { workers: Workers::new(pool), ..Self::default() }
    }

    /// An empty scene on the same threads.
    pub fn afresh(&self) -> Self {
        Self { workers: self.workers.afresh(), ..Self::default() }
    }

    pub fn update(&mut self, world: &World, request: Request) {
        let before = self.pages.bytes();
        if self.baking != request.baking || self.bookmark.is_some_and(|bookmark| !bookmark.is_in(world.journal())) {
            // The pages go too, since their sections are sized by the registry and the baking.
            self.pages.list.clear();
            *self = Self { pages: std::mem::take(&mut self.pages), baking: request.baking, ..self.afresh() };
        }
        let edited = self.follow(world);
        self.foci.set(request.foci, world.extent());
        self.fit_allowance(request.allowance);
        let retiring = request.allowance.retiring + before - self.pages.bytes();
        self.move_range(world);

        let mut edits = self.extract_edits(world, edited);
        self.sort_nearest_last(&mut edits);
        // Edits may pass a frame's share of uploads by borrowing what the pages leave. Staging blocks double in size.
        let edit_bytes: u64 = edits.iter().map(|outcome| outcome.chunk.load().upload_bytes()).sum();
        let spare = request.allowance.bytes.saturating_sub(self.pages.bytes() + retiring);
        let borrowed = edit_bytes.saturating_sub(request.upload_bytes).min(spare / 2);
        let allowance = Allowance { retiring: retiring + 2 * borrowed, ..request.allowance };
        let (request, mut upload_bytes) = (Request { allowance, ..request }, request.upload_bytes + borrowed);
        self.place(world, &mut edits, allowance, (usize::MAX, &mut upload_bytes));
        self.extracted.append(&mut edits);

        loop {
            self.run_queue(world, request.wait);
            let mut extracted = std::mem::take(&mut self.extracted);
            self.sort_nearest_last(&mut extracted);
            let most = if request.wait { usize::MAX } else { CHUNKS_PER_FRAME };
            self.place(world, &mut extracted, request.allowance, (most, &mut upload_bytes));
            self.extracted = extracted;
            if !self.is_complete() || !self.find_more_work(world, request.allowance) {
                break;
            }
        }
        self.pages.list.retain(|page| page.used.chunks > 0);
    }

    pub fn has_world(&self) -> bool {
        self.bookmark.is_some()
    }

    /// Whether every chunk that the world has in range, and that fits, is resident as it is now.
    pub fn is_complete(&self) -> bool {
        self.awaited == 0
    }

    /// The shells that are drawn, counting the camera's chunk as one, if the budget allows fewer than wanted.
    pub fn cut(&self) -> Option<u32> {
        let wanted = self.foci.shells();
        Some(self.reach.drawn(wanted)).filter(|&drawn| drawn < wanted)
    }

    /// Forgets the chunks that have left the range, and queues those that have entered it.
    fn move_range(&mut self, world: &World) {
        let loaded = self.reach.loaded(self.foci.shells());
        if self.foci.span(loaded, &self.range) {
            return;
        }
        let previous = std::mem::replace(&mut self.range, self.foci.region(loaded, 0));
        let kept = self.foci.region(loaded, HYSTERESIS);
        self.forget_where(|at| !kept.contains(at));
        self.columns.keep_within(&self.foci.region(loaded, HYSTERESIS + 1));
        self.waiting.retain(|_, waiting| {
            waiting.retain(|&at| self.range.contains(at));
            !waiting.is_empty()
        });
        let entering: Vec<_> =
            self.range.pieces_without(&previous).map(|piece| piece.intersection(world.extent())).collect();
        if entering.iter().map(|piece| piece.volume()).fold(0, u64::saturating_add) < world.chunks().len() as u64 {
            entering.into_iter().flat_map(Bounds::cells).for_each(|at| self.discover(world, at));
        } else {
            world.chunks().for_each(|(at, _)| self.discover(world, at));
        }
    }

    fn is_drawable(&mut self, world: &World, at: IVec3) -> bool {
        self.range.contains(at) && world.shared_chunk(at).is_some() && self.can_extract(world, at)
    }

    fn discover(&mut self, world: &World, at: IVec3) {
        if !self.entries.contains_key(&at) && self.is_drawable(world, at) {
            self.enqueue(at);
        }
    }

    fn enqueue(&mut self, at: IVec3) {
        let ticket = self.issue_ticket(at);
        self.queue.push((at, ticket));
    }

    fn issue_ticket(&mut self, at: IVec3) -> u64 {
        self.last_ticket += 1;
        self.awaited += usize::from(self.entries.entry(at).or_default().ticket.replace(self.last_ticket).is_none());
        self.last_ticket
    }

    fn awaits(&self, at: IVec3, ticket: u64) -> bool {
        self.entries.get(&at).is_some_and(|entry| entry.ticket == Some(ticket))
    }

    /// The job that brings a chunk up to date. A chunk that is not to be drawn is forgotten instead.
    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let around = self.is_drawable(world, at).then(|| {
            let sunlight = self.baking.light.map(|least| Sunlight { heights: self.columns.around(world, at), least });
            Surroundings::of(world, at, sunlight)
        });
        let around = around.flatten();
        if around.is_none() {
            self.forget(at);
        }
        around.map(|around| Job { ticket: self.issue_ticket(at), around })
    }

    fn forget(&mut self, at: IVec3) {
        let Some(entry) = self.entries.remove(&at) else { return };
        self.awaited -= usize::from(entry.ticket.is_some());
        if let Some(placement) = entry.placement {
            self.pages.remove(placement);
        }
    }

    fn forget_where(&mut self, goes: impl Fn(IVec3) -> bool) {
        let going: Vec<_> = self.entries.keys().copied().filter(|&at| goes(at)).collect();
        going.into_iter().for_each(|at| self.forget(at));
    }

    fn run_queue(&mut self, world: &World, wait: bool) {
        let began = Instant::now();
        self.extracted.extend(self.workers.finished());
        if wait && self.workers.busy > 0 {
            // Doing the background's jobs again beats blocking on a pool that this thread may be part of.
            self.workers = self.workers.afresh();
            self.queue = self.entries.iter().filter_map(|(&at, entry)| Some((at, entry.ticket?))).collect();
        }
        let count = if wait {
            usize::MAX
        } else {
            (4 * CHUNKS_PER_FRAME).saturating_sub(self.workers.busy + self.extracted.len())
        };
        let start = self.queue.len().saturating_sub(if wait { count } else { count.min(CHUNKS_PER_FRAME) });
        if (1..self.queue.len()).contains(&start) {
            self.queue.select_nth_unstable_by_key(start, |&(at, _)| nearness(at, &self.foci));
        }
        let next = self.queue.split_off(start).into_iter();
        let jobs: Vec<_> =
            next.filter_map(|(at, ticket)| self.awaits(at, ticket).then(|| self.renew(world, at))?).collect();
        if wait {
            self.extracted.extend(self.workers.run_now(world.registry(), jobs));
            self.extraction_time += began.elapsed();
        } else {
            self.workers.start(world.registry(), jobs.into_iter());
        }
    }

    fn sort_nearest_last(&self, outcomes: &mut [Outcome]) {
        outcomes.sort_by_cached_key(|outcome| nearness(outcome.at, &self.foci));
    }

    /// Places outcomes from the end of a list, up to a number of chunks and of bytes.
    fn place(&mut self, world: &World, outcomes: &mut Vec<Outcome>, allowance: Allowance, most: (usize, &mut u64)) {
        let (mut chunks_left, bytes_left) = most;
        let batches = world.registry().geometry().batches.len();
        while let Some(next) = outcomes.last().filter(|_| chunks_left > 0 && *bytes_left > 0) {
            if !self.awaits(next.at, next.ticket) {
                outcomes.pop();
                continue;
            }
            let (load, seams) = (next.chunk.load(), next.chunk.seams);
            let coming =
                || outcomes.iter().rev().skip(1).map(|outcome| outcome.chunk.load()).fold(Load::default(), Load::plus);
            let mut page = None;
            if load.chunks > 0 {
                match self.pages.make_room(load, coming, batches, allowance) {
                    Ok(index) => page = Some(index),
                    Err(NoRoom::Yet) => return,
                    Err(NoRoom::AtAll) => {
                        if !self.give_way(next.at) {
                            return;
                        }
                        continue;
                    }
                }
                chunks_left -= 1;
                *bytes_left = bytes_left.saturating_sub(load.upload_bytes());
            }
            let Some(Outcome { at, chunk, .. }) = outcomes.pop() else { return };
            let placement = page.map(|index| self.pages.list[index].insert(chunk));
            self.awaited -= 1;
            if let Some(old) =
                self.entries.insert(at, Entry { ticket: None, placement, seams }).and_then(|entry| entry.placement)
            {
                self.pages.remove(old);
            }
        }
    }
}

/// Ascends towards the nearest centre, a whole shell at a time, and is the same from run to run.
fn nearness(at: IVec3, foci: &Foci) -> impl Ord + use<> {
    Reverse((foci.distance(at), at.x, at.z, at.y))
}
