//! Which of a view's batches a user's material draws.

use std::ops::Range;

use crate::frame::BlockMaterial;
use crate::frame::Frame;
use crate::layout::BatchRange;

#[derive(Default)]
pub struct Materials {
    list: Vec<BlockMaterial>,
    /// Zero for the built-in material, else one more than the place in the list. Empty if the list is.
    by_batch: Vec<u32>,
}

impl Materials {
    pub fn follow(&mut self, frame: &Frame) {
        self.list.clear();
        self.by_batch.clear();
        let Some(world) = frame.world.filter(|_| !frame.materials.is_empty()) else { return };
        self.by_batch.resize(world.registry().geometry().batches.len(), 0);
        for &(block, material) in frame.materials {
            if self.list.last().is_none_or(|last| !last.is(material)) {
                self.list.push(material.clone());
            }
            world.registry().batches_of(block).for_each(|batch| self.by_batch[batch] = self.list.len() as u32);
        }
    }

    /// Splits a part of a page's ranges into runs that have one material.
    pub fn runs<'a>(
        &'a self,
        ranges: &'a [BatchRange],
        Range { mut start, end }: Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, Option<&'a BlockMaterial>)> {
        let number = |place: u32| self.by_batch.get(ranges[place as usize].batch as usize).copied().unwrap_or(0);
        std::iter::from_fn(move || {
            let (first, own) = (start, (start < end).then(|| number(start))?);
            start =
                if self.list.is_empty() { end } else { (start..end).find(|&next| number(next) != own).unwrap_or(end) };
            Some((first..start, own.checked_sub(1).map(|place| &self.list[place as usize])))
        })
    }
}
