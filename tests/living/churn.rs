//! Thousands of random edits, moves and changes of distance, against a fresh load.

use ashvox::glam::{DVec3, IVec3};
use ashvox::{BlockId, Bounds, Chunk, ChunkSource, Headless, Lighting, Limits, World, chunk_of};
use fastrand::Rng;

use crate::budget::SMALL_PAGES;
use crate::host::Host;
use crate::land::{LAYERS, Land, any_block};
use crate::support::{Oracle, SIZE, View, with_gpu, with_limits};

const ROUNDS: usize = 20;
const FRAMES_A_ROUND: usize = 12;
const STEPS_A_FRAME: usize = 8;

struct Churn {
    random: Rng,
    land: Land,
    world: World,
    view: View,
}

impl Churn {
    fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), land: Land::default(), world: Land::default().world(), view: View::new(2) }
    }

    fn offset(&mut self, most: i32) -> IVec3 {
        IVec3::from_array([(); 3].map(|()| self.random.i32(-most..=most)))
    }

    /// A block in front of the camera, often on a chunk's border.
    fn cell(&mut self) -> IVec3 {
        let ahead = self.view.camera.eye + self.view.camera.direction.normalize() * 20.0;
        let mut cell = ahead.as_ivec3() + self.offset(18);
        for axis in 0..3 {
            if self.random.u8(..3) == 0 {
                cell[axis] = (cell[axis] & !15) - self.random.i32(0..2);
            }
        }
        cell.with_y(cell.y.clamp(*LAYERS.start(), *LAYERS.end()))
    }

    fn step(&mut self) {
        let (cell, block) = (self.cell(), any_block(&mut self.random));
        match self.random.u8(..100) {
            0..66 => self.land.edit(&mut self.world, Bounds::new(cell, cell), block),
            66..84 => {
                let most = if block == BlockId::AIR { 20 } else { 6 };
                let far = cell + self.offset(most);
                let bounds = Bounds::new(cell, far.with_y(far.y.clamp(*LAYERS.start(), *LAYERS.end())));
                self.land.edit(&mut self.world, bounds, block);
            }
            84..87 => {
                let other = chunk_of(cell) + self.offset(9).with_y(0);
                let chunk = if self.random.bool() { Chunk::default() } else { self.land.load(other).unwrap() };
                self.land.replace(&mut self.world, chunk_of(cell), chunk);
            }
            87..96 => {
                let eye = self.view.camera.eye + self.offset(90).as_dvec3() / 7.0;
                self.view.camera.eye = eye.with_y(eye.y.clamp(11.3, 36.3));
                self.view.camera.direction = self.view.camera.direction.rotate_y(self.random.f64() - 0.5);
            }
            // Among a few places, so that the camera comes back to what it left.
            96 => self.view.camera.eye = self.offset(1).with_y(0).as_dvec3() * 130.0 + DVec3::new(0.3, 22.4, 0.6),
            _ => self.view.distance = self.random.u32(1..=3),
        }
    }

    fn round(&mut self, mut draw: impl FnMut(View, &mut World)) {
        for _ in 0..FRAMES_A_ROUND {
            (0..STEPS_A_FRAME).for_each(|_| self.step());
            draw(self.view, &mut self.world);
        }
    }
}

#[test]
fn through_a_target_that_waits_for_chunks() {
    with_gpu(|gpu| {
        let (mut churn, mut oracle, mut target) = (Churn::new(1), Oracle::new(gpu), Headless::new(gpu, SIZE).unwrap());
        for _ in 0..ROUNDS {
            churn.round(|view, world| {
                view.stream(world);
                target.submit(&view.frame(world)).unwrap();
            });
            oracle.check(&churn.view.render(&mut target, &mut churn.world), &churn.land, churn.view);
        }
    });
}

fn in_the_background(seed: u64, limits: Limits, lighting: Lighting) {
    with_limits(limits, |gpu| {
        let (mut churn, mut oracle, mut host) = (Churn::new(seed), Oracle::new(gpu), Host::new(gpu, SIZE).unwrap());
        churn.view.lighting = lighting;
        for _ in 0..ROUNDS {
            churn.round(|view, world| _ = view.play(&mut host, world));
            churn.view.settle(&mut host, &mut churn.world, drop);
            oracle.check(&host.picture(0), &churn.land, churn.view);
        }
    });
}

#[test]
fn through_a_renderer_that_loads_in_the_background() {
    in_the_background(2, Limits::GUARANTEED, Lighting::Smooth);
}

#[test]
fn over_many_small_pages() {
    in_the_background(3, SMALL_PAGES, Lighting::Smooth);
}

/// Relighting extracts an edit's neighbours anyway, and so would hide a stale face at a border.
#[test]
fn without_light_to_refresh_the_neighbours() {
    in_the_background(4, Limits::NONE, Lighting::Flat);
}
