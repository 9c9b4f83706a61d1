//! What a chunk does to light, as a bit for each cell.

use super::Chunk;
use crate::registry::{Glow, Looks, Optics};

/// Row `16 y + z` has a bit for each x.
pub type Rows = [u16; 256];

#[derive(Debug)]
pub struct ChunkOptics {
    /// [`Optics::Solid`].
    pub solid: Rows,
    /// These darken the corners around them.
    pub occluding: Rows,
    /// Light enters these cells but does not leave them.
    pub stopping: Rows,
    /// Direct sunlight ends at these.
    pub shading: Rows,
    pub glowing: Vec<(Glow, Rows)>,
}

impl ChunkOptics {
    pub fn new(looks: &Looks, chunk: &Chunk) -> Self {
        let blocks = || chunk.palette().iter().map(|block| &looks.blocks[block.index()]);
        let bits = |optics| match optics {
            Optics::Clear => 0b0000,
            Optics::Shading => 0b0001,
            Optics::Foliage => 0b0101,
            Optics::Stopping => 0b0011,
            Optics::Solid => 0b1111,
        };
        let [shading, stopping, occluding, solid] =
            chunk.rows(&blocks().map(|block| bits(block.optics)).collect::<Vec<_>>());
        let mut glows: Vec<_> = blocks().filter_map(|block| block.glow).collect();
        glows.sort_unstable();
        glows.dedup();
        let glowing = glows.into_iter().map(|glow| {
            let [rows] = chunk.rows(&blocks().map(|block| u8::from(block.glow == Some(glow))).collect::<Vec<_>>());
            (glow, rows)
        });
        Self { solid, occluding, stopping, shading, glowing: glowing.filter(|(_, rows)| *rows != [0; 256]).collect() }
    }
}

/// One bit from each of sixteen bytes.
#[inline]
fn pack_row(flags: &[u8; 16], bit: usize) -> u16 {
    // The multiplication gathers the low bit of each byte into the top byte.
    let pack = |half: &[u8; 8]| {
        ((u64::from_le_bytes(*half) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
    };
    let halves = flags.as_chunks().0;
    pack(&halves[0]) | pack(&halves[1]) << 8
}

impl Chunk {
    /// A mask for each of the low bits of a byte that each palette entry has.
    pub(crate) fn rows<const BITS: usize>(&self, table: &[u8]) -> [Rows; BITS] {
        let mut flags = [0; Chunk::VOLUME];
        self.unpack(table, &mut flags);
        let mut masks = [[0; 256]; BITS];
        for (row, flags) in flags.as_chunks().0.iter().enumerate() {
            masks.iter_mut().enumerate().for_each(|(bit, mask)| mask[row] = pack_row(flags, bit));
        }
        masks
    }
}

pub fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
