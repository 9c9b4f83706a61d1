//! An engine with its own Vulkan set-up draws ashvox's blocks and sprites among its own geometry, with a minimap,
//! and saves `embedded.png`. It needs the validation layer.

#![allow(unsafe_code)]

mod engine;
mod screen;
mod triangle;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ashvox::ash::vk::ImageLayout as Layout;
use ashvox::atlas::Atlases;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::rayon::ThreadPoolBuilder;
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::{
    Block, Bounds, BoxError, Camera, Frame, Gpu, GpuOptions, Lighting, Projection, RegistryBuilder, Renderer,
    RendererOptions, World,
};

use engine::{Engine, VALIDATION_ERRORS};
use screen::{COLOUR, DEPTH, SIZE, Screen};
use triangle::Triangle;

const BLUE: [u8; 4] = [0, 0, 255, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const YELLOW: [u8; 4] = [255, 255, 0, 255];
const MINIMAP: [[u32; 2]; 2] = [[376, 8], [96, 96]];

fn main() -> Result<(), BoxError> {
    Ok(draw()?.save("embedded.png")?)
}

fn camera() -> Camera {
    Camera::look_at([0.0, 3.0, 11.0], [0.0, 3.0, 0.0])
}

/// A wall behind the triangle, and a pillar before it.
fn world() -> ashvox::Result<World> {
    let mut blocks = RegistryBuilder::new();
    let [blue, green] = [BLUE, GREEN].map(|colour| Block::cube(blocks.add_colour(colour)));
    let (wall, pillar) = (blocks.add_block("wall", blue)?, blocks.add_block("pillar", green)?);
    let mut world = World::new(&blocks.finish()?);
    world.fill(Bounds::new([-8, -1, -5], [7, 7, -4]), wall)?;
    world.fill(Bounds::new([-2, -1, 2], [-2, 5, 2]), pillar)?;
    Ok(world)
}

fn draw() -> Result<RgbaImage, BoxError> {
    // One billboard before the triangle, and one partly behind it.
    let (world, mut atlases, mut batcher) = (world()?, Atlases::new(), Batcher::new(2)?);
    let image = atlases.add(RgbaImage::from_pixel(2, 2, Rgba(YELLOW)))?;
    for (position, side) in [([3.0, 3.0, -1.0], 4.0), ([0.0, 1.5, 1.0], 1.0)] {
        batcher.add(Sprite { position: position.into(), scale: [side; 2].into(), ..Sprite::new(image, [0.0; 2]) })?;
    }
    let layers = [Layer::billboards(batcher.build()?, [0.0; 3])];
    let above = Camera::look_at([0.0, 30.0, 0.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 24.0 });
    let mut views = [
        Frame::new(&world, camera()).with_sprites(&atlases, &layers),
        Frame::new(&world, above).with_viewport(MINIMAP[0], MINIMAP[1]),
    ];
    views.iter_mut().for_each(|view| view.settings.lighting = Lighting::None);

    let picture = draw_views(&Engine::new()?, &views)?;
    match VALIDATION_ERRORS.load(Ordering::Relaxed) {
        0 => Ok(picture),
        errors => Err(format!("the validation layer reported {errors} errors").into()),
    }
}

fn draw_views(engine: &Engine, views: &[Frame; 2]) -> Result<RgbaImage, BoxError> {
    let Engine { entry, instance, physical_device, device, commands, .. } = engine;
    // SAFETY: the engine made its device with `Gpu::require_features`, and outlives this function.
    let gpu = unsafe { Gpu::from_raw(entry, instance, *physical_device, device, &GpuOptions::default())? };
    let options = RendererOptions {
        colour_format: COLOUR,
        depth_format: DEPTH,
        frames_in_flight: 1,
        wait_for_chunks: true,
        thread_pool: Some(Arc::new(ThreadPoolBuilder::new().num_threads(2).build()?)),
        ..RendererOptions::default()
    };
    let (mut renderer, screen, triangle) =
        (Renderer::new(&gpu, options)?, Screen::new(engine)?, Triangle::new(engine)?);

    // Frames after the first start from what it saw.
    for _ in 0..3 {
        // SAFETY: `run` records, submits and waits, and the barriers keep the attachments ready for each pass.
        engine.run(|| unsafe {
            let mut prepared = renderer.prepare(*commands, views, SIZE)?;
            screen.barrier(Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
            triangle.record(&views[0].camera, &screen.attachments(true));
            screen.barrier(Layout::ATTACHMENT_OPTIMAL, Layout::ATTACHMENT_OPTIMAL);
            prepared.draw_view(*commands, 0, &screen.attachments(false))?;
            prepared.draw_view(*commands, 1, &screen.attachments(true))?;
            screen.record_readback();
            Ok(())
        })?;
    }
    screen.into_picture()
}

#[test]
fn blocks_sprites_and_the_engines_triangle_hide_one_another_by_depth() {
    use ashvox::glam::DVec3;
    const RED: [u8; 4] = [255, 0, 0, 255];
    let (picture, [width, height]) = (draw().unwrap(), SIZE.map(f64::from));
    for (point, expected, what) in [
        ([-3.5, 0.5, 0.0], RED, "the triangle hides the wall"),
        ([-1.5, 2.0, 3.0], GREEN, "the pillar hides the triangle"),
        ([0.0, 1.5, 1.0], YELLOW, "the near billboard hides the triangle"),
        ([1.5, 2.0, -1.0], RED, "the triangle hides the far billboard"),
        ([4.5, 4.5, -1.0], YELLOW, "the far billboard hides the wall"),
        ([-6.5, 6.5, -3.0], BLUE, "the wall shows"),
    ] {
        let clip = camera().clip_from_eye(width / height).project_point3(DVec3::from(point) - camera().eye);
        let (x, y) = ((clip.x + 1.0) * width / 2.0, (clip.y + 1.0) * height / 2.0);
        assert_eq!(picture.get_pixel(x as u32, y as u32).0, expected, "{what}");
    }
    // The minimap has four pixels to a block, with north at the top.
    let on_map = |x: f64, z: f64| {
        let [left, top] = MINIMAP[0];
        picture.get_pixel(left + (48.0 + 4.0 * x) as u32, top + (48.0 + 4.0 * z) as u32).0
    };
    assert_eq!([on_map(-1.5, 2.5), on_map(5.5, -4.0)], [GREEN, BLUE]);
}
