//! Exit statuses, messages, and what a failure leaves behind.

use std::fs;

use crate::folder::{Folder, Outcome, run};

#[track_caller]
pub fn assert_refused(Outcome { status, out, err }: Outcome, cause: &str) {
    assert_eq!((status, &*out), (Some(1), ""), "{err}");
    assert!(err.matches("error: ").count() == 1 && err.contains(cause) && !err.contains("panicked"), "{err}");
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::new();
    let flags = [
        "--size 0x9",
        "--eye 1,2",
        "--fov 180",
        "--msaa 3",
        "--budget lots",
        "--background red",
        "--distance -1",
        "--time 25",
        "--min-light nan",
    ];
    let renders = flags.map(|flag| format!("ashvox render yard.schem -o out.png {flag}"));
    let others =
        ["ashvox", "ashvox render yard.schem", "ashvox crd --json", "ashvox crd --side 0", "ashvox-demo --seed x"];
    for line in renders.iter().map(String::as_str).chain(others) {
        let outcome = run(&mut folder.command(line));
        assert_eq!((outcome.status, &*outcome.out), (Some(2), ""), "{line}");
    }
    assert_eq!(folder.list(""), ["yard.schem"]);
}

#[test]
fn a_fault_is_named_and_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    let yard = fs::read(folder.path("yard.schem")).unwrap();
    folder.write("cut.schem", &yard[..yard.len() / 2]);
    folder.write("text.vox", "no voxels here");
    folder.write(
        "still.json",
        r#"{"frames": [{"eye": [9, 9, 9], "target": [0, 0, 0]}, {"eye": [1, 1, 1], "target": [1, 1, 1]}]}"#,
    );
    folder.succeed("ashvox render yard.schem --size 5x5 -o old.png");
    let earlier = folder.read("old.png");
    let before = folder.list("");
    for (line, cause) in [
        ("ashvox render absent.vox -o old.png", "absent.vox"),
        ("ashvox render cut.schem -o old.png", "cut.schem"),
        ("ashvox render text.vox -o new.png", "text.vox"),
        ("ashvox render yard.schem --pack absent.zip -o old.png", "absent.zip"),
        ("ashvox render yard.schem --path still.json -o frames", "still.json: frame 1"),
        ("ashvox render yard.schem --path text.vox -o frames", "not a camera path"),
        ("ashvox render yard.schem --budget 1000 -o old.png", "budget"),
        ("ashvox render yard.schem --size 999999x9 -o old.png", "999999"),
        ("ashvox render yard.schem --gpu abacus -o old.png", "abacus"),
        ("ashvox render yard.schem --size 9x9 -o absent/new.png", "absent"),
        ("ashvox render yard.schem -o yard.schem", "is not a picture"),
        ("ashvox bench cut.schem --json", "cut.schem"),
        ("ashvox inspect cut.schem --json", "cut.schem"),
        ("ashvox-demo cut.schem", "cut.schem"),
        ("ashvox-demo yard.schem --size 9x9 -o yard.schem", "is not a picture"),
    ] {
        assert_refused(run(&mut folder.command(line)), cause);
        assert_eq!(folder.list(""), before, "{line}");
    }
    assert_eq!(folder.read("old.png"), earlier);
    assert_eq!(fs::read(folder.path("yard.schem")).unwrap(), yard);
}

#[test]
fn without_a_driver_drawing_says_what_to_install_and_the_rest_works() {
    let folder = Folder::new();
    let nowhere = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path("absent.json")));
    let driverless = |line| run(folder.command(line).envs(nowhere.clone()));
    for line in [
        "ashvox render yard.schem -o out.png",
        "ashvox bench yard.schem",
        "ashvox crd --device",
        "ashvox-demo yard.schem",
    ] {
        assert_refused(driverless(line), "mesa-vulkan-drivers");
    }
    for line in ["ashvox inspect yard.schem", "ashvox crd --distance 3", "ashvox crd --distance 3 --world yard.schem"] {
        assert_eq!(driverless(line).status, Some(0), "{line}");
    }
}

#[test]
fn validation_without_the_layer_fails() {
    let folder = Folder::new();
    let mut command = folder.command("ashvox render yard.schem -o out.png --validate");
    assert_refused(run(command.env("VK_LAYER_PATH", folder.path("absent"))), "vulkan-validationlayers");
    assert_eq!(folder.list(""), ["yard.schem"]);
}

#[test]
fn undefined_blocks_are_one_warning_or_under_strict_an_error() {
    let folder = Folder::new();
    let names: Vec<_> = ('a'..='l').map(|letter| format!("minecraft:thing_{letter}")).collect();
    folder.schematic("odd.schem", names.iter().zip(0..).map(|(name, x)| (&**name, [x, 0, 0], [x, 0, 0])));
    assert_refused(run(&mut folder.command("ashvox render odd.schem --strict -o out.png")), "minecraft:thing_a");
    assert!(!folder.path("out.png").exists());
    assert_eq!(run(&mut folder.command("ashvox inspect odd.schem --strict")).status, Some(1));
    assert_eq!(folder.json("ashvox inspect odd.schem")["unresolved"], serde_json::json!(names));

    let warning = folder.succeed("ashvox render odd.schem --size 9x9 -o out.png").err;
    assert!(warning.lines().count() == 1 && warning.contains("--pack"), "{warning}");
    assert!(names.iter().all(|name| warning.contains(name)), "{warning}");
    assert_eq!(folder.succeed("ashvox render yard.schem --size 9x9 --strict -o out.png").err, "");
}

#[test]
fn one_bad_input_among_many_costs_no_other_picture() {
    let folder = Folder::new();
    folder.schematic("post.schem", [("ashvox:oak_log", [0; 3], [0, 4, 0])]);
    let outcome =
        run(&mut folder.command("ashvox render yard.schem absent.vox post.schem yard.schem --size 32x32 -o all"));
    assert!(outcome.status == Some(1) && outcome.err.contains("absent.vox"), "{}", outcome.err);
    assert_eq!(folder.list("all"), ["post.png", "yard.png"]);
    assert_eq!(folder.picture("all/post.png"), folder.draw("ashvox render post.schem --size 32x32"));
    assert_eq!(folder.picture("all/yard.png"), folder.draw("ashvox render yard.schem --size 32x32"));
}

#[test]
fn the_games_assets_are_advised_only_where_they_would_help() {
    let folder = Folder::new();
    folder.schematic("new.schem", [("minecraft:newer_block", [0; 3], [0; 3])]);
    folder.schematic("modded.schem", [("mod:machine", [0; 3], [0; 3])]);
    folder.write("game/assets/minecraft/models/block/cube_all.json", "{}");
    folder.write("skin/assets/minecraft/models/block/stone.json", "{}");
    for (input, helps) in [
        ("new.schem", true),
        ("new.schem --pack skin", true),
        ("new.schem --pack game --pack skin", false),
        ("modded.schem", false),
    ] {
        for command in ["render --size 9x9 -o out.png", "inspect"] {
            let warning = folder.succeed(&format!("ashvox {command} {input}")).err;
            assert!(warning.contains("no pack defines") && warning.contains("--pack") == helps, "{input}: {warning}");
        }
    }
}
