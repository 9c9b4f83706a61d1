//! Plants, snow and fluids.

use super::cuboid::mirrored_if;
use super::{Piece, Pose, Solid, pointing};
use crate::builtin::paint::{Paint, Pattern};
use crate::geom::Face;
use crate::registry::BlockState;

fn layer(height: u8, paint: Paint) -> Vec<Piece> {
    vec![Piece::boxes([[0, 0, 0, 16, height.into(), 16]], paint)]
}

/// For icons. In a world, a fluid has the shape that its neighbours give it.
pub fn fluid(_: BlockState, paint: Paint) -> Vec<Piece> {
    layer(14, paint)
}

pub fn snow(state: BlockState, paint: Paint) -> Vec<Piece> {
    layer(2 * state.number("layers").unwrap_or(1).clamp(1, 8), paint)
}

/// A plant that rises out of the ground until it is `ripe`.
pub fn crop(state: BlockState, paint: Paint, ripe: u8) -> Vec<Piece> {
    vec![Piece::new(Solid::Cross(6 + 10 * state.number("age").unwrap_or(ripe).min(ripe) / ripe), paint)]
}

/// A sheet on each side that the state names, or on every side if it names none.
pub fn creeper(state: BlockState, paint: Paint) -> Vec<Piece> {
    let clings = |side: &Face| state.side(*side) == "true";
    let is_loose = !Face::ALL.iter().any(clings);
    let sides = Face::ALL.into_iter().filter(|side| is_loose || clings(side));
    let paint = Paint { pattern: Pattern::Creeper, ..paint };
    sides.map(|side| Piece::new(Solid::Sheet, paint).posed(Pose::Pointing(side.opposite()))).collect()
}

pub fn crystals(state: BlockState, paint: Paint) -> Vec<Piece> {
    vec![pointing(state, Solid::Crystals, Paint { pattern: Pattern::Fibre, ..paint })]
}

pub fn dripstone(state: BlockState, paint: Paint) -> Vec<Piece> {
    let steps = match state.get("thickness") {
        "base" | "middle" => [[3, 0, 3, 13, 8, 13], [4, 8, 4, 12, 16, 12]],
        "frustum" => [[4, 0, 4, 12, 8, 12], [5, 8, 5, 11, 16, 11]],
        _ => [[6, 0, 6, 10, 6, 10], [7, 6, 7, 9, 12, 9]],
    };
    vec![Piece::boxes(steps.map(|step| mirrored_if(state.get("vertical_direction") == "down", 1, step)), paint)]
}
