//! A stable sort of slots by their depth keys, in linear time.

use super::depth::DEPTH_BITS;

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 3;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Fewer keys than this are sorted by comparison sooner than the buckets are cleared and summed.
const FEW: usize = 256;

/// Fills `order` with the slots of a ring whose oldest is `head`, by key and then by age. Both lists have room for
/// every key, and end up as long as `keys`.
pub fn sort(keys: &[u32], head: usize, order: &mut Vec<u32>, scratch: &mut Vec<u32>) {
    let (length, head) = (keys.len() as u32, head as u32);
    order.resize(keys.len(), 0);
    scratch.resize(keys.len(), 0);
    let by_age = (head..length).chain(0..head);
    let in_order = head == 0 && keys.is_sorted();
    if !in_order && let Some((ranks, rank)) = dense_ranks(keys) {
        let counts = &mut scratch[..ranks];
        counts.fill(0);
        keys.iter().for_each(|&key| counts[rank(key)] += 1);
        return deal(by_age, counts, |slot| rank(keys[slot]), order);
    }
    order.clear();
    order.extend(by_age);
    if keys.len() < FEW {
        order.sort_unstable_by_key(|&slot| u64::from(keys[slot as usize]) << 32 | u64::from(slot.wrapping_sub(head)));
    } else if !in_order {
        sort_by_digits(keys, order, scratch);
    }
}

/// Isometric keys have a few layers and a narrow band of depths. If that makes no more possible keys than there are
/// sprites, one pass sorts them: this returns their number, and what gives each its place among them.
fn dense_ranks(keys: &[u32]) -> Option<(usize, impl Fn(u32) -> usize + Copy)> {
    // Signed, as baseline x86-64 compares only such words in vectors.
    let parts = |key: u32| [key >> DEPTH_BITS, key % (1 << DEPTH_BITS)].map(|part| part as i32);
    let widen = |(least, most): ([i32; 2], [i32; 2]), [layer, depth]: [i32; 2]| {
        ([least[0].min(layer), least[1].min(depth)], [most[0].max(layer), most[1].max(depth)])
    };
    let first = parts(*keys.first()?);
    let (least, most) = keys.iter().map(|&key| parts(key)).fold((first, first), widen);
    let [layers, depths] = [0, 1].map(|part| (most[part] - least[part]) as usize + 1);
    let rank = move |key| {
        let [layer, depth] = parts(key);
        (layer - least[0]) as usize * depths + (depth - least[1]) as usize
    };
    layers.checked_mul(depths).filter(|&ranks| ranks <= keys.len()).map(|ranks| (ranks, rank))
}

/// A radix sort from the least digit up, which skips those that all keys share.
fn sort_by_digits(keys: &[u32], order: &mut Vec<u32>, scratch: &mut Vec<u32>) {
    let digit = |key: u32, place: usize| (key >> (place as u32 * DIGIT_BITS)) as usize % BUCKETS;
    let mut counts = [[0; BUCKETS]; DIGITS];
    for &key in keys {
        (0..DIGITS).for_each(|place| counts[place][digit(key, place)] += 1);
    }
    for (place, counts) in counts.iter_mut().enumerate() {
        if counts[digit(keys[0], place)] as usize != keys.len() {
            deal(order.iter().copied(), counts, |slot| digit(keys[slot], place), scratch);
            std::mem::swap(order, scratch);
        }
    }
}

/// Deals slots into buckets that lie one after another, and turns each bucket's count into its end.
#[inline]
pub fn deal(slots: impl Iterator<Item = u32>, counts: &mut [u32], bucket: impl Fn(usize) -> usize, dealt: &mut [u32]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for slot in slots {
        let cursor = &mut counts[bucket(slot as usize)];
        let place = *cursor;
        dealt[place as usize] = slot;
        *cursor = place + 1;
    }
}
