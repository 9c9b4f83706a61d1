//! Puts marks into a view, in `f64`, so that the device sees only small numbers however far out or long they are.
//!
//! The depth of a plane is linear in the picture, so a mark that knows its plane's slope can come forward by just what
//! the rasteriser's rounding calls for.

use std::ops::Range;

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::boxes::Side;
use super::item::UvRect;
use super::marks::{Line, Marks};
use crate::atlas::ImageId;
use crate::colour;
use crate::geom::{Camera, Projection};
use crate::layout::sprites::{LineRecord, ShapeDraw, ShapeVertex};

/// A line lies in an axis-aligned plane if its ends differ by less than this, in blocks.
const LEVEL: f64 = 1e-6;
/// A face whose depth changes by more pixels than this from one pixel to the next is too thin to hide a line.
const STEEPEST: f64 = 64.0;
/// A decal leaves out a side that the view meets less squarely than this.
const EDGE_ON: f64 = 1e-3;
/// Clears the rounding of a perspective depth, and the bias of overhangs.
const RELATIVE_BIAS: f64 = 1.0 / 32768.0;
/// The steps of a 24-bit depth, which a float has too where an orthographic view keeps it near one.
const DEPTH_STEP: f64 = 1.0 / (1 << 24) as f64;

/// How finely a device draws.
#[derive(Clone, Copy)]
pub struct Precision {
    /// How far rounding can shift a surface in the picture, in pixels.
    pub slip: f64,
    pub multisampled: bool,
    pub float_depth: bool,
}

/// A view's marks, as the shaders read them. Its lists are kept, so that like frames allocate nothing.
#[derive(Default)]
pub struct Projected {
    pub lines: Vec<LineRecord>,
    pub vertices: Vec<ShapeVertex>,
    /// What each run of the vertices shows.
    pub decals: Vec<(ImageId, UvRect, Range<u32>)>,
}

pub struct Projector {
    eye: DVec3,
    axes: [DVec3; 3],
    clip_from_eye: DMat4,
    size: DVec2,
    /// A pixel's side in blocks: at a distance of one, in perspective.
    pixel: f64,
    /// The change of depth in a block, if the view is orthographic.
    depth_per_block: Option<f64>,
    precision: Precision,
}

impl Projector {
    /// `depth` is how far ahead the blocks reach.
    pub fn new(camera: &Camera, depth: f64, size: UVec2, precision: Precision) -> Self {
        let (size, axes) = (size.as_dvec2(), camera.axes());
        let clip_from_eye = camera.clip_reaching(size.x / size.y, depth);
        let is_flat = matches!(camera.projection, Projection::Orthographic { .. });
        let depth_per_block = is_flat.then(|| -(clip_from_eye * axes[2].extend(0.0)).z);
        let pixel = 2.0 * camera.half_extent(1.0).y / size.y;
        Self { eye: camera.eye, axes, clip_from_eye, size, pixel, depth_per_block, precision }
    }

    pub fn constants(&self) -> ShapeDraw {
        // A line has one depth for all of a pixel's samples, so it must clear a face at each.
        let slip = self.precision.slip + if self.precision.multisampled { 0.5 } else { 0.0 };
        let depth_scales = match self.depth_per_block {
            Some(per_block) => DVec4::new(0.0, per_block * self.pixel, 0.0, per_block),
            None => DVec4::new(self.pixel, 0.0, 1.0 / Camera::NEAR, 0.0),
        };
        ShapeDraw { depth_scales: depth_scales.as_vec4().into(), slip: slip as f32, ..ShapeDraw::in_pixels(self.size) }
    }

    pub fn project(&self, marks: &Marks, Projected { lines, vertices, decals }: &mut Projected) {
        lines.clear();
        vertices.clear();
        decals.clear();
        lines.extend(marks.lines.iter().filter_map(|line| self.line(line)));
        for decal in &marks.decals {
            let (sides, first) = (marks.sides[decal.sides.clone()].iter(), vertices.len() as u32);
            vertices.extend(sides.filter_map(|side| self.side(decal.origin, side)).flatten());
            let end = vertices.len() as u32;
            match decals.last_mut() {
                Some((image, uv, range)) if (*image, *uv) == (decal.image, decal.uv) => range.end = end,
                _ if first < end => decals.push((decal.image, decal.uv, first..end)),
                _ => {}
            }
        }
    }

