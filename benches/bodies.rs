//! Times frames of moving bodies on the calling thread, against a plain copy of their transforms.
//!
//! A crowd walks and turns over hills with trees, under smooth lighting, and every body is in view. The game's own
//! arithmetic is not timed: declaring the bodies and recording the frame is. The copy and the frame take turns, each
//! after the game has moved its bodies, and each figure is a median. The last line is JSON for 100,000 bodies of 1,000
//! shapes.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/living/host.rs"]
mod host;

use std::hint::black_box;
use std::time::Instant;

use ashvox::glam::{DVec3, IVec3, Quat, UVec2, Vec3};
use ashvox::{
    Block, BlockId, Body, Bounds, Camera, Chunk, Frame, Gpu, GpuOptions, Model, Registry, RegistryBuilder, Result,
    Shape, Statistics, World,
};

use crate::host::Host;

const SIZE: UVec2 = UVec2::new(1280, 720);
const SHAPES: u16 = 1000;
/// How far the ground reaches from the origin, in blocks.
const REACH: i32 = 160;
const FRAMES: usize = 21;
const MOST_COPIES: f64 = 5.0;
const MOST_BYTES: u64 = 48;

/// Cuboids of as many sizes and colours. The first is a cube.
fn registry() -> Result<Registry> {
    let (mut builder, mut random) = (RegistryBuilder::new(), fastrand::Rng::with_seed(1));
    for number in 0..SHAPES {
        let size = Vec3::from_array(std::array::from_fn(|_| if number == 0 { 1.0 } else { 0.3 + 0.7 * random.f32() }));
        let model = builder.add_model(Model::new().cuboid(Vec3::ZERO, size))?;
        let colour = builder.add_colour([random.u8(..), random.u8(..), random.u8(..), 255]);
        builder.add_block(&number.to_string(), Block::new(model, [colour]))?;
    }
    builder.finish()
}

fn height(x: f64, z: f64) -> f64 {
    8.0 + 4.0 * (x / 23.0).sin() + 3.0 * (z / 17.0).cos()
}

fn ground(registry: &Registry) -> Result<World> {
    let (mut world, mut random) = (World::new(registry), fastrand::Rng::with_seed(2));
    for cell in Bounds::new([-REACH, 0, -REACH], [REACH - 1, 0, REACH - 1]).cells() {
        let top = cell.with_y(height(cell.x.into(), cell.z.into()) as i32 - 1);
        (0..3).try_for_each(|depth| world.set_block(top - IVec3::Y * depth, BlockId(1)))?;
        if random.u32(..600) == 0 {
            world.fill(Bounds::new(top + IVec3::new(-2, 5, -2), top + IVec3::new(2, 6, 2)), BlockId(1))?;
        }
    }
    Ok(world)
}

/// A hull with decks, and things standing on each.
fn ship(registry: &Registry, side: i32, seed: u64) -> Result<World> {
    let (mut world, mut random) = (World::new(registry), fastrand::Rng::with_seed(seed));
    for at in Bounds::new([0; 3], [side / 16 - 1; 3]).cells() {
        let chunk = Chunk::from_fn(|cell| {
            let cell = 16 * at + cell;
            let from_keel =
                (2.0 * (cell.as_vec3() + 0.5) / side as f32 - Vec3::new(1.0, 2.0, 1.0)) * Vec3::new(1.0, 0.5, 1.0);
            let depth = (1.0 - from_keel.length()) * side as f32 / 2.0;
            match cell.y % 8 {
                _ if depth < 0.0 => BlockId::AIR,
                level if depth < 1.5 || level == 6 => BlockId(1),
                7 if random.u32(..16) == 0 => BlockId(random.u16(2..30)),
                _ => BlockId::AIR,
            }
        });
        world.set_chunk(at, chunk)?;
    }
    Ok(world)
}

/// A game's own state.
struct Crowd<'a> {
    shapes: Vec<Shape<'a>>,
    positions: Vec<DVec3>,
    rotations: Vec<Quat>,
}

impl<'a> Crowd<'a> {
    fn new(shapes: impl Iterator<Item = Shape<'a>>, lift: f64) -> Self {
        let (shapes, mut random) = (Vec::from_iter(shapes), fastrand::Rng::with_seed(3));
        let mut place = || {
            let [x, z] = [(); 2].map(|()| (2.0 * random.f64() - 1.0) * f64::from(REACH - 20));
            DVec3::new(x, height(x, z) + lift * random.f64(), z)
        };
        let positions = shapes.iter().map(|_| place()).collect();
        Self {
            rotations: shapes.iter().map(|_| Quat::from_rotation_y(7.0 * random.f32())).collect(),
            shapes,
            positions,
        }
    }

    fn step(&mut self) {
        let turn = Quat::from_rotation_y(0.02);
        for (position, rotation) in self.positions.iter_mut().zip(&mut self.rotations) {
            *rotation *= turn;
            *position += (*rotation * Vec3::X * 0.05).as_dvec3();
        }
    }
}

