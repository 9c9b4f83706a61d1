//! What `-o` writes, and what it refuses to write over.

use ashvox::image::{self, ImageFormat};

use crate::failures::assert_refused;
use crate::folder::{Folder, run};

const PROGRAMS: [&str; 2] = ["ashvox render", "ashvox-demo"];

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let folder = Folder::new();
    let yard = folder.read("yard.schem");
    let kept =
        ["other.schem", "misnamed.png", "notes", "a.camera.json", "b.blocks.json", "c.depth.npy", "d.block.tiff"];
    let inside = ["all/yard.png", "turn/0001.png", "set/blocks.json", "save/level.dat"];
    kept.iter().chain(&inside).for_each(|name| folder.write(name, &yard));
    let lists = || ["", "all", "turn", "set", "save"].map(|name| folder.list(name));
    let before = lists();
    let refused = |line: String, cause| assert_refused(run(&mut folder.command(&line)), cause);
    for name in &kept[..3] {
        PROGRAMS.into_iter().for_each(|program| refused(format!("{program} -o {name} yard.schem"), name));
    }
    for (flags, cause) in [
        ("-o a.png --data npy", "a.camera.json"),
        ("-o b.png --data npy", "b.blocks.json"),
        ("-o c.png --data npy", "c.depth.npy"),
        ("-o d.png --data tiff", "d.block.tiff"),
        ("-o all", "yard.png"),
        ("-o turn --turntable 2", "0001.png"),
        ("-o set --turntable 2 --data npy", "blocks.json"),
        ("-o save", "is a save"),
    ] {
        refused(format!("ashvox render yard.schem --size 9x9 {flags}"), cause);
    }
    assert!(kept.iter().chain(&inside).all(|name| folder.read(name) == yard) && lists() == before);

    folder.write("own.png", "");
    for side in [9, 11] {
        folder.succeed(&format!("ashvox render yard.schem --size {side}x{side} --data npy,tiff -o own.png"));
        assert_eq!(folder.picture("own.png").width(), side);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_protects_what_it_leads_to() {
    let folder = Folder::new();
    for (link, to) in [("world.png", "yard.schem"), ("latest.png", "real.png"), ("loop.png", "loop.png")] {
        std::os::unix::fs::symlink(to, folder.path(link)).unwrap();
    }
    assert_refused(run(&mut folder.command("ashvox render yard.schem -o world.png")), "is not a picture");
    assert_refused(run(&mut folder.command("ashvox render yard.schem -o loop.png")), "loop.png");
    for side in [9, 11] {
        folder.succeed(&format!("ashvox render yard.schem --size {side}x{side} -o latest.png"));
        assert!(folder.path("latest.png").is_symlink() && folder.picture("real.png").width() == side);
    }
}

#[test]
fn the_extension_decides_the_format() {
    let folder = Folder::new();
    for program in PROGRAMS {
        for (name, format) in [("a.jpg", ImageFormat::Jpeg), ("b.JPEG", ImageFormat::Jpeg), ("c.PNG", ImageFormat::Png)]
        {
            folder.succeed(&format!("{program} yard.schem --size 16x16 --background 2060a0 -o {name}"));
            let picture = image::load_from_memory_with_format(&folder.read(name), format).unwrap().into_rgb8();
            assert!(picture[(0, 0)].0.iter().zip([0x20, 0x60, 0xa0]).all(|(a, b)| a.abs_diff(b) < 16), "{name}");
        }
    }
    let before = folder.list("");
    for flags in [
        "-o x.bmp",
        "-o x.vox",
        "-o x.jpg --background transparent",
        "-o x.jpg --turntable 2",
        "-o x.gif --turntable 2 --data npy",
        "-o x.gif --turntable 2 --fps 60",
        "-o x.png --format gif",
        "-o x --format jpg --turntable 2",
        "-o x --format jpg --background transparent",
        "-o x.mp4 --turntable 2",
        "-o x.png yard.schem",
    ] {
        assert_eq!(run(&mut folder.command(&format!("ashvox render yard.schem {flags}"))).status, Some(2), "{flags}");
    }
    assert_eq!(run(&mut folder.command("ashvox-demo yard.schem -o x.bmp")).status, Some(2));
    assert_eq!(folder.list(""), before);
}

#[test]
fn a_name_without_an_extension_is_a_folder() {
    let folder = Folder::new();
    for name in ["previews", "deep/er", "v1.2/"] {
        folder.succeed(&format!("ashvox render yard.schem --size 9x9 -o {name}"));
        assert_eq!(folder.list(name), ["yard.png"]);
    }
    folder.succeed("ashvox-demo yard.schem --size 9x9 -o shots");
    assert_eq!(folder.list("shots"), ["ashvox-0001.png"]);
}

#[test]
fn every_picture_of_many_is_named_after_its_world_in_any_order() {
    let folder = Folder::new();
    let names = [
        ("north/hut.schem", "north-hut.schem.png"),
        ("south/Hut.schem", "south-Hut.schem.png"),
        ("hut.schematic", "hut.schematic.png"),
        ("hut-2.schem", "hut-2.png"),
    ];
    for (height, (world, _)) in (0..).zip(names) {
        folder.write(world, "");
        folder.schematic(world, [("ashvox:stone", [0; 3], [0, height, 0])]);
    }
    let mut worlds = names.map(|(world, _)| world);
    for out in ["forwards", "backwards"] {
        let listing = folder.succeed(&format!("ashvox render {} --size 24x24 -o {out}", worlds.join(" "))).out;
        for (world, picture) in names {
            let picture = std::path::Path::new(out).join(picture).display().to_string();
            assert!(listing.lines().any(|line| line == format!("{world}\t{picture}")), "{listing}");
            assert_eq!(folder.picture(&picture), folder.draw(&format!("ashvox render {world} --size 24x24")));
        }
        worlds.reverse();
    }
}
