//! Mip chains of single textures, filtered in linear light.

use glam::{UVec2, Vec4};
use image::{Rgba, RgbaImage};

use crate::colour;

/// What a texture's alpha asks of the pipeline that draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Opacity {
    Opaque,
    /// Each texel is opaque or a hole.
    Cutout,
    Translucent,
}

impl Opacity {
    pub fn of(alphas: impl IntoIterator<Item = u8>) -> Self {
        let class = |alpha| match alpha {
            255 => Self::Opaque,
            0 => Self::Cutout,
            _ => Self::Translucent,
        };
        alphas.into_iter().map(class).max().unwrap_or(Self::Opaque)
    }

    pub fn of_image(image: &RgbaImage) -> Self {
        Self::of(image.pixels().map(|texel| texel[3]))
    }
}

/// The coarsest mip level of a texture. A cutout stops at four texels, as one cannot be partly a hole.
pub fn last_level(size: UVec2, opacity: Opacity) -> u32 {
    size.min_element().next_power_of_two().ilog2().saturating_sub(u32::from(opacity == Opacity::Cutout))
}

/// Levels 0 to [`last_level`]. Odd sizes round up, so texel `t` of level 0 always lies in `t >> level`.
pub fn chain(image: &RgbaImage, opacity: Opacity) -> Vec<RgbaImage> {
    let mut size = UVec2::from(image.dimensions());
    let mut light: Vec<_> = image.pixels().map(|texel| colour::premultiply(texel.0)).collect();
    let mean = light.iter().map(|texel| texel.as_dvec4()).sum::<glam::DVec4>().as_vec4() / light.len() as f32;
    let mut levels = vec![image.clone()];
    for _ in 0..last_level(size, opacity) {
        (size, light) = halve(size, &light);
        let mut level = RgbaImage::new(size.x, size.y);
        for (texel, &light) in level.pixels_mut().zip(&light) {
            *texel = Rgba(colour::unpremultiply(light));
        }
        if opacity == Opacity::Cutout {
            keep_coverage(&mut level, mean.w);
        }
        levels.push(level);
    }
    // Blending two levels can bring a hole's colour into view, so it must not be the black that editors leave.
    let [r, g, b, _] = colour::unpremultiply(mean);
    for hole in levels.iter_mut().flat_map(RgbaImage::pixels_mut).filter(|texel| texel[3] == 0) {
        *hole = Rgba([r, g, b, 0]);
    }
    levels
}

fn halve(size: UVec2, light: &[Vec4]) -> (UVec2, Vec<Vec4>) {
    let half = (size + 1) / 2;
    let at = |x: u32, y: u32| light[(x.min(size.x - 1) + y.min(size.y - 1) * size.x) as usize];
    let mean = |x, y| (at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4.0;
    (half, (0..half.y).flat_map(|y| (0..half.x).map(move |x| mean(2 * x, 2 * y))).collect())
}

/// Makes the densest texels opaque and the rest holes, so that the share of holes is the original's.
fn keep_coverage(level: &mut RgbaImage, coverage: f32) {
    let mut texels: Vec<_> = (0u32..).zip(level.pixels_mut()).collect();
    // Equal texels are taken in a scattered order, or an even texture would keep only its top.
    texels.sort_unstable_by_key(|(index, texel)| (!texel[3], index.wrapping_mul(0x9e37_79b9)));
    let kept = ((coverage * texels.len() as f32).round() as usize).max(1);
    for (rank, (_, texel)) in texels.into_iter().enumerate() {
        texel[3] = if rank < kept && texel[3] > 0 { 255 } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let checker = RgbaImage::from_fn(2, 2, |x, y| Rgba(if x == y { [255; 4] } else { [0, 0, 0, 255] }));
        assert_eq!(chain(&checker, Opacity::Opaque)[1].as_raw(), &[188, 188, 188, 255]);
    }

    #[test]
    fn cutouts_keep_their_colour_and_coverage() {
        let mut random = fastrand::Rng::with_seed(3);
        for share in [0.25, 0.5, 0.75] {
            let leaves =
                RgbaImage::from_fn(32, 32, |_, _| Rgba(if random.f32() < share { [0, 200, 0, 255] } else { [0; 4] }));
            let covered = |level: &RgbaImage| level.pixels().filter(|texel| texel[3] == 255).count() as f32;
            for level in chain(&leaves, Opacity::of_image(&leaves)) {
                assert!(level.pixels().all(|texel| texel.0[..3] == [0, 200, 0]));
                let expected = covered(&leaves) * level.len() as f32 / leaves.len() as f32;
                assert!((covered(&level) - expected).abs() <= 0.5);
            }
        }
    }
}
