//! Levels of detail. Each view chooses nodes of a quadtree by the size of their cells in its picture. Workers read and
//! extract those, whole columns at a time, and they share the pages.

mod edits;
mod job;
mod pressure;
mod residents;
mod room;
mod select;
mod supply;
mod tree;
mod viewer;

pub use room::Room;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Request;
use super::follower::{Follower, News};
use super::frustum::Selection;
use super::pages::{NoRoom, Retry};
use super::workers::Workers;
use crate::error::Error;
use crate::frame::{Detail, Frame, Viewport};
use crate::geom::{Camera, Node, chunk_at};
use crate::sizing::Load;
use crate::world::World;
use edits::Editor;
use job::{NodeJob, NodeOutcome};
use pressure::Pressure;
use residents::Residents;
use select::select;
use supply::{Order, RECENT_COLUMNS, Supply};
use tree::{Rules, Tree, Walk};
use viewer::Viewer;

/// The most nodes that are extracted in the background or wait to be placed, for each thread.
const JOBS_PER_THREAD: usize = 16;
/// Bounds the calling thread's work in a frame that does not wait.
const UPLOAD_BYTES_PER_FRAME: u64 = 640 << 10;
/// A frame that waits goes through its nodes in squares of two to the power of this many a side, as they share columns.
const SQUARE_SHIFT: u32 = 3;

pub struct Levels {
    supply: Supply,
    residents: Residents,
    /// One for each view.
    trees: Vec<(Tree, Arc<Selection>)>,
    workers: Workers<NodeJob>,
    edit_workers: Workers,
    /// Extracted, and not yet placed.
    extracted: VecDeque<NodeOutcome>,
    pressure: Pressure,
    /// What the budget allows: as [`Self::coarsened`] and [`Self::cut`].
    allowed: (Option<f32>, Option<u32>),
    /// For frames that wait: the views and the allowance that did not fit without that cut.
    cut_for: (Vec<(Camera, Detail, u32, Viewport, Option<Viewport>)>, u64),
    is_complete: bool,
}

impl Levels {
    pub fn new(world: &World, pool: Option<Arc<ThreadPool>>) -> Self {
        let (residents, trees, extracted, pressure, allowed, cut_for) = Default::default();
        let (supply, workers, edit_workers) = (Supply::new(world), Workers::new(pool.clone()), Workers::new(pool));
        Self {
            supply,
            residents,
            trees,
            workers,
            edit_workers,
            extracted,
            pressure,
            allowed,
            cut_for,
            is_complete: false,
        }
    }

    /// Returns the time spent waiting for extraction.
    pub fn update(
        &mut self,
        world: &World,
        request: Request,
        mut room: Room,
        news: News,
        follower: &mut Follower,
    ) -> Duration {
        while room.pages.bytes() > room.allowance.bytes
            && let Some(page) = room.pages.list.pop()
        {
            self.residents.on_page(page.id).into_iter().for_each(|node| _ = self.residents.empty(node, room.pages));
        }
        room.lend(0);
        if news.all_edited || self.supply.is_outdated(world) {
            self.supply = Supply::new(world);
            self.residents.mark_all_stale();
        } else if !news.edited.is_empty() {
            // They may be in columns that had nothing.
            self.residents.epoch += u64::from(news.edited.iter().any(|&at| !self.supply.has(Node::holding(at, 0))));
            self.supply.take_edits(world, news.edited.iter().copied());
            let editor = Editor {
                residents: &mut self.residents,
                follower,
                workers: &mut self.edit_workers,
                emptied: Vec::new(),
            };
            editor.apply(world, news.edited, &mut room);
        }
        let light = follower.baking.light;
        let time = if request.wait {
            self.load_now(world, request, &mut room, light)
        } else {
            self.load_in_background(world, request, &mut room, light)
        };
        if self.is_complete
            && let Some(page) = room.pages.start_draining(room.allowance)
        {
            if request.wait {
                self.residents.empty_unneeded(room.pages);
            }
            self.residents.on_page(page).into_iter().for_each(|node| self.residents.mark_stale(node));
            self.is_complete = false;
        }
        time
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete && self.workers.failure.is_none() && self.edit_workers.failure.is_none()
    }

