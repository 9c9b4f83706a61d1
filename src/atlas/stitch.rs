//! Stitches a fixed set of textures into pages.
//!
//! Each texture lies on a multiple of the size of its coarsest texel, so it shares no texel with another in any of its
//! mip levels, and nothing can bleed.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;

use super::Texture;
use super::mips::{self, Opacity};
use super::packer::doubled;
use crate::error::{Error, Result, ensure};

/// The largest image that every Vulkan device has.
pub const MAX_PAGE_SIDE: u32 = 4096;
/// The largest texture.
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
    /// The share of its texels that are not holes.
    pub coverage: f32,
}

impl Tile {
    /// Its size in whole texels of its coarsest level.
    fn slot(&self) -> UVec2 {
        self.size.map(|side| side.next_multiple_of(1 << self.last_level))
    }

    /// The mip levels of an image that is to fill the tile, each with its number and its corner in that level.
    pub fn levels(&self, image: &RgbaImage) -> impl Iterator<Item = ((u32, UVec2), RgbaImage)> {
        (0..).map(|level| (level, self.corner >> level)).zip(mips::chain(image, self.opacity))
    }
}

/// Pages of one size, to be the layers of one image.
pub struct Stitched {
    pub size: UVec2,
    pub pages: u32,
    /// For each mip level, the sRGB texels of every page in turn.
    pub levels: Vec<Vec<u8>>,
    /// One for each texture, in order.
    pub tiles: Vec<Tile>,
}

impl Stitched {
    pub fn new(textures: &[Texture], max_side: u32) -> Result<Self> {
        let tile = |texture: &Texture| {
            let (size, opacity) = (texture.size(), texture.opacity());
            let coverage = if opacity == Opacity::Opaque { 1.0 } else { texture.coverage() };
            Tile { page: 0, corner: UVec2::ZERO, size, last_level: mips::last_level(size, opacity), opacity, coverage }
        };
        let mut tiles: Vec<_> = textures.iter().map(tile).collect();
        let slots: Vec<_> = tiles.iter().map(Tile::slot).collect();
        let mut size = slots.iter().copied().fold(UVec2::ONE, UVec2::max).map(u32::next_power_of_two);
        ensure!(size.max_element() <= max_side, Limit, "a texture is larger than the atlas, {max_side} pixels a side");
        // Mip levels add a third.
        let texels = |size: UVec2| size.as_u64vec2().element_product() * 4 / 3;
        let area: u64 = slots.iter().copied().map(texels).sum();
        ensure!(area <= MAX_TEXELS, Limit, "the block textures take {area} texels, and at most {MAX_TEXELS} fit");

        let (pages, places) = loop {
            let largest = size.min_element() == max_side;
            if largest || texels(size) >= area {
                let (pages, places) = pack(&tiles, size);
                if largest || pages == 1 {
                    break (pages, places);
                }
            }
            size = doubled(size);
        };
        let fits = pages <= MAX_PAGES && pages as u64 * texels(size) <= MAX_TEXELS;
        ensure!(fits, Limit, "the block textures need {pages} atlas pages of {max_side} pixels, which is too many");

        tiles.iter_mut().zip(places).for_each(|(tile, place)| (tile.page, tile.corner) = place);
        let level = |level: u32| {
            bytemuck::allocation::try_zeroed_vec(4 * pages * (size >> level).as_usizevec2().element_product())
        };
        let levels =
            (0..=tiles.iter().map(|tile| tile.last_level).max().unwrap_or(0)).map(level).collect::<Result<_, _>>();
        let levels = levels
            .map_err(|()| Error::Limit(format!("there is not enough memory for {pages} pages of block textures")))?;
        let mut stitched = Self { size, pages: pages as u32, levels, tiles };
        stitched.paint(textures);
        Ok(stitched)
    }

    pub fn bytes(&self) -> u64 {
        self.levels.iter().map(|level| level.len() as u64).sum()
    }

    fn paint(&mut self, textures: &[Texture]) {
        let (size, levels) = (self.size.as_usizevec2(), Mutex::new(&mut self.levels));
        textures.par_iter().zip(&self.tiles).for_each(|(texture, tile)| {
            let chain = tile.levels(&texture.frames[0]);
            let mut levels = levels.lock().unwrap_or_else(PoisonError::into_inner);
            for ((level, corner), image) in chain {
                for (y, row) in (corner.y as usize..).zip(image.chunks_exact(4 * image.width() as usize)) {
                    let start = (tile.page as usize * (size.y >> level) + y) * (size.x >> level) + corner.x as usize;
                    levels[level as usize][4 * start..][..row.len()].copy_from_slice(row);
                }
            }
        });
    }
}

/// Puts the tiles on shelves, the tallest first. Returns the number of pages used, and each tile's page and corner.
fn pack(tiles: &[Tile], page_size: UVec2) -> (usize, Vec<(u32, UVec2)>) {
    let mut order: Vec<_> = (0..tiles.len()).collect();
    order.sort_by_key(|&index| Reverse((tiles[index].slot().y, tiles[index].last_level)));
    let (mut page, mut next, mut shelf_height) = (0, UVec2::ZERO, 0);
    let mut places = vec![(0, UVec2::ZERO); tiles.len()];
    for index in order {
        let slot = tiles[index].slot();
        next.x = next.x.next_multiple_of(1 << tiles[index].last_level);
        if next.x + slot.x > page_size.x || !(slot.y..2 * slot.y).contains(&shelf_height) {
            // No later tile needs a coarser alignment than the shelf's height.
            (next, shelf_height) =
                (UVec2::new(0, (next.y + shelf_height).next_multiple_of(1 << slot.y.ilog2())), slot.y);
        }
        if next.y + slot.y > page_size.y {
            (page, next) = (page + 1, UVec2::ZERO);
        }
        places[index] = (page, next);
        next.x += slot.x;
    }
    (page as usize + 1, places)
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
                    let (min, size) = (tile.corner >> level, atlas.size >> level);
                    let max = (tile.corner + tile.size - 1) >> level;
                    assert!(max.cmplt(size).all() && min << level == tile.corner);
                    for (x, y) in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| (x, y))) {
                        let at = 4 * ((tile.page * size.y + y) * size.x + x) as usize;
                        assert_eq!(atlas.levels[level as usize][at..at + 4], [id, 9, 9, 255]);
                        assert!(taken.insert((level, at)), "two tiles share a texel");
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
