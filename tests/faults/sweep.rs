//! Runs a program again and again, with a failure at each of its calls in turn.

use ashvox::ash::vk;
use ashvox::{Error, Result, ValidationLog};
use test_driver::ledger;

/// The renderer waits again, and the allocator tries another kind of memory.
const TRIED_AGAIN: [&str; 4] = ["vkWaitForFences", "vkQueueWaitIdle", "vkAllocateMemory", "vkMapMemory"];

/// One run of a program.
#[derive(Default)]
pub struct Run {
    /// The number of the call that fails.
    #[allow(dead_code, reason = "the window's tests have no use for it")]
    pub turn: usize,
    errors: Vec<Error>,
    pub logs: Vec<ValidationLog>,
}

impl Run {
    /// A step that is taken again if it fails.
    #[track_caller]
    pub fn step<T>(&mut self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        step().or_else(|error| {
            self.errors.push(error);
            step()
        })
    }
}

/// `program` checks its own pictures. Returns the calls that were failed, in order.
pub fn sweep(
    failure: vk::Result,
    turns: impl IntoIterator<Item = usize>,
    mut program: impl FnMut(&mut Run) -> Result<()>,
) -> Vec<&'static str> {
    let lasts = [vk::Result::ERROR_DEVICE_LOST, vk::Result::ERROR_SURFACE_LOST_KHR].contains(&failure);
    let run_with_failure = |turn| {
        ledger(|ledger| ledger.plan(failure, turn));
        let mut run = Run { turn, ..Run::default() };
        let outcome = program(&mut run);
        let struck = ledger(|ledger| ledger.finish());
        let case = format!("{failure:?} at call {turn}, {struck:?}, gave {:?} and then {outcome:?}", run.errors);

        assert_eq!(ledger(|ledger| (ledger.live(), ledger.destroyed_in_flight())), (vec![], 0), "{case}");
        run.logs.iter().for_each(|log| log.check().expect(&case));
        // The allocator does not say why a mapping failed.
        let told = if struck == Some("vkMapMemory") { vk::Result::ERROR_OUT_OF_HOST_MEMORY } else { failure };
        assert!(run.errors.iter().all(|error| matches!(error, Error::Vulkan(found) if *found == told)), "{case}");
        assert!(outcome.is_ok() || lasts && struck.is_some(), "{case}");
        assert!(struck.is_none_or(|call| !run.errors.is_empty() || TRIED_AGAIN.contains(&call)), "{case}");
        struck
    };
    // The last run meets no failure, and shows that a new renderer carries on after all the others.
    turns.into_iter().map_while(run_with_failure).collect()
}
