//! A view's quadtree. Its leaves are the nodes that the view draws, so each place is drawn exactly once.
//!
//! While frames do not wait, a leaf splits only once all its children are resident, and children merge only once their
//! parent is. So a change of level never shows a hole.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};

use super::residents::{ALL_SIDES, Residents};
use super::supply::Supply;
use super::viewer::{Gauge, Viewer};
use crate::extract::Cluster;
use crate::geom::{Bounds, Face, MAX_LEVEL, Node};
use crate::scene::frustum::{Selection, Sighting};

/// Children merge only when their parent's cells are this much smaller than they may be.
const HYSTERESIS: f32 = 1.125;
/// Where nothing is drawn yet, a node whose cells are up to this many times too large stands in until there is better.
const STAND_IN: f32 = 4.0;
/// How urgent a node outside the picture is beside one in it.
const OUT_OF_VIEW: f32 = 0.25;

struct Branch {
    node: Node,
    children: Option<Box<[Branch; 4]>>,
}

#[derive(Default)]
pub struct Tree {
    roots: Vec<Branch>,
    pub selection: Arc<Selection>,
}

/// One frame's walk through a tree.
pub struct Walk<'a> {
    pub viewer: &'a Viewer,
    pub supply: &'a Supply,
    pub residents: &'a mut Residents,
    /// Whether the frame is drawn only once all is loaded.
    pub waits: bool,
    /// Whether there is room for more detail.
    pub may_split: bool,
    /// Whether children must go before their parent is resident, to make room for it.
    pub must_merge: bool,
    /// Set if a leaf was to split, and there was no room.
    pub was_held_back: bool,
}

impl Tree {
    /// Brings the leaves up to date, and claims the nodes that they are or are to become.
    pub fn update(&mut self, walk: &mut Walk) {
        let Bounds { min, max } = walk.viewer.chunks;
        let places = Bounds { min: min >> MAX_LEVEL, max: max >> MAX_LEVEL };
        let places = if walk.viewer.chunks.is_empty() { Bounds::EMPTY } else { places };
        self.roots.retain(|root| places.columns().any(|place| place == root.node.place));
        for place in places.columns() {
            if self.root(place).is_none() {
                self.roots.push(Branch::leaf(Node { level: MAX_LEVEL, place }));
            }
        }
        self.roots.iter_mut().for_each(|root| walk.reshape(root, true));

        let mut selection = std::mem::take(&mut self.selection);
        let chosen = Arc::make_mut(&mut selection);
        chosen.clear();
        for root in &self.roots {
            let beside = Node::SIDES.map(|side| self.root(root.node.place + side.normal().xz()));
            walk.select(root, beside, chosen);
        }
        self.selection = selection;
    }

    fn root(&self, place: IVec2) -> Option<&Branch> {
        self.roots.iter().find(|root| root.node.place == place)
    }
}

impl Branch {
    fn leaf(node: Node) -> Self {
        Self { node, children: None }
    }
}

