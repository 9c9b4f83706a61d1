//! Shadows, against a ray cast and against the faults that shadow maps are known for. All surfaces are white, so a
//! pixel's hue tells the sun from the blue light of the sky.

use ashvox::glam::{DVec3, IVec3, Quat, Vec3};
use ashvox::image::RgbaImage;
use ashvox::{
    Block, BlockId, Body, Bounds, Camera, Detail, Edges, Frame, GpuOptions, Ground, Lighting, Model, Projection,
    RegistryBuilder, Settings, Surface, Vertex, World,
};

use crate::oracle::{self, OPAQUE, decode};
use crate::support::{Studio, differing, plain_fluid, point};

const SIZE: [u32; 2] = [240, 160];
const CUBE: BlockId = BlockId(1);
const HIGH: Vec3 = Vec3::new(0.43, 0.8, 0.31);
const LOW: Vec3 = Vec3::new(-0.9, 0.19, 0.37);

pub fn white_world() -> World {
    oracle::painted_world(|_, _| [255; 4])
}

/// With a floor whose top is at y = 0.
pub fn plain(reach: i32) -> World {
    let mut world = white_world();
    world.fill(Bounds::new([-reach, -1, -reach], [reach, -1, reach]), CUBE).unwrap();
    world
}

fn under(sun: Vec3, samples: u32) -> Studio {
    let mut studio = Studio::with(SIZE, samples, GpuOptions::default());
    let settings = studio.settings.with_lighting(Lighting::Smooth).with_min_light(0.0);
    studio.settings = settings.with_shadows(true).with_sun(Some(sun));
    studio
}

/// Whether it has about half of the sun or more. A low sun is redder.
fn is_sunny([red, _, blue, _]: [u8; 4], sun: Vec3) -> bool {
    decode(red) > decode(blue) * if sun.normalize().y < 0.35 { 0.97 } else { 0.77 } + 1e-3
}

/// Of the pixels that are clear of any edge: how many the picture has wrong, and how many are in shadow and lit. The
/// margin is about a texel of the shadow maps, which is twice as large with fast edges.
fn compare(picture: &RgbaImage, expected: &[Option<bool>], settings: Settings) -> [usize; 3] {
    let (sun, margin) = (settings.sun.unwrap(), if settings.edges == Edges::Fast { 4 } else { 2 });
    let at = |x: u32, y: u32| expected[(y * SIZE[0] + x) as usize];
    let is_clear = |&(x, y): &(u32, u32)| {
        (y - margin..=y + margin).all(|v| (x - margin..=x + margin).all(|u| at(u, v) == at(x, y)))
    };
    let inner = (margin..SIZE[1] - margin).flat_map(|y| (margin..SIZE[0] - margin).map(move |x| (x, y)));
    let mut counts = [0; 3];
    for (x, y) in inner.filter(is_clear) {
        if let Some(is_lit) = at(x, y) {
            counts[0] += usize::from(is_sunny(picture[(x, y)].0, sun) != is_lit);
            counts[1 + usize::from(is_lit)] += 1;
        }
    }
    counts
}

/// Returns how many of the pixels that count are in shadow.
#[track_caller]
fn check(studio: &mut Studio, world: &World, bodies: &[Body], camera: Camera) -> usize {
    let frame = Frame::new(world, camera).with_settings(studio.settings);
    let picture = studio.target.render(&if bodies.is_empty() { frame } else { frame.with_bodies(bodies) }).unwrap();
    let sun = studio.settings.sun.unwrap();
    let [wrong, shadowed, lit] =
        compare(&picture, &oracle::sunlit(world, bodies, camera, SIZE, sun.into()), studio.settings);
    assert!(
        200 * wrong <= shadowed + lit,
        "{wrong} of {shadowed} + {lit} pixels are wrong under {sun} from {camera:?}"
    );
    shadowed
}

fn ruins(seed: u64) -> World {
    let mut world = oracle::build_at_random(white_world(), seed, OPAQUE, 12);
    world.fill(Bounds::new([-40, -13, -40], [40, -13, 40]), CUBE).unwrap();
    world
}

#[test]
fn shadows_of_blocks_and_models_equal_the_ray_cast_under_a_high_and_a_low_sun() {
    let mut random = fastrand::Rng::with_seed(16);
    for (samples, edges) in [(1, Edges::Exact), (4, Edges::Exact), (4, Edges::Fast)] {
        let (mut studio, world, mut shadowed) = (under(HIGH, samples), ruins(random.u64(..)), 0);
        studio.settings.edges = edges;
        for sun in [HIGH, LOW, Vec3::new(0.2, 0.3, -0.9)] {
            studio.settings.sun = Some(sun);
            let outside = Camera::look_at(point(&mut random, -30.0, 30.0).with_y(22.0), [0.0, -6.0, 0.0]);
            let flat =
                Camera::look_at(2.0 * outside.eye, [0.0; 3]).with_projection(Projection::Orthographic { height: 40.0 });
            for camera in [outside, flat, oracle::camera_in(&world, &mut random, 10.0)] {
                shadowed += check(&mut studio, &world, &[], camera);
            }
        }
        assert!(shadowed > if edges == Edges::Fast { 3000 } else { 20_000 }, "too few pixels count: {shadowed}");
    }
}

