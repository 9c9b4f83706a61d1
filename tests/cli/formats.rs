//! Animations, pictures in tiles, and folders of builds.

use std::io::Cursor;

use ashvox::image::{Rgba, RgbaImage};

use crate::cameras::CUT_OUT;
use crate::failures::assert_refused;
use crate::folder::{Folder, run};

/// Each frame of a file, and the milliseconds that it lasts.
fn frames(folder: &Folder, name: &str) -> Vec<(Vec<u8>, u32)> {
    let bytes = Cursor::new(folder.read(name));
    if name.ends_with("gif") {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let frames = options.read_info(bytes).unwrap().into_iter().map(Result::unwrap);
        frames.map(|frame| (frame.buffer.into_owned(), 10 * u32::from(frame.delay))).collect()
    } else if name.ends_with("webp") {
        let mut decoder = image_webp::WebPDecoder::new(bytes).unwrap();
        let (mut pixels, is_still) = (vec![0; decoder.output_buffer_size().unwrap()], !decoder.is_animated());
        if is_still {
            decoder.read_image(&mut pixels).unwrap();
            return vec![(pixels, 0)];
        }
        let count = decoder.num_frames();
        let mut next = || decoder.read_frame(&mut pixels).map(|lasts| (pixels.clone(), lasts)).unwrap();
        (0..count).map(|_| next()).collect()
    } else {
        let mut reader = png::Decoder::new(bytes).read_info().unwrap();
        let (count, size) = (reader.info().animation_control.unwrap().num_frames, reader.output_buffer_size().unwrap());
        let mut next = || {
            let mut pixels = vec![0; size];
            reader.next_frame(&mut pixels).unwrap();
            let control = reader.info().frame_control.unwrap();
            (pixels, 1000 * u32::from(control.delay_num) / u32::from(control.delay_den))
        };
        (0..count).map(|_| next()).collect()
    }
}

/// The share of bytes that differ by more than a little.
fn differing(ours: &[u8], theirs: &[u8], little: u8) -> f64 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).filter(|(a, b)| a.abs_diff(**b) > little).count() as f64 / ours.len() as f64
}

#[test]
fn an_animation_has_the_frames_of_its_sequence() {
    let folder = Folder::new();
    let line = format!("ashvox render yard.schem {CUT_OUT} --turntable 3 --fps 8");
    folder.succeed(&format!("{line} -o turn"));
    for (name, little, lasts) in [("a.webp", 0, [125; 3]), ("a.png", 0, [125; 3]), ("a.gif", 24, [130, 120, 130])] {
        folder.succeed(&format!("{line} --validate -o {name}"));
        let (pictures, times): (Vec<_>, Vec<_>) = frames(&folder, name).into_iter().unzip();
        assert_eq!(times, lasts, "{name}");
        for (number, picture) in pictures.iter().enumerate() {
            let share = differing(picture, &folder.picture(&format!("turn/000{number}.png")), little);
            assert!(share <= f64::from(little) / 2400.0, "{name}: {share}");
        }
    }
    assert_eq!(folder.command(&format!("{line} --format gif -o -")).output().unwrap().stdout, folder.read("a.gif"));
    folder.succeed(&format!("{line} --format webp -o each"));
    assert_eq!(folder.read("each/yard.webp"), folder.read("a.webp"));

    let still = folder.draw(&format!("ashvox render yard.schem {CUT_OUT}"));
    folder.succeed(&format!("ashvox render yard.schem {CUT_OUT} -o a.webp"));
    assert!(frames(&folder, "a.webp") == [(still.into_raw(), 0)]);
}

