//! Turns and mirrors models.

use std::borrow::Cow;

use glam::{Affine3A, IVec3, Mat3, Vec3};

use super::Model;
use crate::geom::Face;
use crate::layout::UNITS_PER_BLOCK;

impl Model {
    /// Turns it about the middle of its cell by quarter turns, anticlockwise as seen from outside a face. Each surface
    /// keeps its slot and texture, and the side that can hide it turns too.
    ///
    /// ```
    /// # use ashvox::{Face, Model};
    /// let facing_north = Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0]).cuboid([0.0, 0.5, 0.0], [1.0, 1.0, 0.5]);
    /// let facing_west_upside_down = facing_north.turned(Face::Up, 1).mirrored(Face::Up);
    /// ```
    pub fn turned(self, seen_from: Face, quarter_turns: i32) -> Self {
        let axis = seen_from.normal().as_vec3();
        let turn = |vector| (0..quarter_turns.rem_euclid(4)).fold(vector, |it, _| axis.cross(it) + axis * axis.dot(it));
        self.mapped(turn)
    }

    /// Mirrors it in its cell, textures and all, so that a face and its opposite change places. Surfaces keep their
    /// slots, and are seen from the mirrored side.
    pub fn mirrored(self, face: Face) -> Self {
        let axis = face.normal().as_vec3();
        self.mapped(|vector| vector - 2.0 * axis * axis.dot(vector))
    }

    /// Moved by so many model units.
    pub(crate) fn shifted(&self, units: IVec3) -> Cow<'_, Self> {
        let motion = Affine3A::from_translation(units.as_vec3() / UNITS_PER_BLOCK as f32);
        if units == IVec3::ZERO { Cow::Borrowed(self) } else { Cow::Owned(self.clone().moved(motion)) }
    }

    fn mapped(self, linear: impl Fn(Vec3) -> Vec3) -> Self {
        let [x, y, z] = Vec3::AXES.map(linear);
        self.moved(Affine3A::from_mat3(Mat3::from_cols(x, y, z)))
    }

    /// About the middle of its cell. A surface whose cull face no longer lies along an axis is never hidden.
    pub(crate) fn moved(mut self, motion: Affine3A) -> Self {
        let quads = self.quads.iter_mut().map(|quad| (&mut quad.corners[..], &mut quad.surface));
        let meshes = self.meshes.iter_mut().map(|mesh| (&mut mesh.vertices[..], &mut mesh.surface));
        for (vertices, surface) in quads.chain(meshes) {
            for vertex in vertices {
                vertex.position = motion.transform_point3(vertex.position - 0.5) + 0.5;
            }
            let normal = surface.cull.map(|face| motion.transform_vector3(face.normal().as_vec3()));
            surface.cull = normal.filter(|normal| normal.abs().max_element() > 0.999).map(Face::nearest);
        }
        if motion.matrix3.determinant() < 0.0 {
            self.quads.iter_mut().for_each(|quad| quad.corners.swap(1, 3));
            self.meshes.iter_mut().flat_map(|mesh| &mut mesh.triangles).for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use glam::Quat;

    use super::*;
    use crate::model::Vertex;

    /// A cube of quads, and the same as triangles.
    fn cube() -> Model {
        let add = |model: Model, quad: super::super::Quad| {
            model.mesh(quad.corners.into(), vec![[0, 1, 2], [2, 3, 0]], quad.surface)
        };
        Model::cube().quads.into_iter().fold(Model::cube(), add)
    }

    #[track_caller]
    fn check(model: &Model, motion: impl Fn(Vec3) -> Vec3) {
        let quads = model.quads.iter().map(|quad| ([0, 1, 2].map(|index| quad.corners[index]), quad.surface));
        let triangles = model.meshes.iter().flat_map(|mesh| {
            mesh.triangles.iter().map(|triangle| (triangle.map(|index| mesh.vertices[index as usize]), mesh.surface))
        });
        for (corners, surface) in quads.chain(triangles) {
            let (was, [a, b, c]) = (Face::ALL[surface.slot], corners.map(|corner| corner.position));
            let faces = motion(was.normal().as_vec3()).round();
            assert_eq!(((b - a).cross(c - a), surface.cull), (faces, Some(Face::nearest(faces))));
            let expected = was
                .corners(Vec3::ZERO, Vec3::ONE)
                .map(|corner| Vertex { position: (motion(corner - 0.5) + 0.5).round(), uv: was.project(corner) });
            assert!(corners.iter().all(|corner| expected.contains(corner)));
        }
    }

    #[test]
    fn winding_cull_faces_slots_and_textures_follow_every_turn_and_mirror() {
        for face in Face::ALL {
            for turns in -5..6 {
                let rotation = Quat::from_axis_angle(face.normal().as_vec3(), turns as f32 * FRAC_PI_2);
                check(&cube().turned(face, turns), |vector| rotation * vector);
            }
            check(&cube().mirrored(face), |vector| vector.reflect(face.normal().as_vec3()));
        }
    }
}