    /// `None` if none of it is in view.
    fn line(&self, &Line { ends, stroke }: &Line) -> Option<LineRecord> {
        let ends = ends.map(|end| end - self.eye);
        let mut seen = self.cut(ends.map(|end| self.clip_from_eye * end.extend(1.0)), stroke.width.into())?;
        // A line that is seen end on shows its first end.
        if seen[0].z < seen[1].z {
            seen.reverse();
        }
        let planes = (0..3).filter(|&axis| (ends[0][axis] - ends[1][axis]).abs() < LEVEL);
        // In perspective, a plane is seen most squarely at the line's near end.
        let distance = if self.depth_per_block.is_some() { 1.0 } else { Camera::NEAR / seen[0].z };
        let facing = planes.filter(|&axis| self.approach(axis, ends[0][axis]).abs() * STEEPEST > distance);
        let slopes = facing.map(|axis| self.slope(axis, ends[0][axis]).as_vec2());
        let mut record = LineRecord {
            ends: bytemuck::cast(seen.map(|end| ((end.truncate() + 1.0) * self.size / 2.0).as_vec2())),
            slopes: [0.0; 4],
            colour: colour::premultiply(stroke.colour).into(),
            depths: seen.map(|end| self.biased(end.z) as f32),
            width: stroke.width,
            padding: 0,
        };
        record.slopes.as_chunks_mut().0.iter_mut().zip(slopes).for_each(|(room, slope)| *room = slope.into());
        Some(record)
    }

    /// The part of a line in clip space that is within the depth range and so many pixels of the picture, projected.
    fn cut(&self, [from, to]: [DVec4; 2], margin: f64) -> Option<[DVec3; 2]> {
        let bound = 1.0 + 2.0 * margin / self.size;
        let clearances =
            |DVec4 { x, y, z, w }| [z, w - z, bound.x * w + x, bound.x * w - x, bound.y * w + y, bound.y * w - y];
        let (mut first, mut last) = (0.0_f64, 1.0_f64);
        for (start, end) in clearances(from).into_iter().zip(clearances(to)) {
            match (start < 0.0, end < 0.0) {
                (true, true) => return None,
                (true, false) => first = first.max(start / (start - end)),
                (false, true) => last = last.min(start / (start - end)),
                (false, false) => {}
            }
        }
        (first <= last).then(|| [first, last].map(|part| from.lerp(to, part)).map(|end| end.xyz() / end.w))
    }

    /// Two triangles, unless the side faces away.
    fn side(&self, origin: DVec3, &Side { axis, positive, corners: [min, max] }: &Side) -> Option<[ShapeVertex; 6]> {
        let origin = origin - self.eye;
        let offset = origin[axis] + f64::from(min[axis]);
        let approach = self.approach(axis, offset);
        if approach.abs() < EDGE_ON || positive != (approach < 0.0) {
            return None;
        }
        let slope = self.slope(axis, offset).abs().element_sum();
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|corner: usize| {
            let mut point = min;
            for (bit, across) in [(1, (axis + 1) % 3), (2, (axis + 2) % 3)] {
                point[across] = if corner & bit == 0 { min[across] } else { max[across] };
            }
            let clip = self.clip_from_eye * (origin + point.as_dvec3()).extend(1.0);
            // The bias is linear in depth, so this is right for a corner behind the eye too.
            let z = clip.z * (self.biased(1.0) - self.biased(0.0)) + clip.w * self.biased(0.0);
            let position = clip.with_z(z + clip.w * slope * self.precision.slip).as_vec4().into();
            ShapeVertex { position, uv: upright(point, axis, positive).into(), colour: u32::MAX, padding: 0 }
        });
        Some([first, second, third, third, second, fourth])
    }

    /// How squarely, and from which side, the view meets a plane at an offset from the eye along an axis.
    fn approach(&self, axis: usize, offset: f64) -> f64 {
        if self.depth_per_block.is_some() { self.axes[2][axis] } else { offset }
    }

    /// How such a plane's depth changes in a pixel to the right and down.
    fn slope(&self, axis: usize, offset: f64) -> DVec2 {
        let ([right, down, _], approach) = (self.axes, self.approach(axis, offset));
        DVec2::new(right[axis], down[axis]) * self.depth_per_block.unwrap_or(Camera::NEAR) * self.pixel / approach
    }

    fn biased(&self, depth: f64) -> f64 {
        match self.depth_per_block {
            Some(_) => depth + 8.0 * DEPTH_STEP,
            None => depth * (1.0 + RELATIVE_BIAS) + if self.precision.float_depth { 0.0 } else { 2.0 * DEPTH_STEP },
        }
    }
}

/// Where a point of a side lies in an image that is upright and unmirrored from outside. On top, north is up.
fn upright(Vec3 { x, y, z }: Vec3, axis: usize, positive: bool) -> Vec2 {
    let forwards = |along: f32| if positive { along } else { 1.0 - along };
    match axis {
        0 => Vec2::new(1.0 - forwards(z), 1.0 - y),
        1 => Vec2::new(x, forwards(z)),
        _ => Vec2::new(forwards(x), 1.0 - y),
    }
}

impl ShapeDraw {
    /// For a picture of this size.
    pub(crate) fn in_pixels(size: DVec2) -> Self {
        Self { clip_per_pixel: (2.0 / size).as_vec2().into(), ..Self::default() }
    }
}
