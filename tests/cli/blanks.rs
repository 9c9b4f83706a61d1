//! Pictures that could show no block.

use crate::cameras::CUT_OUT;
use crate::failures::assert_refused;
use crate::folder::{Folder, run};

#[test]
fn with_nothing_to_show_every_program_fails_and_says_why() {
    let folder = Folder::new();
    folder.schematic("walls.schem", [("minecraft:barrier", [0; 3], [3; 3])]);
    folder.save("save", [("ashvox:stone", [0, 0])]);
    let before = folder.list("");
    for (view, cause) in [
        ("yard.schem --crop 500,0,500:510,9,510", "no block inside --crop"),
        ("yard.schem --crop 0,1,1:15,3,11", "no block inside --crop"),
        ("save --crop 500,0,500:510,9,510", "no block inside --crop"),
        ("walls.schem", "only invisible blocks"),
        ("yard.schem --eye 400,0,0 --target 0,0,0 --distance 3", "raise --distance"),
        ("yard.schem --eye 190000,0,0 --target 0,0,0", "move --eye nearer\n"),
        ("yard.schem --eye 60,50,60 --target 0,0,0 --distance 3 --fog on", "render distance"),
        ("save --eye 4000,0,0 --target 0,0,0 --distance 3", "render distance"),
    ] {
        for program in
            ["ashvox render -o out.png", "ashvox render --turntable 2 -o turn", "ashvox bench", "ashvox-demo"]
        {
            assert_refused(run(&mut folder.command(&format!("{program} {view} --size 9x9"))), cause);
        }
    }
    assert_eq!(folder.list(""), before);
}

#[test]
fn blocks_that_cover_no_pixel_fail_and_those_that_match_the_background_do_not() {
    let folder = Folder::new();
    folder.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for program in ["ashvox render", "ashvox-demo"] {
        let edge_on = format!("{program} sheet.obj --view top --size 64x64 --msaa 1 -o out.png");
        assert_refused(run(&mut folder.command(&edge_on)), "no block covers a pixel");
    }
    let dark = "ashvox render yard.schem --size 9x9 --time 0 --min-light 0 --background 000000 -o out.png";
    assert_eq!(folder.succeed(dark).err, "");
}

#[test]
fn a_view_of_the_sky_that_was_asked_for_is_drawn() {
    let folder = Folder::new();
    let warning =
        folder.succeed(&format!("ashvox render yard.schem {CUT_OUT} --eye 8,9,8 --target 8,99,9 -o up.png")).err;
    assert!(warning.contains("no block is in view") && folder.picture("up.png").pixels().all(|pixel| pixel[3] == 0));

    let poses = r#"{"eye": [9000, 9, 8], "target": [8, 99, 9]}, {"eye": [8, 9, 8], "target": [8, 0, 9]}"#;
    folder.write("path.json", format!(r#"{{"frames": [{poses}]}}"#));
    let line = "ashvox render yard.schem --size 9x9 --distance 4 --path path.json -o";
    assert_eq!(folder.succeed(&format!("{line} both")).err, "");
    assert_eq!(folder.list("both").len(), 2);
    assert_refused(run(&mut folder.command(&format!("{line} first --frames 1"))), "render distance");
}

#[test]
fn a_budget_either_shows_blocks_or_fails() {
    let folder = Folder::new();
    let (mut drawn, mut blank) = (0, 0);
    // From too little for the picture itself, past too little for any block, to enough.
    for kilobytes in (1000..14_000).step_by(500) {
        let flags = format!("yard.schem {CUT_OUT} --shadows on --budget {kilobytes}kB");
        let outcome = run(&mut folder.command(&format!("ashvox render {flags} -o out.png")));
        if outcome.status == Some(0) {
            assert!(folder.picture("out.png").pixels().any(|pixel| pixel[3] > 0), "{kilobytes} kB");
            drawn += 1;
            continue;
        }
        if outcome.err.contains("holds no block") {
            blank += 1;
            assert!(outcome.err.contains("raise --budget"), "{}", outcome.err);
            for program in ["ashvox bench", "ashvox-demo -o out.png", "ashvox render --turntable 2 -o turn"] {
                assert_refused(run(&mut folder.command(&format!("{program} {flags}"))), "budget");
            }
        }
        assert_refused(outcome, "budget");
    }
    assert!(drawn > 0 && blank > 0 && !folder.path("turn").exists(), "{drawn} drawn, {blank} blank");
}
