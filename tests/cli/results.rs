//! What `inspect` and `bench` report, and what the demo does without a display.

use serde_json::json;

use crate::folder::Folder;

#[test]
fn inspect_counts_and_measures() {
    let folder = Folder::new();
    let counts = json!({"ashvox:stone": 192, "ashvox:bricks": 48});
    let expected = json!({"blocks": 240, "size": [16, 4, 12], "min": [-5, -64, 3], "counts": counts, "unresolved": [], "left_out": {}});
    assert_eq!(folder.json("ashvox inspect yard.schem --origin -5,-64,3"), expected);
    assert_eq!(folder.json("ashvox inspect yard.schem --crop -9,1,-9:3,9,9")["counts"], json!({"ashvox:bricks": 12}));
}

#[test]
fn bench_reports_every_figure() {
    let report = Folder::new().json("ashvox bench yard.schem --turntable 9 --frames 4 --size 64x64 --validate");
    let number = |pointer| report.pointer(pointer).and_then(|value| value.as_f64()).expect(pointer);
    assert!(report["device"].is_string() && report["frames"] == 4);
    assert!(["/frame_ms/mean", "/load_s", "/mesh_s", "/instances", "/draws"].into_iter().all(|key| number(key) > 0.0));
    assert!(number("/frame_ms/median") <= number("/frame_ms/p99"));
    assert!(number("/instances") < number("/instance_bytes") && number("/instance_bytes") < number("/gpu_bytes"));
}

#[test]
fn without_a_display_the_demo_saves_a_new_picture_and_says_where() {
    let folder = Folder::new();
    for (seed, name) in [(14, "ashvox-0001.png"), (-3, "ashvox-0002.png"), (14, "ashvox-0003.png")] {
        let outcome = folder.succeed(&format!("ashvox-demo --seed {seed} --size 64x48 --distance 3 --validate"));
        assert!(outcome.out.trim_end().ends_with(name) && outcome.err.contains("no display"), "{}", outcome.out);
    }
    let [first, other, again] = [1, 2, 3].map(|number| folder.picture(&format!("ashvox-000{number}.png")));
    assert!(first.dimensions() == (64, 48) && first == again && first != other);
    assert_eq!(folder.list("").len(), 4);
}

#[test]
fn the_demo_shows_a_file_as_render_does() {
    let folder = Folder::new();
    let view = "yard.schem --size 64x48 --eye 8,5,20 --target 8,5,0 --fov 50 --lighting flat";
    assert_eq!(folder.draw(&format!("ashvox-demo {view}")), folder.draw(&format!("ashvox render {view}")));
}

#[test]
fn render_has_exact_edges_unless_it_is_asked_for_fast_ones() {
    let folder = Folder::new();
    // Fast edges also have coarser shadows.
    let line = "ashvox render yard.schem --size 400x300 --filter fast --msaa 1 --shadows off";
    let [by_default, exact, fast] =
        ["", "--edges exact", "--edges fast"].map(|edges| folder.draw(&format!("{line} {edges}")));
    assert!(by_default == exact);
    let is_off = |(a, b): &(&u8, &u8)| a.abs_diff(**b) > 8;
    assert!(fast.iter().zip(exact.iter()).filter(is_off).count() <= 3 * 400 * 300 * 3 / 1000);
}
