//! The boxes that are found in models' faces.

use ashvox::glam::{DVec3, IVec3, Vec3};
use ashvox::{Block, BlockId, Bounds, Model, RegistryBuilder, World, builtin};

use crate::scenery::*;

/// How many boxes hold the middle of each sixteenth of the cell.
fn filling(boxes: &[[Vec3; 2]]) -> Vec<usize> {
    let middles = Bounds::new([0; 3], [15; 3]).cells().map(|cell| (cell.as_vec3() + 0.5) / 16.0);
    middles.map(|point| boxes.iter().filter(|&&[min, max]| point.clamp(min, max) == point).count()).collect()
}

/// The boxes fill the same space as the cuboids, and do not overlap.
#[track_caller]
fn assert_fills(boxes: &[[Vec3; 2]], cuboids: &[Cuboid]) {
    let expected = filling(&Vec::from_iter(cuboids.iter().map(corners))).into_iter().map(|count| count.min(1));
    assert!(filling(boxes).into_iter().eq(expected), "{boxes:?} for {cuboids:?}");
    assert!(boxes.iter().all(|[min, max]| min.cmplt(*max).all()), "{boxes:?} has a sheet");
}

fn boxes_of(make: impl FnOnce(&mut RegistryBuilder) -> Block) -> Vec<[Vec3; 2]> {
    let mut builder = RegistryBuilder::new();
    let block = make(&mut builder);
    let id = builder.add_block("it", block).unwrap();
    builder.finish().unwrap().block_boxes(id).to_vec()
}

fn built_in(state: &str) -> Vec<[Vec3; 2]> {
    boxes_of(|builder| builtin::block(builder, state).unwrap())
}

#[test]
fn any_union_of_cuboids_is_found_again() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cuboid = || {
        let [x, y, z] = [(); 3].map(|()| random.i32(0..16));
        [x, y, z, random.i32(x + 1..=16), random.i32(y + 1..=16), random.i32(z + 1..=16)]
    };
    let unions: Vec<Vec<_>> = (0..300).map(|number| (0..=number % 6).map(|_| cuboid()).collect()).collect();
    let registry = registry_of(unions.iter().map(|cuboids| model(cuboids)));
    (1..).zip(&unions).for_each(|(id, cuboids)| assert_fills(registry.block_boxes(BlockId(id)), cuboids));
}

#[test]
fn built_in_blocks_have_their_boxes() {
    assert_eq!(built_in("oak_log[axis=x]"), [[Vec3::ZERO, Vec3::ONE]]);
    assert_eq!(built_in("grass_block"), [[Vec3::ZERO, Vec3::ONE]]);
    assert_eq!(built_in("stone_slab[type=top,waterlogged=true]"), [corners(&[0, 8, 0, 16, 16, 16])]);
    assert_eq!(
        built_in("oak_stairs[facing=east]"),
        [[0, 0, 0, 16, 8, 16], [8, 8, 0, 16, 16, 16]].map(|it| corners(&it))
    );
    assert_fills(
        &built_in("oak_stairs[facing=north,half=top,shape=inner_left]"),
        &[[0, 8, 0, 16, 16, 16], [0, 0, 0, 16, 8, 8], [0, 0, 8, 8, 8, 16]],
    );
    assert_fills(
        &built_in("oak_fence[north=true,south=true]"),
        &[[6, 0, 6, 10, 16, 10], [7, 5, 0, 9, 8, 16], [7, 11, 0, 9, 14, 16]],
    );
    assert_fills(&built_in("glass_pane[north=true,east=true]"), &[[7, 0, 0, 9, 16, 9], [7, 0, 7, 16, 16, 9]]);
    assert_fills(&built_in("cobblestone_wall[up=true,west=low]"), &[[4, 0, 4, 12, 16, 12], [0, 0, 5, 8, 14, 11]]);
}

