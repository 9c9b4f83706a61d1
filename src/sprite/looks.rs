//! What many sprites share, stored once: a frame's distinct looks, and the groups that they fall into.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::item::{Blend, Sprite};
use super::material::MaterialId;
use super::sort::deal;
use crate::atlas::{AtlasId, ImageId};
use crate::error::{Error, Result};

/// There is room for so many from the start. More are allocated for once.
const RESERVED: usize = 2048;

#[derive(Clone, Copy)]
pub struct Look {
    pub image: ImageId,
    pub material: MaterialId,
    pub blend: Blend,
    pub depth_override: bool,
}

impl Look {
    fn group(&self) -> (AtlasId, MaterialId, Blend) {
        (self.image.atlas(), self.material, self.blend)
    }
}

pub struct Looks {
    pub list: Vec<Look>,
    numbers: FxHashMap<(u64, u32), u16>,
    /// How many sprites have each look. Overflow can leave one with none.
    counts: Vec<u32>,
    /// The looks that sprites have, ascending by group.
    pub sorted: Vec<u16>,
    /// For each look.
    group_of: Vec<u16>,
    /// One look of each group.
    pub groups: Vec<u16>,
    /// Where each group ends in the grouped order.
    ends: Vec<u32>,
}

impl Looks {
    pub fn new(capacity: usize) -> Self {
        let reserved = capacity.min(RESERVED);
        Self {
            list: Vec::with_capacity(reserved),
            numbers: FxHashMap::with_capacity_and_hasher(reserved, Default::default()),
            counts: Vec::with_capacity(reserved),
            sorted: Vec::with_capacity(reserved),
            group_of: Vec::with_capacity(reserved),
            groups: Vec::with_capacity(reserved),
            ends: Vec::with_capacity(reserved),
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.numbers.clear();
    }

    /// The number of a sprite's look.
    #[inline]
    pub fn number(&mut self, sprite: &Sprite) -> Result<u16> {
        let Sprite { image, material, blend, depth_override, .. } = *sprite;
        let key = (image.serial << 2 | (blend as u64) << 1 | u64::from(depth_override), material.0);
        match self.numbers.get(&key) {
            Some(&number) => Ok(number),
            None => self.insert(key, Look { image, material, blend, depth_override }),
        }
    }

    #[cold]
    fn insert(&mut self, key: (u64, u32), look: Look) -> Result<u16> {
        let too_many = |_| Error::Limit("a frame has at most 65,536 mixes of image, material and blend".into());
        let number = u16::try_from(self.list.len()).map_err(too_many)?;
        self.numbers.insert(key, number);
        self.list.push(look);
        Ok(number)
    }

    /// Deals the slots, in the order given, into their groups.
    pub fn group(&mut self, look_of: &[u16], order: &[u32], grouped: &mut [u32]) {
        self.count(look_of);
        self.find_groups();
        if self.groups.len() == 1 {
            return grouped.copy_from_slice(order);
        }
        let group_of = self.group_of.as_slice();
        deal(order.iter().copied(), &mut self.ends, |slot| group_of[usize::from(look_of[slot])].into(), grouped);
    }

    /// A group's part of the grouped order.
    pub fn range(&self, group: usize) -> Range<u32> {
        group.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[group]
    }

    /// Counting as sprites are declared would stall each on the store of the one before.
    fn count(&mut self, look_of: &[u16]) {
        self.counts.clear();
        self.counts.resize(self.list.len(), 0);
        match self.counts.as_mut_slice() {
            [only] => *only = look_of.len() as u32,
            counts => look_of.iter().for_each(|&look| counts[usize::from(look)] += 1),
        }
    }

    /// Leaves each group's size in `ends`.
    fn find_groups(&mut self) {
        let group = |&number: &u16| self.list[usize::from(number)].group();
        self.sorted.clear();
        self.sorted.extend((0..=u16::MAX).zip(&self.counts).filter(|(_, count)| **count > 0).map(|(number, _)| number));
        self.sorted.sort_unstable_by_key(group);
        self.group_of.resize(self.list.len(), 0);
        self.groups.clear();
        self.ends.clear();
        for (index, members) in (0..=u16::MAX).zip(self.sorted.chunk_by(|one, other| group(one) == group(other))) {
            self.groups.push(members[0]);
            self.ends.push(members.iter().map(|&member| self.counts[usize::from(member)]).sum());
            members.iter().for_each(|&member| self.group_of[usize::from(member)] = index);
        }
    }

    pub fn bytes(&self) -> usize {
        // The map keeps an eighth of its buckets empty, and a byte beside each.
        let map = self.numbers.capacity().next_power_of_two() * (size_of::<((u64, u32), u16)>() + 1);
        let halves = [&self.sorted, &self.group_of, &self.groups].map(reserved_bytes).into_iter();
        let words = [&self.counts, &self.ends].map(reserved_bytes);
        map + reserved_bytes(&self.list) + halves.chain(words).sum::<usize>()
    }
}

pub fn reserved_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
