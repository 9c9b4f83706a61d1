//! The demo, played with a keyboard and a mouse.

use std::fs;
use std::process::Command;

use ashvox::ChunkStore;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::import::{self, Options};
use ashvox::store::FileStore;

use crate::display::{Display, Running, screen, wait_for};
use crate::folder::{Folder, YARD, run, signal};

const LOOK: &str = "--filter fast --msaa 1 --shadows off";
/// Looks north and down, at the side of the wall's block (8, 2, 0).
const START: &str = "yard.schem --eye 8.5,4.5,8.5 --target 8.5,2.5,1 --size 400x300";
const LANDSCAPE: &str = "ashvox-demo --size 400x300 --distance 2";
const SAVE: &str = "data/ashvox/saves/seed-14.ashvox";
/// The player's camera is rebuilt from angles, which can move a texel's edge across the centre of a pixel.
const EDGE_PIXELS: usize = 4;

/// Whether the upper half of the screen shows a picture, but for the middle, which has the crosshair and an outline.
fn shows(folder: &Folder, expected: &RgbaImage) -> bool {
    let (width, height) = expected.dimensions();
    let is_free = |x: u32, y: u32| x.abs_diff(width / 2).max(height / 2 - y) > height / 12;
    let differs = |x, y, found: &Rgba<u8>| found.0.iter().zip(expected[(x, y)].0).any(|(a, b)| a.abs_diff(b) > 2);
    let found = screen(&folder.path(""), (width, height / 2));
    let wrong = found.enumerate_pixels().filter(|&(x, y, pixel)| is_free(x, y) && differs(x, y, pixel)).count();
    wrong <= EDGE_PIXELS
}

/// Starts the demo, and waits until it has drawn a frame and taken the mouse.
fn play(folder: &Folder, display: &Display, command: &mut Command) -> Running {
    let [out, err] = ["out", "err"].map(|name| fs::File::create(folder.path(name)).unwrap());
    let demo = Running(display.connect(command).stdout(out).stderr(err).spawn().unwrap());
    wait_for("the window", || screen(&folder.path(""), (400, 300)).pixels().any(|pixel| pixel.0 != [0, 0, 0, 255]));
    display.xdotool("search --name ashvox windowfocus --sync");
    display.xdotool("mousemove 200 150 click 1");
    demo
}

/// Waits until the demo has handled all that was typed before, by a screenshot that is then removed.
fn catch_up(folder: &Folder, display: &Display) {
    display.xdotool("key F2");
    wait_for("the screenshot", || fs::remove_file(folder.path("ashvox-0001.png")).is_ok());
}

/// How many blocks of a kind each export holds that the demo has named.
fn exported(folder: &Folder, block: &str) -> Vec<u64> {
    let said = String::from_utf8(folder.read("out")).unwrap();
    let paths = said.lines().filter_map(|line| line.strip_prefix("Saved ")).filter(|path| path.ends_with(".schem"));
    paths
        .map(|path| import::inspect(path, &Options::default()).unwrap().counts.get(block).copied().unwrap_or(0))
        .collect()
}

#[test]
fn a_player_builds_exports_walks_resizes_and_quits() {
    let folder = Folder::new();
    let (display, yard) = (Display::start(&folder.path("")), fs::read(folder.path("yard.schem")).unwrap());
    let first_view = folder.draw(&format!("ashvox render --edges fast {LOOK} {START}"));
    let mut demo = play(&folder, &display, &mut folder.command(&format!("ashvox-demo {LOOK} {START} --validate")));
    assert!(!shows(&folder, &first_view), "the statistics cover part of the view");
    display.xdotool("key F1 F3");
    wait_for("the first view", || shows(&folder, &first_view));

    folder.schematic("chipped.schem", YARD.into_iter().chain([("air", [15, 3, 0], [15, 3, 0])]));
    let chipped = folder.draw(&format!("ashvox render --edges fast {LOOK} {}", START.replace("yard", "chipped")));
    assert!(!shows(&folder, &chipped), "one wrong block must fail the comparison");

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
        folder.draw(&format!(
            "ashvox render holed.schem --edges fast {LOOK} --eye 8.5,2.62,1.3 --target 8.5,0.62,-6.2 --size {size}"
        ))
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
    assert!(!folder.path("ashvox-0003.schem").exists(), "all edits were exported already");
}