#[test]
fn bodies_cast_and_take_shadows_and_leave_none_behind() {
    let (mut world, mut studio) = (plain(30), under(HIGH, 1));
    world.fill(Bounds::new([2, 9, -4], [9, 9, 6]), CUBE).unwrap();
    let mut ship = World::new(world.registry());
    ship.fill(Bounds::new([-3, 0, -2], [3, 1, 2]), CUBE).unwrap();
    ship.fill(Bounds::new([0, 2, 0], [0, 5, 0]), CUBE).unwrap();
    for step in 0..4 {
        let along = 3.0 * f64::from(step);
        let mut bodies = [Body::new(&ship, [along - 8.0, 2.5, 0.3]), Body::new(CUBE, [-6.0, 6.0, along - 3.0])];
        bodies[0].rotation = Quat::from_scaled_axis(Vec3::new(0.1, 0.5, 0.2) * step as f32);
        bodies[1].scale = Vec3::splat(3.0);
        assert!(check(&mut studio, &world, &bodies, Camera::look_at([-9.0, 14.0, 13.0], [-3.0, 1.0, -1.0])) > 1000);
    }
}

#[test]
fn a_wall_600_blocks_behind_the_camera_and_a_tower_beside_it_keep_their_shadows_at_every_detail() {
    let mut world = plain(40);
    // Its sides are also those of coarse cells.
    world.fill(Bounds::new([-616, -1, 0], [-601, 130, 303]), CUBE).unwrap();
    world.fill(Bounds::new([-38, 0, -14], [-35, 40, -9]), CUBE).unwrap();
    let mut studio = under(Vec3::new(-1.0, 0.21, 0.001), 1);
    for detail in [Detail::Full, Detail::Pixels(1.0)] {
        studio.settings.detail = detail;
        for target in [[20.0, 0.0, 0.0], [5.0, 0.0, 25.0], [5.0, 0.0, -25.0]] {
            assert!(check(&mut studio, &world, &[], Camera::look_at([-10.0, 20.0, 0.0], target)) > 1500);
        }
    }
}

#[test]
fn shadows_reach_as_far_as_the_view_through_the_coarse_levels() {
    let mut world = white_world();
    world.fill(Bounds::new([640, -1, -256], [895, -1, 255]), CUBE).unwrap();
    world.fill(Bounds::new([704, 0, -96], [831, 95, -65]), CUBE).unwrap();
    let mut studio = under(Vec3::new(0.1, 0.5, -0.9), 1);
    studio.settings.detail = Detail::Pixels(4.0);
    let camera =
        Camera::look_at([0.0, 500.0, 0.0], [770.0, 0.0, 0.0]).with_projection(Projection::Perspective { fov: 20.0 });
    assert!(check(&mut studio, &world, &[], camera) > 2000);
}

#[test]
fn a_shadow_touches_its_blocks_foot_and_lit_faces_are_even_at_every_hour() {
    let (mut world, mut studio) = (plain(12), under(HIGH, 1));
    world.set_block([0, 0, 0], CUBE).unwrap();
    studio.settings.sun = None;
    // Twenty pixels a block, with the cube's top from (120, 80) to (140, 100).
    let above = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 8.0 });
    for hour in 7..=17 {
        studio.settings.time_of_day = hour as f32;
        let picture = studio.shoot(&world, above);
        let mut top = (120..140).flat_map(|x| (80..100).map(move |y| (x, y)));
        assert!(top.all(|at| picture[at] == picture[(130, 90)]), "acne at {hour}");
        assert!((0..240).all(|x| (125..160).all(|y| picture[(x, y)] == picture[(130, 90)])), "acne at {hour}");
        let foot = [(119, 88), (130, 79), (140, 88)][((hour - 12_i32).signum() + 1) as usize];
        assert!(is_sunny(picture[(130, 90)].0, HIGH) && !is_sunny(picture[foot].0, HIGH), "a gap at {hour}");
    }
}

