//! Light that shapes: the contrast of a cube's sides, water, the other dimensions, and stills.

use ashvox::glam::{DVec3, Vec3};
use ashvox::image::RgbaImage;
use ashvox::{
    Background, Block, BlockId, Bounds, Camera, Dimension, Frame, GpuOptions, Headless, Lighting, Planes, Projection,
    RegistryBuilder, Settings, World,
};

use crate::oracle::{self, decode};
use crate::shadows::{plain, white_world};
use crate::support::{Studio, gpu, is_near, plain_fluid, unlit};

const CUBE: BlockId = BlockId(1);

fn smooth() -> Settings {
    unlit().with_lighting(Lighting::Smooth).with_min_light(0.0)
}

fn from_above(height: f64) -> Camera {
    Camera::look_at([0.0, 40.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height })
}

#[test]
fn a_cubes_sides_have_at_least_the_games_contrast_and_flat_lighting_keeps_its_own() {
    let (mut world, mut studio) = (oracle::painted_world(|_, _| [207, 207, 207, 255]), Studio::new([64, 64]));
    world.set_block([0; 3], CUBE).unwrap();
    let camera = Camera::look_at([9.5; 3], [0.5; 3]).with_projection(Projection::Orthographic { height: 2.0 });
    let mut sides = |settings| {
        studio.settings = settings;
        let picture = studio.shoot(&world, camera);
        [(32, 18), (20, 40), (44, 40)].map(|at| picture[at][1])
    };
    for shadows in [false, true] {
        let [top, south, east] = sides(smooth().with_shadows(shadows));
        assert!(top == 207 && (160..=166).contains(&south) && (118..=124).contains(&east), "{top} {south} {east}");
    }
    assert_eq!(sides(smooth().with_lighting(Lighting::Flat)), [207, 187, 164]);
}

/// Its surface is at y = -1/8. West of x = 0 it is one block deep, and east of it twelve.
fn lake() -> World {
    let mut builder = RegistryBuilder::new();
    let [sand, blue] = [[255; 4], [0, 40, 120, 100]].map(|colour| builder.add_colour(colour));
    let water = builder.add_fluid(plain_fluid(blue)).unwrap();
    builder.add_block("sand", Block::cube(sand)).unwrap();
    let water = builder.add_block("water", Block::invisible().holding(water, 14)).unwrap();
    let mut world = World::new(&builder.finish().unwrap());
    world.fill(Bounds::new([-40, -13, -60], [40, -1, 60]), CUBE).unwrap();
    world.fill(Bounds::new([-39, -1, -59], [-1, -1, 59]), water).unwrap();
    world.fill(Bounds::new([0, -12, -59], [39, -1, 59]), water).unwrap();
    world
}

#[test]
fn water_darkens_with_depth_and_mirrors_the_sky_at_a_slant() {
    for samples in [1, 4] {
        let (world, mut studio) = (lake(), Studio::with([64, 64], samples, GpuOptions::default()));
        // With all the light there is, only the water can darken the bottom.
        studio.settings = smooth().with_min_light(1.0).with_background(Background::Sky);
        let map = studio.shoot(&world, from_above(32.0));
        let [shallow, deep] = [10, 54].map(|x| decode(map[(x, 32)][0]));
        assert!((0.45..0.6).contains(&shallow) && deep < 0.12, "{shallow} {deep}");

        let across = studio.shoot(&world, Camera::look_at([20.0, 2.0, 55.0], [20.0, 2.0, 0.0]));
        let [sky, far, near] = [28, 35, 63].map(|y| decode(across[(32, y)][0]));
        assert!((0.3 * sky..sky).contains(&far) && near < 0.4 * far, "{sky} {far} {near}");
    }
}

#[test]
fn the_nether_and_the_end_have_their_own_sky_and_light_at_any_hour() {
    let (mut world, mut studio) = (plain(20), Studio::new([64, 64]));
    world.fill(Bounds::new([-20, 3, 0], [20, 3, 60]), CUBE).unwrap();
    world.fill(Bounds::new([-20, -1, 0], [20, -1, 60]), CUBE).unwrap();
    let mut shoot = |dimension, hour, z: f64| {
        let settings = Settings::default().with_shadows(true).with_dimension(dimension).with_time_of_day(hour);
        studio.settings = settings.with_min_light(0.0);
        studio.shoot(&world, Camera::look_at([0.0, 1.5, z], [0.0, 1.5, z - 1.0]))
    };
    let [nether, end] = [Dimension::Nether, Dimension::End].map(|dimension| shoot(dimension, 12.0, -5.0));
    assert!(nether == shoot(Dimension::Nether, 0.0, -5.0) && end == shoot(Dimension::End, 0.0, -5.0));
    let ([red, green, blue, _], violet) = (nether[(32, 28)].0, end[(32, 28)].0);
    assert!(red / 2 > green.max(blue) && violet[2] > violet[0] && violet[0] > violet[1] && violet[2] < 70);
    let [overworld, nether] = [Dimension::Overworld, Dimension::Nether].map(|dimension| shoot(dimension, 12.0, 40.0));
    assert!(overworld[(32, 62)][1] < 10 && nether[(32, 62)][1] > 120, "far under a roof, only the nether has light");
}

