//! A [`WindowTarget`] shows exactly what a [`Headless`] one draws.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use ashvox::glam::UVec2;
use ashvox::{Block, Bounds, Camera, Frame, GpuOptions, Headless, RegistryBuilder, WindowOptions, WindowTarget, World};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use crate::display::{Display, screen, wait_for};

const SCREEN_FOLDER: &str = "ASHVOX_TEST_SCREEN";

struct Opener(Option<Arc<Window>>);

impl ApplicationHandler for Opener {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Arc::new(events.create_window(Window::default_attributes()).unwrap()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

/// winit takes its display from the environment, so the test runs itself again with one.
#[test]
fn frames_reach_the_screen_through_edits_resizes_and_minimising() {
    if let Some(folder) = std::env::var_os(SCREEN_FOLDER) {
        return draw_in_a_window(folder.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let (display, mut command) = (Display::start(folder.path()), Command::new(std::env::current_exe().unwrap()));
    command.args(["--exact", std::thread::current().name().unwrap()]).env(SCREEN_FOLDER, folder.path());
    let outcome = crate::folder::run(display.connect(&mut command));
    assert!(outcome.status == Some(0) && outcome.out.contains(" 1 passed"), "{}{}", outcome.out, outcome.err);
}

fn draw_in_a_window(folder: &Path) {
    let (mut events, mut opener) = (EventLoop::builder().with_any_thread(true).build().unwrap(), Opener(None));
    events.pump_app_events(Some(Duration::ZERO), &mut opener);
    let window = opener.0.clone().unwrap();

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
        let mut target =
            WindowTarget::new(window.clone(), &WindowOptions { gpu, samples: Some(samples), vsync }).unwrap();
        let mut reference = Headless::with_samples(target.renderer().gpu(), [1, 1], samples).unwrap();
        let mut known_size = UVec2::ONE;
        for size in [[160, 120], [333, 77], [1, 1], [64, 201], [160, 120]].map(UVec2::from) {
            let _ = window.request_inner_size(PhysicalSize::new(size.x, size.y));
            wait_for("the resize", || {
                events.pump_app_events(Some(Duration::ZERO), &mut opener);
                UVec2::from_array(window.inner_size().into()) == size
            });
            // A program learns of a resize a frame late.
            target.draw(&Frame::new(&world, camera), std::mem::replace(&mut known_size, size)).unwrap();
            assert!(!target.draw(&Frame::new(&world, camera), [0, 0]).unwrap());
            wait_for("loading", || {
                target.draw(&Frame::new(&world, camera), size).unwrap() && target.renderer().statistics().complete
            });
            // Nothing waits between these frames, and none follows the last.
            for _ in 0..8 {
                let cell = [random.i32(-4..4), random.i32(0..4), random.i32(-4..4)];
                world.set_block(cell, blocks[random.usize(..2)]).unwrap();
                assert!(target.draw(&Frame::new(&world, camera), size).unwrap());
            }
            reference.resize(size).unwrap();
            let expected = reference.render(&Frame::new(&world, camera)).unwrap();
            wait_for(&format!("the picture at {size}"), || screen(folder, size.into()) == expected);
        }
        let log = target.renderer().gpu().validation_log().clone();
        drop((target, reference));
        log.check().unwrap();
    }
}
