//! Where direct sunlight ends in a column of chunks.

use crate::registry::Looks;
use crate::world::{Chunk, set_bits};

pub struct Heights {
    /// By z and x, the y of the highest cell that shades, or `i32::MIN`.
    pub tops: [[i32; 16]; 16],
    pub lowest: i32,
}

impl Heights {
    /// From a column's chunks and their y, highest first. It takes no more of them than it needs.
    pub fn new<'a>(looks: &Looks, mut chunks: impl Iterator<Item = (i32, &'a Chunk)>) -> Self {
        let mut tops = [[i32::MIN; 16]; 16];
        let mut open = [u16::MAX; 16];
        while open != [0; 16]
            && let Some((chunk_y, chunk)) = chunks.next()
        {
            for (row, &shading) in chunk.optics(looks).shading.iter().enumerate().rev() {
                set_bits(shading & open[row % 16]).for_each(|x| tops[row % 16][x] = 16 * chunk_y + (row / 16) as i32);
                open[row % 16] &= !shading;
            }
        }
        Self { tops, lowest: tops.as_flattened().iter().copied().min().unwrap_or(i32::MIN) }
    }
}
