//! Where a camera goes when the user does not say.

use ashvox::glam::{DVec3, Vec3Swizzles};
use ashvox::{Bounds, Camera};

/// A side of a box should show if it would take this share of an orthographic picture of the box.
const NOTABLE_SHARE: f64 = 0.15;
/// The sine of the flattest angle at which such a side is seen.
const FLATTEST: f64 = 0.2;
/// The camera's direction changes by this much at a time, and at most so many times.
const TURN: (f64, usize) = (0.04, 4);
/// It then steps back by this share of its distance at a time, and at most so many times.
const STEP_BACK: (f64, usize) = (0.03, 40);

pub fn middle(bounds: Bounds) -> DVec3 {
    bounds.min.as_dvec3() + bounds.size().as_dvec3() / 2.0
}

/// The yaw and pitch that show the broad side of a build, from higher up the flatter it is.
pub fn flattering_angles(bounds: Bounds) -> [f64; 2] {
    let size = bounds.size().as_dvec3();
    let flatness = 1.0 - (size.y / size.x.min(size.z)).min(1.0);
    [if size.z > 1.5 * size.x { 58.0 } else { 32.0 }, 28.0 + 17.0 * flatness]
}

/// The direction and the up of a camera that stands `yaw` degrees from the south towards the east, and `pitch` degrees
/// above the horizon.
pub fn orientation([yaw, pitch]: [f64; 2]) -> [DVec3; 2] {
    // A right angle must be exact, or faces that are seen edge-on would show.
    let sin_cos = |degrees: f64| <[f64; 2]>::from(degrees.to_radians().sin_cos()).map(|it| (it * 1e12).round() / 1e12);
    let ([east, south], [above, aside]) = (sin_cos(yaw), sin_cos(pitch));
    let outward = DVec3::new(east, 0.0, south);
    [-(outward * aside + DVec3::Y * above), if aside == 0.0 { -outward * above } else { DVec3::Y }]
}

/// Frames a box with a camera that looks down at one of its corners, and moves it until the top and two sides show.
///
/// A wide lens stands so close that it can end up level with the top or a side, and see a cube as a wall.
pub fn showing_sides(camera: Camera, bounds: Bounds, frame: impl Fn(Camera) -> Camera) -> Camera {
    let size = bounds.size().as_dvec3();
    let areas = size.yzx() * size.zxy() * camera.direction.abs();
    let is_notable = areas.cmpge(DVec3::splat(NOTABLE_SHARE * areas.element_sum()));
    let corner = -camera.direction.signum();
    let hidden = |framed: Camera| {
        let outward = (framed.eye - middle(bounds)) * corner;
        is_notable & ((outward - size / 2.0) / outward.length()).cmplt(DVec3::splat(FLATTEST))
    };
    let mut framed = frame(camera);
    for _ in 0..TURN.1 {
        let turn = DVec3::select(hidden(framed), corner * TURN.0, DVec3::ZERO);
        framed = frame(Camera { direction: (framed.direction - turn).normalize(), ..camera });
    }
    for _ in 0..STEP_BACK.1 {
        if hidden(framed).any() {
            framed.eye -= framed.direction * STEP_BACK.0 * framed.eye.distance(middle(bounds));
        }
    }
    framed
}
