//! Keeps the exact order in one draw when a layer has more atlases than a draw can read.
//!
//! The largest atlases stay as they are. The images that the layer shows from the others are copied onto a few
//! pages that belong to the renderer, and kept there while they are in use.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Weak;

use rustc_hash::FxHashMap;

use super::batches::{Batches, Submission};
use super::layer::{Layer, Sprites};
use crate::atlas::{AtlasId, Atlases, ImageId, Page};
use crate::error::Result;

/// A copy outlasts its last use by so many frames, so that an image which comes and goes is copied once.
const PATIENCE: u64 = 120;

struct Copied {
    image: ImageId,
    /// Of the original, unless that is deallocated.
    version: Option<u64>,
    /// Dies when the original's atlas is freed or resized.
    life: Weak<()>,
    last_used: u64,
}

#[derive(Default)]
pub struct Spill {
    pages: Atlases,
    copies: FxHashMap<ImageId, Copied>,
    frame: u64,
    /// A layer's atlases, the largest first.
    ranking: Vec<(Reverse<u32>, AtlasId)>,
}

impl Spill {
    /// Makes and refreshes a frame's copies. All layers come at once, since a new copy can move the others.
    pub fn follow<'a>(&mut self, views: impl IntoIterator<Item = Sprites<'a>>, most_bound: usize) -> Result<()> {
        self.frame += 1;
        self.free_unused();
        for Sprites { atlases, layers } in views {
            if self.pages.max_side() != atlases.max_side() {
                self.copies.clear();
                self.pages = Atlases::with_max_side(atlases.max_side());
            }
            let exact = layers.iter().filter(|layer| layer.submission == Submission::Exact).filter_map(Layer::batches);
            let mut crowded = exact.filter(|batches| batches.groups().len() > most_bound);
            crowded.try_for_each(|batches| self.follow_layer(atlases, batches, most_bound))?;
        }
        Ok(())
    }

    fn follow_layer(&mut self, atlases: &Atlases, batches: Batches, most_bound: usize) -> Result<()> {
        let rank = |atlas| Result::<_>::Ok((Reverse(atlases.page(atlas)?.size().element_product()), atlas));
        self.ranking.clear();
        for group in batches.groups() {
            self.ranking.push(rank(group.atlas)?);
        }
        self.ranking.dedup();
        if self.ranking.len() <= most_bound {
            return Ok(());
        }
        // A quarter of the bindings are left for the pages of copies.
        let first_spilled = *self.ranking.select_nth_unstable(most_bound * 3 / 4).1;
        for (_, look) in batches.looks() {
            if rank(look.image.atlas())? >= first_spilled {
                self.copy(atlases, look.image)?;
            }
        }
        Ok(())
    }

    fn copy(&mut self, atlases: &Atlases, original: ImageId) -> Result<()> {
        let page = atlases.home(original)?;
        let version = page.version_of(original);
        let image = match self.copies.get(&original) {
            Some(copy) if copy.version == version => copy.image,
            Some(copy) => self.pages.write(copy.image, [0, 0], &atlases.read(original)?).map(|()| copy.image)?,
            None => self.pages.add(atlases.read(original)?)?,
        };
        self.copies.insert(original, Copied { image, version, life: page.texture_life(), last_used: self.frame });
        Ok(())
    }

    /// Frees the copies whose atlases have gone or that no frame has wanted of late, and shrinks their pages.
    pub fn free_unused(&mut self) {
        let unused = |copy: &Copied| copy.life.strong_count() == 0 || self.frame - copy.last_used > PATIENCE;
        let mut thinned = BTreeSet::new();
        for (_, Copied { image, .. }) in self.copies.extract_if(|_, copy| unused(copy)) {
            thinned.extend(self.pages.free(image).map(|()| image.atlas()));
        }
        for page in thinned {
            // A page that has lost all its copies is gone already.
            if self.pages.usage(page).is_ok_and(|usage| usage.wasted_bytes > 3 * usage.used_bytes) {
                let _ = self.pages.compact(page);
            }
        }
    }

    /// A page of copies, or else one of the frame's atlases.
    pub fn page<'a>(&'a self, atlases: &'a Atlases, atlas: AtlasId) -> Result<&'a Page> {
        self.pages.find(atlas).map_or_else(|| atlases.page(atlas), Ok)
    }

    /// What this frame draws for an image: its copy, or itself.
    pub fn stand_in(&self, image: ImageId) -> ImageId {
        self.copies.get(&image).filter(|copy| copy.last_used == self.frame).map_or(image, |copy| copy.image)
    }
}
