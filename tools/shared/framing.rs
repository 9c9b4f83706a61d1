//! Where a camera goes when the user does not say.

use ashvox::glam::{DVec2, DVec3, Vec3Swizzles};
use ashvox::{Bounds, Camera, Projection};

/// How much of the picture's width or height a turning world takes.
const FILL: f64 = 0.94;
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

/// Looks at the broad side of a build, and from higher up the flatter it is.
pub fn flattering_direction(bounds: Bounds) -> DVec3 {
    let size = bounds.size().as_dvec3();
    let flatness = 1.0 - (size.y / size.x.min(size.z)).min(1.0);
    let pitch = (32.0 + 23.0 * flatness).to_radians();
    let yaw = if size.z > 1.5 * size.x { 58.0_f64 } else { 32.0 }.to_radians();
    -DVec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}

/// Frames a box with a camera that looks down to the north-west, and moves it until the top and two sides show.
///
/// A wide lens stands so close that it can end up level with the top or a side, and see a cube as a wall.
pub fn showing_sides(camera: Camera, bounds: Bounds, frame: impl Fn(Camera) -> Camera) -> Camera {
    let size = bounds.size().as_dvec3();
    let areas = size.yzx() * size.zxy() * camera.direction.abs();
    let is_notable = areas.cmpge(DVec3::splat(NOTABLE_SHARE * areas.element_sum()));
    let hidden = |framed: Camera| {
        let outward = framed.eye - middle(bounds);
        is_notable & ((outward - size / 2.0) / outward.length()).cmplt(DVec3::splat(FLATTEST))
    };
    let mut framed = frame(camera);
    for _ in 0..TURN.1 {
        let turn = DVec3::select(hidden(framed), DVec3::splat(TURN.0), DVec3::ZERO);
        framed = frame(Camera { direction: (framed.direction - turn).normalize(), ..camera });
    }
    for _ in 0..STEP_BACK.1 {
        if hidden(framed).any() {
            framed.eye -= framed.direction * STEP_BACK.0 * framed.eye.distance(middle(bounds));
        }
    }
    framed
}

/// Like [`Camera::framing`], for the cylinder that a box sweeps as it turns about its middle.
pub fn turning(camera: Camera, bounds: Bounds, aspect: f64) -> Camera {
    let (half, [right, down, forward]) = (bounds.size().as_dvec3() / 2.0, camera.axes());
    let reach = |along: DVec3| half.xz().length() * along.xz().length() + half.y * along.y.abs();
    let clear = reach(forward) + 1.0;
    let Projection::Perspective { fov } = camera.projection else {
        let height = 2.0 * reach(down).max(reach(right) / aspect) / FILL;
        return Camera {
            eye: middle(bounds) - forward * clear,
            projection: Projection::Orthographic { height },
            ..camera
        };
    };
    let slope = DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan() * FILL;
    let [below, above] = [down, -down].map(|side| reach(side - forward * slope.y));
    let back = clear.max(reach(right - forward * slope.x) / slope.x).max((below + above) / (2.0 * slope.y));
    Camera { eye: middle(bounds) + down * (below - above) / 2.0 - forward * back, ..camera }
}
