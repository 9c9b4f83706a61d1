//! What a view can show of a grid, as the host bounds it. It errs on the side of showing more than culling keeps.

use std::sync::Arc;

use glam::{IVec3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use crate::extract::Cluster;
use crate::frame::{Frame, Lens, Viewport};
use crate::geom::{Bounds, CHUNK_SIDE, Face};
use crate::layout::{MAX_DISTANCE, MESH_RUN, RUNS};

/// In blocks. It covers rounding, and overlays that are lifted off a cell's side.
const TOLERANCE: f32 = 0.5;

/// What a view may show of a cluster.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    /// A bit for each: of any member, and of each.
    pub runs: u8,
    pub members: [u8; Cluster::MEMBERS],
    /// It serves only to order the clusters of one view.
    pub distance: u32,
}

/// The nodes and caps that a view with levels of detail draws.
pub type Selection = FxHashMap<Cluster, Sighting>;

/// How much of a box is in a frustum.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    None,
    Partly,
    Wholly,
}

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
    pub selection: Option<Arc<Selection>>,
    /// A row for the plane of each.
    sides: Mat4,
    pub is_orthographic: bool,
    /// Whether what lies behind the eye shows too.
    is_endless: bool,
    culls: bool,
    /// How far geometry can lie outside its chunk, with the tolerance.
    margin: f32,
}

impl Frustum {
    /// `cut` is the number of shells of chunks that fit the budget, if not all do.
    pub fn new(frame @ Frame { world, camera, settings, .. }: &Frame, size: UVec2, cut: Option<u32>) -> Self {
        let (chunk, eye) = camera.in_its_chunk(camera.eye);
        let distance =
            (settings.distance.min(MAX_DISTANCE) as i32).min(cut.map_or(i32::MAX, |shells| shells as i32 - 1));
        let cube = u32::try_from(distance).map_or(Bounds::EMPTY, |distance| Bounds::around(chunk, distance));
        let lens = Lens::of(frame, size);
        let clip_from_eye = (lens.crop() * frame.clip_from_eye(lens.aspect())).as_mat4();
        let Viewport { origin, size: part } = frame.part.unwrap_or(Viewport::whole(size));
        let [least, greatest] =
            [origin, origin.saturating_add(part)].map(|corner| 2.0 * corner.as_vec2() / size.as_vec2() - 1.0);
        Self {
            chunk,
            eye,
            forward: camera.axes()[2].as_vec3(),
            clip_from_eye,
            distance,
            range: cube.intersection(frame.range()),
            selection: None,
            sides: sides(clip_from_eye, least, greatest),
            is_orthographic: lens.is_orthographic,
            is_endless: false,
            culls: settings.culling,
            margin: world.map_or(0, |world| world.registry().latest().max_padding().saturating_sub(1)) as f32
                + TOLERANCE,
        }
    }

    /// What a shadow map shows of the same grid, with positions from the same eye.
    pub fn for_shadows(&self, clip_from_eye: Mat4, light: Vec3) -> Self {
        Self {
            forward: -light,
            clip_from_eye,
            selection: None,
            sides: sides(clip_from_eye, Vec2::NEG_ONE, Vec2::ONE),
            is_orthographic: true,
            is_endless: true,
            culls: true,
            ..*self
        }
    }

    /// Whether a box may touch the view somewhere on a way.
    pub fn touches_on(&self, [least, greatest]: [Vec3; 2], way: Vec3) -> bool {
        let to_sides = self.sides * (least + greatest).extend(2.0) + self.sides.abs() * (greatest - least).extend(0.0);
        (to_sides + (self.sides * way.extend(0.0)).max(Vec4::ZERO) * 2.0).cmpge(Vec4::ZERO).all()
    }

    /// `None` if nothing of the cluster shows.
    pub fn sighting(&self, cluster: Cluster) -> Option<Sighting> {
        let Cluster::Cube(place) = cluster else { return self.selection.as_ref()?.get(&cluster).copied() };
        let min = place << Cluster::SHIFT;
        let runs = self.runs_in_view(Bounds { min, max: min + ((1 << Cluster::SHIFT) - 1) });
        let distance = || (place - (self.chunk >> Cluster::SHIFT)).length_squared() as u32;
        (runs != 0).then(|| Sighting { runs, members: [runs; Cluster::MEMBERS], distance: distance() })
    }

    /// A bit for each run that may show, of any segment in a box of chunks.
    pub fn runs_in_view(&self, chunks: Bounds) -> u8 {
        let chunks = Some(chunks).filter(|chunks| !chunks.intersection(self.range).is_empty());
        let bounds = chunks.map(|chunks| self.box_of(chunks)).filter(|&bounds| !self.culls || self.touches(bounds));
        bounds.map_or(0, |bounds| self.runs_facing(bounds))
    }

    /// The same for a box that is in view.
    pub fn runs_facing(&self, bounds: [Vec3; 2]) -> u8 {
        let facings = Face::ALL.map(|face| u8::from(self.can_face_eye(face, bounds)) << face.index());
        if self.culls { facings.iter().sum::<u8>() | 1 << MESH_RUN } else { (1 << RUNS) - 1 }
    }

    /// From the eye, around all that some chunks in range can draw.
    pub fn box_of(&self, chunks: Bounds) -> [Vec3; 2] {
        [self.corner_of(chunks.min) - self.margin, self.corner_of(chunks.max + 1) + self.margin]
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

    pub fn touches(&self, bounds: [Vec3; 2]) -> bool {
        self.overlap(bounds) != Overlap::None
    }

    pub fn overlap(&self, [least, greatest]: [Vec3; 2]) -> Overlap {
        let (centre, size) = (least + greatest, greatest - least);
        let to_sides = self.sides * centre.extend(2.0);
        let reaches = self.sides.abs() * size.extend(0.0);
        // The sides of an orthographic view do not meet at the eye, and so go on behind it.
        let ahead = if self.is_endless { f32::INFINITY } else { self.forward.dot(centre) };
        let reach = self.forward.abs().dot(size);
        match [1.0, -1.0].map(|sign| (to_sides + sign * reaches).cmpge(Vec4::ZERO).all() && ahead + sign * reach >= 0.0)
        {
            [false, _] => Overlap::None,
            [true, false] => Overlap::Partly,
            [true, true] => Overlap::Wholly,
        }
    }

    /// Takes a point from the eye to its distance inside each side, or to zeros if the view culls nothing.
    pub fn unit_sides(&self) -> Mat4 {
        let unit = |side| self.sides.row(side) / self.sides.row(side).truncate().length();
        if self.culls { Mat4::from_cols(unit(0), unit(1), unit(2), unit(3)).transpose() } else { Mat4::ZERO }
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

/// Of a rectangle in clip space.
fn sides(clip_from_eye: Mat4, least: Vec2, greatest: Vec2) -> Mat4 {
    let [x, y, w] = [0, 1, 3].map(|row| clip_from_eye.row(row));
    Mat4::from_cols(x - least.x * w, greatest.x * w - x, y - least.y * w, greatest.y * w - y).transpose()
}
