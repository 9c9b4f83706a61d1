//! An endless landscape of the built-in blocks. Every chunk is a pure function of the seed and its position.

mod blocks;
mod buildings;
mod coarse;
mod column;
mod dice;
mod flora;
mod land;
mod plot;
mod spawn;
#[cfg(test)]
mod tests;
mod underground;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};

use ashvox::glam::{IVec2, IVec3, Vec3Swizzles};
use ashvox::import::Packs;
use ashvox::{Bounds, BoxError, Chunk, ChunkSource, MAX_LEVEL, Registry, RegistryBuilder, builtin};

use self::blocks::Palette;
use self::column::Column;
pub use self::dice::Dice;
use self::land::{Biome, CEILING, FLOOR, Field, Land};

/// How far the land goes on, in blocks. It leaves room for arithmetic on positions.
const EDGE: i32 = 1 << 29;

/// The built-in blocks, with the looks that packs give them, if any do.
pub fn registry(mut packs: Packs) -> anyhow::Result<Registry> {
    let mut builder = RegistryBuilder::new();
    for name in builtin::names() {
        let block = packs.block(&mut builder, name)?;
        builder.add_block(name, block)?;
    }
    Ok(builder.finish()?)
}

/// Seas, rivers, meadows, forests, deserts and mountains, over caves.
pub struct Terrain {
    /// Tells this terrain's cached columns from another's.
    id: u32,
    blocks: Palette,
    land: Land,
    tunnels: [Field; 2],
    dice: Dice,
}

impl Terrain {
    /// The landscape of a seed. The registry must hold every state of [`ashvox::builtin::names`].
    pub fn new(registry: &Registry, seed: u64) -> anyhow::Result<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let mut dice = Dice(seed);
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            blocks: Palette::find(registry)?,
            land: Land::new(&mut dice),
            tunnels: [(); 2].map(|()| Field::new(&mut dice, 230.0, 1)),
            dice: Dice(dice.bits()),
        })
    }

    /// The cell over the ground at a spot where grass grows. A tree or a house may stand there.
    pub fn pasture(&self, spot: IVec2) -> Option<IVec3> {
        let is_inside = spot.cmpgt(IVec2::splat(-EDGE)).all() && spot.cmplt(IVec2::splat(EDGE)).all();
        let (height, biome) = is_inside.then(|| self.land.survey(spot))?;
        matches!(biome, Biome::Green | Biome::Taiga | Biome::Tundra).then(|| plot::raise(spot, height + 1))
    }
}

impl ChunkSource for Terrain {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        thread_local! {
            /// The loader asks for a column's chunks one after another, so one entry is enough.
            static LAST: RefCell<Option<((u32, IVec2), Column)>> = const { RefCell::new(None) };
        }
        let key = (self.id, chunk.xz());
        LAST.with_borrow_mut(|last| {
            last.take_if(|(cached, _)| *cached != key);
            let (_, column) = last.get_or_insert_with(|| (key, self.column(chunk.xz())));
            Ok(self.cut(column, chunk))
        })
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([-EDGE, FLOOR, -EDGE], [EDGE, CEILING, EDGE]).chunks()
    }

    fn levels(&self) -> u32 {
        MAX_LEVEL
    }

    fn load_coarse(&self, level: u32, column: IVec2) -> Result<ashvox::Column, BoxError> {
        Ok(self.coarse_column(level, column))
    }
}
