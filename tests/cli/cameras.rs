//! What `render` puts in its pictures.

use ashvox::Bounds;
use ashvox::image::RgbaImage;

use crate::folder::Folder;

pub const CUT_OUT: &str = "--size 96x64 --background transparent --msaa 1";

/// The box of pixels that show a block.
pub fn covered(picture: &RgbaImage) -> Bounds {
    let shown = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, _)| [x as i32, y as i32, 0]);
    shown.fold(Bounds::EMPTY, |bounds, pixel| bounds.union(Bounds::new(pixel, pixel)))
}

#[track_caller]
fn assert_framed(shown: Bounds) {
    let (is_whole, size) = (Bounds::new([1, 1, 0], [94, 62, 0]).intersection(shown) == shown, shown.size());
    assert!(is_whole && (size.x >= 80 || size.y >= 53), "{shown:?}");
}

#[test]
fn every_view_frames_every_shape() {
    let folder = Folder::new();
    folder.schematic("slab.schem", [("ashvox:stone", [0; 3], [15, 3, 11])]);
    folder.schematic("tower.schem", [("ashvox:stone", [0; 3], [3, 60, 3])]);
    folder.schematic("road.schem", [("ashvox:stone", [0; 3], [5, 0, 90])]);
    for view in ["perspective", "isometric", "top"] {
        let worlds = "slab.schem tower.schem road.schem";
        folder.succeed(&format!("ashvox render {worlds} {CUT_OUT} --view {view} --turntable 8 --validate -o turns"));
        folder.succeed(&format!("ashvox render {worlds} {CUT_OUT} --view {view} --validate -o stills"));
        for name in ["slab", "tower", "road"] {
            assert_framed(covered(&folder.picture(&format!("stills/{name}.png"))));
            let turn: Vec<_> = (0..8).map(|frame| folder.picture(&format!("turns/{name}/000{frame}.png"))).collect();
            assert_ne!(turn[0], turn[1]);
            assert_framed(turn.iter().map(covered).fold(Bounds::EMPTY, Bounds::union));
        }
    }
}

#[test]
fn the_top_view_has_north_up_and_true_proportions() {
    let folder = Folder::new();
    let picture = folder.draw(&format!("ashvox render yard.schem {CUT_OUT} --view top --lighting none"));
    let shown = covered(&picture);
    assert!((shown.size().x * 12 - shown.size().y * 16).abs() <= 28, "{shown:?}");
    let redness = |row: i32| {
        (0..96).map(|x| picture[(x, row as u32)]).map(|pixel| i32::from(pixel[0]) - i32::from(pixel[2])).sum::<i32>()
    };
    assert!(redness(shown.min.y + 2) > redness(shown.max.y - 2) + 1000, "the bricks are in the north");
}

#[test]
fn a_short_distance_without_an_eye_still_shows_the_world() {
    let folder = Folder::new();
    folder.schematic("plain.schem", [("ashvox:stone", [0; 3], [299, 3, 299]), ("ashvox:bricks", [0; 3], [3, 200, 3])]);
    for distance in [1, 2, 6] {
        let picture = folder.draw(&format!("ashvox render plain.schem {CUT_OUT} --distance {distance}"));
        let solid = picture.pixels().filter(|pixel| pixel[3] > 127).count();
        assert!(solid > 96 * 64 / 5, "{solid} pixels at a distance of {distance}");
    }
}

#[test]
fn a_crop_is_the_same_as_a_smaller_world() {
    let folder = Folder::new();
    folder.schematic("wall.schem", [("ashvox:bricks", [0; 3], [5, 2, 0])]);
    let cropped = folder.draw(&format!("ashvox render yard.schem {CUT_OUT} --crop -9,1,-9:5,9,9"));
    assert_eq!(cropped, folder.draw(&format!("ashvox render wall.schem {CUT_OUT} --origin 0,1,0")));
}

