//! A wood full of slimes and fireflies, with its images on one atlas.

use std::f32::consts::TAU;
use std::time::Instant;

use ashvox::Result;
use ashvox::atlas::{AtlasId, AtlasOptions, Atlases, ImageId};
use ashvox::glam::{UVec2, Vec2};
use ashvox::sprite::{Batcher, Blend, Sheet, Sprite, isometric_depth_key};

use crate::art;

/// The map's side, in tiles.
pub const SIDE: u32 = 100;
const TREES: usize = 600;
const MOVERS: usize = 50_000;
pub const SPRITES: usize = (SIDE * SIDE) as usize + TREES + MOVERS;
const GROUND_LAYER: i32 = -1;

/// Names, with the colours of the ground and the trees.
const SEASONS: [(&str, [u8; 3], [u8; 3]); 3] = [
    ("summer", [70, 120, 60], [40, 130, 80]),
    ("autumn", [115, 95, 55], [215, 105, 40]),
    ("winter", [150, 165, 195], [50, 100, 110]),
];

struct Mover {
    /// The middle of the circle that it goes round.
    home: Vec2,
    phase: f32,
    speed: f32,
    /// A firefly has none.
    tint: Option<[u8; 4]>,
}

pub struct Scene {
    pub number: usize,
    pub atlas: AtlasId,
    start: Instant,
    scenery: Vec<Sprite>,
    movers: Vec<Mover>,
    slime: Sheet,
    glow: ImageId,
}

impl Scene {
    pub fn new(atlases: &mut Atlases, number: usize) -> Result<Self> {
        let (name, ground, leaves) = SEASONS[number % SEASONS.len()];
        let atlas = atlases.create_atlas(name, AtlasOptions { size: UVec2::splat(64), fixed: false })?;
        let (tile, tree) = (atlases.add_to(atlas, art::tile(ground))?, atlases.add_to(atlas, art::tree(leaves))?);
        let slime = Sheet::new(atlases.add_to(atlas, art::slime())?, art::SLIME, 0, 0)?;
        let glow = atlases.add_to(atlas, art::glow())?;

        let anywhere = || Vec2::new(fastrand::f32(), fastrand::f32()) * (SIDE - 4) as f32 + 2.0;
        let tiles = (0..SIDE * SIDE).map(|index| {
            let middle = UVec2::new(index % SIDE, index / SIDE).as_vec2() + 0.5;
            Sprite { depth_key: isometric_depth_key(middle, 0, GROUND_LAYER), ..Sprite::new(tile, middle) }
        });
        let trees = (0..TREES).map(|_| Sprite::new(tree, Vec2::ZERO).standing_at(anywhere(), 0, 0));
        let mover = |index| Mover {
            home: anywhere(),
            phase: TAU * fastrand::f32(),
            speed: 2.0 * fastrand::f32() - 1.0,
            tint: (index % 3 > 0).then(|| [fastrand::u8(90..), fastrand::u8(90..), fastrand::u8(90..), 255]),
        };
        let (scenery, movers) = (tiles.chain(trees).collect(), (0..MOVERS).map(mover).collect());
        Ok(Self { number, atlas, start: Instant::now(), scenery, movers, slime, glow })
    }

    pub fn seconds(&self) -> f32 {
        self.start.elapsed().as_secs_f32()
    }

    pub fn declare(&self, batcher: &mut Batcher) -> Result<()> {
        for &sprite in &self.scenery {
            batcher.add(sprite)?;
        }
        let seconds = self.seconds();
        for &Mover { home, phase, speed, tint } in &self.movers {
            let ground = home + 1.5 * Vec2::from_angle(phase + speed * seconds);
            let sprite = match tint {
                Some(tint) => {
                    let frame = (12.0 * (seconds + phase)) as u32 % art::SLIME_FRAMES;
                    Sprite { tint, ..self.slime.frame(frame, Vec2::ZERO)?.standing_at(ground, 0, 0) }
                }
                None => {
                    // It is ordered by the ground beneath it, and drawn above that.
                    let below = Sprite::new(self.glow, Vec2::ZERO).standing_at(ground, 0, 0);
                    Sprite { position: ground.extend(1.0), blend: Blend::Additive, ..below }
                }
            };
            batcher.add(sprite)?;
        }
        Ok(())
    }
}
