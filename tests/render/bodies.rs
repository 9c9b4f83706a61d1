//! Bodies equal the ray cast, wherever they are and whatever the device's limits.

use ashvox::glam::{DVec2, DVec3, IVec3, Quat, Vec3, Vec4};
use ashvox::image::RgbaImage;
use ashvox::{
    Background, Block, BlockId, Body, Bounds, Camera, Edges, Error, Face, Fog, Frame, GpuOptions, Lighting, Limits,
    Model, Planes, Projection, RegistryBuilder, Surface, Vertex, World,
};

use crate::oracle::{ALL, OPAQUE, build_at_random, empty_world, nearest_hits_among, trace_among};
use crate::support::{GRAZING_PIXELS, MAGENTA, Studio, count, differing, point};

const SIZE: [u32; 2] = [161, 103];
/// One pixel in a thousand.
const MOST_WRONG: usize = (SIZE[0] * SIZE[1] / 1000) as usize;

fn shoot(studio: &mut Studio, world: &World, bodies: &[Body], camera: Camera) -> RgbaImage {
    studio.target.render(&Frame::new(world, camera).with_settings(studio.settings).with_bodies(bodies)).unwrap()
}

#[track_caller]
fn check(studio: &mut Studio, world: &World, bodies: &[Body], camera: Camera, most_wrong: usize) -> RgbaImage {
    let picture = shoot(studio, world, bodies, camera);
    let wrong = differing(&picture, &trace_among(world, bodies, camera, SIZE), 2);
    assert!(wrong <= most_wrong, "{wrong} pixels differ from the ray cast with {camera:?}");
    picture
}

fn rotation(random: &mut fastrand::Rng) -> Quat {
    Quat::from_vec4(Vec4::from_array(std::array::from_fn(|_| random.f32() - 0.5))).normalize()
}

/// A floor with a wall of glass, and two ships: one in a single chunk, and one around its origin.
struct Harbour {
    middle: DVec3,
    world: World,
    ships: [World; 2],
    kinds: u16,
}

impl Harbour {
    fn new(middle: IVec3, kinds: u16) -> Self {
        let mut world = empty_world();
        world
            .fill(Bounds::new(middle + IVec3::new(-20, -9, -20), middle + IVec3::new(20, -8, 20)), BlockId(1))
            .unwrap();
        world
            .fill(Bounds::new(middle + IVec3::new(-9, -7, 3), middle + IVec3::new(2, 1, 3)), BlockId(kinds.min(7)))
            .unwrap();
        let mut raft = World::new(world.registry());
        raft.fill(Bounds::new([1, 2, 1], [6, 2, 4]), BlockId(2)).unwrap();
        raft.set_block([3, 3, 2], BlockId(5)).unwrap();
        let ship = build_at_random(World::new(world.registry()), 3, kinds, 7);
        Self { middle: middle.as_dvec3(), world, ships: [raft, ship], kinds }
    }

    fn bodies(&self, seed: u64) -> Vec<Body<'_>> {
        let mut random = fastrand::Rng::with_seed(seed);
        let body = |index: usize| {
            let position = self.middle + point(&mut random, -9.0, 9.0);
            let (body, most) = match self.ships.get(index / 2) {
                Some(ship) => (Body::new(ship, position), 0.7),
                None => (Body::new(BlockId(random.u16(1..=self.kinds)), position), 3.0),
            };
            let scale = Vec3::from_array(std::array::from_fn(|_| most * (0.2 + 0.8 * random.f32())));
            let body = body.turned(rotation(&mut random) * (0.5 + random.f32())).stretched(scale);
            if index.is_multiple_of(3) { body.tinted([255, random.u8(..), 140]) } else { body }
        };
        (0..40).map(body).collect()
    }

    fn cameras(&self) -> [Camera; 3] {
        let from = |eye: [f64; 3]| Camera::look_at(self.middle + DVec3::from(eye), self.middle);
        let orthographic = from([31.7, 24.1, 40.3]).with_projection(Projection::Orthographic { height: 26.0 });
        [from([13.3, 6.1, 17.9]), from([-3.1, 2.2, -4.6]), orthographic]
    }
}

