//! A cube of 16^3 blocks, stored as a palette and packed indices.

use std::sync::OnceLock;

use glam::IVec3;

use super::tally::is_uniform;
use super::unknown::Unknown;
use super::{ChunkOptics, Classes};
use crate::geom::{Bounds, CHUNK_SIDE};
use crate::registry::{BiomeId, BlockId, Looks};

const VOLUME: usize = Chunk::VOLUME;

/// 16 by 16 by 16 blocks. It takes 0, 1, 2, 4, 8 or 16 bits a block, by how many kinds it holds.
///
/// Cells are given by the low four bits of each coordinate, so a world position serves as well as a local one.
#[derive(Debug)]
pub struct Chunk {
    /// May hold entries that no cell uses any more.
    palette: Vec<BlockId>,
    bits: usize,
    /// Little-endian, the first cell in the lowest bits.
    packed: Box<[u8]>,
    biomes: Option<Box<[BiomeId; 64]>>,
    unknown: Option<Box<Unknown>>,
    /// Worked out on first use, for the registry of the world that holds the chunk.
    optics: OnceLock<Box<ChunkOptics>>,
    classes: OnceLock<Classes>,
}

impl Clone for Chunk {
    fn clone(&self) -> Self {
        self.with_blocks_of(Self::new(self.palette.clone(), self.bits, self.packed.clone()))
    }
}

impl Default for Chunk {
    fn default() -> Self {
        Self::filled(BlockId::AIR)
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.blocks() == other.blocks() && self.biomes == other.biomes
    }
}

impl Chunk {
    /// The number of cells.
    pub const VOLUME: usize = CHUNK_SIDE.pow(3) as usize;

    /// The side of the cubes that each have one biome.
    pub const BIOME_SIDE: i32 = 4;

    fn new(palette: Vec<BlockId>, bits: usize, packed: Box<[u8]>) -> Self {
        Self { palette, bits, packed, biomes: None, unknown: None, optics: OnceLock::new(), classes: OnceLock::new() }
    }

    /// A chunk of one block.
    pub fn filled(block: BlockId) -> Self {
        Self::new(vec![block], 0, Box::default())
    }

    /// A chunk with the block that a function gives for each cell, from (0, 0, 0) to (15, 15, 15).
    pub fn from_fn(mut block: impl FnMut(IVec3) -> BlockId) -> Self {
        Self::from_blocks(&std::array::from_fn(|index| block(Self::cell(index))))
    }

    /// A chunk from its blocks, in the order of [`Self::index`].
    pub fn from_blocks(blocks: &[BlockId; VOLUME]) -> Self {
        if is_uniform(blocks) {
            return Self::filled(blocks[0]);
        }
        let mut palette = vec![blocks[0]];
        // The entry last found for each low byte, which spares nearly every search.
        let mut recent = [(blocks[0], 0); 256];
        let mut entry = |block: BlockId| {
            let guess = &mut recent[block.index() % 256];
            if guess.0 != block {
                *guess = (block, entry_of(&mut palette, block) as u16);
            }
            guess.1
        };
        let mut indices = [0; VOLUME];
        for (indices, row) in indices.as_chunks_mut::<16>().0.iter_mut().zip(blocks.as_chunks::<16>().0) {
            if is_uniform(row) {
                indices.fill(entry(row[0]));
            } else {
                indices.iter_mut().zip(row).for_each(|(index, &block)| *index = entry(block));
            }
        }
        Self::pack(palette, &indices)
    }

    fn pack(palette: Vec<BlockId>, indices: &[u16; VOLUME]) -> Self {
        fn pack_bytes<const CELLS: usize>(indices: &[u16]) -> Box<[u8]> {
            let byte = |cells: &[u16; CELLS]| {
                (0..CELLS).fold(0, |byte, cell| byte | (cells[cell] as u8) << (cell * 8 / CELLS))
            };
            indices.as_chunks().0.iter().map(byte).collect()
        }
        let (bits, packed) = match palette.len() {
            ..=2 => (1, pack_bytes::<8>(indices)),
            3..=4 => (2, pack_bytes::<4>(indices)),
            5..=16 => (4, pack_bytes::<2>(indices)),
            17..=256 => (8, pack_bytes::<1>(indices)),
            _ => (16, indices.iter().flat_map(|index| index.to_le_bytes()).collect()),
        };
        Self::new(palette, bits, packed)
    }

