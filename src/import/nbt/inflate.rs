//! Decompresses NBT as the game does. It stops reading at the root's end, so it never sees what is wrong after that:
//! a missing or false checksum, or bytes that follow the stream.

use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;

use super::Nbt;
use crate::import::error::{Outcome, refuse};
use crate::import::limits;

/// Ends where its reader fails.
struct Salvage<R> {
    reader: R,
    damage: Option<io::Error>,
}

impl<R: Read> Read for Salvage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.damage.is_none() {
            match self.reader.read(buffer) {
                Err(damage) if damage.kind() != io::ErrorKind::Interrupted => self.damage = Some(damage),
                read => return read,
            }
        }
        Ok(0)
    }
}

/// As [`limits::decompress`], but damage counts only if it leaves the NBT incomplete.
pub fn inflate(decoder: impl Read, expected: u64, limit: u64) -> Outcome<Vec<u8>> {
    let mut salvage = Salvage { reader: decoder, damage: None };
    let bytes = limits::read_all(&mut salvage, expected, limit)?;
    match salvage.damage {
        Some(damage) if Nbt::check(&bytes, limits::STRUCTURE_VALUES).is_err() => {
            refuse!("it cannot be decompressed: {damage}")
        }
        _ => Ok(bytes),
    }
}

/// Java ignores the flags that gzip's header has in reserve.
pub fn gzip_decoder(mut stream: impl BufRead) -> io::Result<impl Read> {
    let mut start = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut start)?;
    start.iter_mut().skip(3).for_each(|flags| *flags &= 0x1f);
    Ok(MultiGzDecoder::new(io::Cursor::new(start).chain(stream)))
}
