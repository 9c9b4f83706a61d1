//! Stitches textures into pages, which grow without moving any.
//!
//! Each texture lies on a multiple of the size of its coarsest texel, so it shares no texel with another in any of its
//! mip levels, and nothing can bleed.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;

use super::Texture;
use super::mips::{self, Opacity};
use super::packer::doubled;
use super::shelves::Shelves;
use crate::error::{Error, Result, ensure};

/// The largest image that every Vulkan device has.
pub const MAX_PAGE_SIDE: u32 = 4096;
/// The largest texture.
pub const MAX_TEXTURE_SIDE: u32 = MAX_PAGE_SIDE / 2;
/// This many texels fit the largest allocation that every device has.
const MAX_TEXELS: u64 = 15 << 24;
const MAX_PAGES: u32 = 256;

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
    /// Short of its place.
    fn of(texture: &Texture) -> Self {
        let (size, opacity) = (texture.size(), texture.opacity());
        let coverage = if opacity == Opacity::Opaque { 1.0 } else { texture.coverage() };
        Self { page: 0, corner: UVec2::ZERO, size, last_level: mips::last_level(size, opacity), opacity, coverage }
    }

    /// Its size in whole texels of its coarsest level.
    fn slot(&self) -> UVec2 {
        self.size.map(|side| side.next_multiple_of(1 << self.last_level))
    }

    /// The mip levels of an image that is to fill the tile.
    pub fn levels(&self, image: &RgbaImage) -> impl Iterator<Item = Texels> {
        (0..).zip(mips::chain(image, self.opacity)).map(|(level, image)| Texels {
            level,
            pages: self.page..self.page + 1,
            corner: self.corner >> level,
            size: image.dimensions().into(),
            bytes: image.into_raw().into(),
        })
    }
}

/// The content of a rectangle of one mip level.
#[derive(Clone)]
pub struct Texels {
    pub level: u32,
    pub pages: Range<u32>,
    pub corner: UVec2,
    pub size: UVec2,
    /// In sRGB, each page in turn.
    pub bytes: Arc<Vec<u8>>,
}

/// Pages of one size, to be the layers of one image.
#[derive(Clone)]
pub struct Stitched {
    pub size: UVec2,
    pub levels: u32,
    /// How many of them [`Self::new`] painted whole. Added tiles go over those.
    pub whole_levels: usize,
    shelves: Shelves,
}

impl Default for Stitched {
    fn default() -> Self {
        Self { size: UVec2::ONE, levels: 1, whole_levels: 0, shelves: Shelves::default() }
    }
}

impl Stitched {
    /// The least pages that hold these textures, a tile for each, and the whole of every mip level.
    pub fn new(textures: &[&Texture], max_side: u32) -> Result<(Self, Vec<Tile>, Vec<Texels>)> {
        let mut tiles: Vec<_> = textures.iter().map(|texture| Tile::of(texture)).collect();
        let mut size = largest_slot(&tiles, max_side)?.map(u32::next_power_of_two);
        let area: u64 = tiles.iter().map(|tile| texels(tile.slot())).sum();
        ensure!(area <= MAX_TEXELS, Limit, "the block textures take {area} texels, and at most {MAX_TEXELS} fit");
        let stitched = loop {
            let (mut stitched, largest) = (Self { size, ..Self::default() }, size.min_element() == max_side);
            if (largest || texels(size) >= area)
                && tallest_first(&mut tiles).all(|tile| stitched.try_place(tile, max_side))
            {
                break stitched;
            }
            size = doubled(size);
        };
        stitched.check_size()?;
        let levels = stitched.paint(textures, &tiles)?;
        Ok((Self { whole_levels: levels.len(), ..stitched }, tiles, levels))
    }

    /// Finds room for more textures, and returns their tiles and their own texels. It runs on this thread alone.
    pub fn add(&mut self, textures: &[&Texture], max_side: u32) -> Result<(Vec<Tile>, Vec<Texels>)> {
        let mut tiles: Vec<_> = textures.iter().map(|texture| Tile::of(texture)).collect();
        largest_slot(&tiles, max_side)?;
        for tile in tallest_first(&mut tiles) {
            while !self.try_place(tile, max_side) {
                self.size = doubled(self.size);
            }
        }
        self.check_size()?;
        let levels = textures.iter().zip(&tiles).flat_map(|(texture, tile)| tile.levels(&texture.frames[0])).collect();
        Ok((tiles, levels))
    }

    pub fn pages(&self) -> u32 {
        self.shelves.pages()
    }

    pub fn bytes(&self) -> u64 {
        (0..self.levels).map(|level| self.bytes_of(level) as u64).sum()
    }

    fn bytes_of(&self, level: u32) -> usize {
        4 * self.pages() as usize * (self.size >> level).as_usizevec2().element_product()
    }

