//! `--detail`, and worlds that are too large or too deep for one plain picture.

use crate::folder::{Folder, run};

/// 96 by 96 pillars with gaps between them, as `pillars.schem`.
fn pillars() -> Folder {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let feet = (0..96 * 96).map(|index| [index % 96 * 2, 0, index / 96 * 2]);
    let pillar = |[x, y, z]: [i32; 3]| ("ashvox:oak_stairs", [x, y, z], [x, random.i32(0..16), z]);
    folder.schematic("pillars.schem", feet.map(pillar));
    folder
}

#[test]
fn a_picture_that_does_not_fit_the_budget_is_drawn_in_parts_with_the_same_pixels() {
    let (folder, line) = (pillars(), "ashvox render pillars.schem --size 160x90 --detail full");
    assert!(folder.json("ashvox bench pillars.schem --size 160x90 --budget 5MB")["distance_that_fits"].is_number());
    assert_eq!(folder.succeed(&format!("{line} --data npy --budget 5MB -o parts.png")).err, "");
    assert!(folder.picture("parts.png") == folder.draw(&format!("{line} --data npy")));
    for plane in ["depth", "block", "position"] {
        assert!(folder.read(&format!("parts.{plane}.npy")) == folder.read(&format!("drawn.{plane}.npy")), "{plane}");
    }
}

#[test]
fn render_has_cells_of_a_pixel_and_bench_and_data_sets_have_full_detail() {
    let (folder, line) = (pillars(), "ashvox render pillars.schem --size 80x45");
    let [default, one, full] = ["", "--detail 1", "--detail full"].map(|flag| folder.draw(&format!("{line} {flag}")));
    assert!(default == one && one != full && folder.draw(&format!("{line} --data npy")) == full);

    let instances =
        |flag| folder.json(&format!("ashvox bench pillars.schem --size 80x45 {flag}"))["instances"].as_u64().unwrap();
    assert!(instances("") == instances("--detail full") && 4 * instances("--detail 4") < instances(""));
    let bytes = |flag| {
        let line = format!("ashvox crd --distance 64 --world pillars.schem --size 80x45 {flag}");
        folder.json(&line)["buffer_bytes"].as_u64().unwrap()
    };
    assert!(4 * bytes("--detail 4") < bytes(""));
    for wrong in ["0", "nan", "fine"] {
        assert_eq!(run(&mut folder.command(&format!("{line} --detail {wrong} -o no.png"))).status, Some(2));
    }
}

#[test]
fn a_long_lens_shows_the_whole_world_or_says_that_it_is_cut() {
    let folder = Folder::new();
    let covered = |fov| {
        let picture =
            folder.draw(&format!("ashvox render yard.schem --size 160x90 --background transparent --fov {fov}"));
        picture.pixels().filter(|pixel| pixel[3] == 255).count()
    };
    // The second camera stands some 60,000 blocks away.
    assert!(covered(0.015).abs_diff(covered(0.5)) < 60);

    folder.schematic("road.schem", [("ashvox:stone", [0; 3], [3999, 0, 15])]);
    let cut = folder.succeed("ashvox render road.schem --eye -129000,900,8 --target 2000,0,8 --fov 0.02 -o road.png");
    assert!(cut.err.contains("nothing over 131072 blocks from the eye is drawn"), "{}", cut.err);
}
