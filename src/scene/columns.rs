//! Keeps, for each column of chunks in use, the heights at which direct sunlight ends.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::geom::ChunkSet;
use crate::light::{Heights, columns_around};
use crate::world::World;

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
        columns_around(at).map(|place| {
            let column = self.0.entry(place).or_insert(Column { heights: None, lit_under: i32::MAX });
            column.lit_under = column.lit_under.min(world.ceiling());
            column.heights.get_or_insert_with(|| Arc::new(Heights::of_column(world, place))).clone()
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
