use ashvox::{BlockId, Face, World, chunk_of};

use super::land::{Biome, SEA_LEVEL};
use super::plot::{raise, square};
use super::*;

fn registry() -> Registry {
    super::registry(Packs::open([""; 0]).unwrap()).unwrap()
}

/// The chunks that a box of blocks touches.
fn generate(registry: &Registry, terrain: &Terrain, blocks: Bounds) -> World {
    let mut world = World::new(registry);
    blocks.chunks().cells().for_each(|chunk| world.set_chunk(chunk, terrain.load(chunk).unwrap()).unwrap());
    world
}

#[test]
fn a_chunk_depends_on_its_seed_and_position_alone() {
    let registry = registry();
    let [first, other, again] = [1, 2, 1].map(|seed| Terrain::new(&registry, seed).unwrap());
    for chunk in [IVec3::new(3, -1, -7), IVec3::new(-1_875_000, -1, 1_875_000), first.bounds().min] {
        let blocks = first.load(chunk).unwrap();
        assert!(blocks != other.load(chunk).unwrap());
        again.load(chunk + IVec3::X).unwrap();
        assert!(blocks == again.load(chunk).unwrap());
    }
}

#[test]
fn trees_are_whole_across_chunk_borders() {
    let registry = registry();
    let terrain = Terrain::new(&registry, 1).unwrap();
    let is_forest = |&spot: &IVec2| terrain.land.woodedness(spot) == 1.0 && terrain.land.survey(spot).1 == Biome::Green;
    let forest = square(100).map(|spot| spot * 32).find(is_forest).unwrap();
    let area = Bounds::new(raise(forest - 40, SEA_LEVEL), raise(forest + 40, 63));
    let world = generate(&registry, &terrain, area);
    let is_trunk = |cell| [terrain.blocks.oak_log, terrain.blocks.birch_log].contains(&world.block(cell));
    let crowns = area.cells().filter(|&cell| is_trunk(cell) && !is_trunk(cell + IVec3::Y));
    let on_borders: Vec<_> = crowns.filter(|&top| chunk_of(top - 1).xz() != chunk_of(top + 1).xz()).collect();
    assert!(on_borders.len() > 5);
    for top in on_borders.into_iter().filter(|top| !terrain.is_built_on(top.xz())) {
        assert!(Bounds::around(top, 1).cells().all(|cell| world.block(cell) != BlockId::AIR), "the tree at {top}");
    }
}

#[test]
fn water_never_stands_beside_or_over_air() {
    let registry = registry();
    let terrain = Terrain::new(&registry, 3).unwrap();
    let shore = square(100).map(|spot| spot * 16).find(|&spot| terrain.land.survey(spot).1 == Biome::Beach).unwrap();
    let area = Bounds::new(raise(shore - 40, FLOOR), raise(shore + 40, SEA_LEVEL));
    let world = generate(&registry, &terrain, area);
    let water: Vec<_> = area.cells().filter(|&cell| world.block(cell) == terrain.blocks.water).collect();
    assert!(!water.is_empty());
    assert!(water.iter().all(|cell| {
        Face::ALL
            .iter()
            .all(|&face| face == Face::Up && cell.y == SEA_LEVEL || world.block(cell + face.normal()) != BlockId::AIR)
    }));
}

#[test]
fn every_spawn_stands_on_grass_in_the_open() {
    let registry = registry();
    for seed in (0..24).chain([u64::MAX]) {
        let terrain = Terrain::new(&registry, seed).unwrap();
        let head = terrain.spawn().eye.floor().as_ivec3();
        let world = generate(&registry, &terrain, Bounds::around(head, 2));
        let downwards = [0, 1, 2].map(|down| world.block(head - IVec3::Y * down));
        assert_eq!(downwards, [BlockId::AIR, BlockId::AIR, terrain.blocks.grass_block], "seed {seed}");
    }
}
