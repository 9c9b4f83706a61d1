//! The sRGB transfer function.

use std::sync::LazyLock;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

pub fn to_linear(byte: u8) -> f32 {
    LINEAR[usize::from(byte)]
}

pub fn to_srgb(light: f32) -> u8 {
    let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (value * 255.0).round() as u8
}

/// The square root of the linear light, which shaders undo with one multiplication.
pub fn to_root(byte: u8) -> u8 {
    (to_linear(byte).sqrt() * 255.0).round() as u8
}

/// Linear light, multiplied by alpha.
pub fn premultiply([r, g, b, a]: [u8; 4]) -> glam::Vec4 {
    glam::Vec4::new(to_linear(r), to_linear(g), to_linear(b), 1.0) * (f32::from(a) / 255.0)
}

/// The light of an sRGB attachment's texel, which is already multiplied by its alpha.
pub fn from_attachment([r, g, b, a]: [u8; 4]) -> glam::Vec4 {
    glam::Vec4::new(to_linear(r), to_linear(g), to_linear(b), f32::from(a) / 255.0)
}

/// The inverse of [`premultiply`]. What is wholly transparent becomes black.
pub fn unpremultiply(light: glam::Vec4) -> [u8; 4] {
    let channel = |value: f32| if light.w > 0.0 { to_srgb(value / light.w) } else { 0 };
    [channel(light.x), channel(light.y), channel(light.z), (light.w * 255.0).round() as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_the_round_trip() {
        assert!((0..=255).all(|byte| unpremultiply(premultiply([byte, 0, 255, 77])) == [byte, 0, 255, 77]));
        assert!((to_linear(188) - 0.5029).abs() < 1e-4);
    }
}
