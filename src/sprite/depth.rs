//! Depth keys: the lesser is further back.

use glam::{DVec3, Vec2};

use crate::geom::Camera;

const STEPS_PER_TILE: i64 = 16;
pub const DEPTH_BITS: u32 = 22;
const LAYERS: i32 = 1 << (u32::BITS - DEPTH_BITS);

/// The key of a sprite that stands on the ground of an isometric scene, at a whole `height`.
///
/// With `d = round(16 (x + y)) - 16 height`, ties away from zero, it is `(layer + 512) << 22 | (d + 2^21)`. The
/// layer and `d` each saturate.
#[inline]
pub fn isometric_depth_key(ground: impl Into<Vec2>, height: i32, layer: i32) -> u32 {
    let steps = ground.into().as_dvec2().element_sum() * STEPS_PER_TILE as f64;
    // As `round`, which is a library call on baseline x86-64.
    let steps = (steps + 0.5_f64.next_down().copysign(steps)) as i64;
    let half = 1 << (DEPTH_BITS - 1);
    let depth = steps.saturating_sub(STEPS_PER_TILE * i64::from(height)).clamp(-half, half - 1) + half;
    let layer = layer.clamp(-LAYERS / 2, LAYERS / 2 - 1) + LAYERS / 2;
    (layer as u32) << DEPTH_BITS | depth as u32
}

/// The key of a billboard at a point of the world: the further along the view, the less.
#[inline]
pub fn view_depth_key(camera: &Camera, point: impl Into<DVec3>) -> u32 {
    // Only the order matters, so the direction's length does not. The bits of positive floats ascend with them.
    let depth = (point.into() - camera.eye).dot(camera.direction) / camera.direction.abs().max_element();
    if depth > 0.0 { !(depth as f32).to_bits() } else { u32::MAX }
}
