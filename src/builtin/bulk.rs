//! What a block counts as from afar, going by its name, for when there is no registry yet.

use super::paint::Pattern;
use super::shape::{self, Piece, Pose, Solid};
use super::traits::{self, Liquid};
use crate::registry::{BlockState, Bulk};

/// The side of a block, in the units of its boxes.
const SIDE: i32 = 16;

/// Close to what a registry finds for the built-in shape, but with nothing painted or baked.
pub fn bulk(text: &str) -> Bulk {
    let state = BlockState::parse(text);
    if Liquid::of(state).is_some() {
        return Bulk::Fluid;
    }
    let pieces = shape::pieces(state);
    let boxes = Vec::from_iter(pieces.iter().flat_map(|piece| match &piece.solid {
        Solid::Boxes(boxes) => &boxes[..],
        _ => &[],
    }));
    let full_axes = |cuboid: &[i32; 6]| (0..3).filter(|&axis| cuboid[axis + 3] - cuboid[axis] >= SIDE).count();
    if boxes.iter().any(|cuboid| full_axes(cuboid) == 3) {
        return match pieces[0].paint.pattern {
            Pattern::Leaves | Pattern::Needles => Bulk::Loose,
            Pattern::Glass | Pattern::Stained | Pattern::Ice => Bulk::Wall,
            _ => Bulk::Solid,
        };
    }
    let row = |z: i32| {
        let crossed = boxes.iter().filter(|cuboid| (cuboid[2]..cuboid[5]).contains(&z));
        crossed.fold(0_u32, |row, cuboid| row | ((1 << cuboid[3].clamp(0, SIDE)) - (1 << cuboid[0].clamp(0, SIDE))))
    };
    let is_broad = 2 * (0..SIDE).map(|z| row(z).count_ones() as i32).sum::<i32>() >= SIDE * SIDE;
    let is_drawn = is_broad || boxes.iter().any(|cuboid| full_axes(cuboid) == 2);
    let lies_flat = |piece: &Piece| piece.solid == Solid::Sheet && !matches!(piece.pose, Pose::Pointing(_));
    let (floor, top) = boxes.iter().fold((SIDE, 0), |(floor, top), cuboid| (floor.min(cuboid[1]), top.max(cuboid[4])));
    if is_drawn && 2 * (top - floor) >= SIDE {
        Bulk::Wall
    } else if traits::is_wet(state) {
        Bulk::Fluid
    } else if is_drawn || pieces.iter().any(lies_flat) {
        Bulk::Loose
    } else if traits::light(state).is_some_and(|(level, _)| level > 0) {
        Bulk::Lamp
    } else {
        Bulk::None
    }
}