impl Walk<'_> {
    fn gauge(&self, node: Node, parent_is_in_view: bool) -> Option<Gauge> {
        self.viewer.gauge(node, parent_is_in_view).filter(|_| self.supply.has(node))
    }

    fn reshape(&mut self, branch: &mut Branch, parent_is_in_view: bool) {
        let node = branch.node;
        // A frame that waits keeps what earlier ones loaded, since the next may look there again.
        let Some(gauge) = self.gauge(node, parent_is_in_view).filter(|gauge| gauge.is_wanted || self.waits) else {
            return branch.children = None;
        };
        let is_split = branch.children.is_some();
        let is_too_coarse = node.level > 0 && gauge.excess * if is_split { HYSTERESIS } else { 1.0 } > 1.0;
        if is_split && !is_too_coarse {
            if !(self.waits || self.must_merge || self.load(node, gauge, gauge.excess.recip())) {
                return self.keep(branch);
            }
            branch.children = None;
        } else if !is_split && is_too_coarse && gauge.is_wanted && self.can_split(node, gauge) {
            branch.children = Some(Box::new(node.children().map(Branch::leaf)));
        }
        match &mut branch.children {
            Some(children) => children.iter_mut().for_each(|child| self.reshape(child, gauge.is_in_view)),
            // Those in view are claimed as they are selected, with just the caps that they need.
            None if self.waits && gauge.is_in_view => {}
            None if gauge.is_wanted => _ = self.load(node, gauge, f32::MAX.sqrt() / (1.0 + gauge.distance)),
            None => self.residents.spare(node),
        }
    }

    /// If the leaf is to wait for its children, this asks for them.
    fn can_split(&mut self, node: Node, gauge: Gauge) -> bool {
        let is_worth_loading = gauge.excess <= STAND_IN && self.supply.gives_directly(node.level);
        if self.waits || !is_worth_loading && !self.residents.is_placed(node) {
            return true;
        }
        self.was_held_back |= !self.may_split;
        let mut is_ready = self.may_split;
        for child in node.children() {
            if let Some(own) = self.gauge(child, gauge.is_in_view).filter(|own| own.is_wanted && self.may_split) {
                is_ready &= self.load(child, Gauge { is_in_view: gauge.is_in_view, ..own }, gauge.excess.min(1e6));
            }
        }
        is_ready
    }

    /// Returns whether it is resident. It gets all its caps, since its neighbours may change at any time.
    fn load(&mut self, node: Node, gauge: Gauge, urgency: f32) -> bool {
        let urgency = if self.waits {
            -gauge.distance
        } else if gauge.is_in_view {
            urgency
        } else {
            urgency * OUT_OF_VIEW
        };
        self.residents.claim(node, ALL_SIDES, urgency)
    }

    fn keep(&mut self, branch: &Branch) {
        match &branch.children {
            Some(children) => children.iter().for_each(|child| self.keep(child)),
            None => self.residents.keep(branch.node),
        }
    }

    /// Adds the leaves in view. `beside` has the branch of the same level on each of [`Node::SIDES`], if there is one.
    fn select(&mut self, branch: &Branch, beside: [Option<&Branch>; 4], selection: &mut Selection) {
        let node = branch.node;
        let Some(gauge) = self.gauge(node, true).filter(|gauge| gauge.is_in_view) else { return };
        if let Some(children) = &branch.children {
            for (index, child) in children.iter().enumerate() {
                let beside = std::array::from_fn(|side| {
                    let (bit, is_positive) = (1 << (side / 2), side % 2 == 1);
                    let is_outer = (index & bit != 0) == is_positive;
                    Some(&if is_outer { beside[side]?.children.as_ref()? } else { children }[index ^ bit])
                });
                self.select(child, beside, selection);
            }
            return;
        }
        let runs = self.viewer.chunks_of(node).map_or(0, |chunks| self.viewer.frustum.runs_in_view(chunks));
        let differs = |beside: Option<&Branch>| beside.is_none_or(|beside| beside.children.is_some());
        let capped = Node::SIDES
            .into_iter()
            .zip(beside)
            .filter(|&(side, beside)| differs(beside) && self.shows_beyond(node, side));
        let caps = capped.map(|(side, _)| 1 << side.index()).sum::<u8>() & runs;
        let distance = gauge.distance as u32;
        selection.insert(Cluster::Node(node), Sighting { runs, distance });
        selection.extend((caps != 0).then_some((Cluster::Caps(node), Sighting { runs: caps, distance })));
        if self.waits {
            self.residents.claim(node, caps, -gauge.distance);
        }
    }

    /// Whether the view shows anything beyond a node's side. If not, no ray can come to that side from another level.
    fn shows_beyond(&self, node: Node, side: Face) -> bool {
        self.gauge(Node { place: node.place + side.normal().xz(), ..node }, true).is_some_and(|gauge| gauge.is_in_view)
    }
}
