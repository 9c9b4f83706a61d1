//! A Vulkan voxel block renderer.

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
pub use {ash, glam, image};
