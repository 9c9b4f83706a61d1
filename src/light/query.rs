//! The light in the cells of a world, for games and for what moves among its blocks.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{Heights, Neighbourhood, SOLID, Volume};
use crate::geom::{Bounds, CHUNK_SIDE, chunk_of};
use crate::registry::MAX_LIGHT;
use crate::world::{Bookmark, World};

/// The light in a cell, in levels from 0 to 15. Each step from its source takes one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Light {
    /// From the sky, at any hour. It is 15 under the open sky.
    pub sky: u8,
    /// From lamps: red, green and blue.
    pub lamps: [u8; 3],
}

impl Light {
    pub(crate) const OPEN_SKY: Self = Self { sky: MAX_LIGHT, lamps: [0; 3] };

    /// The level of the brightest channel of lamp light.
    pub fn lamp_level(self) -> u8 {
        self.lamps.into_iter().fold(0, u8::max)
    }
}

impl Volume {
    /// Of a cell from -1 to 16 on each axis. `None` if it is solid.
    pub fn levels(&self, cell: IVec3) -> Option<Light> {
        let place = Self::place(cell);
        (self.kind(place) & SOLID == 0).then(|| self.levels_at(place))
    }

    fn levels_at(&self, place: i32) -> Light {
        const PER_LEVEL: u16 = (u8::MAX / MAX_LIGHT) as u16;
        let [r, g, b, sky] =
            self.light(place).to_le_bytes().map(|root| ((u16::from(root) + PER_LEVEL / 2) / PER_LEVEL) as u8);
        Light { sky, lamps: [r, g, b] }
    }
}

/// The chunks that can light one of a world's.
pub fn neighbourhood(world: &World, at: IVec3) -> Neighbourhood {
    let mut cells = Bounds::around(at, 1).cells();
    std::array::from_fn(|_| world.shared_chunk(cells.next()?).cloned())
}

/// The nine columns around a chunk, x varying fastest.
pub fn columns_around(at: IVec3) -> [IVec2; 9] {
    std::array::from_fn(|index| at.xz() + IVec2::new(index as i32 % 3, index as i32 / 3) - 1)
}

/// The chunk that a thread was last asked about, and how far its world had come.
#[derive(Default)]
struct Latest {
    of: Option<(Bookmark, IVec3)>,
    volume: Volume,
}

impl World {
    /// The light in a cell, as smooth lighting draws it. Chunks that are not loaded count as air. A solid block has
    /// the light that reaches its sides, and a lamp has its own.
    ///
    /// Light is not stored, but worked out for a whole chunk in about a tenth of a millisecond. Further questions
    /// about the same chunk, from the same thread and with no change to the world between them, cost next to nothing.
    pub fn light(&self, position: impl Into<IVec3>) -> Light {
        thread_local! {
            static LATEST: RefCell<Box<Latest>> = RefCell::default();
        }
        let position = position.into();
        let at = chunk_of(position);
        LATEST.with_borrow_mut(|latest| {
            if latest.of.as_ref().is_none_or(|(bookmark, chunk)| *chunk != at || !self.journal().ends_at(bookmark)) {
                let heights = columns_around(at).map(|place| Arc::new(Heights::of_column(self, place)));
                latest.volume.compute(self.registry().looks(), at, 1, &neighbourhood(self, at), &heights);
                latest.of = Some((self.journal().end(), at));
            }
            latest.volume.levels_at(Volume::place(position & (CHUNK_SIDE - 1)))
        })
    }
}
