//! Chooses a sample count that the memory budget holds.

use ash::vk;
use glam::UVec2;

use super::Headless;
use crate::error::Result;
use crate::vulkan::pipeline::Formats;
use crate::vulkan::{Gpu, RendererOptions};

/// The sample counts that a target may choose from, ascending. There is at least one.
pub struct SampleCounts(pub Vec<u32>);

impl SampleCounts {
    /// Those up to 4 that the device offers.
    pub fn usual(gpu: &Gpu, colour: vk::Format) -> Result<Self> {
        let mut counts = Formats { colour, depth: gpu.best_depth_format(), samples: 1 }.offered_samples(gpu)?;
        counts.retain(|&count| count <= 4);
        Ok(Self(counts))
    }

    /// The most with which a picture stays within `most_bytes` and leaves a quarter of the budget, or else the fewest.
    pub fn most_that_fit(&self, gpu: &Gpu, size: UVec2, most_bytes: u64) -> u32 {
        let room = most_bytes.min(gpu.budget() / 4 * 3);
        self.0.iter().copied().rfind(|&count| Headless::bytes_for(size, count) <= room).unwrap_or(self.0[0])
    }
}

impl Gpu {
    /// The most samples a pixel, up to 4, that the device offers and the budget holds for a picture of this size,
    /// with a quarter of the budget left for the world. It is 1 if no count fits. Pass it to [`Headless::with_samples`].
    ///
    /// # Errors
    ///
    /// If the driver runs out of memory while it answers.
    pub fn samples_that_fit(&self, size: impl Into<UVec2>) -> Result<u32> {
        let counts = SampleCounts::usual(self, RendererOptions::default().colour_format)?;
        Ok(counts.most_that_fit(self, size.into(), u64::MAX))
    }
}
