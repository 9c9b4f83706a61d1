//! Draws sprites on the CPU, one pixel at a time, from the documented rules alone.

use ashvox::atlas::Atlases;
use ashvox::glam::{DVec2, DVec4, IVec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Blend, Sprite};

/// Rasterisers snap corners to a grid, so a pixel centre this near an edge may fall on either side of it.
const DOUBT: f64 = 1.0 / 128.0;
/// Devices convert to and from sRGB approximately, so each blend may be a step out, which later blends carry on.
const ERRORS: [i8; 2] = [-1, 1];

fn light([r, g, b, alpha]: [u8; 4]) -> DVec4 {
    let linear = |byte| match f64::from(byte) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    DVec4::new(linear(r), linear(g), linear(b), 1.0) * f64::from(alpha) / 255.0
}

fn srgb(light: f64) -> u8 {
    let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (value * 255.0).round() as u8
}

/// An opaque picture.
pub struct Composite {
    /// The least and the greatest colour that each pixel may have.
    bounds: Vec<[[u8; 4]; 2]>,
    /// The pixels that lie on an edge.
    doubtful: Vec<bool>,
}

impl Composite {
    /// Draws sprites, whose positions are in pixels, in the order given.
    pub fn new(picture: RgbaImage, atlases: &Atlases, sprites: &[Sprite], smooth: bool) -> Self {
        let mut doubtful = vec![false; picture.len() / 4];
        let mut bounds: Vec<_> = picture.pixels().map(|pixel| [pixel.0; 2]).collect();
        for sprite in sprites {
            let image = atlases.read(sprite.image).unwrap();
            let [from, to] = sprite.uv.corners().map(|uv| (uv.as_dvec2() * sprite.image.size().as_dvec2()).round());
            let (least, greatest) = (from.min(to).as_ivec2(), from.max(to).as_ivec2() - 1);
            let texel = |at: IVec2| {
                let at = at.clamp(least, greatest).as_uvec2();
                light(image.get_pixel(at.x, at.y).0)
            };
            let (unturn, scale) = (DVec2::from_angle(-f64::from(sprite.rotation)), sprite.scale.as_dvec2());
            let doubt = DOUBT / scale.abs();
            for (((x, y, _), bounds), doubtful) in picture.enumerate_pixels().zip(&mut bounds).zip(&mut doubtful) {
                let offset = DVec2::new(x.into(), y.into()) + 0.5 - sprite.position.truncate().as_dvec2();
                let uv = unturn.rotate(offset) / scale + sprite.anchor.as_dvec2();
                let inset = uv.min(1.0 - uv);
                if inset.cmplt(-doubt).any() {
                    continue;
                }
                let point = from + (to - from) * uv;
                let between_texels = (point - point.round()).abs().cmplt(doubt * (to - from).abs()).any();
                *doubtful |= inset.cmplt(doubt).any() || between_texels && !smooth;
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
        Self { bounds, doubtful }
    }

    /// The pixels of a picture that are wrong, each with its index and what it should be.
    pub fn differences(&self, drawn: &RgbaImage) -> Vec<(usize, [u8; 4], [[u8; 4]; 2])> {
        let doubtful = self.doubtful.iter().filter(|&&doubtful| doubtful).count();
        assert!(doubtful * 10 < self.doubtful.len(), "too little of the picture is compared");
        let pixels = drawn.pixels().zip(&self.bounds).enumerate();
        let sure = pixels.filter(|&(index, _)| !self.doubtful[index]).map(|(index, (is, ought))| (index, is.0, *ought));
        sure.filter(|(_, is, [least, most])| (0..4).any(|at| !(least[at]..=most[at]).contains(&is[at]))).collect()
    }

    #[track_caller]
    pub fn assert_equals(&self, drawn: &RgbaImage) {
        let wrong = self.differences(drawn);
        assert!(wrong.is_empty(), "{} pixels differ, such as {:?}", wrong.len(), &wrong[..wrong.len().min(5)]);
    }
}
