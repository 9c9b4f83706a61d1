//! Lists the segments of the bodies that a view may show. The loop runs for every body in every frame.

use glam::{DVec3, IVec3, Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};

use super::resident::{Place, Resident};
use crate::body::Body;
use crate::extract::{Summary, unpack_box};
use crate::frame::{Frame, ViewKind};
use crate::geom::{CHUNK_SIDE, chunk_at};
use crate::layout::*;
use crate::scene::frustum::Frustum;
use crate::scene::page::Page;
use crate::scene::wanted::{SMALL_RADIUS, Wanted};

/// A body that is no further than this from its middle, in blocks, has the same light all over.
const EVEN_RADIUS: f32 = 1.0;

/// A view's segments of one page of shapes: all solid, or all translucent.
#[derive(Default)]
pub struct Listed {
    pub segments: Vec<BodySegment>,
    /// How many of them have each slot.
    pub uses: Vec<u32>,
}

/// By page: the solid segments, and the translucent ones.
#[derive(Default)]
pub struct BodyList(pub Vec<[Listed; 2]>);

impl BodyList {
    pub fn clear(&mut self) {
        self.0.as_flattened_mut().iter_mut().for_each(|listed| _ = (listed.segments.clear(), listed.uses.clear()));
    }

    pub fn len(&self) -> usize {
        self.0.as_flattened().iter().map(|listed| listed.segments.len()).sum()
    }

    /// Each translucent segment, with a box around it from the eye.
    pub fn translucent<'a>(&'a self, pages: &'a [Page]) -> impl Iterator<Item = (&'a Summary, [Vec3; 2])> {
        self.0.iter().zip(pages).flat_map(|([_, translucent], page)| {
            translucent.segments.iter().map(|listed| {
                let segment = &page.slots[listed.slot as usize];
                let chunk = [BODY_CHUNK_X, BODY_CHUNK_Y, BODY_CHUNK_Z].map(|field| field.get(listed.chunk) as i32);
                let corner = ((IVec3::from(chunk) - MAX_BODY_CHUNK) * CHUNK_SIDE).as_vec3();
                let [least, greatest] = unpack_box(segment.header.bounds, corner, Vec3::ONE);
                let rotation = Quat::from_array(listed.rotation);
                let scale = Vec3::new(listed.scale_x, listed.scale_y, rotation.length());
                let matrix = Mat3A::from_quat(rotation / scale.z) * Mat3A::from_diagonal(scale);
                let middle = Vec3::new(listed.x, listed.y, listed.z) + matrix * ((least + greatest) / 2.0);
                let half = matrix.abs() * ((greatest - least) / 2.0);
                (segment, [middle - half, middle + half])
            })
        })
    }
}

pub struct Lister<'a> {
    list: &'a mut BodyList,
    /// If the view has smooth light.
    light: Option<&'a mut Wanted>,
    eye: DVec3,
    /// Takes a point from the eye to its distances from the frustum's sides, inwards.
    sides: Mat4,
    /// How far bodies are drawn along each axis.
    range: f32,
    is_data: bool,
}

impl<'a> Lister<'a> {
    pub fn new(list: &'a mut BodyList, light: &'a mut Wanted, frame: &Frame, frustum: &Frustum) -> Self {
        let mut light = frame.is_lit().then_some(light);
        light.iter_mut().for_each(|wanted| wanted.look_from(frustum.chunk, frustum.eye.into()));
        Self { light, is_data: frame.kind == ViewKind::Data, ..Self::for_shadows(list, frame, frustum) }
    }

    pub fn for_shadows(list: &'a mut BodyList, frame: &Frame, frustum: &Frustum) -> Self {
        let range = ((frustum.distance + 1) * CHUNK_SIDE) as f32;
        Self { list, light: None, eye: frame.camera.eye, sides: frustum.unit_sides(), range, is_data: false }
    }

    /// Makes room for the pages as they are now.
    pub(super) fn fit(&mut self, pages: &[Page]) {
        self.list.0.resize_with(pages.len(), Default::default);
        for (lists, page) in self.list.0.iter_mut().zip(pages) {
            lists.iter_mut().for_each(|listed| listed.uses.resize(page.slots.len(), 0));
        }
    }

