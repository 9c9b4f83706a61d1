//! The flags that aim and scale the camera, hide blocks and go through layers.

use ashvox::glam::{DMat4, DVec3};
use ashvox::image::{RgbaImage, imageops};
use serde_json::{Value, json};

use crate::cameras::{CUT_OUT, covered};
use crate::data::array;
use crate::failures::assert_refused;
use crate::folder::{Folder, YARD, run};

/// The eye, the direction and the vertical field of view that a data set reports.
fn camera(folder: &Folder, flags: &str) -> (DVec3, DVec3, f64) {
    folder.succeed(&format!("ashvox render {flags} --size 32x32 --msaa 1 --data npy -o c.png"));
    let camera: Value = serde_json::from_slice(&folder.read("c.camera.json")).unwrap();
    let rows = DMat4::from_cols_array_2d(&serde_json::from_value(camera["camera_from_world"].clone()).unwrap());
    let fov = 2.0 * (16.0 / camera["intrinsics"][1][1].as_f64().unwrap()).atan().to_degrees();
    (serde_json::from_value(camera["eye"].clone()).unwrap(), rows.z_axis.truncate(), fov)
}

/// The camera as seen from a point that it looks at.
#[track_caller]
fn assert_looks_at((eye, direction, _): (DVec3, DVec3, f64), point: [f64; 3], from: [f64; 3]) {
    let from = DVec3::from(from).normalize();
    assert!((eye - DVec3::from(point)).normalize().abs_diff_eq(from, 1e-6) && direction.abs_diff_eq(-from, 1e-6));
}

#[test]
fn yaw_and_pitch_go_round_the_subject_and_zoom_narrows_the_lens() {
    let folder = Folder::new();
    let east = camera(&folder, "yard.schem --yaw 90 --pitch 45 --target 1,2,3");
    assert_looks_at(east, [1.0, 2.0, 3.0], [1.0, 1.0, 0.0]);
    let zoomed = camera(&folder, "yard.schem --yaw -180 --pitch -45 --target 1,2,3 --zoom 2");
    assert_looks_at(zoomed, [1.0, 2.0, 3.0], [0.0, -1.0, -1.0]);
    let slope = |fov: f64| (fov / 2.0).to_radians().tan();
    assert!((east.2 - 30.0).abs() < 1e-6 && (slope(30.0) / slope(zoomed.2) - 2.0).abs() < 1e-6);
    assert!((camera(&folder, "yard.schem --eye 30,9,30").2 - 70.0).abs() < 1e-6);
}

#[test]
fn the_camera_fits_the_blocks_and_not_the_box_around_them() {
    let folder = Folder::new();
    let steps = (0..12).map(|y| ("ashvox:stone", [y, 2 * y, y], [23 - y, 2 * y + 1, 23 - y]));
    folder.schematic("spire.schem", steps);
    let shown = covered(&folder.draw(&format!("ashvox render spire.schem {CUT_OUT}")));
    assert!((1..4).contains(&shown.min.y) && (60..63).contains(&shown.max.y), "{shown:?}");
}

#[test]
fn a_room_is_seen_from_its_open_side() {
    let folder = Folder::new();
    let walls = [("ashvox:stone", [15, 0, 0], [15, 15, 15]), ("ashvox:stone", [0, 0, 15], [15, 15, 15])];
    let things = (0..49).map(|at| [at % 7 * 2, 0, at / 7 * 2]).map(|[x, y, z]| ("ashvox:bricks", [x, y, z], [x, 2, z]));
    folder.schematic("room.schem", walls.into_iter().chain(things));
    let (_, direction, _) = camera(&folder, "room.schem");
    assert!(direction.x > 0.0 && direction.z > 0.0 && direction.y < 0.0, "{direction}");
}

