//! `--place` puts one file into another's picture.

use crate::data::array;
use crate::folder::{Folder, YARD, run};

const VIEW: &str = "--size 96x64 --eye 21.3,14.2,24.7 --target 7,1,5 --lighting flat --validate";

fn differing(folder: &Folder, names: [&str; 2]) -> usize {
    let [a, b] = names.map(|name| folder.picture(name));
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2)).count()
}

#[test]
fn a_file_that_is_turned_and_scaled_fills_the_cells_that_the_flag_says() {
    let folder = Folder::new();
    folder.schematic("beam.schem", [("ashvox:sand", [0; 3], [2, 0, 0])]);
    // A quarter turn takes +x to -z.
    let beams = [("ashvox:sand", [4, 1, 4], [5, 2, 9]), ("ashvox:sand", [9, 2, 7], [11, 2, 7])];
    folder.schematic("built.schem", YARD.into_iter().chain(beams));
    let placed = "yard.schem --place beam.schem 4,1,10,90,2 --place beam.schem 9,2,7";
    for (name, world) in [("placed", placed), ("built", "built.schem"), ("bare", "yard.schem")] {
        folder.succeed(&format!("ashvox render {world} {VIEW} --data npy -o {name}.png"));
    }
    let plane = |name: &str| array::<f32>(&folder, name, "f4", "(64, 96)");
    let (found, expected) = (plane("placed.depth.npy"), plane("built.depth.npy"));
    assert!(found.iter().zip(&expected).filter(|&(a, b)| a != b && (a - b).abs() > 1e-3).count() <= 2);

    let (bodies, bare) = (array::<u32>(&folder, "placed.body.npy", "u4", "(64, 96)"), plane("bare.depth.npy"));
    let blocks = array::<u16>(&folder, "placed.block.npy", "u2", "(64, 96)");
    let names: Vec<String> = serde_json::from_slice(&folder.read("placed.blocks.json")).unwrap();
    for (pixel, &body) in bodies.iter().enumerate() {
        assert_eq!([body > 0; 2], [found[pixel] < bare[pixel], names[usize::from(blocks[pixel])] == "ashvox:sand"]);
    }
    assert!(bodies.contains(&1) && bodies.contains(&2) && !folder.path("bare.body.npy").exists());
}

#[test]
fn a_build_under_the_ground_of_a_save_is_in_its_shade_and_one_beside_a_world_is_framed_too() {
    let folder = Folder::new();
    folder.save("save", (-3..=3).flat_map(|x| (-3..=3).map(move |z| ("ashvox:stone", [x, z]))));
    let below = "--place yard.schem 0,-9,0 --size 16x16 --eye 8,-3,7 --target 8,-9,6 --cache off --min-light 0";
    folder.succeed(&format!("ashvox render save {below} -o dark.png"));
    let picture = folder.picture("dark.png");
    assert_eq!(picture[(8, 8)].0, [0, 0, 0, 255]);

    folder.schematic(
        "two.schem",
        YARD.into_iter().chain(YARD.map(|(state, [a, b, c], [x, y, z])| (state, [a + 24, b, c], [x + 24, y, z]))),
    );
    folder.succeed("ashvox render two.schem --size 96x64 --lighting flat -o two.png");
    folder.succeed("ashvox render yard.schem --place yard.schem 24,0,0 --size 96x64 --lighting flat -o both.png");
    assert!(differing(&folder, ["two.png", "both.png"]) <= 6);
}

#[test]
fn a_wrong_pose_is_wrong_usage_and_a_missing_file_is_named() {
    let folder = Folder::new();
    for pose in ["1,2", "1,2,3,4,5,6", "1,2,nan", "0,0,0,0,0", "0,0,0,0,-1", "1e30,0,0"] {
        let outcome =
            run(&mut folder.command(&format!("ashvox render yard.schem --place yard.schem {pose} -o out.png")));
        assert!(outcome.status == Some(2) && outcome.err.contains("--place"), "{pose}: {}", outcome.err);
    }
    let outcome = run(&mut folder.command("ashvox render yard.schem --place lost.schem -1,-2,-3 -o out.png"));
    assert!(outcome.status == Some(1) && outcome.err.contains("lost.schem") && !folder.path("out.png").exists());
}
