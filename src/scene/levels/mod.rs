//! Levels of detail. Each view chooses nodes of a quadtree by the size of their cells in its picture. Workers read and
//! extract those, whole columns at a time, and they share the pages.

mod background;
mod edits;
mod job;
mod pressure;
mod residents;
mod room;
mod select;
mod supply;
mod tree;
mod viewer;
mod waiting;

pub use room::Room;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use rayon::ThreadPool;

use super::Request;
use super::follower::{Follower, News};
use super::frustum::{Frustum, Selection};
use super::pages::{NoRoom, Retry};
use super::workers::Workers;
use crate::error::Error;
use crate::geom::{Bounds, Node};
use crate::sizing::Load;
use crate::world::World;
use edits::Editor;
use job::{NodeJob, NodeOutcome};
use pressure::Pressure;
use residents::Residents;
use select::{select, select_casters};
use supply::Supply;
use tree::{Rules, Tree, Walk};
use viewer::Viewer;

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
    /// For frames that wait: what made that cut necessary.
    misfit: waiting::Misfit,
    is_complete: bool,
}

impl Levels {
    pub fn new(world: &World, pool: Option<Arc<ThreadPool>>) -> Self {
        let (residents, trees, extracted, pressure, allowed, misfit) = Default::default();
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
            misfit,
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
        self.supply.drop_saved(world);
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
        let mut time = Duration::ZERO;
        if request.wait {
            time = self.load_now(world, request, &mut room, light);
        } else {
            self.load_in_background(world, request, &mut room, light);
        }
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

    /// The leaves of a view's tree that lie in one of its shadow maps.
    pub fn casters(&self, view: usize, frustum: &Frustum, range: Bounds) -> Selection {
        let mut selection = Selection::default();
        select_casters(&self.trees[view].0.roots, frustum, range, &mut selection);
        selection
    }

    /// The nodes that a view may have begun or ceased to draw, although they stayed resident.
    pub fn take_switched(&mut self) -> impl Iterator<Item = Node> {
        self.residents.switched.drain(..)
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