#[test]
fn turned_and_scaled_bodies_equal_the_ray_cast_at_the_origin_and_far_out() {
    let mut studio = Studio::new(SIZE);
    for middle in [IVec3::ZERO, IVec3::new(30_000_000, -64, -30_000_000)] {
        let harbour = Harbour::new(middle, ALL);
        for (seed, camera) in (0..).zip(harbour.cameras()) {
            let picture = check(&mut studio, &harbour.world, &harbour.bodies(seed), camera, GRAZING_PIXELS);
            assert!(differing(&picture, &shoot(&mut studio, &harbour.world, &[], camera), 2) > 1500);
        }
    }
}

#[test]
fn fast_edges_and_no_culling_keep_bodies_within_a_thousandth_of_the_ray_cast() {
    let (mut studio, harbour) = (Studio::new(SIZE), Harbour::new(IVec3::splat(30_000_000), OPAQUE));
    for (seed, camera) in (7..).zip(harbour.cameras()) {
        (studio.settings.edges, studio.settings.culling) = (Edges::Fast, true);
        // Fast edges miss the ray cast in up to three pixels in a thousand, on the world's blocks too.
        check(&mut studio, &harbour.world, &harbour.bodies(seed), camera, 3 * MOST_WRONG);
        (studio.settings.edges, studio.settings.culling) = (Edges::Exact, false);
        check(&mut studio, &harbour.world, &harbour.bodies(seed), camera, GRAZING_PIXELS);
    }
}

#[test]
fn a_turned_room_has_no_crack_between_its_chunks() {
    let (world, mut random) = (empty_world(), fastrand::Rng::with_seed(4));
    let (mut room, far) = (World::new(world.registry()), IVec3::new(8190, 0, -20_000_000));
    for cell in Bounds::around(far, 20).cells().filter(|cell| cell.chebyshev_distance(far) == 20) {
        room.set_block(cell, BlockId(1 + (cell.element_sum().rem_euclid(11) / 5) as u16)).unwrap();
    }
    for (samples, edges) in [(1, Edges::Exact), (1, Edges::Fast), (4, Edges::Exact), (4, Edges::Fast)] {
        let mut studio = Studio::with(SIZE, samples, GpuOptions::default());
        (studio.settings.edges, studio.settings.background) = (edges, Background::Colour([0; 4]));
        for _ in 0..4 {
            let body = Body::new(&room, [0.0; 3]).turned(rotation(&mut random)).scaled(0.7).centred_on(far.as_dvec3());
            let camera = Camera::look_at(point(&mut random, -7.0, 7.0), point(&mut random, -90.0, 90.0));
            let frame = Frame::new(&world, camera).with_settings(studio.settings);
            let picture = studio.target.render(&frame.with_bodies(&[body])).unwrap();
            assert!(picture.pixels().all(|pixel| pixel[3] == 255), "{samples} samples, {edges:?}");
        }
    }
}

#[test]
fn a_body_wins_where_its_faces_lie_in_those_of_the_worlds_blocks() {
    let mut world = empty_world();
    let (mut copy, cube) = (World::new(world.registry()), Bounds::new([-20; 3], [19; 3]));
    world.fill(cube, BlockId(1)).unwrap();
    copy.fill(cube, BlockId(2)).unwrap();
    let bodies = [Body::new(&copy, [0.0; 3]).turned(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2))];
    let cameras =
        [[45.3, 52.1, 61.7], [0.1, 70.0, 0.2], [17.2, 21.6, 18.1]].map(|eye| Camera::look_at(eye, [0.0, 15.0, 0.0]));
    let orthographic = cameras.map(|camera| camera.with_projection(Projection::Orthographic { height: 50.0 }));
    for (samples, edges) in [(1, Edges::Exact), (1, Edges::Fast), (4, Edges::Exact)] {
        let mut studio = Studio::with(SIZE, samples, GpuOptions::default());
        studio.settings.edges = edges;
        for camera in cameras.into_iter().chain(orthographic.into_iter().take(2)) {
            let alone = shoot(&mut studio, &World::new(world.registry()), &bodies, camera);
            let frame = Frame::new(&world, camera).with_settings(studio.settings).with_bodies(&bodies);
            studio.target.start_capture(&frame, Planes::ColourAndData).unwrap();
            let capture = studio.target.next_capture().unwrap().unwrap();
            let of_world = capture.data.unwrap().blocks().iter().filter(|&&block| block == BlockId(1)).count();
            let wrong = [differing(&capture.picture, &alone, 2), of_world];
            assert!(
                wrong.iter().all(|&wrong| wrong <= MOST_WRONG),
                "{wrong:?}: {samples} samples, {edges:?}, {camera:?}"
            );
        }
    }
}

