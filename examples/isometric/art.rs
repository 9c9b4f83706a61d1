//! Pictures that are painted by formula, so that the example needs no files.

use ashvox::glam::{UVec2, Vec2, Vec3};
use ashvox::image::{Rgba, RgbaImage};

pub const TILE: UVec2 = UVec2::new(64, 32);
pub const SLIME: UVec2 = UVec2::new(12, 16);
pub const SLIME_FRAMES: u32 = 8;

const CLEAR: Rgba<u8> = Rgba([0; 4]);

fn paint(size: UVec2, texel: impl Fn(Vec2) -> Rgba<u8>) -> RgbaImage {
    RgbaImage::from_fn(size.x, size.y, |x, y| texel(UVec2::new(x, y).as_vec2() + 0.5))
}

fn shaded(colour: [u8; 3], shade: f32) -> Rgba<u8> {
    Rgba((Vec3::from(colour.map(f32::from)) * shade).extend(255.0).as_u8vec4().to_array())
}

pub fn tile(colour: [u8; 3]) -> RgbaImage {
    paint(TILE, |at| match (2.0 * at / TILE.as_vec2() - 1.0).abs().element_sum() {
        ..0.93 => shaded(colour, 0.96 + 0.08 * fastrand::f32()),
        ..1.0 => shaded(colour, 0.88),
        _ => CLEAR,
    })
}

pub fn tree(colour: [u8; 3]) -> RgbaImage {
    paint(UVec2::new(40, 72), |Vec2 { x, y }| {
        let (aside, tier) = (x - 20.0, y % 20.0);
        if y < 60.0 && aside.abs() < 0.2 * y + 0.4 * tier {
            shaded(colour, 1.0 - aside / 60.0 - tier / 80.0)
        } else if y >= 60.0 && aside.abs() < 3.0 {
            shaded([100, 70, 45], 1.0 - aside / 12.0)
        } else {
            CLEAR
        }
    })
}

/// The frames of a hop, side by side. It is white, to be tinted.
pub fn slime() -> RgbaImage {
    paint(SLIME.with_x(SLIME.x * SLIME_FRAMES), |at| {
        let (frame, x) = ((at.x / SLIME.x as f32).floor(), at.x % SLIME.x as f32);
        let lift = (frame / SLIME_FRAMES as f32 * std::f32::consts::PI).sin();
        let body = Vec2::new(x - 6.0, at.y - 12.0 + 6.0 * lift) / Vec2::new(6.0 - 1.5 * lift, 4.0 + lift);
        match body.length() {
            _ if (body.with_x(body.x.abs()) - Vec2::new(0.33, -0.1)).length() < 0.2 => shaded([255; 3], 0.1),
            ..0.8 => shaded([255; 3], 0.9 - 0.15 * body.y),
            ..1.0 => shaded([255; 3], 0.5),
            _ => CLEAR,
        }
    })
}

pub fn glow() -> RgbaImage {
    paint(UVec2::splat(16), |at| Rgba([255, 220, 130, (255.0 * (1.0 - (at - 8.0).length() / 8.0).powi(3)) as u8]))
}
