//! A list that only grows, and whose clones share its entries.

use std::ops::{Index, Range};
use std::sync::Arc;

/// A shared piece up to this size is copied to be added to. A larger one is closed, so growth has a bounded cost.
const MOST_COPIED_BYTES: usize = 256 << 10;

/// Entries lie in a few contiguous pieces, and those that were added between two clones lie in the same one.
#[derive(Clone)]
pub struct Table<T> {
    /// Apart from the others, so that its bounds check is all that most look-ups cost.
    first: Arc<Vec<T>>,
    /// Each with the index of its first entry.
    later: Vec<(usize, Arc<Vec<T>>)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { first: Arc::default(), later: Vec::new() }
    }
}

impl<T> Table<T> {
    pub fn len(&self) -> usize {
        self.later.last().map_or(self.first.len(), |(start, piece)| start + piece.len())
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.first.get(index).or_else(|| self.in_later(index..index.wrapping_add(1))?.first())
    }

    /// The entries from an index on, piece by piece.
    pub fn pieces_from(&self, index: usize) -> impl Iterator<Item = &[T]> {
        let pieces = [(0, &self.first)].into_iter().chain(self.later.iter().map(|(start, piece)| (*start, piece)));
        pieces
            .filter_map(move |(start, piece)| piece.get(index.saturating_sub(start)..).filter(|rest| !rest.is_empty()))
    }

    pub fn iter_from(&self, index: usize) -> impl Iterator<Item = &T> {
        self.pieces_from(index).flatten()
    }

    #[inline(never)]
    fn in_later(&self, range: Range<usize>) -> Option<&[T]> {
        let (start, piece) = self.later[..self.later.partition_point(|&(start, _)| start <= range.start)].last()?;
        piece.get(range.start - start..range.end.wrapping_sub(*start))
    }
}

impl<T: Clone> Table<T> {
    pub fn push(&mut self, entry: T) {
        self.open_piece().push(entry);
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = T>) {
        self.open_piece().extend(entries);
    }

    fn open_piece(&mut self) -> &mut Vec<T> {
        let last = self.later.last().map_or(&self.first, |(_, piece)| piece);
        if Arc::strong_count(last) > 1 && size_of_val(&last[..]) > MOST_COPIED_BYTES {
            self.later.push((self.len(), Arc::default()));
        }
        Arc::make_mut(self.later.last_mut().map_or(&mut self.first, |(_, piece)| piece))
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the index is in the table")
    }
}

/// For entries that were added between two clones.
impl<T> Index<Range<usize>> for Table<T> {
    type Output = [T];

    #[inline]
    fn index(&self, range: Range<usize>) -> &[T] {
        self.first.get(range.clone()).or_else(|| self.in_later(range)).expect("the range is in one piece")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_keep_their_entries_and_each_addition_is_one_slice() {
        let (mut random, mut table) = (fastrand::Rng::with_seed(1), Table::<[usize; 256]>::default());
        let (mut clones, mut added) = (Vec::new(), Vec::new());
        for _ in 0..60 {
            let range = table.len()..table.len() + random.choice([0, 1, 1, 30, 200]).unwrap();
            range.clone().for_each(|number| table.push([number; 256]));
            clones.push((table.clone(), range.end));
            added.push(range);
        }
        assert!(table.later.len() > 3);
        for range in added {
            assert!(table[range.clone()].iter().map(|entry| entry[0]).eq(range));
        }
        for (clone, length) in clones {
            assert!(clone.len() == length && clone.get(length).is_none() && clone.get(usize::MAX).is_none());
            assert!((0..length).all(|index| clone[index][0] == index));
            assert!(clone.iter_from(length / 3).map(|entry| entry[0]).eq(length / 3..length));
        }
    }
}
