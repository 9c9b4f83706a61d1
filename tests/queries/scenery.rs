//! Blocks whose shapes the tests know, and worlds strewn with them.

use std::sync::LazyLock;

use ashvox::glam::{DVec3, IVec3, Vec2, Vec3};
use ashvox::{Block, BlockId, Bounds, Model, Registry, RegistryBuilder, Surface, Vertex, World};
use fastrand::Rng;

/// In sixteenths: the least corner, then the greatest.
pub type Cuboid = [i32; 6];

pub const CUBE: BlockId = BlockId(1);
pub const SLAB: BlockId = BlockId(2);
pub const STAIRS: BlockId = BlockId(3);
pub const FENCE: BlockId = BlockId(4);
pub const SHEET: BlockId = BlockId(5);
pub const PYRAMID: BlockId = BlockId(6);
/// Every filter refuses it.
pub const GHOST: BlockId = BlockId(7);

const CUBOIDS: [&[Cuboid]; 8] = [
    &[],
    &[[0, 0, 0, 16, 16, 16]],
    &[[0, 0, 0, 16, 8, 16]],
    &[[0, 0, 0, 16, 8, 16], [8, 8, 0, 16, 16, 16]],
    &[[6, 0, 6, 10, 16, 10], [7, 5, 0, 9, 8, 9], [7, 11, 0, 9, 14, 9]],
    &[[0, 0, 3, 16, 16, 3]],
    &[],
    &[[0, 0, 0, 16, 16, 16]],
];
const PYRAMID_BOX: Cuboid = [2, 0, 2, 14, 12, 14];
const PYRAMID_CORNERS: [[i32; 3]; 5] = [[2, 0, 2], [2, 0, 14], [14, 0, 14], [14, 0, 2], [8, 12, 8]];
const PYRAMID_SIDES: [[u32; 3]; 4] = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]];

pub const CENTRES: [IVec3; 3] =
    [IVec3::ZERO, IVec3::new(30_000_000, -64, -30_000_000), IVec3::new(i32::MAX - 40, i32::MIN + 40, i32::MAX - 40)];

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut models = CUBOIDS.map(model);
    let vertices = PYRAMID_CORNERS.map(|corner| Vertex { position: sixteenths(&corner), uv: Vec2::ZERO });
    models[PYRAMID.index()] = Model::new().mesh(vertices.into(), PYRAMID_SIDES.into(), Surface::default());
    registry_of(models.into_iter().skip(1))
});

/// With ids from 1 on.
pub fn registry_of(models: impl IntoIterator<Item = Model>) -> Registry {
    let mut builder = RegistryBuilder::new();
    let white = builder.add_colour([255; 4]);
    for (number, model) in models.into_iter().enumerate() {
        let model = builder.add_model(model).unwrap();
        builder.add_block(&number.to_string(), Block::new(model, [white])).unwrap();
    }
    builder.finish().unwrap()
}

fn sixteenths(point: &[i32]) -> Vec3 {
    IVec3::from_slice(point).as_vec3() / 16.0
}

pub fn corners(cuboid: &Cuboid) -> [Vec3; 2] {
    [&cuboid[..3], &cuboid[3..]].map(sixteenths)
}

pub fn model(cuboids: &[Cuboid]) -> Model {
    cuboids.iter().map(corners).fold(Model::new(), |model, [min, max]| model.cuboid(min, max))
}

pub fn cuboids(block: BlockId) -> impl Iterator<Item = [DVec3; 2]> {
    CUBOIDS[block.index()].iter().map(|cuboid| corners(cuboid).map(Vec3::as_dvec3))
}

/// What a moving box meets.
pub fn obstacles(block: BlockId) -> impl Iterator<Item = [DVec3; 2]> {
    cuboids(block).chain((block == PYRAMID).then(|| corners(&PYRAMID_BOX).map(Vec3::as_dvec3)))
}

pub fn triangles(block: BlockId) -> impl Iterator<Item = [DVec3; 3]> {
    let sides = PYRAMID_SIDES.into_iter().filter(move |_| block == PYRAMID);
    sides.map(|side| side.map(|index| sixteenths(&PYRAMID_CORNERS[index as usize]).as_dvec3()))
}

/// With the cells and blocks that filters accept. One cell in `sparseness` has a block.
pub fn strewn(random: &mut Rng, cells: Bounds, sparseness: u8) -> (World, Vec<(IVec3, BlockId)>) {
    let (mut world, mut blocks) = (World::new(&REGISTRY), Vec::new());
    for cell in cells.cells() {
        let block = BlockId(if random.u8(..sparseness) == 0 { random.u16(1..=GHOST.0) } else { 0 });
        world.set_block(cell, block).unwrap();
        blocks.extend((block != BlockId::AIR && block != GHOST).then_some((cell, block)));
    }
    (world, blocks)
}

/// A point of a cube around the origin.
pub fn spread(random: &mut Rng, width: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| (random.f64() - 0.5) * width))
}
