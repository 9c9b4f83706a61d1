//! Region files: 32 by 32 compressed chunk columns.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;
use glam::IVec2;
use lz4_java_wrc::Lz4BlockInput;

use super::files::Files;
use crate::geom::Node;
use crate::import::allowance::Allowance;
use crate::import::error::{Outcome, refuse, require};
use crate::import::limits::{self, COLUMN_BYTES};
use crate::import::nbt;

/// The level of detail at which a region is one column.
pub const LEVEL: u32 = 5;
/// Columns along a region's side.
pub const SIDE: i32 = 1 << LEVEL;
const USUAL_COLUMN_BYTES: u64 = 64_000;
const SECTOR: u64 = 4096;
/// Set in the compression byte when the data is in a file of its own.
const EXTERNAL: u8 = 128;

/// A region file, opened afresh for each read so that any number of threads and files need no handles kept.
pub struct Region {
    pub files: Arc<Files>,
    pub path: PathBuf,
    pub position: IVec2,
    /// The blocks that are read as air.
    pub hidden: Vec<crate::import::Pattern>,
}

impl Region {
    /// The position in a name such as `r.-1.2.mca`.
    pub fn position_in_name(path: &Path) -> Option<IVec2> {
        numbers_in_name(path, "r.").filter(|&position| Self::is_in_range(position))
    }

    /// The position of the region that a file such as `c.-28.64.mcc` holds a column of.
    pub fn owner_of(path: &Path) -> Option<IVec2> {
        Some(numbers_in_name(path, "c.")? >> LEVEL)
    }

    /// Whether a region's blocks all have positions, with room to spare.
    pub fn is_in_range(position: IVec2) -> bool {
        position.chebyshev_distance(IVec2::ZERO) < 1 << 21
    }

    pub fn node(&self) -> Node {
        Node { level: LEVEL, place: self.position }
    }

    /// The tables of where each column is and of when it was written, or as much of them as there is.
    pub fn header(&self) -> Outcome<Vec<u8>> {
        self.files.head(&self.path, 2 * SECTOR)
    }

    /// Whether a file's first bytes can be nothing but a [header](Self::header).
    pub fn is_header(bytes: &[u8]) -> bool {
        let table = bytes.get(..SECTOR as usize).unwrap_or_default().as_chunks().0;
        let mut used = table.iter().map(|&entry| u32::from_be_bytes(entry)).filter(|&entry| entry != 0).peekable();
        let sectors = 2..(limits::REGION_BYTES / SECTOR) as u32;
        used.peek().is_some() && used.all(|entry| sectors.contains(&(entry >> 8)) && entry & 255 > 0)
    }

    /// The columns that the file has data for.
    pub fn columns(&self) -> Outcome<Vec<IVec2>> {
        let mut table = self.header()?;
        table.truncate(SECTOR as usize);
        // The game leaves empty files behind for regions that it never filled.
        require!(table.is_empty() || table.len() as u64 == SECTOR, "it is cut short");
        let used = (0..).zip(table.as_chunks::<4>().0).filter(|(_, entry)| **entry != [0; 4]);
        Ok(used.map(|(slot, _)| self.position * SIDE + IVec2::new(slot % SIDE, slot / SIDE)).collect())
    }

    /// A column's NBT, if the file has it.
    pub fn read(&self, column: IVec2, allowance: &Allowance) -> Outcome<Option<Vec<u8>>> {
        let file = self.files.open(&self.path)?;
        let slot = column & (SIDE - 1);
        let (start, sectors) = match *file.read(4 * (slot.x + slot.y * SIDE) as u64, 4)? {
            [a, b, c, sectors] if [a, b, c, sectors] != [0; 4] => (u32::from_be_bytes([0, a, b, c]), sectors),
            _ => return Ok(None),
        };
        require!(start >= 2, "its data lies inside the file's header");
        let stored = file.read(u64::from(start) * SECTOR, u64::from(sectors) * SECTOR)?;
        // Every compression marks its own end, so the length in front, which some writers get wrong, is not needed.
        let [_, _, _, _, compression, ref data @ ..] = *stored else { refuse!("the file ends before its data") };
        if compression & EXTERNAL == 0 {
            return decompress(compression, data, allowance).map(Some);
        }
        let name = format!("c.{}.{}.mcc", column.x, column.y);
        let data = self.files.read(&self.path.with_file_name(&name), COLUMN_BYTES);
        decompress(compression & !EXTERNAL, &data.map_err(|cause| format!("{name}: {cause}"))?, allowance).map(Some)
    }
}

fn numbers_in_name(path: &Path, prefix: &str) -> Option<IVec2> {
    let (x, z) = path.file_stem()?.to_str()?.strip_prefix(prefix)?.split_once('.')?;
    Some(IVec2::new(x.parse().ok()?, z.parse().ok()?))
}

fn decompress(compression: u8, data: &[u8], allowance: &Allowance) -> Outcome<Vec<u8>> {
    let decoder: &mut dyn Read = match compression {
        1 => &mut nbt::gzip_decoder(data)?,
        2 => &mut ZlibDecoder::new(data),
        3 => &mut { data },
        4 => &mut Lz4BlockInput::new(whole_lz4_blocks(data)),
        _ => refuse!("its compression, number {compression}, is not one that the game defines"),
    };
    nbt::inflate(allowance.meter(decoder), USUAL_COLUMN_BYTES, COLUMN_BYTES)
}

/// The leading blocks whose data is all there. The decoder would allocate whatever length a header claims.
fn whole_lz4_blocks(data: &[u8]) -> &[u8] {
    const HEADER: usize = 21;
    let mut rest = data;
    while let Some(length) = rest.strip_prefix(b"LZ4Block").and_then(|header| header.get(1..)?.first_chunk())
        && let Some(after) = rest.get(HEADER.saturating_add(u32::from_le_bytes(*length) as usize)..)
    {
        rest = after;
    }
    &data[..data.len() - rest.len()]
}
