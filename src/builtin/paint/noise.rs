//! Randomness that repeats every 16 texels, so that textures tile.

use glam::{IVec2, Vec2};

/// A number from -1 to 1 for each texel.
pub fn white(x: i32, y: i32, seed: u32) -> f32 {
    let bits = ((x & 15) as u32 | ((y & 15) as u32) << 4 | seed << 8).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    (bits >> 16) as f32 / 32767.5 - 1.0
}

/// Blobs of a width and height that divide 16, from -1 to 1.
pub fn blobs(x: i32, y: i32, size: [i32; 2], seed: u32) -> f32 {
    let (point, size) = (IVec2::new(x, y), IVec2::from(size));
    let (cell, along) = (point.div_euclid(size), point.rem_euclid(size).as_vec2() / size.as_vec2());
    let at = |dx, dy| white((cell.x + dx) * size.x, (cell.y + dy) * size.y, seed);
    let row = |dy| at(0, dy) + (at(1, dy) - at(0, dy)) * along.x;
    row(0) + (row(1) - row(0)) * along.y
}

/// Where a texel lies among scattered stones.
pub struct Stone {
    /// From -1 to 1, and the same all over one stone.
    pub tone: f32,
    /// From the stone's centre, in texels.
    pub offset: Vec2,
    /// How much further away the next stone's centre is, in texels: 0 in the crack between them.
    pub margin: f32,
}

impl Stone {
    /// The nearest of `across` by `across` stones. `across` is even, as every other row is shifted.
    pub fn at(x: i32, y: i32, across: i32, seed: u32) -> Self {
        let (point, size) = (IVec2::new(x, y).as_vec2() + 0.5, 16.0 / across as f32);
        let home = (point / size).floor().as_ivec2();
        let mut near: [_; 25] = std::array::from_fn(|index| {
            let cell = home + IVec2::new(index as i32 % 5, index as i32 / 5) - 2;
            let random = |salt| white(cell.x.rem_euclid(across), cell.y.rem_euclid(across), seed + salt);
            let shift = Vec2::new(0.25 + (cell.y & 1) as f32 / 2.0, 0.5) + Vec2::new(random(0), random(1)) * 0.33;
            (point - (cell.as_vec2() + shift) * size, random(2))
        });
        near.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
        let [(offset, tone), (next, _), ..] = near;
        Self { tone, offset, margin: next.length() - offset.length() }
    }

    /// Positive on the side that faces a light at the top left.
    pub fn relief(&self) -> f32 {
        -self.offset.dot(Vec2::new(0.45, 0.9))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_tiles() {
        for (x, y) in (0..256).map(|index| (index % 16, index / 16)) {
            assert_eq!(blobs(x, y, [8, 2], 1), blobs(x - 16, y + 16, [8, 2], 1));
            assert!((Stone::at(x, y, 6, 1).margin - Stone::at(x + 16, y - 16, 6, 1).margin).abs() < 1e-3);
        }
    }
}
