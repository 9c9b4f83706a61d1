//! Where a save's files are: on the disk, or in a zip archive. A file in an archive continues the archive's path.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use zip::ZipArchive;

use crate::import::allowance::{Allowance, Metered};
use crate::import::error::{Outcome, require};
use crate::import::{limits, store};

/// The steps in which files' times advance: where they are whole seconds, and elsewhere.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(20);
/// A zipped file counts towards a save's size with at most this many times its packed size.
const COUNTED_RATIO: u64 = 16;

pub enum Files {
    Disk,
    Zip(Box<Archive>),
}

pub struct Archive {
    path: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
    unpacker: Mutex<Unpacker>,
}

#[derive(Clone, Copy, Hash)]
struct Entry {
    index: usize,
    size: u64,
    packed_size: u64,
    checksum: u32,
}

/// A zipped file can only be read from its start, so each is unpacked once, into a temporary file with no name.
struct Unpacker {
    zip: ZipArchive<Metered<BufReader<File>>>,
    scratch: Option<File>,
    /// By the entry's index.
    places: HashMap<usize, Range<u64>>,
    room: Allowance,
}

/// A file that is open.
pub enum Opened<'a> {
    Disk(File),
    Zip(&'a Archive, Range<u64>),
}

impl Files {
    /// Those that a path leads to, which may go on into an archive.
    pub fn of(path: &Path) -> Outcome<Self> {
        match path.ancestors().find(|place| place.exists()) {
            Some(file) if store::is_zip(file) => Ok(Self::Zip(Archive::open(file)?.into())),
            _ => Ok(Self::Disk),
        }
    }

    /// The archive's path.
    pub fn archive(&self) -> Option<&Path> {
        if let Self::Zip(archive) = self { Some(&archive.path) } else { None }
    }

    /// What a folder holds, sorted. It is empty for anything else.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let paths: BTreeSet<_> = match self {
            Self::Disk => fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
            Self::Zip(archive) => {
                let inside =
                    archive.entries.range(folder.to_owned()..).map_while(|(path, _)| path.strip_prefix(folder).ok());
                inside.filter_map(|rest| Some(folder.join(rest.iter().next()?))).collect()
            }
        };
        paths.into_iter().collect()
    }

    /// `None` for anything but a file.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self {
            Self::Disk => path.metadata().ok().filter(Metadata::is_file).map(|file| file.len()),
            Self::Zip(archive) => {
                archive.entries.get(path).map(|it| it.size.min(it.packed_size.saturating_mul(COUNTED_RATIO)))
            }
        }
    }

    /// Up to a number of a file's first bytes, with nothing else unpacked.
    pub fn head(&self, path: &Path, length: u64) -> Outcome<Vec<u8>> {
        let Self::Zip(archive) = self else { return limits::head(path, length) };
        limits::decompress(archive.lock().zip.by_index(archive.entry(path)?.index)?.take(length), length, length)
    }

    pub fn open(&self, path: &Path) -> Outcome<Opened<'_>> {
        Ok(match self {
            Self::Disk => Opened::Disk(limits::open_file(path)?),
            Self::Zip(archive) => Opened::Zip(archive, archive.lock().unpack(archive.entry(path)?)?),
        })
    }

    /// A whole file of up to a number of bytes.
    pub fn read(&self, path: &Path, limit: u64) -> Outcome<Vec<u8>> {
        let Self::Zip(archive) = self else { return limits::read_file(path, limit) };
        let Entry { index, size, .. } = archive.entry(path)?;
        limits::check_size(size, limit)?;
        limits::decompress(archive.lock().zip.by_index(index)?, size, limit)
    }

    /// Hashes what changes with a file. False if it was written so lately that another write could change none of it.
    pub fn stamp(&self, path: &Path, hasher: &mut impl Hasher) -> Outcome<bool> {
        path.file_name().hash(hasher);
        if let Self::Zip(archive) = self {
            (path.strip_prefix(&archive.path)?, archive.entry(path)?).hash(hasher);
            return Ok(true);
        }
        let metadata = fs::metadata(path)?;
        (metadata.len(), metadata.modified()?, change_time(&metadata)).hash(hasher);
        Ok(!is_recent(metadata.modified()?))
    }
}

impl Archive {
    fn open(path: &Path) -> Outcome<Self> {
        let (mut zip, mut entries) = (store::open_zip(path)?, BTreeMap::new());
        for index in 0..zip.len() {
            let name = zip.name_for_index(index).and_then(Result::ok).filter(|name| !name.ends_with(['/', '\\']));
            // A client's .jar has tens of thousands of files, of which none matters here.
            let name =
                name.filter(|name| !name.ends_with(".class") && !name.ends_with(".png") && !name.ends_with(".json"));
            if let Some(name) = name.and_then(|name| store::normalise(&name)) {
                let file = zip.by_index_raw(index)?;
                let entry =
                    Entry { index, size: file.size(), packed_size: file.compressed_size(), checksum: file.crc32() };
                entries.insert(path.join(name), entry);
            }
        }
        let most = fs::metadata(path)?.len().saturating_mul(limits::SAVE_RATIO).saturating_add(limits::SAVE_BYTES);
        let room = Allowance::new(most, "for an archive of its size, its regions unpack to");
        let unpacker = Unpacker { zip, scratch: None, places: HashMap::new(), room }.into();
        Ok(Self { path: path.to_owned(), entries, unpacker })
    }

    fn entry(&self, path: &Path) -> Outcome<Entry> {
        Ok(*self.entries.get(path).ok_or("the archive has no such file")?)
    }

    fn lock(&self) -> MutexGuard<'_, Unpacker> {
        self.unpacker.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Unpacker {
    fn unpack(&mut self, Entry { index, size, .. }: Entry) -> Outcome<Range<u64>> {
        if let Some(place) = self.places.get(&index) {
            return Ok(place.clone());
        }
        require!(size <= limits::REGION_BYTES, "it is larger than a region file can be");
        self.room.spend(size as usize)?;
        let scratch = match &mut self.scratch {
            Some(scratch) => scratch,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = scratch.seek(SeekFrom::End(0))?;
        let copied = io::copy(&mut self.zip.by_index(index)?.take(size), scratch);
        // Of a damaged file, the columns that did unpack are kept.
        let place = self.places.entry(index).or_insert(start..scratch.stream_position()?);
        Ok(copied.map(|_| place.clone())?)
    }
}

impl Opened<'_> {
    /// As much of a range as the file has.
    pub fn read(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let read = |mut file: &File, start, length| {
            let mut bytes = Vec::with_capacity(length as usize);
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        match self {
            Self::Disk(file) => read(file, start, length),
            Self::Zip(archive, place) => {
                let (start, unpacker) = (place.end.min(place.start + start), archive.lock());
                read(unpacker.scratch.as_ref().expect("a file was unpacked"), start, length.min(place.end - start))
            }
        }
    }
}

fn is_recent(time: SystemTime) -> bool {
    let is_coarse = time.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < if is_coarse { COARSE_TICK } else { FINE_TICK }
}

/// Unlike the time of modification, a program cannot set it back.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> impl Hash {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> impl Hash {
    metadata.created().ok()
}