#[test]
fn edits_are_saved_however_the_game_ends() {
    for ending in ["Escape", "INT", "TERM", "HUP"] {
        let folder = Folder::new();
        let display = Display::start(&folder.path(""));
        let mut demo = play(&folder, &display, &mut folder.command(&format!("ashvox-demo {LOOK} {START}")));
        display.xdotool("key 2 click 3");
        catch_up(&folder, &display);
        if ending == "Escape" {
            display.xdotool("key Escape Escape")
        } else {
            signal(&demo.0, ending)
        }
        wait_for("the end", || demo.0.try_wait().unwrap().is_some());
        assert_eq!(demo.0.wait().unwrap().success(), ending == "Escape");
        // The placed block, and five by four of the floor.
        assert_eq!(exported(&folder, "ashvox:stone"), [21], "{ending}");
        assert!(String::from_utf8(folder.read("err")).unwrap().contains("from 6,0,-1 to 10,4,3"));
    }
}

#[test]
fn edits_go_to_the_temporary_folder_if_the_working_folder_is_gone() {
    let folder = Folder::new();
    let display = Display::start(&folder.path(""));
    let [gone, temporary] = ["gone", "temporary"].map(|name| folder.path(name));
    [&gone, &temporary].into_iter().for_each(|path| fs::create_dir(path).unwrap());
    let mut command = folder.command(&format!("ashvox-demo {LOOK} ../{START}"));
    let mut demo = play(&folder, &display, command.current_dir(&gone).env("TMPDIR", temporary));
    fs::remove_dir(gone).unwrap();
    display.xdotool("key 2 click 3 key Escape Escape");
    wait_for("the end", || demo.0.try_wait().unwrap().is_some());
    assert_eq!(exported(&folder, "ashvox:stone"), [21]);
    assert_eq!(folder.list("temporary"), ["ashvox-0001.schem"]);
}

#[test]
fn an_export_keeps_a_build_after_a_distant_edit() {
    let folder = Folder::new();
    // A road that turns to bricks further on than one export reaches.
    folder.schematic(
        "road.schem",
        [("ashvox:stone", [0; 3], [299, 0, 15]), ("ashvox:bricks", [300, 0, 0], [8000, 0, 15])],
    );
    let display = Display::start(&folder.path(""));
    let view = "--size 400x300 --distance 2 --lighting none --eye 4.5,5,8.5 --target 7.5,1,8.5";
    let _demo = play(&folder, &display, &mut folder.command(&format!("ashvox-demo road.schem {LOOK} {view}")));
    display.xdotool("click 1 keydown Control_L keydown w");
    let is_brick = |pixel: &&Rgba<u8>| i32::from(pixel[0]) > i32::from(pixel[2]) + 40;
    wait_for("the bricks", || {
        screen(&folder.path(""), (400, 230)).pixels().skip(400 * 200).filter(is_brick).count() > 4000
    });
    display.xdotool("keyup w keyup Control_L click 1 key F4");
    catch_up(&folder, &display);
    // Five by five of the road around each hole.
    assert_eq!([exported(&folder, "ashvox:stone"), exported(&folder, "ashvox:bricks")], [[24, 0], [0, 24]]);
}

#[test]
fn a_build_and_the_player_survive_a_restart() {
    for ending in ["Escape", "TERM", "KILL"] {
        let folder = Folder::new();
        let display = Display::start(&folder.path(""));
        // Looks east, at the ground a few blocks away.
        let mut demo = play(&folder, &display, &mut folder.command(&format!("{LANDSCAPE} --target 1e6,-7e5,0")));
        display.xdotool("key f 7 click 3");
        catch_up(&folder, &display);
        if ending == "KILL" {
            wait_for("a save in the background", || {
                folder.write("copy", folder.read(SAVE));
                FileStore::open(folder.path("copy")).is_ok_and(|copy| !copy.positions().unwrap().is_empty())
            });
        }
        if ending == "Escape" {
            display.xdotool("key Escape Escape")
        } else {
            signal(&demo.0, ending)
        }
        wait_for("the end", || demo.0.try_wait().unwrap().is_some());
        assert_eq!(demo.0.wait().unwrap().success(), ending == "Escape");
        assert!(exported(&folder, "ashvox:bricks").is_empty(), "{ending}: the save holds it");

        let saved = folder.read(SAVE);
        folder.succeed(&format!("{LANDSCAPE} -o picture.png"));
        assert!(folder.read(SAVE) == saved, "a picture changes no save");

        wait_for("the window to go", || screen(&folder.path(""), (400, 300)).pixels().all(|pixel| pixel[2] == 0));
        let _demo = play(&folder, &display, &mut folder.command(&format!("{LANDSCAPE} --validate")));
        catch_up(&folder, &display);
        // One click breaks the bricks only if the player still flies and looks at them.
        display.xdotool("key F4 click 1 key F4");
        catch_up(&folder, &display);
        assert_eq!(exported(&folder, "ashvox:bricks"), [1, 0], "{ending}");
    }
}

