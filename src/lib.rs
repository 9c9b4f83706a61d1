//! A Vulkan voxel block renderer.

mod atlas;
pub mod builtin;
mod colour;
mod error;
mod geom;
#[cfg(feature = "import")]
pub mod import;
mod layout;
mod model;
mod registry;
mod world;

pub use error::{BoxError, Error, Result};
pub use geom::{Bounds, CHUNK_SIDE, Camera, Face, Projection, chunk_of};
pub use model::{Model, Surface, Vertex};
pub use registry::{Block, BlockId, ModelId, Registry, RegistryBuilder, TextureId};
pub use world::{Chunk, ChunkSource, Hit, World};
pub use {ash, glam, image};