#[test]
fn a_held_block_covers_the_wall_that_it_reaches_into() {
    let (mut studio, mut world) = (Studio::new(SIZE), empty_world());
    world.fill(Bounds::new([-9, -9, -1], [9, 9, -1]), BlockId(1)).unwrap();
    let turn = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(0.3);
    let held = |block, x| Body::new(BlockId(block), [x, 0.2, -1.2]).turned(turn).scaled(0.6).held();
    let bodies = [held(5, 0.1), held(7, -0.9), Body::new(BlockId(2), [0.3, 0.4, 0.1]).scaled(0.2)];
    let camera = Camera::look_at([0.31, 0.52, 0.8], [0.3, 0.5, -1.0]);
    // An orthographic view orders a held body's own surfaces only to a sixteenth of a block.
    let orthographic = camera.with_projection(Projection::Orthographic { height: 2.0 });
    for (camera, most_wrong) in [(camera, GRAZING_PIXELS), (orthographic, MOST_WRONG)] {
        let picture = check(&mut studio, &world, &bodies, camera, most_wrong);
        assert!(differing(&picture, &shoot(&mut studio, &world, &bodies[2..], camera), 2) > 900);
    }
}

#[test]
fn a_data_set_names_each_body_with_its_cell_and_normal() {
    let (mut studio, harbour) = (Studio::new(SIZE), Harbour::new(IVec3::new(-30_000_000, 0, 70), ALL));
    // Numbers of more than 16 bits, for bodies that are not drawn.
    let mut bodies = vec![Body::new(BlockId(1), [0.0; 3]).scaled(0.0); 70_000];
    let (skipped, drawn) = (bodies.len(), harbour.bodies(11));
    bodies.extend(&drawn);
    for camera in harbour.cameras() {
        studio
            .target
            .start_capture(&Frame::new(&harbour.world, camera).with_bodies(&bodies), Planes::ColourAndData)
            .unwrap();
        let data = studio.target.next_capture().unwrap().unwrap().data.unwrap();
        let (numbers, positions, blocks) = (data.bodies(), data.positions(), data.blocks());
        let (normals, depths) = (data.normals(), data.depths());
        let hits = nearest_hits_among(&harbour.world, &drawn, camera, SIZE);
        let agrees = |&pixel: &usize| match hits[pixel] {
            None => (numbers[pixel], blocks[pixel]) == (0, BlockId::AIR),
            Some(hit) => {
                let turn = hit.body.map_or(Quat::IDENTITY, |body| drawn[body].rotation.normalize());
                (numbers[pixel] as usize, positions[pixel], blocks[pixel])
                    == (hit.body.map_or(0, |body| skipped + body + 1), hit.cell, hit.block)
                    && normals[pixel].abs_diff_eq(turn * Face::ALL[hit.face].normal().as_vec3(), 1e-4)
                    && (f64::from(depths[pixel]) / hit.depth - 1.0).abs() < 1e-3
            }
        };
        assert!(numbers.iter().filter(|&&number| number > 0).count() > 1500);
        let wrong = hits.len() - (0..hits.len()).filter(agrees).count();
        assert!(wrong <= GRAZING_PIXELS, "{wrong} pixels differ with {camera:?}");
    }
}

