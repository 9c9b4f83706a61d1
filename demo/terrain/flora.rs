//! Trees, boulders and small plants.

use ashvox::BlockId;
use ashvox::glam::{IVec2, IVec3, Vec3Swizzles};

use super::Terrain;
use super::dice::Dice;
use super::land::{Biome, SEA_LEVEL};
use super::plot::{Plot, raise, square};

/// At most one tree stands in each square of this side.
const SPACING: i32 = 6;
/// How far leaves reach from their trunk.
const REACH: i32 = 5;

impl Terrain {
    /// Draws every tree that reaches the plot, in an order that all plots share. `survey` gives a spot's height and
    /// cover.
    pub(super) fn plant_trees(&self, plot: &mut Plot, survey: impl Fn(IVec2) -> (i32, Biome)) {
        let [first, last] =
            [plot.corner() - REACH, plot.bounds.max.xz() + REACH].map(|spot| spot.div_euclid(IVec2::splat(SPACING)));
        for lot in square((last - first).max_element() + 1).map(|offset| first + offset) {
            let mut dice = self.dice.at(raise(lot, -1));
            let spot = lot * SPACING + IVec2::new(dice.between(0, SPACING - 2), dice.between(0, SPACING - 2));
            let is_near = (spot - spot.clamp(plot.corner(), plot.bounds.max.xz())).abs().max_element() <= REACH;
            if is_near && dice.chance(0.035 + 0.8 * self.land.woodedness(spot)) && !self.is_built_on(spot) {
                self.plant_tree(plot, spot, survey(spot), dice);
            }
        }
    }

    fn plant_tree(&self, plot: &mut Plot, spot: IVec2, (height, biome): (i32, Biome), mut dice: Dice) {
        let (blocks, foot) = (&self.blocks, raise(spot, height + 1));
        match biome {
            Biome::Green | Biome::Taiga if dice.chance(0.04) => {
                plot.blob(foot, [1.9, 1.7], blocks.mossy_cobblestone, dice);
            }
            Biome::Taiga | Biome::Tundra => self.spruce(plot, foot, dice),
            Biome::Green if dice.chance(0.12) => plot.blob(foot, [1.8, 1.5], blocks.oak_leaves, dice),
            Biome::Green => match self.land.patch(spot / 3) + 0.5 * (dice.fraction() - 0.5) {
                ..-0.8 => broadleaf(plot, foot, blocks.spruce_log, blocks.cherry_leaves, dice),
                0.68.. => broadleaf(plot, foot, blocks.oak_log, blocks.maple_leaves, dice),
                0.25.. => {
                    let trunk = dice.between(6, 8);
                    plot.stack(foot, trunk, blocks.birch_log);
                    plot.blob(foot + IVec3::Y * (trunk - 1), [2.4, 3.4], blocks.birch_leaves, dice);
                }
                _ => broadleaf(plot, foot, blocks.oak_log, blocks.oak_leaves, dice),
            },
            _ => {}
        }
    }

    /// Tiers of branches that widen downwards.
    fn spruce(&self, plot: &mut Plot, foot: IVec3, mut dice: Dice) {
        let height = dice.between(8, 13);
        plot.stack(foot, height - 2, self.blocks.spruce_log);
        for from_top in 0..height - 1 {
            let radius = if from_top % 2 == 0 { 0.8 + 0.27 * from_top as f32 } else { 0.7 + 0.17 * from_top as f32 };
            plot.blob(foot + IVec3::Y * (height - from_top), [radius, 0.5], self.blocks.spruce_leaves, dice);
        }
    }

    /// Perhaps puts a small plant on a block of the ground.
    pub(super) fn sow(&self, plot: &mut Plot, ground: IVec3, biome: Biome) {
        let (blocks, spot, mut dice) = (&self.blocks, ground.xz(), self.dice.at(ground));
        // Most spots stay bare, and are spared the noise.
        if !dice.chance(0.2) {
            return;
        }
        let (plant, height) = match biome {
            Biome::Water if ground.y == SEA_LEVEL - 2 && self.land.patch(spot) > 0.55 && dice.chance(0.3) => {
                return plot.put(raise(spot, SEA_LEVEL + 1), blocks.lily_pad);
            }
            Biome::Beach if ground.y == SEA_LEVEL && self.land.patch(spot) > 0.45 && dice.chance(0.4) => {
                (blocks.reeds, dice.between(1, 3))
            }
            Biome::Desert if dice.chance(0.015) => (blocks.cactus, dice.between(2, 4)),
            Biome::Desert if dice.chance(0.03) => (blocks.dead_bush, 1),
            Biome::Taiga if dice.chance(0.3) => (dice.pick(&[blocks.fern, blocks.short_grass]), 1),
            Biome::Green => {
                let (patch, is_shady) = (self.land.patch(spot), dice.chance(self.land.woodedness(spot)));
                let flowers = if patch > 0.0 { [blocks.poppy, blocks.dandelion] } else { [blocks.lupin, blocks.daisy] };
                match dice.fraction() {
                    ..0.02 if is_shady => (blocks.red_mushroom, 1),
                    ..0.15 if is_shady => (blocks.fern, 1),
                    roll if !is_shady && roll < 0.03 + 0.6 * patch.abs().powi(3) => (dice.pick(&flowers), 1),
                    0.62.. => (blocks.short_grass, 1),
                    _ => return,
                }
            }
            _ => return,
        };
        plot.stack(ground + IVec3::Y, height, plant);
    }
}

/// A round crown, with lower boughs on the taller trees.
fn broadleaf(plot: &mut Plot, foot: IVec3, log: BlockId, leaves: BlockId, mut dice: Dice) {
    let trunk = dice.pick(&[4, 5, 5, 6, 7, 8]);
    let crown = foot + IVec3::Y * trunk;
    plot.stack(foot, trunk + 1, log);
    plot.blob(crown, [2.3 + 0.16 * trunk as f32, 2.5], leaves, dice);
    for _ in 5..trunk {
        let bough = IVec3::new(dice.pick(&[-2, 2]), -dice.between(1, 3), dice.between(-2, 2));
        plot.blob(crown + bough, [2.7, 1.8], leaves, dice);
    }
}
