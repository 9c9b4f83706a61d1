//! One atlas: its images, where they lie, and how it grows and shrinks.

use std::cmp::Reverse;
use std::sync::{Arc, Weak};

use glam::UVec2;
use image::{RgbaImage, imageops};
use rustc_hash::FxHashMap;

use super::handle::{AtlasId, ImageId, Placement, Usage};
use super::journal::Journal;
use super::packer::{Lease, Packer, doubled};

const TEXEL_BYTES: u64 = 4;

struct Resident {
    lease: Lease,
    pixels: RgbaImage,
    /// The journal's version when it last changed or moved.
    version: u64,
}

/// A rectangle of texels that a copy of the atlas lacks.
pub struct Patch<'a> {
    /// Its least corner on the atlas.
    pub corner: UVec2,
    pub size: UVec2,
    image: &'a RgbaImage,
    from: UVec2,
}

impl Patch<'_> {
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        let [from, size] = [self.from, self.size].map(|pair| pair.as_usizevec2());
        let rows = self.image.chunks_exact(4 * self.image.width() as usize).skip(from.y).take(size.y);
        rows.map(move |row| &row[4 * from.x..][..4 * size.x])
    }
}

pub struct Page {
    pub(super) name: String,
    pub(super) placement: Placement,
    size: UVec2,
    least_size: UVec2,
    greatest_size: UVec2,
    packer: Packer,
    /// By serial number. An image that is deallocated has no resident.
    images: FxHashMap<u64, Option<Resident>>,
    used_texels: u64,
    /// Packing afresh at the same size will find no room for an image as wide and as high as this.
    hopeless: UVec2,
    journal: Journal,
    /// Lives as long as a texture of this atlas is of any use.
    texture_life: Arc<()>,
}

impl Page {
    pub(super) fn new(name: &str, placement: Placement, least_size: UVec2, greatest_size: UVec2) -> Self {
        Self {
            name: name.to_owned(),
            placement,
            size: least_size,
            least_size,
            greatest_size,
            packer: Packer::new(least_size),
            images: FxHashMap::default(),
            used_texels: 0,
            hopeless: UVec2::ZERO,
            journal: Journal::default(),
            texture_life: Arc::default(),
        }
    }

    pub(super) fn contains(&self, image: ImageId) -> bool {
        self.images.contains_key(&image.serial)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.images.is_empty()
    }

    fn resident(&self, image: ImageId) -> Option<&Resident> {
        self.images.get(&image.serial)?.as_ref()
    }

    fn residents(&self) -> impl Iterator<Item = (u64, &Resident)> {
        self.images.iter().filter_map(|(&serial, resident)| Some((serial, resident.as_ref()?)))
    }

    pub(super) fn pixels(&self, image: ImageId) -> Option<&RgbaImage> {
        Some(&self.resident(image)?.pixels)
    }

    /// Where an image lies, unless it is deallocated.
    pub fn corner(&self, image: ImageId) -> Option<UVec2> {
        Some(self.resident(image)?.lease.corner)
    }

    /// Finds room, if need be by moving the images and growing. A failure moves nothing.
    ///
    /// Only for an image that has nowhere else to go is a full atlas packed afresh.
    pub(super) fn make_room(&mut self, size: UVec2, is_bound: bool) -> Option<Lease> {
        self.packer.lease(size).or_else(|| {
            // An atlas that is over three quarters full grows, or it would be packed afresh for nearly every image.
            let roomy = 4 * (self.used_texels + texels(size)) <= 3 * texels(self.size);
            let is_cornered = is_bound && self.size == self.greatest_size;
            let may_stay = size.cmplt(self.hopeless).any() && (roomy || is_cornered);
            let first = if may_stay { self.size } else { self.grown(self.size)? };
            let lease = self.repack(first, self.greatest_size, Some(size)).flatten();
            if lease.is_none() {
                self.hopeless = size;
            }
            lease
        })
    }

    /// Puts an image in the room that was just made for it.
    pub(super) fn settle(&mut self, image: ImageId, lease: Lease, pixels: RgbaImage) {
        if self.used_texels == 0 {
            self.texture_life = Arc::default();
        }
        self.used_texels += texels(image.size());
        let version = self.journal.note(image.serial, [UVec2::ZERO, image.size()]);
        self.images.insert(image.serial, Some(Resident { lease, pixels, version }));
    }

    /// The image has room, and the pixels lie within it.
    pub(super) fn write(&mut self, image: ImageId, corner: UVec2, pixels: &RgbaImage) {
        if let Some(Some(resident)) = self.images.get_mut(&image.serial) {
            imageops::replace(&mut resident.pixels, pixels, corner.x.into(), corner.y.into());
            resident.version = self.journal.note(image.serial, [corner, corner + UVec2::from(pixels.dimensions())]);
        }
    }

