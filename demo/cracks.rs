//! The cracks on a block that is being dug.

use std::f32::consts::TAU;

use ashvox::glam::{IVec3, Vec2};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::{Block, BlockId, Body, Registry, World};

use crate::hotbar::PROPS;
use crate::terrain::Dice;

pub const STAGES: usize = 8;
const SIDE: u32 = 16;
const BRANCHES: u32 = 7;
/// How far the shell of cracks stands off a block, so that it wins the depth test.
const CLEARANCE: f32 = 0.004;

/// For digging that has come from 0 up to 1.
pub fn stage(progress: f64) -> usize {
    ((progress * STAGES as f64) as usize).min(STAGES - 1)
}

/// Dark lines that wander out from the middle. Each stage holds the one before.
pub fn image(stage: usize) -> RgbaImage {
    let mut image = RgbaImage::new(SIDE, SIDE);
    for branch in 0..BRANCHES {
        let (mut dice, mut tip) = (Dice(branch.into()), Vec2::splat(SIDE as f32 / 2.0));
        for _ in 0..2 + stage * 5 / 4 {
            if let Some(texel) = image.get_pixel_mut_checked(tip.x as u32, tip.y as u32) {
                *texel = Rgba([84, 76, 70, 255]);
            }
            tip += Vec2::from_angle(TAU * branch as f32 / BRANCHES as f32 + 2.0 * (dice.fraction() - 0.5));
        }
    }
    image
}

/// Cubes of nothing but cracks. A decal lies along the world's axes, so the ship wears these instead.
pub struct Shells(Vec<BlockId>);

impl Shells {
    pub fn register(registry: &Registry) -> ashvox::Result<Self> {
        registry.extend(|blocks| {
            let add = |stage| {
                let cube = Block::cube(blocks.add_texture(image(stage))?);
                blocks.add_block(&format!("{PROPS}:cracks_{stage}"), cube)
            };
            (0..STAGES).map(add).collect::<Result<_, _>>().map(Self)
        })
    }

    /// Wraps each box of a block of a world that is drawn as a body.
    pub fn draw(&self, stage: usize, body: Body, world: &World, cell: IVec3, bodies: &mut Vec<Body>) {
        bodies.extend(world.block_boxes(cell).iter().map(|&[low, high]| {
            let corner = body.to_world(cell.as_dvec3() + (low - CLEARANCE).as_dvec3());
            Body::new(self.0[stage], corner).turned(body.rotation).stretched(high - low + 2.0 * CLEARANCE)
        }));
    }
}
