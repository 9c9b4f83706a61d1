//! Pictures that go to a stream, and streams that are closed or full.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use crate::failures::assert_refused;
use crate::folder::{Folder, run};

const YARD: &str = "yard.schem --size 9x9 --eye 8,5,20 --target 8,5,0";

fn png(folder: &Folder) -> Vec<u8> {
    folder.succeed(&format!("ashvox render {YARD} -o yard.png"));
    folder.read("yard.png")
}

fn closed() -> Stdio {
    io::pipe().unwrap().1.into()
}

fn full() -> Stdio {
    File::options().write(true).open("/dev/full").unwrap().into()
}

#[test]
fn a_dash_is_standard_output() {
    let folder = Folder::new();
    let out = |line: String| folder.command(&line).output().unwrap().stdout;
    assert_eq!(out(format!("ashvox render {YARD} -o -")), png(&folder));
    assert_eq!(out(format!("ashvox-demo {YARD} --shadows on -o -")), png(&folder));
    folder.succeed(&format!("ashvox render {YARD} --turntable 3 -o turn"));
    let frames = [0, 1, 2].map(|frame| folder.read(&format!("turn/000{frame}.png")));
    assert_eq!(out(format!("ashvox render {YARD} --turntable 3 -o -")), frames.concat());
    for flags in ["--data npy", "yard.schem"] {
        assert_eq!(run(&mut folder.command(&format!("ashvox render {YARD} -o - {flags}"))).status, Some(2));
    }
    assert_eq!(folder.list(""), ["turn", "yard.png", "yard.schem"]);
}

#[test]
fn a_link_to_a_descriptor_writes_where_that_stands() {
    let folder = Folder::new();
    for (link, to) in [("one", "/proc/self/fd/1"), ("onward", "one"), ("seven", "/proc/self/fd/7")] {
        symlink(to, folder.path(link)).unwrap();
    }
    let mut file = File::create(folder.path("all")).unwrap();
    file.write_all(b"before").unwrap();
    let render = |link| folder.command(&format!("ashvox render {YARD} -o {link}"));
    let mut on_seven = Command::new("sh");
    on_seven.args(["-c", &format!("exec \"$0\" render {YARD} -o seven 7>&1 >&2"), env!("CARGO_BIN_EXE_ashvox")]);
    for mut command in [render("one"), render("onward"), on_seven] {
        assert!(command.current_dir(folder.path("")).stdout(file.try_clone().unwrap()).status().unwrap().success());
    }
    file.write_all(b"after").unwrap();
    assert_eq!(folder.read("all"), [&b"before"[..], &png(&folder).repeat(3), b"after"].concat());
    assert_refused(run(&mut render("seven")), "descriptor 7 is not open");

    let ((mut ours, theirs), mut received) = (UnixStream::pair().unwrap(), Vec::new());
    assert!(render("one").stdout(OwnedFd::from(theirs)).status().unwrap().success());
    ours.read_to_end(&mut received).unwrap();
    assert!(received == png(&folder) && ["one", "onward", "seven"].iter().all(|link| folder.path(link).is_symlink()));
}

#[test]
fn a_picture_that_does_not_arrive_is_a_failure() {
    let folder = Folder::new();
    for stdout in [closed(), full()] {
        assert_refused(run(folder.command(&format!("ashvox render {YARD} -o -")).stdout(stdout)), "cannot write");
    }
}

#[test]
fn closed_or_full_streams_cost_no_picture() {
    let folder = Folder::new();
    folder.schematic("odd.schem", [("mod:thing", [0; 3], [0; 3])]);
    for (stream, name, listing_status) in [(closed as fn() -> Stdio, "closed", 0), (full, "full", 1)] {
        let status = |line: String| folder.command(&line).stdout(stream()).stderr(stream()).status().unwrap().code();
        assert_eq!(status(format!("ashvox render odd.schem yard.schem --size 9x9 -o {name}")), Some(listing_status));
        assert_eq!(status(format!("ashvox render absent.vox odd.schem --size 9x9 -o {name}/some")), Some(1));
        assert_eq!(status(format!("ashvox-demo odd.schem --size 9x9 -o {name}")), Some(0));
        assert_eq!(folder.list(name), ["ashvox-0001.png", "odd.png", "some", "yard.png"]);
        assert_eq!(folder.list(&format!("{name}/some")), ["odd.png"]);
    }
}