    pub(super) fn deallocate(&mut self, image: ImageId) {
        let Some(resident) = self.images.get_mut(&image.serial).and_then(Option::take) else { return };
        self.packer.release(resident.lease);
        self.used_texels -= texels(image.size());
        self.hopeless = UVec2::MAX;
        if self.used_texels == 0 {
            self.compact();
            self.texture_life = Arc::default();
        }
    }

    pub(super) fn remove(&mut self, image: ImageId) {
        self.deallocate(image);
        self.images.remove(&image.serial);
    }

    /// If the images do not pack into the present size afresh, they stay where they are.
    pub(super) fn compact(&mut self) {
        self.repack(self.least_size, self.size, None);
    }

    fn grown(&self, size: UVec2) -> Option<UVec2> {
        Some(doubled(size).min(self.greatest_size)).filter(|&grown| grown != size)
    }

    /// Packs every image afresh, the largest first, into the least size from `first` to `last` that holds them and
    /// a newcomer. If one does, returns the newcomer's lease.
    fn repack(&mut self, first: UVec2, last: UVec2, newcomer: Option<UVec2>) -> Option<Option<Lease>> {
        let needed = self.used_texels + newcomer.map_or(0, texels);
        if needed > texels(last) {
            return None;
        }
        let residents = self.residents().map(|(serial, resident)| (resident.pixels.dimensions().into(), Some(serial)));
        let mut wanted: Vec<(UVec2, _)> = residents.chain(newcomer.map(|size| (size, None))).collect();
        wanted.sort_unstable_by_key(|&(size, serial)| (Reverse((size.y, size.x)), serial));
        let pack = |size| {
            let mut packer = Packer::new(size);
            let leases: Option<Vec<_>> = wanted.iter().map(|&(size, _)| packer.lease(size)).collect();
            Some((size, packer, leases?))
        };
        let sizes = std::iter::successors(Some(first), |&size| self.grown(size));
        let (size, packer, leases) =
            sizes.filter(|&size| (needed..=texels(last)).contains(&texels(size))).find_map(pack)?;

        if size != self.size {
            self.texture_life = Arc::default();
        }
        (self.size, self.packer, self.hopeless) = (size, packer, UVec2::ZERO);
        let mut spare = None;
        for ((size, serial), lease) in wanted.into_iter().zip(leases) {
            match serial.and_then(|serial| Some((serial, self.images.get_mut(&serial)?.as_mut()?))) {
                Some((serial, resident)) => {
                    if std::mem::replace(&mut resident.lease, lease).corner != resident.lease.corner {
                        resident.version = self.journal.note(serial, [UVec2::ZERO, size]);
                    }
                }
                None => spare = Some(lease),
            }
        }
        Some(spare)
    }

    pub(super) fn usage(&self, atlas: AtlasId) -> Usage<'_> {
        let wasted_texels = if self.used_texels == 0 { 0 } else { texels(self.size) - self.used_texels };
        Usage {
            atlas,
            name: &self.name,
            size: self.size,
            images: self.residents().count(),
            used_bytes: TEXEL_BYTES * self.used_texels,
            wasted_bytes: TEXEL_BYTES * wasted_texels,
        }
    }

    /// Of a texture that holds the atlas. Deallocated images can be drawn, so even an empty one has a texel to bind.
    pub fn size(&self) -> UVec2 {
        if self.used_texels == 0 { UVec2::ONE } else { self.size }
    }

    /// Dies when a texture of the present size is no longer wanted.
    pub fn texture_life(&self) -> Weak<()> {
        Arc::downgrade(&self.texture_life)
    }

    pub fn version_of(&self, image: ImageId) -> Option<u64> {
        Some(self.resident(image)?.version)
    }

    pub fn version(&self) -> u64 {
        self.journal.version()
    }

    /// What brings a copy up to date from a version, or from nothing. No two patches overlap.
    pub fn patches(&self, since: Option<u64>) -> impl Iterator<Item = Patch<'_>> {
        self.residents().filter(move |(_, resident)| Some(resident.version) > since).map(move |(serial, resident)| {
            let written = since.and_then(|since| self.journal.written_since(since, serial));
            let [from, to] = written.unwrap_or([UVec2::ZERO, resident.pixels.dimensions().into()]);
            Patch { corner: resident.lease.corner + from, size: to - from, image: &resident.pixels, from }
        })
    }
}

fn texels(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}
