//! Caps: the faces on a node's side that its neighbour of the same level hides.
//!
//! A view draws them where it shows that neighbour at another level. Each level's part of the picture is then closed
//! by itself, so there is no crack where two meet, whatever their blocks and wherever the eye is.

use glam::IVec3;

use super::merge::Sheets;
use super::{Placed, Surroundings, hides};
use crate::geom::{CHUNK_SIDE, Face};
use crate::layout::*;
use crate::registry::{BlockId, Class, Looks, MAX_LIGHT, Part};
use crate::world::{Chunk, set_bits};

/// Under this many cubes a cap is seldom seen, and takes its side's commonest block so that it merges.
const BURIED: i32 = 4;

/// Adds the caps of a chunk's side, which all face that way.
pub fn find(
    looks: &Looks,
    around: &Surroundings,
    blocks: &[BlockId; Chunk::VOLUME],
    side: Face,
    sheets: &mut Sheets,
    into: &mut Vec<Placed>,
) {
    let Some(neighbour) = around.neighbour(side) else { return };
    let is_cube = |block| looks.class(block) == Class::Cube;
    let (first, along) = (side.normal().max(IVec3::ZERO) * (CHUNK_SIDE - 1), IVec3::AXES[side.tangents()[0]]);
    let (mut buried, mut commonest, mut lead) = ([0u16; CHUNK_SIDE as usize], BlockId::AIR, 0);
    for (step, buried) in (0..).zip(&mut buried) {
        let foot = first + along * step;
        let mut cubes_above =
            (0..BURIED).take_while(|y| is_cube(around.block(foot.with_y(CHUNK_SIDE + y)))).count() as i32;
        for cell in (0..CHUNK_SIDE).rev().map(|y| foot.with_y(y)) {
            let (block, next) = (blocks[Chunk::index(cell)], cell + side.normal());
            let cover = std::mem::replace(&mut cubes_above, 0);
            if is_cube(block) {
                cubes_above = cover + 1;
            } else if looks.class(block) == Class::Empty {
                continue;
            }
            let beyond = neighbour.get(next);
            if cubes_above > BURIED && is_cube(beyond) {
                *buried |= 1 << cell.y;
                // The Boyer-Moore majority vote.
                commonest = if lead == 0 { block } else { commonest };
                lead += if block == commonest { 1 } else { -1 };
                continue;
            }
            let (look, beyond) =
                (looks.look(block, || around.position(cell)), looks.look(beyond, || around.position(next)));
            let is_cap = |part: &&Part| {
                let is_solid_side = SHAPE_RUN.get(part.instance.shape) as usize == side.index()
                    && SHAPE_TRANSLUCENT.get(part.instance.shape) == 0;
                is_solid_side && part.cull == Some(side) && hides(beyond, side, look, part)
            };
            for sheet in look.sheets[side.index()].iter().filter(is_cap) {
                sheets.add(cell, Placed::new(looks, around, cell, sheet.instance));
            }
            for &Part { instance, .. } in looks.parts[look.parts.clone()].iter().filter(is_cap) {
                into.push(Placed::loose(looks, around, cell, instance));
            }
        }
    }
    if let Some(sheet) = looks.look(commonest, IVec3::default).sheets[side.index()] {
        let placed = Placed::new(looks, around, first, sheet.instance);
        for (step, &buried) in (0..).zip(&buried) {
            set_bits(buried).for_each(|y| sheets.add((first + along * step).with_y(y as i32), placed));
        }
    }
    sheets.merge_into(side, into);
}

/// The square root of a cap's sky light. It fades with the depth under where the sun ends, as it does in water.
pub fn sky_light(around: &Surroundings, shape: u32) -> u8 {
    let (Some(sunlight), side) = (&around.sunlight, Face::ALL[SHAPE_RUN.get(shape) as usize]) else { return u8::MAX };
    let [x, y, z, width, height] =
        [SHAPE_X, SHAPE_Y, SHAPE_Z, SHAPE_WIDTH, SHAPE_HEIGHT].map(|field| field.get(shape) as i32);
    let cell = IVec3::new(x, y + height, z) + IVec3::AXES[side.tangents()[0]] * (width / 2);
    let top = |cell: IVec3| {
        let (column, within) = ((cell >> CHUNK_SIDE.ilog2()) + 1, (cell & (CHUNK_SIDE - 1)).as_usizevec3());
        sunlight.heights[(column.x + 3 * column.z) as usize].tops[within.z][within.x]
    };
    let depth = top(cell).min(top(cell + side.normal())).saturating_sub(around.position(cell).y);
    // The other level's ground is lower by more, the wider the cells are.
    let depth = depth.saturating_sub(around.level as i32).clamp(0, MAX_LIGHT.into());
    u8::MAX / MAX_LIGHT * (MAX_LIGHT - depth as u8)
}
