//! Flags, and keys of a path, that would have no effect.

use crate::failures::assert_refused;
use crate::folder::{Folder, run};

#[test]
fn a_flag_that_would_have_no_effect_is_wrong_usage() {
    let folder = Folder::new();
    folder.save("save", [("ashvox:stone", [0, 0])]);
    folder.write("tile.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let of_views = [
        ("yard.schem --view isometric --fov 30", "--fov"),
        ("yard.schem --view top --fov 30", "--fov"),
        ("yard.schem --lighting flat --min-light 0.5", "--min-light"),
        ("yard.schem --lighting none --background 000000 --time 3", "--time"),
        ("save --origin 1,2,3", "--origin"),
        ("tile.obj --pack save", "--pack"),
    ];
    let programs = ["ashvox render -o out.png", "ashvox bench", "ashvox-demo"];
    let views = programs.iter().flat_map(|program| of_views.map(|(view, flag)| (format!("{program} {view}"), flag)));
    let others = [
        ("ashvox render yard.schem -o out.png --frames 3", "--path"),
        ("ashvox render yard.schem -o out --yaw 3 --eye 1,2,3", "--yaw"),
        ("ashvox render yard.schem -o out --pitch 3 --view top", "--pitch"),
        ("ashvox render yard.schem -o out --block-pixels 3", "--block-pixels"),
        ("ashvox render yard.schem -o out --camera 1 --yaw 3", "--camera"),
        ("ashvox render yard.schem -o out --fps 3", "--turntable"),
        ("ashvox render yard.schem -o out --labels block", "--data"),
        ("ashvox render yard.schem -o out --layers single --turntable 2", "--layers"),
        ("ashvox render yard.schem -o out --tile 16x16 --data npy", "--tile"),
        ("ashvox render yard.schem -o out --tile 16x20", "--tile"),
        ("ashvox render yard.schem -o out --hide a,,b", "--hide"),
        ("ashvox bench yard.schem --frames 3", "--path"),
        ("ashvox inspect save --origin 1,2,3", "--origin"),
        ("ashvox-demo yard.schem --seed 3", "--seed"),
        ("ashvox-demo --crop 0,0,0:1,1,1", "WORLD"),
        ("ashvox-demo --origin 1,2,3", "WORLD"),
        ("ashvox crd --layout packed", "--distance"),
        ("ashvox crd --distance 3 --size 9x9", "--world"),
        ("ashvox crd --distance 3 --lighting flat", "--world"),
        ("ashvox crd --budget 1GB --pack save", "--world"),
        ("ashvox crd --distance 3 --world yard.schem --time 3", "--time"),
    ];
    for (line, named) in views.chain(others.map(|(line, named)| (line.to_owned(), named))) {
        let outcome = run(&mut folder.command(&line));
        assert!(outcome.status == Some(2) && outcome.err.contains(named), "{line}: {}", outcome.err);
    }
    // Among several worlds, one that it applies to is enough.
    folder.succeed("ashvox render save tile.obj yard.schem --origin 1,2,3 --pack save --size 9x9 -o all");
    folder.succeed("ashvox render yard.schem --lighting flat --time 3 --size 9x9 -o all");
}

#[test]
fn a_path_with_a_key_that_means_nothing_is_refused() {
    let folder = Folder::new();
    let pose = r#""eye": [9, 9, 9], "target": [0, 0, 0]"#;
    for (path, key) in [
        (format!(r#"{{"FOV": 30, "frames": [{{{pose}}}]}}"#), "`FOV`"),
        (format!(r#"{{"frames": [{{{pose}, "zoom": 30}}]}}"#), "`zoom`"),
        (format!(r#"{{"frames": [{{{pose}, "Up": [1, 0, 0]}}]}}"#), "`Up`"),
    ] {
        folder.write("path.json", path);
        assert_refused(run(&mut folder.command("ashvox render yard.schem --path path.json -o frames")), key);
    }
}
