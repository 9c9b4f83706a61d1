//! Tables that are looked up by the words of a block's name.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

/// The most words that a phrase of a table has.
const LONGEST_PHRASE: usize = 4;

/// Rows of space-separated phrases and what they mean. A phrase is whole words joined by `_`.
pub struct Rules<T: 'static> {
    rows: &'static [(&'static str, T)],
    row_of: OnceLock<FxHashMap<&'static str, usize>>,
}

impl<T: Copy> Rules<T> {
    pub const fn new(rows: &'static [(&'static str, T)]) -> Self {
        Self { rows, row_of: OnceLock::new() }
    }

    /// The row with the longest phrase that ends the name. The last words say what a thing is: a `grass_block`
    /// is no grass.
    pub fn by_ending(&self, name: &str) -> Option<T> {
        endings(name).find_map(|ending| self.row(ending)).map(|row| self.rows[row].1)
    }

    /// The first row with a phrase anywhere in the name.
    pub fn by_phrase(&self, name: &str) -> Option<T> {
        let phrases = endings(name).flat_map(|ending| {
            let ends = ending.match_indices('_').map(|(end, _)| end).chain([ending.len()]);
            ends.take(LONGEST_PHRASE).map(move |end| &ending[..end])
        });
        phrases.filter_map(|phrase| self.row(phrase)).min().map(|row| self.rows[row].1)
    }

    /// The row that has the whole name as a phrase.
    pub fn by_name(&self, name: &str) -> Option<T> {
        self.row(name).map(|row| self.rows[row].1)
    }

    fn row(&self, phrase: &str) -> Option<usize> {
        let index = || {
            let rows = self.rows.iter().enumerate().rev();
            rows.flat_map(|(row, (phrases, _))| phrases.split_whitespace().map(move |phrase| (phrase, row))).collect()
        };
        self.row_of.get_or_init(index).get(phrase).copied()
    }
}

/// The name from each of its words on, the longest first.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |rest| Some(rest.split_once('_')?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_only() {
        static RULES: Rules<u8> = Rules::new(&[("dark_oak wall_sign", 1), ("oak sign", 2)]);
        assert_eq!(["oak_wall_sign", "oak_sign", "design"].map(|name| RULES.by_ending(name)), [Some(1), Some(2), None]);
        assert_eq!(["old_dark_oak_log", "oak_log", "soak"].map(|name| RULES.by_phrase(name)), [Some(1), Some(2), None]);
    }
}