#[test]
fn a_path_gives_the_pictures_of_its_cameras_wherever_the_world_is() {
    let folder = Folder::new();
    let poses = r#"{"eye": [-3, 9, -12], "target": [8, 0, 6]}, {"eye": [20, 5.5, 20], "target": [0, 0, 0]}"#;
    folder.write("path.json", format!("\u{feff}{{\"fov\": 50,\r\n\"frames\": [{poses}, {poses}]}}"));
    folder.succeed("ashvox render yard.schem --size 51x37 --background 102030 --path path.json --frames 3 -o frames");
    assert_eq!(folder.list("frames"), ["0000.png", "0001.png", "0002.png"]);
    let [first, second, third] = [0, 1, 2].map(|frame| folder.picture(&format!("frames/000{frame}.png")));
    assert!(first == third && first != second && first.dimensions() == (51, 37));
    assert_eq!(first[(0, 0)].0, [0x10, 0x20, 0x30, 255]);

    let moved = "--origin -32,-64,-16 --eye -35,-55,-28 --target -24,-64,-10";
    assert_eq!(
        first,
        folder.draw(&format!("ashvox render yard.schem --size 51x37 --background 102030 --fov 50 {moved}"))
    );
}

#[test]
fn night_is_dark_down_to_the_least_light() {
    let folder = Folder::new();
    let brightness = ["--time 0 --min-light 0", "--time 0 --min-light 0.5", "--time 12"].map(|light| {
        let picture = folder.draw(&format!("ashvox render yard.schem {CUT_OUT} {light}"));
        picture.pixels().map(|pixel| u32::from(pixel[1])).sum::<u32>()
    });
    assert!(brightness.is_sorted_by(|darker, lighter| darker < lighter), "{brightness:?}");
}

#[test]
fn a_stray_block_far_out_does_not_shrink_the_rest() {
    let folder = Folder::new();
    let island = ("ashvox:stone", [0; 3], [79, 3, 79]);
    folder.schematic("island.schem", [island]);
    folder.schematic("strayed.schem", [island, ("ashvox:stone", [900, 0, 900], [900, 0, 900])]);
    let draw = |name| folder.draw(&format!("ashvox render {name}.schem {CUT_OUT}"));
    assert_eq!(draw("strayed"), draw("island"));
}

#[test]
fn a_small_build_is_framed_without_strays_near_or_far_but_with_its_mast() {
    let folder = Folder::new();
    let (hut, block) = (("ashvox:stone", [0; 3], [7; 3]), |at| ("ashvox:bricks", at, at));
    folder.schematic("hut.schem", [hut]);
    folder.schematic("litter.schem", [hut, block([200, 0, 0]), block([500, 0, 300]), block([0, 0, 900])]);
    folder.schematic("mast.schem", [hut, ("ashvox:bricks", [3, 8, 3], [3, 150, 3])]);
    for view in ["perspective", "isometric", "top"] {
        let draw = |name| folder.draw(&format!("ashvox render {name}.schem {CUT_OUT} --view {view}"));
        assert_eq!(draw("litter"), draw("hut"), "{view}");
    }
    let warning = |name| folder.succeed(&format!("ashvox render {name}.schem {CUT_OUT} -o out.png")).err;
    assert!(warning("litter").contains("from 0,0,0 to 7,7,7"));
    assert_eq!(warning("mast"), "");
}

#[test]
fn invisible_blocks_are_not_framed() {
    let folder = Folder::new();
    let hut = ("ashvox:stone", [0; 3], [7; 3]);
    folder.schematic("hut.schem", [hut]);
    let (wall, lamp) = (("minecraft:barrier", [9, 0, 0], [40, 30, 30]), ("minecraft:light", [900, 0, 0], [900, 0, 0]));
    folder.schematic("arena.schem", [hut, wall, lamp]);
    folder.save("plain", [("ashvox:stone", [0, 0])]);
    let walls = (1..9).map(|x| ("minecraft:barrier", [x, 0]));
    folder.save("walled", walls.chain([("ashvox:stone", [0, 0])]));
    for view in ["perspective", "isometric"] {
        let draw = |name| folder.draw(&format!("ashvox render {name} {CUT_OUT} --lighting flat --view {view}"));
        assert!(draw("arena.schem") == draw("hut.schem") && draw("walled") == draw("plain"), "{view}");
    }
}

