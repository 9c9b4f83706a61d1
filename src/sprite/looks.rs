//! What many sprites share, stored once: a frame's distinct looks, and the groups that they fall into.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::item::{Blend, Sprite};
use super::material::MaterialId;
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
    pub counts: Vec<u32>,
    /// The looks that sprites have, ascending by group.
    pub sorted: Vec<u16>,
    /// For each look.
    pub group_of: Vec<u16>,
    /// For each group, one of its looks and its part of the grouped order.
    pub groups: Vec<(u16, Range<u32>)>,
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
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.numbers.clear();
        self.counts.clear();
    }

    /// Counts a sprite, and returns the number of its look.
    #[inline]
    pub fn count(&mut self, sprite: &Sprite) -> Result<u16> {
        let Sprite { image, material, blend, depth_override, .. } = *sprite;
        let key = (image.serial << 2 | (blend as u64) << 1 | u64::from(depth_override), material.0);
        let number = match self.numbers.get(&key) {
            Some(&number) => number,
            None => self.insert(key, Look { image, material, blend, depth_override })?,
        };
        self.counts[usize::from(number)] += 1;
        Ok(number)
    }

    #[cold]
    fn insert(&mut self, key: (u64, u32), look: Look) -> Result<u16> {
        let too_many = |_| Error::Limit("a frame has at most 65,536 mixes of image, material and blend".into());
        let number = u16::try_from(self.list.len()).map_err(too_many)?;
        self.numbers.insert(key, number);
        self.list.push(look);
        self.counts.push(0);
        Ok(number)
    }

    /// Finds the groups. Each one's range is left empty at its start, for the sprites to be dealt into.
    pub fn find_groups(&mut self) {
        let group = |&number: &u16| self.list[usize::from(number)].group();
        self.sorted.clear();
        self.sorted.extend((0..=u16::MAX).zip(&self.counts).filter(|(_, count)| **count > 0).map(|(number, _)| number));
        self.sorted.sort_unstable_by_key(group);
        self.group_of.resize(self.list.len(), 0);
        self.groups.clear();
        let mut start = 0;
        for (index, members) in (0..=u16::MAX).zip(self.sorted.chunk_by(|one, other| group(one) == group(other))) {
            self.groups.push((members[0], start..start));
            for &member in members {
                self.group_of[usize::from(member)] = index;
                start += self.counts[usize::from(member)];
            }
        }
    }

    pub fn bytes(&self) -> usize {
        // The map keeps an eighth of its buckets empty, and a byte beside each.
        let map = self.numbers.capacity().next_power_of_two() * (size_of::<((u64, u32), u16)>() + 1);
        let lists = [reserved_bytes(&self.list), reserved_bytes(&self.counts), reserved_bytes(&self.sorted)];
        map + lists.iter().sum::<usize>() + reserved_bytes(&self.group_of) + reserved_bytes(&self.groups)
    }
}

pub fn reserved_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