/// A pack whose `t:lamp` is red and green in turn, for a tenth of a second each.
fn write_pack(folder: &Folder) {
    folder.write("pack/lamp.png.mcmeta", r#"{"animation": {"frametime": 2}}"#);
    let strip = RgbaImage::from_fn(4, 8, |_, y| Rgba(if y < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    strip.save(folder.path("pack/lamp.png")).unwrap();
}

#[test]
fn textures_move_in_an_animation() {
    let folder = Folder::new();
    write_pack(&folder);
    folder.schematic("lamp.schem", [("t:lamp", [0; 3], [0; 3])]);
    folder.succeed("ashvox render lamp.schem --pack pack --strict --lighting none --size 9x9 --turntable 5 -o a.apng");
    let reds = Vec::from_iter(frames(&folder, "a.apng").iter().map(|(pixels, _)| pixels[4 * 40]));
    assert_eq!(reds, [255, 255, 0, 0, 255]);
}

#[test]
fn tiles_join_into_the_picture_that_is_drawn_whole() {
    let folder = Folder::new();
    let line = "ashvox render yard.schem --size 101x75 --eye 20,4,19 --target 8,2,6 --time 17";
    let whole = folder.draw(line);
    let tiled = folder.draw(&format!("{line} --tile 48x32"));
    assert!(differing(&tiled, &whole, 2) < 0.001, "{}", differing(&tiled, &whole, 2));
    folder.succeed(&format!("{line} --tile 48x32 -o tiled.webp"));
    assert!(frames(&folder, "tiled.webp")[0].0 == *tiled);
    folder.succeed(&format!("{line} --tile 48x32 -o tiled.jpg"));
    assert!(differing(&folder.picture("tiled.jpg"), &whole, 24) < 0.01);
    folder.succeed(&format!("{line} --tile 48x32 --turntable 2 -o deep/turn"));
    assert!(folder.picture("deep/turn/0000.png") == tiled && folder.picture("deep/turn/0001.png") != tiled);

    // Wider than any device's images.
    folder.schematic("road.schem", [("ashvox:stone", [0; 3], [9999, 0, 1])]);
    let road = folder.draw("ashvox render road.schem --view top --block-pixels 4 --background transparent --msaa 1");
    assert!(road.dimensions() == (40_000, 8) && road.pixels().all(|pixel| pixel[3] == 255));
}

#[test]
fn a_long_picture_that_fails_leaves_nothing() {
    let folder = Folder::new();
    folder.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.succeed("ashvox render yard.schem --size 9x9 -o old.gif");
    let before = (folder.list(""), folder.read("old.gif"));
    // That no block covers a pixel is known only after the last tile or frame.
    for flags in ["--tile 16x16 -o a.png", "--tile 16x16 -o a.jpg", "--tile 16x16 -o new/", "--turntable 2 -o old.gif"]
    {
        let line = format!("ashvox render sheet.obj --view top --size 64x64 --msaa 1 {flags}");
        assert_refused(run(&mut folder.command(&line)), "no block covers a pixel");
    }
    assert_refused(run(&mut folder.command("ashvox render yard.schem --size 20000x9 -o a.webp")), "16383");
    assert!(before == (folder.list(""), folder.read("old.gif")));
}

#[test]
fn a_folder_stands_for_its_builds_and_each_is_drawn_as_if_alone() {
    let folder = Folder::new();
    write_pack(&folder);
    let junk = ["builds/bad.litematic", "builds/notes.txt", "builds/._a.schem", "builds/old/cover.png"];
    junk.into_iter().for_each(|name| folder.write(name, "junk"));
    folder.schematic("builds/a.schem", [("t:lamp", [0; 3], [2; 3]), ("mod:odd", [0; 3], [0, 5, 0])]);
    folder.schematic("builds/b.schem", [("mod:odd", [0; 3], [1; 3])]);
    folder.schematic("builds/old/c.SCHEM", [("t:lamp", [0; 3], [0, 3, 0])]);
    folder.save("builds/home", [("t:lamp", [0, 0])]);
    let flags = "--pack pack --size 32x32";
    let outcome = run(&mut folder.command(&format!("ashvox render builds {flags} -o all")));
    assert!(outcome.status == Some(1) && outcome.err.contains("1 of 5") && outcome.err.contains("bad.litematic"));
    assert_eq!(folder.list("all"), ["a.png", "b.png", "c.png", "home.png"]);
    for (world, name) in [("b.schem", "b"), ("old/c.SCHEM", "c"), ("home", "home")] {
        let alone = folder.draw(&format!("ashvox render builds/{world} {flags}"));
        assert!(alone == folder.picture(&format!("all/{name}.png")), "{world}");
    }
    run(&mut folder.command(&format!("ashvox render builds {flags} --strict --format jpg -o strict")));
    assert_eq!(folder.list("strict"), ["c.jpg", "home.jpg"]);
    assert_eq!(run(&mut folder.command("ashvox render builds/old -o one.png")).status, Some(2));
}
