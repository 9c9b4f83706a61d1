//! Byte arithmetic against plain-number limits, shared by the calculator and the renderer.

mod calculator;
mod limits;
mod lists;
mod page;
mod pyramid;
mod world_buffer;

pub use calculator::{BufferSize, InstanceLayout};
pub use limits::{Limit, Limits};
pub(crate) use lists::ListsSize;
pub(crate) use page::{Load, MAX_SEGMENT_INSTANCES, PageFormat, PageSection, PageSize, cursor_bytes};
pub(crate) use pyramid::PyramidSize;
pub(crate) use world_buffer::{Room, WorldBufferSize, WorldSection};

/// The largest alignment that a device may ask of a storage buffer's offset.
const ALIGNMENT: u64 = 256;

/// The bytes of one of a buffer's sections, which have these lengths.
fn section_of(lengths: &[u64], index: usize) -> std::ops::Range<u64> {
    let start = lengths[..index].iter().map(|length| length.next_multiple_of(ALIGNMENT)).sum();
    start..start + lengths[index]
}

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
