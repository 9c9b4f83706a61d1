//! The size of the world instance buffer, with the work lists and draw commands that culling makes on the way.

use std::ops::Range;

use super::{Limits, MAX_SEGMENT_INSTANCES, PageFormat, bytes, greatest, section_of};
use crate::layout::*;

/// A batch range has two draws of triangles and two of points. At worst it has two counts to itself.
const COMMAND_WORDS: u64 = 4 * DRAW_WORDS as u64 + 2;

/// An amount of the things that the buffer runs out of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Room {
    pub records: u64,
    pub work_items: u64,
    pub ranges: u64,
    /// They take no room here, but the list of a fill's must stay within the limits.
    pub body_segments: u64,
}

impl Room {
    /// For instances that lie in so many runs, each of which may end in a group that is not full.
    pub fn for_instances(records: u64, runs: u64, ranges: u64) -> Self {
        Self { records, work_items: records / u64::from(GROUP_SIZE) + runs, ranges, body_segments: 0 }
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            records: combine(self.records, other.records),
            work_items: combine(self.work_items, other.work_items),
            ranges: combine(self.ranges, other.ranges),
            body_segments: combine(self.body_segments, other.body_segments),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    pub fn max(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    pub fn holds(self, other: Self) -> bool {
        self.max(other) == self
    }

    /// As much of it as a single segment can need.
    pub fn for_one_segment(self, batches: u64) -> Self {
        let most = MAX_SEGMENT_INSTANCES as u64;
        self.zip(Self { body_segments: 1, ..Self::for_instances(most, RUNS.into(), batches.min(most)) }, u64::min)
    }
}

/// The parts of the buffer, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorldSection {
    Records,
    RecordLights,
    Work,
    Commands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorldBufferSize {
    pub room: Room,
    pub lit: bool,
}

impl WorldBufferSize {
    /// The buffer takes at most one in so many of the bytes that it shares with the pages.
    pub const SHARE: u64 = 8;

    /// What views need and an eighth more, so that turning seldom makes it grow, within the limits and `most` bytes.
    /// It always has room for one segment.
    pub fn choose(needed: Room, format: PageFormat, limits: Limits, most: u64) -> Self {
        const STEPS: u64 = 1 << 16;
        let small = Room { records: 1 << 12, work_items: 1 << 10, ranges: 1 << 8, body_segments: 0 };
        let wanted = needed.zip(small, |needed, small| (needed + needed / 8).max(small));
        // Half of the range is left for the batch ranges and the world's segments, which share it.
        let body_segments =
            (limits.max_storage_buffer_range.min(limits.largest_buffer(u64::MAX).0) / 2 / bytes::<BodySegment>())
                .min((MAX_WORKGROUPS * WORKGROUP_SIZE).into());
        let least = needed.for_one_segment(format.batches);
        let at = |step: u64| Self {
            room: Room {
                body_segments,
                ..wanted.zip(least, |wanted, least| (wanted * step / STEPS).max(least).max(1))
            },
            lit: format.lit,
        };
        let fits = |step| {
            at(step).bytes() <= limits.largest_buffer(most).0
                && at(step).lengths().iter().all(|&length| length <= limits.max_storage_buffer_range)
                && at(step).room.ranges <= u64::from(MAX_WORKGROUPS * WORKGROUP_SIZE)
                && at(step).room.records <= i32::MAX as u64
        };
        at(greatest(STEPS, fits).unwrap_or(0))
    }

    fn lengths(self) -> [u64; 4] {
        let Room { records, work_items, ranges, .. } = self.room;
        [
            records * bytes::<Record>(),
            if self.lit { records } else { 1 } * bytes::<u32>(),
            work_items * bytes::<WorkItem>(),
            ranges * COMMAND_WORDS * bytes::<u32>(),
        ]
    }

    pub fn section(self, section: WorldSection) -> Range<u64> {
        section_of(&self.lengths(), section as usize)
    }

    pub fn bytes(self) -> u64 {
        self.section(WorldSection::Commands).end
    }
}
