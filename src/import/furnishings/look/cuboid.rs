//! The boxes of entity models, whose six sides are unfolded on one texture.

use glam::{Affine3A, Vec2, Vec3};

use super::{shift, turn};
use crate::geom::Face;
use crate::model::{Model, Surface, Vertex};

/// Lengths are in texels, of which a block has 16.
#[derive(Clone, Copy)]
pub struct Cuboid {
    /// The top left of its unfolded sides.
    uv: Vec2,
    least: Vec3,
    size: Vec3,
    grown: f32,
    is_mirrored: bool,
    has_inside: bool,
    only: Option<Face>,
    /// The part of its width that is drawn.
    span: [f32; 2],
    motion: Affine3A,
}

pub fn cuboid(uv: [i16; 2], least: [i16; 3], size: [i16; 3]) -> Cuboid {
    let (uv, [least, size]) = (uv.map(f32::from).into(), [least, size].map(|point| point.map(f32::from).into()));
    let motion = Affine3A::IDENTITY;
    Cuboid { uv, least, size, grown: 0.0, is_mirrored: false, has_inside: false, only: None, span: [0.0, 1.0], motion }
}

impl Cuboid {
    /// On every side, with the same texels.
    pub fn grown(self, by: f32) -> Self {
        Self { grown: self.grown + by, ..self }
    }

    pub fn mirrored(self) -> Self {
        Self { is_mirrored: true, ..self }
    }

    /// For one whose holes show its far sides.
    pub fn hollow(self) -> Self {
        Self { has_inside: true, ..self }
    }

    /// For a flat one whose texture has only a front, which shows from behind too.
    pub fn backed(self) -> Self {
        Self { has_inside: true, only: Some(Face::North), ..self }
    }

    /// The half on the lesser or the greater side along x.
    pub fn half(self, is_greater: bool) -> Self {
        Self { span: if is_greater { [0.5, 1.0] } else { [0.0, 0.5] }, ..self }
    }

    pub fn at(self, x: f32, y: f32, z: f32) -> Self {
        self.moved(shift(x / 16.0, y / 16.0, z / 16.0))
    }

    /// In degrees about x, then y, then z.
    pub fn turned(self, x: f32, y: f32, z: f32) -> Self {
        self.moved(turn(x, y, z))
    }

    pub fn moved(self, motion: Affine3A) -> Self {
        Self { motion: motion * self.motion, ..self }
    }

    /// The texel at a point of a side of the unit cube.
    fn texel(&self, face: Face, point: Vec3) -> Vec2 {
        let Vec3 { x: width, z: depth, .. } = self.size;
        let Vec3 { x, y, z } = self.size * if self.is_mirrored { point.with_x(1.0 - point.x) } else { point };
        let offset = match face {
            Face::Down => [x, -z],
            Face::Up => [width + x, -z],
            Face::North => [x, y],
            Face::South => [2.0 * width + depth - x, y],
            _ if (face == Face::West) != self.is_mirrored => [-z, y],
            _ => [width + z, y],
        };
        self.uv + depth + Vec2::from(offset)
    }

    pub fn add_to(&self, mut model: Model, texture_size: Vec2, motion: Affine3A) -> Model {
        let (motion, [from, to]) = (motion * self.motion, self.span);
        let (least, size) = (self.least - self.grown, self.size + 2.0 * self.grown);
        for face in Face::ALL.into_iter().filter(|&face| self.only.is_none_or(|only| only == face)) {
            let is_cut = (face == Face::West && from > 0.0) || (face == Face::East && to < 1.0);
            if is_cut || face.tangents().iter().any(|&axis| self.size[axis] == 0.0) {
                continue;
            }
            let mut corners = face.corners(Vec3::X * from, Vec3::ONE.with_x(to)).map(|point| Vertex {
                position: motion.transform_point3((least + point * size) / 16.0),
                uv: self.texel(face, point) / texture_size,
            });
            model = model.quad(corners, surface());
            if self.has_inside {
                corners.reverse();
                model = model.quad(corners, surface());
            }
        }
        model
    }
}

/// Entities take no ambient occlusion.
pub fn surface() -> Surface {
    Surface { occluded: false, ..Surface::default() }
}

/// A side of a box, in blocks, that shows the part of a texture between a top left and a bottom right.
pub fn panel(face: Face, [least, greatest]: [Vec3; 2], [first, last]: [Vec2; 2], motion: Affine3A) -> [Vertex; 4] {
    let (positions, uvs) = (face.corners(least, greatest), [first, first.with_y(last.y), last, last.with_y(first.y)]);
    std::array::from_fn(|index| Vertex { position: motion.transform_point3(positions[index]), uv: uvs[index] })
}

pub const WHOLE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];

#[cfg(test)]
mod tests {
    use super::*;

    /// The well-known layout of a skin's right arm, which is 4 by 12 by 4 at 40, 16.
    #[test]
    fn sides_unfold_as_on_a_skin() {
        let arm = cuboid([40, 16], [0; 3], [4, 12, 4]);
        let corners = |arm: Cuboid| {
            let quads = arm.add_to(Model::new(), Vec2::ONE, Affine3A::IDENTITY).quads;
            Vec::from_iter(quads.iter().map(|quad| quad.corners[0].uv.min(quad.corners[2].uv).as_ivec2().to_array()))
        };
        assert_eq!(corners(arm), [[40, 20], [48, 20], [44, 16], [48, 16], [44, 20], [52, 20]]);
        assert_eq!(corners(arm.mirrored())[..2], [[48, 20], [40, 20]]);
    }
}
