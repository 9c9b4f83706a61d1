//! Sequences that are interrupted, or go to a folder that was used before.

use std::fs;

use ashvox::image::RgbaImage;

use crate::failures::assert_refused;
use crate::folder::{Folder, run};

#[test]
fn a_shorter_run_removes_the_earlier_frames_and_nothing_else() {
    let folder = Folder::new();
    folder.succeed("ashvox render yard.schem --size 9x9 --turntable 6 --data npy,tiff -o turn");
    fs::remove_file(folder.path("turn/0004.png")).unwrap();
    fs::copy(folder.path("turn/0000.png"), folder.path("turn/cover.png")).unwrap();
    folder.write("turn/0003.txt", "the best one");
    RgbaImage::new(1, 1).save(folder.path("turn/2024.png")).unwrap();

    let before = folder.list("turn");
    assert_refused(run(&mut folder.command("ashvox render yard.schem --turntable 2 --budget 1000 -o turn")), "budget");
    assert_eq!(folder.list("turn"), before);
    folder.succeed("ashvox render yard.schem --size 9x9 --turntable 2 -o turn");
    assert_eq!(folder.list("turn"), ["0000.png", "0001.png", "0003.txt", "2024.png", "cover.png"]);
}

#[test]
fn a_run_that_would_end_in_another_programs_frames_is_refused() {
    let folder = Folder::new();
    fs::create_dir(folder.path("turn")).unwrap();
    RgbaImage::new(1, 1).save(folder.path("turn/0002.png")).unwrap();
    assert_refused(run(&mut folder.command("ashvox render yard.schem --size 9x9 --turntable 2 -o turn")), "0002.png");
    assert_eq!(folder.list("turn"), ["0002.png"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_its_finished_frames_and_no_others() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    for (name, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
        folder.succeed(&format!("ashvox render yard.schem --size 9x9 --turntable 1 -o {name}"));
        fs::copy(folder.path(&format!("{name}/0000.png")), folder.path(&format!("{name}/59999.png"))).unwrap();
        let line = format!("ashvox render yard.schem --size 32x32 --turntable 60000 --data npy -o {name}");
        let mut child = folder.command(&line).spawn().unwrap();
        while !folder.path(&format!("{name}/0005.png")).exists() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        crate::folder::signal(&child, name);
        assert_eq!(child.wait().unwrap().signal(), Some(number));

        let files = folder.list(name);
        let frames = files.iter().filter(|file| file.ends_with(".png")).count();
        assert!(frames > 5 && (0..frames).all(|frame| folder.picture(&format!("{name}/{frame:04}.png")).width() == 32));
        assert!(!files.iter().any(|file| file.starts_with('.')), "{files:?}");
        // Each has four planes and a camera, and all share their block names.
        assert!(name == "KILL" || files.len() == 6 * frames + 1, "{files:?}");
    }
}
