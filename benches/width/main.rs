//! Times every feature through each interface, on a small input and on one about ten times the size.
//!
//! `scripts/bench [WORD...]` runs the rows whose names hold any of the words. `docs/width.md` explains the table.

#[path = "../common/crowd.rs"]
mod crowd;
#[path = "../common/game.rs"]
mod game;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/import/support.rs"]
mod support;

mod assets;
mod drawing;
mod files;
mod living;
mod programs;
mod reading;
mod real;
mod registry;
mod row;
mod sprites;
mod table;

fn main() -> anyhow::Result<()> {
    // Cargo adds `--bench`.
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let groups =
        [programs::rows, registry::rows, reading::rows, real::rows, living::rows, drawing::rows, sprites::rows];
    let mut rows: Vec<_> = groups.iter().flat_map(|rows| rows()).collect();
    rows.retain(|row| words.is_empty() || words.iter().any(|word| row.name.contains(word)));
    anyhow::ensure!(!rows.is_empty(), "no row's name holds any of {words:?}");
    table::print(&rows)
}
