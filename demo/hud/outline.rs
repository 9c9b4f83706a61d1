//! The edges of the block under the crosshair, as short billboards, so that other blocks hide them.

use ashvox::Camera;
use ashvox::atlas::ImageId;
use ashvox::glam::{DVec2, DVec3, Vec2};
use ashvox::sprite::Sprite;

/// A billboard has one depth, so an edge is cut into pieces that are nearly flat to the eye.
const PIECES: usize = 16;
pub const SPRITES: usize = 12 * PIECES;
/// The line's width, at a depth of one.
const WIDTH: f64 = 0.004;
/// Brings the line clear of the faces that meet at it.
const NEARER: f64 = 0.985;

/// The sprites for a box, relative to the eye.
pub fn sprites([low, high]: [DVec3; 2], camera: Camera, blank: ImageId) -> impl Iterator<Item = Sprite> {
    let [right, down, forward] = camera.axes();
    (0..SPRITES).filter_map(move |number| {
        let (axis, side, piece) = (number % 3, number / 3 % 4, number / 12);
        let ends = [piece, piece + 1].map(|along| {
            let mut across = [along as f64 / PIECES as f64, (side & 1) as f64, (side >> 1) as f64];
            across.rotate_right(axis);
            low - camera.eye + (high - low) * DVec3::from(across)
        });
        let depth = NEARER * ends[0].dot(forward).min(ends[1].dot(forward));
        // Sliding the ends along their rays to one depth leaves them where they are in the picture.
        let [from, to] = ends.map(|end| end * depth / end.dot(forward));
        let line = DVec2::new((to - from).dot(right), (to - from).dot(down));
        (depth > Camera::NEAR).then(|| Sprite {
            position: from.midpoint(to).as_vec3(),
            scale: DVec2::new(line.length(), WIDTH * depth).as_vec2(),
            rotation: line.to_angle() as f32,
            tint: [16, 16, 16, 255],
            ..Sprite::new(blank, Vec2::ZERO)
        })
    })
}
