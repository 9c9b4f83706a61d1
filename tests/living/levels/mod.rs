//! Levels of detail, on scenery that is a function of position. The oracle is the same scenery at full detail.

mod budget;
mod faults;
mod loading;
mod saves;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use ashvox::glam::{DVec3, IVec2, IVec3, UVec2};
use ashvox::image::RgbaImage;
use ashvox::{
    Background, Block, BlockId, Bounds, BoxError, Camera, Chunk, ChunkSource, Column, Detail, Edges, Fog, Frame, Gpu,
    Headless, MAX_LEVEL, Projection, Registry, RegistryBuilder, Settings, Statistics, World, builtin,
};

use crate::host::Host;
use crate::support::PATIENCE;

/// With cells of 4 pixels, level 1 starts 34 blocks away, level 2 at 69 and level 3 at 137.
const SIZE: UVec2 = UVec2::new(160, 96);
const MAGENTA: [u8; 4] = [255, 0, 255, 255];
/// The chunk y that scenery spans.
const HEIGHTS: [i32; 2] = [-1, 1];

const AIR: BlockId = BlockId::AIR;
const NAMES: &str = "stone grass_block water oak_leaves oak_log torch poppy stone_slab oak_stairs bricks";
const STONE: BlockId = BlockId(1);
const GRASS: BlockId = BlockId(2);
const WATER: BlockId = BlockId(3);
const LEAVES: BlockId = BlockId(4);
const LOG: BlockId = BlockId(5);
const TORCH: BlockId = BlockId(6);
const POPPY: BlockId = BlockId(7);
const SLAB: BlockId = BlockId(8);
const STAIRS: BlockId = BlockId(9);
const BRICKS: BlockId = BlockId(10);
const BARRIER: BlockId = BlockId(11);

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut builder = RegistryBuilder::new();
    for name in NAMES.split(' ') {
        let block = builtin::block(&mut builder, name).unwrap();
        builder.add_block(name, block).unwrap();
    }
    builder.add_block("barrier", Block::invisible()).unwrap();
    builder.finish().unwrap()
});

/// A number below `limit` that depends on x and z alone.
fn roll(cell: IVec3, limit: u32) -> i32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b9) ^ (cell.z as u32).wrapping_mul(0x85eb_ca6b);
    (((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) % limit) as i32
}

/// Rough ridges with stairs and slabs on them, and ponds between.
fn hills(cell: IVec3) -> BlockId {
    let wave = |along: i32, period: i32| (along.rem_euclid(period) - period / 2).abs() * 30 / period;
    match cell.y - (wave(cell.x + cell.z / 3, 70) + wave(cell.z, 54) + roll(cell, 3) - 8) {
        ..0 => STONE,
        0 => [GRASS, GRASS, STAIRS, SLAB][roll(cell + 7, 4) as usize],
        _ if cell.y < 0 => WATER,
        _ => AIR,
    }
}

/// Endless, with levels of its own.
#[derive(Clone)]
struct Scenery {
    block: fn(IVec3) -> BlockId,
    /// How many chunks it has made at full detail.
    loads: Arc<AtomicU64>,
}

impl Scenery {
    fn new(block: fn(IVec3) -> BlockId) -> Self {
        Self { block, loads: Arc::default() }
    }

    fn generated(&self) -> World {
        World::streamed(&REGISTRY, self.clone())
    }

    /// A world that holds so many chunks on each side of the origin, and so has to halve them.
    fn held(&self, radius: i32) -> World {
        let mut world = World::new(&REGISTRY);
        for at in Bounds::new([-radius, HEIGHTS[0], -radius], [radius - 1, HEIGHTS[1], radius - 1]).cells() {
            world.set_chunk(at, self.load(at).unwrap()).unwrap();
        }
        world
    }
}

impl ChunkSource for Scenery {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        self.loads.fetch_add(1, Ordering::Relaxed);
        Ok(Chunk::from_fn(|cell| (self.block)(16 * at + cell)))
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([-1 << 24, HEIGHTS[0], -1 << 24], [1 << 24, HEIGHTS[1], 1 << 24])
    }

    fn levels(&self) -> u32 {
        MAX_LEVEL
    }

    fn load_coarse(&self, level: u32, column: IVec2) -> Result<Column, BoxError> {
        let size = IVec3::splat(1 << level).with_y(1);
        let chunk =
            |y| Chunk::from_fn(|cell| (self.block)((16 * IVec3::new(column.x, y, column.y) + cell) * size + size / 2));
        Ok((HEIGHTS[0]..=HEIGHTS[1]).map(|y| (y, chunk(y))).collect())
    }
}

/// On magenta, with no fog to hide anything.
fn settings(pixels: f32, distance: u32) -> Settings {
    let mut settings = Settings::default();
    (settings.detail, settings.distance, settings.edges) = (Detail::Pixels(pixels), distance, Edges::Exact);
    (settings.fog, settings.background) = (Fog::Off, Background::Colour(MAGENTA));
    settings
}

/// From 60 blocks up, so steeply that no ray goes further than 500 blocks.
fn flying(x: f64, z: f64, bearing: f64) -> Camera {
    Camera::look_at([x, 60.0, z], DVec3::new(x + bearing.cos(), 59.0, z + bearing.sin()))
}

/// Orthographic, with a pixel for each block. A detail of 3 gives level 1, 6 gives level 2, and so on.
fn map(from: [f64; 3]) -> Camera {
    Camera::look_at(from, [0.0; 3]).with_projection(Projection::Orthographic { height: SIZE.y.into() })
}

fn frame(world: &World, camera: Camera, settings: Settings) -> Frame<'_> {
    Frame::new(world, camera).with_settings(settings)
}

/// By a target that has no history.
fn fresh(gpu: &Gpu, frame: Frame) -> RgbaImage {
    Headless::new(gpu, SIZE).unwrap().render(&frame).unwrap()
}

/// Plays a frame until it is complete, and shows each one's statistics to `watch`.
fn settle(host: &mut Host, frame: Frame, mut watch: impl FnMut(Statistics)) -> Statistics {
    let start = Instant::now();
    loop {
        host.submit(&frame).unwrap();
        let statistics = host.renderer.statistics();
        watch(statistics);
        if statistics.complete {
            return statistics;
        }
        assert!(start.elapsed() < PATIENCE, "loading never ends: {statistics:?}");
    }
}

/// The pixels in which any of the background shows.
fn holes(picture: &RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel[0].min(pixel[2]) > pixel[1].saturating_add(50)).count()
}
