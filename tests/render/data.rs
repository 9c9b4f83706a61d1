//! Data sets equal the ray cast, and captures come back in order.

use ashvox::glam::{DVec3, IVec3, Vec3};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::{
    Block, BlockId, Bounds, Camera, Capture, DataSet, Face, Frame, GpuOptions, Model, Planes, Projection,
    RegistryBuilder, World,
};

use crate::oracle::{ALL, OPAQUE, camera_in, nearest_hits, random_world, trace};
use crate::support::{GRAZING_PIXELS, Studio, differing, plain_fluid};

const SIZE: [u32; 2] = [131, 83];

fn capture(studio: &mut Studio, world: &World, camera: Camera) -> DataSet {
    studio.target.start_capture(&Frame::new(world, camera), Planes::ColourAndData).unwrap();
    studio.target.next_capture().unwrap().unwrap().data.unwrap()
}

fn pixels_unlike_the_ray_cast(data: &DataSet, world: &World) -> usize {
    let (depths, normals, blocks, positions) = (data.depths(), data.normals(), data.blocks(), data.positions());
    let hits = nearest_hits(world, data.camera(), data.size().into());
    assert_eq!(hits.len(), depths.len());
    let agrees = |pixel: usize| match hits[pixel] {
        None => (depths[pixel], normals[pixel], blocks[pixel]) == (f32::INFINITY, Vec3::ZERO, BlockId::AIR),
        Some(hit) => {
            (positions[pixel], blocks[pixel], normals[pixel])
                == (hit.cell, hit.block, Face::ALL[hit.face].normal().as_vec3())
                && (f64::from(depths[pixel]) / hit.depth - 1.0).abs() < 1e-4
        }
    };
    (0..hits.len()).filter(|&pixel| !agrees(pixel)).count()
}

#[test]
fn every_plane_equals_the_ray_cast_beside_a_multisampled_picture_of_glass() {
    let mut studio = Studio::with(SIZE, 4, GpuOptions::default());
    for seed in 20..23 {
        let (world, mut random) = (random_world(seed, ALL, 24), fastrand::Rng::with_seed(seed));
        for shot in 0..3 {
            let mut camera = camera_in(&world, &mut random, 20.0 + 25.0 * f64::from(shot));
            if shot == 2 {
                camera = camera.with_projection(Projection::Orthographic { height: 1.0 }).framing(world.bounds(), 1.0);
            }
            let data = capture(&mut studio, &world, camera);
            assert!(data.blocks().iter().filter(|&&block| block != BlockId::AIR).count() > 500);
            let wrong = pixels_unlike_the_ray_cast(&data, &world);
            assert!(wrong <= GRAZING_PIXELS, "{wrong} pixels differ: seed {seed}, shot {shot}");
        }
    }
}

#[test]
fn the_matrices_take_each_depth_back_to_its_block_far_from_the_origin() {
    let (mut world, far) = (crate::oracle::empty_world(), IVec3::new(30_000_000, -70, -2_000_000_000));
    world.fill(Bounds::new(far - 9, far + 9), BlockId(1)).unwrap();
    let camera = Camera::look_at(far.as_dvec3() + DVec3::new(21.3, 17.2, 25.9), far.as_dvec3());
    for projection in [Projection::Perspective { fov: 50.0 }, Projection::Orthographic { height: 30.0 }] {
        let data = capture(&mut Studio::new(SIZE), &world, camera.with_projection(projection));
        let (world_from_camera, unproject) = (data.camera_from_world().inverse(), data.intrinsics().inverse());
        let (depths, positions) = (data.depths(), data.positions());
        let hits: Vec<_> = (0..depths.len()).filter(|&pixel| depths[pixel].is_finite()).collect();
        assert!(hits.len() > 2000);
        for pixel in hits {
            let centre =
                DVec3::new((pixel % SIZE[0] as usize) as f64 + 0.5, (pixel / SIZE[0] as usize) as f64 + 0.5, 1.0);
            let (ray, depth) = (unproject * centre, f64::from(depths[pixel]));
            let point = if let Projection::Perspective { .. } = projection { ray * depth } else { ray.with_z(depth) };
            let from_middle = world_from_camera.transform_point3(point) - positions[pixel].as_dvec3() - 0.5;
            assert!((from_middle.abs().max_element() - 0.5).abs() < 1e-3, "{from_middle} at {pixel}");
        }
    }
}

