//! The six sides of a block.

use glam::{IVec3, Vec2, Vec3};

/// A side of a block, or the direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Face {
    /// Towards -x.
    West,
    /// Towards +x.
    East,
    /// Towards -y.
    Down,
    /// Towards +y.
    Up,
    /// Towards -z.
    North,
    /// Towards +z.
    South,
}

impl Face {
    /// Every face, in the order of [`Self::index`].
    pub const ALL: [Self; 6] = [Self::West, Self::East, Self::Down, Self::Up, Self::North, Self::South];

    /// Twice the axis, plus one on the positive side.
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The axis that the face is perpendicular to: 0 for x, 1 for y, 2 for z.
    pub const fn axis(self) -> usize {
        self.index() / 2
    }

    /// Whether the face looks along its axis rather than against it.
    pub const fn is_positive(self) -> bool {
        self.index() % 2 == 1
    }

    /// The face on the other side of the block.
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self.index() ^ 1]
    }

    /// The step to the neighbour on this side.
    pub const fn normal(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z][self.index()]
    }

    /// The face whose normal is closest to a direction.
    pub fn nearest(direction: Vec3) -> Self {
        let axis = direction.abs().max_position();
        Self::ALL[2 * axis + usize::from(direction[axis] > 0.0)]
    }

    /// The texture coordinates of a point of the unit cube when an upright texture is projected onto this face.
    pub fn project(self, point: Vec3) -> Vec2 {
        let Vec3 { x, y, z } = point;
        match self {
            Self::West => Vec2::new(z, 1.0 - y),
            Self::East => Vec2::new(1.0 - z, 1.0 - y),
            Self::Down => Vec2::new(x, 1.0 - z),
            Self::Up => Vec2::new(x, z),
            Self::North => Vec2::new(1.0 - x, 1.0 - y),
            Self::South => Vec2::new(x, 1.0 - y),
        }
    }

    /// This side's corners of the box from `min` to `max`, anticlockwise from outside:
    /// the top left, bottom left, bottom right and top right of an upright texture.
    pub fn corners(self, min: Vec3, max: Vec3) -> [Vec3; 4] {
        // One octal digit a corner, whose bits say which of x, y and z come from `max`.
        let picks = [[2, 0, 4, 6], [7, 5, 1, 3], [4, 0, 1, 5], [2, 6, 7, 3], [3, 1, 0, 2], [6, 4, 5, 7]];
        picks[self.index()]
            .map(|pick: u8| Vec3::select(glam::BVec3::new(pick & 1 != 0, pick & 2 != 0, pick & 4 != 0), max, min))
    }

    /// The two axes that span the face, in the order that instances and shaders use.
    pub(crate) const fn tangents(self) -> [usize; 2] {
        [[2, 1], [0, 2], [0, 1]][self.axis()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_wind_outwards_from_the_textures_top_left() {
        for face in Face::ALL {
            let corners = face.corners(Vec3::ZERO, Vec3::ONE);
            assert_eq!((corners[1] - corners[0]).cross(corners[2] - corners[0]), face.normal().as_vec3());
            assert_eq!(corners.map(|corner| face.project(corner)), [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X]);
            assert!(corners.iter().all(|corner| corner[face.axis()] == f32::from(face.is_positive())));
        }
    }
}
