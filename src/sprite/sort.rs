//! A stable radix sort of slots by their depth keys.

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 3;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Fewer keys than this are sorted by comparison sooner than the buckets are cleared and summed.
const FEW: usize = 256;

/// Fills `order` with the slots of a ring whose oldest is `head`, by key and then by age. Both lists have room for
/// every key, and end up as long as `keys`.
pub fn sort(keys: &[u32], head: usize, order: &mut Vec<u32>, scratch: &mut Vec<u32>) {
    let (length, head) = (keys.len() as u32, head as u32);
    order.clear();
    order.extend(head..length);
    order.extend(0..head);
    scratch.resize(keys.len(), 0);
    if keys.is_sorted() && head == 0 {
        return;
    }
    if keys.len() < FEW {
        order.sort_unstable_by_key(|&slot| u64::from(keys[slot as usize]) << 32 | u64::from(slot.wrapping_sub(head)));
        return;
    }

    let digit = |key: u32, place: usize| (key >> (place as u32 * DIGIT_BITS)) as usize % BUCKETS;
    let mut counts = [[0u32; BUCKETS]; DIGITS];
    for &key in keys {
        (0..DIGITS).for_each(|place| counts[place][digit(key, place)] += 1);
    }
    for (place, cursors) in counts.iter_mut().enumerate() {
        if cursors[digit(keys[0], place)] == length {
            continue;
        }
        cursors.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        let sorted = scratch.as_mut_slice();
        for &slot in order.iter() {
            let cursor = &mut cursors[digit(keys[slot as usize], place)];
            sorted[*cursor as usize] = slot;
            *cursor += 1;
        }
        std::mem::swap(order, scratch);
    }
}
