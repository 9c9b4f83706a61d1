//! Decides which chunks are resident and where, and what the device must copy. It needs no device itself.
//!
//! A chunk that comes into range is queued, extracted by a worker, and placed in a page, nearest first. An edited
//! chunk skips the queue: it is extracted and placed within the frame.
//!
//! With levels of detail, `levels` chooses and loads whole columns instead, into the same pages.

mod bodies;
mod census;
mod columns;
mod fit;
mod follower;
mod forecast;
mod frustum;
mod grid;
mod levels;
mod light_field;
mod overdraw;
mod page;
mod pages;
mod placing;
mod plan;
mod queue;
mod range;
mod relight;
mod shadows;
mod spans;
mod wanted;
mod workers;

pub use bodies::BodyList;
pub use forecast::Forecast;
pub use frustum::Frustum;
pub use light_field::{FieldSize, LightField};
pub use overdraw::Overdraw;
pub use page::Page;
pub use pages::{Allowance, Pages};
pub use plan::{Fill, MultiDraw, Plan, Share, Sources, Style};
pub use shadows::{MapsSize, Redraw, Shadows};

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;
use rayon::ThreadPool;

use crate::error::Result;
use crate::frame::{Frame, Views};
use crate::geom::Bounds;
use crate::light::Seams;
use crate::registry::Registry;
use crate::sizing::PageFormat;
use crate::world::World;
use bodies::{Lister, Means, Shapes};
use follower::{Baking, Follower, News};
use grid::Grid;
use levels::Levels;
use placing::Placer;
use queue::{CHUNKS_PER_FRAME, Queue};
use range::{ChunkRange, Focus};
use relight::{Editable, extract_edits};
use shadows::Changes;
use workers::{Job, Workers};

/// What a frame asks of the scene.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub views: Views<'a>,
    pub allowance: Allowance,
    /// Placing stops after this many bytes. Edits go on for as long as the allowance can stage them.
    pub upload_bytes: u64,
    /// Whether to extract on the spot instead of in the background.
    pub wait: bool,
    /// With levels of detail: whether to load what the views would show if they turned.
    pub all_round: bool,
}

/// Every wanted chunk that can be extracted is in the queue, in the grid, or in both.
#[derive(Default)]
pub struct Scene {
    pub grid: Grid,
    pub shapes: Shapes,
    pub light_field: LightField,
    /// The time spent waiting for queued chunks to be extracted.
    pub extraction_time: Duration,
    /// Counts the frames in which blocks changed, or all of them went.
    pub edits: u64,
    pub changes: Changes,
    registry: Option<Registry>,
    follower: Follower,
    range: ChunkRange,
    queue: Queue,
    /// In use instead of the range, the queue and the grid's own chunks.
    levels: Option<Levels>,
}

impl Scene {
    pub fn new(pool: Option<Arc<ThreadPool>>) -> Self {
        Self { shapes: Shapes::new(pool.clone()), queue: Queue::new(pool), ..Self::default() }
    }

    /// Forgets the world, and keeps the threads.
    pub fn clear(&mut self) {
        self.grid.clear();
        self.queue.clear();
        self.edits += 1;
        (self.shapes, self.light_field) = (Shapes::new(self.queue.workers.pool.clone()), LightField::default());
        (self.registry, self.follower, self.range, self.levels, self.extraction_time) = Default::default();
    }

    pub fn update(&mut self, world: &World, request: Request) {
        let (before, baking, uses_levels) =
            (self.grid.pages.bytes(), Baking::of(request.views), request.views.use_levels());
        let starts_afresh =
            self.follower.baking != baking || self.levels.is_some() != uses_levels || !self.follower.follows(world);
        if starts_afresh {
            self.clear();
            self.follower = Follower::new(baking);
            self.levels = uses_levels.then(|| Levels::new(world, self.queue.workers.pool.clone()));
        }
        self.registry = Some(world.registry().latest());
        let (news, format) = (self.follower.catch_up(world), self.format(world));
        (self.changes.has_edits, self.changes.is_total) = (news.all_edited || !news.edited.is_empty(), starts_afresh);
        self.edits += u64::from(self.changes.has_edits);
        if let Some(levels) = &mut self.levels {
            let room = levels::Room::new(&mut self.grid.pages, format, request, before);
            self.extraction_time += levels.update(world, request, room, news, &mut self.follower);
        } else {
            self.update_chunks(world, request, news, before);
        }
        self.gather_changes(world);
        self.grid.pages.list.retain(|page| page.used.instances > 0);
        self.registry.iter_mut().for_each(Registry::catch_up);
    }

