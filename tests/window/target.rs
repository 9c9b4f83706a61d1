//! A [`WindowTarget`] shows exactly what a [`Headless`] one draws.

use std::path::Path;
use std::sync::mpsc;

use ashvox::atlas::Atlases;
use ashvox::glam::{UVec2, Vec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Layer, Marks, Paint, Stroke, Triangles, UvRect, Vertex2d};
use ashvox::{
    Block, Bounds, Camera, Edges, Frame, GpuOptions, Headless, RegistryBuilder, WindowOptions, WindowTarget, World,
};
use test_driver::ledger;

use crate::display::{Display, screen, wait_for};
use crate::opener::{Opened, on_a_display};
use crate::stage::{SIZE, Stage};

#[test]
fn frames_reach_the_screen_through_edits_resizes_and_minimising() {
    on_a_display(Display::start, draw_in_a_window);
}

fn exact(world: &World, camera: Camera) -> Frame<'_> {
    let mut frame = Frame::new(world, camera);
    frame.settings.edges = Edges::Exact;
    frame
}

fn draw_in_a_window(folder: &Path) {
    let mut opened = Opened::new();
    let mut builder = RegistryBuilder::new();
    let blocks = [("red", [220, 40, 10, 255]), ("blue", [10, 90, 200, 255])].map(|(name, colour)| {
        let block = Block::cube(builder.add_colour(colour));
        builder.add_block(name, block).unwrap()
    });
    let (mut world, mut random) = (World::new(&builder.finish().unwrap()), fastrand::Rng::with_seed(1));
    world.fill(Bounds::new([-20, -1, -20], [20, -1, 20]), blocks[0]).unwrap();
    let camera = Camera::look_at([9.5, 8.0, 12.5], [0.0; 3]);

    for (samples, vsync) in [(1, true), (4, false)] {
        let gpu = GpuOptions { validate: true, ..GpuOptions::default() };
        let mut target = WindowTarget::new(
            opened.window.clone(),
            &WindowOptions { gpu, samples: Some(samples), vsync, thread_pool: None },
        )
        .unwrap();
        let mut reference = Headless::with_samples(target.renderer().gpu(), [1, 1], samples).unwrap();
        let mut known_size = UVec2::ONE;
        for size in [[160, 120], [333, 77], [1, 1], [64, 201], [160, 120]].map(UVec2::from) {
            opened.resize(size);
            // A program learns of a resize a frame late.
            target.draw(&exact(&world, camera), std::mem::replace(&mut known_size, size)).unwrap();
            assert!(!target.draw(&exact(&world, camera), [0, 0]).unwrap());
            wait_for("loading", || {
                target.draw(&exact(&world, camera), size).unwrap() && target.renderer().statistics().complete
            });
            // Nothing waits between these frames, and none follows the last.
            for _ in 0..8 {
                let cell = [random.i32(-4..4), random.i32(0..4), random.i32(-4..4)];
                world.set_block(cell, blocks[random.usize(..2)]).unwrap();
                assert!(target.draw(&exact(&world, camera), size).unwrap());
            }
            reference.resize(size).unwrap();
            let expected = reference.render(&exact(&world, camera)).unwrap();
            wait_for(&format!("the picture at {size}"), || screen(folder, size.into()) == expected);
        }
        let log = target.renderer().gpu().validation_log().clone();
        drop((target, reference));
        log.check().unwrap();
    }
}

#[test]
fn the_hook_runs_between_each_frames_submission_and_its_present() {
    on_a_display(Display::start, |_| {
        let (stage, mut opened, (sender, seen)) = (Stage::new(), Opened::new(), mpsc::channel());
        opened.resize(SIZE.into());
        let mut target = WindowTarget::new(opened.window.clone(), &WindowOptions::default()).unwrap();
        target.set_before_present(move || sender.send(ledger(|ledger| (ledger.submissions, ledger.presents))).unwrap());
        for size in [SIZE, SIZE, [0, 0], SIZE] {
            stage.with_sprites_alone(|frame| target.draw(frame, size)).unwrap();
        }
        assert_eq!(seen.try_iter().collect::<Vec<_>>(), [(1, 0), (2, 1), (3, 2)]);
    });
}

#[test]
fn a_warm_up_with_empty_layers_builds_all_that_marks_and_triangles_need() {
    on_a_display(Display::start, |_| {
        let (stage, mut opened, mut atlases) = (Stage::new(), Opened::new(), Atlases::new());
        opened.resize(SIZE.into());
        let mut target = WindowTarget::new(opened.window.clone(), &WindowOptions::default()).unwrap();
        let (mut marks, mut triangles) = (Marks::new(), Triangles::new());
        let (image, frame) = (atlases.add(RgbaImage::new(1, 1)).unwrap(), Frame::new(&stage.world, stage.camera));
        let layers = [Layer::marks(&marks), Layer::triangles(&triangles)];
        target.warm_up(&frame.with_sprites(&atlases, &layers), SIZE).unwrap();
        let built = ledger(|ledger| ledger.pipelines);

        marks.outline_block(&stage.world, [4, 0, 4], Stroke { colour: [255; 4], width: 1.0 }).unwrap();
        marks.decal_on_block(&stage.world, [4, 0, 4], image, UvRect::WHOLE).unwrap();
        for smooth in [false, true] {
            let vertices = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|position| Vertex2d { position, ..Default::default() });
            triangles.add(Paint { smooth, ..Paint::new(image) }, vertices, &[0, 1, 2]).unwrap();
        }
        let layers = [Layer::marks(&marks), Layer::triangles(&triangles)];
        assert!(target.draw(&frame.with_sprites(&atlases, &layers), SIZE).unwrap());
        assert_eq!((target.renderer().sprite_statistics().draws, ledger(|ledger| ledger.pipelines)), (6, built));
    });
}
