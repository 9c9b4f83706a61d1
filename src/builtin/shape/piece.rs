//! One part of a block: a solid, how it is placed, and its paint.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::cuboid::{self, Cuboid};
use crate::builtin::paint::Paint;
use crate::geom::Face;
use crate::model::{Model, Surface, Vertex};

#[derive(Clone, Debug, PartialEq)]
pub enum Solid {
    Boxes(Vec<Cuboid>),
    /// Crossed sheets that show this many rows from the top of the texture.
    Cross(u8),
    /// A two-sided sheet just off the floor.
    Sheet,
    Crystals,
}

/// How a solid is moved, texture and all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pose {
    Upright,
    /// Clockwise from above, by sixteenths of a turn.
    Spun(u8),
    /// Its top looks this way.
    Pointing(Face),
    /// Out from the wall behind it, as a torch does.
    Leaning(Face),
    /// A floor that climbs this way.
    Sloping(Face),
    /// Shrunk to stand on a flower pot.
    Potted,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub solid: Solid,
    pub pose: Pose,
    pub paint: Paint,
}

impl Piece {
    pub fn new(solid: Solid, paint: Paint) -> Self {
        Self { solid, pose: Pose::Upright, paint }
    }

    pub fn boxes(cuboids: impl IntoIterator<Item = Cuboid>, paint: Paint) -> Self {
        Self::new(Solid::Boxes(cuboids.into_iter().collect()), paint)
    }

    pub fn posed(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Whether its texture alone is a good picture of it.
    pub fn is_flat(&self) -> bool {
        matches!(self.solid, Solid::Cross(_) | Solid::Sheet)
    }

    /// Each surface's slot is the [`Face::index`] of the paint that it shows.
    pub fn model(&self) -> Model {
        let model = match &self.solid {
            Solid::Boxes(cuboids) => cuboid::model(cuboids),
            Solid::Cross(rows) => cross(f32::from(*rows) / 16.0),
            Solid::Sheet => sheet(),
            Solid::Crystals => crystals(),
        };
        model.moved(self.pose.motion())
    }
}

impl Pose {
    /// About the cell's centre.
    fn motion(self) -> Affine3A {
        let towards = |face: Face| {
            let normal = face.normal().as_vec3();
            Affine3A::from_rotation_y((-normal.x).atan2(-normal.z))
        };
        let tip = |turns: f32| Affine3A::from_rotation_x(-turns * TAU);
        match self {
            Self::Upright | Self::Pointing(Face::Up) => Affine3A::IDENTITY,
            Self::Spun(sixteenths) => Affine3A::from_rotation_y(f32::from(sixteenths) * -TAU / 16.0),
            Self::Pointing(Face::Down) => tip(0.5),
            Self::Pointing(face) => towards(face) * tip(0.25),
            Self::Leaning(face) => towards(face) * Affine3A::from_translation(Vec3::new(0.0, 0.16, 0.3)) * tip(0.06),
            Self::Potted => Affine3A::from_translation(Vec3::Y / 8.0) * Affine3A::from_scale(Vec3::splat(0.625)),
            Self::Sloping(face) => {
                let shear = glam::Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::Z - Vec3::Y);
                towards(face) * Affine3A::from_mat3_translation(shear, Vec3::Y / 2.0)
            }
        }
    }
}

fn cross(height: f32) -> Model {
    let mut model = Model::cross();
    for corner in model.quads.iter_mut().flat_map(|quad| &mut quad.corners) {
        corner.position.y *= height;
        corner.uv.y *= height;
    }
    model
}

fn sheet() -> Model {
    let corners = Face::Up.corners(Vec3::ZERO, Vec3::new(1.0, 1.0 / 32.0, 1.0));
    let [a, b, c, d] = corners.map(|position| Vertex { position, uv: Face::Up.project(position) });
    Model::new().quad([a, b, c, d], Surface::default()).quad([d, c, b, a], Surface::default())
}

/// Five-sided pointed prisms that fan out from the floor.
fn crystals() -> Model {
    const SIDES: u32 = 5;
    // Each one's length, its tilt from upright and the bearing of that tilt, in radians.
    let prisms = [(0.92, 0.1, 0.0), (0.6, 0.6, 0.9), (0.5, 0.75, 3.0), (0.42, 0.7, 4.9)];
    prisms.into_iter().fold(Model::new(), |model, (length, tilt, bearing): (f32, f32, f32)| {
        let turn = Quat::from_rotation_y(bearing) * Quat::from_rotation_x(tilt);
        let vertex = |side: u32, radius: f32, along: f32| {
            let around = Vec2::from_angle(side as f32 * TAU / SIDES as f32) * radius;
            let position = Vec3::new(0.5, 0.0, 0.5) + turn * Vec3::new(around.x, along, -around.y) * length;
            Vertex { position, uv: Vec2::new(0.5 + around.x * 2.0, 1.0 - along) }
        };
        let edges = (0..SIDES).flat_map(|side| [vertex(side, 0.11, 0.0), vertex(side, 0.18, 0.72)]);
        let tip = 2 * SIDES;
        let triangles = (0..SIDES).flat_map(|side| {
            let (foot, next) = (2 * side, 2 * (side + 1) % tip);
            [[foot, next, next + 1], [next + 1, foot + 1, foot], [foot + 1, next + 1, tip]]
        });
        model.mesh(edges.chain([vertex(0, 0.0, 1.0)]).collect(), triangles.collect(), Surface::default())
    })
}