#[test]
fn slanted_quads_holes_and_fluids_name_their_own_blocks() {
    let mut builder = RegistryBuilder::new();
    let left_half = RgbaImage::from_fn(2, 1, |x, _| Rgba([0, 99, 0, if x == 0 { 255 } else { 0 }]));
    let (holed, blue) = (builder.add_texture(left_half).unwrap(), builder.add_colour([0, 0, 200, 120]));
    let (cross, water) = (builder.add_model(Model::cross()).unwrap(), builder.add_fluid(plain_fluid(blue)).unwrap());
    let plant = builder.add_block("plant", Block::new(cross, [holed])).unwrap();
    let waters = ["one", "other"].map(|name| builder.add_block(name, Block::invisible().holding(water, 16)).unwrap());
    let mut world = World::new(&builder.finish().unwrap());
    world.set_block([0, 0, 0], plant).unwrap();
    world.fill(Bounds::new([-8, -8, -3], [0, 8, -3]), waters[0]).unwrap();
    world.fill(Bounds::new([1, -8, -3], [8, 8, -3]), waters[1]).unwrap();

    let camera =
        Camera::look_at([0.5, 0.5, 5.0], [0.5, 0.5, 0.0]).with_projection(Projection::Orthographic { height: 2.0 });
    let data = capture(&mut Studio::new([64, 64]), &world, camera);
    let (blocks, normals, depths) = (data.blocks(), data.normals(), data.depths());
    for (pixel, position) in data.positions().into_iter().enumerate() {
        assert_eq!(blocks[pixel], world.block(position));
        if blocks[pixel] == plant {
            let x = ((pixel % 64) as f32 + 0.5) / 32.0 - 1.0;
            assert!(
                normals[pixel].abs().abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 2e-3) && normals[pixel].z > 0.0
            );
            // Each quad is a diagonal through the middle of the cell, and its normal tells which.
            assert!((depths[pixel] - (4.5 + x * normals[pixel].x.signum())).abs() < 0.01, "pixel {pixel}");
        }
    }
    let shown = |block| blocks.iter().filter(|&&shown| shown == block).count();
    assert!((300..900).contains(&shown(plant)) && shown(waters[1]) == 16 * 64 && shown(BlockId::AIR) == 0);
}

#[test]
fn captures_come_back_in_order_as_the_world_was_when_each_began() {
    [OPAQUE, ALL].into_iter().for_each(capture_along_a_path);
}

fn capture_along_a_path(kinds: u16) {
    let (mut world, mut random) = (random_world(24, kinds, 20), fastrand::Rng::with_seed(24));
    let (mut studio, mut expected) = (Studio::new(SIZE), Vec::new());
    assert!(studio.target.next_capture().unwrap().is_none());
    for step in 0..5 {
        let (camera, size) = (camera_in(&world, &mut random, 40.0), if step < 3 { SIZE } else { [40, 50] });
        if step == 3 {
            studio.target.resize(size).unwrap();
        }
        let planes = if step == 1 { Planes::Colour } else { Planes::ColourAndData };
        studio.target.start_capture(&Frame::new(&world, camera).with_settings(studio.settings), planes).unwrap();
        let blocks: Vec<_> =
            nearest_hits(&world, camera, size).iter().map(|hit| hit.map_or(BlockId::AIR, |hit| hit.block)).collect();
        expected.push((trace(&world, camera, size), (step != 1).then_some(blocks)));
        world.fill(Bounds::new([-20, -20 + 8 * step, -20], [20, -16 + 8 * step, 20]), BlockId(2)).unwrap();
    }
    for (traced, blocks) in expected {
        let Capture { picture, data, .. } = studio.target.next_capture().unwrap().unwrap();
        assert!(differing(&picture, &traced, 2) <= GRAZING_PIXELS);
        assert_eq!(data.is_some(), blocks.is_some());
        let pairs = data.iter().flat_map(DataSet::blocks).zip(blocks.into_iter().flatten());
        assert!(pairs.filter(|(found, expected)| found != expected).count() <= GRAZING_PIXELS);
    }
    assert!(studio.target.next_capture().unwrap().is_none());
}
