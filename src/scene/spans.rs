//! A best-fit allocator of ranges.

use std::collections::{BTreeMap, BTreeSet};

/// The free parts of `0..capacity`. Neighbouring parts are always joined.
pub struct Spans {
    lengths_by_start: BTreeMap<u32, u32>,
    by_length: BTreeSet<(u32, u32)>,
}

impl Spans {
    pub fn new(capacity: u32) -> Self {
        Self { lengths_by_start: BTreeMap::from([(0, capacity)]), by_length: BTreeSet::from([(capacity, 0)]) }
    }

    pub fn longest(&self) -> u32 {
        self.by_length.last().map_or(0, |&(length, _)| length)
    }

    pub fn take(&mut self, length: u32) -> Option<u32> {
        if length == 0 {
            return Some(0);
        }
        let &(found, start) = self.by_length.range((length, 0)..).next()?;
        self.forget(start, found);
        if found > length {
            self.note(start + length, found - length);
        }
        Some(start)
    }

    pub fn give_back(&mut self, mut start: u32, mut length: u32) {
        if length == 0 {
            return;
        }
        if let Some(&after) = self.lengths_by_start.get(&(start + length)) {
            self.forget(start + length, after);
            length += after;
        }
        if let Some((&earlier, &before)) = self.lengths_by_start.range(..start).next_back()
            && earlier + before == start
        {
            self.forget(earlier, before);
            (start, length) = (earlier, length + before);
        }
        self.note(start, length);
    }

    fn note(&mut self, start: u32, length: u32) {
        self.lengths_by_start.insert(start, length);
        self.by_length.insert((length, start));
    }

    fn forget(&mut self, start: u32, length: u32) {
        self.lengths_by_start.remove(&start);
        self.by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_never_overlap_and_fail_only_without_a_gap() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut spans, mut used, mut live) = (Spans::new(500), [false; 500], Vec::new());
        for _ in 0..5000 {
            let length = random.usize(1..40);
            if random.bool() && !live.is_empty() {
                let (start, length) = live.swap_remove(random.usize(..live.len()));
                spans.give_back(start as u32, length as u32);
                used[start..start + length].fill(false);
            } else if let Some(start) = spans.take(length as u32).map(|start| start as usize) {
                assert!(!used[start..start + length].contains(&true));
                used[start..start + length].fill(true);
                live.push((start, length));
            } else {
                assert!(used.windows(length).all(|window| window.contains(&true)));
            }
        }
    }
}
