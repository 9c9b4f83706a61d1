//! Pictures while a registry grows, under validation.

use std::time::{Duration, Instant};

use ashvox::glam::{IVec2, IVec3, UVec2};
use ashvox::image::RgbaImage;
use ashvox::{
    Biome, BiomeId, Block, Body, Bounds, BoxError, Camera, Chunk, ChunkSource, Detail, Edges, Filter, Fog, Frame, Gpu,
    GpuOptions, Headless, Lighting, Registry, RegistryBuilder, Settings, World,
};

use crate::blocks::{self, add};
use crate::extending::fail_to_extend;
use crate::host::Host;

const SIZE: UVec2 = UVec2::new(160, 96);
/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);
const BIOME: Biome = Biome { grass: [40, 255, 90], foliage: [0; 3], water: [0; 3] };

fn with_gpu(test: impl FnOnce(&Gpu)) {
    let gpu = Gpu::new(&GpuOptions { validate: true, ..GpuOptions::default() }).unwrap();
    let log = gpu.validation_log().clone();
    test(&gpu);
    drop(gpu);
    log.check().unwrap();
}

fn frame(world: &World, lighting: Lighting, filter: Filter, detail: Detail) -> Frame<'_> {
    let mut settings = Settings::default();
    (settings.lighting, settings.filter, settings.detail) = (lighting, filter, detail);
    (settings.edges, settings.fog, settings.distance, settings.time) = (Edges::Exact, Fog::Off, 12, 1.25);
    Frame::new(world, Camera::look_at([-3.25, 12.5, -3.5], [12.0, 0.0, 11.0])).with_settings(settings)
}

fn settle(host: &mut Host, frame: &Frame) {
    let start = Instant::now();
    while host.submit(frame).map(|_| !host.renderer.statistics().complete).unwrap() {
        assert!(start.elapsed() < PATIENCE, "loading never ends");
    }
}

#[track_caller]
fn assert_same(found: &RgbaImage, expected: &RgbaImage, case: impl std::fmt::Debug) {
    let wrong = found.pixels().zip(expected.pixels()).filter(|(a, b)| a != b).count();
    assert_eq!(wrong, 0, "pixels differ at {case:?}");
}

/// A floor of four chunks for the first block, and a small box on one of them for each later one.
fn build(world: &mut World, number: usize) {
    let block = world.registry().latest().id(&number.to_string()).unwrap();
    let corner = IVec3::new(1 + 2 * (number as i32 % 6), 1, 1 + 4 * (number as i32 / 6));
    let bounds = if number == 0 { Bounds::new([0; 3], [31, 0, 31]) } else { Bounds::new(corner, corner + 1) };
    world.fill(bounds, block).unwrap();
}

fn give_a_biome(world: &mut World) {
    let tinted = world.chunk(IVec3::X).unwrap().clone().with_biomes([BiomeId(1); 64]);
    world.set_chunk(IVec3::X, tinted).unwrap();
}

/// More than a page's half words can number.
fn add_many_batches(builder: &mut RegistryBuilder) -> ashvox::Result<()> {
    let grey = Block::cube(builder.add_colour([99, 99, 99, 255]));
    let block = Block::one_of(std::iter::repeat_n((1, grey), 4096));
    (0..16).try_for_each(|number| builder.add_block(&format!("many {number}"), block.clone()).map(drop))
}

/// Each frame has one more block than the last, which is still in flight.
fn grow_frame_by_frame(lighting: Lighting, filter: Filter, detail: Detail) {
    const FIRST_TINTED: usize = 6;
    const FIRST_WIDE: usize = 12;
    with_gpu(|gpu| {
        let (mut host, mut oracle) = (Host::new(gpu, SIZE).unwrap(), Headless::new(gpu, SIZE).unwrap());
        let mut fresh = |last: usize| {
            let mut builder = blocks::builder();
            (last >= FIRST_TINTED).then(|| builder.add_biome(BIOME).unwrap());
            let mut world = World::new(&blocks::finished(builder, last + 1));
            (0..=last).for_each(|number| build(&mut world, number));
            (last >= FIRST_TINTED).then(|| give_a_biome(&mut world));
            oracle.render(&frame(&world, lighting, filter, detail)).unwrap()
        };
        let registry = blocks::finished(blocks::builder(), 1);
        let mut world = World::new(&registry);
        build(&mut world, 0);
        settle(&mut host, &frame(&world, lighting, filter, detail));
        fail_to_extend(&registry);

        let mut before = fresh(0);
        for number in 1..16 {
            let grow = |builder: &mut RegistryBuilder| {
                (number == FIRST_TINTED).then(|| builder.add_biome(BIOME)).transpose()?;
                (number == FIRST_WIDE).then(|| add_many_batches(builder)).transpose()?;
                add(builder, number)
            };
            host.submit(&frame(&world, lighting, filter, detail)).unwrap();
            registry.extend(grow).unwrap();
            host.submit(&frame(&world, lighting, filter, detail)).unwrap();
            let statistics = host.renderer.statistics();
            assert!(statistics.complete && statistics.uploaded_instances == 0, "{number}: {statistics:?}");
            build(&mut world, number);
            (number == FIRST_TINTED).then(|| give_a_biome(&mut world));
            host.submit(&frame(&world, lighting, filter, detail)).unwrap();

            let after = fresh(number);
            assert!(after != before, "block {number} does not show");
            assert_same(&host.picture(1), &before, ("the frame that uploads", number));
            assert_same(&host.picture(0), &after, ("the frame that shows", number));
            before = after;
            settle(&mut host, &frame(&world, lighting, filter, detail));
        }
        assert!(registry.atlas_pages() == 1 && registry.latest().atlas_pages() > 1);
        let late = oracle.render(&frame(&world, lighting, filter, detail)).unwrap();
        assert_same(&late, &before, "a renderer that comes late");
    });
}

