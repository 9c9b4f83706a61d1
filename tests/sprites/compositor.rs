//! Draws sprites on the CPU, one pixel at a time, from the documented rules alone.

use ashvox::atlas::Atlases;
use ashvox::glam::{DMat2, DVec2, DVec4, IVec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Blend, Sprite};

use crate::grid::STEPS;

/// A pixel centre this near an edge may fall on either side of it.
const DOUBT: f64 = 1.0 / 128.0;
/// Devices convert to and from sRGB approximately, so each blend may be a step out, which later blends carry on.
const ERRORS: [i8; 2] = [-1, 1];

pub fn light([r, g, b, alpha]: [u8; 4]) -> DVec4 {
    let linear = |byte| match f64::from(byte) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    DVec4::new(linear(r), linear(g), linear(b), 1.0) * f64::from(alpha) / 255.0
}

pub fn srgb(light: f64) -> u8 {
    let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (value * 255.0).round() as u8
}

/// Maps a point of the picture to a sprite's own coordinates, once the rasteriser has snapped the corners of its two
/// triangles.
fn unprojection(sprite: &Sprite) -> impl Fn(DVec2) -> DVec2 + use<> {
    let (turn, steps) = (DVec2::from_angle(sprite.rotation.into()), f64::from(*STEPS));
    let [first, right, down, last] = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|uv| {
        let offset = turn.rotate((uv - sprite.anchor.as_dvec2()) * sprite.scale.as_dvec2());
        ((sprite.position.truncate().as_dvec2() + offset) * steps).round() / steps
    });
    let from_first = DMat2::from_cols(right - first, down - first).inverse();
    let from_last = DMat2::from_cols(down - last, right - last).inverse();
    move |point| {
        let uv = from_first * (point - first);
        if uv.element_sum() <= 1.0 { uv } else { 1.0 - from_last * (point - last) }
    }
}

/// An opaque picture.
pub struct Composite {
    /// The least and the greatest colour that each pixel may have.
    bounds: Vec<[[u8; 4]; 2]>,
    /// How far each pixel's centre is from the nearest edge of a sprite or a texel.
    clearance: Vec<f64>,
    smooth: bool,
}

impl Composite {
    /// Draws sprites, whose positions are in pixels, in the order given.
    pub fn new(picture: RgbaImage, atlases: &Atlases, sprites: &[Sprite], smooth: bool) -> Self {
        let mut clearance = vec![f64::MAX; picture.len() / 4];
        let mut bounds: Vec<_> = picture.pixels().map(|pixel| [pixel.0; 2]).collect();
        for sprite in sprites {
            let image = atlases.read(sprite.image).unwrap();
            let [from, to] = sprite.uv.corners().map(|uv| (uv.as_dvec2() * sprite.image.size().as_dvec2()).round());
            let (least, greatest) = (from.min(to).as_ivec2(), from.max(to).as_ivec2() - 1);
            let texel = |at: IVec2| {
                let at = at.clamp(least, greatest).as_uvec2();
                light(image.get_pixel(at.x, at.y).0)
            };
            let (unproject, size) = (unprojection(sprite), sprite.scale.as_dvec2().abs());
            for (((x, y, _), bounds), clearance) in picture.enumerate_pixels().zip(&mut bounds).zip(&mut clearance) {
                let uv = unproject(DVec2::new(x.into(), y.into()) + 0.5);
                let (inset, point) = ((uv.min(1.0 - uv) * size).min_element(), from + (to - from) * uv);
                *clearance = clearance.min(inset.abs());
                if inset < 0.0 {
                    continue;
                }
                if !smooth {
                    *clearance = clearance.min(((point - point.round()) * size / (to - from)).abs().min_element());
                }
                let colour = light(sprite.tint)
                    * if smooth {
                        let (first, past) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
                        let row = |y| texel(first + IVec2::new(0, y)).lerp(texel(first + IVec2::new(1, y)), past.x);
                        row(0).lerp(row(1), past.y)
                    } else {
                        texel(point.floor().as_ivec2())
                    };
                let kept = if sprite.blend == Blend::Additive { 1.0 } else { 1.0 - colour.w };
                for (bound, error) in bounds.iter_mut().zip(ERRORS) {
                    let [r, g, b, _] =
                        (colour + light(*bound) * kept).to_array().map(|sum| srgb(sum).saturating_add_signed(error));
                    *bound = [r, g, b, 255];
                }
            }
        }
        Self { bounds, clearance, smooth }
    }

    /// The pixels of a picture that are wrong, each with its index and what it should be.
    pub fn differences(&self, drawn: &RgbaImage) -> Vec<(usize, [u8; 4], [[u8; 4]; 2])> {
        let doubtful = self.clearance.iter().filter(|&&clearance| clearance < DOUBT).count();
        assert!(doubtful * 10 < self.clearance.len(), "too little of the picture is compared");
        let pixels = drawn.pixels().zip(&self.bounds).enumerate();
        let sure = pixels
            .filter(|&(index, _)| self.clearance[index] >= DOUBT)
            .map(|(index, (is, ought))| (index, is.0, *ought));
        sure.filter(|(_, is, [least, most])| (0..4).any(|at| !(least[at]..=most[at]).contains(&is[at]))).collect()
    }

    #[track_caller]
    pub fn assert_equals(&self, drawn: &RgbaImage) {
        let wrong = self.differences(drawn);
        // An approximate sine, or clipping, snaps a few corners the other way. That shows only if a step is more than
        // the doubt, and then only at edges or where texels blend.
        let step = 1.0 / f64::from(*STEPS);
        let is_excused = |&(index, ..): &(usize, _, _)| step > DOUBT && (self.smooth || self.clearance[index] < step);
        assert!(
            wrong.iter().all(is_excused) && wrong.len() * 1000 < self.clearance.len(),
            "{} pixels differ, such as {:?}",
            wrong.len(),
            &wrong[..wrong.len().min(5)]
        );
    }
}
