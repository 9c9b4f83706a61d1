//! The set of atlases that a frame draws from.

use std::collections::BTreeMap;
use std::fmt;

use glam::UVec2;
use image::RgbaImage;

use super::MAX_PAGE_SIDE;
use super::handle::{AtlasId, AtlasOptions, ImageId, Placement, Usage};
use super::page::Page;
use crate::error::{Error, Result, ensure};

/// An atlas of this side is 1 GiB, the largest allocation that every device has.
const GREATEST_SIDE: u32 = 16384;

/// Atlases and their images, in sRGB with straight alpha.
///
/// The pixels are kept here, so any number of renderers can draw from one set, and it outlives a lost device.
/// A handle that was freed, or is of another set, is [`Error::Invalid`] wherever it is used.
pub struct Atlases {
    pages: BTreeMap<AtlasId, Page>,
    /// The pages of the automatic atlas, the oldest first.
    automatic: Vec<AtlasId>,
    max_side: u32,
}

impl Default for Atlases {
    fn default() -> Self {
        Self::new()
    }
}

impl Atlases {
    /// An empty set whose atlases are at most 4,096 texels a side, which every device allows.
    pub fn new() -> Self {
        Self::with_max_side(MAX_PAGE_SIDE)
    }

    /// An empty set with another limit, such as [`Gpu::max_image_side`](crate::Gpu::max_image_side). It is rounded
    /// down to a power of two, and is at most 16,384.
    pub fn with_max_side(side: u32) -> Self {
        Self { pages: BTreeMap::new(), automatic: Vec::new(), max_side: 1 << side.clamp(1, GREATEST_SIDE).ilog2() }
    }

    /// Makes an atlas that lives until [`Self::free_atlas`]. The name is for errors and [`Usage`].
    ///
    /// # Errors
    /// [`Error::Invalid`] unless its sides are powers of two, and [`Error::Limit`] if one is past the set's limit.
    pub fn create_atlas(&mut self, name: &str, AtlasOptions { size, fixed }: AtlasOptions) -> Result<AtlasId> {
        let UVec2 { x, y } = size;
        ensure!(x.is_power_of_two() && y.is_power_of_two(), Invalid, "an atlas's sides are powers of two, not {x}x{y}");
        self.check_size("an atlas", size)?;
        let (atlas, greatest) = (AtlasId::new(), if fixed { size } else { UVec2::splat(self.max_side) });
        self.pages.insert(atlas, Page::new(name, Placement::Named(atlas), size, greatest));
        Ok(atlas)
    }

    /// Frees a named atlas with all its images. Renderers give its memory back once their frames in flight are done.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is a live atlas from [`Self::create_atlas`] of this set.
    pub fn free_atlas(&mut self, atlas: AtlasId) -> Result<()> {
        self.check_named(atlas)?;
        self.pages.remove(&atlas);
        Ok(())
    }

    /// Adds an image to the automatic atlas, which takes another page when it can grow no more.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it has no texels, and [`Error::Limit`] if a side is past the set's limit.
    pub fn add(&mut self, pixels: RgbaImage) -> Result<ImageId> {
        self.add_to(Placement::Automatic, pixels)
    }

    /// Adds an image to a named atlas, or as [`Placement`] says.
    ///
    /// # Errors
    /// As for [`Self::add`] and [`Self::free_atlas`]. A full atlas is [`Error::Limit`], and is unchanged.
    pub fn add_to(&mut self, placement: impl Into<Placement>, pixels: RgbaImage) -> Result<ImageId> {
        let (placement, size) = (placement.into(), UVec2::from(pixels.dimensions()));
        self.check_size("an image", size)?;
        let candidates = match &placement {
            Placement::Automatic => &self.automatic[..],
            Placement::Named(atlas) => self.check_named(*atlas).map(|_| std::slice::from_ref(atlas))?,
            Placement::Unmanaged => &[],
        };
        let is_bound = placement != Placement::Automatic;
        let room =
            candidates.iter().find_map(|&atlas| Some((atlas, self.pages.get_mut(&atlas)?.make_room(size, is_bound)?)));
        let (atlas, lease) = match room {
            Some(room) => room,
            None => {
                let greatest = UVec2::splat(self.max_side);
                let mut page = match placement {
                    Placement::Named(atlas) => return Err(full(self.check_named(atlas)?, size)),
                    Placement::Unmanaged => Page::new("unmanaged", placement, size, size),
                    Placement::Automatic => {
                        Page::new("automatic", placement, AtlasOptions::default().size.min(greatest), greatest)
                    }
                };
                let (atlas, lease) = (AtlasId::new(), page.make_room(size, true).ok_or_else(|| full(&page, size))?);
                self.pages.insert(atlas, page);
                self.automatic.extend((placement == Placement::Automatic).then_some(atlas));
                (atlas, lease)
            }
        };
        let image = ImageId::new(atlas, size);
        self.page_mut(atlas)?.settle(image, lease, pixels);
        Ok(image)
    }

    /// Whether the image is of this set, and neither it nor its atlas has been freed.
    pub fn contains(&self, image: ImageId) -> bool {
        self.pages.get(&image.atlas()).is_some_and(|page| page.contains(image))
    }

