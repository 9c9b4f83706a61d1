//! The nodes that are in the pages, or on their way there.
//!
//! The views' trees hold nodes, and what none holds is freed. Each frame they say which of those they need loaded, and
//! what is missing becomes a wish.

use std::collections::hash_map::Entry;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::job::NodeOutcome;
use crate::extract::Extracted;
use crate::geom::Node;
use crate::light::Seams;
use crate::scene::page::Location;
use crate::scene::pages::Pages;

/// A bit for each of [`Node::SIDES`], by its facing.
pub const ALL_SIDES: u8 = 0b11_0011;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Missing,
    /// It can be drawn, and is being extracted anew.
    Outdated,
    Current,
}

struct Placed {
    y: i32,
    location: Location,
    seams: Option<Seams>,
}

#[derive(Default)]
struct Resident {
    holders: u32,
    /// `None` until it is first placed.
    chunks: Option<Vec<Placed>>,
    /// The caps that it has, and those that it is needed with.
    caps: u8,
    needed_caps: u8,
    /// Whether its blocks or its page have changed since its latest job began.
    is_stale: bool,
    /// Of the job whose outcome is to be placed.
    ticket: Option<u64>,
    /// The latest frames in which it was needed, and wished for.
    needed: u64,
    wished: u64,
}

pub struct Wish {
    pub node: Node,
    /// The greatest is met first.
    pub urgency: f32,
}

#[derive(Default)]
pub struct Residents {
    by_node: FxHashMap<Node, Resident>,
    frame: u64,
    last_ticket: u64,
    /// Those that have lost their last holder in this frame.
    released: Vec<Node>,
    /// Those that a tree has let go of, or has taken when they were already placed.
    pub switched: Vec<Node>,
    /// It changes whenever a node that was current may no longer be.
    pub epoch: u64,
    /// The needed nodes that lack a job.
    pub wishes: Vec<Wish>,
    /// How many needed nodes had one, not yet placed, when they were needed.
    pub under_way: usize,
    /// How many chunks have instances.
    pub chunks: u64,
}