#[test]
fn a_save_that_cannot_be_used_is_named_and_left_untouched() {
    let folder = Folder::new();
    let display = Display::start(&folder.path(""));
    let refuses = |path: &str, reason: &str| {
        let outcome = run(display.connect(&mut folder.command(&format!("{LANDSCAPE} --save {path}"))));
        let is_clear = [path, reason, "--save off"].iter().all(|words| outcome.err.contains(words));
        assert!(outcome.status == Some(1) && is_clear, "{}", outcome.err);
    };
    let mut demo = play(&folder, &display, &mut folder.command(&format!("{LANDSCAPE} --save game")));
    refuses("game", "already open");
    display.xdotool("key Escape Escape");
    wait_for("the end", || demo.0.try_wait().unwrap().is_some());

    let [mut newer, mut scrambled, mut cut] = [(); 3].map(|()| folder.read("game"));
    newer[16] += 1;
    scrambled[8192..].iter_mut().for_each(|byte| *byte = !*byte);
    cut.truncate(10_000);
    let yard = folder.read("yard.schem");
    for (bytes, reason) in [(newer, "newer"), (scrambled, "damaged"), (cut, "damaged"), (yard, "not a saved world")] {
        folder.write("game", &bytes);
        refuses("game", reason);
        assert!(folder.read("game") == bytes, "{reason}");
    }
    for unused in ["yard.schem", "-o picture.png"] {
        assert_eq!(run(&mut folder.command(&format!("{LANDSCAPE} --save other {unused}"))).status, Some(2));
    }
    assert!(!folder.path("other").exists() && !folder.path("data").exists());
}

#[test]
fn with_no_save_a_build_in_the_landscape_is_exported() {
    let folder = Folder::new();
    let display = Display::start(&folder.path(""));
    let mut demo = play(&folder, &display, &mut folder.command(&format!("{LANDSCAPE} --target 1e6,-7e5,0 --save off")));
    display.xdotool("key 7 click 3 key Escape Escape");
    wait_for("the end", || demo.0.try_wait().unwrap().is_some());
    assert_eq!(exported(&folder, "ashvox:bricks"), [1]);
    assert!(!folder.path("data").exists() && !folder.path("off").exists());
}

#[test]
fn a_placed_file_shows_as_in_render_and_in_the_landscape() {
    let folder = Folder::new();
    let view = "yard.schem --size 64x48 --eye 14,12,22 --target 6,3,4 --shadows on --detail full --place yard.schem 3,6,2,30,0.5";
    assert_eq!(folder.draw(&format!("ashvox-demo {view}")), folder.draw(&format!("ashvox render {view}")));
    // The landscape lacks this block, and is far below.
    folder.schematic("slab.schem", [("ashvox:blue_wool", [0; 3], [7, 0, 7])]);
    let view = "--eye 0,500,0 --target 1,490,1 --background transparent";
    let [bare, placed] =
        ["", "--place slab.schem -3,490,-3"].map(|flag| folder.draw(&format!("{LANDSCAPE} {view} {flag} --fog off")));
    let Rgba([red, _, blue, alpha]) = placed[(200, 150)];
    assert!(bare[(200, 150)][3] == 0 && alpha == 255 && blue > red);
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
    let _demo = Running(display.connect(&mut command).stderr(log).spawn().unwrap());
    wait_for("the first material", || wall_is([255, 0, 0, 255]));
    save("mistake");
    wait_for("the message", || fs::read_to_string(folder.path("log")).unwrap().contains("wall.frag:3"));
    assert!(wall_is([255, 0, 0, 255]));
    save("0, 1, 0");
    wait_for("the second material", || wall_is([0, 255, 0, 255]));
}
