//! Times a frame's passes on the device, with timestamp queries.

use std::time::Duration;

use ash::vk;

use super::Gpu;
use super::owned::Owned;
use crate::error::Result;

/// Each band of translucency takes a few. Laps beyond these count towards the last one.
const MAX_STAMPS: u32 = 1024;
/// The bits of a timestamp that every queue which has any counts in.
const VALID_BITS: u64 = (1 << 36) - 1;

/// How long the device took over each part of a frame, summed over its views.
///
/// Timestamps keep passes from overlapping, so these add up to a little more than an untimed frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTimes {
    /// Copying chunks and atlases to the device.
    pub upload: Duration,
    /// Culling and drawing the shadow maps.
    pub shadows: Duration,
    /// Testing chunks and instances, in every phase.
    pub culling: Duration,
    /// Building depth pyramids.
    pub pyramid: Duration,
    /// Clearing, and drawing the blocks that are not translucent.
    pub blocks: Duration,
    /// Drawing the sky.
    pub sky: Duration,
    /// Listing translucent surfaces, and blending them in order.
    pub translucency: Duration,
    /// Drawing sprites, and resolving samples.
    pub sprites: Duration,
}

/// Picks the time that a lap counts towards.
pub type Lap = fn(&mut PassTimes) -> &mut Duration;

#[derive(Default)]
pub struct Stopwatch {
    pool: Option<Owned<vk::QueryPool>>,
    /// One for each stamp after the first. `None` in a frame that is not timed.
    laps: Option<Vec<Lap>>,
}

impl Stopwatch {
    /// Starts to time a frame, if the device can.
    ///
    /// # Safety
    ///
    /// `commands` is recording, outside a render pass instance, and the last frame that this timed has finished.
    pub unsafe fn start(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) -> Result<()> {
        if gpu.device_limits().timestamp_compute_and_graphics == vk::FALSE {
            return Ok(());
        }
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_STAMPS);
        // SAFETY: the caller's promise, and the queries are the pool's.
        unsafe {
            let pool = match &self.pool {
                Some(pool) => **pool,
                None => **self.pool.insert(gpu.own(gpu.device().create_query_pool(&info, None))?),
            };
            gpu.device().cmd_reset_query_pool(commands, pool, 0, MAX_STAMPS);
            gpu.device().cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, 0);
        }
        self.laps = Some(Vec::new());
        Ok(())
    }

    /// Counts all that was recorded since the last lap towards a pass.
    ///
    /// # Safety
    ///
    /// `commands` is recording, and is part of the frame that was started.
    pub unsafe fn lap(&mut self, gpu: &Gpu, commands: vk::CommandBuffer, lap: Lap) {
        let (Some(pool), Some(laps)) = (&self.pool, &mut self.laps) else { return };
        let query = laps.len() as u32 + 1;
        if query < MAX_STAMPS {
            laps.push(lap);
            // SAFETY: the caller's promise, and the query was reset and has not been written since.
            unsafe {
                gpu.device().cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, **pool, query)
            };
        }
    }

    /// Forgets a frame that will never be submitted.
    pub fn cancel(&mut self) {
        self.laps = None;
    }

    /// The times of a frame that has finished, if it was timed.
    pub fn read(&mut self, gpu: &Gpu) -> Option<PassTimes> {
        let (laps, pool) = (self.laps.take()?, self.pool.as_ref()?);
        let mut stamps = vec![0u64; laps.len() + 1];
        // SAFETY: the frame reset and wrote these queries.
        unsafe { gpu.device().get_query_pool_results(**pool, 0, &mut stamps, vk::QueryResultFlags::TYPE_64) }.ok()?;
        let (mut times, period) = (PassTimes::default(), f64::from(gpu.device_limits().timestamp_period));
        for (lap, pair) in laps.into_iter().zip(stamps.windows(2)) {
            let ticks = pair[1].wrapping_sub(pair[0]) & VALID_BITS;
            // A stamp that seems to come before the last one is a tie.
            if ticks < VALID_BITS / 2 {
                *lap(&mut times) += Duration::from_nanos((ticks as f64 * period) as u64);
            }
        }
        Some(times)
    }
}
