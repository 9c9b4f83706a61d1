//! Today's states of the numbers and the names that blocks had before 1.13.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::game::{self, table};
use crate::import::state::State;
use crate::registry::{BlockState, pairs};

static TABLE: LazyLock<Table> = LazyLock::new(Table::new);

/// By codes, each of which is a block's number and then four bits of data.
#[derive(Default)]
struct Table {
    states: FxHashMap<u16, String>,
    /// For each old name, the old states that tell its codes apart.
    by_name: FxHashMap<&'static str, Vec<(BlockState<'static>, u16)>>,
}

impl Table {
    fn new() -> Self {
        let mut table = Self::default();
        for [number, data, name, unusual, spellings] in table::rows(include_str!("../../game/tables/numbered.tsv")) {
            let [number, data] = [number, data].map(|field| field.parse::<u16>().expect("the table is generated"));
            let usual = State::new(name, game::defaults("", name).into_iter().flatten());
            table.states.insert(number << 4 | data, usual.with(pairs(unusual)).to_text());
            for old in spellings.split_whitespace().map(BlockState::parse) {
                table.by_name.entry(old.name).or_default().push((old, number << 4 | data));
            }
        }
        table
    }
}

/// As in the game, data that a block never had gives its first state. A number that the game never used is a mod's.
pub fn numbered(code: u16) -> Cow<'static, str> {
    let known = [code].into_iter().chain(code & !15..=code | 15).find_map(|code| TABLE.states.get(&code));
    known.map_or_else(|| format!("legacy:block_{}[data={}]", code >> 4, code & 15).into(), Cow::from)
}

/// The number of a block that [`numbered`] did not know.
pub fn unknown_number(state: &State) -> Option<u16> {
    state.name.strip_prefix("block_").filter(|_| state.namespace == "legacy")?.parse().ok()
}

/// The number of an old name such as `wool`.
pub fn number_of(name: &str) -> Option<u16> {
    Some(TABLE.by_name.get(name)?[0].1 >> 4)
}

/// Today's state of an old one such as `wool[color=red]`, unless there was no such block.
pub fn named(state: &State) -> Option<Cow<'static, str>> {
    let codes = TABLE.by_name.get(state.name).filter(|_| state.namespace == "minecraft")?;
    let shared = |old: &BlockState| old.properties().filter(|pair| state.properties.contains(pair)).count();
    // A state that lacks properties takes the first code that agrees with those it has.
    let best =
        codes.iter().min_by_key(|(old, _)| (old.properties().count() - shared(old) > 0, usize::MAX - shared(old)));
    Some(numbered(best?.1))
}

/// Four bits of an array that has the even cells in the low halves of its bytes. They are 0 past its end.
pub fn nibble(array: &[u8], cell: usize) -> u16 {
    array.get(cell / 2).map_or(0, |&byte| u16::from(byte >> (cell % 2 * 4) & 15))
}