fn still(world: &World, camera: Camera, settings: Settings) -> RgbaImage {
    let (_listener, gpu) = gpu(GpuOptions::default());
    Headless::for_stills(&gpu, [64, 64], 64)
        .unwrap()
        .render(&Frame::new(world, camera).with_settings(settings))
        .unwrap()
}

#[test]
fn a_still_keeps_the_light_in_the_open_and_softens_a_shadow_with_its_length() {
    let mut world = plain(40);
    world.fill(Bounds::new([-31, 0, -1], [-30, 40, 0]), CUBE).unwrap();
    let (settings, mut studio) =
        (smooth().with_shadows(true).with_sun(Some(Vec3::new(-1.0, 1.0, 0.0))), Studio::new([64, 64]));
    studio.settings = settings;
    let over = |x: f64| Camera { eye: DVec3::new(x, 60.0, 0.0), ..from_above(8.0) };
    let half_lit = |picture: &RgbaImage| {
        let [dark, lit] = [32, 0].map(|y| picture[(32, y)][0]);
        (0..64).filter(|&y| (dark + 12..lit - 12).contains(&picture[(32, y)][0])).count()
    };
    let ([near, far], sharp) =
        ([-26.0, -6.0].map(|x| still(&world, over(x), settings)), studio.shoot(&world, over(-6.0)));
    assert!(half_lit(&sharp) <= 4 && half_lit(&far) > half_lit(&near) + 8, "{} {}", half_lit(&near), half_lit(&far));
    assert!(is_near(far[(32, 0)].0, sharp[(32, 0)].0, 3), "{:?} {:?}", far[(32, 0)], sharp[(32, 0)]);
}

/// The oracle is the share of the sky that a strip above a trench fills: the sine of half its angle.
#[test]
fn a_still_finds_how_much_sky_a_wide_trench_sees() {
    let mut world = plain(120);
    for x in [-13, 12] {
        world.fill(Bounds::new([x, 0, -120], [x, 23, 120]), CUBE).unwrap();
    }
    let settings = smooth().with_shadows(true).with_sun(Some(Vec3::new(1.0, 0.7, 0.0)));
    let mut studio = Studio::new([64, 64]);
    studio.settings = settings;
    let [baked, traced] = [studio.shoot(&world, from_above(16.0)), still(&world, from_above(16.0), settings)];
    let (found, seen) = (decode(traced[(32, 32)][2]) / decode(baked[(32, 32)][2]), 12.0 / 12.0_f64.hypot(24.0));
    assert!((found - (0.3 + 0.7 * seen)).abs() < 0.05, "{found}");
}

#[test]
fn a_stills_edges_are_covered_by_area_and_its_data_set_is_that_of_one_frame() {
    let (mut world, (_listener, gpu)) = (white_world(), gpu(GpuOptions::default()));
    world.fill(Bounds::new([0, 0, -40], [40, 0, 40]), CUBE).unwrap();
    let camera = Camera { eye: DVec3::new(-0.3, 40.0, 0.0), ..from_above(8.0) };
    let frame = Frame::new(&world, camera).with_settings(unlit().with_background(Background::Colour([0; 4])));
    let [still, plain] = [Headless::for_stills(&gpu, [8, 8], 64), Headless::new(&gpu, [8, 8])].map(|target| {
        let mut target = target.unwrap();
        target.start_capture(&frame, Planes::ColourAndData).unwrap();
        target.next_capture().unwrap().unwrap()
    });
    let row = [3, 4, 5].map(|x| still.picture[(x, 4)].0);
    assert!(row[0] == [0; 4] && is_near(row[1], [255, 255, 255, 178], 10) && row[2] == [255; 4], "{row:?}");
    assert_eq!(still.data.unwrap().depths(), plain.data.unwrap().depths());
    assert!(Headless::for_stills(&gpu, [8, 8], 0).is_err());
}