#[test]
fn a_ray_meets_the_body_and_the_block_that_its_pixel_shows() {
    let harbour = Harbour::new(IVec3::new(30_000_000, 0, 0), OPAQUE);
    let (bodies, camera) = (harbour.bodies(13), harbour.cameras()[0]);
    let size = DVec2::from(SIZE.map(f64::from));
    let mut on_bodies = 0;
    for (pixel, expected) in (0..).zip(nearest_hits_among(&harbour.world, &bodies, camera, SIZE)).step_by(7) {
        let centre = DVec2::new((pixel % SIZE[0]).into(), (pixel / SIZE[0]).into()) + 0.5;
        let (origin, direction) = camera.ray(2.0 * centre / size - 1.0, size.x / size.y);
        let cast = |reach| harbour.world.cast_ray_among(&bodies, origin, direction, reach, |_| true);
        let found = cast(1e3).map(|(body, hit)| (body, hit.position, hit.block, hit.face.index()));
        assert_eq!(found, expected.map(|hit| (hit.body, hit.cell, hit.block, hit.face)), "pixel {pixel}");
        if let Some(hit) = expected.filter(|hit| hit.body.is_some()) {
            let distance = hit.depth / direction.normalize().dot(camera.direction.normalize());
            assert!(cast(distance + 1e-5).is_some() && cast(distance - 1e-5).is_none(), "pixel {pixel}");
            on_bodies += 1;
        }
    }
    assert!(on_bodies > 200);
}

#[test]
fn moving_extracts_nothing_and_an_edit_shows_in_the_next_frame() {
    let (mut studio, mut harbour) = (Studio::new(SIZE), Harbour::new(IVec3::ZERO, ALL));
    let camera = harbour.cameras()[0];
    let mut draw = |harbour: &Harbour, step: f64| {
        let moved = harbour.bodies(5).into_iter().map(|body| body.centred_on([step; 3]));
        check(&mut studio, &harbour.world, &Vec::from_iter(moved), camera, GRAZING_PIXELS);
        studio.target.renderer().statistics().extracted_body_chunks
    };
    assert!(draw(&harbour, 0.0) > 10);
    assert_eq!(draw(&harbour, 0.7), 0);
    harbour.ships[0].fill(Bounds::new([2, 3, 2], [3, 9, 3]), BlockId(8)).unwrap();
    assert_eq!(draw(&harbour, 0.7), 1);
    harbour.ships[1].fill(Bounds::new([-16; 3], [-1, 15, 15]), BlockId::AIR).unwrap();
    harbour.ships[0].set_block([-1, 2, 2], BlockId(3)).unwrap();
    draw(&harbour, 0.2);
    harbour.ships[0] = build_at_random(World::new(harbour.world.registry()), 8, ALL, 4);
    draw(&harbour, 0.2);
}

#[test]
fn a_crowd_that_outgrows_the_devices_limits_takes_more_fills_and_keeps_the_picture() {
    let (harbour, mut random) = (Harbour::new(IVec3::ZERO, ALL), fastrand::Rng::with_seed(2));
    let mut bodies = harbour.bodies(1);
    let mut crumb =
        |_| Body::new(BlockId(random.u16(1..=ALL)), point(&mut random, -9.0, 9.0)).turned(rotation(&mut random));
    bodies.extend((0..3000).map(|index| crumb(index).scaled(0.3)));
    let [(whole, one), (split, several)] =
        [Limits::NONE, Limits { max_storage_buffer_range: 48 << 10, ..Limits::NONE }].map(|limits| {
            let mut studio = Studio::with(SIZE, 1, GpuOptions { limits, ..GpuOptions::default() });
            let picture = shoot(&mut studio, &harbour.world, &bodies, harbour.cameras()[0]);
            (picture, studio.target.renderer().statistics().fills)
        });
    assert!(one == 1 && several > 5, "{one} and {several} fills");
    assert_eq!(differing(&whole, &split, 0), 0);
}

