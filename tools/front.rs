//! Finds the side from which a build has the most to show, such as the open side of a room.

use ashvox::glam::{DVec2, DVec3};
use ashvox::{Bounds, Camera, Projection, World};

use crate::shared::framing::{flattering_angles, orientation};

/// The rays along each side of a trial picture.
const RAYS: usize = 40;
/// Another side must show this many times the detail of the usual one, so that like builds are seen alike.
const ADVANTAGE: f64 = 1.5;
/// Less detail than this, in pairs of rays, is no reason to turn.
const LEAST_DETAIL: f64 = 100.0;
/// A longer subject, in blocks, is a landscape, and its rays would take long.
const LONGEST: i64 = 1024;

/// The signs of x and z at the corner that is best to look from, which is the south-east unless another is far better.
pub fn corner(world: &World, subject: Bounds) -> DVec3 {
    if subject.size().max_element() > LONGEST {
        return DVec3::ONE;
    }
    let [usual, _] = orientation(flattering_angles(subject));
    let detail = |corner: DVec3| detail(world, subject, usual * corner) as f64;
    let needed = (DVec3::ONE, LEAST_DETAIL.max(ADVANTAGE * detail(DVec3::ONE)));
    let others = [[-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]].map(DVec3::from);
    let scored = others.into_iter().map(|corner| (corner, detail(corner)));
    scored.fold(needed, |best, other| if other.1 > best.1 { other } else { best }).0
}

/// How many neighbouring rays of a parallel view meet different blocks, or different sides.
fn detail(world: &World, subject: Bounds, direction: DVec3) -> usize {
    let parallel = Projection::Orthographic { height: 1.0 };
    let camera = Camera::look_at(DVec3::ZERO, direction).with_projection(parallel).framing(subject, 1.0);
    let seen = Vec::from_iter((0..RAYS * RAYS).map(|index| {
        let point = (DVec2::new((index % RAYS) as f64, (index / RAYS) as f64) + 0.5) / RAYS as f64;
        let (origin, direction) = camera.ray(2.0 * point - 1.0, 1.0);
        world.cast_ray(origin, direction, 4.0 * LONGEST as f64, |_| true).map(|hit| (hit.block, hit.face))
    }));
    let pairs = [1, RAYS].into_iter().flat_map(|step| seen.iter().zip(&seen[step..]));
    pairs.filter(|(one, other)| one.is_some() && other.is_some() && one != other).count()
}
