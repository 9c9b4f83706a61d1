//! The layout of a database of records.

use glam::IVec2;
use redb::{Builder, Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};

use crate::error::catch_panic;
use crate::geom::Node;
use crate::import::error::Outcome;

/// The system caches the file as well.
const MEMORY: usize = 8 << 20;

/// redb rounds a long value up to a power of two, which would waste a third of the file. A piece just fills a page.
const PIECE_BYTES: usize = 4056;

/// From a region's x, z and kind to its revision and its summary.
const SUMMARIES: TableDefinition<(i32, i32, u8), (u64, &[u8])> = TableDefinition::new("summaries");
/// From a revision, a piece's number and a node's level, x and z to that piece of its record.
const COLUMNS: TableDefinition<ColumnKey, &[u8]> = TableDefinition::new("columns");

type ColumnKey = (u64, u32, u32, i32, i32);

/// Names the records of one scan of a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub region: IVec2,
    /// A region has one revision of each kind of scan.
    pub kind: u8,
    /// Differs between regions and kinds too.
    pub revision: u64,
}

impl Key {
    fn slot(self) -> (i32, i32, u8) {
        (self.region.x, self.region.y, self.kind)
    }
}

pub fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(MEMORY);
    builder
}

/// Runs a step and logs its failure. redb may panic if a file is damaged while it is open.
pub fn attempt<T>(verb: &str, step: impl FnOnce() -> Outcome<T>) -> Option<T> {
    let outcome = catch_panic(step).unwrap_or_else(|text| Err(text.into()));
    outcome.inspect_err(|cause| log::info!("could not {verb} a cache: {cause}")).ok()
}

pub fn summary(database: &dyn ReadableDatabase, key: Key) -> Outcome<Option<Vec<u8>>> {
    let table = database.begin_read()?.open_table(SUMMARIES)?;
    let entry = table.get(key.slot())?;
    Ok(entry.filter(|entry| entry.value().0 == key.revision).map(|entry| entry.value().1.to_vec()))
}

pub fn column(database: &dyn ReadableDatabase, revision: u64, node: Node) -> Outcome<Option<Vec<u8>>> {
    let table = database.begin_read()?.open_table(COLUMNS)?;
    let (mut record, mut number) = (Vec::new(), 0);
    while let Some(piece) = table.get(column_key(revision, number, node))? {
        record.extend(piece.value());
        number += 1;
    }
    Ok((number > 0).then_some(record))
}

/// Does nothing, and returns false, if there is nothing to replace and the database may not grow.
pub fn replace(
    database: &Database,
    key: Key,
    summary: &[u8],
    columns: &[(Node, Vec<u8>)],
    may_grow: bool,
) -> Outcome<bool> {
    let transaction = database.begin_write()?;
    let old = transaction.open_table(SUMMARIES)?.insert(key.slot(), (key.revision, summary))?.map(|old| old.value().0);
    if old.is_none() && !may_grow {
        return Ok(false);
    }
    remove_columns(&transaction, old)?;
    insert_columns(&transaction, key.revision, columns)?;
    transaction.commit()?;
    Ok(true)
}

pub fn retain(database: &Database, has_region: impl Fn(IVec2) -> bool) -> Outcome<()> {
    let (transaction, mut lost) = (database.begin_write()?, Vec::new());
    transaction.open_table(SUMMARIES)?.retain(|(x, z, _), (revision, _)| {
        let is_kept = has_region(IVec2::new(x, z));
        lost.extend((!is_kept).then_some(revision));
        is_kept
    })?;
    remove_columns(&transaction, lost)?;
    Ok(transaction.commit()?)
}

pub fn insert_columns(transaction: &WriteTransaction, revision: u64, columns: &[(Node, Vec<u8>)]) -> Outcome<()> {
    let mut table = transaction.open_table(COLUMNS)?;
    for (node, record) in columns {
        // The short piece is number 0, so that all such are neighbours and share pages.
        for (number, piece) in (0..).zip(record.rchunks(PIECE_BYTES).rev()) {
            table.insert(column_key(revision, number, *node), piece)?;
        }
    }
    Ok(())
}

fn remove_columns(transaction: &WriteTransaction, revisions: impl IntoIterator<Item = u64>) -> Outcome<()> {
    let mut table = transaction.open_table(COLUMNS)?;
    for revision in revisions {
        table.retain_in((revision, 0, 0, 0, 0)..(revision, u32::MAX, 0, 0, 0), |_, _| false)?;
    }
    Ok(())
}

fn column_key(revision: u64, piece: u32, node: Node) -> ColumnKey {
    (revision, piece, node.level, node.place.x, node.place.y)
}
