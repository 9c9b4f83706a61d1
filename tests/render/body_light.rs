//! The world's light falls on bodies as it does on the blocks around them, and games can ask for it.

use std::collections::{HashMap, VecDeque};

use ashvox::atlas::Atlases;
use ashvox::glam::{DVec3, IVec3, Quat, Vec3};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Batcher, Blend, Layer, Sprite};
use ashvox::{Block, BlockId, Body, Bounds, Camera, Face, Frame, Lighting, Projection, RegistryBuilder, World};

use crate::support::{Studio, is_near};

const WHITE: BlockId = BlockId(1);
const TORCH: BlockId = BlockId(2);
const RED_LAMP: BlockId = BlockId(3);

/// A closed room, from -12 to 12 across and from 0 to 6 up, whose corner is that of eight chunks.
fn cave(at: IVec3) -> World {
    let mut builder = RegistryBuilder::new();
    let white = Block::cube(builder.add_colour([255; 4]));
    builder.add_block("white", white.clone()).unwrap();
    builder.add_block("torch", Block::invisible().emit(14, [255; 3])).unwrap();
    builder.add_block("red lamp", white.emit(15, [255, 0, 0])).unwrap();
    let mut world = World::new(&builder.finish().unwrap());
    world.fill(Bounds::new(at + IVec3::new(-13, -1, -13), at + IVec3::new(13, 7, 13)), WHITE).unwrap();
    world.fill(Bounds::new(at + IVec3::new(-12, 0, -12), at + IVec3::new(12, 6, 12)), BlockId::AIR).unwrap();
    world
}

fn lit_studio() -> Studio {
    let mut studio = Studio::new([16, 16]);
    studio.settings.lighting = Lighting::Smooth;
    studio
}

/// A point, seen from straight above.
fn close_up<'a>(studio: &Studio, world: &'a World, point: DVec3) -> Frame<'a> {
    let camera =
        Camera::look_at(point + DVec3::Y * 2.0, point).with_projection(Projection::Orthographic { height: 0.01 });
    Frame::new(world, camera).with_settings(studio.settings)
}

fn colour_at(studio: &mut Studio, world: &World, bodies: &[Body], point: DVec3) -> [u8; 4] {
    studio.target.render(&close_up(studio, world, point).with_bodies(bodies)).unwrap()[(8, 8)].0
}

/// The colour of a yellow billboard just above a point.
fn billboard_at(studio: &mut Studio, world: &World, point: DVec3, lit: bool, blend: Blend) -> [u8; 4] {
    let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(1).unwrap());
    let image = atlases.add(RgbaImage::from_pixel(1, 1, [255, 255, 0, 255].into())).unwrap();
    batcher.add(Sprite { position: Vec3::new(40.0, 0.02, 0.0), blend, ..Sprite::new(image, [0.0; 2]) }).unwrap();
    let layers = [Layer { lit, ..Layer::billboards(batcher.build().unwrap(), point - DVec3::X * 40.0) }];
    studio.target.render(&close_up(studio, world, point).with_sprites(&atlases, &layers)).unwrap()[(8, 8)].0
}

#[test]
fn bodies_and_billboards_are_lit_as_the_floor_under_them_in_the_dark_by_a_torch_under_a_skylight_and_at_night() {
    let at = IVec3::new(30_000_000, -64, -16);
    let (mut studio, mut world) = (lit_studio(), cave(at));
    let mut carpet = World::new(world.registry());
    carpet.fill(Bounds::new([-9, 0, -9], [8, 0, 8]), WHITE).unwrap();
    let mut brightness = Vec::new();
    for step in 0..5 {
        match step {
            1 => world.set_block(at + IVec3::new(-2, 0, 1), TORCH).unwrap(),
            2 => world.fill(Bounds::new(at + IVec3::new(3, 7, -3), at + IVec3::new(4, 7, -2)), BlockId::AIR).unwrap(),
            3 => studio.settings.time_of_day = 0.0,
            4 => world.set_block(at + IVec3::new(0, 3, 0), RED_LAMP).unwrap(),
            _ => {}
        }
        for offset in [[0.0, 0.0, 0.0], [-4.3, 0.0, 2.5], [6.5, 0.0, -5.2]] {
            let point = at.as_dvec3() + DVec3::from(offset);
            let floor = colour_at(&mut studio, &world, &[], point);
            // Upside down, so that the side which is seen was baked as the darkest.
            let tile =
                Body::new(WHITE, point).stretched([0.5, 0.02, 0.5]).turned(Quat::from_rotation_x(std::f32::consts::PI));
            let large =
                Body::new(&carpet, at.as_dvec3()).stretched([1.0, 0.02, 1.0]).turned(Quat::from_rotation_y(0.4));
            for body in [tile.centred_on([0.5, 1.0, 0.5]), large] {
                let found = colour_at(&mut studio, &world, &[body.tinted([255, 255, 0])], point);
                assert!(
                    is_near(found, [floor[0], floor[1], 0, 255], 9),
                    "{found:?} on {floor:?}: step {step}, {offset:?}"
                );
            }
            let [lit, unlit, added] = [(true, Blend::Alpha), (false, Blend::Alpha), (true, Blend::Additive)]
                .map(|(lit, blend)| billboard_at(&mut studio, &world, point, lit, blend));
            assert!(is_near(lit, [floor[0], floor[1], 0, 255], 9), "{lit:?} on {floor:?}: step {step}, {offset:?}");
            assert_eq!([unlit, added], [[255, 255, 0, 255], [255, 255, floor[2], 255]]);
            brightness.push(floor[0]);
        }
    }
    assert!(brightness[0] < 45 && brightness[3] > 150 && brightness[8] > brightness[11] + 20, "{brightness:?}");
}

