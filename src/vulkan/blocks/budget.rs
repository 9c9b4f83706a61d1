//! Divides what the memory budget leaves between the pages, the world instance buffer and the translucency lists.

use crate::scene::Allowance;
use crate::sizing::{ListsSize, WorldBufferSize};
use crate::vulkan::Gpu;
use crate::vulkan::arena::{LEAST_BLOCK, USUAL_BLOCK};

/// The allocated bytes that come and go by themselves.
#[derive(Clone, Copy)]
pub struct Transient {
    pub staging: u64,
    /// The frames' other arenas.
    pub arenas: u64,
    /// Pages, world instance buffers and lists that only frames in flight still use.
    pub retired: u64,
}

/// The bytes that the three hold now.
#[derive(Clone, Copy)]
pub struct Held {
    pub pages: u64,
    pub world_buffer: u64,
    pub lists: u64,
}

/// The bytes that each may take.
#[derive(Clone, Copy)]
pub struct Shares {
    pub pages: Allowance,
    pub world_buffer: u64,
    pub lists: u64,
    /// How much a frame may copy to the pages.
    pub upload: u64,
}

impl Shares {
    pub fn of(gpu: &Gpu, frames_in_flight: u64, held: Held, transient: Transient, has_translucency: bool) -> Self {
        let upload = (gpu.budget() / 256).clamp(LEAST_BLOCK, 16 << 20);
        // Each frame in flight stages its uploads, with edits on top.
        let reserve = frames_in_flight * (upload + upload.min(USUAL_BLOCK) + 4 * LEAST_BLOCK);
        let known = held.pages + held.world_buffer + held.lists + transient.retired + transient.staging;
        // The two small arenas of a frame count even while they are empty, or the shares would waver.
        let others = gpu.allocated_bytes().saturating_sub(known)
            + (frames_in_flight * 2 * LEAST_BLOCK).saturating_sub(transient.arenas);
        let shared = gpu.budget().saturating_sub(others + reserve);
        let (world_buffer, lists) =
            (shared / WorldBufferSize::SHARE, if has_translucency { shared / ListsSize::SHARE } else { 0 });
        let pages = Allowance {
            limits: gpu.info().limits,
            bytes: shared.saturating_sub(world_buffer.max(held.world_buffer) + lists.max(held.lists)),
            retiring: transient.retired + transient.staging.saturating_sub(reserve / 2),
        };
        Self { pages, world_buffer, lists, upload }
    }
}
