//! The demo, played with a keyboard and a mouse.

use std::fs;
use std::process::Stdio;

use ashvox::image::RgbaImage;
use ashvox::import::{self, Options};

use crate::display::{Display, Running, screen, wait_for};
use crate::folder::{Folder, YARD};

const LOOK: &str = "--filter fast --msaa 1";
/// Looks north and down, at the side of the wall's block (8, 2, 0).
const START: &str = "yard.schem --eye 8.5,4.5,8.5 --target 8.5,2.5,1 --size 400x300";

/// Whether the upper third, where the overlay has nothing, shows a picture but for stray pixels at edges.
fn shows(folder: &Folder, expected: &RgbaImage) -> bool {
    let found = screen(&folder.path(""), (expected.width(), expected.height() / 3));
    let differs = |(a, b): &(&u8, &u8)| a.abs_diff(**b) > 2;
    found.iter().zip(expected.iter()).filter(differs).count() < found.len() / 25
}

#[test]
fn a_player_builds_exports_walks_resizes_and_quits() {
    let folder = Folder::new();
    let (display, yard) = (Display::start(&folder.path("")), fs::read(folder.path("yard.schem")).unwrap());
    let mut command = folder.command(&format!("ashvox-demo {LOOK} {START} --validate"));
    let mut demo = Running(display.connect(&mut command).stdout(Stdio::null()).spawn().unwrap());
    let first_view = folder.draw(&format!("ashvox render {LOOK} {START}"));
    let is_blank = || screen(&folder.path(""), (400, 300)).pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]);
    wait_for("the window", || !is_blank());
    assert!(!shows(&folder, &first_view), "the statistics cover part of the view");
    // The first click takes the mouse.
    display.xdotool("search --name ashvox windowfocus --sync");
    display.xdotool("mousemove 200 150 click 1 key F1 F3");
    wait_for("the first view", || shows(&folder, &first_view));

    let save = |key: &str, name: &str| {
        display.xdotool(&format!("key {key}"));
        wait_for(name, || folder.path(name).exists());
    };
    let export = |name: &str| {
        save("F4", name);
        let world = import::open(folder.path(name), &Options::default()).unwrap().world;
        move |cell: [i32; 3]| world.registry().name(world.block(cell)).unwrap().to_owned()
    };
    save("F2", "ashvox-0001.png");
    assert!(shows(&folder, &folder.picture("ashvox-0001.png")));
    // An export reaches two blocks beyond the edits.
    display.xdotool("key 2 click 3");
    let placed = export("ashvox-0001.schem");
    assert_eq!([placed([2, 2, 2]), placed([2, 2, 1])], ["ashvox:stone", "ashvox:bricks"]);
    display.xdotool("click 1 click 1");
    let dug = export("ashvox-0002.schem");
    assert_eq!([dug([2, 2, 3]), dug([2, 2, 2]), dug([1, 2, 2])], ["air", "air", "ashvox:bricks"]);

    // Lands and walks until the wall stops the body, 0.3 from the eye.
    folder.schematic("holed.schem", YARD.into_iter().chain([("air", [8, 2, 0], [8, 2, 0])]));
    let at_the_wall = |size| {
        folder
            .draw(&format!("ashvox render holed.schem {LOOK} --eye 8.5,2.62,1.3 --target 8.5,0.62,-6.2 --size {size}"))
    };
    let expected = at_the_wall("400x300");
    display.xdotool("keydown w key f");
    wait_for("the walk to the wall", || shows(&folder, &expected));

    let expected = at_the_wall("611x450");
    display.xdotool("keyup w search --name ashvox windowsize 611 450");
    wait_for("the larger view", || shows(&folder, &expected));

    display.xdotool("key Escape Escape");
    wait_for("the end", || demo.0.try_wait().unwrap().is_some());
    assert!(demo.0.wait().unwrap().success());
    assert_eq!(fs::read(folder.path("yard.schem")).unwrap(), yard);
}

#[cfg(feature = "shaderc")]
#[test]
fn a_material_reloads_when_its_file_changes_and_survives_a_mistake() {
    let folder = Folder::new();
    // As an editor on Windows saves it.
    let save = |colour: &str| {
        let body = format!("vec4 block_material(BlockPoint point) {{ return vec4({colour}, 1); }}");
        folder.write("wall.frag", format!("\u{feff}#version 450\r\n#include \"block.glsl\"\r\n{body}"));
    };
    let wall_is =
        |colour| screen(&folder.path(""), (400, 300)).pixels().filter(|pixel| pixel.0 == colour).count() > 5000;
    save("1, 0, 0");
    let (display, log) = (Display::start(&folder.path("")), fs::File::create(folder.path("log")).unwrap());
    let mut command = folder.command(&format!("ashvox-demo {LOOK} {START} --validate --material bricks=wall.frag"));
    let _demo = Running(display.connect(&mut command).stdout(Stdio::null()).stderr(log).spawn().unwrap());
    wait_for("the first material", || wall_is([255, 0, 0, 255]));
    save("mistake");
    wait_for("the message", || fs::read_to_string(folder.path("log")).unwrap().contains("wall.frag:3"));
    assert!(wall_is([255, 0, 0, 255]));
    save("0, 1, 0");
    wait_for("the second material", || wall_is([0, 255, 0, 255]));
}
