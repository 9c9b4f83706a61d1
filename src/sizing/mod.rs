//! Byte arithmetic against plain-number limits, shared by the calculator and the renderer.

mod calculator;
mod limits;
mod lists;
mod page;

pub use calculator::{BufferSize, InstanceLayout};
pub use limits::{Limit, Limits};
pub(crate) use lists::ListsSize;
pub(crate) use page::{COMMANDS_PER_SIDE, Load, PageFormat, PageSize, Section, batch_bytes, instance_bytes};

const fn bytes<T>() -> u64 {
    size_of::<T>() as u64
}

/// The greatest number up to `most` that passes a test which all lesser numbers pass too.
fn greatest(most: u64, passes: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = high - (high - low) / 2;
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    passes(low).then_some(low)
}