    /// Gives each cube of 4x4x4 blocks a biome: x varies fastest, then z, then y.
    #[must_use]
    pub fn with_biomes(mut self, biomes: [BiomeId; 64]) -> Self {
        self.biomes = Some(Box::new(biomes));
        self.unknown.iter_mut().for_each(|unknown| unknown.biomes.cells.clear());
        self
    }

    /// The biome of a cell.
    pub fn biome(&self, cell: IVec3) -> BiomeId {
        let index = ((cell & (CHUNK_SIDE - 1)) / Self::BIOME_SIDE).dot(IVec3::new(1, 16, 4));
        self.biomes.as_ref().map_or(BiomeId::NONE, |biomes| biomes[index as usize])
    }

    /// The biome of all its cells, if it has biomes and they are alike.
    pub(crate) fn one_biome(&self) -> Option<BiomeId> {
        self.biomes.as_ref().filter(|biomes| ***biomes == [biomes[0]; 64]).map(|biomes| biomes[0])
    }

    pub(crate) fn has_biomes(&self) -> bool {
        self.biomes.is_some()
    }

    /// Other blocks in the same biomes.
    pub(super) fn with_blocks(&self, blocks: &[BlockId; VOLUME]) -> Self {
        self.with_blocks_of(Self::from_blocks(blocks))
    }

    fn with_blocks_of(&self, other: Self) -> Self {
        Self { biomes: self.biomes.clone(), unknown: self.unknown.clone(), ..other }
    }

    pub(crate) fn biomes(&self) -> Option<&[BiomeId; 64]> {
        self.biomes.as_deref()
    }

    pub(super) fn unknown(&self) -> Option<&Unknown> {
        self.unknown.as_deref()
    }

    pub(super) fn with_unknown(self, unknown: Unknown) -> Self {
        let is_empty = unknown.blocks.cells.is_empty() && unknown.biomes.cells.is_empty();
        Self { unknown: (!is_empty).then(|| Box::new(unknown)), ..self }
    }

    /// For a box of cells that are being set. It must lie in one chunk.
    pub(super) fn forget_unknown(&mut self, cells: Bounds) {
        let Some(unknown) = &mut self.unknown else { return };
        let local = Bounds { min: cells.min & (CHUNK_SIDE - 1), max: cells.max & (CHUNK_SIDE - 1) };
        unknown.blocks.cells.retain(|&[index, _]| !local.contains(Self::cell(index.into())));
    }

    pub(crate) fn optics(&self, looks: &Looks) -> &ChunkOptics {
        self.optics.get_or_init(|| Box::new(ChunkOptics::new(looks, self)))
    }

    pub(crate) fn classes(&self, looks: &Looks) -> &Classes {
        self.classes.get_or_init(|| Classes::new(looks, self))
    }

    /// Where a cell comes among all of them: x varies fastest, then z, then y.
    #[inline]
    pub fn index(cell: IVec3) -> usize {
        let cell = cell & (CHUNK_SIDE - 1);
        (cell.x + CHUNK_SIDE * (cell.z + CHUNK_SIDE * cell.y)) as usize
    }

    /// The inverse of [`Self::index`].
    #[inline]
    pub fn cell(index: usize) -> IVec3 {
        let index = index as i32;
        IVec3::new(index, index >> 8, index >> 4) & (CHUNK_SIDE - 1)
    }

    /// The block in a cell.
    #[inline]
    pub fn get(&self, cell: IVec3) -> BlockId {
        self.palette[self.entry(Self::index(cell))]
    }

