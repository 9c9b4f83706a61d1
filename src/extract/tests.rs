use std::collections::BTreeSet;

use super::*;
use crate::{Block, Bounds, Model, Registry, RegistryBuilder, World};

const STONE: BlockId = BlockId(1);
const SLAB: BlockId = BlockId(3);
const WATER: BlockId = BlockId(4);
const PLANT: BlockId = BlockId(5);

fn registry() -> Registry {
    let mut builder = RegistryBuilder::new();
    let (grey, blue) = (builder.add_colour([128, 128, 128, 255]), builder.add_colour([0, 0, 255, 128]));
    let slab = builder.add_model(Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0])).unwrap();
    let cross = builder.add_model(Model::cross()).unwrap();
    let blocks =
        [Block::cube(grey), Block::cube(grey), Block::new(slab, [grey]), Block::cube(blue), Block::new(cross, [grey])];
    for (name, block) in ["stone", "dirt", "slab", "water", "plant"].into_iter().zip(blocks) {
        builder.add_block(name, block).unwrap();
    }
    builder.finish().unwrap()
}

fn extract_at(world: &World, at: IVec3) -> Extracted {
    extract(world.registry(), &Surroundings::of(world, at, None).unwrap())
}

/// The rule for these five blocks, stated without masks or covers.
fn shows(block: BlockId, face: Face, neighbour: BlockId) -> bool {
    let sideways = face.axis() != 1;
    match (block, neighbour) {
        (SLAB, _) if face == Face::Up => true,
        (_, BlockId::AIR | PLANT) => true,
        (_, WATER) => block != WATER,
        (SLAB, SLAB) if sideways => false,
        (_, SLAB) => face != Face::Up,
        _ => false,
    }
}

#[test]
fn instances_cover_each_visible_face_exactly_once() {
    let registry = registry();
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut world = World::new(&registry);
        let at = IVec3::new(-1, 0, 2);
        let kinds = if seed % 2 == 0 { 3 } else { 6 };
        for _ in 0..random.usize(20..200) {
            let reach = random.i32(1..14);
            let corner = at * 16 + IVec3::from_array(std::array::from_fn(|_| random.i32(-6..18)));
            let size = IVec3::from_array(std::array::from_fn(|_| random.i32(0..reach)));
            world.fill(Bounds::new(corner, corner + size), BlockId(random.u16(..kinds))).unwrap();
        }
        world.set_block(at * 16, STONE).unwrap();

        let mut expected = BTreeSet::new();
        for cell in Bounds::of_chunk(at).cells() {
            let (block, local) = (world.block(cell), (cell & 15).to_array());
            let faces = Face::ALL.into_iter().filter(|&face| shows(block, face, world.block(cell + face.normal())));
            match block {
                BlockId::AIR => {}
                PLANT => expected.extend([(local, MESH_RUN as usize, block)]),
                _ => expected.extend(faces.map(|face| (local, face.index(), block))),
            }
        }

        let extracted = extract_at(&world, at);
        let mut found = BTreeSet::new();
        let numbered = extracted
            .segments
            .iter()
            .flat_map(|(summary, contents)| (0..).zip(&contents.instances).map(move |pair| (summary, pair)));
        for (summary, (number, instance)) in numbered {
            let run = SHAPE_RUN.get(instance.shape) as usize;
            assert_eq!(run, summary.header.starts[1..].partition_point(|&end| end <= number));
            let block = registry.geometry().batches[PART_BATCH.get(instance.part) as usize].block;
            assert_eq!(summary.is_translucent(), block == WATER);
            let shape = instance.shape & !SHAPE_PADDING.put(7) | SHAPE_PADDING.put(1);
            let [min, end] = boxes::bounds(run, &[Placed { instance: Instance { shape, part: 0 }, tint: 0 }]);
            for cell in (Bounds { min, max: end - 1 }).cells() {
                assert!(found.insert((cell.to_array(), run, block)));
            }
        }
        assert_eq!(found, expected, "seed {seed}");
        for (summary, contents) in &extracted.segments {
            assert_eq!(
                summary.counts.iter().map(|found| usize::from(found.count)).sum::<usize>(),
                contents.instances.len()
            );
        }
    }
}

#[test]
fn a_full_chunk_is_six_instances_and_a_buried_one_none() {
    for block in [STONE, WATER] {
        let mut world = World::new(&registry());
        world.fill(Bounds::of_chunk(IVec3::ZERO), block).unwrap();
        assert_eq!(extract_at(&world, IVec3::ZERO).load().instances, 6);
        world.fill(Bounds::new([-16; 3], [31; 3]), block).unwrap();
        assert!(extract_at(&world, IVec3::ZERO).segments.is_empty());
    }
}

#[test]
fn the_tops_of_slabs_merge() {
    let mut world = World::new(&registry());
    world.fill(Bounds::new([0; 3], [15, 0, 15]), SLAB).unwrap();
    let starts = extract_at(&world, IVec3::ZERO).segments[0].0.header.starts;
    assert_eq!(starts[Face::Up.index() + 1] - starts[Face::Up.index()], 1);
}
