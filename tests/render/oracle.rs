//! A ray caster over boxes of flat colours. It shares no geometry, camera or colour code with the library.

use ashvox::glam::{DMat3, DVec3, IVec3};
use ashvox::image::RgbaImage;
use ashvox::{Block, BlockId, Body, Bounds, Camera, Model, Projection, RegistryBuilder, Shape, World};

use crate::support::MAGENTA;

const CUBE: &[[[f32; 3]; 2]] = &[[[0.0; 3], [1.0; 3]]];

/// Each block's boxes and alpha. Its id is one more than its index.
const KINDS: [(&[[[f32; 3]; 2]], u8); 10] = [
    (CUBE, 255),
    (CUBE, 255),
    (CUBE, 255),
    (&[[[0.0; 3], [1.0, 0.5, 1.0]]], 255),
    (&[[[0.0; 3], [1.0, 0.5, 1.0]], [[0.0, 0.5, 0.0], [1.0, 1.0, 0.5]]], 255),
    (&[[[0.375, 0.0, 0.375], [0.625, 1.0, 0.625]]], 255),
    (CUBE, 100),
    (CUBE, 160),
    (CUBE, 40),
    (&[[[0.125; 3], [0.875; 3]], [[0.25; 3], [0.75; 3]]], 90),
];
pub const OPAQUE_CUBES: u16 = 3;
pub const OPAQUE: u16 = 6;
pub const ALL: u16 = KINDS.len() as u16;

/// Any two faces differ by at least 14 in some channel.
pub fn colour(block: BlockId, face: usize) -> [u8; 4] {
    let cell = (block.index() * 6 + face) * 1367 % 4096;
    let [r, g, b] = [8, 4, 0].map(|shift| 30 + 14 * (cell >> shift & 15) as u8);
    [r, g, b, KINDS[block.index() - 1].1]
}

pub fn empty_world() -> World {
    painted_world(colour)
}

pub fn painted_world(colour: fn(BlockId, usize) -> [u8; 4]) -> World {
    let mut builder = RegistryBuilder::new();
    for (id, (boxes, _)) in (1..).zip(KINDS) {
        let model =
            builder.add_model(boxes.iter().fold(Model::new(), |model, &[min, max]| model.cuboid(min, max))).unwrap();
        let textures: Vec<_> = (0..6).map(|face| builder.add_colour(colour(BlockId(id), face))).collect();
        builder.add_block(&id.to_string(), Block::new(model, textures)).unwrap();
    }
    World::new(&builder.finish().unwrap())
}

/// Slabs, caves and scattered blocks of the first `kinds` kinds, within `reach` of the origin on every side.
pub fn random_world(seed: u64, kinds: u16, reach: i32) -> World {
    build_at_random(empty_world(), seed, kinds, reach)
}

pub fn build_at_random(mut world: World, seed: u64, kinds: u16, reach: i32) -> World {
    let mut random = fastrand::Rng::with_seed(seed);
    for step in 0..6 * reach {
        let most = if step < reach { reach } else { 3 };
        let corner = IVec3::from_array(std::array::from_fn(|_| random.i32(-reach..reach)));
        let mut size = IVec3::from_array(std::array::from_fn(|_| random.i32(0..most)));
        size[random.usize(..3)] /= 6;
        world
            .fill(Bounds::new(corner, (corner + size).min(IVec3::splat(reach))), BlockId(random.u16(..=kinds)))
            .unwrap();
    }
    world
}

/// A face that a ray enters by.
#[derive(Clone, Copy)]
pub struct Hit {
    pub block: BlockId,
    pub cell: IVec3,
    pub face: usize,
    pub depth: f64,
    /// Its body's index.
    pub body: Option<usize>,
}

pub fn nearest_hits(world: &World, camera: Camera, size: [u32; 2]) -> Vec<Option<Hit>> {
    nearest_hits_among(world, &[], camera, size)
}

pub fn nearest_hits_among(world: &World, bodies: &[Body], camera: Camera, size: [u32; 2]) -> Vec<Option<Hit>> {
    cast(world, bodies, camera, size).map(|hits| hits.first().copied()).collect()
}

pub fn trace(world: &World, camera: Camera, size: [u32; 2]) -> RgbaImage {
    trace_among(world, &[], camera, size)
}

pub fn trace_among(world: &World, bodies: &[Body], camera: Camera, size: [u32; 2]) -> RgbaImage {
    let pixels = cast(world, bodies, camera, size).flat_map(|hits| {
        let (mut light, mut through) = (DVec3::ZERO, 1.0);
        let paint = |hit: Hit| (colour(hit.block, hit.face), hit.body.map_or([255; 3], |body| bodies[body].tint));
        for ([r, g, b, alpha], tint) in hits.into_iter().map(paint).chain([(MAGENTA, [255; 3])]) {
            let alpha = f64::from(alpha) / 255.0;
            light += DVec3::from([r, g, b].map(decode)) * DVec3::from(tint.map(decode)) * alpha * through;
            through *= 1.0 - alpha;
        }
        let [r, g, b] = light.to_array().map(encode);
        [r, g, b, 255]
    });
    RgbaImage::from_raw(size[0], size[1], pixels.collect()).unwrap()
}

/// Each pixel's hits, row by row.
fn cast(world: &World, bodies: &[Body], camera: Camera, size: [u32; 2]) -> impl Iterator<Item = Vec<Hit>> {
    let hits = caster(world, bodies);
    rays(camera, size).map(move |(origin, direction, near)| hits(origin, direction, near))
}

