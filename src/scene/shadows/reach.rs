//! Which part of the world takes and casts shadows in a view, and where a slice of it lies in a shadow map.

use glam::{DVec2, DVec3, DVec4};

use super::slant::{Box2, Box3, Slant};
use crate::body::Body;
use crate::frame::{Frame, Lens};
use crate::geom::{Bounds, CHUNK_SIDE};
use crate::layout::{LONGEST_SHADOW, MAX_DISTANCE};

pub const NOWHERE: Box3 = [DVec3::INFINITY, DVec3::NEG_INFINITY];

pub fn is_empty([least, greatest]: Box3) -> bool {
    least.cmpgt(greatest).any()
}

fn union(a: Box3, b: Box3) -> Box3 {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub fn box_of(chunks: Bounds) -> Box3 {
    let corners = [chunks.min.as_dvec3(), chunks.max.as_dvec3() + 1.0].map(|corner| corner * f64::from(CHUNK_SIDE));
    if chunks.is_empty() { NOWHERE } else { corners }
}

#[derive(Clone, Copy)]
pub struct Reach {
    pub eye: DVec3,
    /// Around the bodies, around those and the blocks, and around all that and its shadow on the ground.
    pub bodies: Box3,
    pub casters: Box3,
    receivers: Box3,
}

impl Reach {
    pub fn of(frame: &Frame, light: DVec3) -> Self {
        let (eye, range) = (frame.camera.eye, (frame.settings.distance.min(MAX_DISTANCE) + 1) * CHUNK_SIDE as u32);
        let around = |body: &Body| [-1.0, 1.0].map(|side| body.position + side * body.radius());
        let drawn = frame.bodies.unwrap_or_default().iter().filter(|body| body.is_drawn() && body.position.is_finite());
        let [least, greatest] = drawn.map(around).fold(NOWHERE, union);
        let bodies = [least.max(eye - f64::from(range)), greatest.min(eye + f64::from(range))];
        let bodies = if is_empty(bodies) { NOWHERE } else { bodies };

        let overhang = f64::from(frame.world.map_or(0, |world| world.registry().latest().max_padding()));
        let [least, greatest] = box_of(frame.chunks_in_range());
        let casters = union([least - overhang, greatest + overhang], bodies);
        let ground = frame.settings.ground.filter(|_| !is_empty(casters));
        let receivers = ground.map_or(casters, |ground| {
            let length = ((casters[1].y - ground.height) / light.y).clamp(0.0, LONGEST_SHADOW.into());
            let swept = union(casters, casters.map(|corner| corner - light * length));
            union(casters, swept.map(|corner| corner.with_y(ground.height)))
        });
        Self { eye, bodies, casters, receivers }
    }

    /// How near and how far from the eye a shadow can fall.
    pub fn distances(&self) -> [f64; 2] {
        let [least, greatest] = self.receivers.map(|corner| corner - self.eye);
        [DVec3::ZERO.clamp(least, greatest).length(), least.abs().max(greatest.abs()).length()]
    }

    /// The box around all that takes shadows, and that the shaders therefore give a depth.
    pub fn receivers(&self) -> Box3 {
        self.receivers
    }

    /// The rectangle around all that a view shows between two distances from its eye, and that may be in a shadow. An
    /// orthographic view has no distances.
    pub fn flatten(&self, lens: Lens, [near, far]: [f64; 2], slant: Slant) -> Option<Box2> {
        let rays = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| lens.ray(corner * lens.size.as_dvec2()));
        let slice = if lens.is_orthographic {
            let length = self.distances()[1] + 1.0;
            Hull(std::array::from_fn(|index| rays[index % 4] + lens.axes[2] * [-length, length][index / 4]))
        } else {
            let nearest = (near / rays.map(DVec3::length).into_iter().fold(1.0, f64::max)).max(far * 1e-4);
            Hull(std::array::from_fn(|index| rays[index % 4] * [nearest, far][index / 4]))
        };
        let receivers = Hull::of_box(self.receivers.map(|corner| corner - self.eye));
        // Each corner of what two convex solids share is where an edge of one enters or leaves the other.
        let corners = slice.edges_within(&receivers).chain(receivers.edges_within(&slice));
        let flat = corners.map(|corner| slant.flatten(self.eye + corner));
        let shown = flat.fold([DVec2::MAX, DVec2::MIN], |[least, greatest], at| [least.min(at), greatest.max(at)]);
        let sphere = (!lens.is_orthographic).then(|| slant.flatten_sphere(self.eye, far));
        let limits = [slant.flatten_box(self.casters)].into_iter().chain(sphere);
        let [least, greatest] = limits.fold(shown, |a, b| [a[0].max(b[0]), a[1].min(b[1])]);
        least.cmple(greatest).all().then_some([least, greatest])
    }
}

/// A convex solid with six sides. Corners whose indices differ in one bit share an edge.
struct Hull([DVec3; 8]);

impl Hull {
    fn of_box(bounds: Box3) -> Self {
        Self(std::array::from_fn(|index| [0, 1, 2].map(|axis| bounds[index >> axis & 1][axis]).into()))
    }

    /// Each is positive inside.
    fn planes(&self) -> [DVec4; 6] {
        let middle = self.0.iter().sum::<DVec3>() / 8.0;
        std::array::from_fn(|side| {
            let (first, [across, up]) = ((side & 1) << (side / 2), [1, 2].map(|turn| 1 << ((side / 2 + turn) % 3)));
            let normal =
                (self.0[first | across | up] - self.0[first]).cross(self.0[first | up] - self.0[first | across]);
            let normal = normal * normal.dot(middle - self.0[first]).signum();
            normal.extend(-normal.dot(self.0[first]))
        })
    }

    /// The ends of those parts of its edges that lie in another.
    fn edges_within(&self, other: &Self) -> impl Iterator<Item = DVec3> {
        let planes = other.planes();
        let edges = (0..24).map(|index| (index / 3, 1 << (index % 3))).filter(|(corner, bit)| corner & bit == 0);
        let clip = move |(corner, bit): (usize, usize)| {
            let ([from, to], mut kept) = ([self.0[corner], self.0[corner | bit]], [0.0_f64, 1.0]);
            for [a, b] in planes.map(|plane| [from, to].map(|end| plane.dot(end.extend(1.0)))) {
                match (a < 0.0, b < 0.0) {
                    (true, true) => return None,
                    (true, false) => kept[0] = kept[0].max(a / (a - b)),
                    (false, true) => kept[1] = kept[1].min(a / (a - b)),
                    (false, false) => {}
                }
            }
            (kept[0] <= kept[1]).then(|| kept.map(|share| from.lerp(to, share)))
        };
        edges.filter_map(clip).flatten()
    }
}
