//! The parts of buildings. Boxes are written for a block that faces north.

use super::cuboid::{CUBE, Cuboid, mirrored_if, turned};
use super::{Piece, Pose, SIDES, facing};
use crate::builtin::paint::{Paint, Pattern};
use crate::geom::Face;
use crate::registry::BlockState;

/// A cube, on its side if it has an axis.
pub fn cube(state: BlockState, paint: Paint) -> Vec<Piece> {
    let pose = match state.get("axis") {
        "x" => Pose::Pointing(Face::East),
        "z" => Pose::Pointing(Face::South),
        _ => Pose::Upright,
    };
    vec![Piece::boxes([CUBE], paint).posed(pose)]
}

pub fn slab(state: BlockState, paint: Paint) -> Vec<Piece> {
    let height = if state.get("type") == "double" { 16 } else { 8 };
    vec![Piece::boxes([mirrored_if(state.get("type") == "top", 1, [0, 0, 0, 16, height, 16])], paint)]
}

pub fn stairs(state: BlockState, paint: Paint) -> Vec<Piece> {
    let (corner, hand) = state.get("shape").split_once('_').unwrap_or_default();
    let steps: &[Cuboid] = match corner {
        "inner" => &[[0, 8, 0, 16, 16, 8], [0, 8, 8, 8, 16, 16]],
        "outer" => &[[0, 8, 0, 8, 16, 8]],
        _ => &[[0, 8, 0, 16, 16, 8]],
    };
    let place = |&step| mirrored_if(state.get("half") == "top", 1, mirrored_if(hand == "right", 0, step));
    vec![facing(state, [[0, 0, 0, 16, 8, 16]].iter().chain(steps).map(place), paint)]
}

/// A post, and the arms that `arms` gives for the value of each side's property.
fn joined(
    state: BlockState,
    post: Option<Cuboid>,
    arms: impl Fn(&str) -> &'static [Cuboid],
    paint: Paint,
) -> Vec<Piece> {
    let arms = SIDES.into_iter().flat_map(|side| arms(state.side(side)).iter().map(move |&arm| turned(arm, side)));
    vec![Piece::boxes(post.into_iter().chain(arms), paint)]
}

pub fn fence(state: BlockState, paint: Paint) -> Vec<Piece> {
    let rails = |value: &str| if value == "true" { &[[7, 5, 0, 9, 8, 6], [7, 11, 0, 9, 14, 6]][..] } else { &[] };
    joined(state, Some([6, 0, 6, 10, 16, 10]), rails, paint)
}

pub fn pane(state: BlockState, paint: Paint) -> Vec<Piece> {
    let sheet = |value: &str| if value == "true" { &[[7, 0, 0, 9, 16, 7]][..] } else { &[] };
    joined(state, Some([7, 0, 7, 9, 16, 9]), sheet, paint)
}

pub fn wall(state: BlockState, paint: Paint) -> Vec<Piece> {
    let arm = |value: &str| match value {
        "low" | "true" => &[[5, 0, 0, 11, 14, 8]][..],
        "tall" => &[[5, 0, 0, 11, 16, 8]],
        _ => &[],
    };
    let stands_alone = SIDES.into_iter().all(|side| arm(state.side(side)).is_empty());
    joined(state, (state.flag("up") || stands_alone).then_some([4, 0, 4, 12, 16, 12]), arm, paint)
}

pub fn gate(state: BlockState, paint: Paint) -> Vec<Piece> {
    let leaf = if state.flag("open") {
        [[0, 5, 3, 2, 8, 7], [0, 11, 3, 2, 14, 7], [0, 5, 1, 2, 14, 3]]
    } else {
        [[2, 5, 7, 6, 8, 9], [2, 11, 7, 6, 14, 9], [6, 5, 7, 8, 14, 9]]
    };
    let half = leaf.into_iter().chain([[0, 4, 7, 2, 16, 9]]);
    vec![facing(state, half.flat_map(|cuboid| [cuboid, mirrored_if(true, 0, cuboid)]), paint)]
}

const AGAINST_BACK: Cuboid = [0, 0, 13, 16, 16, 16];

pub fn door(state: BlockState, paint: Paint) -> Vec<Piece> {
    let swung = mirrored_if(state.get("hinge") == "right", 0, [0, 0, 0, 3, 16, 16]);
    let pattern = if state.get("half") == "upper" { Pattern::Lattice } else { Pattern::Crate };
    vec![facing(state, [if state.flag("open") { swung } else { AGAINST_BACK }], Paint { pattern, ..paint })]
}

pub fn trapdoor(state: BlockState, paint: Paint) -> Vec<Piece> {
    let shut = mirrored_if(state.get("half") == "top", 1, [0, 0, 0, 16, 3, 16]);
    vec![facing(state, [if state.flag("open") { AGAINST_BACK } else { shut }], paint)]
}

pub fn portal(state: BlockState, paint: Paint) -> Vec<Piece> {
    let across = if state.get("axis") == "z" { Face::East } else { Face::North };
    vec![Piece::boxes([turned([0, 0, 6, 16, 16, 10], across)], paint)]
}
