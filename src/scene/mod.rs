//! Decides which chunks are resident and where, and what the device must copy. It needs no device itself.
//!
//! A chunk that comes into range is queued, extracted by a worker, and placed in a page, nearest first. An edited
//! chunk skips the queue: it is extracted and placed within the frame.

mod census;
mod columns;
mod fit;
mod follower;
mod forecast;
mod frustum;
mod grid;
mod overdraw;
mod page;
mod pages;
mod placing;
mod plan;
mod queue;
mod range;
mod relight;
mod spans;
mod workers;

pub use follower::Baking;
pub use forecast::Forecast;
pub use frustum::Frustum;
pub use overdraw::Overdraw;
pub use pages::{Allowance, Pages};
pub use plan::{Fill, MultiDraw, Plan, Share, Style};
pub use range::Focus;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;
use rayon::ThreadPool;

use crate::error::Result;
use crate::geom::Bounds;
use crate::sizing::PageFormat;
use crate::world::World;
use follower::Follower;
use grid::Grid;
use placing::Placer;
use queue::{CHUNKS_PER_FRAME, Queue};
use range::ChunkRange;
use relight::Relighting;
use workers::{Job, Outcome};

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

/// Every wanted chunk that can be extracted is in the queue, in the grid, or in both.
#[derive(Default)]
pub struct Scene {
    pub grid: Grid,
    /// The time spent waiting for queued chunks to be extracted.
    pub extraction_time: Duration,
    /// Counts the frames in which blocks changed, or all of them went.
    pub edits: u64,
    follower: Follower,
    range: ChunkRange,
    queue: Queue,
}