#[test]
fn edges_stay_where_they_are_while_the_camera_moves_and_turns() {
    let (world, mut studio) = (ruins(3), under(LOW, 1));
    let flat = Projection::Orthographic { height: 20.0 };
    let above =
        |x: f64, up: DVec3| Camera { up, ..Camera::look_at([x, 30.0, 0.0], [x, 0.0, 0.0]).with_projection(flat) };
    let first = studio.shoot(&world, above(0.0, DVec3::NEG_Z));
    let turned = ashvox::image::imageops::rotate180(&studio.shoot(&world, above(0.0, DVec3::Z)));
    assert!(differing(&first, &turned, 6) < 20);
    for pixels in [1, 3, 101] {
        let moved = studio.shoot(&world, above(f64::from(pixels) / 8.0, DVec3::NEG_Z));
        let crop = |picture, x| ashvox::image::imageops::crop_imm(picture, x, 0, SIZE[0] - pixels, SIZE[1]).to_image();
        assert!(differing(&crop(&first, pixels), &crop(&moved, 0), 6) < 20, "it crawls after {pixels} pixels");
    }
}

#[test]
fn a_flight_with_edits_shows_what_a_fresh_renderer_does_and_a_still_frame_draws_no_map() {
    for edges in [Edges::Exact, Edges::Fast] {
        let (mut world, mut studio, mut fresh) = (ruins(5), under(HIGH, 1), under(HIGH, 1));
        (studio.settings.edges, fresh.settings.edges) = (edges, edges);
        for step in 0..8 {
            let (along, corner) = (f64::from(step), IVec3::new(3 * step - 12, 16, 5));
            let camera = Camera::look_at([5.0 * along - 20.0, 14.0, 25.0 - along], [9.0 - 3.0 * along, -8.0, 0.0]);
            world.fill(Bounds::new(corner, corner + 2), CUBE).unwrap();
            world.fill(Bounds::new(corner - 6 * IVec3::X, corner + 2 - 6 * IVec3::X), BlockId::AIR).unwrap();
            let picture = studio.shoot(&world, camera);
            fresh.target.release_memory().unwrap();
            assert!(differing(&picture, &fresh.shoot(&world, camera), 6) < 20, "step {step} with {edges:?}");
            assert_eq!(studio.shoot(&world, camera), picture);
            assert_eq!(studio.target.renderer().statistics().shadow_texels, 0);
        }
    }
}

#[test]
fn in_a_game_the_maps_take_turns_to_follow_the_sun_and_catch_up_once_it_stops() {
    let (world, mut studio) = (ruins(7), under(HIGH, 1));
    let camera = Camera::look_at([14.0, -9.0, 20.0], [0.0, -11.0, 0.0]);
    studio.settings.edges = Edges::Fast;
    let mut texels_under = |sun| {
        studio.settings.sun = Some(sun);
        studio.shoot(&world, camera);
        studio.target.renderer().statistics().shadow_texels
    };
    let (all, moved) = (texels_under(HIGH), HIGH + 0.07 * Vec3::X);
    let turns = [(); 8].map(|()| texels_under(moved));
    assert!(turns[0] > 0 && turns[1] > 0 && turns[7] == 0 && turns.iter().all(|&turn| turn < all * 3 / 4), "{turns:?}");
    let caught_up = studio.shoot(&world, camera);
    studio.target.release_memory().unwrap();
    assert!(differing(&caught_up, &studio.shoot(&world, camera), 6) < 20);
}

#[test]
fn a_closed_room_has_no_sun_with_its_roof_out_of_view_or_out_of_range() {
    let mut world = white_world();
    world.fill(Bounds::new([-9, -1, -9], [9, 70, 9]), CUBE).unwrap();
    world.fill(Bounds::new([-8, 0, -8], [8, 69, 8]), BlockId::AIR).unwrap();
    for sun in [Vec3::new(0.02, 1.0, 0.03), LOW] {
        let mut studio = under(sun, 4);
        for distance in [64, 2] {
            studio.settings.distance = distance;
            let picture = studio.shoot(&world, Camera::look_at([-6.0, 6.0, 5.0], [4.0, 0.0, -4.0]));
            assert!(picture.pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]), "under {sun} within {distance}");
        }
    }
}

#[test]
fn the_picture_is_the_same_30_million_blocks_out() {
    let shoot = |shift: IVec3| {
        let mut world = white_world();
        world.fill(Bounds::new(shift - IVec3::new(20, 1, 20), shift + IVec3::new(20, -1, 20)), CUBE).unwrap();
        world.fill(Bounds::new(shift, shift + IVec3::new(2, 7, 1)), CUBE).unwrap();
        let camera = Camera::look_at(shift.as_dvec3() + DVec3::new(-9.0, 9.0, 4.0), shift.as_dvec3());
        under(HIGH, 1).shoot(&world, camera)
    };
    assert!(differing(&shoot(IVec3::ZERO), &shoot(IVec3::new(30_000_000, 0, -30_000_000)), 2) < 5);
}

