//! The ring that a frame's sprites are declared into.

use std::fmt;
use std::time::{Duration, Instant};

use glam::Vec4;

use super::batches::Batches;
use super::item::{Sprite, UvRect};
use super::looks::{Look, Looks, reserved_bytes};
use super::sort::sort;
use crate::atlas::next_serial;
use crate::error::{Error, Result, ensure};
use crate::layout::sprites::SpriteRecord;

const OVERFLOW_WARNING_INTERVAL: Duration = Duration::from_secs(1);

/// Names a declared sprite until its frame ends or overflow drops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    batcher: u64,
    /// How many sprites the batcher had taken before it.
    number: u64,
}

/// How a batcher's storage is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStatistics {
    /// The slots that it has.
    pub capacity: usize,
    /// The slots that this frame fills.
    pub in_use: usize,
    /// The most that any frame has filled.
    pub peak: usize,
    /// The sprites of all frames, with those that were dropped.
    pub declared_total: u64,
    /// All the memory that it has allocated.
    pub bytes: usize,
}

/// Sorts and groups a frame's sprites, with no device and no allocation.
///
/// Each frame is [`begin`](Self::begin), then [`add`](Self::add) for each sprite, then [`build`](Self::build).
/// The result depends only on the sequence of sprites. A built frame can be drawn any number of times.
pub struct Batcher {
    /// Tells its slots from another's.
    id: u64,
    // A slot's parts lie in separate lists, so that sorting reads only keys and an upload is a plain copy.
    pub(super) records: Vec<SpriteRecord>,
    pub(super) look_of: Vec<u16>,
    keys: Vec<u32>,
    pub(super) looks: Looks,
    /// The slots from back to front.
    pub(super) order: Vec<u32>,
    /// The same, group by group.
    pub(super) grouped: Vec<u32>,
    capacity: usize,
    /// The slot of the oldest sprite.
    head: usize,
    built: bool,
    peak: usize,
    /// The sprites that were dropped or whose frames have ended.
    departed: u64,
    dropped_total: u64,
    override_count: u64,
    earlier_overrides: u64,
    overflow_warned: Option<Instant>,
}

impl Batcher {
    /// Allocates for at most `capacity` sprites a frame, and begins the first frame.
    ///
    /// # Errors
    /// A capacity of 0 is [`Error::Invalid`]; one past `u32::MAX` or the memory at hand is [`Error::Limit`].
    pub fn new(capacity: usize) -> Result<Self> {
        fn list<T>(capacity: usize) -> Result<Vec<T>> {
            let mut list = Vec::new();
            let reserved = u32::try_from(capacity).is_ok() && list.try_reserve_exact(capacity).is_ok();
            ensure!(reserved, Limit, "a batcher of {capacity} sprites is too large to allocate");
            Ok(list)
        }
        ensure!(capacity > 0, Invalid, "a batcher needs room for at least one sprite");
        Ok(Self {
            id: next_serial(),
            records: list(capacity)?,
            look_of: list(capacity)?,
            keys: list(capacity)?,
            looks: Looks::new(capacity),
            order: list(capacity)?,
            grouped: list(capacity)?,
            capacity,
            head: 0,
            built: false,
            peak: 0,
            departed: 0,
            dropped_total: 0,
            override_count: 0,
            earlier_overrides: 0,
            overflow_warned: None,
        })
    }

    /// Ends the last frame, built or not, and opens an empty one.
    pub fn begin(&mut self) {
        self.peak = self.peak.max(self.len());
        self.departed += self.len() as u64;
        self.earlier_overrides += std::mem::take(&mut self.override_count);
        self.records.clear();
        self.look_of.clear();
        self.keys.clear();
        self.looks.clear();
        (self.head, self.built) = (0, false);
    }

    /// Declares a sprite. In a full frame it replaces the oldest, which is counted and warned of once a second.
    ///
    /// # Errors
    /// [`Error::Invalid`] once the frame is built, and [`Error::Limit`] past 65,536 mixes of image, material and blend
    /// in a frame.
    #[inline]
    pub fn add(&mut self, sprite: Sprite) -> Result<Slot> {
        if self.built {
            return Err(already_built());
        }
        let look = self.looks.number(&sprite)?;
        let slot = Slot { batcher: self.id, number: self.departed + self.len() as u64 };
        self.override_count += u64::from(sprite.depth_override);
        let record = SpriteRecord {
            pose: sprite.position.extend(sprite.rotation).to_array(),
            scale: sprite.scale.to_array(),
            anchor: sprite.anchor.to_array(),
            uv_min: sprite.uv.0[0],
            uv_max: sprite.uv.0[1],
            tint: u32::from_le_bytes(sprite.tint),
            frame: sprite.frame,
        };
        if self.len() < self.capacity {
            self.records.push(record);
            self.look_of.push(look);
            self.keys.push(sprite.depth_key);
        } else {
            let index = self.drop_oldest();
            (self.records[index], self.look_of[index], self.keys[index]) = (record, look, sprite.depth_key);
        }
        Ok(slot)
    }