    /// A second page comes only once the first is as large as it may be.
    fn try_place(&mut self, tile: &mut Tile, max_side: u32) -> bool {
        let is_largest = self.size.min_element() == max_side;
        let Some(place) = self.shelves.place(tile.slot(), 1 << tile.last_level, self.size, is_largest) else {
            return false;
        };
        (tile.page, tile.corner) = place;
        self.levels = self.levels.max(tile.last_level + 1);
        true
    }

    fn check_size(&self) -> Result<()> {
        let (pages, side) = (self.pages(), self.size.x);
        let fits = pages <= MAX_PAGES && u64::from(pages) * texels(self.size) <= MAX_TEXELS;
        ensure!(fits, Limit, "the block textures need {pages} atlas pages of {side} pixels, which is too many");
        Ok(())
    }

    fn paint(&self, textures: &[&Texture], tiles: &[Tile]) -> Result<Vec<Texels>> {
        let (size, pages) = (self.size.as_usizevec2(), self.pages());
        let levels = (0..self.levels).map(|level| bytemuck::allocation::try_zeroed_vec(self.bytes_of(level)));
        let mut levels: Vec<Vec<u8>> = levels
            .collect::<Result<_, _>>()
            .map_err(|()| Error::Limit(format!("there is not enough memory for {pages} pages of block textures")))?;
        let shared = Mutex::new(&mut levels);
        textures.par_iter().zip(tiles).for_each(|(texture, tile)| {
            let chain = tile.levels(&texture.frames[0]);
            let mut levels = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for Texels { level, corner, size: own_size, bytes, .. } in chain {
                for (y, row) in (corner.y as usize..).zip(bytes.chunks_exact(4 * own_size.x as usize)) {
                    let start = (tile.page as usize * (size.y >> level) + y) * (size.x >> level) + corner.x as usize;
                    levels[level as usize][4 * start..][..row.len()].copy_from_slice(row);
                }
            }
        });
        let whole = |(level, bytes): (u32, Vec<u8>)| Texels {
            level,
            pages: 0..pages,
            corner: UVec2::ZERO,
            size: self.size >> level,
            bytes: bytes.into(),
        };
        Ok((0..).zip(levels).map(whole).collect())
    }
}

/// Mip levels add a third.
fn texels(size: UVec2) -> u64 {
    size.as_u64vec2().element_product() * 4 / 3
}

fn largest_slot(tiles: &[Tile], max_side: u32) -> Result<UVec2> {
    let size = tiles.iter().map(Tile::slot).fold(UVec2::ONE, UVec2::max);
    ensure!(size.max_element() <= max_side, Limit, "a texture is larger than the atlas, {max_side} pixels a side");
    Ok(size)
}

fn tallest_first(tiles: &mut [Tile]) -> impl Iterator<Item = &mut Tile> {
    let mut order = Vec::from_iter(tiles);
    order.sort_by_key(|tile| Reverse((tile.slot().y, tile.last_level)));
    order.into_iter()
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
            let (textures, max_side) = (Vec::from_iter(&textures), if seed % 2 == 0 { 256 } else { 4096 });
            let (first, later) = textures.split_at([200, 60, 0][seed as usize / 2]);
            let (mut atlas, mut tiles, mut texels) = Stitched::new(first, max_side).unwrap();
            for few in later.chunks(3) {
                let added = atlas.add(few, max_side).unwrap();
                tiles.extend(added.0);
                texels.extend(added.1);
            }
            assert_eq!(atlas.pages() > 1, seed % 2 == 0);
            let mut painted = rustc_hash::FxHashMap::default();
            for Texels { level, pages, corner, size, bytes } in &texels {
                let rows = pages.clone().flat_map(|page| (0..size.y).map(move |y| (page, corner.y + y)));
                let places = rows.flat_map(|(page, y)| (0..size.x).map(move |x| (*level, page, corner.x + x, y)));
                painted.extend(places.zip(bytes.as_chunks::<4>().0));
            }
            for (id, tile) in (0..).zip(&tiles) {
                assert!(tile.last_level < atlas.levels && tile.page < atlas.pages());
                for level in 0..=tile.last_level {
                    let (min, size) = (tile.corner >> level, atlas.size >> level);
                    let max = (tile.corner + tile.size - 1) >> level;
                    assert!(max.cmplt(size).all() && min << level == tile.corner);
                    for (x, y) in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| (x, y))) {
                        // It is taken out, so no other tile can have it too.
                        assert_eq!(painted.remove(&(level, tile.page, x, y)), Some(&[id, 9, 9, 255]));
                    }
                }
            }
        }
    }

    #[test]
    fn a_texture_past_the_page_is_refused() {
        assert!(Stitched::new(&[&Texture::still(RgbaImage::new(65, 1))], 64).is_err());
    }
}