    /// Puts a block in a cell.
    pub fn set(&mut self, cell: IVec3, block: BlockId) {
        let index = Self::index(cell);
        self.forget_unknown(Bounds { min: cell, max: cell });
        self.optics.take();
        self.classes.take();
        let room = self.palette.len() < (1 << self.bits).min(2 * VOLUME);
        if !room && !self.palette.contains(&block) {
            // Packing afresh also drops the entries that are no longer used.
            let mut blocks = self.blocks();
            blocks[index] = block;
            *self = self.with_blocks(&blocks);
            return;
        }
        let entry = entry_of(&mut self.palette, block);
        let (byte, shift) = (index * self.bits / 8, index * self.bits % 8);
        match self.bits {
            0 => {}
            16 => self.packed[byte..][..2].copy_from_slice(&(entry as u16).to_le_bytes()),
            bits => {
                let mask = (u8::MAX >> (8 - bits)) << shift;
                self.packed[byte] = self.packed[byte] & !mask | (entry as u8) << shift;
            }
        }
    }

    /// Every block, in the order of [`Self::index`].
    pub fn blocks(&self) -> [BlockId; VOLUME] {
        let mut blocks = [BlockId::AIR; VOLUME];
        self.unpack(&self.palette, &mut blocks);
        blocks
    }

    /// The box around the cells that are not air.
    pub fn bounds(&self) -> Bounds {
        let [rows] = self.rows(&self.palette.iter().map(|&block| u8::from(block != BlockId::AIR)).collect::<Vec<_>>());
        (0..).zip(rows).filter(|&(_, bits)| bits != 0).fold(Bounds::EMPTY, |Bounds { min, max }, (row, bits)| {
            let [first, last] = [bits.trailing_zeros(), bits.ilog2()].map(|x| Self::cell(16 * row + x as usize));
            Bounds { min: min.min(first), max: max.max(last) }
        })
    }

    /// Every block that the chunk holds, and perhaps some that it held.
    pub(crate) fn palette(&self) -> &[BlockId] {
        &self.palette
    }

    /// True only if every cell is air.
    pub(crate) fn is_air(&self) -> bool {
        self.palette == [BlockId::AIR]
    }

    /// The palette entry of the cell at an index.
    #[inline]
    fn entry(&self, index: usize) -> usize {
        let (byte, shift) = (index * self.bits / 8, index * self.bits % 8);
        match self.bits {
            0 => 0,
            16 => u16::from_le_bytes([self.packed[byte], self.packed[byte + 1]]).into(),
            bits => (self.packed[byte] >> shift & u8::MAX >> (8 - bits)).into(),
        }
    }

    /// Writes each cell's value from a table that has one for each palette entry.
    pub(crate) fn unpack<T: Copy>(&self, table: &[T], values: &mut [T; VOLUME]) {
        fn unpack_bytes<T: Copy, const CELLS: usize>(packed: &[u8], table: &[T], values: &mut [T]) {
            // What each byte stands for, so that one look-up serves all its cells.
            let (bits, mut by_byte) = (8 / CELLS, [[table[0]; CELLS]; 256]);
            for (byte, cells) in by_byte.iter_mut().enumerate() {
                for (cell, value) in cells.iter_mut().enumerate() {
                    *value = table[(byte >> (cell * bits) & ((1 << bits) - 1)).min(table.len() - 1)];
                }
            }
            for (cells, &byte) in values.as_chunks_mut::<CELLS>().0.iter_mut().zip(packed) {
                *cells = by_byte[usize::from(byte)];
            }
        }
        match self.bits {
            0 => values.fill(table[0]),
            1 => unpack_bytes::<T, 8>(&self.packed, table, values),
            2 => unpack_bytes::<T, 4>(&self.packed, table, values),
            4 => unpack_bytes::<T, 2>(&self.packed, table, values),
            8 => unpack_bytes::<T, 1>(&self.packed, table, values),
            _ => *values = std::array::from_fn(|index| table[self.entry(index)]),
        }
    }
}

/// For files, which hold chunks as palettes and indices too.
#[cfg(feature = "import")]
impl Chunk {
    /// `None` if an index is past the palette.
    pub(crate) fn from_indices(palette: &[BlockId], indices: &[u16; VOLUME]) -> Option<Self> {
        let used = palette.get(..=indices.iter().fold(0, |greatest, &index| index.max(greatest)).into())?;
        Some(Self::pack(used.to_vec(), indices).simplified())
    }