    /// Frees an image for good. Its room is reused.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the image has been freed, or is of another set.
    pub fn free(&mut self, image: ImageId) -> Result<()> {
        let page = self.home_mut(image)?;
        page.remove(image);
        if page.is_empty() && !matches!(page.placement, Placement::Named(_)) {
            self.pages.remove(&image.atlas());
            self.automatic.retain(|&atlas| atlas != image.atlas());
        }
        Ok(())
    }

    /// Gives up an image's pixels and room, but keeps its handle. From then on it reads and draws as transparent,
    /// and takes room on the same atlas again when it is next written to or drawn into.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the image has been freed, or is of another set.
    pub fn deallocate(&mut self, image: ImageId) -> Result<()> {
        self.home_mut(image).map(|page| page.deallocate(image))
    }

    /// Replaces a rectangle of an image, whose top left is `corner`. The next frame uploads just what was written.
    ///
    /// # Errors
    /// As for [`Self::free`], and [`Error::Invalid`] if the rectangle is not within the image. [`Error::Limit`] if the
    /// image was deallocated and its atlas is now full.
    pub fn write(&mut self, image: ImageId, corner: impl Into<UVec2>, pixels: &RgbaImage) -> Result<()> {
        let (corner, size, whole) = (corner.into(), UVec2::from(pixels.dimensions()), image.size());
        let within = size.min_element() > 0 && corner.saturating_add(size).cmple(whole).all();
        ensure!(within, Invalid, "{size} texels at {corner} are not a part of an image of {whole}");
        let page = self.home_mut(image)?;
        if page.corner(image).is_none() {
            let lease = page.make_room(whole, true).ok_or_else(|| full(page, whole))?;
            page.settle(image, lease, RgbaImage::new(whole.x, whole.y));
        }
        page.write(image, corner, pixels);
        Ok(())
    }

    /// A copy of an image's pixels, with all that was written and drawn into it.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the image has been freed, or is of another set.
    pub fn read(&self, image: ImageId) -> Result<RgbaImage> {
        Ok(self.home(image)?.pixels(image).cloned().unwrap_or_else(|| RgbaImage::new(image.size().x, image.size().y)))
    }

    /// Packs an atlas's images afresh, and shrinks it as far as they and its initial size allow.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the atlas has been freed, or is of another set.
    pub fn compact(&mut self, atlas: AtlasId) -> Result<()> {
        self.page_mut(atlas).map(Page::compact)
    }

    /// The bytes that an atlas uses and wastes.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the atlas has been freed, or is of another set.
    pub fn usage(&self, atlas: AtlasId) -> Result<Usage<'_>> {
        Ok(self.page(atlas)?.usage(atlas))
    }

    /// Every atlas, the oldest first: named, automatic, and those of unmanaged images.
    pub fn ids(&self) -> impl Iterator<Item = AtlasId> {
        self.pages.keys().copied()
    }

    pub(crate) fn max_side(&self) -> u32 {
        self.max_side
    }

    pub(crate) fn find(&self, atlas: AtlasId) -> Option<&Page> {
        self.pages.get(&atlas)
    }

    pub(crate) fn page(&self, atlas: AtlasId) -> Result<&Page> {
        self.find(atlas).ok_or_else(|| gone("atlas"))
    }

    fn page_mut(&mut self, atlas: AtlasId) -> Result<&mut Page> {
        self.pages.get_mut(&atlas).ok_or_else(|| gone("atlas"))
    }

    /// The atlas of a live image.
    pub(crate) fn home(&self, image: ImageId) -> Result<&Page> {
        Some(self.page(image.atlas())?).filter(|page| page.contains(image)).ok_or_else(|| gone("image"))
    }

    fn home_mut(&mut self, image: ImageId) -> Result<&mut Page> {
        self.home(image)?;
        self.page_mut(image.atlas())
    }

    fn check_named(&self, atlas: AtlasId) -> Result<&Page> {
        let page = self.page(atlas)?;
        let named = page.placement == Placement::Named(atlas);
        ensure!(named, Invalid, "the atlas is {}, and only one from `create_atlas` can be used so", page.name);
        Ok(page)
    }

    fn check_size(&self, what: &str, size: UVec2) -> Result<()> {
        let (UVec2 { x, y }, most) = (size, self.max_side);
        ensure!(size.min_element() > 0, Invalid, "{what} of {x}x{y} has no texels");
        ensure!(size.max_element() <= most, Limit, "{what} of {x}x{y} is past the limit of {most} texels a side");
        Ok(())
    }
}

impl fmt::Debug for Atlases {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.pages.iter().map(|(&atlas, page)| page.usage(atlas))).finish()
    }
}

fn gone(what: &str) -> Error {
    Error::Invalid(format!("the {what} has been freed, or belongs to another set of atlases"))
}

fn full(page: &Page, UVec2 { x, y }: UVec2) -> Error {
    Error::Limit(format!("the atlas {:?} has no room for an image of {x}x{y}: free some, or use another", page.name))
}
