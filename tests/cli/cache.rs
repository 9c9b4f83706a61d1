//! The cache of saves, when programs are killed, run out of room or run together.

use std::fs::{self, File};
use std::process::Command;
use std::time::SystemTime;

use ashvox::image::RgbaImage;

use crate::folder::{Folder, run};

const RENDER: &str = "ashvox render save --size 48x32 --strict";

/// A folder with a `save` of 16 regions, and the picture of it without a cache.
fn prepared() -> (Folder, RgbaImage) {
    let (folder, states) = (Folder::new(), ["ashvox:stone", "ashvox:sand", "ashvox:bricks"]);
    let places = (0..256).map(|index| [index % 16 * 5 - 37, index / 16 * 5 - 37]);
    folder.save("save", states.into_iter().cycle().zip(places));
    // A file that has only just been written is not cached.
    for name in folder.list("save/region") {
        let file = File::options().write(true).open(folder.path("save/region").join(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let expected = picture(&folder, &mut render(&folder, "off", "out.png"));
    (folder, expected)
}

fn render(folder: &Folder, cache: &str, output: &str) -> Command {
    folder.command(&format!("{RENDER} --cache {cache} -o {output}"))
}

#[track_caller]
fn picture(folder: &Folder, command: &mut Command) -> RgbaImage {
    let outcome = run(command);
    assert_eq!((outcome.status, &*outcome.err), (Some(0), ""));
    let picture = folder.picture("out.png");
    fs::remove_file(folder.path("out.png")).unwrap();
    picture
}

#[test]
#[cfg(target_os = "linux")]
fn the_cache_is_in_the_users_folder_unless_it_is_off() {
    let (folder, expected) = prepared();
    let at_home = |flags| {
        let mut command = folder.command(&format!("{RENDER} {flags} -o out.png"));
        assert!(picture(&folder, command.env("XDG_CACHE_HOME", folder.path("home"))) == expected);
        ["home/ashvox/saves", "off"].map(|name| folder.path(name).exists())
    };
    assert_eq!(["--cache off", "", ""].map(at_home), [[false, false], [true, false], [true, false]]);
    assert_eq!(folder.list("home/ashvox/saves").len(), 1);
}

/// A write past a limit on the size of files kills a program, or fails if it ignores the signal. The writer is `crd`,
/// which reads the same levels with no device, since the limit also kills drivers that keep their memory in a file.
#[test]
#[cfg(target_os = "linux")]
fn a_writer_may_be_killed_or_find_the_disk_full() {
    let (folder, expected) = prepared();
    let forecast = |cache: &str| {
        folder.command(&format!("ashvox crd --distance 64 --world save --detail 64 --json --cache {cache}"))
    };
    let uncached = run(&mut forecast("off")).out;
    assert!(uncached.contains("resident_chunks"));
    for blocks in [8, 200, 400] {
        for (cache, trap) in [(format!("killed{blocks}"), ""), (format!("full{blocks}"), "trap '' XFSZ;")] {
            let (plain, mut limited) = (forecast(&cache), Command::new("sh"));
            limited.args(["-c", &format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$@\""), "sh"]);
            limited.arg(plain.get_program()).args(plain.get_args()).current_dir(folder.path(""));
            if trap.is_empty() {
                assert_eq!(run(&mut limited).status, None, "{cache}");
            } else {
                let outcome = run(&mut limited);
                assert_eq!((outcome.status, &outcome.out, &*outcome.err), (Some(0), &uncached, ""), "{cache}");
            }
            // The next run completes the cache, and leaves the one after it nothing to add.
            let contents =
                || Vec::from_iter(folder.list(&cache).iter().map(|name| folder.read(&format!("{cache}/{name}"))));
            let changes = [(); 2].map(|()| {
                let before = contents();
                assert!(picture(&folder, &mut render(&folder, &cache, "out.png")) == expected, "{cache}");
                contents() != before
            });
            assert_eq!(changes, [true, false], "{cache}");
        }
    }
}

#[test]
fn programs_may_fill_a_cache_together() {
    let (folder, expected) = prepared();
    let outputs = ["a.png", "b.png", "c.png"];
    let programs = outputs.map(|output| render(&folder, "cache", output).spawn().unwrap());
    assert_eq!(programs.map(|mut program| program.wait().unwrap().success()), [true; 3]);
    assert!(outputs.iter().all(|output| folder.picture(output) == expected));
    assert!(picture(&folder, &mut render(&folder, "cache", "out.png")) == expected);
    assert_eq!(folder.list("cache").len(), 1);
}