#[test]
fn a_body_at_rest_looks_as_its_blocks_do_in_the_world_under_every_lighting_and_fog() {
    let mut builder = RegistryBuilder::new();
    let mut texture = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let image = RgbaImage::from_fn(8, 8, |x, y| {
            [random.u8(..), 200, 90, if seed > 1 && x + y < 5 { 0 } else { 255 }].into()
        });
        builder.add_texture(image).unwrap()
    };
    let (plain, holed) = (texture(1), texture(2));
    let corners = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.5, 1.0, 0.0]].map(Vec3::from);
    let ramp = corners.map(|position| Vertex { position, uv: position.truncate() });
    let ramp =
        builder.add_model(Model::new().mesh(ramp.into(), vec![[0, 1, 2], [2, 1, 0]], Surface::default())).unwrap();
    let cross = builder.add_model(Model::cross()).unwrap();
    let blocks = [
        Block::cube(plain),
        Block::cube(holed),
        Block::new(ramp, [plain]),
        Block::new(cross, [holed]),
        Block::cube(plain).emit(12, [255, 120, 0]),
    ];
    (0..).zip(blocks).for_each(|(name, block)| _ = builder.add_block(&format!("{name}"), block).unwrap());
    let mut nothing = World::new(&builder.finish().unwrap());
    let mut ship = build_at_random(World::new(nothing.registry()), 6, 5, 9);
    ship.fill(Bounds::new([-9, -3, -9], [9, -3, 9]), BlockId(1)).unwrap();
    nothing.set_block([0, -200, 0], BlockId(1)).unwrap();

    let (mut studio, camera) = (Studio::new(SIZE), Camera::look_at([10.2, 7.1, 9.7], [0.0; 3]));
    (studio.settings.fog, studio.settings.distance) = (Fog::On, 1);
    for lighting in [Lighting::None, Lighting::Flat, Lighting::Smooth] {
        studio.settings.lighting = lighting;
        let expected = studio.shoot(&ship, camera);
        assert!(count(&expected, MAGENTA) < 12_000);
        let found = shoot(&mut studio, &nothing, &[Body::new(&ship, [0.0; 3])], camera);
        let wrong = differing(&found, &expected, 2);
        assert!(wrong <= MOST_WRONG, "{wrong} pixels differ with {lighting:?}");
    }
}

#[test]
fn an_orthographic_view_reaches_a_body_beyond_the_world() {
    let (mut studio, world) = (Studio::new(SIZE), empty_world());
    let camera = Camera::look_at([0.0; 3], [0.0, 0.0, -1.0]).with_projection(Projection::Orthographic { height: 9.0 });
    let picture = shoot(&mut studio, &world, &[Body::new(BlockId(1), [-9.0, -9.0, -70_000.0]).scaled(18.0)], camera);
    assert_eq!(count(&picture, MAGENTA), 0);
}

#[test]
fn mistakes_are_errors_and_a_pose_that_is_not_a_number_draws_nothing() {
    let (mut studio, harbour, stranger) = (Studio::new(SIZE), Harbour::new(IVec3::ZERO, OPAQUE), empty_world());
    studio.settings.lighting = Lighting::Smooth;
    let (world, camera) = (&harbour.world, harbour.cameras()[0]);
    let expected = shoot(&mut studio, world, &[], camera);
    let (frame, block) = (Frame::new(world, camera), [Body::new(BlockId(1), [0.0; 3])]);
    for wrong in [Body::new(BlockId(999), [0.0; 3]), Body::new(&stranger, [0.0; 3])] {
        assert!(matches!(studio.target.render(&frame.with_bodies(&[wrong])), Err(Error::Invalid(_))));
    }
    assert!(matches!(studio.target.render(&Frame::without_blocks(camera).with_bodies(&block)), Err(Error::Invalid(_))));

    let spoiled = [block[0], Body::new(&harbour.ships[1], [0.0; 3])].map(|body| {
        let lost = [f64::NAN, f64::INFINITY, 1e300].map(|far| Body::new(body.shape, [0.0, far, 0.0]));
        let scaled = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|scale| body.stretched([1.0, scale, 1.0]));
        [&lost[..], &scaled, &[body.turned(Quat::NAN), body.turned(Quat::from_array([0.0; 4]))]].concat()
    });
    assert_eq!(differing(&shoot(&mut studio, world, &spoiled.concat(), camera), &expected, 0), 0);
    assert_eq!(studio.target.renderer().statistics().body_bytes, 0);
}
