//! Takes blocks out of a column by name, before the scan, the levels of detail or the world see them.

use std::borrow::Cow;

use super::column::Column;
use crate::import::nbt::Entry;
use crate::import::pattern::Pattern;

impl Column<'_> {
    /// The same column with air for the blocks that match.
    pub fn without(mut self, hidden: &[Pattern]) -> Self {
        if !hidden.is_empty() {
            for entry in self.sections.iter_mut().flat_map(|section| &mut section.palette) {
                let state = entry.state();
                if hidden.iter().any(|pattern| pattern.matches_parts(state.namespace, state.name, |key| state.get(key)))
                {
                    *entry = Entry::from(Cow::Borrowed("air"));
                }
            }
        }
        self
    }
}
