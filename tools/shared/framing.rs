//! Where a camera goes when the user does not say.

use anyhow::Result;
use ashvox::glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use ashvox::{Bounds, CHUNK_SIDE, Camera, Projection, World};

/// How much of the picture's width or height a turning world takes.
const FILL: f64 = 0.94;
/// The ground is looked for at this many places on each side of the middle, along x and z.
const PROBES: i32 = 6;

pub fn middle(bounds: Bounds) -> DVec3 {
    bounds.min.as_dvec3() + bounds.size().as_dvec3() / 2.0
}

/// Looks at the broad side of a build, and from higher up the flatter it is.
pub fn flattering_direction(bounds: Bounds) -> DVec3 {
    let size = bounds.size().as_dvec3();
    let flatness = 1.0 - (size.y / size.x.min(size.z)).min(1.0);
    let pitch = (22.0 + 20.0 * flatness).to_radians();
    let yaw = if size.z > 1.5 * size.x { 58.0_f64 } else { 32.0 }.to_radians();
    -DVec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}

/// As much of a world as a camera that frames it has within a render distance, around the ground near its middle.
pub fn part_in_range(world: &mut World, bounds: Bounds, distance: u32) -> Result<Bounds> {
    // The camera stands about two radii back, and the fog needs the rest.
    let radius = distance * CHUNK_SIDE as u32 / 4;
    if bounds.size().max_element() <= 2 * i64::from(radius) {
        return Ok(bounds);
    }
    let spacing = bounds.size().as_dvec3() / f64::from(2 * PROBES + 1);
    let mut probes: Vec<_> = Bounds::new([-PROBES, 0, -PROBES], [PROBES, 0, PROBES]).cells().collect();
    probes.sort_by_key(|probe| probe.length_squared());
    let find = |probe: IVec3| ground(world, bounds, middle(bounds) + spacing * probe.as_dvec3()).transpose();
    let centre = probes.into_iter().find_map(find).transpose()?.unwrap_or(middle(bounds).as_ivec3());
    Ok(bounds.intersection(Bounds::around(centre, radius)))
}

/// The highest block above or below a point, loading a streamed world on the way down.
fn ground(world: &mut World, bounds: Bounds, point: DVec3) -> Result<Option<IVec3>> {
    for y in (bounds.min.y..=bounds.max.y).rev().step_by(CHUNK_SIDE as usize) {
        let from = (point.floor() + 0.5).with_y(f64::from(y) + 1.0);
        world.stream_around(from, 1)?;
        world.wait_until_ready();
        if let Some(hit) = world.cast_ray(from, DVec3::NEG_Y, CHUNK_SIDE.into(), |_| true) {
            return Ok(Some(hit.position));
        }
    }
    Ok(None)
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
