//! A test's own window.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use ashvox::glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use crate::display::{Display, wait_for};

const SCREEN_FOLDER: &str = "ASHVOX_TEST_SCREEN";

/// winit takes its display from the environment, so the calling test runs itself again with one, alone in its
/// process. There `test` gets the display's folder.
pub fn on_a_display(start: fn(&Path) -> Display, test: impl FnOnce(&Path)) {
    if let Some(folder) = std::env::var_os(SCREEN_FOLDER) {
        return test(&PathBuf::from(folder));
    }
    let folder = tempfile::tempdir().unwrap();
    let (display, mut command) = (start(folder.path()), Command::new(std::env::current_exe().unwrap()));
    command.args(["--include-ignored", "--exact", std::thread::current().name().unwrap()]);
    let outcome = crate::folder::run(display.connect(command.env(SCREEN_FOLDER, folder.path())));
    assert!(outcome.status == Some(0) && outcome.out.contains(" 1 passed"), "{}{}", outcome.out, outcome.err);
}

struct Opener(Option<Arc<Window>>);

impl ApplicationHandler for Opener {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_decorations(false);
        self.0.get_or_insert_with(|| Arc::new(events.create_window(attributes).unwrap()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

pub struct Opened {
    pub window: Arc<Window>,
    opener: Opener,
    events: EventLoop<()>,
}

impl Opened {
    pub fn new() -> Self {
        let (mut events, mut opener) = (EventLoop::builder().with_any_thread(true).build().unwrap(), Opener(None));
        events.pump_app_events(Some(Duration::ZERO), &mut opener);
        Self { window: opener.0.clone().unwrap(), opener, events }
    }

    pub fn resize(&mut self, size: UVec2) {
        let _ = self.window.request_inner_size(PhysicalSize::new(size.x, size.y));
        wait_for("the resize", || {
            self.events.pump_app_events(Some(Duration::ZERO), &mut self.opener);
            UVec2::from_array(self.window.inner_size().into()) == size
        });
    }
}
