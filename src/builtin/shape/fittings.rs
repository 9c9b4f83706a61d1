//! Furniture, lights and machinery. Boxes are written for a block that faces north, or that points up.

use super::cuboid::{CUBE, Cuboid, mirrored_if, turned};
use super::{Piece, Pose, SIDES, Solid, facing, pointing};
use crate::builtin::colour::blend;
use crate::builtin::materials::{self, LINEN, METAL, SLAB, TIMBER};
use crate::builtin::paint::{Paint, Pattern};
use crate::builtin::state::face_named;
use crate::geom::Face;
use crate::registry::BlockState;

/// The colour of a small light, dull if it is switched off.
fn glow(is_on: bool, paint: Paint) -> Paint {
    Paint::new(Pattern::Grain, if is_on { paint.base } else { blend(paint.base, 0x201010, 2, 3) })
}

pub fn torch(state: BlockState, paint: Paint) -> Vec<Piece> {
    let pose = state.facing().map_or(Pose::Upright, Pose::Leaning);
    let head = Piece::boxes([[7, 8, 7, 9, 11, 9]], glow(state.get("lit") != "false", paint));
    vec![Piece::boxes([[7, 0, 7, 9, 8, 9]], TIMBER).posed(pose), head.posed(pose)]
}

pub fn lantern(state: BlockState, paint: Paint) -> Vec<Piece> {
    let chain = state.flag("hanging").then_some([7, 9, 7, 9, 16, 9]);
    let frame = [[5, 0, 5, 11, 1, 11], [4, 7, 4, 12, 8, 12], [6, 8, 6, 10, 9, 10]];
    vec![Piece::boxes([[5, 1, 5, 11, 7, 11]], paint), Piece::boxes(frame.into_iter().chain(chain), METAL)]
}

pub fn campfire(state: BlockState, paint: Paint) -> Vec<Piece> {
    let logs = [[1, 0, 0, 5, 3, 16], [11, 0, 0, 15, 3, 16], [0, 3, 1, 16, 6, 5], [0, 3, 11, 16, 6, 15]];
    let flames = (state.get("lit") != "false").then(|| Piece::new(Solid::Cross(16), paint));
    [facing(state, logs, TIMBER)].into_iter().chain(flames).collect()
}

pub fn chest(state: BlockState, paint: Paint) -> Vec<Piece> {
    let is_half = matches!(state.get("type"), "left" | "right");
    let (end, latch) = if is_half { (16, [15, 7, 0, 16, 11, 1]) } else { (15, [7, 7, 0, 9, 11, 1]) };
    let part = |cuboid, paint| facing(state, [mirrored_if(state.get("type") == "right", 0, cuboid)], paint);
    let (body, band, lid) = ([1, 0, 1, end, 9, 15], [1, 9, 1, end, 10, 15], [1, 10, 1, end, 14, 15]);
    vec![part(body, paint), part(band, METAL), part(lid, paint), part(latch, SLAB)]
}

pub fn bed(state: BlockState, paint: Paint) -> Vec<Piece> {
    let is_head = state.get("part") == "head";
    let frame = [[0, 3, 0, 16, 5, 16], [0, 0, 0, 2, 3, 2], [14, 0, 0, 16, 3, 2]];
    let frame = facing(state, frame.map(|cuboid| mirrored_if(!is_head, 2, cuboid)), TIMBER);
    let blanket = facing(state, [[0, 5, if is_head { 8 } else { 0 }, 16, 9, 16]], paint);
    let pillow = is_head.then(|| facing(state, [[0, 5, 0, 16, 8, 8], [2, 8, 1, 14, 10, 7]], LINEN));
    [blanket, frame].into_iter().chain(pillow).collect()
}

/// What stands on the floor at one of sixteen angles, the first of which faces south, or else faces a side.
fn rotated(state: BlockState, cuboids: &[Cuboid], paint: Paint) -> Piece {
    let piece = facing(state, cuboids.iter().copied(), paint);
    piece.posed(state.number("rotation").map_or(Pose::Upright, |rotation| Pose::Spun((rotation % 16 + 8) % 16)))
}

pub fn sign(state: BlockState, paint: Paint) -> Vec<Piece> {
    let cuboids: &[Cuboid] = match (state.name.contains("hanging"), state.facing()) {
        (true, _) => &[[1, 0, 7, 15, 10, 9], [3, 10, 7, 4, 16, 9], [12, 10, 7, 13, 16, 9]],
        (_, Some(_)) => &[[0, 4, 14, 16, 12, 16]],
        _ => &[[7, 0, 7, 9, 8, 9], [0, 8, 7, 16, 16, 9]],
    };
    vec![rotated(state, cuboids, paint)]
}