impl Residents {
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.wishes.clear();
        self.under_way = 0;
    }

    pub fn hold(&mut self, node: Node) {
        self.switched.extend(self.is_placed(node).then_some(node));
        self.by_node.entry(node).or_default().holders += 1;
    }

    pub fn release(&mut self, node: Node) {
        self.by_node.entry(node).and_modify(|resident| resident.holders -= 1);
        self.released.push(node);
        self.switched.push(node);
    }

    /// For a node that is held.
    pub fn need(&mut self, node: Node, caps: u8, urgency: f32) -> State {
        let Some(resident) = self.by_node.get_mut(&node) else { return State::Missing };
        let is_first = std::mem::replace(&mut resident.needed, self.frame) != self.frame;
        resident.needed_caps = caps | if is_first { 0 } else { resident.needed_caps };
        let is_lacking = resident.chunks.is_none() || resident.is_stale || caps & !resident.caps != 0;
        if resident.ticket.is_some() {
            self.under_way += usize::from(is_first);
        } else if is_lacking && std::mem::replace(&mut resident.wished, self.frame) != self.frame {
            self.wishes.push(Wish { node, urgency });
        }
        match resident.chunks {
            None => State::Missing,
            Some(_) if is_lacking || resident.ticket.is_some() => State::Outdated,
            Some(_) => State::Current,
        }
    }

    /// Frees the nodes that no tree holds any more.
    pub fn end_frame(&mut self, pages: &mut Pages) {
        for node in self.released.drain(..) {
            if let Entry::Occupied(entry) = self.by_node.entry(node)
                && entry.get().holders == 0
            {
                self.chunks -= free(entry.remove().chunks, pages);
            }
        }
    }

    /// For frames that wait: empties the nodes that the latest does not show. Returns whether that freed anything.
    pub fn empty_unneeded(&mut self, pages: &mut Pages) -> bool {
        let unneeded = self.by_node.values_mut().filter(|resident| resident.needed != self.frame);
        let freed = unneeded.map(|resident| free(resident.chunks.take(), pages)).sum::<u64>();
        self.chunks -= freed;
        freed > 0
    }

    pub fn is_placed(&self, node: Node) -> bool {
        self.by_node.get(&node).is_some_and(|resident| resident.chunks.is_some())
    }

    /// The ticket and the caps for a wish's job.
    pub fn start(&mut self, node: Node) -> (u64, u8) {
        let resident = self.by_node.entry(node).or_default();
        self.last_ticket += 1;
        (resident.ticket, resident.is_stale) = (Some(self.last_ticket), false);
        (self.last_ticket, resident.needed_caps | resident.caps)
    }

    pub fn awaits(&self, outcome: &NodeOutcome) -> bool {
        self.by_node.get(&outcome.node).is_some_and(|resident| resident.ticket == Some(outcome.ticket))
    }

    /// Gives up on every job.
    pub fn cancel_jobs(&mut self) {
        self.by_node.values_mut().for_each(|resident| resident.is_stale |= resident.ticket.take().is_some());
    }

    /// Puts an outcome that it [awaits](Self::awaits) in place of what the node had, on a page that has room for all of
    /// it.
    pub fn place(&mut self, NodeOutcome { node, caps, chunks, .. }: NodeOutcome, pages: &mut Pages, page: usize) {
        let chunks: Vec<_> = chunks.into_iter().map(|(y, chunk)| Placed::new(y, chunk, pages, page)).collect();
        let resident = self.by_node.entry(node).or_default();
        self.chunks += chunks.len() as u64;
        self.chunks -= free(resident.chunks.replace(chunks), pages);
        (resident.caps, resident.ticket) = (caps, None);
    }

    /// Frees what a node has. Returns whether that was anything.
    pub fn empty(&mut self, node: Node, pages: &mut Pages) -> bool {
        let freed = self.by_node.get_mut(&node).map_or(0, |resident| free(resident.chunks.take(), pages));
        (self.chunks, self.epoch) = (self.chunks - freed, self.epoch + 1);
        freed > 0
    }

    /// It stays drawn until a new job is done.
    pub fn mark_stale(&mut self, node: Node) {
        if let Some(resident) = self.by_node.get_mut(&node) {
            (resident.is_stale, self.epoch) = (true, self.epoch + 1);
        }
    }

    pub fn mark_all_stale(&mut self) {
        self.by_node.values_mut().for_each(|resident| resident.is_stale = true);
        self.epoch += 1;
    }

    pub fn on_page(&self, page: u64) -> Vec<Node> {
        let is_there = |resident: &Resident| resident.chunks.iter().flatten().any(|chunk| chunk.location.page == page);
        self.by_node.iter().filter(|(_, resident)| is_there(resident)).map(|(&node, _)| node).collect()
    }

    /// For a chunk of the world that is to be extracted by itself: the caps of its node, if that is placed. A job for
    /// the node would bring older blocks, and is void.
    pub fn begin_edit(&mut self, at: IVec3) -> Option<u8> {
        let resident = self.by_node.get_mut(&Node::holding(at, 0))?;
        resident.is_stale |= resident.ticket.is_some();
        resident.ticket = resident.ticket.filter(|_| resident.chunks.is_none());
        resident.chunks.as_ref().map(|_| resident.caps)
    }

    pub fn seams(&self, at: IVec3) -> Option<Seams> {
        let resident = self
            .by_node
            .get(&Node::holding(at, 0))
            .filter(|resident| !resident.is_stale && resident.ticket.is_none())?;
        resident.chunks.iter().flatten().find(|chunk| chunk.y == at.y)?.seams
    }

    /// Replaces a chunk of the world, with nothing or with instances and a page that has room for them.
    pub fn replace(&mut self, at: IVec3, chunk: Option<(Extracted, usize)>, pages: &mut Pages) {
        let Some(chunks) = self.by_node.get_mut(&Node::holding(at, 0)).and_then(|resident| resident.chunks.as_mut())
        else {
            return;
        };
        let new = chunk.map(|(chunk, page)| Placed::new(at.y, chunk, pages, page));
        self.chunks += u64::from(new.is_some());
        self.chunks -= free(Some(chunks.extract_if(.., |chunk| chunk.y == at.y)), pages);
        chunks.extend(new);
    }
}

impl Placed {
    fn new(y: i32, chunk: Extracted, pages: &mut Pages, page: usize) -> Self {
        Self { y, seams: chunk.seams, location: pages.list[page].insert(chunk) }
    }
}

/// Returns how many there were.
fn free(chunks: Option<impl IntoIterator<Item = Placed>>, pages: &mut Pages) -> u64 {
    chunks.into_iter().flatten().map(|chunk| pages.remove(chunk.location)).count() as u64
}
