//! Users' fragment shaders for blocks.

#![cfg(feature = "shaderc")]
#![allow(unsafe_code)]

use ashvox::glam::{DVec3, IVec3};
use ashvox::{Block, BlockId, BlockMaterial, Bounds, Camera, Error, Face, Frame, GpuOptions, Model};
use ashvox::{Projection, RegistryBuilder, World, builtin};

use crate::oracle::{ALL, OPAQUE, encode, nearest_hits, random_world};
use crate::support::{Studio, count, differing, is_near, plain_fluid};

fn material(body: &str) -> ashvox::Result<BlockMaterial> {
    let source = format!("#version 450\n#include \"block.glsl\"\nvec4 block_material(BlockPoint point) {{ {body} }}");
    // SAFETY: the tests' shaders keep to the header.
    unsafe { BlockMaterial::from_glsl("test.frag", &source) }
}

#[test]
fn a_material_that_does_what_the_built_in_one_does_changes_no_picture() {
    let same = material("return block_texture(point.uv) * vec4(point.light, 1);").unwrap();
    let mut builder = RegistryBuilder::new();
    for name in builtin::names() {
        let block = builtin::block(&mut builder, name).unwrap();
        builder.add_block(name, block).unwrap();
    }
    let (mut world, mut random) = (World::new(&builder.finish().unwrap()), fastrand::Rng::with_seed(40));
    let kinds = world.registry().blocks().len() as u16;
    for cell in Bounds::new([0; 3], [11, 1, 11]).cells() {
        world.set_block(cell, BlockId(random.u16(..kinds))).unwrap();
    }
    let assigned: Vec<_> = (0..kinds).map(|block| (BlockId(block), &same)).collect();
    let frame = Frame::new(&world, Camera::look_at([13.0, 7.0, 14.0], [6.0, 0.0, 6.0]));
    let mut studio = Studio::with([120, 80], 4, GpuOptions::default());
    let [plain, through] = [frame, frame.with_materials(&assigned)].map(|frame| studio.target.render(&frame).unwrap());
    assert_eq!(differing(&plain, &through, 1), 0);
}

#[test]
fn a_material_gets_each_points_normal_and_position_and_colours_only_its_own_types() {
    let mut painted =
        material("return vec4(abs(point.normal.y), point.position.x / 4096.0, block_parameters.x, 1);").unwrap();
    let mut other = painted.clone();
    (painted.parameters[0], other.parameters[0]) = (0.25, 0.75);
    let assigned = [(BlockId(2), &other), (BlockId(2), &painted), (BlockId(3), &other), (BlockId(5), &painted)];
    let (world, size) = (random_world(41, OPAQUE, 20), [120, 90]);
    let (mut studio, camera) = (Studio::new(size), Camera::look_at([33.3, 21.7, 30.1], [0.0; 3]));
    let plain = studio.shoot(&world, camera);
    let picture = studio
        .target
        .render(&Frame::new(&world, camera).with_settings(studio.settings).with_materials(&assigned))
        .unwrap();
    let expected = nearest_hits(&world, camera, size).into_iter().zip(plain.pixels()).map(|(hit, plain)| {
        let Some(hit) = hit.filter(|hit| [2, 3, 5].contains(&hit.block.0)) else { return Some(plain.0) };
        let (up, x) = (Face::ALL[hit.face].normal().y.abs(), hit.cell.x.rem_euclid(4096));
        let [r, g, b] =
            [up.into(), (f64::from(x) + 0.5) / 4096.0, if hit.block.0 == 3 { 0.75 } else { 0.25 }].map(encode);
        // At zero the position wraps.
        (!(-1..=0).contains(&hit.cell.x)).then_some([r, g, b, 255])
    });
    let wrong = expected
        .zip(picture.pixels())
        .filter(|(expected, found)| expected.is_some_and(|expected| !is_near(expected, found.0, 2)));
    assert!(wrong.count() <= 3 && differing(&plain, &picture, 2) > 1000);
    assert_eq!(differing(&studio.shoot(&world, camera), &plain, 0), 0);
}

#[test]
fn a_fluids_material_follows_it_into_other_blocks_and_leaves_their_own_surfaces() {
    let mut builder = RegistryBuilder::new();
    let [grey, blue] = [[90, 90, 90, 255], [0, 0, 255, 100]].map(|colour| builder.add_colour(colour));
    let fluid = plain_fluid(blue);
    let (fluid, slab) = (builder.add_fluid(fluid).unwrap(), Model::new().cuboid([0.0; 3], [1.0, 0.5, 1.0]));
    let slab = Block::new(builder.add_model(slab).unwrap(), [grey]).holding(fluid, 16);
    let blocks = [("slab", slab), ("water", Block::invisible().holding(fluid, 16))]
        .map(|(name, block)| builder.add_block(name, block).unwrap());
    let mut world = World::new(&builder.finish().unwrap());
    (0..).zip(blocks).for_each(|(x, block)| world.set_block(IVec3::X * x, block).unwrap());

    let [red, green] = ["return vec4(1, 0, 0, 1);", "return vec4(0, 1, 0, 1);"].map(|body| material(body).unwrap());
    let (mut studio, middle) = (Studio::new([20, 10]), DVec3::new(1.0, 0.5, 0.0));
    let camera =
        Camera::look_at(middle + DVec3::Z * 5.0, middle).with_projection(Projection::Orthographic { height: 1.0 });
    let assigned = [(blocks[1], &red), (blocks[0], &green)];
    let picture = studio
        .target
        .render(&Frame::new(&world, camera).with_settings(studio.settings).with_materials(&assigned))
        .unwrap();
    assert_eq!([count(&picture, [255, 0, 0, 255]), count(&picture, [0, 255, 0, 255])], [150, 50]);
}

#[test]
fn mistakes_are_refused_by_name() {
    let message = material("return nothing;").unwrap_err().to_string();
    assert!(message.contains("test.frag:3") && message.contains("nothing"), "{message}");
    // SAFETY: it is refused.
    assert!(unsafe { BlockMaterial::from_spirv([&[7; 64]; 4]) }.is_err());
    let (world, white) = (random_world(42, ALL, 4), material("return vec4(1);").unwrap());
    let (frame, assigned) = (Frame::new(&world, Camera::look_at([9.0; 3], [0.0; 3])), [(BlockId(ALL + 1), &white)]);
    assert!(matches!(Studio::new([8, 8]).target.render(&frame.with_materials(&assigned)), Err(Error::Invalid(_))));
}
