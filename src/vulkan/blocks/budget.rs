//! Divides what the memory budget leaves between the pages, the world instance buffer, the translucency lists and the
//! light field.

use crate::frame::Views;
use crate::scene::Allowance;
use crate::sizing::{ListsSize, WorldBufferSize};
use crate::vulkan::Gpu;
use crate::vulkan::arena::{LEAST_BLOCK, USUAL_BLOCK};

/// The light field takes at most one in so many of the shared bytes.
const LIGHT_FIELD_SHARE: u64 = 32;

/// The shadow maps take at most one in so many bytes of the whole budget.
const SHADOW_SHARE: u64 = 8;

/// What each view with shadows may have for them, in one image.
pub fn shadow_share(gpu: &Gpu, views: Views) -> u64 {
    let count = views.list.iter().filter(|frame| frame.has_shadows()).count().max(1) as u64;
    (gpu.budget() / SHADOW_SHARE / count).min(gpu.info().limits.max_memory_allocation_size / 2)
}

/// The allocated bytes that come and go by themselves.
#[derive(Clone, Copy)]
pub struct Transient {
    pub staging: u64,
    /// The frames' other arenas.
    pub arenas: u64,
    /// Pages, world instance buffers and lists that only frames in flight still use.
    pub retired: u64,
}

/// The bytes that each holds now.
#[derive(Clone, Copy)]
pub struct Held {
    pub pages: u64,
    pub world_buffer: u64,
    pub lists: u64,
    pub light_field: u64,
}

/// The bytes that each may take.
#[derive(Clone, Copy)]
pub struct Shares {
    pub pages: Allowance,
    pub world_buffer: u64,
    pub lists: u64,
    pub light_field: u64,
    /// How much a frame may copy to the pages.
    pub upload: u64,
}

impl Shares {
    pub fn of(
        gpu: &Gpu,
        frames_in_flight: u64,
        held: Held,
        transient: Transient,
        has_translucency: bool,
        has_light_field: bool,
    ) -> Self {
        let upload = (gpu.budget() / 256).clamp(LEAST_BLOCK, 16 << 20);
        // Each frame in flight stages its uploads, with edits on top.
        let reserve = frames_in_flight * (upload + upload.min(USUAL_BLOCK) + 4 * LEAST_BLOCK);
        let known =
            held.pages + held.world_buffer + held.lists + held.light_field + transient.retired + transient.staging;
        // The two small arenas of a frame count even while they are empty, or the shares would waver.
        let others = gpu.allocated_bytes().saturating_sub(known)
            + (frames_in_flight * 2 * LEAST_BLOCK).saturating_sub(transient.arenas);
        let shared = gpu.budget().saturating_sub(others + reserve);
        let (world_buffer, lists) =
            (shared / WorldBufferSize::SHARE, if has_translucency { shared / ListsSize::SHARE } else { 0 });
        let limits = gpu.info().limits;
        // Growing it takes as much again for a moment, and so does staging it.
        let light_field = if has_light_field { shared / LIGHT_FIELD_SHARE } else { 0 };
        let taken =
            world_buffer.max(held.world_buffer) + lists.max(held.lists) + (3 * light_field).max(held.light_field);
        let light_field = light_field.min(limits.max_storage_buffer_range).min(limits.largest_buffer(1 << 31).0);
        let pages = Allowance {
            limits,
            bytes: shared.saturating_sub(taken),
            retiring: transient.retired + transient.staging.saturating_sub(reserve / 2),
        };
        Self { pages, world_buffer, lists, light_field, upload }
    }
}