    /// The inverse of [`Self::palette`] and [`Self::packed`], unless they do not belong together.
    pub(crate) fn from_packed(palette: Vec<BlockId>, packed: Box<[u8]>) -> Option<Self> {
        fn greatest<const BITS: usize>(packed: &[u8]) -> usize {
            let mask = u8::MAX >> (8 - BITS);
            let in_byte = |byte: u8| (0..8 / BITS).fold(0, |most, cell| most.max(byte >> (cell * BITS) & mask));
            packed.iter().fold(0, |most, &byte| in_byte(byte).max(most)).into()
        }
        let bits = [0, 1, 2, 4, 8, 16].into_iter().find(|bits| bits * VOLUME == 8 * packed.len())?;
        let greatest = match bits {
            0 => 0,
            1 => greatest::<1>(&packed),
            2 => greatest::<2>(&packed),
            4 => greatest::<4>(&packed),
            8 => greatest::<8>(&packed),
            _ => packed.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).max()?.into(),
        };
        (greatest < palette.len() && palette.len() <= 1 << bits).then(|| Self::new(palette, bits, packed).simplified())
    }

    /// Several of a file's entries may be one block, as the kinds of air are.
    fn simplified(self) -> Self {
        if self.palette.iter().all(|&block| block == self.palette[0]) { Self::filled(self.palette[0]) } else { self }
    }

    pub(crate) fn packed(&self) -> &[u8] {
        &self.packed
    }

    /// The same cells, given a new id for each old one.
    pub(crate) fn renumbered(&self, ids: &[BlockId]) -> Self {
        Self { palette: self.palette.iter().map(|block| ids[block.index()]).collect(), ..self.clone() }
    }
}

/// A block's place in a palette, which gains it if need be.
fn entry_of(palette: &mut Vec<BlockId>, block: BlockId) -> usize {
    palette.iter().position(|&entry| entry == block).unwrap_or_else(|| {
        palette.push(block);
        palette.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_writes_match_a_plain_array_at_every_width() {
        for kinds in [1, 2, 4, 16, 256, 3000, u16::MAX] {
            let mut random = fastrand::Rng::with_seed(kinds.into());
            let (mut chunk, mut plain) = (Chunk::default(), [BlockId::AIR; VOLUME]);
            for _ in 0..12_000 {
                let (index, block) = (random.usize(..VOLUME), BlockId(random.u16(..kinds)));
                chunk.set(Chunk::cell(index) - 32, block);
                plain[index] = block;
                let probe = random.usize(..VOLUME);
                assert_eq!(chunk.get(Chunk::cell(probe)), plain[probe]);
            }
            assert_eq!(chunk.blocks(), plain);
            assert_eq!(Chunk::from_blocks(&plain).blocks(), plain);
            assert!(1 << (chunk.bits / 2) < kinds || kinds <= 2, "{kinds} kinds took {} bits", chunk.bits);
        }
    }

    #[test]
    #[cfg(feature = "import")]
    fn packed_indices_come_back_unless_one_is_past_the_palette() {
        for kinds in [1, 2, 3, 15, 200, 3000] {
            let indices = std::array::from_fn(|index| index as u16 % kinds);
            let palette = Vec::from_iter((0..kinds).rev().map(BlockId));
            let chunk = Chunk::from_indices(&palette, &indices).unwrap();
            assert_eq!(chunk.blocks(), indices.map(|index| palette[usize::from(index)]));
            assert_eq!(Chunk::from_packed(palette.clone(), chunk.packed().into()).as_ref(), Some(&chunk));
            assert_eq!(Chunk::from_packed(palette[1..].to_vec(), chunk.packed().into()), None);
            assert_eq!(Chunk::from_indices(&palette[1..], &indices), None);
        }
    }

    #[test]
    fn churn_does_not_widen_a_chunk() {
        let mut chunk = Chunk::default();
        (1..1000).for_each(|id| chunk.set(IVec3::ZERO, BlockId(id)));
        assert_eq!(chunk.bits, 1);
    }
}
