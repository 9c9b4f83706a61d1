//! A cheap, endless landscape with every kind of block, and a plain record of edits to it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use ashvox::glam::IVec3;
use ashvox::{BlockId, Bounds, BoxError, Chunk, ChunkSource, Registry, RegistryBuilder, World, builtin, chunk_of};

/// The layers of blocks that the land has.
pub const LAYERS: std::ops::RangeInclusive<i32> = -16..=31;

const NAMES: &str = "stone grass_block bricks water glass lamp torch oak_leaves poppy stone_slab oak_fence";

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut builder = RegistryBuilder::new();
    for name in NAMES.split(' ') {
        let block = builtin::block(&mut builder, name).unwrap();
        builder.add_block(name, block).unwrap();
    }
    builder.finish().unwrap()
});

pub fn block(name: &str) -> BlockId {
    REGISTRY.id(name).unwrap()
}

/// Air as often as not, or any block.
pub fn any_block(random: &mut fastrand::Rng) -> BlockId {
    if random.bool() { BlockId::AIR } else { BlockId(random.u16(1..REGISTRY.blocks().len() as u16)) }
}

#[derive(Clone, Default)]
pub struct Land {
    /// The chunk that the landscape is moved to.
    shift: IVec3,
    edited: HashMap<IVec3, Arc<[BlockId; 4096]>>,
}

impl Land {
    pub fn moved_by(blocks: IVec3) -> Self {
        Self { shift: chunk_of(blocks), ..Self::default() }
    }

    /// A world that has loaded nothing yet, and has never been edited.
    pub fn world(&self) -> World {
        World::streamed(&REGISTRY, self.clone())
    }

    /// Fills a box, both here and in a world, with the call that suits the box.
    pub fn edit(&mut self, world: &mut World, bounds: Bounds, block: BlockId) {
        for cell in bounds.cells() {
            let at = chunk_of(cell);
            let blocks = self.edited.entry(at).or_insert_with(|| Arc::new(generate(at - self.shift)));
            Arc::make_mut(blocks)[Chunk::index(cell)] = block;
        }
        if bounds.volume() == 1 { world.set_block(bounds.min, block) } else { world.fill(bounds, block) }.unwrap();
    }

    /// Replaces a chunk, both here and in a world.
    pub fn replace(&mut self, world: &mut World, at: IVec3, chunk: Chunk) {
        self.edited.insert(at, Arc::new(chunk.blocks()));
        world.set_chunk(at, chunk).unwrap();
    }
}

impl ChunkSource for Land {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        Ok(Chunk::from_blocks(&self.edited.get(&at).map_or_else(|| generate(at - self.shift), |blocks| **blocks)))
    }

    fn bounds(&self) -> Bounds {
        let Bounds { min, max } = Bounds::ALL.chunks();
        let [bottom, top] = [LAYERS.start(), LAYERS.end()].map(|y| (y >> 4) + self.shift.y);
        Bounds { min: min.with_y(bottom), max: max.with_y(top) }
    }
}

/// Ridges from y = -4 to 10 with ponds between them, and something odd on one column in sixteen.
fn generate(at: IVec3) -> [BlockId; 4096] {
    let [stone, grass, water] = ["stone", "grass_block", "water"].map(block);
    let mut blocks = [BlockId::AIR; 4096];
    for foot in Bounds::new(at * 16, at * 16 + IVec3::new(15, 0, 15)).cells() {
        let wave = |along: i32, period: i32| (along.rem_euclid(period) - period / 2).abs() * 14 / period;
        let height = wave(foot.x + foot.z / 3, 46) + wave(foot.z, 38) - 4;
        let mut random = fastrand::Rng::with_seed((foot.x as u64) << 32 ^ u64::from(foot.z as u32));
        let oddity = if random.u8(..8) == 0 { any_block(&mut random) } else { BlockId::AIR };
        for y in foot.y..foot.y + 16 {
            blocks[Chunk::index(foot.with_y(y))] = match y - height {
                ..0 => stone,
                0 => grass,
                _ if y < 0 => water,
                1 => oddity,
                _ => BlockId::AIR,
            };
        }
    }
    blocks
}