#[test]
fn every_frame_is_that_of_a_fresh_registry_without_light_pointers() {
    grow_frame_by_frame(Lighting::Flat, Filter::Fast, Detail::Full);
}

#[test]
fn every_frame_is_that_of_a_fresh_registry_with_smooth_light_and_levels() {
    grow_frame_by_frame(Lighting::Smooth, Filter::Best, Detail::Pixels(4.0));
}

/// Adds each chunk's blocks as it makes the chunk, and a biome for those far from the origin.
struct Inventive(Registry);

impl ChunkSource for Inventive {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        let number = (at.x + 3 * at.z) as usize;
        let (floor, block) = self.0.extend(|builder| {
            if number > 12 && builder.id("has a biome").is_none() {
                builder.add_biome(BIOME)?;
                builder.add_block("has a biome", Block::invisible())?;
            }
            Ok::<_, ashvox::Error>((add(builder, 0)?, add(builder, number)?))
        })?;
        let is_box = |cell: IVec3| cell.y < 3 && cell.x % 8 < 4 && cell.z % 8 < 4;
        let chunk = Chunk::from_fn(|cell| match cell.y {
            0 => floor,
            _ if is_box(cell) => block,
            _ => Default::default(),
        });
        Ok(if number > 12 { chunk.with_biomes([BiomeId(1); 64]) } else { chunk })
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([0; 3], [7, 0, 7])
    }

    fn columns(&self) -> Option<Vec<IVec2>> {
        Some(self.bounds().cells().map(|at| IVec2::new(at.x, at.z)).collect())
    }
}

#[test]
fn a_source_adds_blocks_from_its_workers_while_frames_are_drawn() {
    with_gpu(|gpu| {
        let (mut host, mut target) = (Host::new(gpu, SIZE).unwrap(), Headless::new(gpu, SIZE).unwrap());
        for detail in [Detail::Full, Detail::Pixels(4.0)] {
            // With levels, only the renderer's workers read most of the source.
            let distance = if detail == Detail::Full { 12 } else { 0 };
            let world_of = |registry: Registry| World::streamed(&registry, Inventive(registry.clone()));
            let mut draw = |mut world: World| {
                world.stream_around([-3.25, 12.5, -3.5].into(), distance).unwrap();
                world.wait_until_ready();
                let picture = target.render(&frame(&world, Lighting::Flat, Filter::Fast, detail)).unwrap();
                assert!(world.take_errors().is_empty());
                picture
            };
            let mut builder = blocks::builder();
            builder.add_biome(BIOME).and_then(|_| builder.add_block("has a biome", Block::invisible())).unwrap();
            let expected = draw(world_of(blocks::finished(builder, 29)));
            assert_same(&draw(world_of(blocks::builder().finish().unwrap())), &expected, ("waiting", detail));

            let (mut world, start) = (world_of(blocks::builder().finish().unwrap()), Instant::now());
            loop {
                world.stream_around([-3.25, 12.5, -3.5].into(), distance).unwrap();
                host.submit(&frame(&world, Lighting::Flat, Filter::Fast, detail)).unwrap();
                if host.renderer.statistics().complete {
                    break;
                }
                assert!(start.elapsed() < PATIENCE, "loading never ends");
            }
            assert_same(&host.picture(0), &expected, ("not waiting", detail));
            assert!(world.take_errors().is_empty() && world.registry().latest().blocks().len() > 20);
        }
    });
}

#[test]
fn bodies_show_new_blocks_in_a_world_that_is_never_edited() {
    with_gpu(|gpu| {
        let draw = |target: &mut Headless, world: &World, count: usize| {
            let block = |number: usize| world.registry().latest().id(&number.to_string()).unwrap();
            let body = |number| Body::new(block(number), [3.0 * number as f64, 2.0, 6.0]).scaled(2.0);
            let bodies = Vec::from_iter((0..count).map(body));
            target.render(&frame(world, Lighting::Flat, Filter::Fast, Detail::Full).with_bodies(&bodies)).unwrap()
        };
        let [mut target, mut oracle] = [(); 2].map(|()| Headless::new(gpu, SIZE).unwrap());
        let (world, mut before) = (World::new(&blocks::builder().finish().unwrap()), RgbaImage::default());
        for count in 1..6 {
            world.registry().extend(|builder| add(builder, count - 1)).unwrap();
            let expected = draw(&mut oracle, &World::new(&blocks::finished(blocks::builder(), count)), count);
            assert_same(&draw(&mut target, &world, count), &expected, count);
            assert!(std::mem::replace(&mut before, expected) != before, "body {count} does not show");
        }
    });
}
