//! A built frame of sprites.

use bytemuck::cast_slice;

use super::batcher::{Batcher, Slot};
use super::item::Blend;
use super::looks::Look;
use super::material::MaterialId;
use crate::atlas::AtlasId;

/// The order that a built frame is drawn in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Submission {
    /// Back to front, whatever the groups. One draw covers all atlases and both blends, and ends where the material
    /// changes.
    #[default]
    Exact,
    /// One instanced draw for each group, so a far sprite of a later group covers a near one of an earlier.
    Grouped,
}

/// A batcher whose frame is built. Only this can be drawn, and the batcher cannot change while it is held.
#[derive(Clone, Copy, Debug)]
pub struct Batches<'a>(pub(super) &'a Batcher);

impl<'a> Batches<'a> {
    /// The batcher, for its sprites and counters.
    pub fn batcher(self) -> &'a Batcher {
        self.0
    }

    /// The groups, ascending by atlas, material and blend.
    pub fn groups(self) -> impl ExactSizeIterator<Item = Group<'a>> {
        self.0.looks.groups.iter().enumerate().map(move |(group, look)| {
            let range = self.0.looks.range(group);
            let Look { image, material, blend, .. } = self.0.looks.list[usize::from(*look)];
            let indices = &self.0.grouped[range.start as usize..range.end as usize];
            Group { atlas: image.atlas(), material, blend, batcher: self.0, indices }
        })
    }

    /// Every sprite, from back to front.
    pub fn slots(self) -> impl ExactSizeIterator<Item = Slot> + 'a {
        self.0.order.iter().map(move |&index| self.0.slot(index as usize))
    }

    /// The looks that its sprites have, with their numbers, ascending by group.
    pub(super) fn looks(self) -> impl Iterator<Item = (usize, &'a Look)> {
        let looks = &self.0.looks;
        looks.sorted.iter().map(|&number| (usize::from(number), &looks.list[usize::from(number)]))
    }

    /// The records, the order, and each record's look.
    fn parts(self, submission: Submission) -> [&'a [u8]; 3] {
        let order = if submission == Submission::Exact { &self.0.order } else { &self.0.grouped };
        [cast_slice(&self.0.records), cast_slice(order), cast_slice(&self.0.look_of)]
    }

    /// Where the order and the looks begin among the instances, in words.
    pub(super) fn starts(self) -> [u32; 2] {
        let [records, order, _] = self.parts(Submission::Exact).map(|part| (part.len() / 4) as u32);
        [records, records + order]
    }

    /// How many bytes a renderer uploads for these sprites.
    pub fn instance_bytes(self) -> usize {
        self.parts(Submission::Exact).iter().map(|part| part.len()).sum::<usize>().next_multiple_of(4)
    }

    /// Writes those bytes, as a renderer does. This is for measuring: their format may change.
    ///
    /// # Panics
    ///
    /// If there is less room than [`Self::instance_bytes`].
    pub fn write_instances(self, submission: Submission, room: &mut [u8]) {
        self.parts(submission).iter().fold(room, |room, part| {
            let (here, rest) = room.split_at_mut(part.len());
            here.copy_from_slice(part);
            rest
        });
    }
}

/// The sprites of a frame that share an atlas, a material and a blend.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// The atlas of their images.
    pub atlas: AtlasId,
    /// Their material.
    pub material: MaterialId,
    /// Their blend.
    pub blend: Blend,
    batcher: &'a Batcher,
    indices: &'a [u32],
}

impl<'a> Group<'a> {
    /// Its sprites, from back to front.
    pub fn slots(self) -> impl ExactSizeIterator<Item = Slot> + 'a {
        self.indices.iter().map(move |&index| self.batcher.slot(index as usize))
    }
}
