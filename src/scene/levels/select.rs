//! Finds the leaves of a tree that a view shows, and their sides that face another level.

use glam::{Vec3, Vec3Swizzles};

use super::tree::{Branch, Tree, Walk};
use super::viewer::chunks_within;
use crate::extract::Cluster;
use crate::geom::{Bounds, Face, Node};
use crate::scene::frustum::{Frustum, Overlap, Selection, Sighting};

/// The branch of the same level on each of [`Node::SIDES`], where there is one.
type Beside<'a> = [Option<&'a Branch>; 4];

pub fn select(tree: &Tree, walk: &mut Walk, selection: &mut Selection) {
    selection.clear();
    for root in &tree.roots {
        let beside = Node::SIDES.map(|side| tree.root(root.node.place + side.normal().xz()));
        add_branch(root, beside, Overlap::Partly, walk, selection);
    }
}

/// Adds the leaves that a shadow map shows. Caps are too thin to matter to it.
pub fn select_casters(branches: &[Branch], frustum: &Frustum, range: Bounds, selection: &mut Selection) {
    for branch in branches {
        let bounds = chunks_within(branch.node, range).map(|chunks| frustum.box_of(chunks));
        match (bounds.filter(|&bounds| frustum.touches(bounds)), branch.drawn_children()) {
            (None, _) => {}
            (_, Some(children)) => select_casters(children, frustum, range, selection),
            (Some(bounds), None) => {
                let sighting = selection.entry(Cluster::of_node(branch.node)).or_default();
                sighting.runs = frustum.runs_facing(bounds);
                sighting.members[usize::from(Cluster::member(branch.node, false))] = sighting.runs;
            }
        }
    }
}

fn add_branch(branch: &Branch, beside: Beside, parent: Overlap, walk: &mut Walk, selection: &mut Selection) {
    let (node, frustum) = (branch.node, &walk.viewer.frustum);
    let Some(bounds) = walk.viewer.chunks_of(node).map(|chunks| frustum.box_of(chunks)) else { return };
    let overlap = if parent == Overlap::Wholly { parent } else { frustum.overlap(bounds) };
    if overlap == Overlap::None {
        return;
    }
    if let Some(children) = branch.drawn_children() {
        for (index, child) in children.iter().enumerate() {
            let beside = std::array::from_fn(|side| {
                let (bit, is_positive) = (1 << (side / 2), side % 2 == 1);
                let is_outer = (index & bit != 0) == is_positive;
                Some(&if is_outer { beside[side]?.drawn_children()? } else { children }[index ^ bit])
            });
            add_branch(child, beside, overlap, walk, selection);
        }
        return;
    }

    // No ray comes to a side from another level unless the view shows something beyond it.
    let shows_beyond = |side: Face| {
        walk.gauge(Node { place: node.place + side.normal().xz(), ..node }, true).is_some_and(|gauge| gauge.is_in_view)
    };
    let (runs, distance) = (frustum.runs_facing(bounds), Vec3::ZERO.clamp(bounds[0], bounds[1]).length());
    let differing = Node::SIDES
        .into_iter()
        .zip(beside)
        .filter(|(_, beside)| beside.is_none_or(|beside| beside.drawn_children().is_some()));
    let capped = differing.map(|(side, _)| side).filter(|&side| runs >> side.index() & 1 == 1 && shows_beyond(side));
    let caps = capped.map(|side| 1 << side.index()).sum();

    let sighting = selection
        .entry(Cluster::of_node(node))
        .or_insert(Sighting { distance: distance as u32, ..Sighting::default() });
    sighting.runs |= runs;
    sighting.members[usize::from(Cluster::member(node, false))] = runs;
    sighting.members[usize::from(Cluster::member(node, true))] = caps;
    if walk.rules.waits && walk.supply.has(node) {
        walk.residents.need(node, caps, -distance);
    }
}
