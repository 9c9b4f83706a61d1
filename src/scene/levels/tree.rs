//! A view's quadtree. Its leaves are the nodes that the view draws, so each place is drawn exactly once.
//!
//! While frames do not wait, a leaf splits only once all its children are resident, and children merge only once their
//! parent is. So a change of level never shows a hole. A branch that has all it needs is not visited again until the
//! eye has travelled far enough to change that.

use glam::{DVec3, IVec2};

use super::residents::{ALL_SIDES, Residents, State};
use super::supply::Supply;
use super::viewer::{Gauge, Terms, Viewer};
use crate::geom::{Bounds, MAX_LEVEL, Node};

/// Children merge only when their parent's cells are this much smaller than they may be.
const HYSTERESIS: f32 = 1.125;
/// A picture from an eye that has moved this many blocks starts afresh.
const JUMP: f64 = 64.0;
/// Where nothing is drawn yet, a node whose cells are up to this many times too large stands in until there is better.
const STAND_IN: f32 = 4.0;
/// How urgent a node is where nothing is drawn, at a distance of one. Any other is as urgent as its cells are wrong.
const HOLE: f32 = 1e15;
/// How urgent a node outside the picture is beside one in it.
const OUT_OF_VIEW: f32 = 0.25;
/// For a branch that has to be visited in the next frame.
const NOT_CALM: f64 = f64::NEG_INFINITY;

pub struct Branch {
    pub node: Node,
    /// They may only be loading.
    children: Option<Box<[Branch; 4]>>,
    /// Whether they are drawn in its place.
    is_split: bool,
    /// Whether it holds its own node in [`Residents`].
    holds: bool,
    /// The [`Tree::travelled`] up to which nothing in it can change.
    calm_until: f64,
}

#[derive(Default)]
pub struct Tree {
    pub roots: Vec<Branch>,
    eye: DVec3,
    /// As [`Viewer::excess`].
    excess: f32,
    /// How many blocks the eye has moved.
    travelled: f64,
    /// What the branches were calm under: the view's terms, and the [`Residents::epoch`].
    calm_under: Option<(Terms, u64)>,
}

/// One frame's walk through a tree.
pub struct Walk<'a> {
    pub viewer: &'a Viewer,
    pub supply: &'a Supply,
    pub residents: &'a mut Residents,
    pub rules: Rules,
    /// Set if a leaf was to split, and there was no room.
    pub was_held_back: bool,
}

#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether the frame is drawn only once all is loaded.
    pub waits: bool,
    /// Whether there is room for more detail.
    pub may_split: bool,
    /// Whether children must go before their parent is resident, to make room for it.
    pub must_merge: bool,
}

/// Where a walk has come to.
#[derive(Clone, Copy)]
struct Visit {
    travelled: f64,
    /// Whether calm branches may be left out.
    trusts_calm: bool,
    hysteresis: f32,
    parent_is_in_view: bool,
}

impl Tree {
    /// Brings the leaves up to date, and asks for the nodes that they are or are to become.
    pub fn update(&mut self, walk: &mut Walk) {
        let Bounds { min, max } = walk.viewer.chunks;
        let places = if walk.viewer.chunks.is_empty() {
            Bounds::EMPTY
        } else {
            Bounds { min: min >> MAX_LEVEL, max: max >> MAX_LEVEL }
        };
        let leaving = self.roots.extract_if(.., |root| places.columns().all(|place| place != root.node.place));
        leaving.for_each(|mut root| root.release(walk.residents));
        for place in places.columns() {
            if self.root(place).is_none() {
                self.roots.push(Branch::leaf(Node { level: MAX_LEVEL, place }));
            }
        }

        let step = std::mem::replace(&mut self.eye, walk.viewer.eye).distance(walk.viewer.eye);
        self.travelled += step;
        // Unrelated pictures owe nothing to one another.
        let is_sequel = std::mem::replace(&mut self.excess, walk.viewer.excess[0]) == self.excess && step < JUMP;
        let hysteresis = if is_sequel || !walk.rules.waits { HYSTERESIS } else { 1.0 };
        let under = walk.viewer.terms.filter(|_| !walk.rules.waits).map(|terms| (terms, walk.residents.epoch));
        let trusts_calm = std::mem::replace(&mut self.calm_under, under) == under && under.is_some();
        let visit = Visit { travelled: self.travelled, trusts_calm, hysteresis, parent_is_in_view: true };
        self.roots.iter_mut().for_each(|root| walk.visit(root, visit));
    }

    pub fn release(&mut self, residents: &mut Residents) {
        self.roots.drain(..).for_each(|mut root| root.release(residents));
    }

    pub fn root(&self, place: IVec2) -> Option<&Branch> {
        self.roots.iter().find(|root| root.node.place == place)
    }
}

impl Branch {
    fn leaf(node: Node) -> Self {
        Self { node, children: None, is_split: false, holds: false, calm_until: NOT_CALM }
    }