    #[inline(never)]
    pub(super) fn add(&mut self, number: usize, body: &Body, shape: &Resident) {
        if !shape.only.is_some_and(|place| self.add_if_small(number, body, place)) {
            self.add_pieces(number, body, shape);
        }
    }

    /// A sphere around its origin holds it however it is turned, which spares the host the rotation. Returns false if
    /// that sphere would want too much light.
    #[inline(always)]
    pub(super) fn add_if_small(&mut self, number: usize, body: &Body, place: Place) -> bool {
        let (position, scale) = ((body.position - self.eye).as_vec3a(), greatest_scale(body));
        let is_small = place.reach * scale < SMALL_RADIUS;
        if is_small && self.admit(body, position, place.reach * scale) {
            self.push(number, body, position, IVec3::ZERO, place, place.radius * scale <= EVEN_RADIUS);
        }
        is_small
    }

    /// They share an anchor near the eye, so that they meet exactly and stay precise however large the shape is.
    fn add_pieces(&mut self, number: usize, body: &Body, shape: &Resident) {
        let origin = body.position - self.eye;
        let nearest = chunk_at(body.to_shape(self.eye)).min(shape.extent.max).max(shape.extent.min);
        let from_eye =
            |anchor: IVec3| (origin + body.vector_to_world(anchor.as_dvec3() * f64::from(CHUNK_SIDE))).as_vec3a();
        let axes = DVec3::AXES.map(|axis| body.vector_to_world(axis).as_vec3a());
        let (position, to_world) = (from_eye(nearest), Mat3A::from_cols(axes[0], axes[1], axes[2]));
        for piece in &shape.pieces {
            let beyond = (piece.chunk - nearest + MAX_BODY_CHUNK) & -(2 * MAX_BODY_CHUNK);
            let position = if beyond == IVec3::ZERO { position } else { from_eye(nearest + beyond) };
            let chunk = piece.chunk - nearest - beyond;
            let middle = position + to_world * (piece.middle + (chunk * CHUNK_SIDE).as_vec3a());
            if self.admit(body, middle, piece.place.radius * greatest_scale(body)) {
                self.push(number, body, position, chunk, piece.place, false);
            }
        }
    }

    /// Whether a sphere around some of a body may show. If so, its light is wanted.
    #[inline(always)]
    fn admit(&mut self, body: &Body, middle: Vec3A, radius: f32) -> bool {
        // Whatever is not a number fails these.
        let is_in_frustum = (self.sides * middle.extend(1.0)).cmpge(Vec4::splat(-radius)).all();
        let is_in_range = middle.abs().cmplt(Vec3A::splat(self.range + radius)).all();
        let shows = is_in_frustum & is_in_range & body.is_drawn();
        if shows && let Some(light) = &mut self.light {
            light.add(middle, radius);
        }
        shows
    }

    /// `position` is the anchor's from the eye, and `chunk` is the piece's from the anchor.
    #[inline(always)]
    fn push(&mut self, number: usize, body: &Body, position: Vec3A, chunk: IVec3, place: Place, is_even: bool) {
        let ([r, g, b], [x, y, z]) = (body.tint, (chunk + MAX_BODY_CHUNK).as_uvec3().to_array());
        let tint = if self.is_data { number as u32 + 1 } else { u32::from_le_bytes([r, g, b, 0]) };
        let listed = &mut self.list.0.as_flattened_mut()[place.list as usize];
        listed.uses[place.slot as usize] += 1;
        listed.segments.push(BodySegment {
            x: position.x,
            y: position.y,
            z: position.z,
            slot: place.slot,
            rotation: (body.rotation * (body.scale.z / body.rotation.length())).to_array(),
            scale_x: body.scale.x,
            scale_y: body.scale.y,
            style: tint | BODY_IN_FRONT.put(body.in_front.into()) | BODY_EVENLY_LIT.put(is_even.into()),
            chunk: BODY_CHUNK_X.put(x) | BODY_CHUNK_Y.put(y) | BODY_CHUNK_Z.put(z),
        });
    }
}

/// As `max_element`, without the cost of its care for what is not a number.
#[inline(always)]
fn greatest_scale(body: &Body) -> f32 {
    body.scale.to_array().into_iter().fold(0.0, |most, scale| if scale > most { scale } else { most })
}