struct Figures {
    first_ms: f64,
    cpu_ms: f64,
    copy_ms: f64,
    frame_ms: f64,
    upload_bytes: u64,
    statistics: Statistics,
}

fn median<T: Copy + PartialOrd>(mut values: Vec<T>) -> T {
    values.sort_by(|a, b| a.partial_cmp(b).expect("they are numbers"));
    values[values.len() / 2]
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn measure(gpu: &Gpu, world: &World, mut crowd: Crowd) -> Result<Figures> {
    let (mut host, mut bodies) = (Host::new(gpu, SIZE)?, Vec::new());
    let frame = Frame::new(world, Camera::look_at([0.0, 290.0, 330.0], [0.0, 60.0, 0.0]));
    while {
        host.submit(&frame.with_bodies(&[]))?;
        !host.renderer.statistics().complete
    } {}
    let (mut positions, mut rotations) = (crowd.positions.clone(), crowd.rotations.clone());
    let [mut cpu, mut copies, mut whole] = [const { Vec::new() }; 3];
    let mut uploads = Vec::new();
    while cpu.len() < FRAMES || !host.renderer.statistics().complete {
        crowd.step();
        let start = Instant::now();
        bodies.clear();
        let poses = crowd.shapes.iter().zip(&crowd.positions).zip(&crowd.rotations);
        bodies.extend(poses.map(|((&shape, &position), &rotation)| Body::new(shape, position).turned(rotation)));
        let declaring = milliseconds(start);
        let [recording, _] = host.submit(&frame.with_bodies(&bodies))?;
        host.wait();
        whole.push(milliseconds(start));
        cpu.push(declaring + recording.as_secs_f64() * 1e3);
        uploads.push(host.renderer.statistics().body_bytes);

        crowd.step();
        let start = Instant::now();
        black_box(&mut positions).copy_from_slice(&crowd.positions);
        black_box(&mut rotations).copy_from_slice(&crowd.rotations);
        copies.push(milliseconds(start));
    }
    Ok(Figures {
        first_ms: cpu[0],
        cpu_ms: median(cpu),
        copy_ms: median(copies),
        frame_ms: median(whole),
        upload_bytes: median(uploads),
        statistics: host.renderer.statistics(),
    })
}

fn main() -> Result<()> {
    let (gpu, registry) = (Gpu::new(&GpuOptions::default())?, registry()?);
    let world = ground(&registry)?;
    println!("{}\n{:34} first ms   cpu ms  copy ms frame ms  upload B  shapes B     drawn draws", gpu.info().name, "");
    let run = |name: &str, crowd| {
        let figures = measure(&gpu, &world, crowd)?;
        let Figures { first_ms, cpu_ms, copy_ms, frame_ms, upload_bytes, statistics } = figures;
        let Statistics { shape_bytes, drawn_instances, draws, .. } = statistics;
        print!("{name:34} {first_ms:8.2} {cpu_ms:8.3} {copy_ms:8.3} {frame_ms:8.2} ");
        println!("{upload_bytes:9} {shape_bytes:9} {drawn_instances:9} {draws:5}");
        Result::<_>::Ok(figures)
    };
    let blocks = |count| {
        let mut random = fastrand::Rng::with_seed(4);
        Crowd::new((0..count).map(|_| BlockId(random.u16(1..=SHAPES)).into()), 0.0)
    };
    let fleet = (0..1000).map(|seed| ship(&registry, 16, seed)).collect::<Result<Vec<_>>>()?;
    let giant = ship(&registry, 256, 0)?;
    run("no bodies", blocks(0))?;
    run("10 bodies", blocks(10))?;
    run("1,000 distinct ships of 16^3", Crowd::new(fleet.iter().map(Shape::from), 100.0))?;
    run(
        "one ship of 256^3",
        Crowd {
            positions: vec![DVec3::new(-128.0, 20.0, -128.0)],
            rotations: vec![Quat::IDENTITY],
            shapes: vec![(&giant).into()],
        },
    )?;
    let Figures { cpu_ms, copy_ms, upload_bytes, statistics, .. } =
        run("100,000 bodies of 1,000 shapes", blocks(100_000))?;
    let json = serde_json::json!({
        "cpu_ms": cpu_ms, "copy_ms": copy_ms, "upload_bytes": upload_bytes,
        "extracted": statistics.extracted_body_chunks, "draws": statistics.draws,
    });
    println!("{json}");
    assert!(upload_bytes <= MOST_BYTES * 100_000 && statistics.extracted_body_chunks == 0);
    if cpu_ms > MOST_COPIES * copy_ms {
        eprintln!("The frame takes {:.1} times the copy, and the target is {MOST_COPIES}.", cpu_ms / copy_ms);
    }
    Ok(())
}
