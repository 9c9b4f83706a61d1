//! Holds the records that no cache does, so that memory does not grow with a save.

use std::sync::OnceLock;

use redb::backends::FileBackend;
use redb::{Database, Durability};

use super::tables::{self, attempt};
use crate::geom::Node;

/// A run has only one of each region.
const REVISION: u64 = 0;

/// A database in a temporary file with no name, which the system removes however the program ends.
#[derive(Default)]
pub struct Scratch(OnceLock<Option<Database>>);

impl Scratch {
    pub fn put(&self, columns: &[(Node, Vec<u8>)]) {
        if columns.is_empty() {
            return;
        }
        let create = || Ok(tables::builder().create_with_backend(FileBackend::new(tempfile::tempfile()?))?);
        let Some(database) = self.0.get_or_init(|| attempt("create", create)) else { return };
        attempt("write", || {
            let mut transaction = database.begin_write()?;
            transaction.set_durability(Durability::None)?;
            tables::insert_columns(&transaction, REVISION, columns)?;
            Ok(transaction.commit()?)
        });
    }

    pub fn column(&self, node: Node) -> Option<Vec<u8>> {
        let database = self.0.get()?.as_ref()?;
        attempt("read", || tables::column(database, REVISION, node))?
    }
}