#[test]
fn a_vox_file_is_seen_through_its_saved_camera() {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let chunk = |id: &str, content: Vec<u8>| [id.into(), words(&[content.len() as u32, 0]), content].concat();
    let slot = |number, [focus, angle, radius]: [&str; 3]| {
        let texts = ["_mode", "pers", "_focus", focus, "_angle", angle, "_radius", radius, "_fov", "40"];
        let texts = texts.map(|text| [words(&[text.len() as u32]), text.into()].concat());
        chunk("rCAM", [words(&[number, 5]), texts.concat()].concat())
    };
    // The model's middle is the scene's origin, and so 1,1,1 of the world.
    let cells = (0..8).map(|at| u32::from_le_bytes([at & 1, at >> 1 & 1, at >> 2, 9]));
    let chunks = [
        chunk("SIZE", words(&[2, 2, 2])),
        chunk("XYZI", words(&Vec::from_iter([8].into_iter().chain(cells)))),
        slot(0, ["0 0 0", "0 0 0", "1"]),
        slot(1, ["0 nan 0", "0 0 0", "9"]),
        slot(5, ["0 0 0", "0 0 0", "9"]),
        slot(2, ["0 1 0.5", "-45 90 0", "10"]),
        chunk("rCAM", vec![7]),
    ]
    .concat();
    let folder = Folder::new();
    folder.write("a.vox", [&b"VOX \x96\0\0\0MAIN"[..], &words(&[0, chunks.len() as u32]), &chunks].concat());
    let first = camera(&folder, "a.vox");
    assert_looks_at(first, [1.0, 1.5, 0.0], [1.0, 1.0, 0.0]);
    assert!((first.0.distance(DVec3::new(1.0, 1.5, 0.0)) - 10.0).abs() < 1e-6 && (first.2 - 40.0).abs() < 1e-6);
    assert!(camera(&folder, "a.vox --camera 5 --origin 0,10,0").0.abs_diff_eq(DVec3::new(1.0, 11.0, 10.0), 1e-6));
    assert!(["--camera auto", "--yaw 9"].iter().all(|flag| camera(&folder, &format!("a.vox {flag}")).2 < 31.0));
    assert_refused(run(&mut folder.command("ashvox render a.vox --camera 0 -o no.png")), "only 2, 5");
}

#[test]
fn crops_at_one_scale_tile_exactly() {
    let folder = Folder::new();
    let draw = |flags: &str| {
        folder.draw(&format!("ashvox render yard.schem --lighting flat --background transparent --msaa 1 {flags}"))
    };
    let map = draw("--view top --block-pixels 16");
    assert!(map.dimensions() == (256, 192) && map.pixels().all(|pixel| pixel[3] == 255));
    // The second crop reaches past the blocks, and its picture does too.
    let [west, east] =
        ["0,0,0:4,9,11", "5,0,0:19,9,11"].map(|crop| draw(&format!("--view top --block-pixels 16 --crop {crop}")));
    let mut joined = RgbaImage::new(256, 192);
    imageops::replace(&mut joined, &west, 0, 0);
    imageops::replace(&mut joined, &east, 80, 0);
    assert!(joined == map && east.dimensions() == (240, 192));

    // Diamonds of 8 by 4 pixels, so 8 blocks to the east are 32 pixels to the right and 16 down.
    let diamonds = |crop| draw(&format!("--view isometric --pitch 30 --block-pixels 8 --crop {crop}"));
    let [whole, back, front] = ["0,0,0:15,0,7", "0,0,0:7,0,7", "8,0,0:15,0,7"].map(diamonds);
    let mut joined = RgbaImage::new(whole.width(), whole.height());
    imageops::overlay(&mut joined, &back, 0, 0);
    imageops::overlay(&mut joined, &front, 32, 16);
    assert!(whole.width() == 96 && joined.pixels().zip(whole.pixels()).all(|(ours, theirs)| ours[3] == theirs[3]));
    assert_eq!(covered(&draw("--view top --block-pixels 2 --size 41x41")).size().to_array(), [32, 24, 1]);
}

#[test]
fn each_layer_of_a_guide_is_the_crop_of_that_layer_from_one_camera() {
    let folder = Folder::new();
    folder.save("save", [("ashvox:stone", [0, 0])]);
    let view = "--size 48x32 --eye 30,30,30 --target 8,14,6";
    // The yard's layers then lie in two chunks.
    for (world, first, count) in [("yard.schem --origin 0,14,0", 14, 4), ("save --crop 0,9,0:15,10,15", 9, 2)] {
        for shown in ["stacked", "single"] {
            folder.succeed(&format!("ashvox render {world} {view} --layers {shown} --validate -o guide"));
            assert_eq!(folder.list("guide").len(), count);
            for number in [count / 2, count - 1] {
                let (top, world) = (first + number, world.split("--crop").next().unwrap());
                let crop = format!("--crop 0,{},0:15,{top},15", if shown == "single" { top } else { first });
                let cropped = folder.draw(&format!("ashvox render {world} {view} {crop}"));
                assert!(cropped == folder.picture(&format!("guide/000{number}.png")), "{world} {shown} {number}");
            }
        }
    }
    folder.succeed(&format!("ashvox render yard.schem {CUT_OUT} --layers stacked -o guide"));
    assert!(folder.picture("guide/0003.png") == folder.draw(&format!("ashvox render yard.schem {CUT_OUT}")));
}

