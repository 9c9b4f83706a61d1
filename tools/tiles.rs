//! How a picture is cut into tiles, each of which the target draws at once.

use ashvox::glam::UVec2;

use crate::shared::values;

/// The largest picture that is drawn at once. Every device allows its sides.
pub const LARGEST_WHOLE: UVec2 = UVec2::new(4096, 2304);
const LONGEST_SIDE: u32 = 2048;
/// A row of tiles is held until it is written, and has at most so many pixels.
const STRIP_PIXELS: u32 = 1 << 24;
/// Tiles start at multiples of this, so that they split no block of a JPEG and no quad of a fragment shader.
const GRAIN: u32 = 16;

pub fn size(text: &str) -> Result<UVec2, String> {
    let size = values::size(text)?;
    if size % GRAIN == UVec2::ZERO { Ok(size) } else { Err(format!("the sides must be multiples of {GRAIN}")) }
}

/// The tiles run row by row from the top left, and the last ones may reach past the picture.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub picture: UVec2,
    pub tile: UVec2,
}

impl Tiling {
    pub fn whole(picture: UVec2) -> Self {
        Self { picture, tile: picture }
    }

    pub fn new(picture: UVec2, tile: Option<UVec2>) -> Self {
        let fits =
            picture.max_element() <= LARGEST_WHOLE.x && picture.element_product() <= LARGEST_WHOLE.element_product();
        let usual = UVec2::new(LONGEST_SIDE, (STRIP_PIXELS / picture.x / GRAIN * GRAIN).clamp(GRAIN, LONGEST_SIDE));
        // As many tiles as of the usual size, with the least waste.
        let even = |side: u32, most: u32| side.div_ceil(side.div_ceil(most)).next_multiple_of(GRAIN);
        match tile {
            None if fits => Self::whole(picture),
            None => Self { picture, tile: UVec2::new(even(picture.x, usual.x), even(picture.y, usual.y)) },
            Some(tile) => Self { picture, tile: tile.min(picture) },
        }
    }

    pub fn is_whole(self) -> bool {
        self.tile == self.picture
    }

    pub fn columns(self) -> usize {
        self.picture.x.div_ceil(self.tile.x) as usize
    }

    pub fn rows(self) -> usize {
        self.picture.y.div_ceil(self.tile.y) as usize
    }

    pub fn count(self) -> usize {
        self.columns() * self.rows()
    }

    /// The top left pixel of a tile.
    pub fn corner(self, index: usize) -> UVec2 {
        UVec2::new((index % self.columns()) as u32, (index / self.columns()) as u32) * self.tile
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_cover_any_picture_in_strips_of_bounded_size() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..2000 {
            let picture = UVec2::from([(); 2].map(|()| 1 + (random.u32(..1 << 18) >> random.u32(..12))));
            let tiling = Tiling::new(picture, None);
            let last = tiling.corner(tiling.count() - 1);
            assert!(last.cmplt(picture).all() && (last + tiling.tile).cmpge(picture).all(), "{picture}");
            assert!(picture.x * tiling.tile.y <= STRIP_PIXELS && tiling.tile.max_element() <= 4096, "{picture}");
            assert_eq!(last % GRAIN, UVec2::ZERO);
        }
    }
}
