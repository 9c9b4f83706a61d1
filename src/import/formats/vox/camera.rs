//! The cameras that an artist has saved in MagicaVoxel.

use glam::{DAffine3, DQuat, DVec3};

use super::file::Dictionary;
use crate::geom::{Camera, Projection};

/// MagicaVoxel's own, in degrees.
const USUAL_FOV: f32 = 45.0;

/// The camera of an `rCAM` chunk, unless its slot is unused or it defines no flat picture.
pub fn read(slot: &Dictionary, scene_to_world: DAffine3) -> Option<Camera> {
    let vector = |key| {
        let numbers: Option<Vec<f64>> = slot.get(key)?.split_whitespace().map(|number| number.parse().ok()).collect();
        <[f64; 3]>::try_from(numbers?).ok().map(DVec3::from)
    };
    let (focus, angles, radius) = (vector("_focus")?, vector("_angle")?, f64::from(slot.number(&["_radius"])?));
    // Every file has ten slots, and the unused ones hold this.
    if focus == DVec3::ZERO && angles == DVec3::ZERO && radius <= 1.0 {
        return None;
    }
    let fov = f64::from(slot.number(&["_fov"]).unwrap_or(USUAL_FOV));
    let projection = match slot.get("_mode").as_deref().unwrap_or("pers") {
        "pers" | "free" => Projection::Perspective { fov },
        "orth" | "iso" => Projection::Orthographic { height: 2.0 * radius * (fov.to_radians() / 2.0).tan() },
        _ => return None,
    };
    // With no angles it looks along the scene's +y. A negative pitch looks down.
    let [pitch, yaw, roll] = angles.to_array().map(f64::to_radians);
    let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_x(pitch) * DQuat::from_rotation_y(-roll);
    let [forward, up] = [DVec3::Y, DVec3::Z].map(|axis| scene_to_world.transform_vector3(turn * axis));
    let direction = forward * radius.max(Camera::NEAR);
    let camera = Camera { eye: scene_to_world.transform_point3(focus) - direction, direction, up, projection };
    camera.check().is_ok().then_some(camera)
}
