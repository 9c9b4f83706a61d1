//! A validated device, and ways to compare pictures.

use ashvox::image::RgbaImage;
use ashvox::{
    Background, Camera, Edges, Filter, Fluid, Fog, Frame, Gpu, GpuOptions, Headless, Lighting, Settings, TextureId,
    ValidationLog, World,
};

pub const MAGENTA: [u8; 4] = [255, 0, 255, 255];
/// `f32` may put a ray that grazes an edge on its other side.
pub const GRAZING_PIXELS: usize = 3;

/// Fails the test, when dropped, if the layer has reported anything, leaks included.
pub struct Listener(ValidationLog);

impl Drop for Listener {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.check().unwrap();
        }
    }
}

/// Fails if the validation layer is missing.
pub fn gpu(options: GpuOptions) -> (Listener, Gpu) {
    let gpu = Gpu::new(&GpuOptions { validate: true, ..options }).unwrap();
    (Listener(gpu.validation_log().clone()), gpu)
}

pub struct Studio {
    pub target: Headless,
    /// Texture colours, unchanged, on magenta.
    pub settings: Settings,
    _listener: Listener,
}

impl Studio {
    pub fn new(size: [u32; 2]) -> Self {
        Self::with(size, 1, GpuOptions::default())
    }

    pub fn with(size: [u32; 2], samples: u32, options: GpuOptions) -> Self {
        let (_listener, gpu) = gpu(options);
        Self { target: Headless::with_samples(&gpu, size, samples).unwrap(), settings: unlit(), _listener }
    }

    pub fn shoot(&mut self, world: &World, camera: Camera) -> RgbaImage {
        self.target.render(&Frame::new(world, camera).with_settings(self.settings)).unwrap()
    }
}

pub fn unlit() -> Settings {
    let mut settings = Settings::default();
    settings.lighting = Lighting::None;
    settings.edges = Edges::Exact;
    settings.fog = Fog::Off;
    settings.filter = Filter::Fast;
    settings.background = Background::Colour(MAGENTA);
    settings
}

pub fn plain_fluid(texture: TextureId) -> Fluid {
    Fluid {
        still: texture,
        flowing: texture,
        tint: [255; 3],
        biome_tint: None,
        murk: [0; 3],
        visibility: 9.0,
        glows: false,
    }
}

pub fn is_near(a: [u8; 4], b: [u8; 4], tolerance: u8) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= tolerance)
}

/// How many pixels differ by more than the tolerance in a channel.
pub fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| !is_near(a.0, b.0, tolerance)).count()
}

pub fn count(picture: &RgbaImage, colour: [u8; 4]) -> usize {
    picture.pixels().filter(|pixel| is_near(pixel.0, colour, 2)).count()
}

pub fn point(random: &mut fastrand::Rng, least: f64, greatest: f64) -> ashvox::glam::DVec3 {
    std::array::from_fn(|_| least + random.f64() * (greatest - least)).into()
}
