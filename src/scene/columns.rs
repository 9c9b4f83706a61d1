//! Keeps, for each column of chunks in use, the heights at which direct sunlight ends.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geom::ChunkSet;
use crate::light::Heights;
use crate::world::World;

/// A taller column is searched through the world's chunks instead of by position.
const TALL: i64 = 4096;

struct Column {
    /// `None` once a chunk of the column has changed.
    heights: Option<Arc<Heights>>,
    /// The lowest ceiling under which the column has lit a chunk.
    lit_under: i32,
}

#[derive(Default)]
pub struct Columns(FxHashMap<IVec2, Column>);

impl Columns {
    /// The heights of the nine columns around a chunk, x varying fastest.
    pub fn around(&mut self, world: &World, at: IVec3) -> [Arc<Heights>; 9] {
        std::array::from_fn(|index| {
            let place = at.xz() + IVec2::new(index as i32 % 3, index as i32 / 3) - 1;
            let column = self.0.entry(place).or_insert(Column { heights: None, lit_under: i32::MAX });
            column.lit_under = column.lit_under.min(world.ceiling());
            column.heights.get_or_insert_with(|| Arc::new(measure(world, place))).clone()
        })
    }

    /// Notes that a chunk has changed, or has passed the ceiling. Returns whether chunks were lit without it.
    pub fn touch(&mut self, at: IVec3) -> bool {
        self.0.get_mut(&at.xz()).is_some_and(|column| {
            column.heights = None;
            at.y > column.lit_under
        })
    }

    pub fn forget_heights(&mut self) {
        self.0.values_mut().for_each(|column| column.heights = None);
    }

    pub fn keep_within(&mut self, chunks: &ChunkSet) {
        self.0.retain(|place, _| chunks.contains_column(place.x, place.y));
    }
}

fn measure(world: &World, place: IVec2) -> Heights {
    let (held, looks) = (world.held_extent(), world.registry().looks());
    let levels = held.min.y..=held.max.y.min(world.ceiling());
    let chunk = |y| Some((y, &**world.shared_chunk(IVec3::new(place.x, y, place.y))?));
    if held.size().y <= TALL {
        return Heights::new(looks, levels.rev().filter_map(chunk));
    }
    let mut filled: Vec<_> =
        world.chunks().filter(|(at, _)| at.xz() == place && levels.contains(&at.y)).map(|(at, _)| at.y).collect();
    filled.sort_unstable();
    Heights::new(looks, filled.into_iter().rev().filter_map(chunk))
}