/// Under a sun straight above, on a floor that is seen from just under the casters, at twenty pixels a block.
#[test]
fn cutouts_and_slanted_meshes_cast_their_outlines_on_land_and_water_and_glass_casts_none() {
    let mut builder = RegistryBuilder::new();
    let [white, clear] = [255, 140].map(|alpha| builder.add_colour([255, 255, 255, alpha]));
    let halved = RgbaImage::from_fn(16, 16, |x, _| [255, 255, 255, if x < 8 { 255 } else { 0 }].into());
    let (halved, water) = (builder.add_texture(halved).unwrap(), builder.add_fluid(plain_fluid(clear)).unwrap());
    let corners = [[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.5, 0.0]];
    let corners = corners.map(|at: [f32; 3]| Vertex { position: at.into(), uv: [0.5; 2].into() });
    let triangle = builder.add_model(Model::new().mesh(corners.into(), vec![[0, 2, 1]], Surface::default())).unwrap();
    let blocks = [Block::cube(white), Block::invisible().holding(water, 14)];
    let casters = [Block::cube(halved), Block::new(triangle, [white]), Block::cube(clear)];
    for (name, block) in blocks.into_iter().chain(casters).enumerate() {
        builder.add_block(&name.to_string(), block).unwrap();
    }
    let (mut world, mut studio) = (World::new(&builder.finish().unwrap()), under(Vec3::Y, 1));
    studio.settings.background = ashvox::Background::Colour([0, 0, 0, 255]);
    for (x, caster) in [(-4, 3), (0, 4), (3, 5)] {
        world.set_block([x, 6, 0], BlockId(caster)).unwrap();
    }
    let above = Camera::look_at([0.0, 5.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 8.0 });
    for floor in [CUBE, BlockId(2)] {
        world.fill(Bounds::new([-8, -1, -8], [8, -1, 8]), floor).unwrap();
        let picture = studio.shoot(&world, above);
        let sunny = [(45, 90), (55, 90), (125, 85), (136, 96), (190, 90)].map(|at| is_sunny(picture[at].0, Vec3::Y));
        assert_eq!(sunny, [false, true, false, true, true], "on {floor:?}");
    }
}

#[test]
fn the_moon_casts_a_shadow_the_other_way() {
    let (mut world, mut studio) = (plain(12), under(Vec3::new(-0.7, -0.7, 0.0), 1));
    world.fill(Bounds::new([0, 0, -1], [0, 3, 0]), CUBE).unwrap();
    let above = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 8.0 });
    let picture = studio.shoot(&world, above);
    assert!(decode(picture[(70, 80)][1]) < 0.6 * decode(picture[(190, 80)][1]));
}

#[test]
fn the_ground_takes_the_shadow_that_a_floor_would_also_where_it_is_clear() {
    let (mut floored, mut world) = (plain(90), white_world());
    for world in [&mut floored, &mut world] {
        world.fill(Bounds::new([0, 0, 0], [2, 8, 3]), CUBE).unwrap();
    }
    for (sun, projection) in
        [(HIGH, Projection::Perspective { fov: 30.0 }), (LOW, Projection::Orthographic { height: 30.0 })]
    {
        let (camera, mut studio) =
            (Camera::look_at([-9.0, 40.0, -20.0], [6.0, 0.0, 0.0]).with_projection(projection), under(sun, 1));
        let expected = oracle::sunlit(&floored, &[], camera, SIZE, sun.into());
        studio.settings.ground = Some(Ground { height: 0.0, colour: [255; 4] });
        let [wrong, shadowed, lit] = compare(&studio.shoot(&world, camera), &expected, studio.settings);
        assert!(wrong == 0 && shadowed > 500 && lit > 20_000, "{wrong} of {shadowed} + {lit}");

        studio.settings.ground = Some(Ground { height: 0.0, colour: [0; 4] });
        studio.settings.background = ashvox::Background::Colour([0; 4]);
        let mut picture = studio.shoot(&world, camera);
        let is_shadow = |pixel: [u8; 4]| pixel[..3] == [0; 3] && (60..220).contains(&pixel[3]);
        assert!(picture.pixels().filter(|pixel| is_shadow(pixel.0)).count() > 500);
        picture.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.0 = [255; 4]);
        assert_eq!(compare(&picture, &expected, studio.settings)[0], 0);
    }
}

#[test]
fn the_maps_keep_to_their_share_of_the_budget_and_go_when_shadows_do() {
    let (world, mut studio) = (ruins(9), under(HIGH, 1));
    let camera = Camera::look_at([20.0, 22.0, 9.0], [0.0; 3]);
    studio.target.renderer().gpu().set_budget(Some(12 << 20));
    check(&mut studio, &world, &[], camera);
    assert!((1..=(12 << 20) / 8).contains(&studio.target.renderer().statistics().shadow_bytes));
    studio.settings.shadows = false;
    studio.shoot(&world, camera);
    assert_eq!(studio.target.renderer().statistics().shadow_bytes, 0);
}
