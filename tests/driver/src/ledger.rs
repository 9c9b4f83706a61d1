//! What is alive, and which call is to fail.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;

use crate::{Handle, Integrated};

const CAN_LOSE_THE_DEVICE: [&str; 5] =
    ["vkQueueSubmit2", "vkWaitForFences", "vkQueueWaitIdle", "vkAcquireNextImageKHR", "vkQueuePresentKHR"];

/// The account of one thread's Vulkan calls.
#[derive(Default)]
pub struct Ledger {
    /// Calls whose names start like these never fail.
    pub spared: &'static [&'static str],
    /// These calls always run out of host memory.
    pub broken: &'static [&'static str],
    /// Disguises the device, from before it is opened until it is closed.
    pub integrated: Option<Integrated>,
    /// How often `vkAllocateMemory` has succeeded.
    pub allocations: usize,
    /// How many submissions and presents have been asked for.
    pub submissions: usize,
    pub presents: usize,
    /// How many draws, dispatches, barriers, copies and binds have been recorded.
    pub commands: usize,
    /// The size of the data that the latest pipeline cache started from.
    pub initial_cache_bytes: usize,
    /// How many pipelines were created, and how many of them with no cache.
    pub pipelines: usize,
    pub uncached_pipelines: usize,
    /// The failure, and how many calls that could have it still succeed.
    plan: Option<(vk::Result, usize)>,
    struck: Option<&'static str>,
    /// By kind.
    live: BTreeMap<&'static str, isize>,
    /// The fences of submissions that nobody has waited for.
    pub(crate) pending: BTreeSet<Handle>,
    pub(crate) destroyed_in_flight: usize,
}

impl Ledger {
    /// Lets so many calls pass that could have this failure, and fails the next. A lack of memory strikes once;
    /// a lost device or surface stays lost.
    pub fn plan(&mut self, failure: vk::Result, after: usize) {
        (self.plan, self.struck) = (Some((failure, after)), None);
    }

    /// Ends the plan, and names the first call that it failed.
    pub fn finish(&mut self) -> Option<&'static str> {
        self.plan = None;
        self.struck.take()
    }

    /// How many more objects of each kind were made than destroyed.
    pub fn live(&self) -> Vec<(&'static str, isize)> {
        self.live.clone().into_iter().filter(|&(_, count)| count != 0).collect()
    }

    /// How many fences were destroyed with no wait for their work.
    pub fn destroyed_in_flight(&self) -> usize {
        self.destroyed_in_flight
    }

    pub(crate) fn failure_of(&mut self, call: &'static str) -> Option<vk::Result> {
        self.submissions += usize::from(call == "vkQueueSubmit2");
        self.presents += usize::from(call == "vkQueuePresentKHR");
        if self.broken.contains(&call) {
            return Some(vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        }
        let (failure, after) =
            self.plan.as_mut().filter(|_| !self.spared.iter().any(|start| call.starts_with(start)))?;
        let can_fail = match *failure {
            vk::Result::ERROR_DEVICE_LOST => CAN_LOSE_THE_DEVICE.contains(&call),
            vk::Result::ERROR_SURFACE_LOST_KHR => {
                call.starts_with("vkGetPhysicalDeviceSurface")
                    || ["vkCreateSwapchainKHR", "vkAcquireNextImageKHR", "vkQueuePresentKHR"].contains(&call)
            }
            _ => self.struck.is_none(),
        };
        let strikes = can_fail && *after == 0;
        *after = after.saturating_sub(can_fail.into());
        self.struck = self.struck.or(strikes.then_some(call));
        strikes.then_some(*failure)
    }

    pub(crate) fn count(&mut self, kind: &'static str, change: isize) {
        self.allocations += usize::from(kind == "Memory" && change > 0);
        *self.live.entry(kind).or_default() += change;
    }
}