/// A square of chunk columns, from the one at `x`, `x`.
fn town(x: i32, side: i32) -> impl Iterator<Item = (&'static str, [i32; 2])> + Clone {
    (0..side * side).map(move |index| ("ashvox:stone", [x + index % side, x + index / side]))
}

#[test]
fn a_save_is_framed_where_most_of_it_is_however_far_the_rest_lies() {
    let folder = Folder::new();
    folder.save("town", town(0, 4));
    folder.save("strayed", town(0, 4).chain(town(1_800_000, 1)));
    folder.save("outposts", town(0, 4).chain(town(700, 3)).chain(town(9000, 3)).chain(town(90_000, 2)));
    for flags in ["", "--view isometric", "--view top", "--distance 3 --fog on", "--distance 12 --fog off"] {
        let draw = |program, name| folder.draw(&format!("{program} {name} {CUT_OUT} {flags}"));
        let alone = draw("ashvox render", "town");
        assert!(alone.pixels().filter(|pixel| pixel[3] > 127).count() > 96 * 64 / 8, "{flags}");
        assert!(draw("ashvox render", "strayed") == alone && draw("ashvox render", "outposts") == alone, "{flags}");
    }
    assert_framed(covered(&folder.draw(&format!("ashvox-demo outposts {CUT_OUT}"))));
    folder.succeed(&format!("ashvox render outposts {CUT_OUT} --turntable 2 -o turn"));
    assert!(covered(&folder.picture("turn/0001.png")).size().x > 48);
    let outpost = folder.draw(&format!("ashvox render outposts {CUT_OUT} --target 11224,8,11224"));
    assert!(covered(&outpost).size().x > 48);
}

#[test]
fn a_short_distance_frames_ground_even_if_the_middle_is_empty_or_the_lens_narrow() {
    let folder = Folder::new();
    folder.save("pair", town(0, 8).chain(town(20, 1)));
    for flags in ["--distance 2", "--distance 6 --fov 15", "--distance 4 --view top"] {
        let picture = folder.draw(&format!("ashvox render pair {CUT_OUT} {flags}"));
        assert!(picture.pixels().filter(|pixel| pixel[3] > 127).count() > 96 * 64 / 5, "{flags}");
    }
}

#[test]
fn an_isometric_part_of_the_ground_is_not_cut_open() {
    let folder = Folder::new();
    folder.schematic("plain.schem", [("ashvox:stone", [0; 3], [299, 59, 299])]);
    let picture = folder.draw(&format!("ashvox render plain.schem {CUT_OUT} --view isometric --distance 8 --fog off"));
    assert!(picture.rows().skip(32).flatten().all(|pixel| pixel[3] == 255));
    assert_framed(covered(
        &folder.draw(&format!("ashvox render yard.schem {CUT_OUT} --view isometric --distance 2047")),
    ));
}

#[test]
fn a_cube_shows_its_top_and_two_sides() {
    let folder = Folder::new();
    for (side, flags) in [(1, ""), (20, ""), (1, "--fov 110"), (1, "--turntable 3 --frames 1")] {
        folder.schematic("cube.schem", [("ashvox:stone", [0; 3], [side - 1; 3])]);
        folder.succeed(&format!("ashvox render cube.schem --size 96x64 --data npy {flags} -o out"));
        let bytes =
            folder.read(if flags.contains("turntable") { "out/0000.normal.npy" } else { "out/cube.normal.npy" });
        let normals: Vec<[f32; 3]> = bytes[128..].chunks(12).map(bytemuck::pod_read_unaligned).collect();
        let pixels = [0, 1, 2].map(|axis| normals.iter().filter(|normal| normal[axis] > 0.9).count());
        assert!(pixels.iter().all(|&count| 12 * count > pixels.iter().sum()), "{side} {flags}: {pixels:?}");
    }
}
