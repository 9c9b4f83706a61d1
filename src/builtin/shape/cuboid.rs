//! Boxes in sixteenths of a block.

use glam::{IVec3, Vec3};

use crate::geom::Face;
use crate::model::Model;

/// The least corner, then the greatest.
pub type Cuboid = [i32; 6];

pub const CUBE: Cuboid = [0, 0, 0, 16, 16, 16];

/// Turns a box about the cell's upright axis so that its north side looks the given way.
pub fn turned(cuboid @ [x0, y0, z0, x1, y1, z1]: Cuboid, facing: Face) -> Cuboid {
    match facing {
        Face::East => [16 - z1, y0, x0, 16 - z0, y1, x1],
        Face::South => [16 - x1, y0, 16 - z1, 16 - x0, y1, 16 - z0],
        Face::West => [z0, y0, 16 - x1, z1, y1, 16 - x0],
        _ => cuboid,
    }
}

/// Reflects a box through the cell's centre along an axis, if asked to.
pub fn mirrored_if(mirror: bool, axis: usize, mut cuboid: Cuboid) -> Cuboid {
    if mirror {
        (cuboid[axis], cuboid[axis + 3]) = (16 - cuboid[axis + 3], 16 - cuboid[axis]);
    }
    cuboid
}

/// The boxes, less the faces that another of them covers. Those would cost an instance each, and show in glass.
pub fn model(cuboids: &[Cuboid]) -> Model {
    let corners = |cuboid: &Cuboid| [&cuboid[..3], &cuboid[3..]].map(|end| IVec3::from_slice(end).as_vec3() / 16.0);
    let mut model = cuboids.iter().map(corners).fold(Model::new(), |model, [min, max]| model.cuboid(min, max));
    model.quads.retain(|quad| {
        let outwards: Vec3 = Face::ALL[quad.surface.slot].normal().as_vec3() / 32.0;
        let outside = quad.corners.map(|corner| corner.position + outwards);
        !cuboids.iter().map(corners).any(|[min, max]| outside.iter().all(|&point| point.clamp(min, max) == point))
    });
    model
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steps_underside_is_left_out() {
        assert_eq!(model(&[[0, 0, 0, 16, 8, 16], [0, 8, 0, 16, 16, 8]]).quads.len(), 11);
    }
}
