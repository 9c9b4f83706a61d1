//! A chunk as bytes that name its blocks. docs/saving.md defines the format, which every later release must read.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result, ensure};
use crate::registry::{BiomeId, BlockId, Registry};
use crate::world::unknown::{Named, Unknown};
use crate::world::{Chunk, check_ids};

const VERSION: u8 = 1;

/// An entry of a palette of blocks or of biomes.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Name(&'a str),
    Number(u8),
}

impl Chunk {
    /// The chunk as a [store](crate::ChunkStore) gets it: with names instead of ids, and not compressed.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it holds an id that the registry lacks.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        let registry = &registry.latest();
        check_ids(registry, self.palette())?;
        let (mut bytes, unknown) = (vec![VERSION], self.unknown());
        let block = |id| Entry::Name(registry.name(id).expect("the ids are checked"));
        write_section(&mut bytes, &self.blocks(), unknown.map(|unknown| &unknown.blocks), block);
        let biome = |id: BiomeId| registry.biome_name(id).map_or(Entry::Number(id.0), Entry::Name);
        let biomes = self.biomes().map_or(&[][..], |biomes| biomes);
        write_section(&mut bytes, biomes, unknown.map(|unknown| &unknown.biomes), biome);
        Ok(bytes)
    }

    /// The inverse of [`Self::to_bytes`], under any registry.
    ///
    /// A block that the registry lacks reads as air, and a biome as none. The chunk keeps their names, and
    /// [`Self::to_bytes`] writes them again, except in the cells that have been set since.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the bytes are damaged, or come from a newer release.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self> {
        let (registry, mut reader, mut unknown) = (registry.latest(), Reader(bytes), Unknown::default());
        let [version] = reader.array()?;
        ensure!(
            version <= VERSION,
            Invalid,
            "the chunk has format {version}, newer than {VERSION}: update the program"
        );
        let blocks = reader.section::<BlockId, { Self::VOLUME }>(&mut unknown.blocks, |entry| match entry {
            Entry::Name(name) => registry.id(name),
            Entry::Number(_) => None,
        })?;
        let biomes = reader.section(&mut unknown.biomes, |entry| match entry {
            Entry::Name(name) => (1..=u8::MAX).map(BiomeId).find(|&id| registry.biome_name(id) == Some(name)),
            Entry::Number(number) => Some(BiomeId(number)),
        })?;
        let blocks = blocks.filter(|_| version > 0 && reader.0.is_empty()).ok_or_else(damaged)?;
        Ok(biomes.into_iter().fold(Self::from_blocks(&blocks), Self::with_biomes).with_unknown(unknown))
    }
}

/// Writes a palette in the order of first use, and each cell's index in it.
fn write_section<'a, Id: Copy + Eq + Hash>(
    bytes: &mut Vec<u8>,
    ids: &[Id],
    unknown: Option<&'a Named>,
    entry: impl Fn(Id) -> Entry<'a>,
) {
    let mut cells: Vec<Result<Id, &str>> = ids.iter().copied().map(Ok).collect();
    if let Some(Named { names, cells: kept }) = unknown {
        kept.iter().for_each(|&[cell, name]| cells[usize::from(cell)] = Err(&names[usize::from(name)]));
    }
    let (mut palette, mut places, mut indices) = (Vec::new(), FxHashMap::default(), Vec::new());
    for run in cells.chunk_by(|a, b| a == b) {
        let index = *places.entry(run[0]).or_insert_with(|| {
            palette.push(run[0].map_or_else(Entry::Name, &entry));
            palette.len() as u16 - 1
        });
        indices.extend(std::iter::repeat_n(index, run.len()));
    }

    bytes.extend((palette.len() as u16).to_le_bytes());
    for &entry in &palette {
        match entry {
            Entry::Name(name) => {
                bytes.push(0);
                bytes.extend((name.len() as u32).to_le_bytes());
                bytes.extend(name.as_bytes());
            }
            Entry::Number(number) => bytes.extend([1, number]),
        }
    }
    let width = index_width(palette.len());
    bytes.extend(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width)));
}

/// In bytes.
fn index_width(entries: usize) -> usize {
    match entries {
        ..=1 => 0,
        2..=256 => 1,
        _ => 2,
    }
}

fn damaged() -> Error {
    Error::Invalid("the chunk's bytes are damaged".into())
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| damaged())
    }

    fn entry(&mut self) -> Result<Entry<'a>> {
        match self.array()? {
            [0] => {
                let length = u32::from_le_bytes(self.array()?);
                str::from_utf8(self.take(length as usize)?).map(Entry::Name).map_err(|_| damaged())
            }
            [1] => Ok(Entry::Number(u8::from_le_bytes(self.array()?))),
            _ => Err(damaged()),
        }
    }

    /// `None` if its palette is empty. Names that have no id go to `unknown`, and their cells get the default.
    fn section<Id: Copy + Default, const CELLS: usize>(
        &mut self,
        unknown: &mut Named,
        id: impl Fn(Entry) -> Option<Id>,
    ) -> Result<Option<[Id; CELLS]>> {
        let mut palette = Vec::new();
        for _ in 0..u16::from_le_bytes(self.array()?) {
            let entry = self.entry()?;
            palette.push(match (id(entry), entry) {
                (Some(id), _) => Ok(id),
                (None, Entry::Name(name)) => {
                    unknown.names.push(name.into());
                    Err(unknown.names.len() as u16 - 1)
                }
                (None, Entry::Number(_)) => return Err(damaged()),
            });
        }
        if palette.is_empty() {
            return Ok(None);
        }
        let (mut ids, width) = ([Id::default(); CELLS], index_width(palette.len()));
        let indices = self.take(CELLS * width)?;
        for (cell, id) in ids.iter_mut().enumerate() {
            let index = indices[cell * width..][..width].iter().rfold(0, |index, &byte| index << 8 | usize::from(byte));
            match *palette.get(index).ok_or_else(damaged)? {
                Ok(known) => *id = known,
                Err(name) => unknown.cells.push([cell as u16, name]),
            }
        }
        Ok(Some(ids))
    }
}