    /// Returns the slot that it empties.
    #[cold]
    fn drop_oldest(&mut self) -> usize {
        let oldest = self.head;
        self.head = if oldest + 1 == self.capacity { 0 } else { oldest + 1 };
        self.departed += 1;
        self.dropped_total += 1;
        // The clock is read once a lap of the ring.
        if oldest == 0 && self.overflow_warned.is_none_or(|then| then.elapsed() >= OVERFLOW_WARNING_INTERVAL) {
            self.overflow_warned = Some(Instant::now());
            let (capacity, total) = (self.capacity, self.dropped_total);
            log::warn!("a frame has over {capacity} sprites, so the oldest are dropped ({total} so far)");
        }
        oldest
    }

    /// Sorts and groups the frame, and closes it. An empty frame is valid.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is built already.
    pub fn build(&mut self) -> Result<Batches<'_>> {
        if std::mem::replace(&mut self.built, true) {
            return Err(already_built());
        }
        if self.override_count > 0 {
            log::warn!("{} sprites override their depth keys: prefer giving them a height", self.override_count);
        }
        sort(&self.keys, self.head, &mut self.order, &mut self.grouped);
        self.looks.group(&self.look_of, &self.order, &mut self.grouped);
        Ok(Batches(self))
    }

    /// What [`Self::build`] returned for this frame.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the frame is not built, so that it cannot be drawn.
    pub fn batches(&self) -> Result<Batches<'_>> {
        ensure!(self.built, Invalid, "the batcher's frame is not built: call `build` first");
        Ok(Batches(self))
    }

    /// Whether this frame is built.
    pub fn is_built(&self) -> bool {
        self.built
    }

    /// The sprite in a slot, unless it was dropped or is of an earlier frame or another batcher.
    pub fn get(&self, slot: Slot) -> Option<Sprite> {
        let age =
            slot.number.checked_sub(self.departed).filter(|&age| slot.batcher == self.id && age < self.len() as u64)?;
        Some(self.sprite((self.head + age as usize) % self.len()))
    }

    /// As [`Self::get`], for a slot that is known to be live.
    ///
    /// # Panics
    ///
    /// If it is not.
    #[track_caller]
    pub fn at(&self, slot: Slot) -> Sprite {
        self.get(slot).expect("the slot's sprite was dropped, or is of another frame or batcher")
    }

    pub(super) fn slot(&self, index: usize) -> Slot {
        Slot { batcher: self.id, number: self.departed + ((index + self.len() - self.head) % self.len()) as u64 }
    }

    fn sprite(&self, index: usize) -> Sprite {
        let SpriteRecord { pose, scale, anchor, uv_min, uv_max, tint, frame } = self.records[index];
        let Look { image, material, blend, depth_override } = self.looks.list[usize::from(self.look_of[index])];
        let (position, rotation) = (Vec4::from(pose).truncate(), pose[3]);
        let (scale, anchor, uv, tint) = (scale.into(), anchor.into(), UvRect([uv_min, uv_max]), tint.to_le_bytes());
        let depth_key = self.keys[index];
        Sprite { image, position, anchor, scale, rotation, depth_key, depth_override, uv, frame, tint, material, blend }
    }

    /// How many sprites this frame has.
    #[inline]
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether this frame has no sprites.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The most sprites that a frame keeps.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many sprites were declared with [`Sprite::depth_override`] in this frame.
    pub fn override_count(&self) -> u64 {
        self.override_count
    }

    /// The same for all frames.
    pub fn override_total(&self) -> u64 {
        self.earlier_overrides + self.override_count
    }

    /// How many sprites overflow has dropped in all frames.
    pub fn dropped_total(&self) -> u64 {
        self.dropped_total
    }

    /// How the storage is used.
    pub fn pool_statistics(&self) -> PoolStatistics {
        let words: usize = [&self.keys, &self.order, &self.grouped].map(reserved_bytes).iter().sum();
        PoolStatistics {
            capacity: self.capacity,
            in_use: self.len(),
            peak: self.peak.max(self.len()),
            declared_total: self.departed + self.len() as u64,
            bytes: reserved_bytes(&self.records) + reserved_bytes(&self.look_of) + words + self.looks.bytes(),
        }
    }
}

impl fmt::Debug for Batcher {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Batcher").field("built", &self.built).field("pool", &self.pool_statistics()).finish()
    }
}

#[cold]
fn already_built() -> Error {
    Error::Invalid("the batcher's frame is already built: call `begin` for the next".into())
}
