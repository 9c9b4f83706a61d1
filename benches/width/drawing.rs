//! Frames at large sizes, the translucent sort, readback and PNG writing.

#[allow(dead_code, reason = "the programs use the rest")]
#[path = "../../tools/shared/picture.rs"]
mod picture;

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{Background, Block, Bounds, Camera, Frame, Gpu, GpuOptions, Headless, RegistryBuilder, World};

use self::picture::Format;
use crate::row::{Row, Size, Work};
use crate::support::Scratch;
use crate::{files, programs};

fn pixels(size: Size) -> UVec2 {
    size.pick([1920, 1080], [3840, 2160]).into()
}

pub fn target(size: impl Into<UVec2>) -> Result<Headless> {
    Ok(Headless::new(&Gpu::new(&GpuOptions::default())?, size)?)
}

fn overlooking(world: &World) -> Camera {
    Camera::look_at([1.0; 3], [0.0; 3]).framing(world.bounds(), 16.0 / 9.0)
}

/// Frames of a whole world that is already on the device, with the default settings.
pub fn frames(amount: impl TryInto<u64>, world: World, size: impl Into<UVec2>) -> Result<Work> {
    let (mut target, camera) = (target(size)?, overlooking(&world));
    let mut draw = move || Ok(target.submit(&Frame::new(&world, camera)).and_then(|()| target.wait())?);
    draw()?;
    Work::new(amount, draw)
}

/// A stack of sheets in two colours of glass.
fn glass(size: Size) -> Result<Work> {
    let (mut builder, layers) = (RegistryBuilder::new(), size.times(4));
    let [red, blue] = [[255, 0, 0, 60], [0, 0, 255, 60]].map(|colour| Block::cube(builder.add_colour(colour)));
    let kinds = [builder.add_block("red", red)?, builder.add_block("blue", blue)?];
    let mut world = World::new(&builder.finish()?);
    for (y, &kind) in (0..).zip(kinds.iter().cycle().take(layers)) {
        world.fill(Bounds::new([0, y, 0], [399, y, 399]), kind)?;
    }
    frames(layers, world, [1280, 720])
}

/// A target that holds a picture of the landscape.
fn drawn(size: Size, background: Background) -> Result<Headless> {
    let (world, mut target) = (files::land(6)?, target(pixels(size))?);
    let mut frame = Frame::new(&world, overlooking(&world));
    frame.settings.background = background;
    target.submit(&frame)?;
    Ok(target)
}

fn reading_back(size: Size, background: Background) -> Result<Work> {
    let mut target = drawn(size, background)?;
    Work::new(pixels(size).element_product(), move || Ok(target.read()?))
}

fn writing(size: Size) -> Result<Work> {
    let (picture, scratch) = (drawn(size, Background::Sky)?.read()?, Scratch::new());
    Work::new(pixels(size).element_product(), move || {
        Ok(std::fs::write(scratch.path("out.png"), Format::Png.encode(&picture)?)?)
    })
}

fn program(line: &str, size: Size) -> Result<Work> {
    let (size @ UVec2 { x, y }, input) = (pixels(size), files::schem(Size::Small)?);
    let input = files::Input { amount: size.element_product().into(), ..input };
    programs::running_on(&format!("{line} -o out.png --msaa 1 --size {x}x{y}"), input)
}

fn turntable(size: Size) -> Result<Work> {
    let input = files::Input { amount: size.times(2) as u64, ..files::schem(Size::Small)? };
    programs::running_on(&format!("ashvox render -o frames --msaa 1 --turntable {}", input.amount), input)
}

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("translucency: a frame", "layers", glass),
        Row::new("1080p, 4K: a frame", "pixels", |size| {
            frames(pixels(size).element_product(), files::usual_land(Size::Large)?, pixels(size))
        }),
        Row::new("1080p, 4K: readback", "pixels", |size| reading_back(size, Background::Sky)),
        Row::new("1080p, 4K: readback, transparent", "pixels", |size| reading_back(size, Background::Colour([0; 4]))),
        Row::new("1080p, 4K: PNG writing", "pixels", writing),
        Row::new("1080p, 4K: ashvox render", "pixels", |size| program("ashvox render", size)),
        Row::new("1080p, 4K: demo", "pixels", |size| program("ashvox-demo", size)),
        Row::new("PNG frames: ashvox render", "frames", turntable),
    ]
}
