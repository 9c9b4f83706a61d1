//! Keeps count of what a read costs, since files that are each within their limits can still add up to too much.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A number of bytes that may be spent. Clones share it.
#[derive(Clone)]
pub struct Allowance {
    spent: Arc<AtomicU64>,
    /// What has been spent through this [part](Self::part).
    spent_here: Arc<AtomicU64>,
    limit: Arc<AtomicU64>,
    /// Comes before "more than the limit of".
    complaint: &'static str,
}

impl Allowance {
    pub fn new(limit: u64, complaint: &'static str) -> Self {
        Self { spent: Arc::default(), spent_here: Arc::default(), limit: Arc::new(limit.into()), complaint }
    }

    /// Shares the allowance, and also keeps a count of its own.
    pub fn part(&self) -> Self {
        Self { spent_here: Arc::default(), ..self.clone() }
    }

    pub fn spent_here(&self) -> usize {
        self.spent_here.load(Ordering::Relaxed) as usize
    }

    pub fn lift(&self) {
        self.limit.store(u64::MAX, Ordering::Relaxed);
    }

    pub fn spend(&self, bytes: usize) -> io::Result<()> {
        self.spent.fetch_add(bytes as u64, Ordering::Relaxed);
        self.spent_here.fetch_add(bytes as u64, Ordering::Relaxed);
        self.check()
    }

    /// Fails if too much has been spent.
    pub fn check(&self) -> io::Result<()> {
        let limit = self.limit.load(Ordering::Relaxed);
        if self.spent.load(Ordering::Relaxed) <= limit {
            return Ok(());
        }
        Err(io::Error::other(format!("{} more than the limit of {} MB", self.complaint, limit / 1_000_000)))
    }

    pub fn meter<R>(&self, reader: R) -> Metered<R> {
        Metered { reader, allowance: self.clone() }
    }
}

/// A reader that spends what it reads.
pub struct Metered<R> {
    reader: R,
    allowance: Allowance,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.allowance.spend(count).map(|()| count)
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.reader.seek(position)
    }

    // A buffered reader answers this without dropping its buffer.
    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}
