use std::collections::{HashMap, VecDeque};

use super::*;
use crate::{Block, BlockId, Bounds, Model, RegistryBuilder, World};

const STONE: BlockId = BlockId(1);
const LEAVES: BlockId = BlockId(2);
const SLAB: BlockId = BlockId(3);
/// Each with its level and the square roots of its colour.
const LAMPS: [(BlockId, u8, [u8; 3]); 3] =
    [(BlockId(4), 15, [255, 0, 0]), (BlockId(5), 6, [255, 0, 0]), (BlockId(6), 12, [0, 255, 255])];

fn random_world(seed: u64) -> World {
    let mut builder = RegistryBuilder::new();
    let grey = builder.add_colour([128, 128, 128, 255]);
    let holed = builder
        .add_texture(image::RgbaImage::from_fn(2, 2, |x, y| image::Rgba([0, 99, 0, if x + y == 0 { 0 } else { 255 }])))
        .unwrap();
    let slab = builder.add_model(Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0])).unwrap();
    let lamps = LAMPS.map(|(_, level, colour)| Block::cube(grey).emit(level, colour));
    for (name, block) in
        [Block::cube(grey), Block::cube(holed), Block::new(slab, [grey])].into_iter().chain(lamps).enumerate()
    {
        builder.add_block(&name.to_string(), block).unwrap();
    }
    let (mut world, mut random) = (World::new(&builder.finish().unwrap()), fastrand::Rng::with_seed(seed));
    for step in 0..160 {
        let corner = IVec3::from_array(std::array::from_fn(|_| random.i32(-24..36)));
        let size = IVec3::new(random.i32(0..30), random.i32(0..4), random.i32(0..30));
        match step % 4 {
            0 => world.set_block(corner / 2 + 4, LAMPS[random.usize(..3)].0),
            1 => world.fill(Bounds::new(corner, corner + IVec3::new(size.y, size.x, size.z)), STONE),
            _ => world.fill(Bounds::new(corner, corner + size), BlockId(random.u16(..=SLAB.0))),
        }
        .unwrap();
    }
    world
}

/// A breadth-first flood, cell by cell.
fn flood(world: &World, within: Bounds, sources: Vec<(IVec3, u8)>) -> HashMap<IVec3, u8> {
    let mut levels: HashMap<_, _> = sources.iter().copied().collect();
    let mut queue = VecDeque::from(sources);
    while let Some((cell, level)) = queue.pop_front() {
        for next in Face::ALL.map(|face| cell + face.normal()).into_iter().filter(|&next| within.contains(next)) {
            if level > 1 && levels.get(&next).is_none_or(|&known| known < level - 1) {
                levels.insert(next, level - 1);
                queue.extend([BlockId::AIR, LEAVES].contains(&world.block(next)).then_some((next, level - 1)));
            }
        }
    }
    levels
}

#[test]
fn light_equals_a_plain_flood() {
    let mut volume = Box::<Volume>::default();
    for seed in 0..6 {
        let (world, within) = (random_world(seed), Bounds::new([-16; 3], [31; 3]));
        let looks = world.registry().looks();
        let mut around = Bounds::around(IVec3::ZERO, 1).cells().map(|at| world.shared_chunk(at).cloned());
        let heights = std::array::from_fn(|index| {
            let chunk = |y| Some((y, world.chunk(IVec3::new(index as i32 % 3 - 1, y, index as i32 / 3 - 1))?));
            Arc::new(Heights::new(looks, (-2..5).rev().filter_map(chunk)))
        });
        volume.compute(looks, IVec3::ZERO, 1, &std::array::from_fn(|_| around.next().unwrap()), &heights);

        let is_sunlit = |cell: &IVec3| (cell.y..70).all(|y| world.block(cell.with_y(y)) == BlockId::AIR);
        let sky = flood(&world, within, within.cells().filter(is_sunlit).map(|cell| (cell, 15)).collect());
        let lamps = LAMPS.map(|(block, level, _)| {
            flood(
                &world,
                within,
                within.cells().filter(|&cell| world.block(cell) == block).map(|cell| (cell, level)).collect(),
            )
        });
        for cell in Bounds::new([-1; 3], [16; 3]).cells() {
            let level = |levels: &HashMap<_, u8>| 17 * levels.get(&cell).copied().unwrap_or(0);
            let expected = [level(&lamps[0]).max(level(&lamps[1])), level(&lamps[2]), level(&lamps[2]), level(&sky)];
            let is_solid = world.block(cell) == STONE || world.block(cell) > SLAB;
            let kind = if is_solid { SOLID | OCCLUDES } else { u8::from(world.block(cell) == LEAVES) * OCCLUDES };
            let place = Volume::place(cell);
            assert_eq!(
                (volume.light(place).to_le_bytes(), volume.kind(place)),
                (expected, kind),
                "seed {seed} at {cell}"
            );
        }
    }
}
