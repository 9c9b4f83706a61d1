//! A fast, pixel-exact Vulkan voxel block renderer.
//!
//! Register blocks with a [`RegistryBuilder`], put them in a [`World`], and hand a [`Frame`] to a target: [`Headless`]
//! for pictures, `WindowTarget` for a window, or a [`Renderer`] for your own command buffers. [`sprite`]s and each
//! moving [`Body`] draw in the same frame, [`builtin`] has ready-made blocks, and `import` reads worlds and resource packs.
//!
//! The README has a whole program that starts from its own blocks. With ready-made ones:
//!
//! ```
//! use ashvox::{Camera, Frame, Gpu, GpuOptions, Headless, RegistryBuilder, World};
//!
//! let mut blocks = RegistryBuilder::new();
//! let bricks = ashvox::builtin::block(&mut blocks, "bricks")?;
//! let bricks = blocks.add_block("bricks", bricks)?;
//! let mut world = World::new(&blocks.finish()?);
//! world.set_block([0, 0, 0], bricks)?;
//!
//! let mut target = Headless::new(&Gpu::new(&GpuOptions::default())?, [320, 240])?;
//! let picture = target.render(&Frame::new(&world, Camera::look_at([2.0, 2.0, 3.0], [0.5; 3])))?;
//! assert_eq!(picture.dimensions(), (320, 240));
//! # Ok::<_, ashvox::Error>(())
//! ```

pub mod atlas;
mod body;
pub mod builtin;
mod colour;
mod error;
mod extract;
mod frame;
mod game;
mod geom;
#[cfg(feature = "import")]
pub mod import;
mod layout;
mod light;
mod model;
mod registry;
mod scene;
mod sizing;
pub mod sprite;
#[cfg(feature = "store")]
pub mod store;
mod vulkan;
mod world;

pub use body::{Body, Shape};
pub use error::{BoxError, Error, Result};
pub use frame::{
    Background, BlockMaterial, DataSet, Detail, Dimension, Edges, Filter, Fog, Frame, Ground, Lighting, Settings,
    Viewport,
};
pub use geom::{Bounds, CHUNK_SIDE, Camera, Face, MAX_LEVEL, Projection, chunk_of};
pub use light::Light;
pub use model::{Model, Surface, Vertex};
pub use registry::{
    Biome, BiomeId, BiomeTint, Block, BlockId, BlockState, Fluid, FluidId, ModelId, Registry, RegistryBuilder,
    TextureId,
};
pub use scene::Forecast;
pub use sizing::{BufferSize, InstanceLayout, Limit, Limits};
pub use vulkan::{
    Attachments, Capture, DeviceInfo, Gpu, GpuOptions, Headless, PassTimes, Planes, Prepared, Renderer,
    RendererOptions, Statistics, TypeRange, ValidationLog,
};
#[cfg(feature = "window")]
pub use vulkan::{Moment, Recording, WindowOptions, WindowTarget};
pub use world::{Chunk, ChunkSource, ChunkStore, Column, Contact, Hit, Slide, World};
pub use {ash, glam, image, rayon};

#[cfg(doctest)]
#[doc = include_str!("../docs/bodies.md")]
struct Bodies;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "demo"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;