#[test]
fn a_ship_keeps_its_own_lamp_in_a_dark_cave() {
    let (mut studio, world) = (lit_studio(), cave(IVec3::ZERO));
    let (mut ship, mut moored) = (World::new(world.registry()), cave(IVec3::ZERO));
    for world in [&mut ship, &mut moored] {
        world.fill(Bounds::new([0, 2, 0], [5, 2, 5]), WHITE).unwrap();
        world.set_block([1, 3, 1], RED_LAMP).unwrap();
    }
    let body = Body::new(&ship, [0.3, 0.2, -4.0]).turned(Quat::from_rotation_y(-1.0));
    for on_deck in [[2.1, 3.0, 1.5], [4.5, 3.0, 4.5]].map(DVec3::from) {
        let expected = colour_at(&mut studio, &moored, &[], on_deck);
        let found = colour_at(&mut studio, &world, &[body], body.to_world(on_deck));
        assert!(is_near(found, expected, 2) && found[0] > 2 * found[1], "{found:?}, not {expected:?}");
    }
}

#[test]
fn the_light_at_a_position_is_that_of_a_plain_flood_fill_before_and_after_edits() {
    let (mut world, mut random) = (cave(IVec3::ZERO), fastrand::Rng::with_seed(3));
    let region = Bounds::new([-15, -2, -15], [15, 9, 15]);
    for _ in 0..4 {
        for block in [BlockId::AIR, WHITE, WHITE, TORCH] {
            let corner = IVec3::new(random.i32(-11..9), random.i32(0..6), random.i32(-11..9));
            let size =
                if block == TORCH { IVec3::ZERO } else { IVec3::new(random.i32(0..4), 7 - corner.y, random.i32(0..4)) };
            world.fill(Bounds::new(corner, corner + size), block).unwrap();
        }
        let is_open = |cell: IVec3| region.contains(cell) && world.block(cell) != WHITE;
        let flood = |sources: Vec<IVec3>, level: u8| {
            let mut levels: HashMap<_, _> = sources.iter().map(|&cell| (cell, level)).collect();
            let mut queue = VecDeque::from(sources);
            while let Some(cell) = queue.pop_front() {
                for next in Face::ALL.map(|face| cell + face.normal()) {
                    if is_open(next) && levels[&cell] > 1 && !levels.contains_key(&next) {
                        levels.insert(next, levels[&cell] - 1);
                        queue.push_back(next);
                    }
                }
            }
            levels
        };
        let sky = flood(region.cells().filter(|cell| (cell.y..=9).all(|y| is_open(cell.with_y(y)))).collect(), 15);
        let lamps = flood(region.cells().filter(|&cell| world.block(cell) == TORCH).collect(), 14);
        let mut cells = Vec::from_iter(region.cells().filter(|&cell| is_open(cell) && cell.y >= 0));
        cells.sort_by_key(|&cell| ashvox::chunk_of(cell).to_array());
        for cell in cells {
            let (light, [sky, lamp]) =
                (world.light(cell), [&sky, &lamps].map(|levels| levels.get(&cell).copied().unwrap_or(0)));
            assert_eq!((light.sky, light.lamps, light.lamp_level()), (sky, [lamp; 3], lamp), "at {cell}");
        }
    }
    assert_eq!([IVec3::MAX, IVec3::MIN + 1].map(|far| world.light(far).sky), [15; 2]);
}
