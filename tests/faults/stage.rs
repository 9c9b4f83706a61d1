//! A small scene that needs every pass.

use ashvox::atlas::Atlases;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{Block, Bounds, Camera, Edges, Frame, GpuOptions, RegistryBuilder, World};

pub const SIZE: [u32; 2] = [48, 32];

pub fn validated() -> GpuOptions {
    GpuOptions { validate: true, ..GpuOptions::default() }
}

/// Solid and translucent blocks under the sky, and a sprite.
pub struct Stage {
    pub world: World,
    pub camera: Camera,
    pub atlases: Atlases,
    pub batcher: Batcher,
}

impl Stage {
    /// It also installs the test driver.
    pub fn new() -> Self {
        test_driver::install();
        let mut builder = RegistryBuilder::new();
        let [stone, glass] = [("stone", [120, 110, 100, 255]), ("glass", [20, 90, 220, 120])].map(|(name, colour)| {
            let block = Block::cube(builder.add_colour(colour));
            builder.add_block(name, block).unwrap()
        });
        let mut world = World::new(&builder.finish().unwrap());
        world.fill(Bounds::new([0, 0, 0], [7, 0, 7]), stone).unwrap();
        world.fill(Bounds::new([3, 1, 3], [4, 2, 4]), glass).unwrap();

        let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(1).unwrap());
        let image = atlases.add(RgbaImage::from_pixel(6, 6, Rgba([250, 200, 0, 255]))).unwrap();
        batcher.add(Sprite::new(image, [5.0, 5.0])).unwrap();
        batcher.build().unwrap();
        Self { world, camera: Camera::look_at([9.5, 5.0, 10.5], [4.0, 1.0, 4.0]), atlases, batcher }
    }

    pub fn with_frame<T>(&self, draw: impl FnOnce(&Frame) -> T) -> T {
        let layers = [Layer::screen(self.batcher.batches().unwrap())];
        let mut frame = Frame::new(&self.world, self.camera).with_sprites(&self.atlases, &layers);
        // Windows are compared with headless pictures.
        frame.settings.edges = Edges::Exact;
        draw(&frame)
    }

    /// Such a frame stays in flight, since it has nothing translucent to wait for.
    pub fn with_sprites_alone<T>(&self, draw: impl FnOnce(&Frame) -> T) -> T {
        draw(&Frame::of_sprites(&self.atlases, &[Layer::screen(self.batcher.batches().unwrap())]))
    }
}
