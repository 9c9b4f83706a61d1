//! A display server of a test's own, and the pixels of Xvfb's screen.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use ashvox::image::{Rgba, RgbaImage};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

/// A child process that does not outlive a failed test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Display {
    _server: Running,
    variable: &'static str,
    name: String,
}

impl Display {
    /// The server keeps its screen in a file in `folder`. With no window manager, windows open at the top left.
    pub fn start(folder: &Path) -> Self {
        Self::xvfb(folder, &[])
    }

    /// With shared memory, SwiftShader causes an X error if a swapchain is destroyed before it has presented.
    pub fn without_shared_memory(folder: &Path) -> Self {
        Self::xvfb(folder, &["-extension", "MIT-SHM"])
    }

    /// A Wayland compositor with no screen, whose socket is in `folder`.
    pub fn wayland(folder: &Path) -> Self {
        let mut command = Command::new("weston");
        command.args(["--backend=headless-backend.so", "--use-pixman", "--no-config", "--socket=wayland"]);
        command.env("XDG_RUNTIME_DIR", folder).stdout(Stdio::null()).stderr(Stdio::null());
        let server = Running(command.spawn().expect("weston is needed: run scripts/drivers wayland"));
        let socket = folder.join("wayland");
        wait_for("the compositor", || socket.exists());
        Self { _server: server, variable: "WAYLAND_DISPLAY", name: socket.display().to_string() }
    }

    fn xvfb(folder: &Path, options: &[&str]) -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(options)
            .args("-displayfd 1 -nolisten tcp -nocursor -noreset -screen 0 640x480x24 -fbdir".split(' '))
            .arg(folder);
        let mut server = Running(
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is needed: run scripts/test"),
        );
        let number =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        Self { _server: server, variable: "DISPLAY", name: format!(":{number}") }
    }

    pub fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env(self.variable, &self.name)
    }

    pub fn xdotool(&self, line: &str) {
        let status = self.connect(Command::new("xdotool").args(line.split(' '))).status();
        assert!(status.expect("xdotool is needed: run scripts/test").success(), "xdotool {line}");
    }
}

/// The top left of the screen whose file, in the XWD format, is in `folder`.
pub fn screen(folder: &Path, (width, height): (u32, u32)) -> RgbaImage {
    let file = std::fs::read(folder.join("Xvfb_screen0")).unwrap();
    let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
    let (header, stride, colours) = (field(0), field(12), field(19));
    RgbaImage::from_fn(width, height, |x, y| {
        let pixel = &file[(header + 12 * colours + y * stride + 4 * x) as usize..];
        Rgba([pixel[2], pixel[1], pixel[0], 255])
    })
}

#[track_caller]
pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
