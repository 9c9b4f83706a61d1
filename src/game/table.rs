//! The form of the generated tables: a heading, and then rows of fields with tabs between them.

use rustc_hash::FxHashMap;

use crate::registry::pairs;

/// The fields that a row leaves off its end are empty.
pub fn rows<const FIELDS: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; FIELDS]> {
    table.lines().skip(1).map(|row| {
        let mut fields = row.split('\t');
        std::array::from_fn(|_| fields.next().unwrap_or_default())
    })
}

pub fn colour(field: &str) -> Option<u32> {
    u32::from_str_radix(field, 16).ok()
}

/// Whether a state has all of a list of properties.
pub fn holds<'a>(condition: &str, value: impl Fn(&str) -> Option<&'a str>) -> bool {
    pairs(condition).all(|(property, wanted)| value(property) == Some(wanted))
}

/// Rows of blocks, a fact about them, and the properties that it holds for.
pub struct Facts(FxHashMap<&'static str, Vec<[&'static str; 2]>>);

impl Facts {
    pub fn new(table: &'static str) -> Self {
        let mut by_block = FxHashMap::<_, Vec<_>>::default();
        for [blocks, fact, condition] in rows(table) {
            blocks.split(' ').for_each(|block| by_block.entry(block).or_default().push([fact, condition]));
        }
        Self(by_block)
    }

    /// The first of a block's facts that holds.
    pub fn find<'a>(&self, block: &str, value: impl Fn(&str) -> Option<&'a str>) -> Option<&'static str> {
        self.0.get(block)?.iter().find(|[_, condition]| holds(condition, &value)).map(|&[fact, _]| fact)
    }
}
