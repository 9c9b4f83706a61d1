//! The demo's landscape, played without a window.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/living/host.rs"]
mod host;
#[allow(unused, reason = "its unit tests come along without a harness")]
#[path = "../../demo/terrain/mod.rs"]
mod terrain;

use std::time::Duration;

use anyhow::{Context, Result};
use ashvox::glam::{DVec3, IVec3, UVec2};
use ashvox::import::Packs;
use ashvox::{
    BlockId, Bounds, Camera, Detail, Frame, Gpu, GpuOptions, Lighting, Registry, Settings, Statistics, World,
};

use self::host::{Host, timed};
use self::terrain::Terrain;

/// The demo's default seed.
const SEED: u64 = 14;
const SIZE: UVec2 = UVec2::new(64, 36);
/// How far the demo streams its world beside levels of detail.
const WITHIN_REACH: u32 = 4;

pub fn landscape() -> Result<(Registry, Terrain)> {
    let registry = terrain::registry(Packs::open([""; 0])?)?;
    Ok((registry.clone(), Terrain::new(&registry, SEED)?))
}

/// Wall time, then CPU time of the calling thread.
pub type Cost = [Duration; 2];

pub struct Game {
    pub host: Host,
    pub world: World,
    pub eye: DVec3,
    /// The sky at first, which spares a software driver the drawing that would otherwise set the pace.
    pub ahead: DVec3,
    settings: Settings,
}

impl Game {
    /// The detail is for a picture 720 high. The target is far smaller, since the device is not what is timed.
    pub fn new(lighting: Lighting, distance: u32, mut detail: Detail) -> Result<Self> {
        if let Detail::Pixels(pixels) = &mut detail {
            *pixels *= SIZE.y as f32 / 720.0;
        }
        let ((registry, terrain), mut settings) = (landscape()?, Settings::default());
        (settings.lighting, settings.distance, settings.detail) = (lighting, distance, detail);
        let host = Host::new(&Gpu::new(&GpuOptions::default())?, SIZE)?;
        let mut game = Self {
            host,
            ahead: DVec3::Y,
            eye: terrain.spawn().eye,
            world: World::streamed(&registry, terrain),
            settings,
        };
        game.settle()?;
        Ok(game)
    }

    /// Edits, streams and records one frame, then waits for the device outside the timing.
    pub fn frame(&mut self, edit: impl FnOnce(&mut World) -> ashvox::Result<()>) -> Result<Cost> {
        let before = timed(|| edit(&mut self.world).and(self.stream()))?;
        let camera = Camera::look_at(self.eye, self.eye + self.ahead);
        let recording = self.host.submit(&Frame::new(&self.world, camera).with_settings(self.settings))?;
        self.host.wait();
        Ok([0, 1].map(|clock| before[clock] + recording[clock]))
    }

    fn stream(&mut self) -> ashvox::Result<()> {
        self.world.stream_around(
            self.eye,
            if self.settings.detail == Detail::Full { self.settings.distance } else { WITHIN_REACH },
        )
    }

    pub fn still(&mut self) -> Result<Cost> {
        self.frame(|_| Ok(()))
    }

    pub fn settle(&mut self) -> Result<()> {
        self.stream()?;
        self.world.wait_until_ready();
        self.still()?;
        while !self.statistics().complete {
            self.still()?;
        }
        Ok(())
    }

    pub fn statistics(&self) -> Statistics {
        self.host.renderer.statistics()
    }

    pub fn block(&self, name: &str) -> Result<BlockId> {
        self.world.registry().id(name).context("no such block")
    }

    /// The cell on top of the ground somewhere within reach.
    pub fn surface(&self, random: &mut fastrand::Rng, reach: i32) -> Result<IVec3> {
        let above = self.eye + IVec3::new(random.i32(-reach..reach), 200, random.i32(-reach..reach)).as_dvec3();
        Ok(self.world.cast_ray(above, DVec3::NEG_Y, 400.0, |_| true).context("no ground")?.position + IVec3::Y)
    }
}

/// Puts a cube of a block around a cell, by the call that a game would use for its size.
pub fn place(world: &mut World, middle: IVec3, side: i32, block: BlockId) -> ashvox::Result<()> {
    let min = middle - side / 2;
    if side == 1 { world.set_block(min, block) } else { world.fill(Bounds { min, max: min + (side - 1) }, block) }
}
