//! What each of a frame's views has of its own. The instances, and the buffers that culling fills, are shared.

use ash::vk;

use super::assets::Assets;
use super::lists::Lists;
use super::materials::Materials;
use super::pages::DevicePage;
use super::pipelines::Pipelines;
use super::pyramid::Pyramid;
use super::slices::Slices;
use super::uniforms::Uniforms;
use crate::error::Result;
use crate::frame::{Frame, ViewKind, Viewport};
use crate::scene::Page;
use crate::sizing::ListsSize;
use crate::vulkan::recorder::{FrameSlot, Recorder};

#[derive(Default)]
pub struct View {
    /// Both are there exactly if the view shows a world.
    pub pyramid: Option<Pyramid>,
    pub lists: Option<Lists>,
    pub slices: Slices,
    // The rest is of the latest frame.
    pub viewport: Viewport,
    pub uniforms: Uniforms,
    pub materials: Materials,
    /// The bands of rows in which it blends translucent surfaces, if it has any.
    pub bands: u32,
    /// One for each page, or none without a world.
    pub sets: Vec<vk::DescriptorSet>,
}

impl View {
    /// Makes the pyramid and the lists suit a frame.
    pub fn fit(&mut self, recorder: &mut Recorder, frame: &Frame, samples: u32, slots: usize) -> Result<()> {
        let (gpu, picture) = (recorder.gpu, self.viewport.size);
        let Some(world) = frame.world else { return Ok(()) };
        let in_use = world.registry().has_translucency() && frame.kind == ViewKind::Colour;
        // Lists that suited an earlier budget are kept, since new ones would have to fit beside them.
        let suits = |lists: &Lists| lists.picture_size == picture && (lists.size != ListsSize::UNUSED) == in_use;
        if !self.lists.as_ref().is_some_and(suits) {
            let needed = || ListsSize::new(picture, samples, gpu.info().limits, gpu.budget());
            let size = if in_use { needed() } else { ListsSize::UNUSED };
            recorder.retire(self.lists.take());
            self.lists = Some(Lists::new(gpu, size, picture, samples, slots)?);
        }
        if self.pyramid.as_ref().is_none_or(|pyramid| pyramid.picture_size != picture) {
            recorder.retire(self.pyramid.take());
            self.pyramid = Some(Pyramid::new(recorder, picture)?);
        }
        Ok(())
    }

    pub fn forget(&mut self, slot: &mut FrameSlot) {
        if self.pyramid.is_some() || self.lists.is_some() {
            slot.retire((self.pyramid.take(), self.lists.take()));
        }
        self.bands = 0;
        self.sets.clear();
    }

    /// Each page that the view draws, with its buffer and the view's set for it.
    pub fn over<'a>(
        &'a self,
        (pages, buffers): (&'a [Page], &'a [DevicePage]),
    ) -> impl Iterator<Item = (&'a Page, &'a DevicePage, vk::DescriptorSet)> + Clone {
        pages.iter().zip(buffers).zip(&self.sets).map(|((page, buffer), &set)| (page, buffer, set))
    }
}

/// What the passes of one view work with.
pub struct Passes<'a> {
    pub view: &'a mut View,
    /// Which memory of what was seen the view uses.
    pub history: u32,
    /// The frame's place among those in flight.
    pub slot: usize,
    pub pages: (&'a [Page], &'a [DevicePage]),
    pub ranges_are_new: &'a mut bool,
    pub assets: Option<&'a Assets>,
    pub pipelines: &'a mut Pipelines,
    pub sampler: vk::Sampler,
}
