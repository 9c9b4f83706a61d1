//! Devices under validation, views of the land, and the comparison with a fresh load.

use std::path::Path;
use std::time::{Duration, Instant};

use ashvox::glam::{DVec3, UVec2};
use ashvox::image::RgbaImage;
use ashvox::{Camera, Edges, Fog, Frame, Gpu, GpuOptions, Headless, Lighting, Limits, Settings, Statistics, World};

use crate::host::Host;
use crate::land::Land;

pub const SIZE: UVec2 = UVec2::new(96, 64);
/// Only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Runs a test on a device with these limits, and checks the validation log once everything is gone.
pub fn with_limits<T>(limits: Limits, test: impl FnOnce(&Gpu) -> T) -> T {
    let gpu = Gpu::new(&GpuOptions { validate: true, limits, ..GpuOptions::default() }).unwrap();
    let (log, result) = (gpu.validation_log().clone(), test(&gpu));
    drop(gpu);
    log.check().unwrap();
    result
}

pub fn with_gpu<T>(test: impl FnOnce(&Gpu) -> T) -> T {
    with_limits(Limits::NONE, test)
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub camera: Camera,
    pub distance: u32,
    pub lighting: Lighting,
}

impl View {
    /// From above the chunk at the origin, with the horizon near the top of the picture.
    pub fn new(distance: u32) -> Self {
        Self { camera: Camera::look_at([8.25, 22.5, 8.5], [20.25, 14.5, 16.5]), distance, lighting: Lighting::Smooth }
    }

    pub fn moved(mut self, by: impl Into<DVec3>) -> Self {
        self.camera.eye += by.into();
        self
    }

    pub fn frame(self, world: &World) -> Frame<'_> {
        let mut settings = Settings::default();
        (settings.lighting, settings.edges) = (self.lighting, Edges::Exact);
        // Fog would hide the outermost chunks, where most can go wrong.
        (settings.distance, settings.fog) = (self.distance, Fog::Off);
        Frame::new(world, self.camera).with_settings(settings)
    }

    pub fn stream(self, world: &mut World) {
        world.stream_around(self.camera.eye, self.distance).unwrap();
    }

    pub fn load(self, world: &mut World) {
        self.stream(world);
        world.wait_until_ready();
    }

    /// The picture with everything loaded.
    pub fn render(self, target: &mut Headless, world: &mut World) -> RgbaImage {
        self.load(world);
        target.render(&self.frame(world)).unwrap()
    }

    /// One frame of a game, which waits for nothing.
    pub fn play(self, host: &mut Host, world: &mut World) -> Statistics {
        self.stream(world);
        host.submit(&self.frame(world)).unwrap();
        host.renderer.statistics()
    }

    /// Plays frames until one is complete, and shows each one's statistics to `watch`.
    pub fn settle(self, host: &mut Host, world: &mut World, mut watch: impl FnMut(Statistics)) -> Statistics {
        let start = Instant::now();
        loop {
            let statistics = self.play(host, world);
            watch(statistics);
            if statistics.complete {
                return statistics;
            }
            assert!(start.elapsed() < PATIENCE, "loading never ends: {statistics:?}");
        }
    }
}

/// Draws worlds that have no history.
pub struct Oracle(Headless);

impl Oracle {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Headless::new(gpu, SIZE).unwrap())
    }

    pub fn picture(&mut self, land: &Land, view: View) -> RgbaImage {
        view.render(&mut self.0, &mut land.world())
    }

    #[track_caller]
    pub fn check(&mut self, picture: &RgbaImage, land: &Land, view: View) {
        assert_same(picture, &self.picture(land, view), &format!("{view:?}"));
    }
}

/// On a difference, leaves both pictures where they can be looked at.
#[track_caller]
pub fn assert_same(found: &RgbaImage, expected: &RgbaImage, case: &str) {
    if found != expected {
        let stem =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::thread::current().name().unwrap().replace(':', "-"));
        found.save(stem.with_extension("found.png")).unwrap();
        expected.save(stem.with_extension("expected.png")).unwrap();
        let wrong = found.pixels().zip(expected.pixels()).filter(|(a, b)| a != b).count();
        panic!("{wrong} pixels differ at {case}: see {}.*.png", stem.display());
    }
}