pub fn banner(state: BlockState, paint: Paint) -> Vec<Piece> {
    let (cloth, pole): (_, &[Cuboid]) = match state.facing() {
        Some(_) => ([1, -13, 13, 15, 14, 14], &[[1, 12, 14, 15, 14, 16]]),
        None => ([1, 3, 6, 15, 30, 7], &[[7, 0, 7, 9, 28, 9], [1, 28, 7, 15, 30, 9]]),
    };
    vec![rotated(state, &[cloth], paint), rotated(state, pole, TIMBER)]
}

pub fn head(state: BlockState, paint: Paint) -> Vec<Piece> {
    let cuboid = if state.facing().is_some() { [4, 4, 8, 12, 12, 16] } else { [4, 0, 4, 12, 8, 12] };
    vec![rotated(state, &[cuboid], paint)]
}

/// An open tub, and what its name says that it holds.
pub fn tub(state: BlockState, paint: Paint) -> Vec<Piece> {
    let walls = SIDES.map(|side| turned([0, 3, 0, 14, 16, 2], side));
    let content = state.name.strip_suffix("_cauldron").and_then(|name| materials::paint(BlockState::parse(name)));
    let depth = 6 + 3 * i32::from(state.number("level").unwrap_or(3).min(3));
    let content = content.map(|paint| Piece::boxes([[2, 3, 2, 14, depth, 14]], paint));
    [Piece::boxes(walls.into_iter().chain([[0, 0, 0, 16, 3, 16]]), paint)].into_iter().chain(content).collect()
}

pub fn hopper(state: BlockState, paint: Paint) -> Vec<Piece> {
    let sideways = state.facing().is_some_and(|face| face != Face::Down);
    let spout = if sideways { [6, 4, 0, 10, 8, 4] } else { [6, 0, 6, 10, 4, 10] };
    vec![facing(state, [[0, 10, 0, 16, 16, 16], [4, 4, 4, 12, 10, 12], spout], paint)]
}

pub fn piston(state: BlockState, paint: Paint) -> Vec<Piece> {
    vec![pointing(state, Solid::Boxes(vec![if state.flag("extended") { [0, 0, 0, 16, 12, 16] } else { CUBE }]), paint)]
}

/// A repeater or a comparator.
pub fn diode(state: BlockState, paint: Paint) -> Vec<Piece> {
    let slider = 4 + 2 * i32::from(state.number("delay").unwrap_or(4).clamp(1, 4));
    let studs = [[7, 2, 12, 9, 6, 14], [7, 2, 14 - slider, 9, 6, 16 - slider]];
    vec![Piece::boxes([[0, 0, 0, 16, 2, 16]], SLAB), facing(state, studs, glow(state.flag("powered"), paint))]
}

pub fn wire(state: BlockState, paint: Paint) -> Vec<Piece> {
    let arms = SIDES.into_iter().flat_map(|side| {
        let arms: &[Cuboid] = match state.side(side) {
            "side" | "true" => &[[7, 0, 0, 9, 1, 6]],
            "up" => &[[7, 0, 0, 9, 1, 6], [7, 1, 0, 9, 16, 1]],
            _ => &[],
        };
        arms.iter().map(move |&arm| turned(arm, side))
    });
    vec![Piece::boxes(arms.chain([[6, 0, 6, 10, 1, 10]]), paint)]
}

pub fn rail(state: BlockState, paint: Paint) -> Vec<Piece> {
    let (pattern, pose) = match state.get("shape") {
        "east_west" => (Pattern::Rail, Pose::Spun(4)),
        "south_east" => (Pattern::Bend, Pose::Upright),
        "south_west" => (Pattern::Bend, Pose::Spun(4)),
        "north_west" => (Pattern::Bend, Pose::Spun(8)),
        "north_east" => (Pattern::Bend, Pose::Spun(12)),
        shape => {
            let uphill = shape.strip_prefix("ascending_").and_then(face_named);
            (Pattern::Rail, uphill.map_or(Pose::Upright, Pose::Sloping))
        }
    };
    vec![Piece::new(Solid::Sheet, Paint { pattern, ..paint }).posed(pose)]
}