    /// The snapshot that the rest of the frame must use. It has all that is resident, which the world's own may not:
    /// with levels of detail, sources add blocks while the world is only read.
    pub fn registry<'a>(&'a self, world: &'a World) -> &'a Registry {
        self.registry.as_ref().unwrap_or(world.registry())
    }

    /// After [`Self::update`]: lists each view's bodies. Their shapes take what the world's pages have left of the
    /// allowance, and the rest in later frames, once those have left [`Shapes::reserve`].
    pub fn list_bodies<'a>(
        &mut self,
        world: &World,
        Request { views, allowance, upload_bytes, .. }: Request,
        frames_in_flight: u64,
        lists: impl Iterator<Item = &'a mut BodyList>,
    ) -> Result<()> {
        let most = allowance.bytes + self.shapes.pages.bytes();
        let bytes = most.saturating_sub(self.grid.pages.bytes() + allowance.retiring);
        let allowance = Allowance { bytes, retiring: 0, ..allowance };
        let (baking, format) = (self.follower.baking, self.format(world));
        let registry = &self.registry(world).clone();
        let mut means = Means { registry, baking, format, allowance, most, upload_bytes, frames_in_flight };
        self.shapes.begin_frame();
        for (view, (frame, list)) in views.list.iter().zip(lists).enumerate() {
            list.clear();
            if let Some(bodies) = frame.bodies {
                let frustum = self.frustum(views, view);
                let mut lister = Lister::new(list, &mut self.light_field.wanted, frame, &frustum);
                self.shapes.list(bodies, &mut lister, &mut means)?;
            }
        }
        Ok(())
    }

    /// After that: what a rectangle of one of a view's shadow maps shows. It lists the bodies if the map is theirs.
    pub fn casters(&self, view: usize, frame: &Frame, seen: &Frustum, redraw: &Redraw, list: &mut BodyList) -> Frustum {
        let mut frustum = seen.for_shadows(redraw.clip_from_eye, redraw.light.as_vec3());
        list.clear();
        if redraw.is_of_bodies {
            let bodies = frame.bodies.unwrap_or_default();
            self.shapes.list_casters(bodies, &mut Lister::for_shadows(list, frame, &frustum));
            frustum.range = Bounds::EMPTY;
        } else if let Some(levels) = &self.levels {
            frustum.selection = Some(levels.casters(view, &frustum, frame.chunks_in_range()).into());
        }
        frustum
    }

    /// After that: finds the world's light where the bodies and the billboards are.
    pub fn light(&mut self, world: &World, views: Views, most_bytes: u64) {
        let wanted = &mut self.light_field.wanted;
        for frame in views.list.iter().filter(|frame| frame.is_lit()) {
            for (origin, positions) in frame.lit_billboards() {
                let (chunk, origin) = frame.camera.in_its_chunk(origin);
                wanted.look_from(chunk, origin.into());
                positions.for_each(|position| wanted.add(position, 0.0));
            }
        }
        self.light_field.update(world, most_bytes, &self.queue.workers);
    }

    fn gather_changes(&mut self, world: &World) {
        self.changes.boxes.clear();
        self.grid.pages.list.iter_mut().for_each(|page| self.changes.boxes.append(&mut page.changed));
        for node in self.levels.iter_mut().flat_map(Levels::take_switched) {
            self.changes.add_chunks(node.chunks().intersection(world.extent()));
        }
    }

    /// `before` is the size of the pages at the frame's start.
    fn update_chunks(&mut self, world: &World, request: Request, mut news: News, before: u64) {
        if news.all_edited {
            news.edited =
                self.grid.chunks().chain(self.queue.chunks()).chain(world.chunks().map(|(at, _)| at)).collect();
        }
        let showing = request.views.list.iter().filter(|frame| frame.world.is_some());
        self.range.aim(showing.map(|frame| Focus::new(frame.camera.eye, frame.settings.distance)), world);
        self.placer(world, request.allowance).shed_pages();
        let retiring = request.allowance.retiring + before - self.grid.pages.bytes();
        self.follow_range(world);
        news.unblocked.into_iter().for_each(|at| self.discover(world, at));

        let (light, lowest) = (self.follower.baking.has_light(), self.range.wanted().hull().min.y);
        let mut edits = extract_edits(self, world, news.edited, light, lowest);
        let edit_bytes = edits.iter().map(|outcome| outcome.chunk.load().upload_bytes()).sum();
        let (allowance, mut upload_bytes) =
            request.allowance.lend(&self.grid.pages, retiring, edit_bytes, request.upload_bytes);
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
    }

    pub fn world_is_dropped(&self) -> bool {
        self.follower.world_is_dropped()
    }

    /// Whether every chunk that the world has in range, and that fits, is resident as it is now, and no failure
    /// waits to be reported.
    pub fn is_complete(&self) -> bool {
        self.queue.is_empty()
            && self.queue.workers.failure.is_none()
            && self.levels.as_ref().is_none_or(Levels::is_complete)
            && self.shapes.is_complete()
    }

    /// Reports a chunk whose extraction panicked, once.
    pub fn take_failure(&mut self) -> Result<()> {
        let of_world = self.queue.workers.failure.take().or_else(|| self.levels.as_mut()?.take_failure());
        of_world.or_else(|| self.shapes.take_failure()).map_or(Ok(()), Err)
    }

    /// The shells that are drawn, counting the camera's chunk as one, if the budget allows fewer than wanted.
    pub fn cut(&self) -> Option<u32> {
        self.levels.as_ref().map_or(self.range.cut(), Levels::cut)
    }

    /// The pixels that a coarse cell may span, if the budget asks for more than the views do.
    pub fn coarsened(&self) -> Option<f32> {
        self.levels.as_ref()?.coarsened()
    }

    /// The resident chunks that have an instance.
    pub fn chunks(&self) -> u64 {
        self.levels.as_ref().map_or(self.grid.placed_count(), Levels::chunks)
    }

    /// What one of the latest frame's views can show.
    pub fn frustum(&self, views: Views, view: usize) -> Frustum {
        let mut frustum = Frustum::new(&views.list[view], views.list[view].viewport_in(views.picture).size, self.cut());
        frustum.selection = self.levels.as_ref().and_then(|levels| levels.selection(view));
        frustum
    }

    pub fn sources<'a>(&'a self, frustum: &'a Frustum, bodies: &'a BodyList) -> Sources<'a> {
        Sources { pages: &self.grid.pages.list, frustum, shapes: &self.shapes.pages.list, bodies }
    }

    pub fn format(&self, world: &World) -> PageFormat {
        let lit = self.follower.baking.has_light() || !self.registry(world).looks().biomes.is_empty();
        PageFormat { batches: self.registry(world).geometry().batches.len() as u64, lit }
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

    fn run_queue(&mut self, world: &World, wait: bool) {
        let began = Instant::now();
        let jobs = self.queue.take_next(&self.range, wait).into_iter().filter_map(|at| self.renew(world, at)).collect();
        self.queue.run(world.registry(), jobs, wait);
        if wait {
            self.extraction_time += began.elapsed();
        }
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

impl Editable for Scene {
    fn seams(&self, at: IVec3) -> Option<Seams> {
        self.grid.seams(at).filter(|_| !self.queue.contains(at))
    }

    /// A chunk that is not to be drawn is forgotten.
    fn renew(&mut self, world: &World, at: IVec3) -> Option<Job> {
        let around = self.range.wanted().contains(at).then(|| self.follower.snapshot(world, at)).flatten();
        if around.is_none() {
            self.queue.remove(at);
            self.grid.remove(at);
        }
        around.map(|around| self.queue.job(around))
    }

    fn workers(&mut self) -> &mut Workers {
        &mut self.queue.workers
    }
}
