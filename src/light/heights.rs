//! Where direct sunlight ends in a column of chunks.

use glam::{IVec2, IVec3, Vec3Swizzles};

use crate::registry::Looks;
use crate::world::{Chunk, World, set_bits};

/// A taller column is searched through the world's chunks instead of by position.
const TALL: i64 = 4096;

pub struct Heights {
    /// By z and x, the y of the highest cell that shades, or `i32::MIN`.
    pub tops: [[i32; 16]; 16],
    pub lowest: i32,
    pub highest: i32,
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
        let all = || tops.as_flattened().iter().copied();
        Self { tops, lowest: all().fold(i32::MAX, i32::min), highest: all().fold(i32::MIN, i32::max) }
    }

    /// From the loaded chunks of a column, up to the world's ceiling.
    pub fn of_column(world: &World, place: IVec2) -> Self {
        let (held, looks) = (world.held_extent(), world.registry().looks());
        let levels = held.min.y..=held.max.y.min(world.ceiling());
        let chunk = |y| Some((y, &**world.shared_chunk(IVec3::new(place.x, y, place.y))?));
        if held.size().y <= TALL {
            return Self::new(looks, levels.rev().filter_map(chunk));
        }
        let mut filled: Vec<_> =
            world.chunks().filter(|(at, _)| at.xz() == place && levels.contains(&at.y)).map(|(at, _)| at.y).collect();
        filled.sort_unstable();
        Self::new(looks, filled.into_iter().rev().filter_map(chunk))
    }
}
