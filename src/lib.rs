//! A fast, pixel-exact Vulkan voxel block renderer.
//!
//! Register blocks with a [`RegistryBuilder`], put them in a [`World`], and hand a [`Frame`] to a target: [`Headless`]
//! for pictures, `WindowTarget` for a window, or a [`Renderer`] for your own command buffers. [`sprite`]s draw in the
//! same frame, [`builtin`] has ready-made blocks, and `import` reads worlds and resource packs.
//!
//! ```no_run
#![doc = include_str!("../examples/first_picture.rs")]
//! ```

mod air;
pub mod atlas;
pub mod builtin;
mod colour;
mod daylight;
mod error;
mod extract;
mod frame;
mod geom;
#[cfg(feature = "import")]
pub mod import;
mod layout;
mod light;
mod model;
mod registry;
mod scene;
mod settings;
mod sizing;
pub mod sprite;
mod vulkan;
mod world;

pub use error::{BoxError, Error, Result};
pub use frame::Frame;
pub use geom::{Bounds, CHUNK_SIDE, Camera, Face, Projection, chunk_of};
pub use model::{Model, Surface, Vertex};
pub use registry::{
    Biome, BiomeId, BiomeTint, Block, BlockId, Fluid, FluidId, ModelId, Registry, RegistryBuilder, TextureId,
};
pub use scene::Forecast;
pub use settings::{Background, Filter, Fog, Lighting, Settings};
pub use sizing::{BufferSize, InstanceLayout, Limit, Limits};
pub use vulkan::{
    Attachments, DeviceInfo, Gpu, GpuOptions, Headless, Prepared, Renderer, RendererOptions, Statistics, TypeRange,
    ValidationLog,
};
#[cfg(feature = "window")]
pub use vulkan::{WindowOptions, WindowTarget};
pub use world::{Chunk, ChunkSource, Hit, World};
pub use {ash, glam, image, rayon};
