//! What a view can show of a grid, as the host bounds it. It errs on the side of showing more than culling keeps.

use glam::{IVec3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::frame::Frame;
use crate::geom::{Bounds, CHUNK_SIDE, Face, Projection, chunk_at};
use crate::layout::{MAX_DISTANCE, MESH_RUN, RUNS};

/// In blocks. It covers rounding, and overlays that are lifted off a cell's side.
const TOLERANCE: f32 = 0.5;

/// A view in a grid's own space: positions are relative to the eye, or to the corner of its chunk.
pub struct Frustum {
    /// The chunk of the eye.
    pub chunk: IVec3,
    pub eye: Vec3,
    pub forward: Vec3,
    pub clip_from_eye: Mat4,
    /// The chunk render distance, which is negative if the budget holds nothing.
    pub distance: i32,
    /// The chunks that are drawn.
    pub range: Bounds,
    sides: [Vec4; 4],
    is_orthographic: bool,
    culls: bool,
    /// How far geometry can lie outside its chunk, with the tolerance.
    margin: f32,
}

impl Frustum {
    /// `cut` is the number of shells of chunks that fit the budget, if not all do.
    pub fn new(Frame { world, camera, settings, .. }: &Frame, aspect: f64, cut: Option<u32>) -> Self {
        let chunk = chunk_at(camera.eye);
        let distance =
            (settings.distance.min(MAX_DISTANCE) as i32).min(cut.map_or(i32::MAX, |shells| shells as i32 - 1));
        let shown = world.iter().flat_map(|world| world.shown()).copied().fold(Bounds::EMPTY, Bounds::union);
        let cube = u32::try_from(distance).map_or(Bounds::EMPTY, |distance| Bounds::around(chunk, distance));
        let clip_from_eye = camera.clip_from_eye(aspect).as_mat4();
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_eye.row(row));
        Self {
            chunk,
            eye: (camera.eye - chunk.as_dvec3() * f64::from(CHUNK_SIDE)).as_vec3(),
            forward: camera.axes()[2].as_vec3(),
            clip_from_eye,
            distance,
            range: cube.intersection(shown),
            sides: [w + x, w - x, w + y, w - y],
            is_orthographic: matches!(camera.projection, Projection::Orthographic { .. }),
            culls: settings.culling,
            margin: world.map_or(0, |world| world.registry().max_padding().saturating_sub(1)) as f32 + TOLERANCE,
        }
    }

    /// A bit for each run that may show, of any segment in a box of chunks.
    pub fn runs_in_view(&self, chunks: Bounds) -> u8 {
        let chunks = chunks.intersection(self.range);
        if chunks.is_empty() {
            return 0;
        }
        if !self.culls {
            return (1 << RUNS) - 1;
        }
        let [least, greatest] =
            [self.corner_of(chunks.min) - self.margin, self.corner_of(chunks.max + 1) + self.margin];
        let facings =
            Face::ALL.into_iter().map(|face| u8::from(self.can_face_eye(face, [least, greatest])) << face.index());
        if self.touches([least, greatest]) { facings.sum::<u8>() | 1 << MESH_RUN } else { 0 }
    }

    /// From the eye, for a chunk in range.
    pub fn corner_of(&self, chunk: IVec3) -> Vec3 {
        ((chunk - self.chunk) * CHUNK_SIDE).as_vec3() - self.eye
    }

    pub fn can_face_eye(&self, face: Face, [least, greatest]: [Vec3; 2]) -> bool {
        let plane = if face.is_positive() { least } else { greatest };
        let towards = if self.is_orthographic { self.forward } else { plane }[face.axis()];
        if face.is_positive() { towards < 0.0 } else { towards > 0.0 }
    }

    pub fn touches(&self, [least, greatest]: [Vec3; 2]) -> bool {
        let (centre, size) = ((least + greatest).extend(2.0), greatest - least);
        self.sides.iter().all(|side| side.dot(centre) + side.xyz().abs().dot(size) >= 0.0)
    }

    /// The rectangle around a box on the screen, from (0, 0) at the top left to (1, 1), and the box's greatest w.
    pub fn footprint(&self, [least, greatest]: [Vec3; 2]) -> ([Vec2; 2], f32) {
        let (corner, size) = (self.clip_from_eye * least.extend(1.0), greatest - least);
        let [x, y, z] = [0, 1, 2].map(|axis| self.clip_from_eye.col(axis) * size[axis]);
        let corners = [corner, corner + x, corner + y, corner + x + y].map(|near| [near, near + z]);
        let (mut rectangle, mut farthest) = ([Vec2::ONE, Vec2::ZERO], 0.0f32);
        for corner in corners.as_flattened() {
            let point = (corner.xy() / corner.w * 0.5 + 0.5).clamp(Vec2::ZERO, Vec2::ONE);
            // A box that reaches behind the eye may cover anything.
            let [low, high] = if corner.w > 0.0 { [point; 2] } else { [Vec2::ZERO, Vec2::ONE] };
            (rectangle, farthest) = ([rectangle[0].min(low), rectangle[1].max(high)], farthest.max(corner.w));
        }
        (rectangle, farthest)
    }
}
