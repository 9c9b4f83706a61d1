//! A crash-safe [`ChunkStore`] in one file.
//!
//! ```
//! use ashvox::store::FileStore;
//! use ashvox::{Block, RegistryBuilder, World};
//!
//! let mut blocks = RegistryBuilder::new();
//! let grey = blocks.add_colour([128, 128, 128, 255]);
//! let stone = blocks.add_block("stone", Block::cube(grey))?;
//! let registry = blocks.finish()?;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ship.ashvox");
//!
//! let mut world = World::new(&registry);
//! world.set_store(FileStore::open(&path)?)?;
//! world.set_block([1, 2, 3], stone)?;
//! world.save(b"the player's place")?;
//! drop(world);
//!
//! let (store, mut world) = (FileStore::open(&path)?, World::new(&registry));
//! assert_eq!(store.data()?, b"the player's place");
//! world.set_store(store)?;
//! assert_eq!(world.block([1, 2, 3]), stone);
//! # Ok::<_, ashvox::BoxError>(())
//! ```

mod error;
mod file;

pub use error::{Error, Problem};

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use glam::IVec3;
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};

use crate::error::{BoxError, catch_panic};
use crate::world::ChunkStore;
use file::LockedFile;

const CHUNKS: TableDefinition<&[u8; 12], &[u8]> = TableDefinition::new("chunks");
const GAME: TableDefinition<&str, &[u8]> = TableDefinition::new("game");
const DATA_KEY: &str = "data";
/// redb's own default is 1 GiB, which would grow with what is built.
const CACHE_BYTES: usize = 4 << 20;
/// Far above any real chunk's bytes. It bounds what a crafted one inflates to.
const MAX_RECORD_BYTES: usize = 64 << 20;

/// A world's saved chunks and a game's own bytes, in a file. Give it to [`World::set_store`](crate::World::set_store).
///
/// Whenever the program is killed, the file holds the last save that had ended, or the whole of the next.
#[derive(Debug)]
pub struct FileStore {
    path: PathBuf,
    /// `None` after a failure, since redb then refuses all work until it is opened again.
    database: RwLock<Option<Database>>,
    /// Last, so that the database is closed before the lock is released.
    file: LockedFile,
}

impl FileStore {
    /// Opens a saved world, or makes a new one, with its folders, if the file is missing or empty. It reads the whole
    /// file once, to check it.
    ///
    /// # Errors
    /// Any [`Problem`]. A file that is in use, foreign or newer is not changed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let fill = |file: &LockedFile| {
            let database = open_database(file)?;
            write(&database, &mut std::iter::empty(), &[]).map_err(Problem::of_database)?;
            database.close().map_err(Problem::of_database)
        };
        let file = LockedFile::open(path, fill).map_err(|problem| Error { path: path.into(), problem })?;
        let store = Self { path: path.into(), database: RwLock::default(), file };
        store.data()?;
        Ok(store)
    }

    /// The game's own bytes from the last [save](crate::World::save). They are empty in a new file.
    ///
    /// # Errors
    /// [`Problem::Damaged`] or [`Problem::Io`].
    pub fn data(&self) -> Result<Vec<u8>, Error> {
        self.with_database(|database| {
            let data = database.begin_read()?.open_table(GAME)?.get(DATA_KEY)?.map(|data| data.value().to_vec());
            data.ok_or_else(|| redb::Error::Corrupted("the game's data is missing".into()))
        })
    }

    fn with_database<T>(&self, work: impl FnOnce(&Database) -> Result<T, redb::Error>) -> Result<T, Error> {
        let exclusive = || self.database.write().unwrap_or_else(PoisonError::into_inner);
        let attempt = || {
            let mut shared = self.database.read().unwrap_or_else(PoisonError::into_inner);
            if shared.is_none() {
                drop(shared);
                let mut database = exclusive();
                if database.is_none() {
                    *database = Some(open_database(&self.file)?);
                }
                shared = std::sync::RwLockWriteGuard::downgrade(database);
            }
            let outcome = work(shared.as_ref().expect("it is open")).map_err(Problem::of_database);
            drop(shared);
            if let Err(Problem::Io(_)) = outcome {
                exclusive().take();
            }
            outcome
        };
        // redb can panic at a page that was damaged after it was checked.
        let outcome = catch_panic(attempt).unwrap_or_else(|text| Err(Problem::Damaged(text)));
        outcome.map_err(|problem| Error { path: self.path.clone(), problem })
    }
}

impl ChunkStore for FileStore {
    fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
        Ok(self.with_database(|database| {
            let table = database.begin_read()?.open_table(CHUNKS)?;
            table.iter()?.map(|entry| Ok(position_of(entry?.0.value()))).collect()
        })?)
    }

    fn read(&self, chunk: IVec3) -> Result<Vec<u8>, BoxError> {
        Ok(self.with_database(|database| {
            let damaged = |what: &str| redb::Error::Corrupted(format!("the chunk at {chunk} {what}"));
            let (table, mut bytes) = (database.begin_read()?.open_table(CHUNKS)?, Vec::new());
            let packed = table.get(&key_of(chunk))?.ok_or_else(|| damaged("is missing"))?;
            match ZlibDecoder::new(packed.value()).take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes) {
                Ok(..=MAX_RECORD_BYTES) => Ok(bytes),
                _ => Err(damaged("does not inflate")),
            }
        })?)
    }

    fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, data: &[u8]) -> Result<(), BoxError> {
        Ok(self.with_database(|database| write(database, chunks, data))?)
    }
}

fn open_database(file: &LockedFile) -> Result<Database, Problem> {
    let mut builder = Database::builder();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder.create_with_backend(file.body()?).map_err(Problem::of_database)
}

fn write(
    database: &Database,
    chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>,
    data: &[u8],
) -> Result<(), redb::Error> {
    let mut transaction = database.begin_write()?;
    // With one phase, redb would take damage to the last save for a crash, and silently go back to the one before.
    transaction.set_two_phase_commit(true);
    transaction.open_table(GAME)?.insert(DATA_KEY, data)?;
    let (mut table, mut packed) = (transaction.open_table(CHUNKS)?, Vec::new());
    for (at, bytes) in chunks {
        if bytes.len() > MAX_RECORD_BYTES {
            return Err(redb::Error::ValueTooLarge(bytes.len()));
        }
        packed.clear();
        ZlibEncoder::new(&bytes[..], Compression::default()).read_to_end(&mut packed)?;
        table.insert(&key_of(at), &packed[..])?;
    }
    drop(table);
    Ok(transaction.commit()?)
}

/// A column's chunks sort together, since they are read together.
fn key_of(at: IVec3) -> [u8; 12] {
    bytemuck::cast([at.x, at.z, at.y].map(i32::to_be_bytes))
}

fn position_of(key: &[u8; 12]) -> IVec3 {
    let [x, z, y] = bytemuck::cast::<_, [[u8; 4]; 3]>(*key).map(i32::from_be_bytes);
    IVec3::new(x, y, z)
}
