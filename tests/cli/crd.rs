//! The calculator.

use crate::failures::assert_refused;
use crate::folder::{Folder, run};

#[test]
fn the_matrix_layout_has_its_known_sizes() {
    let folder = Folder::new();
    for (distance, chunks, bytes) in [(5, 1331, 348_913_664_u64), (7, 3375, 884_736_000), (11, 12167, 3_189_506_048)] {
        let size = folder.json(&format!("ashvox crd --distance {distance} --layout matrix"));
        assert!(size["chunks"] == chunks && size["chunk_bytes"] == 262_144 && size["buffer_bytes"] == bytes, "{size}");
    }
    assert_eq!(folder.json("ashvox crd --distance 2 --side 5")["buffer_bytes"], 125 * 125 * 64);
    assert_eq!(folder.json("ashvox crd --distance 1 --layout packed")["buffer_bytes"], 27 * 2048 * 6 * 6);
    let table = folder.succeed("ashvox crd").out;
    assert!(["matrix", "packed", "348.91 MB", "3.19 GB"].iter().all(|word| table.contains(word)), "{table}");
}

#[test]
fn a_budget_gives_the_largest_distance_that_fits() {
    let folder = Folder::new();
    for (budget, bytes, distance) in [
        ("1GB", 1_000_000_000_u64, 7),
        ("4GB", 4_000_000_000, 11),
        ("4GiB", 1 << 32, 12),
        ("884735999", 884_735_999, 6),
    ] {
        let report = folder.json(&format!("ashvox crd --budget {budget}"));
        assert!(report["max_distance"] == distance && report["limit_bytes"] == bytes, "{report}");
    }
    assert_refused(run(&mut folder.command("ashvox crd --budget 262143 --json")), "one chunk");
    assert_refused(run(&mut folder.command("ashvox crd --distance 9999999999 --json")), "overflows");
    assert_refused(run(&mut folder.command("ashvox crd --distance 1 --side 9999999999 --json")), "overflows");
}

#[test]
fn a_world_is_measured_beside_the_matrix_layout() {
    let folder = Folder::new();
    let both = folder.json("ashvox crd --distance 5 --layout matrix --world yard.schem");
    assert_eq!(both["buffer_bytes"], 348_913_664);
    assert_eq!(both["packed_buffer_bytes"], folder.json("ashvox crd --distance 5 --world yard.schem")["buffer_bytes"]);
}

#[test]
fn the_device_gives_its_limit_by_name() {
    let folder = Folder::new();
    let device = folder.json("ashvox crd --device");
    let limit = device["limit_bytes"].as_u64().unwrap();
    assert!(limit <= device["max_memory_allocation_size"].as_u64().unwrap());
    assert!(["maxMemoryAllocationSize", "maxBufferSize", "the heap"].iter().any(|name| device["limited_by"] == *name));
    assert_eq!(device["max_distance"], folder.json(&format!("ashvox crd --budget {limit}"))["max_distance"]);
}

#[test]
fn the_forecast_is_within_a_tenth_of_what_is_allocated() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let columns = (0..200 * 200).map(|index| [index % 200, 0, index / 200]);
    folder.schematic("rough.schem", columns.map(|[x, y, z]| ("ashvox:stone", [x, y, z], [x, random.i32(0..20), z])));
    for (distance, lighting) in [(2, "smooth"), (7, "smooth"), (7, "flat")] {
        let view = format!("rough.schem --distance {distance} --lighting {lighting} --eye 100,40,100");
        let forecast = folder.json(&format!("ashvox crd --world {view}"));
        let drawn = folder.json(&format!("ashvox bench {view} --target 200,40,100"));
        assert_eq!(forecast["buffer_bytes"], drawn["instance_bytes"]);
        for key in ["allocated_bytes", "gpu_bytes"] {
            let ratio = forecast[key].as_f64().unwrap() / drawn[key].as_f64().unwrap();
            assert!((0.9..=1.1).contains(&ratio), "{key}: {forecast} against {drawn}");
        }
    }
}