#[test]
fn a_frame_of_a_path_may_have_its_own_lens_up_and_time() {
    let folder = Folder::new();
    let pose = |mut more: Value| {
        (more["eye"], more["target"]) = (json!([20, 9, 20]), json!([8, 0, 6]));
        more
    };
    let frames = [json!({}), json!({"fov": 30, "time": 43}), json!({"up": [0, -1, 0]})].map(pose);
    folder.write("path.json", json!({"fov": 50, "time": 7, "frames": frames}).to_string());
    folder.succeed(&format!("ashvox render yard.schem {CUT_OUT} --path path.json -o out"));
    let still =
        |flags| folder.draw(&format!("ashvox render yard.schem {CUT_OUT} --eye 20,9,20 --target 8,0,6 {flags}"));
    let [first, second, third] = [0, 1, 2].map(|frame| folder.picture(&format!("out/000{frame}.png")));
    assert!(first == still("--fov 50 --time 7") && second == still("--fov 30 --time 19"));
    assert_eq!(covered(&third), covered(&imageops::rotate180(&first)));

    folder.write("path.json", json!({"frames": [pose(json!({"up": [0, 0, 0]}))]}).to_string());
    assert_refused(run(&mut folder.command("ashvox render yard.schem --path path.json -o no")), "frame 0: `up`");
}

#[test]
fn a_hidden_block_is_as_if_it_were_not_there() {
    let folder = Folder::new();
    let roof = ("minecraft:jigsaw[orientation=up_east,a=b]", [0, 4, 0], [40, 30, 20]);
    folder.schematic("roofed.schem", [YARD[0], YARD[1], roof, ("mod:oak_leaves", [0, 1, 1], [15, 3, 11])]);
    let hide = "--hide jigsaw[a=b,orientation=up*],*_leaves --hide bricks[unknown=x]";
    let draw = |world: &str| folder.draw(&format!("ashvox render {world} {CUT_OUT}"));
    assert!(draw(&format!("roofed.schem --strict {hide}")) == draw("yard.schem"));
    assert_eq!(folder.json(&format!("ashvox inspect roofed.schem {hide}")), folder.json("ashvox inspect yard.schem"));

    let town = || (0..64).map(|at| ("ashvox:stone", [at % 8, at / 8]));
    folder.save("town", town());
    folder.save("walled", town().chain((0..8).map(|z| ("minecraft:jigsaw", [8, z]))));
    let [plain, walled] = ["town", "walled"].map(|save| draw(&format!("{save} --detail 4 --cache kept")));
    for hides in [false, true, true, false] {
        let picture = draw(&format!("walled --detail 4 --cache kept {}", if hides { "--hide jigsaw" } else { "" }));
        assert!(plain != walled && &picture == if hides { &plain } else { &walled });
    }
    assert_refused(run(&mut folder.command("ashvox render town --hide * -o no.png")), "--hide");
}

#[test]
fn labels_can_be_fixed_across_worlds_by_state_or_by_block() {
    let folder = Folder::new();
    let states =
        ["ashvox:oak_log[axis=x]", "ashvox:oak_log[axis=y]", "ashvox:birch_log", "ashvox:bricks", "ashvox:stone"];
    folder.schematic("all.schem", states.into_iter().zip(0..).map(|(state, x)| (state, [x, 0, 0], [x, 0, 0])));
    folder.schematic("one.schem", [(states[1], [0; 3], [4, 0, 0])]);
    let list = json!(["air", "*_log", "oak_log[axis=y]", ["granite", "stone"]]);
    folder.write("list.json", list.to_string());
    let line = |flags| format!("ashvox render {flags} --view top --block-pixels 1 --data npy -o out.png");
    let labels = |flags| {
        let warning = folder.succeed(&line(flags)).err;
        let names: Value = serde_json::from_slice(&folder.read("out.blocks.json")).unwrap();
        (array::<u16>(&folder, "out.block.npy", "u2", "(1, 5)"), names, warning.contains("lacks ashvox:bricks,"))
    };
    assert_eq!(labels("all.schem --labels list.json"), (vec![1, 2, 1, u16::MAX, 3], list.clone(), true));
    assert_eq!(labels("one.schem --labels list.json"), (vec![2; 5], list, false));
    let blocks = json!(["air", "ashvox:birch_log", "ashvox:bricks", "ashvox:oak_log", "ashvox:stone"]);
    assert_eq!(labels("all.schem --labels block"), (vec![3, 3, 1, 2, 4], blocks, false));
    // One world's list serves for the next.
    let by_state = labels("all.schem").0;
    folder.write("list.json", folder.read("out.blocks.json"));
    assert_eq!(labels("one.schem --labels list.json").0, [by_state[1]; 5]);
    for (list, cause) in [(r#"["stone"]"#, "must start with"), (r#"["air", "a[b"]"#, "a[b"), ("{}", "not a list")] {
        folder.write("list.json", list);
        assert_refused(run(&mut folder.command(&line("all.schem --labels list.json"))), cause);
    }
}
