//! A guide to a build: a frame for each layer of blocks, from the bottom up.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ashvox::glam::IVec3;
use ashvox::import::Patch;
use ashvox::{BlockId, Bounds, CHUNK_SIDE, Chunk, World};

use crate::shared::placed::cube_around;
use crate::shared::subject;

/// The most chunk columns of a save, which is loaded whole.
const MOST_COLUMNS: usize = 4096;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Shown {
    /// Each layer on those below it
    Stacked,
    /// Each layer alone
    Single,
}

pub struct Layers {
    shown: Shown,
    bounds: Bounds,
    /// All of the build, by the height of the chunks.
    chunks: BTreeMap<i32, Vec<(IVec3, Chunk)>>,
}

impl Layers {
    /// Copies all the blocks of a world, which has these patches.
    pub fn of(shown: Shown, world: &mut World, patches: &[Patch]) -> Result<Self> {
        let bounds = subject::hull(patches);
        if !world.is_loaded(patches[0].bounds.chunks().max) {
            let count = patches.len();
            ensure!(
                count <= MOST_COLUMNS,
                "--layers takes up to {MOST_COLUMNS} chunk columns, not {count}: add --crop"
            );
            let (centre, distance) = cube_around(bounds);
            world.stream_around(centre, distance)?;
            world.wait_until_ready();
        }
        let mut chunks = BTreeMap::<_, Vec<_>>::new();
        for (at, chunk) in world.chunks() {
            chunks.entry(at.y).or_default().push((at, chunk.clone()));
        }
        Ok(Self { shown, bounds, chunks })
    }

    pub fn count(&self) -> usize {
        self.bounds.size().y as usize
    }

    /// Moves on to a layer, in a world that was empty before the first and has shown each one since.
    pub fn show(&self, number: usize, world: &mut World) -> Result<()> {
        let y = self.bounds.min.y + number as i32;
        let row = |y: i32| self.chunks.get(&y.div_euclid(CHUNK_SIDE)).into_iter().flatten();
        if self.shown == Shown::Single {
            row(y.saturating_sub(1)).try_for_each(|&(at, _)| world.set_chunk(at, Chunk::default()))?;
        }
        for (at, chunk) in row(y) {
            let Bounds { min, max } = Bounds::of_chunk(*at);
            world.set_chunk(*at, chunk.clone())?;
            if y < max.y {
                world.fill(Bounds { min: min.with_y(y + 1), max }, BlockId::AIR)?;
            }
            if y > min.y && self.shown == Shown::Single {
                world.fill(Bounds { min, max: max.with_y(y - 1) }, BlockId::AIR)?;
            }
        }
        Ok(())
    }
}
