//! Which chunks changed, for any number of renderers to follow without the world knowing of them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use glam::IVec3;
use rustc_hash::FxHashSet;

/// A reader that falls further behind than this starts afresh.
const KEPT: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// The chunk or its border changed, and must show in the next frame.
    Edited(IVec3),
    /// The source delivered the chunk.
    Arrived(IVec3),
}

/// How far a reader has come in which world's journal.
pub struct Bookmark {
    journal: Weak<()>,
    position: u64,
}

impl Bookmark {
    pub fn is_in(&self, journal: &Journal) -> bool {
        std::ptr::eq(self.journal.as_ptr(), Arc::as_ptr(&journal.identity))
    }

    /// Whether its world has been dropped.
    pub fn is_orphaned(&self) -> bool {
        self.journal.strong_count() == 0
    }
}

#[derive(Default)]
pub struct Journal {
    identity: Arc<()>,
    dropped: u64,
    changes: VecDeque<Change>,
    /// Edits that no reader has seen yet, which need not be written again.
    unread: FxHashSet<IVec3>,
    was_read: AtomicBool,
}

impl Journal {
    pub fn write(&mut self, change: Change) {
        if std::mem::take(self.was_read.get_mut()) || self.unread.len() >= KEPT {
            self.unread.clear();
        }
        if matches!(change, Change::Edited(chunk) if !self.unread.insert(chunk)) {
            return;
        }
        if self.changes.len() == KEPT {
            self.changes.pop_front();
            self.dropped += 1;
        }
        self.changes.push_back(change);
    }

    /// The place after the last change.
    pub fn end(&self) -> Bookmark {
        self.was_read.store(true, Ordering::Relaxed);
        Bookmark { journal: Arc::downgrade(&self.identity), position: self.dropped + self.changes.len() as u64 }
    }

    /// Whether a bookmark is this journal's, and no change follows it.
    pub fn ends_at(&self, bookmark: &Bookmark) -> bool {
        bookmark.is_in(self) && bookmark.position == self.dropped + self.changes.len() as u64
    }

    /// No other journal has it for as long as this one, or a bookmark in it, exists.
    #[inline]
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.identity).addr()
    }

    /// The changes after a bookmark, unless it is another journal's or they are forgotten.
    pub fn since(&self, bookmark: &Bookmark) -> Option<impl Iterator<Item = Change>> {
        let start = bookmark.position.checked_sub(self.dropped).filter(|_| bookmark.is_in(self))?;
        Some(self.changes.range(start as usize..).copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_sees_each_edit_once_after_its_bookmark() {
        let (mut journal, edit) = (Journal::default(), Change::Edited(IVec3::X));
        let early = journal.end();
        journal.write(edit);
        journal.write(edit);
        let late = journal.end();
        journal.write(edit);
        assert_eq!(journal.since(&early).unwrap().count(), 2);
        assert_eq!(journal.since(&late).unwrap().collect::<Vec<_>>(), [edit]);
        assert!(Journal::default().since(&early).is_none());
        (0..KEPT).for_each(|_| journal.write(Change::Arrived(IVec3::ZERO)));
        assert!(journal.since(&late).is_none());
    }
}
