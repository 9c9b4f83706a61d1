//! Where a camera goes when the user does not say.

use anyhow::Result;
use ashvox::glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use ashvox::{Bounds, CHUNK_SIDE, Camera, Projection, Settings, World, chunk_of};

/// How much of the picture's width or height a turning world takes.
const FILL: f64 = 0.94;
/// A world with a longer side than this, in blocks, may be framed without its stray chunks.
const LARGE: i64 = 256;
/// The ground of a streamed world is looked for within these distances in turn.
const SEARCH_DISTANCES: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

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

/// As much of a world as a camera that frames it has within a render distance, around the ground near its middle.
pub fn part_in_range(world: &mut World, bounds: Bounds, distance: u32) -> Result<Bounds> {
    // The camera stands about two radii back, and the fog needs the rest.
    let radius = distance * CHUNK_SIDE as u32 / 4;
    if bounds.size().max_element() <= 2 * i64::from(radius) {
        return Ok(bounds);
    }
    let top = middle(bounds).with_y(bounds.max.y.into());
    for distance in SEARCH_DISTANCES {
        let aside = |at: IVec3| (at - chunk_of(top.as_ivec3())).xz().as_i64vec2().length_squared();
        let nearest = load(world, top, distance)?.into_iter().min_by_key(|&(at, _)| (aside(at), -at.y, at.x, at.z));
        if let Some((_, blocks)) = nearest {
            let ground = middle(blocks).floor().as_ivec3().with_y(blocks.max.y);
            return Ok(bounds.intersection(Bounds::around(ground, radius)));
        }
    }
    Ok(bounds)
}

/// A whole world, unless a few chunks lie so far out that the rest would be a speck.
pub fn bulk(world: &mut World, bounds: Bounds) -> Result<Bounds> {
    let longest = |bounds: Bounds| bounds.size().max_element();
    if longest(bounds) <= LARGE {
        return Ok(bounds);
    }
    let chunks = load(world, middle(bounds), Settings::default().distance)?;
    let mut core = Bounds::EMPTY;
    for axis in (0..3).filter(|_| !chunks.is_empty()) {
        let mut along: Vec<_> = chunks.iter().map(|(at, _)| at[axis]).collect();
        along.sort_unstable();
        (core.min[axis], core.max[axis]) = (along[along.len() / 20], along[along.len() - 1 - along.len() / 20]);
    }
    let is_near = |at: IVec3| i64::from(at.chebyshev_distance(at.max(core.min).min(core.max))) <= longest(core) / 2;
    let bulk = chunks.iter().filter(|&&(at, _)| is_near(at)).map(|&(_, blocks)| blocks).reduce(Bounds::union);
    let Some(bulk) = bulk.filter(|&bulk| 3 * longest(bulk) < longest(bounds)) else { return Ok(bounds) };
    eprintln!("warning: a few blocks lie far from the rest and are not framed; --eye and --target choose another view");
    Ok(bulk)
}

/// Loads around a point, and lists every chunk that has a block, with the box around its blocks.
fn load(world: &mut World, around: DVec3, distance: u32) -> Result<Vec<(IVec3, Bounds)>> {
    world.stream_around(around, distance)?;
    world.wait_until_ready();
    let filled = world.chunks().map(|(at, chunk)| (at, chunk.bounds())).filter(|(_, blocks)| !blocks.is_empty());
    Ok(filled
        .map(|(at, Bounds { min, max })| (at, Bounds::new(at * CHUNK_SIDE + min, at * CHUNK_SIDE + max)))
        .collect())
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