impl Scene {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        Self { queue: Queue::new(pool), ..Self::default() }
    }

    /// Forgets the world, and keeps the threads.
    pub fn clear(&mut self) {
        self.grid.clear();
        self.queue.clear();
        self.edits += 1;
        (self.follower, self.range, self.extraction_time) = Default::default();
    }

    pub fn update(&mut self, world: &World, request: Request) {
        let before = self.grid.pages.bytes();
        if self.follower.baking != request.baking || !self.follower.follows(world) {
            self.clear();
            self.follower = Follower::new(request.baking);
        }
        let mut news = self.follower.catch_up(world);
        if news.all_edited {
            news.edited =
                self.grid.chunks().chain(self.queue.chunks()).chain(world.chunks().map(|(at, _)| at)).collect();
        }
        self.range.aim(request.foci, world);
        self.placer(world, request.allowance).shed_pages();
        let retiring = request.allowance.retiring + before - self.grid.pages.bytes();
        self.follow_range(world);
        news.unblocked.into_iter().for_each(|at| self.discover(world, at));

        self.edits += u64::from(!news.edited.is_empty());
        let mut edits = self.extract_edits(world, news.edited);
        // Edits may pass a frame's share of uploads by borrowing what the pages leave. Staging blocks double in size.
        let edit_bytes: u64 = edits.iter().map(|outcome| outcome.chunk.load().upload_bytes()).sum();
        let spare = request.allowance.bytes.saturating_sub(self.grid.pages.bytes() + retiring);
        let borrowed = edit_bytes.saturating_sub(request.upload_bytes).min(spare / 2);
        let allowance = Allowance { retiring: retiring + 2 * borrowed, ..request.allowance };
        let mut upload_bytes = request.upload_bytes + borrowed;
        self.placer(world, allowance).place(&mut edits, usize::MAX, &mut upload_bytes);
        self.queue.extracted.append(&mut edits);

        loop {
            self.run_queue(world, request.wait);
            let mut extracted = std::mem::take(&mut self.queue.extracted);
            let most = if request.wait { usize::MAX } else { CHUNKS_PER_FRAME };
            self.placer(world, allowance).place(&mut extracted, most, &mut upload_bytes);
            self.queue.extracted = extracted;
            if !self.queue.is_empty() || !self.find_more_work(world, allowance) {
                break;
            }
        }
        self.grid.pages.list.retain(|page| page.used.instances > 0);
    }

    pub fn world_is_dropped(&self) -> bool {
        self.follower.world_is_dropped()
    }

    /// Whether every chunk that the world has in range, and that fits, is resident as it is now, and no failure
    /// waits to be reported.
    pub fn is_complete(&self) -> bool {
        self.queue.is_empty() && self.queue.workers.failure.is_none()
    }

    /// Reports a chunk whose extraction panicked, once.
    pub fn take_failure(&mut self) -> Result<()> {
        self.queue.workers.failure.take().map_or(Ok(()), Err)
    }

    /// The shells that are drawn, counting the camera's chunk as one, if the budget allows fewer than wanted.
    pub fn cut(&self) -> Option<u32> {
        self.range.cut()
    }

    pub fn format(&self, world: &World) -> PageFormat {
        let lit = self.follower.baking.has_light() || !world.registry().looks().biomes.is_empty();
        PageFormat { batches: world.registry().geometry().batches.len() as u64, lit }
    }

    fn placer(&mut self, world: &World, allowance: Allowance) -> Placer<'_> {
        let format = self.format(world);
        Placer { grid: &mut self.grid, queue: &mut self.queue, range: &mut self.range, allowance, format }
    }

    /// Forgets the chunks that have left the range, and queues those that have entered it.
    fn follow_range(&mut self, world: &World) {
        let Some(previous) = self.range.settle() else { return };
        self.grid.retain(self.range.keeps());
        self.queue.retain(self.range.keeps());
        self.follower.keep_within(&self.range);
        let entering = self.range.wanted().pieces_without(&previous).map(|piece| piece.intersection(world.extent()));
        let entering: Vec<_> = entering.collect();
        if entering.iter().map(|piece| piece.volume()).fold(0, u64::saturating_add) < world.chunks().len() as u64 {
            entering.into_iter().flat_map(Bounds::cells).for_each(|at| self.discover(world, at));
        } else {
            world.chunks().for_each(|(at, _)| self.discover(world, at));
        }
    }

    fn discover(&mut self, world: &World, at: IVec3) {
        let is_new = self.range.wanted().contains(at) && !self.grid.contains(at) && !self.queue.contains(at);
        if is_new && self.follower.can_extract(world, at) {
            self.queue.push(at);
        }
    }

    /// The job that brings a chunk up to date. A chunk that is not to be drawn is forgotten instead.
    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let around = self.range.wanted().contains(at).then(|| self.follower.snapshot(world, at)).flatten();
        if around.is_none() {
            self.queue.remove(at);
            self.grid.remove(at);
        }
        around.map(|around| self.queue.job(around))
    }

    fn run_queue(&mut self, world: &World, wait: bool) {
        let began = Instant::now();
        let jobs = self.queue.take_next(&self.range, wait).into_iter().filter_map(|at| self.renew(world, at)).collect();
        self.queue.run(world.registry(), jobs, wait);
        if wait {
            self.extraction_time += began.elapsed();
        }
    }

    /// Extracts the edited chunks, and those that the edits relight.
    fn extract_edits(&mut self, world: &World, edited: Vec<IVec3>) -> Vec<Outcome> {
        let (mut relighting, mut wave) = Relighting::new(world, edited, self.range.wanted().hull().min.y);
        let mut outcomes = Vec::new();
        while !wave.is_empty() {
            let before: Vec<_> =
                wave.iter().map(|&at| self.grid.seams(at).filter(|_| !self.queue.contains(at))).collect();
            let jobs = wave.iter().filter_map(|&at| self.renew(world, at)).collect();
            let start = outcomes.len();
            outcomes.extend(self.queue.workers.run_now(world.registry(), jobs));
            if !self.follower.baking.has_light() {
                break;
            }
            let mut extracted = outcomes[start..].iter().peekable();
            let seams = wave.into_iter().zip(before).map(|(at, before)| {
                let after = extracted.next_if(|outcome| outcome.at == at).and_then(|outcome| outcome.chunk.seams);
                (at, before.zip(after))
            });
            wave = relighting.next_wave(world, seams);
        }
        outcomes
    }

    /// With everything in range resident: tries another shell, or starts to empty a page that is mostly unused.
    fn find_more_work(&mut self, world: &World, allowance: Allowance) -> bool {
        if self.range.try_further(allowance, self.grid.pages.used().instances) {
            self.follow_range(world);
            return true;
        }
        self.placer(world, allowance).drain_a_page()
    }
}