    pub fn take_failure(&mut self) -> Option<Error> {
        self.workers.failure.take().or_else(|| self.edit_workers.failure.take())
    }

    pub fn coarsened(&self) -> Option<f32> {
        self.allowed.0
    }

    pub fn cut(&self) -> Option<u32> {
        self.allowed.1
    }

    pub fn chunks(&self) -> u64 {
        self.residents.chunks
    }

    pub fn selection(&self, view: usize) -> Option<Arc<Selection>> {
        Some(self.trees.get(view)?.1.clone())
    }

    fn load_in_background(&mut self, world: &World, request: Request, room: &mut Room, light: Option<u8>) -> Duration {
        self.extracted.extend(self.workers.finished());
        room.upload_bytes = room.upload_bytes.min(UPLOAD_BYTES_PER_FRAME);
        let is_overfull = self.place(room, false).is_some();
        if is_overfull {
            self.pressure.raise();
            self.residents.cancel_jobs();
        }
        let showing = || request.views.list.iter().filter(|frame| frame.world.is_some());
        let pixels = showing()
            .filter_map(|frame| if let Detail::Pixels(pixels) = frame.settings.detail { Some(pixels) } else { None });
        let reach = |frame: &Frame| frame.range().intersection(world.extent()).farthest(chunk_at(frame.camera.eye)) + 1;
        self.allowed = self.pressure.allows(pixels.fold(f32::MAX, f32::min), showing().map(reach).max().unwrap_or(0));

        let was_held_back = self.choose(request, room, Pressure::has_room(room.used()), is_overfull);
        self.is_complete = self.residents.wishes.is_empty() && self.residents.under_way == 0;
        if self.is_complete && was_held_back {
            self.pressure.raise();
            self.is_complete = false;
        } else if self.is_complete {
            self.is_complete = !self.pressure.relax(room.used());
        }

        let threads =
            self.workers.pool.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads());
        let wishes = &mut self.residents.wishes;
        let count =
            (JOBS_PER_THREAD * threads).saturating_sub(self.workers.busy + self.extracted.len()).min(wishes.len());
        if (1..wishes.len()).contains(&count) {
            wishes.select_nth_unstable_by(count, |a, b| b.urgency.total_cmp(&a.urgency));
        }
        let nodes: Vec<_> = wishes[..count].iter().map(|wish| wish.node).collect();
        let jobs: Vec<_> = nodes.into_iter().map(|node| self.job(node, light)).collect();
        self.workers.start(world.registry(), jobs.into_iter());
        Duration::ZERO
    }

    /// Loads as much as the frame can upload, nearest first. What does not fit shortens the distance.
    fn load_now(&mut self, world: &World, request: Request, room: &mut Room, light: Option<u8>) -> Duration {
        let views = request.views;
        let key = |frame: &Frame| {
            (frame.camera, frame.settings.detail, frame.settings.distance, frame.viewport_in(views.picture), frame.part)
        };
        let has_more_room = self.cut_for.1 < room.allowance.bytes - room.allowance.slack();
        // A renderer that is asked what it needs all round looks each way in turn.
        if has_more_room || !request.all_round && !views.list.iter().map(key).eq(self.cut_for.0.iter().copied()) {
            self.allowed = (None, None);
        }
        self.choose(request, room, true, false);
        let (mut nodes, mut time) = (self.wishes_in_squares(), Duration::ZERO);
        loop {
            if let Some(needy) = self.place(room, true) {
                let distance = |frame: &Frame| needy.chunks().nearest(chunk_at(frame.camera.eye));
                let nearest = views.list.iter().filter(|frame| frame.world.is_some()).map(distance).min().unwrap_or(0);
                self.allowed.1 = Some(nearest.min(self.allowed.1.map_or(u32::MAX, |shells| shells.saturating_sub(1))));
                self.cut_for = (views.list.iter().map(key).collect(), room.allowance.bytes);
                self.choose(request, room, true, false);
                nodes = self.wishes_in_squares();
            } else if self.extracted.is_empty() && !nodes.is_empty() && room.upload_bytes > 0 {
                let (began, batch) = (Instant::now(), nodes.split_off(nodes.len().saturating_sub(RECENT_COLUMNS / 3)));
                self.residents.wishes.truncate(nodes.len());
                let jobs: Vec<_> = batch.into_iter().rev().map(|node| self.job(node, light)).collect();
                // Reading the columns first spares threads from reading the same ones.
                let orders: FxHashMap<_, &Order> =
                    jobs.iter().flat_map(|job| &job.orders).map(|order| (order.node, order)).collect();
                self.workers.install(|| orders.into_par_iter().for_each(|(_, order)| drop(order.read())));
                self.extracted.extend(self.workers.run_now(world.registry(), jobs));
                time += began.elapsed();
            } else {
                self.is_complete = self.extracted.is_empty() && nodes.is_empty();
                return time;
            }
        }
    }

    /// Updates the trees, and frees what they no longer need. Returns whether a leaf was kept from splitting.
    fn choose(&mut self, request: Request, room: &mut Room, may_split: bool, must_merge: bool) -> bool {
        let (views, (coarsened, cut), residents) = (request.views, self.allowed, &mut self.residents);
        let (rules, mut any_was_held_back) = (Rules { waits: request.wait, may_split, must_merge }, false);
        residents.begin_frame();
        self.trees.iter_mut().skip(views.list.len()).for_each(|(tree, _)| tree.release(residents));
        self.trees.resize_with(views.list.len(), Default::default);
        for ((tree, selection), frame) in self.trees.iter_mut().zip(views.list) {
            let size = frame.viewport_in(views.picture).size;
            let Some(viewer) = Viewer::new(frame, size, request.all_round, coarsened, cut) else {
                tree.release(residents);
                continue;
            };
            let mut walk = Walk { viewer: &viewer, supply: &self.supply, residents, rules, was_held_back: false };
            tree.update(&mut walk);
            select(tree, &mut walk, Arc::make_mut(selection));
            any_was_held_back |= walk.was_held_back;
        }
        residents.end_frame(room.pages);
        any_was_held_back
    }

    /// The nearest last.
    fn wishes_in_squares(&self) -> Vec<Node> {
        let square = |node: Node| (node.level, (node.place >> SQUARE_SHIFT).to_array());
        let mut urgencies = FxHashMap::default();
        for wish in &self.residents.wishes {
            let urgency = urgencies.entry(square(wish.node)).or_insert(i32::MIN);
            *urgency = (wish.urgency as i32).max(*urgency);
        }
        let mut wishes: Vec<_> = self.residents.wishes.iter().map(|wish| (wish.node, wish.urgency as i32)).collect();
        wishes.sort_by_cached_key(|&(node, urgency)| {
            (urgencies[&square(node)], square(node), urgency, node.place.to_array())
        });
        wishes.into_iter().map(|(node, _)| node).collect()
    }

    fn job(&mut self, node: Node, light: Option<u8>) -> NodeJob {
        let (ticket, caps) = self.residents.start(node);
        NodeJob { ticket, orders: node.around().map(|node| self.supply.order(node)), caps, light }
    }

    /// Places what the frame has room for. Returns a node for which the budget has none.
    fn place(&mut self, room: &mut Room, waits: bool) -> Option<Node> {
        while let Some(next) = self.extracted.front() {
            if !self.residents.awaits(next) {
                self.extracted.pop_front();
                continue;
            }
            let coming = || {
                let known = self.extracted.iter().fold(Load::default(), |sum, outcome| sum.plus(outcome.load));
                let count = self.extracted.len() as u64;
                known.scaled(count + (self.residents.wishes.len() as u64).min(4 * count), count).minus(next.load)
            };
            let page = if next.chunks.is_empty() { Ok(0) } else { room.take(next.load, coming) };
            match page {
                Ok(page) => self.residents.place(self.extracted.pop_front()?, room.pages, page),
                Err(NoRoom::Yet) => break,
                Err(NoRoom::AtAll) => match room.pages.may_have_room() {
                    Some(Retry::Now) => {}
                    Some(Retry::Later) => break,
                    None if waits && self.residents.empty_unneeded(room.pages)
                        || self.residents.empty(next.node, room.pages) => {}
                    None => return Some(next.node),
                },
            }
        }
        None
    }
}
