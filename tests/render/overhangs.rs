//! Models that stick out of their cells, whose faces can lie in the very plane of another block's.

use ashvox::glam::{DVec3, IVec3, Vec2, Vec3};
use ashvox::{
    Block, BlockId, Bounds, Camera, Face, Frame, GpuOptions, Lighting, Model, Planes, Projection, RegistryBuilder,
    Surface, Vertex, World,
};

use crate::support::{Studio, count, differing, point};

const LAMP: BlockId = BlockId(2);
const BEAM: BlockId = BlockId(3);
const RED: [u8; 4] = [200, 30, 30, 255];

fn empty_world() -> World {
    let mut builder = RegistryBuilder::new();
    let [grey, yellow, red, green, blue] =
        [[120, 120, 120, 255], [255, 230, 90, 255], RED, [30, 200, 30, 255], [30, 30, 200, 255]]
            .map(|colour| builder.add_colour(colour));
    let lid = Face::Up.corners(Vec3::splat(-0.5), Vec3::new(1.5, 1.0, 1.5));
    let lid = lid.map(|position| Vertex { position, uv: Vec2::ZERO }).to_vec();
    let [beam, slab, lid] = [
        Model::new().cuboid([-0.75, 0.0, 0.0], [1.75, 1.0, 1.0]),
        Model::new().cuboid([0.0, 0.0, -1.0], [1.0, 1.0, 2.0]),
        Model::new().mesh(lid, vec![[0, 1, 2], [2, 3, 0]], Surface::default()),
    ]
    .map(|model| builder.add_model(model).unwrap());
    let lamp = Block::cube(yellow).emit(14, [255, 200, 120]);
    let blocks = [Block::cube(grey), lamp, Block::new(beam, [red]), Block::new(slab, [green]), Block::new(lid, [blue])];
    (0..).zip(blocks).for_each(|(name, block)| _ = builder.add_block(&name.to_string(), block).unwrap());
    World::new(&builder.finish().unwrap())
}

#[test]
fn after_edits_and_moves_the_picture_and_its_data_are_those_of_a_fresh_load() {
    for samples in [1, 4] {
        let (mut world, mut random) = (empty_world(), fastrand::Rng::with_seed(samples.into()));
        let mut studios = [(); 2].map(|()| Studio::with([160, 100], samples, GpuOptions::default()));
        for round in 0..12 {
            for _ in 0..150 {
                let cell = IVec3::new(random.i32(-9..9), random.i32(-1..1), random.i32(-9..9));
                world.set_block(cell, BlockId(random.u16(..6))).unwrap();
            }
            let mut camera = Camera::look_at(point(&mut random, -30.0, 30.0).with_y(14.0), DVec3::ZERO);
            if round % 3 == 2 {
                camera = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3])
                    .with_projection(Projection::Orthographic { height: 20.0 });
            }
            let mut copy = World::new(world.registry());
            world.chunks().for_each(|(at, chunk)| copy.set_chunk(at, chunk.clone()).unwrap());
            let [edited, fresh] = [(0, &world), (1, &copy)].map(|(index, world)| {
                let Studio { target, settings, .. } = &mut studios[index];
                settings.lighting = Lighting::Smooth;
                target
                    .start_capture(&Frame::new(world, camera).with_settings(*settings), Planes::ColourAndData)
                    .unwrap();
                target.next_capture().unwrap().unwrap()
            });
            assert_eq!(differing(&edited.picture, &fresh.picture, 0), 0, "round {round}, {samples} samples");
            assert!(edited.data.unwrap().positions() == fresh.data.unwrap().positions(), "round {round}");
        }
    }
}

#[test]
fn a_face_that_sticks_out_covers_the_one_whose_plane_it_shares() {
    let mut world = empty_world();
    world.set_block([0; 3], BEAM).unwrap();
    let camera = Camera::look_at([0.9, 3.1, 2.7], [0.5; 3]);
    for samples in [1, 4] {
        let mut studio = Studio::with([160, 100], samples, GpuOptions::default());
        world.fill(Bounds::new([1, 0, 0], [1, 0, 0]), BlockId::AIR).unwrap();
        let alone = count(&studio.shoot(&world, camera), RED);
        world.set_block([1, 0, 0], LAMP).unwrap();
        let beside_a_lamp = count(&studio.shoot(&world, camera), RED);
        assert!(alone > 1000 && beside_a_lamp.abs_diff(alone) < alone / 100, "{beside_a_lamp} of {alone} pixels");
    }
}
