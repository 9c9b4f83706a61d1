//! Three blocks, a world and a sprite, saved as `first.png`.

use ashvox::atlas::Atlases;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{Block, Bounds, Camera, Frame, Gpu, GpuOptions, Headless, RegistryBuilder, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut blocks = RegistryBuilder::new();
    let [grass, wood, leaves] =
        [[96, 160, 64, 255], [110, 80, 50, 255], [40, 110, 50, 255]].map(|c| blocks.add_colour(c));
    let grass = blocks.add_block("grass", Block::cube(grass))?;
    let wood = blocks.add_block("wood", Block::cube(wood))?;
    let leaves = blocks.add_block("leaves", Block::cube(leaves))?;

    let mut world = World::new(&blocks.finish()?);
    world.fill(Bounds::new([-6, 0, -6], [6, 0, 6]), grass)?;
    world.fill(Bounds::new([-2, 4, -2], [2, 6, 2]), leaves)?;
    world.fill(Bounds::new([0, 1, 0], [0, 4, 0]), wood)?;

    let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(1)?);
    let sun = atlases.add(RgbaImage::from_pixel(64, 64, Rgba([255, 230, 120, 255])))?;
    batcher.add(Sprite::new(sun, [100.0, 80.0]))?;
    let layers = [Layer::screen(batcher.build()?)];

    let frame = Frame::new(&world, Camera::look_at([9.0, 6.0, 12.0], [0.0, 3.0, 0.0])).with_sprites(&atlases, &layers);
    Headless::new(&Gpu::new(&GpuOptions::default())?, [960, 540])?.render(&frame)?.save("first.png")?;
    Ok(())
}
