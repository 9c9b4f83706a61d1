//! Rock, ores and caves.

use ashvox::glam::{IVec3, Vec2};
use ashvox::{BlockId, Bounds, CHUNK_SIDE, Chunk};

use super::Terrain;
use super::land::FLOOR;

pub type Cells = [BlockId; Chunk::VOLUME];

/// The cave noise is sampled this many blocks apart.
const STEP: i32 = 4;
const SAMPLES: i32 = CHUNK_SIDE / STEP + 1;
/// A tunnel runs where two noises are both within this of zero.
const BORE: f32 = 0.085;

impl Terrain {
    /// The chunk with the least cell `origin`, as rock with veins of ore.
    pub(super) fn rock(&self, origin: IVec3) -> Cells {
        let blocks = &self.blocks;
        let (rock, ores): (_, &[_]) = match origin.y {
            FLOOR => (blocks.deepslate, &[blocks.deepslate_diamond_ore]),
            ..-16 => (blocks.stone, &[blocks.coal_ore, blocks.iron_ore, blocks.gold_ore]),
            _ => (blocks.stone, &[blocks.coal_ore, blocks.coal_ore, blocks.iron_ore]),
        };
        let mut cells = [rock; Chunk::VOLUME];
        if origin.y == FLOOR {
            cells[..Chunk::index(IVec3::Y)].fill(blocks.bedrock);
        }
        let mut dice = self.dice.at(origin + 1);
        let mut scatter = |least, most| IVec3::from_array([(); 3].map(|()| dice.between(least, most)));
        for &ore in ores {
            let vein = scatter(1, CHUNK_SIDE - 3);
            (0..10).for_each(|_| cells[Chunk::index(vein + scatter(0, 2))] = ore);
        }
        cells
    }

    /// Hollows out the tunnels in the cells that `may_carve`, and grows crystals on their deeper floors.
    pub(super) fn carve(&self, cells: &mut Cells, origin: IVec3, may_carve: impl Fn(IVec3) -> bool) {
        let slot = |point: IVec3| (point.x + SAMPLES * (point.y + SAMPLES * point.z)) as usize;
        let mut lattice = [Vec2::ZERO; SAMPLES.pow(3) as usize];
        for point in Bounds::new([0; 3], [SAMPLES - 1; 3]).cells() {
            // Squeezing the noise vertically makes tunnels level enough to walk.
            let cell = (origin + point * STEP) * IVec3::new(2, 3, 2);
            lattice[slot(point)] = Vec2::from(self.tunnels.each_ref().map(|field| field.within(cell)));
        }
        for point in Bounds::new([0; 3], [SAMPLES - 2; 3]).cells() {
            let corners: [_; 8] = std::array::from_fn(|bits| {
                lattice[slot(point + (IVec3::splat(bits as i32) >> IVec3::new(0, 1, 2) & 1))]
            });
            let (least, most) = corners.iter().fold((Vec2::MAX, Vec2::MIN), |(a, b), &at| (a.min(at), b.max(at)));
            if Vec2::ZERO.clamp(least, most).length_squared() >= BORE * BORE {
                continue;
            }
            for offset in Bounds::new([0; 3], [STEP - 1; 3]).cells() {
                let (cell, along) = (origin + point * STEP + offset, offset.as_vec3() / STEP as f32);
                let edge = |first: usize| corners[first].lerp(corners[first + 1], along.x);
                let noise = edge(0).lerp(edge(2), along.y).lerp(edge(4).lerp(edge(6), along.y), along.z);
                if noise.length_squared() < BORE * BORE && cell.y > FLOOR + 1 && may_carve(cell) {
                    let is_floor = cell.y > origin.y && cells[Chunk::index(cell - IVec3::Y)] == self.blocks.deepslate;
                    let sparkles = is_floor && self.dice.at(cell).chance(0.03);
                    cells[Chunk::index(cell)] = if sparkles { self.blocks.crystal } else { BlockId::AIR };
                }
            }
        }
    }
}
