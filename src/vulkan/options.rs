//! What a renderer is made for.

use std::sync::Arc;

use ash::vk;
use rayon::ThreadPool;

use super::pipeline::Formats;

/// What a [`Renderer`](super::Renderer) draws into, which is fixed for its lifetime.
#[derive(Clone, Debug)]
pub struct RendererOptions {
    /// The colour attachment's format, which must hold linear light: 8-bit `SRGB` in any channel order,
    /// `R16G16B16A16_UNORM`, `B10G11R11_UFLOAT_PACK32`, or four 16-bit or 32-bit floats. The default is
    /// `R8G8B8A8_SRGB`.
    pub colour_format: vk::Format,
    /// The depth attachment's format, of 24 or 32 bits. Its stencil, if it has any, is left alone. The default is
    /// `D32_SFLOAT`; 24 bits tell blocks apart only to about 1,000 blocks from the eye.
    pub depth_format: vk::Format,
    /// Samples per pixel: 1, 2, 4 or 8, as the device allows.
    pub samples: u32,
    /// How many frames the caller keeps on the device at once, up to 16. The default is 2.
    pub frames_in_flight: usize,
    /// Whether `prepare` extracts all that comes into range on the spot, instead of leaving it to workers. It then
    /// also builds only the pipelines that each frame needs.
    pub wait_for_chunks: bool,
    /// The threads that extract chunks. Without it, rayon's global pool, or the one that calls `prepare`.
    pub thread_pool: Option<Arc<ThreadPool>>,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            colour_format: vk::Format::R8G8B8A8_SRGB,
            depth_format: vk::Format::D32_SFLOAT,
            samples: 1,
            frames_in_flight: 2,
            wait_for_chunks: false,
            thread_pool: None,
        }
    }
}

impl RendererOptions {
    pub(super) fn formats(&self) -> Formats {
        Formats { colour: self.colour_format, depth: self.depth_format, samples: self.samples }
    }
}