/// For each pixel, whether the sun shines on its surface. `None` where there is none, or the sun only grazes it.
pub fn sunlit(world: &World, bodies: &[Body], camera: Camera, size: [u32; 2], sun: DVec3) -> Vec<Option<bool>> {
    let (hits, sun) = (caster(world, bodies), sun.normalize());
    let is_lit = |(origin, direction, near): (DVec3, DVec3, f64)| {
        let hit = *hits(origin, direction, near).first()?;
        let normal = DVec3::AXES[hit.face / 2] * [-1.0, 1.0][hit.face % 2];
        let normal = hit.body.map_or(normal, |body| bodies[body].rotation.as_dquat().normalize() * normal);
        let is_clear = || hits(origin + direction * hit.depth + normal * 1e-5, sun, 0.0).is_empty();
        (!(0.0..0.15).contains(&normal.dot(sun))).then(|| normal.dot(sun) > 0.0 && is_clear())
    };
    rays(camera, size).map(is_lit).collect()
}

/// Each pixel's origin, direction and least depth.
fn rays(camera: Camera, [width, height]: [u32; 2]) -> impl Iterator<Item = (DVec3, DVec3, f64)> {
    let forward = camera.direction.normalize();
    let right = forward.cross(DVec3::Y).normalize();
    (0..width * height).map(move |pixel| {
        let (x, y) = (pixel % width, pixel / width);
        let from_centre = |pixel: u32, count: u32| {
            f64::from(2 * pixel + 1) / f64::from(height) - f64::from(count) / f64::from(height)
        };
        let aside = right * from_centre(x, width) + forward.cross(right) * from_centre(y, height);
        match camera.projection {
            Projection::Perspective { fov } => (camera.eye, forward + aside * (fov.to_radians() / 2.0).tan(), 0.1),
            Projection::Orthographic { height } => (camera.eye + aside * height / 2.0, forward, 0.0),
        }
    })
}

/// Gives a ray's hits, in order.
fn caster(world: &World, bodies: &[Body]) -> impl Fn(DVec3, DVec3, f64) -> Vec<Hit> {
    let bounds = world.bounds();
    let shapes = Vec::from_iter(bodies.iter().map(|body| {
        let mut shape = World::new(world.registry());
        match body.shape {
            Shape::Block(block) => shape.set_block([0; 3], block).unwrap(),
            Shape::World(own) => own.chunks().for_each(|(at, chunk)| shape.set_chunk(at, chunk.clone()).unwrap()),
            _ => unreachable!(),
        }
        let matrix = DMat3::from_quat(body.rotation.as_dquat().normalize()) * DMat3::from_diagonal(body.scale.into());
        (shape.bounds(), shape, matrix.inverse())
    }));
    move |origin, direction, near| {
        let mut hits = surfaces(world, bounds, origin, direction, near);
        for (index, (body, (bounds, shape, inverse))) in bodies.iter().zip(&shapes).enumerate() {
            let (origin, direction) = (inverse * (origin - body.position), inverse * direction);
            let [a, b] = [bounds.min, bounds.max + 1].map(|corner| (corner.as_dvec3() - origin) / direction);
            if a.min(b).max_element() < a.max(b).min_element() {
                let found = surfaces(shape, *bounds, origin, direction, near);
                hits.extend(found.into_iter().map(|hit| Hit { body: Some(index), ..hit }));
            }
        }
        let is_behind = |hit: &Hit| !hit.body.is_some_and(|body| bodies[body].in_front);
        hits.sort_by(|a, b| is_behind(a).cmp(&is_behind(b)).then(a.depth.total_cmp(&b.depth)));
        hits
    }
}

/// The faces that a ray enters by, in order, up to the first opaque one.
fn surfaces(world: &World, bounds: Bounds, origin: DVec3, direction: DVec3, near: f64) -> Vec<Hit> {
    let mut found = Vec::new();
    let step = direction.signum().as_ivec3();
    let mut cell = origin.floor().as_ivec3();
    let mut previous = BlockId::AIR;
    while (0..3)
        .all(|axis| if step[axis] > 0 { cell[axis] <= bounds.max[axis] } else { cell[axis] >= bounds.min[axis] })
    {
        let block = world.block(cell);
        let boxes = block.index().checked_sub(1).map_or(&[][..], |kind| KINDS[kind].0);
        let enter = |corners: &[[f32; 3]; 2]| {
            let [a, b] =
                corners.map(|corner| (cell.as_dvec3() + DVec3::from(corner.map(f64::from)) - origin) / direction);
            let (entry, axis) = (a.min(b).max_element(), a.min(b).max_position());
            (entry >= near && entry < a.max(b).min_element()).then_some((entry, 2 * axis + usize::from(step[axis] < 0)))
        };
        let mut entries: Vec<_> = boxes.iter().filter_map(enter).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (depth, face) in entries.into_iter().filter(|_| block != previous || boxes != CUBE) {
            found.push(Hit { block, cell, face, depth, body: None });
            if colour(block, face)[3] == 255 {
                return found;
            }
        }
        let axis = (((cell + step.max(IVec3::ZERO)).as_dvec3() - origin) / direction).min_position();
        cell[axis] += step[axis];
        previous = block;
    }
    found
}

pub fn decode(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn encode(light: f64) -> u8 {
    (255.0 * if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

/// A camera whose eye is in the air, with air all around.
pub fn camera_in(world: &World, random: &mut fastrand::Rng, reach: f64) -> Camera {
    let clear =
        |eye: &DVec3| Bounds::around(eye.floor().as_ivec3(), 1).cells().all(|cell| world.block(cell) == BlockId::AIR);
    let eye = std::iter::repeat_with(|| crate::support::point(random, -reach, reach)).find(clear).unwrap();
    Camera::look_at(eye, crate::support::point(random, -8.0, 8.0))
}
