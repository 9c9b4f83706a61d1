//! The sun, the ground, stills and the other dimensions.

use ashvox::image::RgbaImage;

use crate::folder::{Folder, run};

/// Ten pixels a block, with a pillar from (80, 60) to (90, 70).
const MAP: &str = "ashvox render pillar.schem --view top --block-pixels 10";

fn with_a_pillar() -> Folder {
    let folder = Folder::new();
    folder.schematic("pillar.schem", [("ashvox:sand", [0; 3], [16, 0, 12]), ("ashvox:sand", [8, 1, 6], [8, 5, 6])]);
    folder
}

/// Whether it is dark three blocks from the pillar: to the west, east, north and south, and two to the south-east.
fn dark_sides(map: &RgbaImage) -> [bool; 5] {
    let red = |(x, y): (u32, u32)| (0..16).map(|near| u32::from(map[(x + near % 4, y + near / 4)][0])).sum::<u32>();
    [(53, 63), (113, 63), (83, 33), (83, 93), (103, 83)].map(|at| red(at) < red((3, 123)) * 7 / 8)
}

#[test]
fn shadows_are_on_and_fall_away_from_the_sun_of_the_flags() {
    let folder = with_a_pillar();
    let sides = |flags: &str| dark_sides(&folder.draw(&format!("{MAP} {flags}")));
    assert_eq!(sides(""), [false, false, false, false, true]);
    assert_eq!(sides("--sun -1,1,0"), [false, true, false, false, false]);
    assert_eq!(sides("--time 12"), [false, false, true, false, false]);
    assert_eq!(sides("--time 6.6"), [true, false, false, false, false]);
    assert_eq!(sides("--sun -1,1,0 --shadows off"), [false; 5]);
    assert_eq!(sides("--sun 0,1,1 --quality best --size 170x130"), [false, false, true, false, false]);
}

#[test]
fn bench_has_shadows_only_if_asked_and_draws_them_again_only_if_the_sun_moves() {
    let folder = with_a_pillar();
    let frame = |hour: f32| format!(r#"{{"eye": [20, 9, 20], "target": [8, 0, 6], "time": {hour}}}"#);
    folder.write("day.json", format!(r#"{{"frames": [{}, {}]}}"#, frame(10.0), frame(13.0)));
    let texels =
        |flags: &str| folder.json(&format!("ashvox bench pillar.schem --size 64x64 {flags}"))["shadow_texels"].as_u64();
    assert_eq!([texels("--path day.json"), texels("--shadows on")], [Some(0); 2]);
    assert!(texels("--path day.json --shadows on") > Some(0));
}

#[test]
fn a_build_stands_on_a_ground_unless_told_and_keeps_its_shadow_on_a_clear_one() {
    let folder = Folder::new();
    folder.schematic("tower.schem", [("ashvox:bricks", [0; 3], [3, 6, 3])]);
    let draw = |flags: &str| folder.draw(&format!("ashvox render tower.schem --size 96x64 {flags}"));
    let [usual, off, green] = ["", "--ground off", "--ground 00ff00"].map(|flags| draw(flags)[(0, 63)].0);
    assert!(usual[0] > usual[2] && off[2] > off[0] && green[..3] == [0, 255, 0], "{usual:?} {off:?} {green:?}");

    let shadow = |picture: &RgbaImage| picture.pixels().filter(|pixel| pixel.0[..3] == [0; 3] && pixel[3] > 50).count();
    let [bare, caught] = ["", "--ground on"].map(|flags| draw(&format!("--background transparent {flags}")));
    assert!(shadow(&bare) == 0 && shadow(&caught) > 100 && caught[(0, 63)][3] == 0);
}

#[test]
fn a_top_view_of_the_nether_looks_under_its_roof_and_a_saves_folder_gives_its_sky() {
    let folder = Folder::new();
    let (floor, roof) = (("ashvox:sand", [0; 3], [7, 30, 7]), ("ashvox:stone", [0, 100, 0], [7, 127, 7]));
    folder.schematic("cave.schem", [floor, roof]);
    let map = |flags: &str| {
        folder.draw(&format!("ashvox render cave.schem --view top --block-pixels 4 --lighting none {flags}"))
    };
    assert_eq!(map("--dimension nether"), map("--crop 0,0,0:7,50,7"));
    assert_ne!(map("--dimension nether"), map(""));

    folder.save("world/DIM-1", [("ashvox:stone", [0, 0])]);
    let [red, green, blue, _] = folder.draw("ashvox render world/DIM-1 --size 32x32 --cache off")[(0, 0)].0;
    assert!(red / 2 > green.max(blue));
}

#[test]
fn flags_of_light_that_would_do_nothing_are_wrong_usage() {
    let folder = with_a_pillar();
    for flags in [
        "--shadows on --lighting flat",
        "--sun 0,0,0",
        "--sun 1,1,1 --lighting none --background 000000",
        "--quality best --msaa 4",
        "--ground shadow --shadows off",
        "--ground sky",
    ] {
        assert_eq!(
            run(&mut folder.command(&format!("ashvox render pillar.schem {flags} -o out.png"))).status,
            Some(2),
            "{flags}"
        );
    }
}
