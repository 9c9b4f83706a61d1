//! Decides how much room a view's translucency lists have, and the bands of rows that share it.
//!
//! While the view changes little, the nodes that its last finished frame asked for tell what the next needs, and one
//! band does. A first frame, a jump or an edit has no such guide, and takes as many bands as the host's bound asks for.

use std::ops::Range;

use super::lists::Lists;
use super::slices::has_jumped;
use crate::error::Result;
use crate::geom::Camera;
use crate::scene::Overdraw;
use crate::sizing::ListsSize;
use crate::vulkan::arena::Arena;
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::Recorder;

/// The lists grow rather than have more bands than this, as far as the budget allows.
const MANY_BANDS: f64 = 20.0;

/// What a frame's need for nodes depends on.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub camera: Camera,
    pub size: glam::UVec2,
    /// As `Scene::edits`.
    pub edits: u64,
    pub samples: u32,
}

/// A frame in flight.
#[derive(Clone, Copy)]
struct Pending {
    conditions: Conditions,
    bound: f64,
    capacity: u32,
    /// Whether its bands followed the bound, and whether any could be split further.
    followed_bound: bool,
    can_split: bool,
    /// Where the device writes the nodes that each band asked for.
    demands: Slice,
    /// A frame that only uploads is prepared and never drawn.
    is_drawn: bool,
}

#[derive(Default)]
pub struct Translucency {
    /// Present whenever the view shows a world.
    pub lists: Option<Lists>,
    pub overdraw: Overdraw,
    /// Of the latest frame. None if nothing translucent is in view.
    pub bands: Vec<Range<u32>>,
    /// Whether the last finished frame blended some surfaces out of order, and the next would do better.
    pub overflowed: bool,
    /// By frame slot.
    pending: Vec<Option<Pending>>,
    /// The last finished frame, and the nodes that it asked for.
    measured: Option<(Pending, f64)>,
    /// The bound is taken two to the power of this many times, for meshes with more layers than it allows for.
    doublings: i32,
}

impl Translucency {
    pub fn bytes(&self) -> u64 {
        self.lists.as_ref().map_or(0, |lists| lists.size.bytes())
    }

    /// Once the overdraw is measured, chooses the lists, of at most `most` bytes, and the bands.
    pub fn plan(&mut self, recorder: &mut Recorder, slot: usize, conditions: Conditions, most: u64) -> Result<()> {
        let caution = 2f64.powi(self.doublings);
        let bound = self.overdraw.total * caution;
        let expected = self.expected(conditions, bound);
        let size = match self.lists.as_ref().map(|lists| lists.size) {
            kept if bound == 0.0 => kept.filter(|kept| kept.bytes() <= most).unwrap_or(ListsSize::UNUSED),
            kept => Self::size_for(recorder, kept, conditions, expected.unwrap_or(bound / MANY_BANDS), most),
        };
        let size = self.replace_lists(recorder, size, conditions)?;
        self.bands.clear();
        self.pending.resize(self.pending.len().max(slot + 1), None);
        if bound == 0.0 {
            (self.pending[slot], self.measured, self.overflowed) = (None, None, false);
            return Ok(());
        }

        // Node zero is not used.
        let capacity = f64::from(size.nodes - 1);
        let followed_bound = expected.is_none_or(|expected| expected > capacity) || bound <= capacity;
        self.bands
            .extend(self.overdraw.bands(if followed_bound { capacity / caution } else { f64::INFINITY }, size.band.y));
        let (demands, room) = recorder.slot.readback.take(recorder.gpu, 4 * self.bands.len(), 4)?;
        room.fill(0);
        let can_split = self.doublings < 24 && self.bands.iter().any(|band| band.len() > 1);
        self.pending[slot] = Some(Pending {
            conditions,
            bound,
            capacity: size.nodes,
            followed_bound,
            can_split,
            demands,
            is_drawn: false,
        });
        Ok(())
    }

    /// Where the device is to write what a band of a slot's frame asked for.
    pub fn demand(&mut self, slot: usize, band: usize) -> Slice {
        let frame = self.pending[slot].as_mut().expect("the frame has bands");
        frame.is_drawn = true;
        frame.demands.offset(frame.demands.offset + 4 * band as u64).range(4)
    }

    /// Reads what a slot's frame, which has finished, asked for.
    pub fn collect(&mut self, slot: usize, readback: &mut Arena) {
        let Some(frame) = self.pending.get_mut(slot).and_then(Option::take).filter(|frame| frame.is_drawn) else {
            return;
        };
        let demands: &[u32] = bytemuck::cast_slice(readback.read(frame.demands));
        self.overflowed = frame.can_split && demands.iter().any(|&demand| demand > frame.capacity);
        self.doublings += i32::from(self.overflowed && frame.followed_bound);
        self.measured = Some((frame, demands.iter().copied().map(f64::from).sum()));
    }

    /// The nodes that the frame will need at most, if an earlier one is a guide to it.
    fn expected(&self, now: Conditions, bound: f64) -> Option<f64> {
        let (Pending { conditions: then, bound: bound_then, .. }, demand) = self.measured?;
        let is_alike = (then.edits, then.size, then.camera.projection) == (now.edits, now.size, now.camera.projection);
        // Room for half a picture more, and for all of a sudden rise in what the frustum holds.
        let margin = now.size.as_dvec2().element_product() / 2.0 + (bound - 1.5 * bound_then).max(0.0);
        (is_alike && !has_jumped(then.camera, now.camera)).then_some((1.25 * demand + margin).min(bound))
    }

    /// Lists are kept until they are too small, or too large for the budget.
    fn size_for(
        recorder: &Recorder,
        kept: Option<ListsSize>,
        conditions: Conditions,
        nodes: f64,
        most: u64,
    ) -> ListsSize {
        let Conditions { size, samples, .. } = conditions;
        let ample = ListsSize::choose(size, samples, (1.125 * nodes) as u64, recorder.gpu.info().limits, most);
        let suits = |kept: &ListsSize| {
            let is_enough = f64::from(kept.nodes) >= nodes || kept.nodes >= ample.nodes / 8 * 7;
            kept.band.x == size.x
                && kept.band.y >= ample.band.y / 8 * 7
                && kept.bytes() <= ample.bytes().max(most)
                && is_enough
        };
        kept.filter(suits).unwrap_or(ample)
    }

    /// Returns the size that the lists then have. Where there is no room for both, the old ones may serve in more bands.
    fn replace_lists(&mut self, recorder: &mut Recorder, size: ListsSize, conditions: Conditions) -> Result<ListsSize> {
        let old = self.lists.as_ref().map(|lists| lists.size);
        if old == Some(size) {
            return Ok(size);
        }
        match (Lists::new(recorder.gpu, size), old.filter(|old| old.band.x == conditions.size.x)) {
            (Err(error), Some(old)) if error.is_over_budget() => Ok(old),
            (lists, _) => {
                let retired = self.lists.replace(lists?);
                recorder.slot.retire_instances(old.map_or(0, ListsSize::bytes), retired);
                Ok(size)
            }
        }
    }
}
