//! How large a view shows each node.

use std::f32::consts::SQRT_2;

use glam::{DVec3, UVec2, Vec3};

use crate::frame::{Detail, Frame, Lens};
use crate::geom::{Bounds, CHUNK_SIDE, Camera, Node};
use crate::layout::LONGEST_SHADOW;
use crate::scene::Frustum;

/// What a view makes of a node in range.
#[derive(Clone, Copy)]
pub struct Gauge {
    /// The pixels that its nearest cell spans, over those that it may span.
    pub excess: f32,
    /// In blocks, with heights [weighed](Viewer::weights).
    pub distance: f32,
    pub is_in_view: bool,
    /// Whether it is worth loading: it is in view, may soon be, or may cast a shadow there.
    pub is_wanted: bool,
}

/// All that decides a view's levels besides where its eye is, for one whose direction does not.
#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    excess: f32,
    distance: i32,
    /// Of the world, but only at the heights that are in range.
    extent: Bounds,
}

pub struct Viewer {
    pub eye: DVec3,
    pub terms: Option<Terms>,
    pub frustum: Frustum,
    /// The chunks in range that may hold a block.
    pub chunks: Bounds,
    /// The excess of a block at a distance of one, or at any distance from an orthographic camera: in view, and
    /// outside.
    pub excess: [f32; 2],
    /// Outside the picture, nodes within so many blocks are wanted.
    surround: f32,
    /// The furthest that a shadow can fall from its caster.
    shadow: Option<Vec3>,
    /// For each axis, how much a distance along it makes cells shrink. From above they are not foreshortened, and so
    /// are measured across the diagonal, unless that makes them smaller than a pixel.
    weights: Vec3,
}

impl Viewer {
    /// `coarsened` and `cut` are what the budget allows, as in [`Pressure`](super::pressure::Pressure).
    pub fn new(frame: &Frame, size: UVec2, all_round: bool, coarsened: Option<f32>, cut: Option<u32>) -> Option<Self> {
        let (extent, frustum) = (frame.world?.extent(), Frustum::new(frame, size, cut));
        let pixels = match frame.settings.detail {
            Detail::Full => 0.0,
            Detail::Pixels(pixels) => pixels.max(coarsened.unwrap_or(0.0)),
        };
        let height = Lens::of(frame, size).picture.y;
        let excess = |camera: Camera| (f64::from(height) / 2.0 / camera.half_extent(1.0).y) as f32 / pixels;
        let (own, usual) = (excess(frame.camera), excess(Camera::look_at([0.0; 3], [1.0; 3])));
        // A long lens must not fill the memory with detail all round. An orthographic view pans, and does not turn.
        let (outside, surround) = match (all_round, frustum.is_orthographic) {
            (false, _) => (own, 0.0),
            (true, false) => (own.min(usual), f32::INFINITY),
            (true, true) => (own, frame.camera.half_extent(1.0).y as f32),
        };
        let weights = Vec3::ONE.with_y(pixels.clamp(1.0, SQRT_2).recip());
        let (eye, distance, chunks) = (frame.camera.eye, frustum.distance, extent.intersection(frustum.range));
        let is_even =
            surround.is_infinite() && own == outside && frustum.range == Bounds::around(frustum.chunk, distance as u32);
        let extent = Bounds { min: extent.min.with_y(chunks.min.y), max: extent.max.with_y(chunks.max.y) };
        let terms = is_even.then_some(Terms { excess: own, distance, extent });
        let shadow = frame.has_shadows().then(|| {
            let (light, mut size) = (frame.daylight().light, chunks.size().as_vec3() * CHUNK_SIDE as f32);
            if let Some(ground) = frame.settings.ground {
                let top = (f64::from(chunks.max.y) + 1.0) * f64::from(CHUNK_SIDE);
                size = (size + LONGEST_SHADOW).with_y(size.y.max((top - ground.height) as f32));
            }
            -light * (size / light.abs()).min_element()
        });
        Some(Self { eye, terms, chunks, frustum, excess: [own, outside], surround, shadow, weights })
    }

    /// How many blocks the eye must move, at least, for a node to enter or leave the range.
    pub fn way_to_the_edge(&self, node: Node) -> f32 {
        let beyond = node.chunks().nearest(self.frustum.chunk) as f32 - self.frustum.distance as f32;
        CHUNK_SIDE as f32 * if beyond > 0.0 { beyond - 1.0 } else { -beyond }
    }

    /// The chunks that a node may draw, unless it is out of range.
    pub fn chunks_of(&self, node: Node) -> Option<Bounds> {
        chunks_within(node, self.chunks)
    }

    /// `None` if it is out of range. It is out of view if its parent is.
    pub fn gauge(&self, node: Node, parent_is_in_view: bool) -> Option<Gauge> {
        let [least, greatest] = self.frustum.box_of(self.chunks_of(node)?);
        let is_in_view = parent_is_in_view && self.frustum.touches([least, greatest]);
        let is_near = |blocks: f32| blocks.is_infinite() || self.frustum.touches([least - blocks, greatest + blocks]);
        let distance = (Vec3::ZERO.clamp(least, greatest) * self.weights).length();
        let shrinking = if self.frustum.is_orthographic {
            (self.frustum.forward * self.weights).length()
        } else {
            distance.max(1.0)
        };
        Some(Gauge {
            excess: self.excess[usize::from(!is_in_view)] * node.scale() as f32 / shrinking,
            distance,
            is_in_view,
            is_wanted: is_in_view
                || self.surround > 0.0 && is_near(self.surround)
                || self.shadow.is_some_and(|way| self.frustum.touches_on([least, greatest], way)),
        })
    }
}

/// A node's chunks at the heights of a range, unless it is outside that.
pub fn chunks_within(node: Node, range: Bounds) -> Option<Bounds> {
    let Bounds { min, max } = node.chunks();
    let chunks = Bounds { min: min.with_y(range.min.y), max: max.with_y(range.max.y) };
    (!chunks.intersection(range).is_empty()).then_some(chunks)
}