#[test]
fn every_built_in_blocks_boxes_reach_as_far_as_it_is_drawn() {
    let mut builder = RegistryBuilder::new();
    for name in builtin::names() {
        let block = builtin::block(&mut builder, name).unwrap();
        builder.add_block(name, block).unwrap();
    }
    let registry = builder.finish().unwrap();
    for (block, name) in registry.blocks() {
        let boxes = registry.block_boxes(block).iter().copied();
        let hull = boxes.reduce(|[low, high], [min, max]| [low.min(min), high.max(max)]);
        let [found, expected] = [hull, registry.block_box(block)].map(Option::unwrap_or_default);
        assert!((0..2).all(|end| found[end].abs_diff_eq(expected[end], 1e-3)), "{name}: {found:?} {expected:?}");
    }
}

#[test]
fn sheets_are_flat_plants_and_meshes_are_boxed_and_fluids_have_no_box() {
    assert_eq!(REGISTRY.block_boxes(SHEET), [corners(&[0, 0, 3, 16, 16, 3])]);
    assert_eq!(REGISTRY.block_boxes(PYRAMID), [corners(&[2, 0, 2, 14, 12, 14])]);
    let [[min, max]] = registry_of([Model::cross()]).block_boxes(BlockId(1))[..] else { panic!("not one box") };
    assert!(min.abs_diff_eq(Vec3::new(0.05, 0.0, 0.05), 1e-3) && max.abs_diff_eq(Vec3::new(0.95, 1.0, 0.95), 1e-3));
    assert!(built_in("water").is_empty());
    assert!(REGISTRY.block_boxes(BlockId::AIR).is_empty() && REGISTRY.block_boxes(BlockId(99)).is_empty());

    // Crops are four two-sided sheets, with air between them.
    let crops = [[4, 0, 0, 4, 16, 16], [12, 0, 0, 12, 16, 16], [0, 0, 4, 16, 16, 4], [0, 0, 12, 16, 16, 12]];
    let registry = registry_of([model(&crops)]);
    let found = registry.block_boxes(BlockId(1));
    assert!(found.len() == 4 && crops.iter().all(|sheet| found.contains(&corners(sheet))), "{found:?}");
}

#[test]
fn a_model_of_very_many_planes_is_rounded() {
    let mut random = fastrand::Rng::with_seed(3);
    let specks = (0..400).map(|_| spread(&mut random, 0.8).as_vec3() + 0.5);
    let specks: Vec<_> = specks.collect();
    let registry = registry_of([specks.iter().fold(Model::new(), |model, &at| model.cuboid(at - 0.03, at + 0.03))]);
    let boxes = registry.block_boxes(BlockId(1));
    assert!(specks.iter().all(|&at| boxes.iter().any(|&[min, max]| at.clamp(min, max) == at)));
    assert!(boxes.iter().map(|[min, max]| (max - min).element_product()).sum::<f32>() < 0.12);
}

#[test]
fn what_sticks_out_of_a_cell_is_listed_but_not_met() {
    let cuboids = [[0, 0, 0, 4, 24, 16], [4, 16, 0, 16, 24, 16]];
    let mut world = World::new(&registry_of([model(&cuboids)]));
    world.set_block([0; 3], BlockId(1)).unwrap();
    assert_eq!(world.block_boxes([0; 3]), cuboids.map(|it| corners(&it)));
    let down = |x| world.cast_ray(DVec3::new(x, 3.0, 0.5), DVec3::NEG_Y, 9.0, |_| true).map(|hit| hit.distance);
    assert_eq!([down(0.1), down(0.6)], [Some(2.0), None]);
}