    /// `None` for a leaf.
    pub fn drawn_children(&self) -> Option<&[Self; 4]> {
        self.children.as_deref().filter(|_| self.is_split)
    }

    fn grow_children(&mut self) -> &mut [Self; 4] {
        self.children.get_or_insert_with(|| Box::new(self.node.children().map(Self::leaf)))
    }

    fn hold(&mut self, holds: bool, residents: &mut Residents) {
        match (std::mem::replace(&mut self.holds, holds), holds) {
            (false, true) => residents.hold(self.node),
            (true, false) => residents.release(self.node),
            _ => {}
        }
    }

    fn drop_children(&mut self, residents: &mut Residents) {
        self.is_split = false;
        self.children.take().into_iter().flat_map(|children| *children).for_each(|mut child| child.release(residents));
    }

    fn release(&mut self, residents: &mut Residents) {
        self.drop_children(residents);
        self.hold(false, residents);
    }
}

impl Walk<'_> {
    /// `None` if the node has nothing to draw.
    pub fn gauge(&self, node: Node, parent_is_in_view: bool) -> Option<Gauge> {
        self.viewer.gauge(node, parent_is_in_view).filter(|_| self.supply.has(node))
    }

    fn visit(&mut self, branch: &mut Branch, visit: Visit) {
        if !visit.trusts_calm || branch.calm_until <= visit.travelled {
            let stays_in_or_out_of_range = visit.travelled + f64::from(self.viewer.way_to_the_edge(branch.node));
            branch.calm_until = self.reshape(branch, visit).min(stays_in_or_out_of_range);
        }
    }

    /// Returns the travel up to which it stays as it is, as far as its level goes.
    fn reshape(&mut self, branch: &mut Branch, visit: Visit) -> f64 {
        let (node, Rules { waits, must_merge, .. }) = (branch.node, self.rules);
        // A frame that waits keeps what earlier ones loaded, since the next may look there again.
        let Some(gauge) = self.gauge(node, visit.parent_is_in_view).filter(|gauge| gauge.is_wanted || waits) else {
            branch.release(self.residents);
            return f64::INFINITY;
        };
        let excess =
            |is_split| if node.level == 0 { 0.0 } else { gauge.excess * if is_split { visit.hysteresis } else { 1.0 } };
        let is_too_coarse = excess(branch.is_split) > 1.0;
        if !is_too_coarse {
            if branch.is_split
                && !waits
                && !must_merge
                && self.load(branch, gauge, gauge.excess.recip()) == State::Missing
            {
                return NOT_CALM;
            }
            branch.drop_children(self.residents);
        } else if !branch.is_split && gauge.is_wanted {
            branch.is_split = self.can_split(branch, gauge);
        }

        // The excess goes with one over the distance.
        let way = if node.level == 0 {
            f32::INFINITY
        } else {
            gauge.distance.max(1.0) * (excess(branch.is_split) - 1.0).abs()
        };
        let calm_until = visit.travelled + f64::from(way);
        if branch.is_split {
            branch.hold(false, self.residents);
            let visit = Visit { parent_is_in_view: gauge.is_in_view, ..visit };
            return branch.grow_children().iter_mut().fold(calm_until, |calm_until, child| {
                self.visit(child, visit);
                calm_until.min(child.calm_until)
            });
        }
        // In a frame that waits, those in view are asked for as they are selected, with just the caps that they need.
        if waits && (gauge.is_in_view || !gauge.is_wanted) {
            branch.hold(gauge.is_in_view || branch.holds, self.residents);
            return NOT_CALM;
        }
        let state = self.load(branch, gauge, HOLE / (1.0 + gauge.distance));
        if state == State::Current && !is_too_coarse { calm_until } else { NOT_CALM }
    }

    /// If the leaf is to wait for its children, this asks for them.
    fn can_split(&mut self, branch: &mut Branch, gauge: Gauge) -> bool {
        let is_worth_loading = gauge.excess <= STAND_IN && self.supply.gives_directly(branch.node.level);
        if self.rules.waits || !is_worth_loading && !self.residents.is_placed(branch.node) {
            return true;
        }
        if !self.rules.may_split {
            branch.drop_children(self.residents);
            self.was_held_back = true;
            return false;
        }
        let mut is_ready = true;
        for child in branch.grow_children() {
            if self.gauge(child.node, gauge.is_in_view).is_some_and(|child| child.is_wanted) {
                is_ready &= self.load(child, gauge, gauge.excess.min(HOLE.sqrt())) != State::Missing;
            }
        }
        is_ready
    }

    /// It gets all its caps, since its neighbours may change at any time.
    fn load(&mut self, branch: &mut Branch, gauge: Gauge, urgency: f32) -> State {
        branch.hold(true, self.residents);
        let share = if gauge.is_in_view { 1.0 } else { OUT_OF_VIEW };
        self.residents.need(branch.node, ALL_SIDES, if self.rules.waits { -gauge.distance } else { urgency * share })
    }
}
