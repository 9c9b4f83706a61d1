//! Stitches a fixed set of textures into pages.
//!
//! Each texture has its mip levels stacked to its right, and shaders fetch single texels from within one level, so
//! nothing can bleed and no gutter or alignment is needed.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;

use super::Texture;
use super::mips::{self, Opacity};
use super::packer::{Packer, doubled};
use crate::error::{Error, Result, ensure};

/// The largest image that every Vulkan device has.
pub const MAX_PAGE_SIDE: u32 = 4096;
/// The largest texture, which leaves room for its mip levels.
pub const MAX_TEXTURE_SIDE: u32 = MAX_PAGE_SIDE / 2;
/// This many texels fit the largest allocation that every device has.
const MAX_TEXELS: u64 = 15 << 24;
const MAX_PAGES: usize = 256;

/// Where a texture lies.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub page: u32,
    pub corner: UVec2,
    pub size: UVec2,
    pub last_level: u32,
    pub opacity: Opacity,
}

impl Tile {
    /// Where a level starts within the tile's slot. `tile_texel` in `surface.glsl` agrees.
    fn level_offset(&self, level: u32) -> UVec2 {
        let last_row = self.size.y - 1;
        level
            .checked_sub(1)
            .map_or(UVec2::ZERO, |above| UVec2::new(self.size.x, last_row - (last_row >> above) + above))
    }

    fn slot(&self) -> UVec2 {
        let end = |level| self.level_offset(level) + ((self.size - 1) >> level) + 1;
        (0..=self.last_level).map(end).fold(UVec2::ZERO, UVec2::max)
    }

    /// The mip levels of an image that is to fill the tile, each with its corner on the page.
    pub fn levels(&self, image: &RgbaImage) -> Vec<(UVec2, RgbaImage)> {
        (0..).map(|level| self.corner + self.level_offset(level)).zip(mips::chain(image, self.opacity)).collect()
    }
}

/// Pages of one size, to be the layers of one image.
pub struct Stitched {
    pub size: UVec2,
    pub pages: u32,
    /// The sRGB texels of every page in turn.
    pub texels: Vec<u8>,
    /// One for each texture, in order.
    pub tiles: Vec<Tile>,
}

impl Stitched {
    pub fn new(textures: &[Texture], max_side: u32) -> Result<Self> {
        let tile = |texture: &Texture| {
            let (size, opacity) = (texture.size(), texture.opacity());
            Tile { page: 0, corner: UVec2::ZERO, size, last_level: mips::last_level(size, opacity), opacity }
        };
        let mut tiles: Vec<_> = textures.iter().map(tile).collect();
        let slots: Vec<_> = tiles.iter().map(Tile::slot).collect();
        let mut size = slots.iter().copied().fold(UVec2::ONE, UVec2::max).map(u32::next_power_of_two);
        ensure!(size.max_element() <= max_side, Limit, "a texture is larger than the atlas, {max_side} pixels a side");
        let texels = |size: UVec2| size.as_u64vec2().element_product();
        let area: u64 = slots.iter().copied().map(texels).sum();
        ensure!(area <= MAX_TEXELS, Limit, "the block textures take {area} texels, and at most {MAX_TEXELS} fit");

        let (pages, places) = loop {
            let largest = size.min_element() == max_side;
            if largest || texels(size) >= area {
                let (pages, places) = pack(&slots, size);
                if largest || pages == 1 {
                    break (pages, places);
                }
            }
            size = doubled(size);
        };
        let fits = pages <= MAX_PAGES && pages as u64 * texels(size) <= MAX_TEXELS;
        ensure!(fits, Limit, "the block textures need {pages} atlas pages of {max_side} pixels, which is too many");

        tiles.iter_mut().zip(places).for_each(|(tile, place)| (tile.page, tile.corner) = place);
        let texels = bytemuck::allocation::try_zeroed_vec(4 * pages * texels(size) as usize)
            .map_err(|()| Error::Limit(format!("there is not enough memory for {pages} pages of block textures")))?;
        let mut stitched = Self { size, pages: pages as u32, texels, tiles };
        stitched.paint(textures);
        Ok(stitched)
    }

    fn paint(&mut self, textures: &[Texture]) {
        let (size, texels) = (self.size.as_usizevec2(), Mutex::new(&mut self.texels));
        textures.par_iter().zip(&self.tiles).for_each(|(texture, tile)| {
            let chain = tile.levels(&texture.frames[0]);
            let mut texels = texels.lock().unwrap_or_else(PoisonError::into_inner);
            for (corner, image) in chain {
                for (y, row) in (corner.y as usize..).zip(image.chunks_exact(4 * image.width() as usize)) {
                    let start = (tile.page as usize * size.y + y) * size.x + corner.x as usize;
                    texels[4 * start..][..row.len()].copy_from_slice(row);
                }
            }
        });
    }
}

/// The number of pages used, and each slot's page and corner.
fn pack(slots: &[UVec2], page_size: UVec2) -> (usize, Vec<(u32, UVec2)>) {
    let mut order: Vec<_> = (0..slots.len()).collect();
    order.sort_by_key(|&index| Reverse((slots[index].min_element(), slots[index].max_element())));
    let mut pages = vec![Packer::new(page_size)];
    let mut places = vec![(0, UVec2::ZERO); slots.len()];
    for index in order {
        places[index] = loop {
            match (0..).zip(&mut pages).find_map(|(page, packer)| Some((page, packer.insert(slots[index])?))) {
                Some(place) => break place,
                None => pages.push(Packer::new(page_size)),
            }
        };
    }
    (pages.len(), places)
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn every_texel_of_every_level_of_a_tile_is_its_own() {
        for seed in 0..6 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut side = || random.choice([1, 3, 16, 16, 16, 20, 32, 48, 128]).unwrap();
            let textures: Vec<_> = (0..200)
                .map(|id| Texture::still(RgbaImage::from_pixel(side(), side(), Rgba([id, 9, 9, 255]))))
                .collect();
            let atlas = Stitched::new(&textures, if seed % 2 == 0 { 256 } else { 4096 }).unwrap();
            assert_eq!(atlas.pages > 1, seed % 2 == 0);
            let mut taken = rustc_hash::FxHashSet::default();
            for (id, tile) in (0..).zip(&atlas.tiles) {
                for level in 0..=tile.last_level {
                    let min = tile.corner + tile.level_offset(level);
                    let max = min + ((tile.size - 1) >> level);
                    assert!(max.cmplt(atlas.size).all());
                    for (x, y) in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| (x, y))) {
                        let at = 4 * ((tile.page * atlas.size.y + y) * atlas.size.x + x) as usize;
                        assert_eq!(atlas.texels[at..at + 4], [id, 9, 9, 255]);
                        assert!(taken.insert(at), "two levels share a texel");
                    }
                }
            }
        }
    }

    #[test]
    fn a_texture_past_the_page_is_refused() {
        assert!(Stitched::new(&[Texture::still(RgbaImage::new(65, 1))], 64).is_err());
    }
}