#[test]
fn queries_meet_the_variant_that_is_drawn() {
    let mut builder = RegistryBuilder::new();
    let choices = [(4, [255, 0, 0, 255]), (12, [0, 0, 255, 255])].map(|(height, colour)| {
        let model = builder.add_model(model(&[[0, 0, 0, 16, height, 16]])).unwrap();
        (1, Block::new(model, [builder.add_colour(colour)]))
    });
    let block = builder.add_block("rubble", Block::one_of(choices)).unwrap();
    let mut world = World::new(&builder.finish().unwrap());
    world.fill(Bounds::new([-20, 0, 0], [19, 0, 0]), block).unwrap();

    // From the south, with a pixel for each block.
    let camera = ashvox::Camera::look_at([0.0, 0.125, 9.0], [0.0, 0.125, 0.0]);
    let camera = camera.with_projection(ashvox::Projection::Orthographic { height: 1.0 });
    let gpu = ashvox::Gpu::new(&ashvox::GpuOptions::default()).unwrap();
    let picture = ashvox::Headless::new(&gpu, [40, 1]).unwrap().render(&ashvox::Frame::new(&world, camera)).unwrap();
    let heights: Vec<_> = picture.pixels().map(|pixel| if pixel[0] > pixel[2] { 0.25 } else { 0.75 }).collect();
    assert!(heights.contains(&0.25) && heights.contains(&0.75));
    for (x, height) in (-20..).zip(heights) {
        let above = IVec3::new(x, 2, 0).as_dvec3() + DVec3::new(0.5, 0.0, 0.5);
        assert_eq!(f64::from(world.block_boxes([x, 0, 0])[0][1].y), height);
        assert_eq!(world.cast_ray(above, DVec3::NEG_Y, 9.0, |_| true).unwrap().distance, 2.0 - height);
        let fall = world.sweep_box([above, above + 0.25], DVec3::NEG_Y * 9.0, |_| true).unwrap();
        assert_eq!(fall.motion.y, height - 2.0);
    }
}

/// As in real packs, the models lack the faces that are hidden, and a pane's post has no sides of its own.
#[cfg(feature = "import")]
#[test]
fn resource_packs_blocks_have_their_boxes() {
    use serde_json::{Map, Value, json};

    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: Value| {
        let path = folder.path().join(format!("assets/mod/{name}.json"));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.to_string()).unwrap();
    };
    let add_model = |name: &str, elements: &[(Cuboid, &str)]| {
        let element = |(cuboid, faces): &(Cuboid, &str)| {
            let faces: Map<_, _> = faces.split(' ').map(|face| (face.into(), json!({"texture": "mod:any"}))).collect();
            json!({"from": cuboid[..3], "to": cuboid[3..], "faces": faces})
        };
        write(&format!("models/{name}"), json!({"elements": Vec::from_iter(elements.iter().map(element))}));
    };
    let add_block = |name: &str, parts: &[(&str, i32, i32)]| {
        let parts =
            parts.iter().map(|(model, x, y)| json!({"apply": {"model": format!("mod:{model}"), "x": x, "y": y}}));
        write(&format!("blockstates/{name}"), json!({"multipart": Vec::from_iter(parts)}));
    };
    let (all, arm) = ("down up north south west east", "down up north west east");
    add_model("stairs", &[([0, 0, 0, 16, 8, 16], all), ([8, 8, 0, 16, 16, 16], "up north south west east")]);
    add_model("slab", &[([0, 0, 0, 16, 8, 16], all)]);
    add_model("post", &[([6, 0, 6, 10, 16, 10], all)]);
    add_model("rails", &[([7, 12, 0, 9, 15, 9], arm), ([7, 6, 0, 9, 9, 9], arm)]);
    add_model("pane_post", &[([7, 0, 7, 9, 16, 9], "down up")]);
    add_model("pane_side", &[([7, 0, 0, 9, 16, 7], arm)]);
    add_model("pane_end", &[([7, 0, 7, 9, 16, 9], "north")]);
    add_block("stairs", &[("stairs", 180, 90)]);
    add_block("slab", &[("slab", 0, 0)]);
    add_block("fence", &[("post", 0, 0), ("rails", 0, 90)]);
    let ends = [("pane_end", 0, 180), ("pane_end", 0, 270)];
    add_block("pane", &[("pane_post", 0, 0), ("pane_side", 0, 0), ("pane_side", 0, 90), ends[0], ends[1]]);

    let mut packs = ashvox::import::Packs::open([folder.path()]).unwrap();
    let mut found = |state| boxes_of(|builder| packs.block(builder, state).unwrap());
    assert_fills(&found("mod:stairs"), &[[0, 8, 0, 16, 16, 16], [0, 0, 8, 16, 8, 16]]);
    assert_fills(&found("mod:slab"), &[[0, 0, 0, 16, 8, 16]]);
    assert_fills(&found("mod:fence"), &[[6, 0, 6, 10, 16, 10], [7, 12, 7, 16, 15, 9], [7, 6, 7, 16, 9, 9]]);
    assert_fills(&found("mod:pane"), &[[7, 0, 0, 9, 16, 9], [7, 0, 7, 16, 16, 9]]);
}
