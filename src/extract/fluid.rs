//! The faces of a fluid in one cell. Its top slopes towards lower neighbours, and merges where it is level.

use glam::IVec3;

use super::Surroundings;
use crate::geom::Face;
use crate::layout::{Instance, PART_FACE, SHAPE_SIZE};
use crate::model::Cover;
use crate::registry::{FluidLevel, FluidParts, Look, Looks, SOURCE_HEIGHT};

const FULL: u8 = 16;

pub enum FluidFace {
    /// Merges with its like that face this way.
    Sheet(Face, Instance),
    /// The back of a level surface, which merges apart from the cell's bottom.
    Underside(Instance),
    Sloping(Instance),
}

/// Hands over the faces that show. `look` is of the block that holds the fluid.
pub fn faces(
    looks: &Looks,
    around: &Surroundings,
    cell: IVec3,
    look: &Look,
    level: FluidLevel,
    mut emit: impl FnMut(FluidFace),
) {
    let FluidParts { full, top, underside, sloping } = &looks.fluids[level.fluid].parts;
    let height_at = |cell| {
        looks.blocks[around.block(cell).index()]
            .fluid
            .filter(|other| other.fluid == level.fluid)
            .map(|other| other.height)
    };
    let is_walled = |face: Face| {
        let beyond = looks.look(around.block(cell + face.normal()), || around.position(cell + face.normal()));
        look.opaque[face.index()] == Cover::FULL || beyond.opaque[face.opposite().index()] == Cover::FULL
    };
    let is_open = |face: Face| height_at(cell + face.normal()).is_none() && !is_walled(face);

    // Each corner is as high as the highest of the four cells around it, so neighbours agree on it.
    let is_submerged = height_at(cell + IVec3::Y).is_some();
    let mut corners = [FULL; 4];
    if !is_submerged {
        let height =
            |cell| height_at(cell).map_or(0, |height| if height_at(cell + IVec3::Y).is_some() { FULL } else { height });
        let heights: [[u8; 3]; 3] =
            std::array::from_fn(|z| std::array::from_fn(|x| height(cell + IVec3::new(x as i32 - 1, 0, z as i32 - 1))));
        corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(x, z)| heights[z][x].max(heights[z][x + 1]).max(heights[z + 1][x]).max(heights[z + 1][x + 1]));
    }
    let sloped = |face: Face| {
        let [low, high] = [0, 2].map(|corner| u32::from(corners[corner] - 1) | u32::from(corners[corner + 1] - 1) << 4);
        let Instance { shape, part } = sloping[face.index()];
        FluidFace::Sloping(Instance { shape: shape | SHAPE_SIZE.put(low), part: part | PART_FACE.put(high) })
    };

    for face in Face::ALL {
        match face {
            Face::Up
                if is_submerged
                    || look.opaque[face.index()] == Cover::FULL
                    || corners == [FULL; 4] && is_walled(face) => {}
            Face::Up if corners == [SOURCE_HEIGHT; 4] => {
                emit(FluidFace::Sheet(face, *top));
                emit(FluidFace::Underside(*underside));
            }
            Face::Up => emit(sloped(face)),
            _ if !is_open(face) => {}
            _ if face == Face::Down || corners == [FULL; 4] => emit(FluidFace::Sheet(face, full[face.index()])),
            _ => emit(sloped(face)),
        }
    }
}
